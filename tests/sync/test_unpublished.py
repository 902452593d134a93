"""Text that is redacted before a remote has it is never published, nor is any hash of it."""

import re
import shutil
from pathlib import Path

import pytest
from scratch import NOW, Scratch, converge, set_clock
from snapshots import run_once

pytestmark = pytest.mark.long
CODE = "482913"


@pytest.fixture
@run_once
def hub(repo, tmp_path):
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    hub.lume("init")
    repo.lume("init", "--remote", hub.path)
    return hub


def history(repo, *refs):
    return repo.git("log", "-p", "-m", "--format=%B", *(refs or ["--all"])).out


def local_state(repo):
    files = (file for file in (repo / ".git/lume").rglob("*") if file.is_file())
    return "".join(file.read_bytes().decode(errors="replace") for file in files)


def live_a_week(folder, layout, code, *, has_marker):
    """Puts `code` into an entry, and lets lume derive all it can from that."""
    set_clock(NOW)
    clone = Scratch.create(folder / "clone")
    hub = Scratch.create(folder / "hub.git", "--bare")
    clone.lume("init", "--layout", layout, "--remote", hub.path)
    body = f"We decided that the side door opens with {code} after six."
    if has_marker:
        clone.write(f"Door {code}", body)
    else:
        clone.put("memory/2026-04-11.md", f"## 09:00 Door {code}\n{body}\n")
    clone.write("Lunch", "Soup.", session="two")
    [door] = [e for e in clone.lume("show", "today", "--json").json["entries"] if code in e["body"]]
    set_clock("2026-04-12T10:00")
    clone.lume("write", "Door", "-m", "The side door is shut for good.", "--corrects", door["id"])
    hours = ("--corrects", door["id"], "--was", f"with {code} after six")
    clone.lume("write", "Hours", "-m", "It was after seven.", *hours)
    set_clock("2026-04-14T10:00")
    clone.lume("close")
    return clone, hub, door["id"]


def hashes(text):
    return set(re.findall(r"[0-9a-f]{8,}", re.sub(r"(?m)^index .*|clone-\w+", "", text)))


@pytest.fixture(params=[("lume", True), ("workspace", False)], ids=["marked", "typed"])
@run_once
def weeks(tmp_path, request):
    """The same week three times: two guesses at the code, and then the real one."""
    layout, has_marker = request.param
    return {
        (name, code): live_a_week(tmp_path / name, layout, code, has_marker=has_marker)
        for name, code in (("right", CODE), ("wrong", "111111"), ("real", CODE))
    }


@pytest.mark.parametrize("by_id", [False, True])
def test_no_hash_that_depends_on_the_text_is_published(weeks, by_id):
    """A guesser replays the history with each guess, and looks for a hash that only one yields."""
    replays = {}
    for (name, code), week in weeks.items():
        clone, hub, door = week
        before = history(clone)
        clone.lume("redact", *([door] if by_id else ["--text", code]))
        replays[name] = hashes(before + history(clone) + local_state(clone))
    telling = replays["right"] - replays["wrong"]
    clone.lume("schedule", "--run", "sync")
    published = history(hub)
    assert door in telling and "Soup" in published and CODE not in published
    assert telling & hashes(published) == set() and f'"{len(CODE)}:' not in published
    assert "shut for good" in clone.lume("show", "2026-04-11").out  # The correction still holds.
    assert clone.is_clean()
    hub.lume("verify")


@pytest.mark.parametrize("by_id", [False, True])
def test_a_subject_loses_the_title_even_where_it_was_cut_short(repo, hub, by_id):
    title = "Notes on the departure of Marta Quill Hawthorne-Whitfield"
    entry = repo.write(title)
    repo.write("Lunch")
    assert "Quil" in history(repo, "-s", "HEAD")
    repo.lume(
        "redact", *([entry["id"]] if by_id else ["--text", "Marta Quill Hawthorne-Whitfield"])
    )
    repo.lume("sync")
    assert "Quil" not in history(hub) and 'write "Lunch"' in history(hub)


def test_a_persons_commit_makes_every_push_wait_for_the_rewrite(repo, hub):
    repo.commit({"memory/USER.md": f"- Door {CODE}\n"}, f"Note {CODE}")
    mine = repo.head()
    assert "--rewrite" in repo.lume("redact", "--text", CODE).err
    repo.write("Later")
    repo.git("merge-base", "--is-ancestor", mine, "HEAD")
    repo.lume("verify")
    repo.lume("schedule", "--run", "sync")
    assert "--rewrite" in repo.lume("status").said and "Later" not in history(hub)
    repo.git("rebase", "-q", "--force-rebase", "--ignore-date", "origin/main")
    assert "--rewrite" in repo.git("push", status=1).err
    repo.lume("redact", "--text", CODE, "--rewrite")
    repo.git("push", "-q")
    assert CODE not in history(hub) and "Later" in history(hub)


