import pytest
from scratch import DAY, TOKEN, converge, set_clock

SENTENCE = "We decided to move the ledger to the new cluster."


def everywhere(repo):
    files = [
        path for path in repo.path.rglob("*") if path.is_file() and "objects" not in path.parts
    ]
    return b"".join(path.read_bytes() for path in files).decode(errors="replace")


def edit(repo, path, old, new):
    repo.put(path, repo.read(path).replace(old, new))
    repo.git("add", "-A")


def test_allow_covers_exactly_the_staged_change(repo):
    path = repo.write("First", "A tpyo.")["path"]
    repo.write("Second", "Keep this.")
    edit(repo, path, "tpyo", "typo")
    repo.lume("allow", "--reason", "typo")
    repo.git("commit", "-qm", "Mend a typo")
    assert [f["state"] for f in repo.lume("verify", "--json").json["findings"]] == ["waived"]
    repo.lume("restore", "--history", "--all")
    assert "tpyo" not in repo.committed_text()
    edit(repo, path, "Keep this.", "")
    repo.git("commit", "-qm", "More", status=1)


@pytest.mark.parametrize("commit", [("commit", "-qm", "Spelling"), ("lume", "sync")])
def test_an_allowed_edit_can_be_undone_and_then_survives_a_close(repo, commit):
    path = repo.write("First", "Colour.")["path"]
    for old, new in (("Colour", "Color"), ("Color", "Colour")):
        edit(repo, path, old, new)
        repo.lume("allow", "--reason", "spelling")
        repo.git(*commit)
    repo.lume("close-day", "today")
    assert "Colour." in repo.read(DAY)


def test_moving_the_root_waives_no_entry(repo):
    repo.write("Moved along")
    repo.git("mv", "memory", "mind")
    edit(repo, ".lume.toml", 'root = "memory"', 'root = "mind"')
    assert [f["rule"] for f in repo.lume("allow", "--reason", "x", "--json").json["waived"]] == [
        "policy"
    ]
    repo.git("commit", "-qm", "Move")
    repo.lume("close-day", "today")
    assert "append-only" in repo.commit({DAY.replace("memory", "mind"): None}, status=1).said


@pytest.mark.parametrize("command", [("allow", "--reason", "x"), ("redact", "--text", "words")])
def test_an_agent_is_refused(repo, command):
    assert "for a person" in repo.lume(*command, env={"CLAUDECODE": "1"}, status=1).err


def test_redacting_a_string_reaches_summaries_and_caches(either):
    either.write("Ledger", f"{SENTENCE} The code word is tangerine.")
    set_clock("2026-04-13T12:00")
    either.lume("close")
    either.lume("search", "tangerine")
    said = either.lume("redact", "--text", "tangerine", "--reason", "tangerine is private").out
    assert "No remote has it" in said
    assert "tangerine" not in everywhere(either)
    assert "The code word is [redacted]." in either.lume("show", "2026-04-11").out
    assert either.is_clean()
    either.lume("verify")


def test_redacting_an_entry_leaves_its_neighbours(repo):
    gone = repo.write("Ledger plans", SENTENCE)
    repo.write("Other", "Lunch was good today.")
    stale = repo.read(gone["path"])
    set_clock("2026-04-13T12:00")
    repo.lume("close")
    repo.lume("redact", gone["id"])
    assert "move the ledger" not in everywhere(repo)
    repo.put(gone["path"], stale)
    repo.lume("close")
    entries = repo.lume("show", "2026-04-11", "--json").json["entries"]
    assert [entry["body"] for entry in entries] == ["[redacted]", "Lunch was good today."]


def test_redacting_a_leak_clears_history_but_not_a_second_leak(repo):
    repo.commit({"MEMORY.md": f"- token {TOKEN}\n"}, verify=False)
    repo.lume("verify", status=1)
    repo.lume("redact", "--text", "-", stdin=TOKEN)
    repo.lume("verify")
    assert TOKEN not in everywhere(repo)
    assert "secret" in repo.commit({"NOW.md": TOKEN}, status=1).said


def test_waived_text_that_is_written_again_is_set_aside_and_named(workspace):
    file, deploy = "memory/2026-04-11.md", "\n## Deploy\n- deployed v2\n"
    workspace.commit({file: "## Other\nx\n" + deploy})
    edit(workspace, file, deploy, "")
    workspace.lume("allow", "--reason", "not true yet")
    workspace.git("commit", "-qm", "Not yet")
    workspace.append(file, deploy + "- smoke tests green\n")
    assert "set aside" in workspace.lume("sync").err
    assert "deployed v2" in next(workspace.path.glob(".git/lume/held/waived-*")).read_text()
    entries = workspace.lume("show", "today", "--json").json["entries"]
    assert [entry["body"] for entry in entries] == ["x", "- smoke tests green"]


@pytest.mark.parametrize("string", ["2026", "text"])
def test_redacting_leaves_lumes_own_fields_whole(repo, string):
    entry = repo.write("Pin", f"It is {string}.")
    repo.lume("fact", "add", f"It is {string}.")
    repo.lume("redact", "--text", string)
    assert [f["text"] for f in repo.lume("fact", "list", "--json").json["facts"]] == [
        "It is [redacted]."
    ]
    assert "at=2026-04-11T14:05:07+00:00 author=Test -->\n\nIt is [redacted]." in repo.read(
        entry["path"]
    )


