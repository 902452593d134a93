"""What a group chat or a cron run can get out of the memory, and what OpenClaw leaves to lume."""

import json
import shutil

import pytest
from anthropic.tools import ToolError
from snapshots import run_once

from lume_git import Memory
from lume_git.agents.memory_tool import LumeMemoryTool
from lume_git.errors import LumeError

PRIVATE = "biopsy"
GROUP = {"LUME_SESSION": "group"}
MENU = "---\nshared: true\nauthor: biopsy\n---\n# Menu\n\n- Soup on Tuesday.\n- Fish on Friday.\n"


@pytest.fixture
def start(fire):
    def start(memory, session="one", **fields):
        answer = fire(memory, "start", session, harness="openclaw", **fields).json
        return answer["hookSpecificOutput"]["additionalContext"]

    return start


@pytest.fixture(params=["memory", "."])
@run_once
def memory(plain, request, start):
    """Every kind of private text says `biopsy`. The session `group` has woken as a group."""
    plain.lume("init", "--layout", "workspace", "--root", request.param)
    plain.lume("connect", "openclaw")
    root = request.param
    plain.commit(
        {
            "SOUL.md": "Be kind on Tuesday.\n",
            "MEMORY.md": "- Ana's biopsy is on Tuesday.\n",
            f"{root}/topics/menu.md": MENU,
            f"{root}/topics/ana.md": "The biopsy on Tuesday.\n",
            f"{root}/2026-04-10.md": "---\nshared: true\n---\n## Clinic\n\nA biopsy on Tuesday.\n",
        }
    )
    plain.write("Biopsy", "We always drive Ana to the biopsy on Tuesday.")
    plain.lume("fact", "add", "The biopsy is on Tuesday.")
    plain.lume("close-day", "2026-04-10")
    assert PRIVATE in plain.lume("search", "Tuesday").out  # So that the clone's index holds it.
    assert PRIVATE not in start(plain, "group", shared=True)
    return plain


def test_no_command_prints_private_text(memory):
    commands = (
        "search Tuesday",
        "search Ana --layer entries",
        "show today --blame",
        "show yesterday",
        "show 2026 --sources",
        "show MEMORY.md",
        "show MEMORY.md:1",
        "show topics/ana.md",
        "show topics/menu.md",
        "show threads",
        "log",
        "boot --topic ana",
        "write Drive -m We_never_drive --corrects MEMORY.md:1",
        "close --dry-run",
    )
    for command in commands:
        for form in ((), ("--json",)):
            said = memory.lume(*command.split(), *form, env=GROUP, status=None).said
            assert PRIVATE not in said.lower(), command
    said = memory.lume("write", "Drive", "-m", "We never drive Ana on Tuesday.", env=GROUP).said
    assert "Committed" in said and PRIVATE not in said
    for command in ("view", "status", "doctor", "verify", "review", "fact list", "dream"):
        assert "other people" in memory.lume(*command.split(), env=GROUP, status=1).err


def test_shared_notes_are_found_and_private_ones_do_not_seem_to_exist(memory):
    def paths(**options):
        hits = memory.lume("search", "Tuesday", "--json", **options).json["hits"]
        return {hit["path"].rpartition("/")[2] for hit in hits}

    assert paths(env=GROUP) == paths(env={"LUME_SHARED": "1"}) == {"SOUL.md", "menu.md"}
    assert "ana.md" in paths(env={"LUME_SESSION": "owner"})
    assert "nothing has" in memory.lume("show", "topics/ana.md", env=GROUP, status=1).err
    memory.lume("write", "Menu", "-m", "No fish after a biopsy.", "--corrects", "topics/menu.md:8")
    shown = memory.lume("show", "topics/menu.md", env=GROUP).out
    assert "Soup" in shown and "Fish" not in shown and PRIVATE not in shown


