"""An entry outlives the branch and the worktree that it was written in."""

import json

import pytest
from scratch import DAY, SHARDS, TOKEN, Scratch, set_clock

from lume_git import Memory

BY_HAND = "## 09:00 — By hand\nThe importer needs a slash.\n"


@pytest.mark.sweep
@pytest.mark.parametrize("options", [("-b", "side"), ("--detach",)])
@pytest.mark.parametrize("main_is_checked_out", [True, False])
def test_an_entry_and_a_fact_outlive_their_worktree(
    in_tree, tmp_path, options, main_is_checked_out
):
    side = in_tree.worktree(tmp_path / "side", *options)
    if not main_is_checked_out:
        in_tree.git("switch", "-qc", "other")
    assert side.write("Pool", "The pool leaks.")["committed"] == main_is_checked_out
    side.lume("fact", "add", "Dana owns the pool.")
    for checkout in (side, in_tree):
        assert checkout.titles() == ["Pool"] and checkout.is_clean()
        assert "The pool leaks." in checkout.lume("boot").out
        assert "Dana owns" in checkout.lume("search", "Dana").out
    in_tree.git("worktree", "remove", side.path)
    in_tree.git("branch", "-D", "side", status=None)
    in_tree.git("switch", "-q", "main")
    in_tree.lume("sync")
    text = in_tree.committed_text("origin/main")
    assert text.count("The pool leaks.") == text.count("Dana owns") == 1
    in_tree.lume("doctor")


@pytest.mark.parametrize(
    "where", [("--detach", "HEAD~"), ("-c", "side"), ("-c", "old", ":/by hand")]
)
def test_an_entry_blocks_no_switch_and_is_read_on_every_branch(in_tree, where):
    in_tree.write("One")
    in_tree.git("switch", "-q", *where)
    in_tree.write("Two")
    assert in_tree.titles() == ["One", "Two"] and in_tree.is_clean()
    assert "on main" in in_tree.lume("status").out
    away = in_tree.head()
    in_tree.git("switch", "-q", "main")
    assert in_tree.titles() == ["One", "Two"] and "Two" in in_tree.committed_text()
    in_tree.git("switch", "-q", "--detach", away)
    assert in_tree.titles() == ["One", "Two"]


@pytest.mark.parametrize("how", ["--squash", "--no-ff"])
def test_a_merge_on_the_forge_neither_conflicts_nor_doubles(in_tree, teammate, how):
    in_tree.write("Before")
    in_tree.lume("sync")
    in_tree.git("switch", "-qc", "feature")
    in_tree.write("During")
    in_tree.commit({"feature.py": "1\n"})
    in_tree.lume("sync")
    in_tree.lume("close-day", "today")
    in_tree.git("push", "-qu", "origin", "feature")
    ben, website = teammate("Ben"), teammate("website")
    ben.write("Meanwhile")
    ben.lume("close-day", "today")
    ben.lume("sync")
    website.git("pull", "-q")
    website.git("merge", "-q", "--no-commit", how, "origin/feature")
    website.commit()
    website.git("push", "-q")
    in_tree.git("switch", "-q", "main")
    in_tree.git("pull", "-q", "--ff-only")
    in_tree.lume("sync")
    text = in_tree.committed_text("origin/main")
    assert [text.count(f"— {title}") for title in ("Before", "During", "Meanwhile")] == [1, 1, 1]


@pytest.mark.parametrize("where", [("pr",), ("--detach", "origin/pr")])
def test_somebody_elses_pull_request_is_not_published_by_looking_at_it(in_tree, teammate, where):
    ben = teammate("Ben")
    ben.git("config", "user.email", "ben@example.com")
    ben.commit({f"{SHARDS}/hand.md": BY_HAND})
    ben.git("push", "-q", "origin", "HEAD:pr")
    in_tree.git("fetch", "-q")
    in_tree.git("switch", "-q", *where)
    in_tree.wake()
    in_tree.git("switch", "-q", "main")
    in_tree.git("branch", "-D", "pr", status=None)
    in_tree.git("push", "-q", "origin", "--delete", "pr")
    in_tree.lume("sync")
    assert in_tree.titles() == []


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize("then", [("boot",), ("hook", "claude-code", "stop")])
def test_any_command_or_the_end_of_a_turn_saves_a_hand_written_entry(
    in_tree, tmp_path, is_committed, then
):
    side = in_tree.worktree(tmp_path / "side", "--detach")
    side.put(f"{SHARDS}/hand.md", BY_HAND)
    if is_committed:
        side.commit()
    side.lume(*then, stdin='{"session_id": "one"}')
    in_tree.lume("sync")
    assert in_tree.titles() == ["By hand"] and "slash" not in in_tree.committed_text()
    in_tree.git("worktree", "remove", "--force", side.path)
    in_tree.lume("sync")
    assert in_tree.committed_text().count("slash") == 1


