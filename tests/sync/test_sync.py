import re

import pytest
from scratch import DAY, SHARDS, TOKEN, Scratch, converge, join, set_clock

FILE = "memory/2026-04-11.md"


def test_entries_that_end_in_the_same_line_both_stay_whole(any_pair):
    for clone, name in zip(any_pair, "AB", strict=True):
        clone.write(name, f"From {name}.\nAll green.")
        clone.append("memory/decisions.md", f"## Choice {name}\nAgreed.\n")
    converge(*any_pair)
    text = any_pair[0].committed_text()
    assert text.count("All green.") == text.count("Agreed.") == 2


@pytest.mark.long
def test_both_close_one_day_and_the_same_summary_is_current(any_pair):
    a, b = any_pair
    a.write("Shared")
    converge(a, b)
    set_clock("2026-04-12T12:00")
    for clone, name in ((a, "A"), (b, "B")):
        reply = f"- [P:high] The day as {name} saw it."
        clone.git("config", "lume.summariser", "command")
        clone.git("config", "lume.command", f"cat >/dev/null; echo '<summary>{reply}</summary>'")
        clone.lume("close-day")
    converge(a, b)
    summaries = [clone.lume("show", "2026-04-11", "--json").json["summary"] for clone in (a, b)]
    assert summaries[0] == summaries[1]
    assert not summaries[0]["stale"]


def test_a_close_against_a_late_append(pair):
    a, b = pair
    a.write("Early")
    converge(a, b)
    a.lume("close-day", "today")
    b.write("Late")
    converge(a, b)
    assert [a.committed_text().count(word) for word in ("Early", "Late")] == [1, 1]


@pytest.mark.long
def test_bullets_rewordings_and_front_matter_weave(workspace, tmp_path):
    base = "---\nmood: ok\n---\n# Day\n" + "".join(f"- old line {n}\n" for n in range(6))
    workspace.commit({FILE: base})
    a, b = join(workspace, tmp_path)
    a.put(FILE, base.replace("ok\n", "ok\nfrom: a\n") + "- added by a\n")
    b.put(FILE, base.replace("ok\n", "ok\nby: b\n").replace("line 1", "row 1") + "- added by b\n")
    converge(a, b)
    merged = base.replace("ok\n", "ok\nfrom: a\nby: b\n").replace("line 1", "row 1")
    assert a.read(FILE) == merged + "- added by a\n- added by b\n"


@pytest.mark.long
@pytest.mark.parametrize("own", ["", "- Lime is ordered.\n"])
def test_a_block_that_both_sides_refreshed_in_a_note_is_no_conflict(pair, own):
    a, b = pair
    path, note = "memory/topics/wall.md", "- East wall.\n<!-- q:start -->\n{}\n<!-- q:end -->\n"
    a.put(path, note.format("3 open"))
    converge(a, b)
    a.put(path, note.format("4 open"))
    b.put(path, note.format("5 open") + own)
    converge(a, b)
    assert a.read(path) == note.format("5 open" if own else "4 open") + own


@pytest.mark.long
def test_a_true_conflict_keeps_both_and_journals_go_on(pair):
    a, b = pair
    a.put("MEMORY.md", "- tea\n")
    converge(a, b)
    a.put("MEMORY.md", "- coffee\n")
    b.put("MEMORY.md", "- cocoa\n")
    b.write("Still syncing")
    assert "MEMORY.md" in converge(a, b, status=1)
    text = a.committed_text()
    assert all(words in text for words in ("coffee", "cocoa", "Still syncing"))
    assert "<<<<<<<" not in text
    assert all("MEMORY.md was changed on two" in a.lume(name).out for name in ("status", "boot"))
    next(a.path.glob("MEMORY.md.lume-conflict-*")).unlink()
    converge(a, b)


def test_other_files_get_gits_merge_with_renames_modes_and_links(pair):
    a, b = pair
    lines = "".join(f"line {n}\n" for n in range(20))
    a.commit({"old.txt": lines, "folder/x": "x"})
    converge(a, b)
    a.git("mv", "old.txt", "new.txt")
    a.git("rm", "-rq", "folder")
    (a / "folder").symlink_to("new.txt")
    a.put("run.sh", "true\n")
    (a / "run.sh").chmod(0o755)
    a.lume("sync", "--all")
    b.commit({"old.txt": lines.replace("line 3\n", "three\n")})
    converge(a, b)
    assert "three" in a.read("new.txt") == b.read("folder")
    assert (b / "run.sh").stat().st_mode & 0o100


