import pytest
from scratch import DAY, SHARDS, TOKEN, Scratch
from snapshots import run_once

THREE = "".join(
    f"## 09:0{n} — Entry {n}\n\nBody {n}, line one.\nLine two of {n}.\n\n" for n in (1, 2, 3)
)
FILE = "memory/2026-04-10.md"
LIST = "---\nmood: fine\n---\n# Friday\n\n## Work\n" + "".join(
    f"- item number {n} is here\n" for n in range(12)
)
LIST += "- [ ] call back\n\n## Evening\nQuiet.\n"


@pytest.fixture
@run_once
def day(plain):
    plain.commit({DAY: THREE})
    plain.lume("init", "--strict")
    return plain


@pytest.fixture
@run_once
def lines(plain):
    plain.commit({FILE: LIST})
    plain.lume("init")
    return plain


def staged(repo, files):
    for name, text in files.items():
        (repo / name).unlink() if text is None else repo.put(name, text)
    repo.git("add", "-A")
    findings = repo.lume("check", "--json", status=None).json["findings"]
    repo.git("reset", "-q", "--hard")
    return {(finding["rule"], finding["level"]) for finding in findings}


def test_an_overwrite_is_refused_by_name_and_restore_keeps_both(day):
    said = day.commit({DAY: "## 10:00 — New\n\nFresh text.\n"}, status=1).said
    assert f"{DAY}:1: append-only:" in said
    assert all(f"Entry {n}" in said for n in (1, 2, 3))
    assert "git lume restore" in said
    assert not any(way_round in said for way_round in ("allow", "no-verify", "redact"))
    day.lume("restore")
    assert day.read(DAY) == THREE + "## 10:00 — New\n\nFresh text.\n"
    assert day.is_clean()
    assert day.lume("verify", "--json").json["findings"] == []


def test_restore_keeps_text_that_is_only_in_the_index(day):
    day.put(DAY, "## 10:00 — Staged\n\nOnly staged.\n")
    day.git("add", "-A")
    day.put(DAY, "## 10:01 — Later\n\nOnly in the work tree.\n")
    day.lume("restore")
    assert all(
        words in day.read(DAY) for words in (THREE, "Only staged.", "Only in the work tree.")
    )


@pytest.mark.parametrize("how", [("-a",), ("--only", DAY), ("--amend", "-a")])
def test_every_way_of_committing_is_judged(day, how):
    day.put(DAY, THREE[:30])
    assert "append-only" in day.git("commit", "-m", "x", *how, status=1).said


def test_entries_mode(day):
    refused = {("append-only", "error")}
    assert staged(day, {DAY: None}) == refused
    assert staged(day, {DAY: None, "notes/old.md": THREE}) == refused
    assert staged(day, {DAY: THREE.replace("Body 2", "Bodie 2")}) == refused
    assert staged(day, {DAY: THREE.replace("two of 1.\n", "two of 1.\nInserted.\n")}) == refused
    assert refused <= staged(day, {DAY: None, "memory/daily-journals/2026-04-10.md": THREE})
    for harmless in (
        {DAY: THREE + "The last entry grows.\n"},
        {DAY: THREE.rstrip() + " Glued on."},
        {DAY: "\ufeff" + THREE.replace("\n", "  \r\n")},
        {DAY: "---\nconsolidated: 2026-04-12\n---\n" + THREE},
        {DAY: THREE.replace("09:02", "09:02a")},
        {DAY: None, "memory/daily-journals/archive/2026/2026-04-11.md": THREE},
    ):
        assert staged(day, harmless) == set()


def test_a_link_in_place_of_a_journal_is_a_loss(day):
    (day / DAY).unlink()
    (day / DAY).symlink_to("../../.lume.toml")
    assert "append-only" in day.commit(status=1).said


def test_lines_mode(lines):
    def after(old, new, count=1):
        return staged(lines, {FILE: LIST.replace(old, new, count)})

    assert after("[ ] call", "[x] call") == after("3 is here", "3 is here, and done") == set()
    assert after("## Evening", "- inserted\n## Evening") == after("fine", "fine\nkey: 1") == set()
    assert after("is here", "has left", 5) == {("append-only", "warn")}
    assert after("is here", "has left", 6) == {("append-only", "error")}
    assert after("- item number 3 is here\n", "") == {("append-only", "error")}
    assert after("## Evening", "## Night") == {("append-only", "error")}
    assert after("mood: fine\n", "") == {("append-only", "error")}
    lines.lume("init", "--strict")
    assert after("is here", "has left") == {("append-only", "error")}