@pytest.mark.parametrize(
    "edited",
    ["- [ ] Call Ann\n- Tea at four\n", "- [x] Call Ann\n- Tea\n", "- [ ] Call Ann\n- Go\n- Tea\n"],
)
def test_an_entry_that_a_second_branch_edited_arrives_once(workspace, edited):
    for branch, body in (("one", "- [ ] Call Ann\n- Tea\n"), ("two", edited)):
        workspace.git("switch", "-qc", branch)
        workspace.commit({"memory/2026-04-11.md": f"## Idea\n\n{body}"})
        workspace.lume("status")
    workspace.git("switch", "-q", "main")
    workspace.git("branch", "-qD", "one", "two")
    workspace.lume("sync")
    assert workspace.committed_text().count("Idea") == 1 and edited in workspace.committed_text()


@pytest.mark.parametrize(
    "bodies",
    [("host: db1", "host: db12"), ("- [x] Water", "- [ ] Water"), ("Began\nv41", "Began\nv42")],
)
def test_similar_entries_of_one_deleted_branch_all_arrive(workspace, bodies):
    entries = [f"## Check\n\n{body}\n" for body in bodies]
    workspace.git("switch", "-qc", "one")
    workspace.commit({"memory/2026-04-11.md": "\n".join(entries)})
    workspace.lume("status")
    workspace.git("switch", "-q", "main")
    workspace.git("branch", "-qD", "one")
    workspace.lume("sync")
    assert "\n".join(entries) in workspace.committed("memory/2026-04-11.md")


@pytest.mark.parametrize(
    ("steps", "arrived"),
    [
        ([("x", "Notes:Bob"), ("", "Notes:milk Notes:Bob")], "Notes:Bob Notes:milk"),
        ([("x", "Todo:one Lunch:soup"), ("", "Todo:one:two Lunch:soup")], None),
        ([("x", "Deploy:Bob"), ("", "Deployed:Bob")], None),
        ([("x", "Notes:Bob"), ("y", "Notes:milk Notes:Bob:roof")], None),
        ([("x", "Run:ok:v41"), ("y", "Run:ok:v41 Run:ok:v42")], None),
        ([("x", "Notes:Bbo"), ("y", "Notes:Bbo Lunch:soup"), ("", "Notes:Bob Lunch:soup")], None),
        ([("x", "Host:db1"), ("y main", "Host:db12")], "Host:db1 Host:db12"),
        ([("x", "Notes:Bob"), ("x main", "Notes:milk")], "Notes:Bob Notes:milk"),
    ],
)
def test_each_entry_arrives_once_however_its_branches_went(workspace, steps, arrived):
    """A step makes a branch, perhaps from main and in place of its namesake, and types a day."""

    def day(entries):
        return "\n".join("## " + entry.replace(":", "\n- ") + "\n" for entry in entries.split())

    path, branches = "memory/2026-04-11.md", set()
    for second, (start, entries) in enumerate(steps):
        if start:
            name, *from_main = start.split()
            if from_main:
                workspace.git("switch", "-q", "main")
            if name in branches:
                workspace.git("branch", "-qD", name)
            clock = {"GIT_COMMITTER_DATE": f"2026-04-11T09:00:0{second}Z"}
            workspace.git("switch", "-qc", name, env=clock)
            branches.add(name)
        workspace.commit({path: day(entries)}, verify=False)
        workspace.lume("status")
    workspace.git("switch", "-q", "main")
    workspace.git("branch", "-qD", *branches)
    workspace.lume("sync")
    assert workspace.committed(path) == day(arrived or steps[-1][1])