def test_two_that_wait_are_both_needed(repo, hub):
    entry = repo.write("Bank", "Ask for Zebulon.")
    repo.commit({"memory/USER.md": f"- Door {CODE}\n"})
    targets = [("--text", CODE), (entry["id"],)]
    for target in targets:
        repo.lume("redact", *target)
    for target in targets:
        assert "--rewrite" in repo.lume("sync", "--json").json["skipped"]
        repo.lume("redact", *target, "--rewrite")
    repo.lume("sync")
    assert not re.search(f"{CODE}|Zebulon|Bank|{entry['id']}", history(hub))


def test_a_branch_that_began_before_the_redaction_is_not_pushed(repo, hub):
    repo.write("Door", CODE)
    repo.git("branch", "aside")
    assert not repo.lume("redact", "--text", CODE, "--json").json["rewritten"]
    repo.lume("redact", "--text", CODE, "--rewrite")
    assert "was redacted" in repo.git("push", "origin", "aside", status=1).err
    repo.lume("sync")
    assert CODE not in history(hub)


def test_only_what_was_added_to_a_published_entry_is_kept_back(workspace, tmp_path):
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    hub.lume("init")
    workspace.put("memory/2026-04-11.md", "## 09:00 Office\n- The front door is open all day.\n")
    workspace.lume("init", "--remote", hub.path)
    other = hub.clone(tmp_path / "other")
    workspace.append("memory/2026-04-11.md", f"- The side door opens with {CODE}.\n")
    assert "History still holds it" in workspace.lume("redact", "2026-04-11#09:00").out
    converge(workspace, other)
    assert CODE not in history(hub) and "front door" not in other.committed_text()
    assert f'"{len(f"- The side door opens with {CODE}.")}:' not in history(hub)
    other.put("memory/2026-04-11.md", "## 09:00 Office\n- The front door is open all day.\n")
    other.lume("sync")
    assert "front door" not in hub.committed_text()


def test_a_stale_copy_neither_returns_the_text_nor_doubles_the_entry(repo, hub):
    entry = repo.write("Door", f"It opens with {CODE}.")
    stale = repo.read(entry["path"])
    repo.lume("redact", "--text", CODE)
    repo.put(entry["path"], stale)
    repo.lume("sync")
    assert repo.titles() == ["Door"] and not re.search(f"{CODE}|{entry['id']}", history(hub))


def test_an_entry_in_the_queue_is_published_under_another_id(repo, hub):
    repo.script(".git/hooks/pre-commit", f"! git diff --cached | grep -q {CODE}")
    entry = repo.write("Door", f"It opens with {CODE}.")
    repo.lume("redact", "--text", CODE)
    repo.lume("sync")
    assert "It opens with [redacted]." in history(hub) and entry["id"] not in history(hub)


def test_an_approved_line_stays_approved(repo, hub):
    repo.set_policy(approval="required")
    repo.lume("sync")
    repo.put("MEMORY.md", f"- Door {CODE}\n")
    repo.lume("approve", "--hand-edits")
    repo.lume("redact", "--text", CODE)
    repo.lume("sync")
    assert "- Door [redacted]" in hub.committed_text() and CODE not in history(hub)


def test_an_allowed_edit_stays_allowed(repo, hub):
    path = repo.write("Door", f"It opens with {CODE}.\nA wrong line.")["path"]
    repo.put(path, repo.read(path).replace("A wrong line.\n", ""))
    repo.git("add", path)
    repo.lume("allow", "--reason", "wrong")
    repo.commit()
    repo.lume("redact", "--text", CODE, "--rewrite")
    repo.lume("sync")
    assert "A wrong line" not in hub.committed_text() and CODE not in history(hub)


@pytest.mark.parametrize("is_pushed", [False, True])
def test_an_entry_that_only_history_holds_is_redacted_by_its_id(repo, hub, is_pushed):
    entry = repo.write("Door", f"The side door opens with {CODE}.")
    if is_pushed:
        repo.lume("sync")
    repo.commit({entry["path"]: None}, verify=False)
    repo.lume("redact", entry["id"], "--rewrite")
    repo.lume("restore", "--history", status=None)
    repo.lume("sync")
    assert CODE not in hub.committed_text() and (CODE in history(hub)) == is_pushed


def test_it_names_a_published_file_whose_name_holds_the_text(repo, hub):
    repo.put("memory/topics/marta-quill.md", "- Likes tea.\n")
    repo.lume("sync")
    done = repo.lume("redact", "--text", "Marta Quill", "--json")
    assert done.json["names"] == ["memory/topics/marta-quill.md"] and not done.json["renamed"]


