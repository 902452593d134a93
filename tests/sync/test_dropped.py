"""What a clone has acknowledged comes back, whatever takes it off the memory's branch."""

import shlex
from datetime import date

import pytest
from scratch import TOKEN, Scratch, converge, set_clock
from snapshots import run_once

DAY = "memory/2026-04-11.md"
WAYS = {
    "reset": "git reset --hard $START",
    "rebase": "git commit --allow-empty -m later && git rebase --onto $START HEAD~",
    "amend": "git reset --soft $START && git reset --hard && git commit --allow-empty -m other",
    "deleted branch": "git switch -c other $START && git branch -D main && git switch -c main",
}


def drop(repo, start, way="reset"):
    repo.run("sh", "-c", WAYS[way], env={"START": start})


@pytest.mark.sweep
@pytest.mark.parametrize("way", WAYS)
def test_entries_and_facts_come_back_at_the_next_command_which_says_so(either, way):
    either.write("Kept")
    start = either.head()
    either.write("Cache", "The cache made it slower.")
    either.lume("fact", "add", "Dana owns the cache.")
    either.lume("close-day", "today")
    drop(either, start, way)
    either.git("reflog", "expire", "--expire=now", "--all")
    either.git("gc", "-q", "--prune=now")
    shown = either.lume("show", "today")
    assert "made it slower" in shown.out and '— Cache", a fact' in shown.err
    assert either.titles() == ["Cache", "Kept"] and either.is_clean()
    assert either.committed_text().count("Dana owns the cache.") == 1
    assert "brought back entries" in either.lume("status").out
    head = either.head()
    assert either.lume("show", "today").err == "" and either.head() == head
    either.lume("verify")


@pytest.mark.sweep
@pytest.mark.parametrize("way", ["reset", "rebase", "amend"])
@pytest.mark.parametrize("times", [1, 2])
def test_commits_that_no_lume_command_has_seen_come_back(workspace, way, times):
    workspace.commit({DAY: "## Morning\n- Tea\n"})
    workspace.lume("status")
    start, words = workspace.head(), ["Postgres", "Redis"][:times]
    for word in words:
        workspace.commit({DAY: f"{workspace.read(DAY)}\n## On {word[0]}\n- We keep {word}.\n"})
        drop(workspace, start, way)
    assert "brought back" in workspace.lume("show", "today").err
    assert {workspace.committed(DAY).count(word) for word in ("Tea", *words)} == {1}
    assert workspace.lume("show", "today").err == ""


CALL = "## Morning\n- Tea\n\n## 09:00 — Call\n- We owe Omar 500 euros\n- The door code is 4471\n"


@pytest.mark.sweep
@pytest.mark.parametrize("way", ["amend", "soft reset"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("500", "5000"),
        ("Call", "Visit"),
        ("09:00 — Call", "09:15 — Visit"),
        ("- The door code is 4471\n", ""),
    ],
)
def test_a_commit_that_is_done_again_at_once_stands_as_corrected(workspace, way, old, new):
    workspace.commit({DAY: "## Morning\n- Tea\n"})
    workspace.commit({DAY: CALL})
    workspace.put(DAY, corrected := CALL.replace(old, new))
    if way == "amend":
        workspace.git("commit", "-qa", "--amend", "--no-edit", "--no-verify")
    else:
        workspace.git("reset", "--soft", "HEAD~")
        workspace.git("commit", "-qam", "again", "--date", "2026-04-11T14:05:00Z")
    assert workspace.lume("status").err == "" and workspace.committed(DAY) == corrected


def commit_instead(repo, text):
    drop(repo, "HEAD~")
    repo.put(DAY, text)
    repo.git("add", "-A")
    repo.git("commit", "-qm", "other", "--date", "2026-04-11T14:05:00Z")
    repo.lume("status")


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("more", "own", "is_seen"),
    [
        ("", "", True),
        ("", "- 3 GB\n", False),
        ("- Shipped\n", "", False),
        ("- Shipped\n", "- 3 GB\n", True),
        ("- Shipped\n", "- 3 GB\n", False),
        ("- Shipped\n", "- Shipped\n- 3 GB\n", True),
        ("- Shipped\n- Tagged\n- Announced\n", "- 3 GB\n", False),
    ],
)
def test_it_comes_back_whole_beside_a_later_entry_with_some_of_its_lines(
    workspace, more, own, is_seen
):
    workspace.commit({DAY: f"## Deploy\n- All green\n{more}"})
    if is_seen:
        workspace.lume("status")
    commit_instead(workspace, later := f"## Backup\n- All green\n{own}")
    assert workspace.committed(DAY).endswith(f"-->\n- All green\n{more}\n{later}")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- Tea\n", "- Tea\n"),
        ("- Tea\n- Soup\n", "- Tea\n- Soup and bread\n"),
        ("- Tea\n- We saw teh ferry leave\n", "- Tea\n- We saw the ferry leave\n"),
        ("- Tea\n- Soup\n- He is ill\n", "- Tea\n- Soup\n"),
    ],
)
@pytest.mark.parametrize("title", ["Visit", "Call with Omar"])
def test_one_done_again_under_another_heading_stands_as_corrected(workspace, title, old, new):
    workspace.commit({DAY: f"## Call\n{old}"})
    commit_instead(workspace, f"## {title}\n{new}")
    assert workspace.committed(DAY) == f"## {title}\n{new}"