def test_two_detached_worktrees_each_keep_their_entry(workspace, tmp_path):
    for word in ("Bob", "milk"):
        workspace.git("worktree", "add", "-q", "--detach", tmp_path / word)
        tree = Scratch(tmp_path / word)
        tree.put("memory/2026-04-11.md", f"## Notes\n- {word}\n")
        tree.lume("status")
        workspace.git("worktree", "remove", "--force", tree.path)
    workspace.lume("sync")
    assert workspace.committed("memory/2026-04-11.md") == "## Notes\n- Bob\n\n## Notes\n- milk\n"


def test_so_do_two_detached_spells_of_one_checkout(workspace):
    for word in ("Bob", "milk"):
        workspace.git("switch", "-q", "--detach")
        workspace.commit({"memory/2026-04-11.md": f"## Notes\n- {word}\n"})
        workspace.lume("status")
        workspace.git("switch", "-q", "main")
    workspace.lume("sync")
    assert workspace.committed("memory/2026-04-11.md") == "## Notes\n- Bob\n\n## Notes\n- milk\n"


def test_an_entry_that_grew_on_a_second_branch_arrives_once_less_its_password(in_tree):
    for branch, more in (("one", "The wifi password is Tr0ub4dor99\n"), ("two", "It is slow.\n")):
        in_tree.git("switch", "-qc", branch)
        in_tree.commit({f"{SHARDS}/hand.md": BY_HAND + more}, verify=False)
        in_tree.lume("status")
    in_tree.git("switch", "-q", "main")
    in_tree.git("branch", "-qD", "one", "two")
    said = in_tree.lume("sync").err
    assert "may hold a password" in said and said.count("brought back") == 1
    text = in_tree.committed_text()
    assert [text.count(word) for word in ("slash", "It is slow", "Tr0ub4dor99")] == [1, 1, 0]


def test_a_deleted_branchs_entry_arrives_without_a_heading_that_has_a_password(in_tree):
    in_tree.git("switch", "-qc", "side")
    in_tree.commit({f"{SHARDS}/hand.md": "## 09:00 — The password is Tr0ub4dor99\n\nIt is slow.\n"})
    in_tree.lume("status")
    in_tree.git("switch", "-q", "main")
    in_tree.git("branch", "-qD", "side")
    in_tree.lume("sync")
    assert [in_tree.committed_text().count(word) for word in ("is slow", "Tr0ub4dor99")] == [1, 0]


def test_a_renamed_branch_keeps_its_entry_and_a_redaction_holds(in_tree):
    in_tree.git("switch", "-qc", "side")
    in_tree.commit({f"{SHARDS}/hand.md": BY_HAND})
    in_tree.git("switch", "-q", "main")
    in_tree.lume("sync")
    assert "side:memory" in in_tree.lume("redact", "--text", "importer").err
    in_tree.lume("sync")
    in_tree.git("branch", "-m", "side", "renamed")
    in_tree.lume("sync")
    assert "slash" not in in_tree.committed_text()
    in_tree.git("branch", "-D", "renamed")
    in_tree.lume("sync")
    text = in_tree.committed_text()
    assert text.count("slash") == 1 and "importer" not in text


def test_a_retry_from_a_worktree_makes_one_entry(in_tree, tmp_path):
    side = in_tree.worktree(tmp_path / "side", "-b", "side")
    for at in ("2026-04-11T16:59:50", "2026-04-11T17:00:10"):
        side.write("Once", at=at)
    assert in_tree.titles() == ["Once"]


@pytest.mark.parametrize("fate", ["deleted", "merged", "reset"])
def test_what_is_written_by_hand_on_a_side_branch_arrives_once(in_tree, tmp_path, fate):
    side = in_tree.worktree(tmp_path / "side", "-b", "side")
    side.put(f"{SHARDS}/hand.md", BY_HAND)
    side.lume("sync")
    in_tree.lume("sync")
    assert in_tree.titles() == ["By hand"] and "slash" not in in_tree.committed_text()
    if fate == "reset":
        side.git("reset", "-q", "--hard", "main")
    else:
        in_tree.git("worktree", "remove", side.path)
        if fate == "merged":
            in_tree.git("merge", "-q", "--squash", "side")
            in_tree.commit()
        in_tree.git("branch", "-qD", "side")
    in_tree.lume("sync")
    assert in_tree.committed_text().count("slash") == 1 and in_tree.titles() == ["By hand"]


