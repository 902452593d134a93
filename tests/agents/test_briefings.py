"""What the hooks give for a file that an agent opens, and to a subagent."""

import json

import pytest
from scratch import TOKEN, Scratch, set_clock
from snapshots import run_once

RULE = "cart.py must round once, at the end."


@pytest.fixture
@run_once
def shop(shop, repo):
    shop.commit({"till/app.py": "one\n", "other.py": "two\n"})
    repo.lume("connect", "claude-code", "--user")
    return shop


@pytest.fixture
def told(fire):
    def told(project, hook, **fields):
        answer = fire(project, hook, **fields).out
        given = json.loads(answer)["hookSpecificOutput"] if answer else {"additionalContext": ""}
        assert "permissionDecision" not in given
        return given["additionalContext"]

    return told


@pytest.fixture
def opens(told):
    def opens(project, name, **fields):
        return told(project, "read", tool_input={"file_path": str(project / name)}, **fields)

    return opens


def write(project, body, *more):
    return project.lume("write", "Note", "-m", body, *more, "--json").json["id"]


def test_a_file_brings_its_entries_once_to_each_agent(shop, opens):
    entry = write(shop, RULE)
    fact = shop.lume("fact", "add", "It is in cents.", "--file", "cart.py", "--json").json["id"]
    text = opens(shop, "cart.py")
    assert all(part in text for part in (RULE, entry, "in cents", fact)) and "since" not in text
    assert opens(shop, "cart.py") == opens(shop, "other.py") == opens(shop, "missing.py") == ""
    shop.put("cart.py", "changed\n")
    assert "cart.py has changed since" in opens(shop, "cart.py", agent_id="helper")
    assert RULE in opens(shop, "cart.py", session="two")


def test_an_edit_or_a_shell_command_brings_them_too(shop, told):
    write(shop, "till/app.py starts the till.")
    edit = {"file_path": str(shop / "till/app.py"), "old_string": "one", "new_string": "1"}
    assert "starts the till" in told(shop, "edit", tool_input=edit)
    for command in ("sed -n 1,9p till/app.py|head", "cd till && cat 'app.py'"):
        assert "starts the" in told(shop, "read", session=command, tool_input={"command": command})
    assert told(shop, "read", session="two", tool_input={"command": "ls till; cat app.py"}) == ""


def test_only_what_holds_is_given_and_the_newest_few_fit(shop, opens):
    for minute in range(10, 22):
        set_clock(f"2026-04-11T15:{minute}")
        last = write(shop, f"Step {minute} of cart.py. " + "It rounds 😀. " * 200)
    set_clock("2026-04-11T16:00")
    write(shop, "It does not round at all.", "--corrects", last)
    text = opens(shop, "cart.py")
    assert len(text.encode("utf-16-le")) // 2 <= 1500 and "log --file" in text
    assert text.index("not round at all") < text.index("Step 20") < text.index("Step 19")
    assert "Step 21" not in text and "Step 10" not in text


@pytest.mark.long
def test_entries_of_long_ago_are_found_under_the_files_new_name(repo, shop, opens):
    shop.commit({"cart.py": "".join(f"line {number}\n" for number in range(30))})
    write(shop, RULE)
    repo.put("memory/daily-journals/2026-04-01.md", "## Old\n<!-- lume project=shop -->\nother.py!")
    for day in range(1, 32):
        repo.put(f"memory/daily-journals/2026-05-{day:02}.md", "## Work\nDone.\n")
    set_clock("2026-08-01T09:00")
    shop.wake()
    shop.git("mv", "cart.py", "till/basket.py")
    shop.append("till/basket.py", "pass\n")
    shop.commit()
    text = opens(shop, "till/basket.py")
    assert RULE in text and "cart.py has moved to till/basket.py" in text
    assert "other.py!" in opens(shop, "other.py")
    assert not list((repo / ".git/lume/cache").rglob("search*"))