@pytest.mark.sweep
@pytest.mark.parametrize("new", ["We owe Omar 5000 euros", "Nobody rang"])
def test_an_edit_that_is_reset_at_once_is_undone(either, new):
    either.commit({"memory/decisions.md": CALL})
    either.put("memory/decisions.md", CALL.replace("We owe Omar 500 euros", new))
    either.git("add", "-A")
    either.lume("allow", "--reason", "so it was", status=None)
    either.commit()
    drop(either, "HEAD~")
    either.lume("status")
    assert either.committed("memory/decisions.md") == CALL


def test_undoing_an_edit_leaves_out_none_of_the_commits_new_lines(workspace):
    old = "- Tea\n- Sweep\n- Mop\n- We saw teh ferry leave\n"
    workspace.commit({DAY: old})
    workspace.commit({DAY: f"- Rain\n{old.replace('teh', 'the')}- We keep Postgres\n"})
    drop(workspace, "HEAD~")
    workspace.lume("status")
    lines = workspace.committed(DAY).splitlines()
    assert sorted(lines) == sorted([*old.splitlines(), "- Rain", "- We keep Postgres"])


@pytest.mark.sweep
@pytest.mark.parametrize("opening", ["# 2026-04-11\n", "## Notes\n", "## Notes\n- All quiet\n"])
def test_another_clones_work_is_no_new_version_of_an_unseen_commit(workspace, tmp_path, opening):
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    workspace.lume("init", "--remote", hub.path)
    web = hub.clone(tmp_path / "web")
    web.put(DAY, f"{opening}- We deployed search to staging\n")
    web.git("add", "-A")
    web.git("commit", "-qm", "theirs", "--date", "2026-04-11T09:00:00Z")
    web.git("push", "-q")
    workspace.commit({DAY: f"{opening}- We deployed billing to staging\n- The dentist is off\n"})
    workspace.git("fetch", "-q")
    drop(workspace, "HEAD~")
    workspace.git("commit", "-q", "--allow-empty", "-m", "other", "--date", "2026-04-11T10:00:00Z")
    drop(workspace, "origin/main")
    workspace.lume("sync")
    assert {hub.committed(DAY).count(word) for word in ("search", "billing", "dentist")} == {1}


def test_lines_that_an_amended_commit_added_come_back(workspace):
    workspace.commit({DAY: "## Call\n- Tea\n- Soup\n"})
    first, longer = workspace.head(), "## Call\n- Tea\n- Soup\n- We keep Postgres\n"
    workspace.put(DAY, longer)
    workspace.git("commit", "-qa", "--amend", "--no-edit")
    drop(workspace, first)
    workspace.lume("status")
    assert workspace.committed(DAY) == longer


@pytest.mark.parametrize("heading", ["10:00 — Deploy", "14:00 — Index"])
def test_one_stock_line_makes_no_entry_a_new_version_of_another(workspace, heading):
    workspace.commit({DAY: "## 10:00 — Deploy\n- Billing is out\n- Bo is on call\n- Tests pass\n"})
    drop(workspace, "HEAD~")
    workspace.put(DAY, f"## {heading}\n- We rebuilt search\n- Tests pass\n")
    workspace.git("add", "-A")
    workspace.git("commit", "-qm", "other", "--date", "2026-04-11T14:00:00Z")
    workspace.lume("status")
    assert {workspace.committed(DAY).count(word) for word in ("Billing", "on call", "search")} == {
        1
    }


def test_a_line_and_a_tick_of_an_unseen_commit_join_what_was_added_since(workspace):
    workspace.commit({DAY: "- [ ] Pay the ferry\n"})
    workspace.commit({DAY: "- [x] Pay the ferry\n- We keep Postgres\n"})
    drop(workspace, "HEAD~")
    workspace.commit({DAY: "- [ ] Pay the ferry\n- Lunch with Bo\n"})
    workspace.lume("status")
    lines = sorted(workspace.committed(DAY).splitlines())
    assert lines == ["- Lunch with Bo", "- We keep Postgres", "- [x] Pay the ferry"]


def test_what_was_reset_before_init_stays_away(plain):
    plain.lume("init", "--layout", "workspace")
    plain.lume("uninstall")
    plain.commit({DAY: "## Morning\n- Tea\n"})
    drop(plain, "HEAD~")
    plain.lume("init")
    plain.commit({"memory/topics/a.md": "A note.\n"})
    plain.lume("status")
    assert "Tea" not in plain.committed_text()