def test_it_stays_shared_in_python_and_when_woken_again(memory, start):
    assert PRIVATE not in start(memory, "group")
    group = Memory(memory.path, session="group")
    answers = (group.boot().text, group.search("Tuesday"), group.show("today"), group.facts())
    assert PRIVATE not in str(answers)
    [fact] = Memory(memory.path).facts()
    for call in (
        group.status,
        group.verify,
        group.show_prompt,
        lambda: group.propose("Drive slowly."),
        lambda: group.retract_fact(fact.id),
        lambda: group.add_fact("It is off.", supersedes=fact.id),
        lambda: group.interrogate("Tuesday"),
        lambda: group.answer("Tuesday", "q-1", "yes"),
    ):
        with pytest.raises(LumeError, match="other people"):
            call()


def test_the_memory_tool_only_boots_and_writes_entries(memory):
    tool = LumeMemoryTool(Memory(memory.path, session="group"))
    assert "Be kind" in tool.call({"command": "view", "path": "/memories/boot"})
    entry = {"command": "create", "path": "/memories/new-entry", "file_text": "Lunch"}
    assert "Saved" in tool.call(entry)
    for path in ("/memories", "/memories/MEMORY.md"):
        with pytest.raises(ToolError, match="other people"):
            tool.call({"command": "view", "path": path})


@pytest.fixture
def gateway(workspace, home):
    """The installed plugin, in Node. Gives what a session is told, and its shell's variables."""
    if not shutil.which("node"):
        pytest.skip("needs node")
    workspace.commit({"MEMORY.md": "- Never mail the landlord.\n"})
    workspace.write("Clinic", "The doctor called.")
    workspace.lume("connect", "openclaw")
    program = """
        const [file, sessionKey] = process.argv.slice(1), handlers = {};
        const api = { on: (n, f) => (handlers[n] = f), logger: console };
        (await import(file)).default.register(api);
        const ctx = { sessionId: sessionKey, sessionKey, workspaceDir: process.cwd() };
        const told = await handlers.before_prompt_build({ prompt: "Go." }, ctx);
        const shell = await handlers.resolve_exec_env({ sessionKey }, ctx);
        console.log(JSON.stringify([told.appendSystemContext, shell]));
    """
    node = (
        "node",
        "--input-type=module",
        "-e",
        program,
        home / ".openclaw/extensions/lume/index.js",
    )
    return lambda key: json.loads(workspace.run(*node, f"agent:main:{key}").out)


@pytest.mark.parametrize(
    "key", ["chat:group:7", "chat:Channel:7", "7@g.us", "subagent:1", "cron:1"]
)
def test_the_plugin_tells_a_shared_session_by_its_key(workspace, gateway, key):
    told, shell = gateway(key)
    told += workspace.lume("boot", env=shell).out
    assert "doctor called" not in told and "landlord" not in told


def test_a_private_cron_run_gets_the_rules_with_the_journal(workspace, gateway):
    workspace.git("config", "lume.privateCron", "true")
    told, _ = gateway("cron:1")
    assert "The doctor called." in told and "Never mail the landlord." in told


def test_what_openclaw_cuts_is_supplied_and_what_it_injects_is_not(workspace, start):
    rules = [f"- Rule {number:03}: {'🕯 keep it lit, ' * 9}always.\n" for number in range(180)]
    workspace.commit({"IDENTITY.md": "Called Pharos.\n", "MEMORY.md": "".join(rules)})
    workspace.lume("connect", "openclaw")
    told = start(workspace)
    # Each rule takes 164 units, so OpenClaw shows the first 90 and the last 30.
    assert all(rule.strip() in told for rule in rules[90:150])
    assert "Rule 080" not in told and "Rule 160" not in told and "Pharos" not in told
    assert "Rule" not in start(workspace, room_each=40_000)
    assert "Rule" not in start(workspace, "group", shared=True)
    assert "`git lume show MEMORY.md` prints all of it" in start(workspace, room_in_all=1)


def test_a_group_is_not_told_the_titles_that_came_back_after_a_reset(memory):
    memory.write("The biopsy went well")
    memory.git("reset", "-q", "--hard", "HEAD~")
    assert PRIVATE not in memory.lume("search", "soup", env=GROUP).said
    assert "went well" in memory.committed_text() and "brought back" in memory.lume("status").out