def test_policies_tightened_on_both_sides_merge(workspace, tmp_path):
    workspace.set_policy(rules={"shard": "off", "delimiter": "warn"})
    a, b = join(workspace, tmp_path)
    a.set_policy(rules={"shard": "warn"})
    b.set_policy(rules={"delimiter": "error"})
    converge(a, b)
    assert [a.open().config.rules[rule] for rule in ("shard", "delimiter")] == ["warn", "error"]


@pytest.mark.long
def test_a_redaction_holds_against_a_clone_that_still_has_the_entry(any_pair):
    a, b = any_pair
    entry = a.write("Private", "The customer is called Zebulon.")
    converge(a, b)
    a.lume("redact", entry["id"])
    b.write("Later")
    b.lume("close-day", "today")
    converge(a, b)
    assert "Zebulon" not in a.committed_text()
    assert "Later" in a.committed_text()


def test_it_heals_an_overwrite_and_a_refused_file_stops_no_other(pair):
    a, b = pair
    path = a.write("Old")["path"]
    a.put(path, "## 14:00 — New\nOverwrote it.\n")
    for name, text in {
        "NOW.md": TOKEN,
        ".env": TOKEN,
        "USER.md": "Likes tea.",
        "a.py": "1",
    }.items():
        a.put(name, text)
    said = a.lume("sync", "--all", status=1).said
    assert "NOW.md" in said and ".env" in said and TOKEN not in said
    b.lume("sync")
    assert all(words in b.committed_text() for words in ("Old", "Overwrote it.", "Likes tea."))
    assert TOKEN not in b.committed_text() and b.read("a.py") == "1"
    assert "failed" in a.lume("status").out


def test_uncommitted_code_is_never_touched_and_journals_still_go_out(pair):
    a, b = pair
    a.commit({"a.py": "theirs"})
    a.lume("sync")
    b.put("a.py", "mine, unsaved")
    b.write("Backed up")
    assert "a.py" in b.lume("sync", status=1).err
    assert b.read("a.py") == "mine, unsaved"
    a.lume("sync")
    assert "Backed up" in a.committed_text()
    (b / "a.py").unlink()
    converge(a, b)


def test_what_the_remote_dropped_is_kept_and_so_is_the_policy(pair, tmp_path):
    a, b = pair
    Scratch(tmp_path / "server.git").lume("uninstall")
    known = a.write("Known here")["path"]
    converge(a, b)
    unseen = b.write("Never seen here", session="two")["path"]
    loose = b.read(".lume.toml").replace('secret = "error"', 'secret = "off"')
    b.commit({known: None, unseen: None, ".lume.toml": loose}, verify=False)
    b.git("push", "-q", "--no-verify")
    assert "broke a rule" in a.lume("sync").err
    assert "Known here" in a.committed_text() and "Never seen here" in a.committed_text()
    assert a.open().config.rules["secret"] == "error"


def test_a_commit_that_got_past_the_hooks_is_mended_or_not_pushed(pair):
    a, _ = pair
    a.commit({a.write("Dropped")["path"]: None}, verify=False)
    a.lume("sync")
    assert "Dropped" in a.committed_text()
    a.commit({"NOW.md": TOKEN}, verify=False)
    assert "nothing was pushed" in a.lume("sync", status=1).err
    assert "git lume redact" in a.lume("doctor", status=1).out


def test_a_lost_race_is_retried(pair):
    a, b = pair
    a.write("Ours")
    b.write("Theirs")
    a.put(".git/hooks/pre-push", f"#!/bin/sh\ncd '{b.path}' && git push -q --no-verify\n")
    (a / ".git/hooks/pre-push").chmod(0o755)
    a.lume("sync")
    assert "Theirs" in a.committed_text()
    assert a.git("rev-parse", "@{upstream}").out.strip() == a.head()


def test_no_remote_offline_and_a_hanging_remote(repo, tmp_path):
    assert "no remote" in repo.lume("sync").out
    repo.git("remote", "add", "origin", tmp_path / "gone")
    repo.put(f"{SHARDS}/hand.md", "## 09:00 — By hand\nx\n")
    assert "cannot reach origin" in repo.lume("sync", status=3).err
    assert repo.is_clean()
    repo.git("config", "remote.origin.uploadpack", "echo Password: >&2; sleep 600; :")
    said = repo.lume("sync", "--timeout", "1", status=3).err
    assert "within 1 s" in said and "Password:" in said