def test_a_dropped_commit_is_looked_at_once(workspace):
    workspace.commit({DAY: "## Keys\n- Ann has the safe\n"})
    workspace.commit({DAY: f"{workspace.read(DAY)}- The password is Tr0ub4dor99\n"})
    drop(workspace, "HEAD~")
    assert "may hold a password" in workspace.lume("show", "today").err
    assert workspace.lume("show", "today").err == ""


def test_an_entry_comes_back_to_its_own_day_although_the_clock_is_behind(repo):
    start = repo.head()
    repo.commit({"memory/daily-journals/2026-04-11.md": "## 09:00 — Cache\nSlow.\n"}, verify=False)
    repo.lume("status")
    drop(repo, start)
    set_clock("2026-04-03T10:00")
    repo.write("Early")
    assert repo.titles("2026-04-03") == ["Early"] and repo.titles("2026-04-11") == ["Cache"]
    assert repo.is_clean()


def test_a_tick_follows_its_box_below_a_new_heading(workspace):
    workspace.commit({DAY: "## Morning\n- Tea\n- [ ] Call Omar\n"})
    start = workspace.head()
    evening = "\n## Evening\n- Soup\n- Walk\n- [x] Call Omar\n"
    workspace.commit({DAY: f"## Morning\n- Tea\n- [x] Call Omar\n{evening}"})
    workspace.lume("status")
    drop(workspace, start)
    workspace.commit({DAY: "## Morning\n- Tea\n\n## Calls\n- [ ] Call Omar\n"})
    workspace.lume("status")
    text = workspace.committed(DAY)
    assert "## Calls\n- [x] Call Omar\n" in text and "- Walk\n- [x] Call Omar\n" in text
    assert text.count("Call Omar") == 2
    workspace.lume("verify")


def test_lines_and_ticks_go_back_into_their_entry(workspace):
    workspace.commit({DAY: "## Tasks\n- [ ] Pay the ferry\n\n## Lunch\nWith Omar.\n"})
    start, edited = (
        workspace.head(),
        "## Tasks\n- [x] Pay the ferry\n- Lime\n\n## Lunch\nWith Omar.\n",
    )
    workspace.put(DAY, edited)
    workspace.lume("sync")
    drop(workspace, start)
    workspace.lume("status")
    assert workspace.committed(DAY) == edited


@pytest.mark.sweep
@pytest.mark.parametrize("old, new", [("Omar", "Bo"), ("Lunch", "Dinner"), ("Pay.", "Row home.")])
def test_a_reset_of_an_allowed_edit_doubles_no_line(either, old, new):
    either.commit({"memory/decisions.md": "## Lunch\n\nTea.\nSoup.\nWe eat with Omar.\nPay.\n"})
    start = either.head()
    either.put("memory/decisions.md", either.read("memory/decisions.md").replace(old, new))
    either.git("add", "-A")
    either.lume("allow", "--reason", "so it was", status=None)
    either.commit()
    either.lume("status")
    drop(either, start)
    either.lume("status")
    text = either.committed("memory/decisions.md")
    assert [text.count(word) for word in ("Tea", "Soup", old, new)] == [1, 1, 1, 1]


def test_an_entry_that_stood_in_its_day_and_in_a_shard_comes_back_once(workspace):
    start, entry = workspace.head(), "## 09:00 — Ferry\n\nIt leaves at nine.\n"
    shard = "memory/shards/2026-04-11/one.md"
    workspace.commit({DAY: entry, shard: f"{entry}- [ ] Buy a ticket\n"})
    workspace.lume("status")
    drop(workspace, start)
    workspace.lume("status")
    assert [workspace.committed_text().count(word) for word in ("at nine", "ticket")] == [1, 1]


def test_two_copies_that_grew_apart_come_back_as_one_entry(workspace):
    entry = "## 09:00 — Ferry\n\nIt leaves at nine.\n"
    workspace.commit({DAY: entry})
    start, shard = workspace.head(), "memory/shards/2026-04-11/one.md"
    workspace.commit({DAY: f"{entry}- It is blue\n", shard: f"{entry}- [ ] Buy a ticket\n"})
    workspace.lume("status")
    drop(workspace, start)
    workspace.lume("status")
    text = workspace.committed_text()
    assert [text.count(word) for word in ("at nine", "blue", "ticket")] == [1, 1, 1]


@pytest.mark.parametrize("heading", ["", "## Morning\n"])
def test_an_uncommitted_heading_in_the_days_only_entry_doubles_no_line(workspace, heading):
    workspace.commit({DAY: f"{heading}- Tea\n- Toast\n"})
    start = workspace.head()
    workspace.commit({DAY: f"{workspace.read(DAY)}\n## Noon\n- Soup\n"})
    workspace.lume("status")
    drop(workspace, start)
    workspace.put(DAY, f"{heading}- Tea\n\n## Later\n- Toast\n")
    workspace.lume("sync")
    text = workspace.committed(DAY)
    assert {text.count(word) for word in ("Tea", "Later", "Toast", "Soup")} == {1}


