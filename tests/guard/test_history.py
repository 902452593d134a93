import random

import pytest
from scratch import DAY, SHARDS, TOKEN, Scratch, set_clock
from snapshots import run_once

from lume_git.store.fold import fold
from lume_git.store.transaction import transact

FILE = "memory/2026-04-09.md"
MORNING = "## Morning\n- shipped the importer\n- met the vendor about prices\n"
NOON = "\n## Noon\n- the backup job runs nightly now\n"


def states(repo, *args, status=0):
    findings = repo.lume("verify", *args, "--json", status=status).json["findings"]
    return [finding["state"] for finding in findings if finding["level"] == "error"]


@pytest.fixture
@run_once
def overwritten(plain):
    plain.commit({FILE: MORNING + NOON})
    plain.commit({FILE: "## Evening\n- all new\n"}, "auto sync")
    return plain


@pytest.mark.parametrize(
    "edit", [("- met", "## Vendor\n- met"), ("about prices", "about the prices")], ids=str
)
def test_a_line_that_came_back_may_be_moved_or_reworded(plain, edit):
    plain.commit({FILE: MORNING + NOON})
    plain.lume("init")
    line = "- met the vendor about prices\n"
    plain.put(FILE, MORNING.replace(line, "") + NOON)
    plain.git("commit", "-qam", "cut", "--no-verify")
    plain.commit({FILE: plain.read(FILE) + line})
    assert states(plain, status=1) == ["open"]
    plain.lume("restore", "--history")
    plain.commit({FILE: plain.read(FILE).replace(*edit, 1)})
    assert states(plain) == ["restored"]


def test_losses_are_found_and_returned_with_no_set_up(overwritten):
    loser = overwritten.head()
    said = overwritten.lume("verify").out
    for words in (
        loser[:12],
        "Test <test@example.com>",
        FILE,
        '"Morning", "Noon"',
        "Lost: 5 lines",
    ):
        assert words in said
    assert states(overwritten, "--all", status=1) == ["inherited"]
    assert "auto sync" in overwritten.lume("restore", "--history").out
    assert "Would restore 2" in overwritten.lume("restore", "--history", "--all", "--dry-run").out
    assert overwritten.head() == loser
    overwritten.lume("restore", "--history", loser[:8])
    text = overwritten.read(FILE)
    assert text.count(f"restored={loser[:12]}") == 2
    assert all(text.count(words) == 1 for words in ("all new", "importer", "backup job"))
    assert states(overwritten, "--all") == ["restored"]
    assert "Restored 0" in overwritten.lume("restore", "--history", "--all").out


def test_bare_and_shallow_clones(overwritten, tmp_path):
    overwritten.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    overwritten.git("clone", "-q", "--depth=1", f"file://{overwritten.path}", tmp_path / "shallow")
    assert states(Scratch(tmp_path / "bare")) == ["inherited"]
    assert "--unshallow" in Scratch(tmp_path / "shallow").lume("verify", status=2).err


def test_neither_attributes_nor_replace_refs_hide_a_loss(repo):
    path = repo.write("Kept")["path"]
    good = repo.head()
    repo.commit({path: None, ".gitattributes": "* -diff\n"}, verify=False)
    repo.git("replace", repo.head(), good)
    assert states(repo, status=1) == ["open"]


def test_a_loss_on_a_merged_branch_is_reported_once(repo):
    path = repo.write("Kept")["path"]
    repo.git("switch", "-qc", "side")
    repo.commit({path: None}, verify=False)
    repo.git("switch", "-q", "main")
    repo.write("Other", session="two")
    repo.git("merge", "-q", "--no-verify", "--no-edit", "side")
    assert states(repo, status=1) == ["open"]


def test_a_range_fails_on_any_error_and_the_whole_history_does_not(repo):
    start = repo.head()
    repo.commit({DAY: "## 09:00 — Misplaced\nx\n"}, verify=False)
    assert states(repo) == states(repo, f"{start}..HEAD", status=1) == ["open"]
    repo.lume("allow", "HEAD", "--reason", "imported")
    assert states(repo, f"{start}..HEAD") == ["waived"]