def test_no_other_project_and_no_shared_session_gets_them(shop, opens, told, tmp_path):
    blog = Scratch.create(tmp_path / "blog")
    blog.commit({"cart.py": "pass\n", "blog.py": "pass\n"})
    write(shop, RULE)
    assert opens(blog, "cart.py") == opens(blog, shop / "cart.py") == ""
    assert opens(shop, "cart.py", env={"LUME_SHARED": "1"}) == ""
    assert RULE in opens(shop.worktree(tmp_path / "spike", "-b", "spike"), "cart.py")
    assert RULE in opens(Scratch(tmp_path), shop / "cart.py", session="two")
    shop.lume("connect", "claude-code", "--opt-out")
    assert opens(Scratch(tmp_path), shop / "cart.py", session="three") == ""


def test_a_subagent_gets_the_rules_the_card_and_the_habits(repo, shop, told):
    lore = "".join(f"- Lore {number} of the harbour 😀.\n" for number in range(400))
    repo.put("MEMORY.md", f"## Lore\n{lore}\n## Standing rules\n- Never push on a Friday.\n")
    repo.put("memory/projects/shop.md", f"- It sells hats.\n{lore}")
    repo.put("memory/projects/blog.md", "- It has posts.\n")
    write(shop, "Today's news.")
    text = told(shop, "subagent", agent_id="helper")
    assert 3000 < len(text.encode("utf-16-le")) // 2 <= 4000
    assert all(part in text for part in ("a Friday", "hats", "lume search", "show MEMORY.md"))
    assert not any(part in text for part in ("posts", "news", "NOW.md"))
    shared = told(shop, "subagent", agent_id="helper", env={"LUME_SHARED": "1"})
    assert "Friday" not in shared and "hats" not in shared


def test_doctor_asks_for_connect_where_the_new_hooks_are_missing(repo, shop, home):
    file = home / ".claude/settings.json"
    settings = json.loads(file.read_text())
    assert "lacks the hooks" not in repo.lume("doctor").out
    old = {**settings["hooks"], "PreToolUse": settings["hooks"]["PreToolUse"][:1]}
    del old["SubagentStart"]
    file.write_text(json.dumps({**settings, "hooks": old}))
    assert "connect claude-code` again" in repo.lume("doctor").out
    repo.lume("connect", "claude-code", "--user")
    assert json.loads(file.read_text()) == settings


def test_a_captured_session_is_about_the_files_that_it_edited(shop, opens, transcript):
    def edit(name):
        return [{"type": "tool_use", "name": "Edit", "input": {"file_path": str(shop / name)}}]

    for session, at, name in (("new", "04-11T13", "cart.py"), ("old", "01-11T13", "other.py")):
        rows = (f"2026-{at}:00", "user", "Mend it"), (f"2026-{at}:01", "assistant", edit(name))
        transcript(session, *rows, cwd=shop.path)
    transcript("chat", ("2026-04-11T12:00", "user", "Hello"), cwd=shop.path)
    shop.lume("import", "claude-code")
    write(shop, RULE)
    shop.commit({"cart.py": "changed\n", "other.py": "changed\n"})
    written, captured = opens(shop, "cart.py").splitlines()[1:]
    assert RULE in written and "cart.py has changed since" in captured
    assert "other.py has changed since" in opens(shop, "other.py")
    assert shop.wake().partition("== Captured")[2].count("a session worked") == 2


def indexes(repo):
    files = (repo / ".git/lume/cache").glob("*")
    names = ("catalogue", "search", "file-days", "claims")
    return {file.name: file.read_bytes() for file in files if file.name.startswith(names)}


def test_the_hooks_neither_renew_an_index_nor_build_one(repo, shop, opens, told):
    first = write(shop, RULE)
    shop.lume("boot")
    write(shop, "It does not round.", "--corrects", first)
    edit = {"file_path": str(shop / "other.py"), "content": "three\n"}
    for session in ("behind", "missing"):
        before = indexes(repo)
        text = opens(shop, "cart.py", session=session)
        assert "does not round" in text and RULE not in text
        assert told(shop, "edit", session=session, tool_input=edit) == ""
        assert indexes(repo) == before
        for name in before:
            (repo / ".git/lume/cache" / name).unlink()