def test_idle_clones_make_no_commit(any_pair):
    a, b = any_pair
    a.write("Once")
    converge(a, b)
    head = a.head()
    for clone in any_pair:
        clone.lume("boot")
        clone.lume("search", "once")
    converge(a, b)
    assert a.head() == head


def test_an_adopted_repo_gets_its_shards_folded_in(workspace):
    workspace.write("For the agent that reads the day file")
    workspace.lume("sync")
    assert "For the agent" in workspace.read(FILE)


@pytest.mark.long
def test_two_memories_that_began_apart_can_join(pair, tmp_path):
    a, _ = pair
    set_clock("2026-04-12T12:00")
    third = Scratch.create(tmp_path / "third", "-b", "master")
    third.lume("init")
    third.write("Began apart")
    third.lume("init", "--remote", tmp_path / "server.git")
    converge(a, third)
    assert "Began apart" in a.committed_text()


def test_plain_git_pull_merges_whole_entries(pair):
    a, b = pair
    for clone, name in ((a, "A"), (b, "B")):
        clone.write(name, f"From {name}.\nAll green.")
    a.lume("sync")
    b.git("pull", "-q", "--no-rebase", "--no-edit")
    assert b.committed_text().count("All green.") == 2


@pytest.mark.long
@pytest.mark.parametrize("with_code", [True, False])
@pytest.mark.parametrize("driver", [True, False])
def test_sync_finishes_a_pull_that_stopped_unless_it_holds_code(pair, driver, with_code):
    a, b = pair
    a.write("Early")
    converge(a, b)
    a.write("Long", "So long that git sees no rename.\n" * 30 * driver + ".", session="two")
    a.lume("close-day", "today")
    code = {"code.py": "pass\n"} if with_code else {}
    a.commit({**code, "memory/decisions.md": "## Theirs\nSame.\n"})
    a.lume("sync")
    b.write("Late")
    b.commit({"memory/decisions.md": "## Ours\nSame.\n"})
    if not driver:
        b.put(".git/info/attributes", "")
    b.git("pull", "--no-rebase", "--no-edit", status=1)
    b.append("memory/decisions.md", "\n## Meanwhile\nBy hand.\n")
    assert "middle of a merge" in b.lume("doctor", status=1).out
    if with_code:
        before = b.head()
        assert "more than memory" in b.lume("sync", status=3).err
        assert b.head() == before
        b.git("commit", "--no-edit")
    converge(b, a)
    text = a.committed_text()
    assert [text.count(w) for w in ("Early", "Late", "Same.", "Meanwhile", "<<<")] == [
        1,
        1,
        2,
        1,
        0,
    ]
    assert "Early" in a.read(DAY) and (b / "code.py").exists() == with_code


def test_only_the_unfit_line_of_a_growing_entry_is_set_aside(workspace):
    workspace.commit({FILE: "- first\n", "memory/topics/a.md": "- x\n"})
    workspace.append(FILE, f"- second\n- {TOKEN}\n- third\n")
    (workspace / "memory/topics/a.md").unlink()
    said = workspace.lume("sync").err
    assert "set aside" in said and "restored" not in said
    assert "topics/a.md:1: notes: warning: it was deleted" in said
    assert workspace.read(FILE) == "- first\n- second\n- third\n"
    assert "nothing is backed up" in workspace.lume("status").out


def test_a_shallow_clone_can_sync(pair, tmp_path):
    a, _ = pair
    a.write("Before")
    a.lume("sync")
    a.git("clone", "-q", "--depth=1", f"file://{tmp_path}/server.git", tmp_path / "shallow")
    shallow = Scratch(tmp_path / "shallow")
    a.write("Here")
    shallow.write("There")
    converge(a, shallow)


@pytest.mark.sweep
@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
@pytest.mark.parametrize("session", ["one", "two"])
def test_a_plain_pull_after_a_close_keeps_a_late_entry_in_its_day(pair, how, session):
    a, b = pair
    a.write("Early", "Long enough for git to take the close for a rename.\n" * 9)
    converge(a, b)
    a.lume("close-day", "today")
    a.lume("sync")
    b.write("Late", session=session)
    b.git("pull", how, "--no-edit")
    converge(b, a)
    assert "Late" in a.lume("show", "today").out