NAMED = [
    "memory/topics/marta-quill.md",
    "memory/topics/Marta_Quill/pay.md",
    "memory/topics/all-that-we-know-of-the-last-week-of-marta-quill-in-may.md",
    "memory/daily-journals/shards/2026-04-11/marta-quill.md",
]


@pytest.mark.parametrize("path", NAMED)
@pytest.mark.parametrize("by_hand", [False, True])
def test_no_name_that_holds_it_is_published(repo, hub, path, by_hand):
    repo.put("memory/topics/redacted.md", "- Another note.\n")
    repo.put("memory/topics/people.md", f"- See {path}\n")
    repo.put(path, "## 09:00 — Tea\n\nShe likes tea.\n")
    if by_hand:
        repo.commit()
        assert path in repo.lume("redact", "--text", "Marta Quill").said
        repo.lume("sync")
        assert "tea" not in history(hub)
    assert path in repo.lume("redact", "--text", "Marta Quill", "--rewrite").out
    repo.lume("sync")
    assert "marta" not in history(hub).lower() and repo.is_clean() and hub.head() == repo.head()
    assert "She likes tea." in hub.committed_text() and "Another note" in hub.committed_text()
    if not by_hand:  # While a rewrite waits, the link is redacted like any other text.
        assert "She likes" in hub.committed(hub.committed("memory/topics/people.md").split()[-1])


def test_several_words_go_in_every_spelling(repo, hub):
    repo.write("MARTA QUILL", "Ask marta quill, or see [[marta-quill]].", session="marta-quill")
    repo.lume("redact", "--text", "Marta Quill")
    repo.lume("sync")
    assert "marta" not in history(hub).lower() and "or see" in hub.committed_text()
    repo.lume("verify")


def test_one_word_in_another_case_is_named_and_stays(repo):
    repo.write("Leaving", "Will is leaving, and we will miss him.")
    assert '"will"' in repo.lume("redact", "--text", "Will").err
    assert "[redacted] is leaving, and we will miss him." in repo.committed_text()


@pytest.mark.parametrize("by_id", [False, True])
@pytest.mark.parametrize("pulls_first", [False, True])
def test_after_a_sync_another_clone_keeps_no_copy(pair, by_id, pulls_first):
    a, b = pair
    line = f"The side door opens with {CODE}."
    entry = a.write("Door", line)
    converge(a, b)
    set_clock("2026-04-12T09:00")
    b.lume("close")
    b.lume("search", "side door")
    b.put(".git/lume/held/raced-1234-note.md", f"Keep this.\n{line}\n")
    converge(b, a)
    holding = {f.parent.name for f in Path(b / ".git/lume").rglob("*") if f.is_file()}
    assert {"cache", "kept", "held"} <= holding and CODE in local_state(b)
    a.lume("redact", *([entry["id"]] if by_id else ["--text", CODE]))
    a.lume("sync")
    if pulls_first:
        b.git("pull", "-q")
    b.lume("sync")
    assert CODE not in local_state(b) and "Keep this." in local_state(b)


def test_a_waiver_alone_makes_the_push_wait_when_the_text_was_squashed_away(repo, hub):
    repo.commit({"memory/USER.md": f"- Door {CODE}\n"})
    repo.lume("redact", "--text", CODE)
    repo.git("reset", "-q", "--soft", "origin/main")
    repo.commit()
    repo.git("push", status=1)
    repo.lume("redact", "--text", CODE, "--rewrite")
    repo.git("push", "-q")
    assert not re.search(r'"6:', history(hub))


def redact_as_0_2_0(repo, *target):
    """That release rewrote no commit unasked, and kept no private record."""
    repo.git("branch", "aside")
    assert not repo.lume("redact", *target, "--json").json["rewritten"]
    repo.git("branch", "-D", "aside")
    shutil.rmtree(repo / ".git/lume/redactions")


@pytest.mark.parametrize("by_id", [False, True])
def test_a_waiver_with_no_private_record_holds_the_push_until_a_rewrite(repo, hub, by_id):
    entry = repo.write("Door", f"Door {CODE}")
    target = [entry["id"]] if by_id else ["--text", CODE]
    redact_as_0_2_0(repo, *target)
    repo.write("Later")
    assert "--rewrite" in repo.lume("sync", "--json").json["skipped"]
    assert "--rewrite" in repo.git("push", status=1).err
    repo.lume("redact", *target, "--rewrite")
    repo.lume("sync")
    assert "[redacted]" in history(hub) and "Later" in history(hub)
    assert not re.search(rf'{CODE}|"6:', history(hub))