def test_what_an_unread_day_withdraws_is_not_given(repo, shop, opens):
    entry = write(shop, RULE)
    fact = shop.lume("fact", "add", "cart.py is in cents.", "--json").json["id"]
    shop.wake()
    set_clock("2026-04-12T09:00")
    write(shop, "Neither holds.", "--corrects", entry, "--corrects", fact)
    for day in range(1, 32):
        repo.put(f"memory/daily-journals/2026-05-{day:02}.md", "## Work\nDone.\n")
    set_clock("2026-06-01T09:00")
    write(shop, "cart.py is new.")
    text = opens(shop, "cart.py")
    assert "is new" in text and RULE not in text and "cents" not in text


def test_an_old_entry_that_arrives_in_mid_session_is_given(repo, shop, opens):
    write(shop, RULE)
    shop.wake()
    assert opens(shop, "other.py") == ""
    old = "## Old\n<!-- lume project=shop -->\nother.py is slow.\n"
    repo.commit({"memory/daily-journals/2026-02-01.md": old}, verify=False)
    assert "is slow" in opens(shop, "other.py")


def test_boot_finds_the_moves_that_the_hook_has_no_time_for(shop, opens):
    shop.commit({"cart.py": "".join(f"line {number}\n" for number in range(30))})
    write(shop, RULE)
    shop.git("mv", "cart.py", "basket.py")
    shop.commit({"basket.py": shop.read("basket.py") + "pass\n"})
    for _ in range(101):
        shop.git("commit", "-qm", "More", "--allow-empty")
    shop.lume("boot", "--index-first")
    assert "has moved to basket.py" in opens(shop, "basket.py")


def test_a_link_brings_its_own_entries_and_its_targets(shop, opens, tmp_path):
    (tmp_path / "common.py").write_text("common\n")
    (shop / "common.py").symlink_to(tmp_path / "common.py")
    (shop / "alias.py").symlink_to("cart.py")
    (tmp_path / "way.py").symlink_to(shop / "cart.py")
    shop.commit()
    for body in (RULE, "alias.py is for old callers.", "common.py is shared."):
        write(shop, body)
    text = opens(shop, "alias.py")
    assert RULE in text and "old callers" in text and "since" not in text
    assert opens(shop, "cart.py") == ""
    assert "is shared" in opens(shop, "common.py")
    assert RULE in opens(shop, tmp_path / "way.py", session="two")
    assert shop.lume("log", "--file", "alias.py").out.count("Note") == 2


def test_a_thread_says_what_has_become_of_its_file(shop):
    write(shop, "- [ ] Split cart.py")
    assert "cart.py is gone" not in shop.lume("show", "threads").out
    shop.git("rm", "-q", "cart.py")
    for text in (shop.lume("show", "threads").out, shop.wake()):
        assert ") [cart.py is gone]" in text


def test_a_file_with_no_entries_costs_no_needless_import(shop):
    shop.lume("boot")
    edit = {"file_path": str(shop / "other.py"), "content": "three\n"}
    event = json.dumps({"session_id": "one", "cwd": str(shop.path), "tool_input": edit})
    command = ("git-lume", "hook", "claude-code", "edit")
    timed = shop.run(*command, stdin=event, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in timed.err.splitlines()}
    assert "lume_git.repo.file_days" in imported
    assert imported.isdisjoint({"sqlite3", "lume_git.text.secrets", "lume_git.harnesses.codex"})


def test_a_files_entries_come_with_no_credential(repo, shop, opens):
    typed = f"## Key\n<!-- lume project=shop -->\nother.py needs {TOKEN}\n"
    repo.put("memory/daily-journals/2026-04-11.md", typed)
    text = opens(shop, "other.py")
    assert "other.py needs" in text and TOKEN not in text