def allow(clone, files):
    for path, text in files.items():
        (clone / path).unlink() if text is None else clone.put(path, text)
    clone.git("add", "-A")
    clone.lume("allow", "--reason", "not so")
    clone.commit()


def allow_the_truth(clone):
    allow(clone, {FILE: clone.read(FILE).replace("a mistake", "the truth")})


@pytest.mark.long
@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_plain_pull_merges_a_day_that_both_compressed_from_its_day_file(
    workspace, tmp_path, how, order
):
    workspace.commit({FILE: "---\nmood: calm\n---\n- first\n- last\n"})
    a, b = join(workspace, tmp_path)
    set_clock("2026-04-20T09:00")
    for clone, line in ((a, "- rain"), (b, "- wind")):
        clone.commit({FILE: clone.read(FILE).replace("- last", f"{line}\n- last")})
        clone.lume("compress", "2026-04-11")
    pusher, puller = (a, b)[::order]
    pusher.lume("sync")
    puller.git("pull", how, "--no-edit")
    converge(puller, pusher)
    lines = a.read("memory/archive/raw/2026-04-11.md").splitlines()
    assert sorted(filter(None, lines)) == ["- first", "- last", "- rain", "- wind"]


@pytest.mark.sweep
@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_plain_pull_keeps_an_allowed_edit_of_a_file_that_both_created(
    workspace, tmp_path, how, order
):
    a, b = join(workspace, tmp_path)
    for clone, subject in ((a, "mine"), (b, "a copy")):
        clone.put(FILE, "- first\n- a mistake\n- last\n")
        clone.git("add", "-A")
        clone.git("commit", "-m", subject)
    allow_the_truth(a)
    pusher, puller = (a, b)[::order]
    pusher.lume("sync")
    puller.git("pull", how, "--no-edit")
    converge(puller, pusher)
    assert sorted(a.read(FILE).splitlines()) == ["- first", "- last", "- the truth"]
    a.lume("verify")


EDITS = {
    "a line with no heading": ("- a mistake\n- last\n", "- the truth\n- last\n"),
    "a line": ("## Notes\n- a mistake\n- last\n", "## Notes\n- the truth\n- last\n"),
    "an only line": ("## Notes\n- a mistake\n", "## Notes\n- the truth\n"),
    "an entry": ("## Notes\n- a mistake\n\n## Lunch\n- last\n", "## Lunch\n- last\n"),
}


@pytest.mark.sweep
@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("both_compress", [False, True])
def test_an_allowed_edit_follows_a_plain_pull_into_the_compressed_text(
    workspace, tmp_path, how, edit, order, both_compress
):
    old, new = EDITS[edit]
    workspace.commit({FILE: old})
    a, b = join(workspace, tmp_path)
    allow(a, {FILE: new})
    for clone, time in ((b, "09:00"), (a, "09:30"))[: 1 + both_compress]:
        set_clock(f"2026-04-20T{time}")
        clone.lume("compress", "2026-04-11")
    pusher, puller = (a, b)[::order]
    pusher.lume("sync")
    puller.git("pull", how, "--no-edit")
    converge(puller, pusher)
    text = b.read("memory/archive/raw/2026-04-11.md") + b.read(FILE).partition("end-checkpoint")[2]
    assert sorted(re.findall(r"(?m)^[#-].*", text)) == sorted(filter(None, new.split("\n")))
    b.lume("verify")


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_a_shard_that_was_allowed_to_go_stays_gone_although_the_remote_closed_its_day(pair, how):
    a, b = pair
    shard = a.write("Draft", "A mistake.")["path"]
    a.write("Kept", "Long enough for git to see no rename.\n" * 9, session="two")
    converge(a, b)
    allow(a, {shard: None})
    b.lume("close-day", "today")
    b.lume("sync")
    a.git("pull", how, "--no-edit")
    converge(a, b)
    assert b.titles() == ["Kept"]