@pytest.mark.parametrize("box", ["[ ]", "[x]"])
@pytest.mark.parametrize("top", ["", "\n"])
def test_a_dropped_line_joins_its_copy_that_has_no_heading(workspace, box, top):
    workspace.git("switch", "-qc", "other")
    workspace.commit({DAY: "- [ ] Call Omar\n"})
    workspace.git("switch", "-q", "main")
    workspace.commit({DAY: f"{top}## Tasks\n- {box} Call Omar\n"})
    workspace.lume("status")
    drop(workspace, "other")
    workspace.lume("status")
    text = workspace.committed(DAY)
    assert text.count("Omar") == 1 and "## Tasks" in text and box in text


def test_a_rebase_that_drops_nothing_is_not_mentioned(pair):
    a, b = pair
    a.write("Theirs", session="two")
    a.lume("sync")
    b.write("Ours")
    b.git("pull", "-q", "--rebase")
    head = b.head()
    assert b.lume("show", "today").err == "" and b.head() == head


def test_a_note_stays_as_the_reset_left_it(repo):
    start = repo.head()
    repo.put("MEMORY.md", "- A rule that was a mistake.\n")
    repo.lume("sync")
    drop(repo, start)
    repo.lume("sync")
    assert not (repo / "MEMORY.md").exists()


def test_going_back_to_an_allowed_edit_claims_to_bring_nothing_back(repo):
    path = repo.write("Draft", "A line to keep.\nA line to let go.")["path"]
    repo.put(path, repo.read(path).replace("A line to let go.\n", ""))
    repo.git("add", "-A")
    repo.lume("allow", "--reason", "not so")
    repo.commit()
    allowed = repo.head()
    repo.git("revert", "--no-edit", "HEAD")
    repo.lume("status")
    drop(repo, allowed)
    assert "brought back" not in repo.lume("status").said
    assert "let go" not in repo.committed_text()


def test_waived_and_redacted_text_stays_gone(pair):
    a, _ = pair
    a.write("Bank", "The customer is Zebulon.")
    a.lume("sync")
    start = a.head()
    path = a.write("Draft", "A line to keep.\nA line to let go.", session="two")["path"]
    a.put(path, a.read(path).replace("A line to let go.\n", ""))
    a.git("add", "-A")
    a.lume("allow", "--reason", "not so")
    a.commit()
    a.lume("redact", "--text", "Zebulon")
    drop(a, start)
    shown = a.lume("show", "today").out
    assert shown.count("The customer is") == shown.count("A line to") == 1
    assert "Zebulon" not in a.committed_text() and "let go" not in a.committed_text()
    a.lume("sync")


def test_a_waiver_whose_edit_was_given_up_keeps_no_entry_from_coming_back(repo):
    start = repo.head()
    path = repo.write("Draft", "A line to keep.\nA line that nearly went.")["path"]
    repo.put(path, repo.read(path).replace("A line that nearly went.\n", ""))
    repo.git("add", "-A")
    repo.lume("allow", "--reason", "not so")
    repo.git("checkout", "HEAD", "--", path)
    repo.commit()
    repo.lume("status")
    repo.git("rebase", "-q", "--onto", start, "HEAD~")
    repo.lume("status")
    assert repo.committed_text().count("A line that nearly went.") == 1


def test_entries_and_redactions_of_a_branch_that_is_not_checked_out_wait_for_it(repo):
    repo.write("Bank", "The customer is Zebulon.")
    start = repo.head()
    repo.git("update-ref", "refs/remotes/origin/main", start)
    repo.lume("redact", "--text", "Zebulon")
    repo.write("Cache", "The cache made it slower.", session="two")
    repo.git("switch", "-qc", "feature", start)
    repo.git("branch", "-f", "main", start)
    shown = repo.lume("show", "today")
    assert "made it slower" in shown.out and "brought back" in shown.err
    repo.git("switch", "-q", "main")
    repo.lume("status")
    text = repo.committed_text()
    assert [text.count(words) for words in ("The customer", "Zebulon", "slower")] == [1, 0, 1]


def test_a_secret_that_a_reset_took_out_stays_out(workspace):
    start = workspace.head()
    text = f"## Keys\n- CI uses {TOKEN}\n- The password is Tr0ub4dor99\n- Ann has the safe\n"
    workspace.commit({DAY: text}, verify=False)
    workspace.lume("status")
    drop(workspace, start)
    assert "may hold a password" in workspace.lume("status").err
    assert workspace.committed(DAY).endswith("-->\n- Ann has the safe\n")
    (held,) = workspace.path.glob(".git/lume/held/*")
    assert held.read_text() == "- The password is Tr0ub4dor99\n"


@pytest.mark.sweep
@pytest.mark.parametrize("is_typed", [True, False])
def test_a_pushed_entry_with_a_password_in_its_heading_stands_once(either, tmp_path, is_typed):
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    either.lume("init", "--remote", hub.path)
    start, title = either.head(), "The password is Tr0ub4dor99"
    if is_typed:
        either.put("memory/decisions.md", f"## {title}\n\nAnn has the safe.\n")
    else:
        either.write(title, "Ann has the safe.")
    either.lume("sync")
    drop(either, start)
    either.lume("status")
    assert [either.committed_text().count(words) for words in (title, "the safe")] == [0, 1]
    either.lume("sync")
    assert [hub.committed_text().count(words) for words in (title, "the safe", "## ")] == [1, 1, 1]
    either.lume("verify")


