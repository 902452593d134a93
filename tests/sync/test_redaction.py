"""Redacted text stays gone, by every road that could bring it back."""

import pytest
from scratch import TOKEN, Scratch, converge, join, set_clock
from snapshots import run_once

from lume_git.journal.entries import parse
from lume_git.journal.waivers import waived_line
from lume_git.repo.redactions import private_redactions

pytestmark = pytest.mark.long
TODAY = "memory/2026-04-11.md"
PIN = "4821-canary"


@pytest.fixture
def workspaces(workspace, tmp_path):
    return join(workspace, tmp_path)


def test_an_idle_clones_older_wording_of_the_entry_stays_gone(workspaces):
    a, b = workspaces
    text = f"# 2026-04-11\n\n## 09:00 Standup\n- Fine\n\n## 10:00 Bank\n- {PIN}\n- [ ] Call\n"
    a.put(TODAY, text)
    converge(a, b)
    a.put(TODAY, text.replace("[ ]", "[x]"))
    a.lume("sync")
    a.lume("redact", "2026-04-11#10:00")
    converge(a, b)
    assert PIN not in b.committed_text() and "Standup" in b.committed_text()


BANK = (
    f"# 2026-04-11\n\n## 10:00 Bank\n- Ask for Dana\n- The code of the safe is {PIN}\n- Be early\n"
)
ALIKE, UNLIKE = "- The code of the safe is secret\n", "- Bring a passport\n"


@pytest.mark.parametrize(
    ("old", "new", "pull"),
    [
        ("", "", None),
        ("safe is", "safe was", None),
        ("safe is", "safe was", "--no-rebase"),
        ("code of the safe is", "code for the office safe was", "--rebase"),
        (f"is {PIN}\n- Be early", f"was {PIN}", None),
    ],
)
def test_new_lines_that_resemble_a_redacted_one_wait_for_a_person(workspaces, old, new, pull):
    a, b = workspaces
    a.put(TODAY, BANK)
    converge(a, b)
    a.lume("redact", "2026-04-11#10:00")
    a.lume("sync")
    b.put(TODAY, BANK.replace(old, new) + ALIKE + UNLIKE)
    if pull:
        b.git("commit", "-qam", "More")
        b.git("pull", "-q", "--no-edit", pull)
    converge(b, a)
    text = a.committed_text()
    assert "safe" not in text and text.count(UNLIKE) == 1
    [held] = (b / ".git/lume/held").iterdir()
    assert ALIKE in held.read_text()
    assert "held/like-redacted" in b.lume("status", status=None).said
    a.lume("verify")


@pytest.mark.parametrize("edit", [("Bank", "Vault"), ("10:00", "10:30")], ids=str)
def test_a_copy_that_has_grown_under_another_heading_is_blanked_too(workspaces, edit):
    a, b = workspaces
    a.put(TODAY, BANK.replace("## 10:00", "## 09:00 Earlier\n- Also private\n\n## 10:00"))
    a.lume("redact", "2026-04-11#09:00")
    converge(a, b)
    b.put(TODAY, b.read(TODAY).replace(*edit) + "- One\n- Two\n- Three\n- Four\n")
    a.lume("redact", "2026-04-11#10:00")
    converge(a, b)
    assert PIN not in a.committed_text() and a.read(TODAY).count("- Four\n") == 1


def test_another_entry_may_begin_with_the_same_lines(workspaces):
    a, b = workspaces
    a.put(TODAY, BANK)
    converge(a, b)
    other = (
        BANK[BANK.index("\n## ") :].replace("10:00", "12:00") + "- One\n- Two\n- Three\n- Four\n"
    )
    b.append(TODAY, other)
    a.lume("redact", "2026-04-11#10:00")
    converge(a, b)
    assert a.read(TODAY).endswith(other) and a.read(TODAY).count("Redacted") == 1


def test_another_clones_long_entry_may_share_lines_with_a_redacted_one(workspaces):
    a, b = workspaces
    a.put(TODAY, BANK)
    converge(a, b)
    other = f"\n## 11:00 Move\n- One\n- The code of the safe is {PIN}\n- Two\n- Three\n- Be early\n"
    b.append(TODAY, other)
    a.lume("redact", "2026-04-11#10:00")
    converge(a, b)
    assert a.read(TODAY).endswith(other) and "Dana" not in a.read(TODAY)


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_a_plain_pull_keeps_it_gone(workspaces, how):
    a, b = workspaces
    a.write("Bank", f"The PIN is {PIN}.", session="a")
    converge(a, b)
    b.write("Other", session="b", at="2026-04-11T15:00")
    b.lume("sync")
    a.lume("redact", "2026-04-11#14:05")
    a.git("pull", "-q", "--no-edit", how)
    converge(a, b)
    assert PIN not in b.committed_text() and "Other" in b.titles()