@pytest.mark.long
def test_a_line_that_is_written_again_after_such_a_pull_stays(workspace, tmp_path):
    workspace.commit({FILE: "## Notes\n- a mistake\n- last\n"})
    a, b = join(workspace, tmp_path)
    allow_the_truth(a)
    set_clock("2026-04-20T09:00")
    b.lume("compress", "2026-04-11")
    b.lume("sync")
    a.git("pull", "--no-rebase", "--no-edit")
    a.lume("sync")
    a.commit({FILE: f"{a.read(FILE)}\n## Notes\n- a mistake\n- after all\n"})
    converge(a, b)
    assert b.lume("show", "2026-04-11").out.count("a mistake") == 1


@pytest.mark.long
def test_a_rebase_of_a_day_that_both_compressed_keeps_its_ticks(workspace, tmp_path):
    workspace.commit({FILE: "## Tasks\n- [ ] pay\n- a mistake\n"})
    a, b = join(workspace, tmp_path)
    a.commit({FILE: a.read(FILE).replace("[ ]", "[x]")})
    allow_the_truth(a)
    b.append(FILE, "\n## Lunch\n- soup\n")
    set_clock("2026-04-20T09:00")
    for clone in (a, b):
        clone.lume("compress", "2026-04-11")
    b.lume("sync")
    a.git("pull", "--rebase")
    a.git("push")
    raw = a.read("memory/archive/raw/2026-04-11.md")
    assert [raw.count(words) for words in ("pay", "[x] pay", "the truth", "soup")] == [1] * 4


@pytest.mark.long
def test_a_used_waiver_takes_no_line_from_a_namesake_in_the_compressed_text(workspace, tmp_path):
    workspace.commit({FILE: "## Backup\n- a mistake\n"})
    a, b = join(workspace, tmp_path)
    allow_the_truth(a)
    a.commit({FILE: a.read(FILE) + "\n## Backup\n- a mistake\n- at dawn\n"})
    set_clock("2026-04-20T09:00")
    a.lume("compress", "2026-04-11")
    a.append(FILE, "\n## Backup\n- the truth\n- at noon\n")
    converge(a, b)
    converge(a, b)
    assert "a mistake" in b.read("memory/archive/raw/2026-04-11.md")


@pytest.mark.long
def test_a_rebase_keeps_an_allowed_edit_reverted(workspace, tmp_path):
    workspace.commit({FILE: "- a mistake\n- last\n"})
    a, b = join(workspace, tmp_path)
    allow_the_truth(a)
    a.git("revert", "--no-edit", "HEAD")
    b.append(FILE, "- more\n")
    b.lume("sync")
    a.git("pull", "--rebase")
    converge(a, b)
    assert b.read(FILE) == "- a mistake\n- last\n- more\n"


@pytest.mark.long
def test_a_rebase_onto_a_compression_honours_a_waiver_that_is_reverted_later(pair):
    (a, b), shard = pair, f"{SHARDS}/hand.md"
    text = (
        "\n## 09:40 — Tasks\n\nA mistake.\n\n## 09:47 — Lunch\n\nWe had soup, bread and cheese.\n"
    )
    a.commit({shard: text})
    converge(a, b)
    a.put(shard, text.replace("A mistake.", "Struck out."))
    a.git("add", "-A")
    a.lume("allow", "--reason", "not so")
    a.commit()
    a.git("revert", "--no-edit", "HEAD")
    b.lume("compress", "2026-04-11")
    b.lume("sync")
    a.git("pull", "--rebase")
    converge(a, b)
    assert b.committed_text().count("A mistake.") == 1 and "Struck" not in b.committed_text()


@pytest.mark.long
@pytest.mark.parametrize("order", [1, -1])
def test_an_edit_follows_its_day_into_the_archive(workspace, tmp_path, order):
    workspace.commit({FILE: "## Tasks\n- [ ] a\n- end\n"})
    a, b = join(workspace, tmp_path)
    a.commit({FILE: None, "memory/archive/2026-04-11.md": a.read(FILE)})
    b.put(FILE, "## Tasks\n- [x] a\n- end\n")
    converge(*(a, b)[::order])
    assert a.read("memory/archive/2026-04-11.md") == "## Tasks\n- [x] a\n- end\n"
    assert not (a / FILE).exists()


@pytest.mark.sweep
@pytest.mark.parametrize("mover_first", [True, False])
def test_late_entries_follow_a_moved_root(any_pair, mover_first):
    a, b = any_pair
    a.write("Early")
    converge(a, b)
    a.git("mv", "memory", "mind")
    a.set_policy(root="mind")
    b.write("Late")
    b.write("Other", session="two")
    converge(*((a, b) if mover_first else (b, a)))
    titles = [entry["title"] for entry in b.lume("show", "today", "--json").json["entries"]]
    assert sorted(titles) == ["Early", "Late", "Other"]
    assert b.git("ls-files", "memory").out == ""