@pytest.mark.parametrize("how", ["--soft", "--mixed"])
def test_an_entry_that_a_reset_left_on_the_disk_stands_once(repo, how):
    repo.write("Cache", "The cache made it slower.")
    repo.git("reset", "-q", how, "HEAD~")
    repo.write("Later")
    assert repo.committed_text().count("made it slower") == 1 and repo.is_clean()


def test_uninstall_forgets_the_record(repo):
    repo.write("Old")
    repo.lume("uninstall")
    assert repo.git("for-each-ref", "refs/lume/acknowledged").out == ""


@pytest.fixture
@run_once
def forge(any_pair, tmp_path):
    """The pair's remote without its hook, and a plain clone of it."""
    server = Scratch(tmp_path / "server.git")
    server.lume("uninstall")
    any_pair[0].write("Kept")
    converge(*any_pair)
    return server, server.clone(tmp_path / "web")


@pytest.mark.long
def test_a_forced_push_loses_no_entry_and_no_note_and_its_old_commits_stay_gone(any_pair, forge):
    (a, b), (server, web) = any_pair, forge
    a.put("MEMORY.md", "- Never deploy on a Friday.\n")
    a.write("Pushed", session="two")
    converge(a, b)
    dropped = a.head()
    b.write("Unpushed", session="three")
    web.commit({"memory/topics/web.md": "From the web.\n"})
    web.git("push", "-q", "--force")
    assert "a forced push has cut" in a.lume("sync").err
    converge(b, a)
    assert b.titles() == ["Kept", "Pushed", "Unpushed"]
    published = server.committed_text()
    assert [published.count(w) for w in ("— Pushed", "on a Friday", "From the web")] == [1, 1, 1]
    server.git("merge-base", "--is-ancestor", dropped, "main", status=1)


@pytest.mark.parametrize("first", ["Nobody comes.", "We eat with Omar at two."])
def test_an_edited_entry_that_a_reset_dropped_joins_the_remotes_copy(workspace, tmp_path, first):
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    workspace.lume("init", "--remote", hub.path)
    start, old = workspace.head(), "## 12:00 — Lunch\n\nWe eat with Omar at one.\nTea.\nSoup.\n"
    workspace.put(DAY, old)
    workspace.lume("sync")
    workspace.put(DAY, old.replace("We eat with Omar at one.", first))
    workspace.git("add", "-A")
    is_waived = workspace.lume("allow", "--reason", "so it was", status=None).status == 0
    workspace.commit()
    workspace.lume("status")
    drop(workspace, start)
    workspace.lume("sync")
    counts = [hub.committed(DAY).count(words) for words in ("Lunch", "Soup", first, "at one")]
    assert counts == [1, 1, 1, int(not is_waived)]


def test_a_forced_push_does_not_undo_an_allowed_edit(any_pair, forge):
    (a, _), (server, web) = any_pair, forge
    a.commit({"memory/decisions.md": "## Lunch\n\nTea.\nWe eat with Omar.\n"})
    a.lume("sync")
    web.git("pull", "-q")
    a.put("memory/decisions.md", "## Lunch\n\nTea.\nNobody comes.\n")
    a.git("add", "-A")
    a.lume("allow", "--reason", "so it was")
    a.commit()
    a.lume("sync")
    web.git("push", "-q", "--force")
    a.lume("sync")
    assert server.committed("memory/decisions.md") == "## Lunch\n\nTea.\nNobody comes.\n"
    a.lume("verify")


def test_a_note_that_the_forced_push_changed_too_waits_for_a_person(any_pair, forge):
    (a, _), (server, web) = any_pair, forge
    a.put("MEMORY.md", "- Tea.\n")
    a.lume("sync")
    web.commit({"MEMORY.md": "- Coffee.\n"})
    web.git("push", "-q", "--force")
    assert "lacks your version" in a.lume("sync").err
    assert a.read("MEMORY.md") == server.committed("MEMORY.md") == "- Coffee.\n"
    assert [file.read_text() for file in a.path.glob(".git/lume/held/*")] == ["- Tea.\n"]


def test_a_note_with_other_line_ends_on_the_disk_comes_back_with_no_alarm(any_pair, forge):
    (a, _), (_, web) = any_pair, forge
    a.git("config", "core.autocrlf", "true")
    a.commit({"MEMORY.md": "- Tea.\r\n"})
    a.lume("sync")
    web.git("pull", "-q")
    a.commit({"MEMORY.md": "- Tea.\r\n- Soup.\r\n"})
    a.lume("sync")
    web.git("push", "-q", "--force")
    a.lume("sync")
    assert "Soup" in a.committed("MEMORY.md") and not list(a.path.glob(".git/lume/held/*"))