@pytest.mark.parametrize(
    ("old", "new", "level"),
    [
        ("Renewl is in May", "Renewal is in May", "warn"),
        ("The limit is 25 a second", "The **limit** is 100 a second", "warn"),
        ("Сервер перезапущен вечером", "Сервер перезапустили вечером", "warn"),
        ("明天上午和客户开会讨论合同", "明天下午和客户开会讨论合同", "warn"),
        (f"Key: {TOKEN}", "Key: [removed]", "warn"),
        ("Dana's flight lands at six", "Tried pnpm, and CI is green", "error"),
        ("Сервер перезапущен вечером", "Купил билеты на паром", "error"),
        ("明天上午和客户开会讨论合同", "部署失败需要回滚数据库", "error"),
        ("10:05 heartbeat, all is quiet", "10:35 heartbeat, all is quiet", "error"),
        ("item number 77 is here", "item number 88 is here", "error"),
    ],
)
def test_a_replacement_is_a_rewording_only_if_it_resembles_the_old_line(lines, old, new, level):
    text = LIST.replace("## Evening", f"- {old}\n## Evening")
    lines.commit({FILE: text}, verify=False)
    assert staged(lines, {FILE: text.replace(old, new)}) == {("append-only", level)}


def test_a_line_with_no_words_is_no_loss(either):
    path = "memory/decisions.md"
    either.commit({path: "## Tea\n\nGreen.\n\n---\n\n## Cups\n\n|---|\nBlue.\n* * *\n✅\n"})
    assert staged(either, {path: "## Tea\n\nGreen.\n\n## Cups\n\nBlue.\n✅\n"}) == set()
    assert staged(either, {path: "## Tea\n\nGreen.\n\n## Cups\n\nBlue.\n"})


def test_rewording_half_of_a_small_file_is_an_overwrite(workspace):
    workspace.commit({FILE: "one thing\nanother thing\n"})
    assert staged(workspace, {FILE: "one think\nanother think\n"}) == {("append-only", "error")}


def test_streams_and_logs_are_guarded_and_other_files_are_not(repo):
    others = ("memory/thoughts/2026-04-11.md", "memory/state.json", "memory/INDEX.md", "README.md")
    guarded = ("memory/decisions.md", "memory/proposals.jsonl")
    repo.commit(dict.fromkeys((*others, *guarded), "{}\n"))
    assert staged(repo, dict.fromkeys(others)) == set()
    for path in guarded:
        assert staged(repo, {path: "[]\n"}) == {("append-only", "error")}


def diverge(repo):
    repo.commit({f"{SHARDS}/s.md": "## 09:00 — Shared\n\nBase.\n"})
    repo.git("switch", "-qc", "side")
    repo.append(f"{SHARDS}/s.md", "\n## badly headed\n\nFrom the side.\n")
    repo.commit(verify=False)
    repo.git("switch", "-q", "main")
    repo.append(f"{SHARDS}/s.md", "\n## 09:30 — Main\n\nFrom main.\n")
    repo.commit()


def test_settling_a_conflict_by_one_side_is_refused_and_an_inherited_fault_is_not(repo):
    diverge(repo)
    repo.git("config", "merge.lume.driver", "false")
    repo.git("merge", "side", status=1)
    repo.git("checkout", "--ours", f"{SHARDS}/s.md")
    assert "badly headed" in repo.commit(status=1).said
    repo.lume("restore")
    repo.git("commit", "--no-edit")
    assert "From the side." in repo.committed_text()
    assert "From main." in repo.committed_text()


def test_a_clean_merge_that_drops_a_side_is_refused_and_found(repo):
    diverge(repo)
    assert "append-only" in repo.git("merge", "-s", "ours", "side", status=1).said
    assert "append-only" in repo.git("commit", "--no-edit", status=1).said
    repo.git("commit", "--no-edit", "--no-verify")
    lost = [f for f in repo.lume("verify", "--json", status=1).json["findings"] if f["lines_lost"]]
    assert [(f["commit"], f["headings"]) for f in lost] == [(repo.head(), ["badly headed"])]


@pytest.mark.parametrize("options", [(), ("--object-format=sha256",)])
def test_odd_names_linked_worktrees_and_sha256(tmp_path, options):
    main = Scratch.create(tmp_path / "my repo", *options)
    path = '共有 [a]/memory/2026-04-10-встреча "x".md'
    main.commit({path: "## 会议\n决定了。\n"})
    assert main.lume("init", "--json").json["root"] == "共有 [a]/memory"
    main.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Scratch(tmp_path / "linked")
    assert linked.write("From the linked tree")["committed"]
    assert linked.is_clean()
    for repo in (main, linked):
        assert "会议" in repo.commit({path: None}, status=1).said
    linked.commit(verify=False)
    assert linked.lume("verify", "--json", status=1).json["findings"][0]["path"] == path
    linked.lume("restore", "--history")
    linked.lume("verify")