def test_a_note_that_changed_beside_it_gets_no_conflict_copy(pair):
    a, b = pair
    a.put("memory/USER.md", f"- Likes tea\n- PIN {PIN}\n")
    converge(a, b)
    b.append("memory/USER.md", "- Has a dog\n")
    a.lume("redact", "--text", PIN)
    converge(a, b)
    assert a.read("memory/USER.md") == "- Likes tea\n- PIN [redacted]\n- Has a dog\n"
    assert PIN not in a.committed_text()


def test_two_redactions_of_one_entry_both_hold(any_pair):
    a, b = any_pair
    a.write("Bank", f"The PIN is {PIN}.\nThe word is marmalade.\nAsk for Dana.")
    converge(a, b)
    a.lume("redact", "--text", PIN)
    b.lume("redact", "--text", "marmalade")
    converge(a, b)
    text = a.committed_text()
    assert PIN not in text and "marmalade" not in text
    assert a.lume("show", "today").out.count("Ask for Dana.") == 1


def test_a_password_that_was_scrubbed_on_the_host_is_not_published_again(repo, tmp_path):
    server = Scratch.create(tmp_path / "server.git", "--bare")
    path = repo.write("Database", "Moved to the new host.\nThe password is Tr0ub4dor99")["path"]
    repo.lume("init", "--remote", server.path)
    web = server.clone(tmp_path / "web")
    scrubbed = web.read(path).replace("The password is Tr0ub4dor99\n", "")
    web.commit({path: scrubbed}, "Remove a leaked password")
    web.git("push", "-q")
    repo.write("Later", at="2026-04-11T15:00")
    repo.lume("sync")
    assert "Tr0ub4dor99" not in server.committed_text()
    assert "Later" in server.committed_text()
    assert web.head()[:7] in repo.lume("status", status=None).out


def test_an_unpushed_token_holds_the_push_until_its_commits_are_rewritten(repo, tmp_path):
    server = Scratch.create(tmp_path / "server.git", "--bare")
    repo.lume("init", "--remote", server.path)
    published = repo.head()
    repo.commit({"memory/topics/ci.md": f"CI uses {TOKEN}\n"}, f"Add {TOKEN}", verify=False)
    repo.write("Later")
    repo.lume("sync", status=1)
    assert "--rewrite" in repo.lume("redact", "--text", TOKEN).said
    assert "nothing was pushed" in repo.lume("sync").said
    assert server.head() == published
    repo.lume("redact", "--text", TOKEN, "--rewrite")
    repo.lume("sync")
    assert TOKEN not in server.git("log", "-p", "--all").out
    assert "Later" in server.committed_text()
    repo.git("merge-base", "--is-ancestor", published, "HEAD")


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_a_summary_that_plain_git_brings_is_redacted_by_the_next_sync(pair, how):
    a, b = pair
    a.write("Bank", f"We decided that the code is {PIN}.")
    converge(a, b)
    set_clock("2026-04-13T09:00")
    a.lume("close-day", "2026-04-11")
    converge(a, b)
    a.lume("redact", "--text", PIN)
    a.lume("sync")
    b.lume("close", "2026-W15", "--reply", "-", stdin=f"<summary>It is {PIN}. [1]</summary>")
    b.git("pull", "-q", "--no-edit", how)
    assert PIN in b.committed_text()
    converge(b, a)
    assert PIN not in a.committed_text()


def test_a_summary_may_quote_what_was_written_again_after_its_redaction(pair):
    a, b = pair
    a.write("Old", "We chose Heron for it.")
    a.lume("redact", "--text", "Heron")
    a.write("We announce Heron", at="2026-04-12T09:00")
    set_clock("2026-04-13T09:00")
    a.lume("close")
    converge(a, b)
    assert "announce Heron" in b.committed("memory/weekly-journals/2026-04-06.md")


@pytest.mark.parametrize(
    ("needle", "text"),
    [
        ("48213377", "- The door is PIN48213377.\n"),
        ("Jane Quill Hawthorne", "- The patient is Jane Quill\n  Hawthorne, in the east ward.\n"),
        ("Bo Vex\n12 Elm St", "Send it to\nBo Vex\n12 Elm St\n"),
    ],
    ids=["inside a word", "wrapped", "short lines"],
)
def test_a_stale_copy_does_not_return_it_however_it_stood(repo, needle, text):
    repo.commit({"memory/USER.md": text})
    repo.lume("redact", "--text", needle)
    redacted = repo.read("memory/USER.md")
    repo.put("memory/USER.md", text + "- Has a dog\n")
    repo.lume("sync")
    assert "[redacted]" in redacted
    assert repo.committed("memory/USER.md") == redacted + "- Has a dog\n"