def test_a_redaction_that_would_break_headings_is_refused(repo):
    repo.write("Pin", "It is 2026.")
    set_clock("2026-04-12T12:00")
    repo.lume("close")
    assert "would damage" in repo.lume("redact", "--text", "2026", status=1).err


def test_approved_memory_can_be_redacted(repo):
    repo.commit({"MEMORY.md": "- call Zebulon\n"})
    repo.set_policy(approval="required")
    start = repo.head()
    repo.lume("redact", "--text", "Zebulon")
    repo.lume("verify", f"{start}..")
    assert repo.read("MEMORY.md") == "- call [redacted]\n"


def test_text_that_was_put_back_is_guarded_again(workspace):
    here, there = "memory/2026-04-01.md", "memory/2026-04-02.md"
    workspace.commit({here: "## A\nx\n"})
    for move in ((here, there), (there, here)):
        workspace.git("mv", *move)
        workspace.lume("allow", "--reason", "wrong day")
        workspace.git("commit", "-qm", "Move")
    workspace.lume("verify")
    workspace.commit({here: None}, status=1)


def test_redacting_reaches_an_entry_that_waits_in_the_queue(repo):
    repo.put(".git/hooks/pre-commit", "#!/bin/sh\n! git diff --cached | grep -q '^+.*tangerine'\n")
    (repo / ".git/hooks/pre-commit").chmod(0o755)
    assert not repo.write("Code", "It is tangerine.")["committed"]
    repo.lume("redact", "--text", "tangerine")
    repo.lume("sync")
    assert "It is [redacted]." in repo.committed_text()
    assert "tangerine" not in repo.committed_text()


def test_redacting_a_refused_note_commits_none_of_it(repo):
    repo.put("NOW.md", f"tangerine {TOKEN}\n")
    repo.lume("redact", "--text", "tangerine")
    assert repo.read("NOW.md") == f"[redacted] {TOKEN}\n"
    assert TOKEN not in repo.committed_text()


def test_an_allowed_edit_that_is_given_up_deletes_nothing(repo):
    path = repo.write("Contract", "Signed with Acme. Renewl is in May.")["path"]
    repo.put(path, repo.read(path).replace("Renewl", "Renewal"))
    repo.git("add", path)
    repo.lume("allow", "--reason", "typo")
    repo.git("checkout", "HEAD", "--", path)
    repo.write("Other", session="two")
    set_clock("2026-04-12T09:00")
    repo.lume("close")
    repo.lume("verify")
    assert "Renewl is in May." in repo.committed(DAY)


@pytest.mark.parametrize(
    ("edit", "then"),
    [("\n## Lunch\n- Stew.\n", "sync"), ("\n## Lunch\n- Stew.\n", "commit"), ("", "sync")],
)
def test_a_waiver_whose_edit_was_given_up_covers_no_overwrite(workspace, edit, then):
    path, stale = "memory/2026-04-11.md", "## Morning\n- Tea.\n"
    workspace.commit({path: f"{stale}\n## Lunch\n- Soup with Omar.\n"})
    workspace.put(path, stale + edit)
    workspace.git("add", path)
    workspace.lume("allow", "--reason", "not so")
    workspace.git("checkout", "HEAD", "--", path)
    workspace.put(path, f"{stale}\n## Evening\n- A walk.\n")
    if then == "commit":
        assert "append-only" in workspace.commit(status=1).err
    workspace.lume("sync")
    assert [workspace.committed(path).count(word) for word in ("Soup", "walk")] == [1, 1]
    assert workspace.is_clean()


def test_a_redacted_entry_can_be_written_anew(pair):
    a, b = pair
    entry = a.write("Plan", "We will buy Zorblax next spring.")
    converge(a, b)
    a.lume("redact", entry["id"])
    text = a.read(entry["path"]).replace("Redacted", "Growth").replace("[redacted]", "We talked.")
    a.put(entry["path"], text)
    a.git("add", "-A")
    a.lume("allow", "--reason", "safe words")
    a.commit()
    converge(a, b)
    assert b.read(entry["path"]) == text
    for clone in (a, b):
        clone.write(f"Later, in {clone.path.name}")
    a.lume("sync")
    b.git("pull", "--no-rebase", "--no-edit")
    assert b.read(entry["path"]).startswith(text)


@pytest.mark.long
def test_reverting_an_allowed_edit_leaves_the_entry_whole(pair):
    a, b = pair
    path = a.write("Contract", "Signed with Acme. Renewal is in May.")["path"]
    a.put(path, a.read(path).replace("May", "June"))
    a.git("add", path)
    a.lume("allow", "--reason", "wrong month")
    a.commit()
    converge(a, b)
    a.git("revert", "--no-edit", "HEAD")
    set_clock("2026-04-12T09:00")
    a.lume("close")
    converge(a, b)
    assert b.committed(DAY).count("Signed with Acme.") == 1
    assert "in May" in b.committed(DAY)


def test_redacting_keeps_what_reaches_an_uncommitted_file_meanwhile(repo):
    repo.write("Fruit", "A tangerine.")
    repo.put("NOW.md", f"tangerine {TOKEN}\n")
    (repo / "NOW.md").chmod(0o600)
    repo.script(".git/hooks/post-commit", "echo 'A late line.' >>NOW.md")
    repo.lume("redact", "--text", "tangerine")
    texts = [file.read_text() for file in (repo / "NOW.md", *repo.path.glob(".git/lume/held/*"))]
    assert "A late line." in "".join(texts) and "tangerine" not in "".join(texts)
    assert (repo / "NOW.md").stat().st_mode & 0o777 == 0o600