def test_a_dropped_link_does_not_come_back_as_a_note(any_pair, forge):
    (a, _), (_, web) = any_pair, forge
    (a / "memory/alias.md").symlink_to("../MEMORY.md")
    a.commit({"MEMORY.md": "- Tea.\n"})
    a.lume("sync", "--all")
    web.git("push", "-q", "--force")
    assert "lacks your version" in a.lume("sync").err
    assert a.read("MEMORY.md") == "- Tea.\n" and not (a / "memory/alias.md").exists()


FORKED = {
    "a line like ours": (
        "- Tea\n- Call Omar about the roof\n",
        "- Tea\n- Call Omar about the car\n",
        ("Tea", "the roof", "the car"),
    ),
    "our longer first line": (
        "- Tea with Bo\n- Sweep\n",
        "- Tea\n- Mop\n",
        ("Tea", "Bo", "Sweep", "Mop"),
    ),
}


@pytest.mark.parametrize("case", FORKED)
def test_an_entry_that_both_sides_of_a_forced_push_changed_stays_one(workspace, tmp_path, case):
    ours, theirs, words = FORKED[case]
    workspace.commit({DAY: "## Morning\n- Tea\n"})
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    workspace.lume("init", "--remote", hub.path)
    web = hub.clone(tmp_path / "web")
    workspace.put(DAY, f"## Morning\n{ours}")
    workspace.lume("sync")
    web.put(DAY, f"## Morning\n{theirs}")
    same_second = workspace.git("log", "-1", "--format=%aI").out.strip()
    web.git("commit", "-qam", "web", "--date", same_second)
    web.git("push", "-q", "--force")
    workspace.lume("sync")
    assert {hub.committed(DAY).count(word) for word in ("## Morning", *words)} == {1}


def test_an_amended_commit_may_mend_a_typo(workspace):
    workspace.commit({DAY: "## Morning\n- Tea\n- Sweep\n- We meet Omar on Tusday\n"})
    workspace.lume("status")
    workspace.put(DAY, mended := workspace.read(DAY).replace("Tusday", "Tuesday"))
    workspace.git("commit", "-qa", "--amend", "--no-edit")
    assert workspace.lume("status").err == "" and workspace.committed(DAY) == mended


def test_a_purge_that_leaves_no_line_of_its_commit_stops_it(workspace, tmp_path):
    workspace.commit({DAY: "## Morning\n- Tea\n"})
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    workspace.lume("init", "--remote", hub.path)
    workspace.commit({DAY: f"{workspace.read(DAY)}- So has Yorick\n"})
    workspace.lume("sync")
    web = hub.clone(tmp_path / "web")
    web.put(DAY, web.read(DAY).replace("- So has Yorick", "***REMOVED***"))
    web.git("commit", "-qa", "--amend", "--no-edit")
    web.git("push", "-q", "--force")
    assert "was replaced" in workspace.lume("sync", status=1).err
    assert hub.head() == web.head()


@pytest.mark.parametrize("text", ["a fact", "an entry that came back"])
def test_a_purge_of_the_last_commit_and_its_subject_stops_it(any_pair, forge, text):
    (a, _), (server, web) = any_pair, forge
    if text == "a fact":
        a.lume("fact", "add", "Zebulon")
    else:
        a.write("Zebulon", "Zebulon")
        drop(a, "HEAD~")
    a.lume("sync")
    web.git("pull", "-q")
    replaced = ("--msg-filter", "sed s/Zebulon/GONE/", "main")
    purge = PURGES["replaced text"].removesuffix("main") + shlex.join(replaced)
    web.run("sh", "-c", purge, env={"FILTER_BRANCH_SQUELCH_WARNING": "1"})
    web.git("push", "-q", "--force", "origin", "main")
    assert "was replaced" in a.lume("sync", status=1).err
    assert "Zebulon" not in server.git("log", "-p").out


def test_a_purge_that_renames_a_note_and_rewords_its_subject_stops_it(any_pair, forge):
    (a, _), (_, web) = any_pair, forge
    a.commit({"memory/topics/zebulon.md": "- A client.\n- Owes us money.\n"}, "Add Zebulon")
    a.lume("sync")
    web.git("pull", "-q")
    web.git("mv", "memory/topics/zebulon.md", "memory/topics/client.md")
    web.put("memory/topics/client.md", "- A client.\n")
    web.git("commit", "-qa", "--amend", "-m", "Add a client")
    web.git("push", "-q", "--force")
    assert "was replaced" in a.lume("sync", status=1).err


PURGES = {
    "new history": "git checkout -q --orphan new && git commit -qm new && git branch -M main",
    "new message": "git commit -q --amend -m other",
    "replaced text": "git filter-branch -f --tree-filter "
    "'grep -rlZ Zebulon memory | xargs -0r sed -i s/Zebulon/GONE/' main",
}