def test_a_push_waits_for_one_that_holds_the_remotes_lock(pair, tmp_path):
    server = Scratch(tmp_path / "server.git")
    server.put("refs/heads/main.lock", "")
    server.script("hooks/update", "[ -e tried ] && rm -f refs/heads/main.lock; touch tried")
    pair[0].write("Patient")
    assert pair[0].lume("sync", "--json").json["pushed"] == 1


DEPLOY = "## Intro\n- awake\n\n## Deploy\n- shipped\n- [ ] call the vendor\n"


def after_a_waiver(workspace, tmp_path, gone):
    """Two clones with `DEPLOY`. The first has let `gone` go, and has pushed that."""
    workspace.commit({FILE: DEPLOY})
    a, b = join(workspace, tmp_path)
    a.put(FILE, DEPLOY.replace(gone, ""))
    a.git("add", FILE)
    a.lume("allow", "--reason", "not so")
    a.git("commit", "-qm", "cut")
    a.lume("sync")
    return a, b


@pytest.mark.sweep
@pytest.mark.parametrize("pull", [None, "--no-rebase", "--rebase"])
@pytest.mark.parametrize("heading", ["Deploy", "Noon"])
@pytest.mark.parametrize("box", ["[ ]", "[x]"])
def test_a_waiver_leaves_the_same_line_in_a_new_entry(workspace, tmp_path, box, heading, pull):
    a, b = after_a_waiver(workspace, tmp_path, "- [ ] call the vendor\n")
    new = f"\n## {heading}\n- [ ] call the vendor\n- ram is fine\n"
    b.commit({FILE: DEPLOY.replace("[ ]", box) + new})
    if pull:
        b.git("pull", "-q", pull, "--no-edit")
    converge(a, b)
    assert a.read(FILE) == DEPLOY.replace("- [ ] call the vendor\n", "") + new


def test_a_merge_by_hand_may_not_take_a_waived_line_out_of_a_new_entry(workspace, tmp_path):
    _, b = after_a_waiver(workspace, tmp_path, "- [ ] call the vendor\n")
    b.commit({FILE: f"{DEPLOY}\n## Noon\n- [ ] call the vendor\n- ram is fine\n"})
    b.git("fetch", "-q")
    b.git("merge", "-q", "--no-commit", "origin/main")
    b.put(FILE, b.read(FILE).replace("- [ ] call the vendor\n", ""))
    assert '1 line lost from "Noon"' in b.git("commit", "-qam", "by hand", status=1).said


@pytest.mark.parametrize("pull", [None, "--no-rebase"])
def test_a_waived_heading_stays_gone_from_above_a_ticked_line(workspace, tmp_path, pull):
    a, b = after_a_waiver(workspace, tmp_path, "## Deploy\n")
    b.commit({FILE: DEPLOY.replace("[ ]", "[x]")})
    if pull:
        b.git("pull", "-q", pull, "--no-edit")
    converge(a, b)
    assert a.read(FILE) == DEPLOY.replace("## Deploy\n", "").replace("[ ]", "[x]")


@pytest.mark.parametrize("order", [1, -1])
def test_a_note_with_the_name_of_the_other_clones_folder_is_kept_once(pair, order):
    a, b = pair[::order]
    pair[0].put("memory/x.md/inner.md", "In the folder.\n")
    pair[1].put("memory/x.md", "In the file.\n")
    for clone in (a, b, a):
        clone.lume("sync", status=None)
    assert a.head() == b.head() and a.read("memory/x.md/inner.md") == "In the folder.\n"
    [copy] = a.git("grep", "-l", "In the file").out.split()
    assert copy.startswith("memory/x.md.lume-conflict-") and copy in a.lume("status").said


@pytest.mark.parametrize("order", [1, -1])
def test_a_file_may_become_a_folder_and_a_folder_a_file(pair, order):
    a, b = pair
    old, new = ("tools", "tools/run.sh")[::order]
    a.commit({old: "Old.\n"})
    converge(a, b)
    a.git("rm", "-q", old)
    a.commit({new: "New.\n"})
    converge(a, b)
    assert b.read(new) == "New.\n"
