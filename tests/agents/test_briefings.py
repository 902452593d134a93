"""What the hooks give for a file that an agent opens, and to a subagent."""

import json

import pytest
from scratch import Scratch, set_clock

RULE = "cart.py must round once, at the end."


@pytest.fixture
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
    assert not list((repo / ".git/lume").rglob("search*"))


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