@pytest.mark.sweep
@pytest.mark.parametrize("purge", PURGES)
def test_a_history_that_was_written_anew_stops_it(any_pair, forge, purge):
    (a, b), (server, web) = any_pair, forge
    a.write("Bank", "The customer is Zebulon.")
    a.lume("sync")
    web.git("pull", "-q")
    web.run("sh", "-c", PURGES[purge], env={"FILTER_BRANCH_SQUELCH_WARNING": "1"})
    web.git("push", "-q", "--force", "origin", "main")
    for _ in range(2):
        assert "was replaced" in a.lume("sync", status=1).err
    assert server.head() == web.head()
    a.lume("sync", "--rejoin")
    assert "Zebulon" in server.committed_text() and "Kept" in b.titles()


@pytest.mark.sweep
@pytest.mark.parametrize("purge", ["replaced text", "new history"])
@pytest.mark.parametrize("has_unpushed", [False, True])
def test_a_reset_to_a_purged_remote_publishes_nothing_again(any_pair, forge, purge, has_unpushed):
    (a, _), (server, web) = any_pair, forge
    a.write("Bank", "Zebulon")
    a.lume("sync")
    web.git("pull", "-q")
    purges = dict.fromkeys(("replaced text", purge))
    script = " && ".join(PURGES[name] for name in purges)
    web.run("sh", "-c", script, env={"FILTER_BRANCH_SQUELCH_WARNING": "1"})
    web.git("push", "-q", "--force", "origin", "main")
    if has_unpushed:
        a.write("Later", "The ferry leaves at nine.")
    a.run("sh", "-c", "git fetch && git reset --hard origin/main")
    assert "was replaced" in a.lume("sync").err
    published = server.git("log", "-p", "main").out
    assert "Zebulon" not in published and ("ferry" in published) == has_unpushed
    [held] = a.path.glob(".git/lume/held/*")
    assert "Zebulon" in held.read_text() and held.name in a.lume("status", status=None).out


@pytest.mark.sweep
@pytest.mark.parametrize("way", ["git fetch && git reset --hard @{u}", "git pull --rebase"])
@pytest.mark.parametrize("own", ["an append", "a compression", "a longer line", "a fresh clone"])
def test_an_own_edit_carries_no_purged_line_back(workspace, tmp_path, way, own):
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    workspace.lume("init", "--remote", hub.path)
    workspace.commit({DAY: "## Morning\n- Tea\n- Zebulon owes us money\n"})
    workspace.lume("sync")
    web, clone = (hub.clone(tmp_path / name) for name in ("web", "clone"))
    clone.lume("init")
    if own != "a fresh clone":
        clone.lume("sync")
    web.put(DAY, "## Morning\n- Tea\n")
    web.git("commit", "-qa", "--amend", "--no-edit")
    web.git("push", "-q", "--force")
    start = clone.read(DAY).rstrip() + (" " if own == "a longer line" else "\n")
    clone.commit({DAY: f"{start}- The ferry leaves at nine\n"})
    if own == "a compression":
        set_clock("2026-04-20T09:00")
        clone.lume("compress", "2026-04-11")
    clone.run("sh", "-c", way)
    assert "was replaced" in clone.lume("sync", status=None).err
    assert "Zebulon" not in hub.git("log", "-p", "-m", "main").out
    held = "".join(file.read_text() for file in clone.path.glob(".git/lume/held/*"))
    assert "ferry" in clone.committed_text() + held


def test_a_purge_of_what_plain_git_pushed_stops_it(workspace, tmp_path):
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    workspace.lume("init", "--remote", hub.path)
    workspace.commit({DAY: "## Morning\n- Tea\n- Zebulon owes us money\n"})
    workspace.git("push", "-q")
    web = hub.clone(tmp_path / "web")
    web.put(DAY, "## Morning\n- Tea\n")
    web.run("sh", "-c", "git commit -qa --amend --no-edit && git push -q --force")
    workspace.lume("compress", "2026-04-11")
    workspace.git("pull", "--rebase")
    assert "was replaced" in workspace.lume("sync", status=1).err
    assert hub.head() == web.head()


def test_a_line_that_was_redacted_after_a_purge_is_not_taken_for_purged(workspace, tmp_path):
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    workspace.lume("init", "--remote", hub.path)
    workspace.commit({DAY: "## Morning\n- Tea\n- Falcon began\n- Zebulon owes us money\n"})
    workspace.lume("sync")
    web = hub.clone(tmp_path / "web")
    web.put(DAY, kept := "## Morning\n- Tea\n- Falcon began\n")
    web.run("sh", "-c", "git commit -qa --amend --no-edit && git push -q --force")
    workspace.git("pull", "--rebase")
    workspace.commit({DAY: f"{kept}\n## Noon\n- Soup\n"})
    web.lume("init")
    web.lume("redact", "--text", "Falcon")
    web.lume("sync")
    workspace.lume("sync")
    text = hub.committed(DAY)
    assert "Soup" in text and "Falcon" not in text and "Zebulon" not in hub.git("log", "-p").out