def test_such_a_waiver_for_published_text_holds_nothing(repo, hub):
    repo.write("Door", f"Door {CODE}")
    repo.lume("sync")
    repo.write("Lunch")
    redact_as_0_2_0(repo, "--text", CODE)
    repo.write("Again", f"It is still {CODE}.")
    repo.lume("sync")
    assert "Again" in history(hub)


def test_a_marker_loses_the_text_in_its_own_spelling(repo, hub):
    repo.lume("write", "Call", "-m", "At noon.", "--project", "Quill & Sons")
    repo.lume("redact", "--text", "Quill & Sons")
    repo.lume("sync")
    assert "At noon" in history(hub) and "Quill" not in history(hub)


def test_text_that_is_written_again_and_published_gets_a_waiver_that_others_can_use(pair):
    a, b = pair
    for title in ("First", "Again"):
        a.write(title, f"{title}, it opens with {CODE}.")
        if title == "Again":
            converge(a, b)
            b.lume("search", CODE)
        a.lume("redact", "--text", CODE)
    converge(a, b)
    assert CODE not in b.committed_text() + local_state(b)


def test_text_that_another_clone_has_published_too_holds_up_no_push(pair):
    path = "memory/daily-journals/shards/2026-04-11/hand.md"
    set_clock("2026-04-12T10:00")
    for clone in pair:
        clone.commit({path: f"## 09:00 — Door\n\nThe side door opens with {CODE}.\n"})
        clone.lume("close-day", "2026-04-11")
    a, b = pair
    b.lume("sync")
    a.lume("redact", "--text", CODE, "--rewrite")
    assert "the remote's history holds it" in a.lume("sync").err
    converge(a, b)
    assert CODE not in b.committed_text()
    assert b.titles("2026-04-11") == ["Door"]


def test_a_commit_that_the_rewrite_empties_holds_up_no_push(repo, hub):
    repo.git("config", "lume.wholeRepo", "false")
    entry = repo.write("Door", f"Door {CODE}")
    repo.commit({entry["path"]: repo.read(entry["path"]) + "It sticks in the rain.\n"})
    repo.lume("redact", entry["id"], "--rewrite")
    repo.write("Later")
    repo.lume("sync")
    assert "Later" in history(hub) and "sticks" not in history(hub)


def test_an_entry_takes_the_files_that_it_named_along(repo, hub, tmp_path):
    shop = Scratch.create(tmp_path / "shop")
    shop.commit({"layoffs.txt": "Marta\n"})
    words = ("Plan", "-m", "The list is in layoffs.txt for now.", "--json")
    entry = shop.lume("-C", repo.path, "write", *words).json
    assert ":layoffs.txt" in repo.committed_text()
    repo.lume("redact", entry["id"])
    repo.lume("sync")
    assert "Redacted" in history(hub) and "layoffs" not in history(hub)


@pytest.mark.parametrize("is_published", [False, True])
@pytest.mark.parametrize("layout", ["lume", "workspace"])
def test_what_a_summary_says_of_an_entry_goes_with_it(tmp_path, layout, is_published):
    clone, hub = Scratch.create(tmp_path / "clone"), Scratch.create(tmp_path / "hub.git", "--bare")
    clone.lume("init", "--layout", layout, "--remote", hub.path)
    entry = clone.write("Health", "Marta was diagnosed with diabetes.", at="2026-04-11T15:00")
    clone.write("Queue", "We keep Postgres.", at="2026-04-11T16:00")
    set_clock("2026-04-12T10:00")
    reply = "<summary>\n- Postgres stays. [2]\n- It is diabetes,\n  says Marta. [1]\n</summary>"
    clone.lume("close-day", "2026-04-11", "--show-prompt")
    clone.lume("close-day", "2026-04-11", "--reply", "-", stdin=reply)
    assert "It is diabetes" in clone.committed_text()
    clone.lume("compress", "2026-04-11")
    if is_published:
        clone.lume("sync")
    clone.lume("redact", entry["id"])
    clone.lume("sync")
    seen = hub.committed_text("main") if is_published else history(hub)
    assert "Postgres stays." in seen and "diabetes" not in seen and "Marta" not in seen
    hub.lume("verify")


def test_a_corrected_line_under_a_subheading_leaves_no_hash(repo, hub):
    line = f"- The code is {CODE}"
    repo.put("MEMORY.md", f"## Doors\n### Front\n{line}\n### Back\n{line}\n")
    repo.lume("write", "Doors", "-m", "The back door is open.", "--corrects", "MEMORY.md:5")
    (key,) = re.findall(r"corrects=\S+(?:@|%40)(\w{8})", repo.committed_text())
    repo.lume("redact", "--text", CODE)
    repo.lume("sync")
    assert "back door is open" in history(hub) and key not in history(hub)