@pytest.fixture
@run_once
def returned(repo, tmp_path):
    """A clone of a remote with no hook, whose last commit has brought a redacted PIN back."""
    host = Scratch.create(tmp_path / "host.git", "--bare")
    repo.commit({"memory/USER.md": f"- PIN {PIN}\n"})
    repo.lume("init", "--remote", host.path)
    repo.lume("redact", "--text", PIN)
    repo.lume("sync")
    web = host.clone(tmp_path / "web")
    web.commit({"memory/USER.md": f"- PIN {PIN}\n"})
    web.git("push", "-q")
    return web


def test_a_harmless_push_does_not_turn_its_return_green(returned):
    returned.commit({"README.md": "Harmless.\n"})
    assert "redacted is back" in returned.lume("verify", "--pushed", "HEAD~..HEAD", status=1).out


def test_sync_takes_it_out_after_a_plain_pull_has_brought_it(repo, returned):
    repo.git("pull", "-q")
    repo.lume("sync")
    assert PIN not in repo.committed_text("origin/main")


def test_a_new_branch_cannot_bring_it_to_a_guarded_remote(pair):
    a, _ = pair
    a.commit({"memory/USER.md": f"- PIN {PIN}\n"})
    a.lume("sync")
    a.lume("redact", "--text", PIN)
    a.lume("sync")
    a.commit({"memory/USER.md": f"- PIN {PIN}\n"}, verify=False)
    assert "redacted is back" in a.git("push", "--no-verify", "origin", "main:side", status=1).err


def test_verify_finds_redacted_text_that_is_back_with_no_earlier_tip_to_compare(workspace):
    workspace.commit({TODAY: f"## Bank\n- The code is {PIN}\n"})
    workspace.lume("redact", "--text", PIN)
    workspace.append(TODAY, f"- Once more: {PIN}\n")
    workspace.commit(verify=False)
    for args in ((), ("--pushed", f"{'0' * 40}..HEAD")):
        assert "redacted is back" in workspace.lume("verify", *args, status=1).out


def test_an_index_that_a_merge_redacts_is_still_rebuilt(any_pair):
    a, b = any_pair
    a.write(f"Code {PIN}")
    converge(a, b)
    a.lume("redact", "--text", PIN)
    set_clock("2026-04-12T09:00")
    b.lume("close")
    assert PIN in b.read("memory/INDEX.md")
    converge(a, b)
    a.write("Ferry booked", at="2026-04-12T10:00")
    set_clock("2026-04-13T09:00")
    a.lume("close")
    assert "Ferry booked" in a.read("memory/INDEX.md") and PIN not in a.committed_text()


@pytest.mark.parametrize(
    ("first", "by_id"), [("sync", False), ("redact", False), ("hand", False), ("hand", True)]
)
def test_unpublished_text_that_got_past_the_hook_again_stalls_nothing(any_pair, first, by_id):
    repo, other = any_pair
    entry = repo.write("Door", f"The code is {PIN}.")
    shard, target = entry["path"], [entry["id"]] if by_id else ["--text", PIN]
    stale, window = repo.read(shard), "\n## 15:00 — Window\n\nIt sticks.\n"
    repo.lume("redact", *target)
    repo.commit({shard: stale + window}, verify=False)
    if first == "hand":
        repo.commit({shard: repo.git("show", f"HEAD~:{shard}").out + window}, verify=False)
        assert "holds text that was redacted" in repo.git("push", "-q", status=1).err
    other.write("Lunch", session="two")
    other.lume("sync")
    if first == "redact":
        repo.lume("redact", *target, "--rewrite")
    converge(repo, other)
    assert set(other.titles()) == {"Redacted" if by_id else "Door", "Lunch", "Window"}
    published = other.git("log", "-p", "-m", "--all").out
    [record] = private_redactions(repo.open().git)
    assert not [one for one in (PIN, entry["id"], *record.unpublished_marks) if one in published]


def test_an_entry_that_only_the_squashed_commits_held_comes_back(pair):
    repo, other = pair
    shard = repo.write("Door", f"The code is {PIN}.")["path"]
    stale = repo.read(shard)
    repo.lume("redact", "--text", PIN)
    repo.write("Lunch")
    repo.commit({shard: stale}, verify=False)
    assert "squashed" in repo.lume("sync").said
    converge(repo, other)
    assert other.titles() == ["Door", "Lunch"]
    assert PIN not in other.git("log", "-p", "-m", "--all").out