def test_a_new_history_gets_none_of_the_old_entries(either):
    path = either.write("Bank", "The customer is Zebulon.")["path"]
    either.git("rm", "-q", path)
    either.run("sh", "-c", PURGES["new history"])
    assert "was replaced" in either.lume("show", "today", status=None).err
    [held] = either.path.glob(".git/lume/held/*")
    assert "Zebulon" in held.read_text() and "Zebulon" not in either.committed_text()


def test_a_reset_to_a_memory_that_another_machine_began_keeps_this_ones_entries(repo, tmp_path):
    other = Scratch.create(tmp_path / "other")
    other.lume("init", "--timezone", "Europe/Oslo")
    repo.write("Mine")
    repo.git("remote", "add", "origin", other.path)
    repo.run("sh", "-c", "git fetch && git reset --hard origin/main")
    assert "brought back" in repo.lume("status", status=None).err
    assert repo.titles() == ["Mine"]


def test_a_restored_entry_that_is_edited_and_redacted_later_stays_restored(repo):
    path = repo.open().layout.shard(date(2026, 4, 11), "hand")
    repo.commit({path: "## 09:00 — Bank\n\nThe customer is Zebulon.\n"})
    repo.commit({path: "## 10:00 — Lunch\n\nSoup.\n"}, verify=False)
    repo.lume("restore", "--history")
    repo.put(path, repo.read(path).replace("The customer", "Checked.\n\nThe customer"))
    repo.git("add", "-A")
    repo.lume("allow", "--reason", "a remark")
    repo.commit()
    repo.lume("redact", "--text", "The customer is Zebulon")
    assert "Checked." in repo.read(path)
    repo.lume("verify")


def test_the_lines_around_a_password_come_back_to_a_note_that_a_forced_push_cut(any_pair, forge):
    (a, _), (server, web) = any_pair, forge
    note, old = "memory/topics/db.md", "- The host is in Oslo.\n"
    a.commit({note: old})
    a.lume("sync")
    web.git("pull", "-q")
    a.commit({note: "- password: hunter2blue\n- Type hunter2blue twice.\n- Ann looks after it.\n"})
    a.lume("sync")
    web.git("push", "-q", "--force")
    assert "may hold a password" in a.lume("sync").err
    assert server.git("show", f"main:{note}").out == f"{old}- Ann looks after it.\n"
    [held] = a.path.glob(".git/lume/held/*")
    assert "hunter2blue" in held.read_text()


@pytest.mark.parametrize("arrival", ["forced push", "plain pull"])
def test_a_loss_that_arrives_without_a_merge_is_restored(any_pair, forge, arrival):
    (a, _), (server, web) = any_pair, forge
    if arrival == "forced push":
        a.write("Later", session="two")
        a.lume("sync")
    web.commit({web.git("grep", "-l", "— Kept").out.strip(): None})
    web.git("push", "-q", "--force")
    if arrival == "plain pull":
        a.git("pull", "-q")
    a.lume("sync")
    assert server.committed_text().count("— Kept") == 1
    a.lume("verify")


@pytest.mark.sweep
@pytest.mark.parametrize("command", ["close-day", "compress"])
def test_two_clones_that_close_one_day_in_one_second_are_no_purge(any_pair, forge, command):
    a, b = any_pair
    a.commit({a.open().layout.shard(date(2026, 4, 11), "hand"): "## 09:00 — Shared\n\nBy both.\n"})
    a.git("push", "-q")
    b.git("pull", "-q")
    for clone, title in ((a, "First"), (b, "Second")):
        set_clock("2026-04-11T15:00" if clone is a else "2026-04-11T16:00")
        clone.write(title, session=title)
        set_clock("2026-04-12T10:00")
        clone.lume(command, "2026-04-11")
    a.lume("sync")
    b.git("push", "-q", "--force", "--no-verify")
    converge(a, b)
    assert a.titles("2026-04-11") == ["First", "Kept", "Second", "Shared"]


def test_what_different_commits_of_one_second_share_adds_up_to_no_purge(
    any_pair, forge, monkeypatch
):
    a, b = any_pair
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-04-11T15:00:00Z")
    note = "memory/topics/ferry.md"
    a.commit({note: "- It leaves at nine.\n"}, "One")
    a.commit({"memory/topics/bus.md": "- It is red.\n"}, "Two")
    a.lume("sync")
    b.commit({note: "- Tickets cost four.\n"}, "Two")
    b.git("push", "-q", "--force", "--no-verify")
    assert "was replaced" not in a.lume("sync", status=None).said
    assert "It is red" in a.committed_text()


def test_a_forced_push_that_dropped_code_stops_it(any_pair, forge):
    (a, _), (server, web) = any_pair, forge
    a.commit({"notes.txt": "Not for the remote.\n"})
    a.lume("sync", "--all")
    web.git("push", "-q", "--force")
    assert "was replaced" in a.lume("sync", status=1).err
    assert server.head() == web.head() and (a / "notes.txt").exists()