@pytest.mark.parametrize(
    ("line", "after", "subject"),
    [
        ("- db password: hunter2zz", "", "tidy"),
        ("- db password: hunter2zz", "- db password: (in the vault)\n", "tidy"),
        ("- the wifi password is hunter2zz", "", "Remove leaked password"),
        (f"- hunter2zz {TOKEN}", "", "tidy"),
    ],
)
def test_no_restore_brings_a_secret_back(plain, line, after, subject):
    plain.commit({FILE: f"{MORNING}{line}\n{NOON}"})
    plain.commit({FILE: MORNING + after}, subject)
    plain.lume("restore", "--history", "--all")
    assert "hunter2zz" not in plain.read(FILE)
    assert "backup job" in plain.read(FILE)


def test_an_entry_comes_back_in_its_newer_wording(plain):
    plain.commit({FILE: f"{MORNING}- a line that was dropped\n"})
    plain.commit({FILE: MORNING.replace("about prices", "about terms")})
    plain.lume("restore", "--history", "--all")
    assert "was dropped" in plain.read(FILE)
    assert "prices" not in plain.read(FILE)


def legal_step(repo, rng, number):
    day = f"2026-04-{rng.randint(8, 10):02}"
    action = rng.choice(["write", "write", "hand", "close", "merge", "archive"])
    if action == "write":
        body = rng.choice(["Same words.", "```\nopen", "## 09:15 — quoted", f"Entry {number}."])
        repo.write(
            f"T{number}", body, session=rng.choice("ab"), at=f"{day}T12:0{rng.randint(0, 2)}"
        )
    set_clock("2026-04-11T12:00")
    if action == "hand":
        shards = repo.open().layout.under_root(repo.open().layout.shape.shards)
        repo.append(
            f"{shards}/{day}/hand.md", f"\n## 10:00 — H{number}\n{rng.choice(['```', 'x'])}"
        )
        repo.commit(verify=False)
    elif action == "close":
        opened = repo.open()
        transact(opened, lambda tx: fold(tx, opened.today().replace(day=int(day[-2:]))))
    elif action == "merge":
        repo.git("switch", "-qC", "side")
        repo.write(f"Side {number}", session="a")
        repo.git("switch", "-q", "main")
        repo.write(f"Main {number}", session="a")
        repo.git("merge", "-q", "--no-edit", "--no-verify", "side")
    elif action == "archive" and (files := list(repo.path.glob(f"memory/*/{day}.md"))):
        repo.put(f"memory/archive/{number}/{day}.md", files[0].read_bytes())
        repo.commit({files[0].relative_to(repo.path): None}, verify=False)


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(3))
def test_legal_histories_raise_nothing_and_each_injected_loss_raises_one(either, seed):
    rng = random.Random(seed)
    for number in range(20):
        legal_step(either, rng, number)
    assert either.lume("verify", "--json").json["findings"] == []
    journals = sorted(path for path in either.path.glob("memory/**/*.md"))
    losers = []
    for path in rng.sample(journals, 3):
        text = path.read_text()
        path.write_text(text[: text.rindex("\n## ")] if "\n## " in text else "")
        either.commit(verify=False)
        losers.append(either.head())
    findings = either.lume("verify", "--json", status=1).json["findings"]
    assert [(f["commit"], f["rule"]) for f in findings] == [(c, "append-only") for c in losers]


def test_a_policy_switched_off_and_on_again_hides_nothing(repo):
    policy = repo.read(".lume.toml")
    repo.commit({f"{SHARDS}/a.md": "## 09:00 — Kept\nx\n"})
    repo.commit({".lume.toml": None}, verify=False)
    repo.commit({f"{SHARDS}/a.md": None}, verify=False)
    repo.commit({".lume.toml": policy}, verify=False)
    assert states(repo, status=1) == ["restored", "open"]