@pytest.fixture
@run_once
def hub(plain, tmp_path):
    """The remote of a memory in the code's tree."""
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    plain.commit({"app.py": "print()\n"})
    plain.lume("init", "--root", "memory", "--remote", hub.path)
    plain.git("push", "-qu", "origin", "main")
    return hub


def history(hub):
    return hub.git("log", "-p", "-m", "--all").out


def redact_and_keep_a_copy(repo, *, by_id=False):
    entry = repo.write(f"Door {PIN}", f"The code is {PIN}.")
    stale = repo.read(entry["path"])
    repo.lume("redact", *([entry["id"]] if by_id else ["--text", PIN]))
    return entry["path"], stale


@pytest.mark.parametrize(
    ("by_id", "line"),
    [
        (False, f"The code is {PIN}."),
        (False, f"The code is {PIN}. It sticks."),
        (True, f"The code is {PIN}. It sticks."),
        (True, "Ask the porter."),
    ],
)
def test_a_stale_copy_is_squashed_away_even_if_it_was_edited(plain, hub, by_id, line):
    shard, stale = redact_and_keep_a_copy(plain, by_id=by_id)
    plain.lume("sync")
    plain.commit({shard: stale.replace(f"The code is {PIN}.", line)}, verify=False)
    assert "squashed" in plain.lume("sync").said
    assert hub.refs()["main"] == plain.head() and PIN not in history(hub)
    assert plain.is_clean() and ("porter" in line) == ("porter" in hub.committed_text())
    plain.lume("verify")


def test_no_squash_hides_a_wiped_note(plain, hub):
    shard, stale = redact_and_keep_a_copy(plain)
    note = "memory/topics/boiler.md"
    plain.commit({note: "# Boiler\n" + "".join(f"Valve {name} is shut.\n" for name in "ABCDEF")})
    plain.commit({shard: stale, note: "# Boiler\n"}, verify=False)
    assert "--rewrite" in plain.lume("sync", "--json").json["skipped"]
    plain.lume("restore", "--history", "HEAD~")
    plain.lume("sync")
    assert "Valve F" in hub.committed_text() and PIN not in history(hub)


def test_no_squash_signs_an_unapproved_change(plain, hub, tmp_path):
    plain.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    plain.git("config", "gpg.format", "ssh")
    plain.git("config", "user.signingkey", tmp_path / "key")
    plain.set_policy(approval="required", approvers=[(tmp_path / "key.pub").read_text().strip()])
    plain.git("commit", "-q", "--amend", "--no-edit", "--no-verify", "-S")
    shard, stale = redact_and_keep_a_copy(plain)
    plain.lume("sync")
    plain.commit({shard: stale, "memory/MEMORY.md": "- An unapproved rule.\n"}, verify=False)
    plain.git("config", "commit.gpgsign", "true")
    assert "nothing was pushed" in plain.lume("sync").said
    assert "unapproved rule" not in history(hub)


def test_no_squash_swallows_a_commit_that_is_made_meanwhile(plain, hub):
    shard, stale = redact_and_keep_a_copy(plain)
    plain.commit({shard: stale}, verify=False)
    commit = "echo 1 >>app.py && env -u GIT_INDEX_FILE git commit -qnm Careful app.py"
    once = f'if grep -q squash "$1" && mkdir .git/raced; then {commit}; fi'
    plain.script(".git/hooks/commit-msg", once)
    plain.lume("sync")
    assert plain.git("log", "-1", "--format=%s").out == "Careful\n" and PIN not in history(hub)


@pytest.fixture
@run_once
def cut_back(plain, hub, tmp_path):
    """Two clones with an entry and the first one's redaction of it, which the remote has lost."""
    other, start = hub.clone(tmp_path / "other"), plain.head()
    other.lume("init")
    entry = plain.write("Door", f"The code is {PIN}.")
    converge(plain, other)
    plain.lume("redact", entry["id"])
    converge(plain, other)
    hub.git("update-ref", "refs/heads/main", start)
    stranger = hub.clone(tmp_path / "stranger")
    stranger.write("Lunch", session="two")
    stranger.lume("sync")
    for clone in (plain, other):
        clone.git("fetch", "-q")
        clone.git("rebase", "-q", "--no-fork-point", "origin/main")
    return {"redactor": plain, "other": other, "stranger": stranger}