def test_a_side_branch_reads_summaries_and_redactions_of_the_memorys_branch(in_tree, tmp_path):
    secret = in_tree.write("Private", "The customer is called Zebulon.")
    in_tree.write("Queue", "We decided to keep Postgres.", session="two")
    side = in_tree.worktree(tmp_path / "side", "-b", "side")
    assert "Zebulon" in side.lume("search", "customer").out
    side.put("memory/NOW.md", "Working on the side.\n")
    set_clock("2026-04-12T09:00")
    side.lume("redact", secret["id"])
    side.lume("close")
    assert (in_tree / DAY).exists() and not (side / DAY).exists()
    assert "Queue" in side.lume("show", "2026-04-11", "--json").json["summary"]["text"]
    assert "Zebulon" not in side.lume("search", "customer").out + side.lume("boot").out
    assert "Working on the side." in side.lume("boot").out


def test_proposals_are_not_made_on_a_side_branch(in_tree):
    in_tree.git("switch", "-qc", "side")
    in_tree.write("Rule", "From now on, always run the tests first.")
    assert "no checkout is on main" in in_tree.lume("propose", status=3).err
    assert in_tree.refs()["side"] == in_tree.refs()["main"]


def test_queued_facts_are_checked_and_can_be_superseded(in_tree):
    in_tree.git("switch", "-qc", "side")
    assert TOKEN not in in_tree.lume("fact", "add", f"The key is {TOKEN}", status=1).said
    memory = Memory(in_tree.path)
    old = memory.add_fact("We use npm.")
    memory.add_fact("We use pnpm.", supersedes=old.id)
    assert [fact.text for fact in memory.facts()] == ["We use pnpm."]
    in_tree.git("switch", "-q", "main")
    assert [fact.text for fact in memory.facts()] == ["We use pnpm."]
    assert in_tree.read("memory/facts.jsonl").count("\n") == 2 and in_tree.is_clean()


def test_a_clone_without_the_memorys_branch_keeps_its_entries(in_tree, teammate):
    in_tree.write("Old")
    in_tree.lume("sync")
    ben = teammate("Ben")
    ben.git("switch", "-qc", "old", ":/by hand")
    ben.git("branch", "-D", "main")
    ben.lume("init")
    ben.write("New")
    assert ben.titles() == ["New", "Old"] and not (ben / ".lume.toml").exists()
    ben.git("switch", "-q", "main")
    ben.lume("sync")
    assert "New" in ben.committed_text("origin/main")


def test_the_queue_of_release_0_1_is_taken_out_of_its_worktree(in_tree, tmp_path):
    side = in_tree.worktree(tmp_path / "side", "--detach")
    text = "## 14:05 — Old\n<!-- lume id=0123456789ab session=a -->\n\nQueued.\n"
    record = {"path": f"{SHARDS}/a.md", "text": text, "order": 1}
    in_tree.put(".git/worktrees/side/lume/queue/0123456789ab.json", json.dumps(record))
    in_tree.lume("status")
    in_tree.git("worktree", "remove", side.path)
    assert in_tree.titles() == ["Old"] and "Queued." in in_tree.committed_text()


def test_an_agent_in_a_worktree_wakes_and_is_guarded_in_every_checkout(in_tree, forge):
    side = in_tree.worktree(in_tree / ".claude/worktrees/feat", "-b", "worktree-feat")
    path = in_tree.write("Ferry", "The ferry leaves at nine.")["path"]
    assert "The ferry leaves" in side.wake()
    assert list(forge.refs()) == ["main"] and "ferry" in forge.committed_text("main")
    side.git("merge", "-q", "main")
    for checkout in (side, in_tree):
        edit = {"file_path": str(checkout / path), "content": "Afresh."}
        event = json.dumps({"session_id": "one", "cwd": str(side.path), "tool_input": edit})
        assert '"deny"' in side.lume("hook", "claude-code", "edit", stdin=event).out


def test_a_line_added_to_an_old_entry_outlives_its_branch_and_doubles_nothing(workspace):
    day, first = "memory/2026-04-11.md", "## Ferry\n\nIt leaves at noon.\n"
    workspace.commit({day: f"{first}\n## Lunch\n\nWith Omar.\n"})
    workspace.git("switch", "-qc", "side")
    workspace.put(day, workspace.read(day).replace(first, f"{first}Tickets are sold on board.\n"))
    workspace.lume("sync")
    workspace.git("switch", "-q", "main")
    workspace.git("branch", "-qD", "side")
    workspace.lume("sync")
    assert [workspace.committed(day).count(words) for words in ("at noon", "on board")] == [1, 1]