def test_restoring_with_no_set_up_leaves_other_uncommitted_journals_alone(overwritten):
    overwritten.put("memory/2026-04-10.md", "## Unsaved\nx\n")
    overwritten.append(FILE, "- unsaved too\n")
    overwritten.lume("restore", "--history", "--all")
    assert overwritten.git("status", "--porcelain").out == "?? memory/2026-04-10.md\n"
    assert overwritten.read(FILE).endswith("## Evening\n- all new\n- unsaved too\n")


def test_what_is_withheld_is_said_and_a_person_can_overrule_the_guess(plain):
    everyday = "- cut the token budget to 4000\n- tokens used: 12000\n- The secret is patience\n"
    plain.commit({FILE: f"# Thursday\n\n## Notes\n{everyday}- the password is Summer2026\n"})
    plain.commit({FILE: "## New\nx\n"})
    assert "may hold a password" in plain.lume("restore", "--history", "--all").out
    assert everyday in plain.read(FILE) and plain.read(FILE).startswith("# Thursday\n\n## Notes")
    assert "Summer2026" not in plain.read(FILE)
    plain.lume("restore", "--history", "--all", "--sensitive", env={"CLAUDECODE": "1"}, status=1)
    plain.lume("restore", "--history", "--all", "--sensitive")
    plain.lume("verify", "--all")


def test_a_line_that_another_took_the_place_of_is_lost_and_a_reworded_one_is_not(workspace):
    workspace.commit({FILE: MORNING + NOON})
    workspace.put(FILE, MORNING.replace("shipped the importer", "zzz") + NOON)
    assert "1 line lost" in workspace.lume("sync").err
    assert "- shipped the importer\n- zzz\n" in workspace.read(FILE)
    workspace.put(FILE, workspace.read(FILE).replace("the importer", "the new importers"))
    assert "1 line reworded" in workspace.lume("sync").err
    assert "old wording of 1 line" in workspace.lume("verify").out


def test_losses_from_before_the_folder_was_moved_are_found(overwritten):
    (overwritten / "agent").mkdir()
    overwritten.git("mv", "memory", "agent/memory")
    overwritten.commit()
    assert states(overwritten) == ["inherited"]
    overwritten.lume("restore", "--history", "--all")
    assert "importer" in overwritten.read(f"agent/{FILE}")
    assert states(overwritten, "--all") == ["restored"]


@pytest.mark.parametrize("is_root_in_use", [False, True])
def test_losses_in_a_folder_that_moved_in_after_init_come_back_where_it_is_now(
    plain, is_root_in_use
):
    early, late = "memory/2026-04-01.md", "memory/2026-04-02.md"
    plain.commit({f"notes/{early}": MORNING, f"notes/{late}": NOON})
    plain.commit({f"notes/{early}": "- Overwritten.\n"})
    plain.lume("init", "--root", "memory", "--layout", "workspace")
    plain.commit({f"notes/{late}": "- Overwritten too.\n"})
    if is_root_in_use:
        plain.write("Before the move")
    plain.run("sh", "-c", "mkdir -p memory && mv notes/memory/* memory && rm -r notes")
    plain.commit()
    assert states(plain) == ["inherited", "inherited"]
    plain.lume("restore", "--history", "--all")
    assert "importer" in plain.read(early) and NOON.splitlines()[-1] in plain.read(late)
    assert not (plain / "notes/memory").exists()
    assert states(plain, "--all") == ["restored", "restored"]


def test_squashing_or_reverting_a_close_is_legal_and_copying_a_marker_is_not(repo):
    start = repo.head()
    repo.write("Written", "## Quoted\n```\n")
    repo.lume("close-day", "today")
    closed, text = repo.git("log", "-1", "--format=%H", "--", DAY).out.strip(), repo.read(DAY)
    repo.git("revert", "--no-edit", closed)
    assert states(repo) == []
    repo.git("reset", "--hard", start)
    assert "shard" in repo.commit({DAY: text.replace("Quoted", "Forged")}, status=1).said
    repo.commit({DAY: text})