@pytest.mark.parametrize("who", ["redactor", "other"])
def test_commits_that_a_forced_push_dropped_go_back_without_redacted_text(cut_back, hub, who):
    clone = cut_back[who]
    assert "git lume sync" in clone.git("push", "-q", status=1).err
    clone.lume("sync")
    assert hub.refs()["main"] == clone.head() and clone.titles() == ["Lunch", "Redacted"]
    assert PIN not in history(hub)
    clone.lume("verify")


@pytest.mark.parametrize("road", ["a stale copy", "a reset"])
def test_text_that_a_forced_push_took_out_of_history_is_not_published_again(
    plain, hub, tmp_path, road
):
    other, start = hub.clone(tmp_path / "other"), plain.head()
    other.lume("init")
    path = plain.write("Door", f"The code is {PIN}.")["path"]
    converge(plain, other)
    stale = plain.read(path)
    plain.lume("redact", "--text", PIN)
    plain.lume("sync")
    hub.git("update-ref", "refs/heads/main", start)
    if road == "a reset":
        other.git("reset", "-q", "--hard", start)
        other.git("push", "-q", "--force", "--no-verify")
    plain.lume("sync")
    if road == "a stale copy":
        other.lume("sync")
        other.commit({path: stale}, verify=False)
    assert "squashed" in other.lume("sync").said
    assert PIN not in history(hub) and other.titles() == ["Door"]


def test_text_that_the_remotes_history_holds_stops_no_push(plain, hub):
    note = "memory/topics/door.md"
    for text in (f"The code is {PIN}.\n", "It has a code.\n"):
        plain.commit({note: text})
    plain.git("push", "-q")
    plain.lume("redact", "--text", PIN)
    plain.lume("sync")
    for text in (f"Try {PIN} here.\n", "Try the usual here.\n"):
        plain.commit({"memory/topics/gate.md": text})
    plain.git("push", "-q")
    assert hub.refs()["main"] == plain.head()


def test_commits_with_code_are_squashed_only_by_their_owner(cut_back, hub):
    other, stranger = cut_back["other"], cut_back["stranger"]
    other.commit({"app.py": "print(1)\n"})
    tip = other.head()
    fix = other.git("push", status=1).err.split("`")[-2]
    stranger.commit({"theirs.py": "print(2)\n"})
    stranger.git("push", "-q")
    other.lume("sync")
    assert other.head() == tip
    other.run("sh", "-c", f"{fix} -qm All && git push -q", env={"GIT_EDITOR": "true"})
    assert "print(1)" in hub.committed_text() and "print(2)" in hub.committed_text()
    assert PIN not in history(hub)


def test_a_hash_that_another_clone_has_published_holds_no_push_back(pair):
    repo, other = pair
    repo.commit({"memory/topics/door.md": f"# Door\n\nThe code is {PIN}.\n"})
    repo.lume("redact", "--text", PIN)
    # As when a forced push took the text off the remote, and only its redaction was brought back.
    other.commit({"memory/waivers.jsonl": repo.read("memory/waivers.jsonl")}, verify=False)
    other.lume("sync")
    assert "nothing was pushed" in repo.lume("sync").said
    repo.lume("redact", "--text", PIN, "--rewrite")
    converge(repo, other)
    assert PIN not in other.git("log", "-p", "-m", "--all").out


def test_a_clone_that_had_not_seen_a_redaction_brings_no_edited_title_back(pair):
    a, b = pair
    entry = a.write("Zed is being fierd", "He leaves the firm on Mondey.")
    converge(a, b)
    a.lume("redact", entry["id"])
    a.lume("sync")
    b.put(
        entry["path"], b.read(entry["path"]).replace("fierd", "fired").replace("Mondey", "Monday")
    )
    b.git("add", "-A")
    b.lume("allow", "--reason", "typo")
    b.commit()
    converge(b, a)
    assert "Zed" not in a.committed_text() and "leaves" not in a.committed_text()


def test_several_lines_that_the_remote_has_had_hold_no_push_back(plain, hub):
    shard = plain.write("Door", "Ask Ann.\n- pin\n- 4471")["path"]
    stale = plain.read(shard)
    plain.lume("sync")
    plain.lume("redact", "--text", "-", stdin="- pin\n- 4471\n")
    plain.lume("sync")
    plain.commit({shard: stale, "app.py": "print(1)\n"}, verify=False)
    plain.lume("sync", "--all")
    assert hub.refs()["main"] == plain.head() and "4471" not in hub.committed_text()


@pytest.mark.sweep
@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("place", ["note", "entry"])
def test_a_copy_that_arrives_by_a_plain_pull_is_redacted_too(pair, how, order, place):
    a, b = pair
    a.write("Door", f"The code is {PIN}.")
    converge(a, b)
    set_clock("2026-04-11T15:00")
    if place == "note":
        b.commit({"MEMORY.md": f"- The door opens with {PIN}.\n"})
    else:
        b.write("Gate", f"It takes {PIN} too.", session="two")
    a.lume("redact", "--text", PIN)
    pusher, puller = (a, b)[::order]
    pusher.lume("sync")
    puller.git("pull", how, "--no-edit")
    converge(puller, pusher)
    assert PIN not in a.committed_text() and a.committed_text().count("[redacted]") >= 2
    a.lume("verify")


def test_a_stale_day_file_keeps_no_shard_from_being_merged(workspace):
    workspace.write("Door", f"The code is {PIN}.")
    workspace.lume("sync")
    stale = workspace.read("memory/2026-04-11.md")
    workspace.lume("redact", "--text", PIN)
    workspace.commit({"memory/2026-04-11.md": stale}, verify=False)
    workspace.write("Lunch", session="two")
    workspace.lume("sync")
    text = workspace.committed("memory/2026-04-11.md")
    assert "Lunch" in text and PIN not in text


@pytest.mark.parametrize("command", ["write", "close-day"])
def test_a_stale_copy_of_unpublished_text_holds_up_no_other_commit(plain, hub, command):
    shard, stale = redact_and_keep_a_copy(plain, by_id=True)
    plain.commit({shard: stale}, verify=False)
    if command == "write":
        assert plain.write("Lunch")["committed"]
    else:
        plain.lume("close-day", "today")
    assert PIN not in plain.committed_text() and plain.is_clean()
    plain.lume("sync")
    assert hub.refs()["main"] == plain.head() and PIN not in history(hub)


def test_no_hash_of_a_returned_line_is_published_after_a_reset(plain, hub):
    shard, _ = redact_and_keep_a_copy(plain)
    clean, line = plain.head(), f"- We tried {PIN}"
    plain.commit({shard: f"{plain.read(shard)}{line}\n"}, verify=False)
    (entry,) = parse(plain.read(shard)).entries
    plain.write("Lunch")
    plain.git("reset", "-q", "--hard", clean)
    plain.lume("sync")
    assert hub.refs()["main"] == plain.head() and "Lunch" in hub.committed_text()
    assert entry.digest not in history(hub) and waived_line(entry, line) not in history(hub)


def copy_on_a_side_branch(repo, place):
    """Gives the hashes by which a waiver would name the copy."""
    shard, line = repo.write("Gate", session="two")["path"], f"- We tried {PIN}"
    path = shard if place == "entry" else "memory/topics/doors.md"
    text = repo.read(shard) if place == "entry" else ""
    repo.git("switch", "-qc", "side")
    repo.commit({path: f"{text}{line}\n"})
    (entry,) = parse(repo.read(shard)).entries
    repo.git("switch", "-q", "main")
    return [entry.digest, waived_line(entry, line)] if place == "entry" else []


@pytest.mark.sweep
@pytest.mark.parametrize("how", ["merge", "rebase"])
@pytest.mark.parametrize("place", ["entry", "note"])
@pytest.mark.parametrize("is_on_main", [True, False])
def test_a_copy_on_another_branch_is_never_published(plain, hub, how, place, is_on_main):
    hashes = copy_on_a_side_branch(plain, place)
    plain.write("Door", f"The code is {PIN}." if is_on_main else "It sticks.")
    assert "side:memory/" in plain.lume("redact", "--text", PIN).said
    plain.git("push", "origin", "side", status=1)
    plain.git(how, "-q", "side", status=None)
    plain.lume("sync")
    assert hub.refs()["main"] == plain.head() and "We tried [redacted]" in hub.committed_text()
    assert not any(text in history(hub) for text in (PIN, *hashes))


DOORS, TRIED = "memory/topics/doors.md", f"- We tried {PIN}\n"


@pytest.mark.sweep
@pytest.mark.parametrize("where", ["edited", "history", "stash", "detached", "uncommitted"])
def test_a_copy_anywhere_else_in_the_clone_is_named_and_never_published(
    plain, hub, tmp_path, where
):
    plain.commit({DOORS: "# Doors\n"})
    plain.lume("sync")
    plain.git("worktree", "add", "-q", "-b", "side", tmp_path / "side")
    side = Scratch(tmp_path / "side")
    side.append(DOORS, TRIED)
    if where == "detached":
        side.git("switch", "-q", "--detach")
    if where == "stash":
        side.git("stash", "-q")
    elif where != "uncommitted":
        side.git("commit", "-qam", "Doors")
    if where == "history":
        side.commit({DOORS: "# Doors\n- We tried a code\n"})
    assert f"{DOORS} holds some of it" in plain.lume("redact", "--text", PIN).said
    if where == "stash":
        side.git("stash", "pop", "-q")
    if where == "edited":
        side.put(DOORS, f"# Doors\n- We tried {PIN} twice\n")
    if side.git("status", "--porcelain").out:
        side.git("commit", "-qam", "More", "--no-verify")
    side.git("push", "origin", "HEAD:refs/heads/side", status=1)
    plain.git("merge", "-q", "--no-edit", "--no-verify", side.head())
    plain.lume("sync")
    assert hub.refs()["main"] == plain.head() and "We tried" in hub.committed_text()
    assert PIN not in history(hub)


@pytest.mark.sweep
@pytest.mark.parametrize("where", ["message", "tag", "staged", "unborn"])
def test_no_other_ref_or_worktree_can_push_it(plain, hub, tmp_path, where):
    plain.commit({DOORS: "# Doors\n"})
    plain.lume("sync")
    plain.git("worktree", "add", "-q", "--detach", tmp_path / "side")
    plain.write("Door", f"The code is {PIN}.")
    side = Scratch(tmp_path / "side")
    side.append(DOORS, "- It sticks\n" if where == "message" else TRIED)
    side.git("add", DOORS)
    if where == "unborn":
        side.git("checkout", "-q", "--orphan", "new")
    elif where == "staged":
        side.put(DOORS, "# Doors\n")
    else:
        side.git("commit", "-qm", f"Try {PIN}" if where == "message" else "Doors")
    if where == "tag":
        side.git("tag", "-am", "Doors", "kept")
        side.git("switch", "-q", "--detach", "origin/main")
    assert "holds some of it" in plain.lume("redact", "--text", PIN).said
    if where in ("staged", "unborn"):
        side.git("commit", "-qm", "Doors", "--no-verify")
    if where == "message":
        side.git("rebase", "-q", "main")
        side.git("commit", "-q", "--amend", "--no-edit", "--date=2026-04-12T10:00Z")
    side.git("push", "origin", "kept" if where == "tag" else "HEAD:refs/heads/side", status=1)
    assert PIN not in history(hub)


def test_a_tags_own_message_cannot_push_it(plain, hub):
    plain.lume("sync")
    plain.git("tag", "-am", f"With {PIN}", "v1")
    plain.git("tag", "-am", "Without", "v2")
    plain.write("Door", f"The code is {PIN}.")
    assert "the message of tag v1" in plain.lume("redact", "--text", PIN).said
    assert "a tag's message" in plain.git("push", "origin", "v1", status=1).said
    plain.git("push", "origin", "v2")
    plain.git("tag", "-fam", "Without", "v1", "v1")  # It points to the old tag.
    plain.git("push", "origin", "v1", status=1)
    plain.git("tag", "-am", f"With {PIN}", "file", "HEAD:.lume.toml")
    plain.git("push", "origin", "file", status=1)


def test_a_later_entry_may_have_the_title_of_a_redacted_one(plain, hub):
    plain.lume("sync")
    plain.lume("redact", plain.write("Staging password", f"It is {PIN}.")["id"])
    plain.lume("sync")
    plain.write("Staging password", "It is in the vault.", at="2026-04-11T15:00")
    plain.commit({DOORS: "# Doors\n"}, "My own message")
    plain.git("push", "origin", "main")
    assert hub.refs()["main"] == plain.head()


def test_a_later_message_may_share_a_short_line_with_a_redacted_entry(plain, hub):
    plain.lume("sync")
    plain.lume("redact", plain.write("Door", f"The code is {PIN}.\nFix typo")["id"])
    plain.commit({DOORS: "# Doors\n"}, "Fix typo")
    plain.lume("sync")
    assert hub.refs()["main"] == plain.head()


@pytest.mark.parametrize("file", ["side/.git", "index"])
def test_a_broken_worktree_is_named_and_stops_no_redaction(plain, hub, tmp_path, file):
    plain.write("Door", f"The code is {PIN}.")
    plain.git("worktree", "add", "-q", "--detach", tmp_path / "side")
    folder = plain / ".git/worktrees/side" if file == "index" else tmp_path
    (folder / file).write_text("gitdir: nowhere\n")
    assert "git cannot read the worktree" in plain.lume("redact", "--text", PIN).said
    assert PIN not in plain.committed_text()


@pytest.mark.sweep
@pytest.mark.parametrize("skips_hooks", [True, False])
@pytest.mark.parametrize("whole", [True, False])
def test_a_branch_from_before_the_rewrite_doubles_no_entry(plain, hub, skips_hooks, whole):
    entry = plain.write("Door", f"The code is {PIN}.")["id"]
    plain.git("switch", "-qc", "side")
    plain.commit({DOORS: "- It sticks\n"})
    plain.git("switch", "-q", "main")
    redact = ("redact", *([entry] if whole else ["--text", PIN]), "--rewrite")
    plain.lume(*redact)
    if skips_hooks:
        plain.git("merge", "-q", "--no-edit", "--no-verify", "side")
        assert "with --rewrite" in plain.lume("sync").said
        plain.lume(*redact)
    else:
        assert "rebase that branch" in plain.git("merge", "--no-edit", "side", status=1).said
        assert "rebase that branch" in plain.lume("sync", status=1).said
        plain.git("merge", "--abort")
        plain.git("rebase", "-q", "main", "side")
        plain.git("switch", "-q", "main")
        plain.git("merge", "-q", "side")
    plain.lume("sync")
    assert hub.refs()["main"] == plain.head() and "It sticks" in hub.committed_text()
    assert hub.committed_text().count("[redacted]\n" if whole else "The code is") == 1
    assert PIN not in history(hub)


def test_an_older_branch_of_another_clone_brings_no_redacted_text_back(pair):
    a, b = pair
    a.write("Door", f"The code is {PIN}.")
    converge(a, b)
    b.git("switch", "-qc", "side")
    b.commit({DOORS: TRIED})
    b.git("switch", "-q", "main")
    a.lume("redact", "--text", PIN)
    converge(a, b)
    b.git("merge", "-q", "--no-edit", "side")
    converge(b, a)
    assert "We tried [redacted]" in a.committed_text() and PIN not in a.committed_text()


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_a_copy_that_is_dropped_after_a_plain_pull_returns_redacted(pair, how):
    a, b = pair
    a.write("Door", f"The code is {PIN}.")
    converge(a, b)
    b.write("Gate", f"It takes {PIN} too.", session="two")
    a.lume("redact", "--text", PIN)
    a.lume("sync")
    b.git("pull", "-q", "--no-edit", how)
    b.git("reset", "-q", "--hard", "origin/main")
    converge(b, a)
    assert "It takes [redacted] too." in a.committed_text() and PIN not in a.committed_text()


def test_a_person_may_take_returned_text_out_by_hand(workspace):
    day, stale = "memory/2026-04-11.md", f"## Start\n- Tea\n- The code is {PIN}\n- Soup\n"
    workspace.commit({day: stale})
    workspace.git("update-ref", "refs/remotes/origin/main", "HEAD")
    workspace.lume("redact", "--text", PIN)
    workspace.commit({day: stale}, verify=False)
    workspace.put(day, "## Start\n- Coffee\n- Soup\n")
    workspace.git("add", "-A")
    workspace.lume("allow", "--reason", "not so")
    workspace.lume("sync")
    assert workspace.committed(day) == "## Start\n- Coffee\n- Soup\n"


@pytest.mark.parametrize("options", [(), ("--dry-run",)])
def test_the_entries_that_quote_a_redacted_one_are_named(repo, options):
    private = repo.write("Clinic", "The scan showed a shadow on the lung. More tests follow.")
    repo.write("Call", "She said that the scan showed a shadow\non the lung, and hung up.")
    repo.git("config", "submodule.recurse", "true")
    repo.write("Lunch", "The scan of the menu showed soup.")
    said = repo.lume("redact", private["id"], "--json", *options).json
    (address,) = said["quoted_in"]
    assert "She said" in repo.lume("show", address).out


def test_a_second_redaction_in_an_entry_that_was_published_since_is_pushed(workspace, tmp_path):
    a, b = join(workspace, tmp_path)
    a.commit(
        {"memory/2026-04-11.md": "## Keys\n- The safe takes 481516\n- The gate takes 232342\n"}
    )
    for text in ("481516", "232342"):
        a.lume("redact", "--text", text, "--rewrite")
        converge(a, b)
    assert b.read("memory/2026-04-11.md").count("takes [redacted]") == 2
    assert "481516" not in b.git("log", "-p").out


def test_lumes_title_in_a_redacted_entry_stays_in_the_days_other_files(workspace):
    title = "# 2026-04-11 (Saturday)\n"
    workspace.commit({TODAY: f"{title}\n## 09:00 Tea\n- Green\n"})
    workspace.lume("compress", "2026-04-11")
    workspace.commit({TODAY: f"{workspace.read(TODAY)}\n## 10:00 Bank\n{title}- {PIN}\n"})
    workspace.lume("redact", "2026-04-11#10:00", "--rewrite")
    assert PIN not in workspace.committed_text() and title in workspace.read(TODAY)
    workspace.lume("verify")
