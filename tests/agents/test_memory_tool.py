from pathlib import Path
from runpy import run_path

import pytest
from anthropic.tools import ToolError
from model_server import Answer, ModelServer
from scratch import SHARDS, TOKEN

from lume_git import Memory
from lume_git.agents.memory_tool import LumeMemoryTool

EXAMPLE = Path(__file__).parents[2] / "examples/memory_tool.py"
SHARD = "/memories/daily-journals/shards/2026-04-11/one.md"


def use(repo, command, **given):
    return LumeMemoryTool(Memory(repo.path, session="one")).call({"command": command, **given})


def commits(repo):
    return int(repo.git("rev-list", "--count", "HEAD").out)


def test_the_sdks_runner_drives_the_example(repo, monkeypatch, capsys):
    repo.write("Old", "The ferry leaves at nine.", session="example")
    own = SHARD.replace("one.md", "example.md")
    calls = [
        {"command": "view", "path": "/memories"},
        {"command": "view", "path": "/memories/boot"},
        {"command": "create", "path": "/memories/new-entry", "file_text": "# Deploys\nTuesdays."},
        {"command": "create", "path": own, "file_text": "Afresh."},
    ]
    with ModelServer(*(Answer(tool=("memory", call)) for call in calls), "Noted.") as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        monkeypatch.chdir(repo.path)
        monkeypatch.setattr("sys.argv", ["memory_tool.py", "Remember."])
        run_path(str(EXAMPLE))
    assert capsys.readouterr().out == "Noted.\n"
    assert "new-entry" in server.requests[1].text and "ferry" in server.requests[2].text
    [refusal] = server.requests[4].body["messages"][-1]["content"]
    assert refusal["is_error"] and "append-only" in refusal["content"]
    assert [entry.entry.title for entry in Memory(repo.path).show("today").entries] == [
        *("Old", "Deploys")
    ]
    assert repo.is_clean()


def test_each_change_is_a_commit(repo):
    before, tea = commits(repo), "/memories/topics/tea.md"
    use(repo, "create", path=tea, file_text="Green.\nBlack.\n")
    use(repo, "str_replace", path=tea, old_str="Black", new_str="White")
    use(repo, "insert", path=tea, insert_line=1, insert_text="Oolong.")
    assert use(repo, "view", path=tea, view_range=[2, -1]) == "     2\tOolong.\n     3\tWhite."
    use(repo, "rename", old_path="/memories/topics", new_path="/memories/drinks")
    assert "/memories/drinks/tea.md" in use(repo, "view", path="/memories")
    use(repo, "delete", path="/memories/drinks")
    assert commits(repo) == before + 5 and repo.is_clean()
    assert "Green" not in repo.committed_text()


def test_uncommitted_words_reach_history_before_they_are_replaced(repo):
    repo.put("MEMORY.md", "Typed by hand.\n")
    use(repo, "create", path="/memories/MEMORY.md", file_text="By the model.\n")
    assert repo.git("show", "HEAD~:MEMORY.md").out == "Typed by hand.\n"
    assert repo.read("MEMORY.md") == "By the model.\n"


def test_what_is_refused_changes_nothing(repo, tmp_path):
    repo.commit({"app.py": "pass\n", ".gitignore": "*.key\n", "memory/topics/a.md": "a a\n"})
    repo.put("memory/private.key", "private")
    (repo / "memory/link").symlink_to(repo.path)
    repo.set_policy(approval="required")
    repo.write("Mine")
    repo.write("Theirs", session="two")
    head, shard = repo.head(), repo.read(f"{SHARDS}/one.md")
    outside = ["/memories/../app.py", "/memories2/a.md", "app.py", str(tmp_path / "a.md")]
    outside += ["/memories/link/app.py", "/memories/private.key", "/memories/a\0.md"]
    guarded = [SHARD, SHARD.replace("one", "two"), "/memories/facts.jsonl", "/memories/MEMORY.md"]
    unfit = ["/memories", "/memories/topics", "/memories/topics/a.md/b.md", "/memories/boot"]
    refused = [
        *({"command": "view", "path": path} for path in [*outside, "/memories/none.md"]),
        *({"command": "create", "path": p, "file_text": "x"} for p in outside + guarded + unfit),
        *({"command": "delete", "path": p} for p in (SHARD, "/memories/daily-journals", *outside)),
        {"command": "delete", "path": "/memories"},
        {"command": "rename", "old_path": SHARD, "new_path": "/memories/topics/b.md"},
        {"command": "rename", "old_path": "/memories/topics/a.md", "new_path": outside[0]},
        {"command": "create", "path": "/memories/keys.txt", "file_text": TOKEN},
        {"command": "create", "path": "/memories/topics/keys.md", "file_text": TOKEN},
        {"command": "str_replace", "path": "/memories/topics/a.md", "old_str": "a", "new_str": ""},
        {"command": "insert", "path": "/memories/topics/a.md", "insert_line": 9, "insert_text": ""},
        {"command": "create", "path": "/memories/topics/b.md"},
        {"command": "burn"},
    ]
    for call in refused:
        with pytest.raises(ToolError):
            use(repo, **call)
    assert (repo.head(), repo.read(f"{SHARDS}/one.md")) == (head, shard)
    assert "private" not in use(repo, "view", path="/memories")


def test_a_root_at_the_top_exposes_only_the_memory(plain):
    plain.commit({"app.py": "pass\n"})
    plain.lume("init", "--root", ".")
    use(plain, "create", path="/memories/topics/tea.md", file_text="Green.\n")
    listing = use(plain, "view", path="/memories")
    assert "/memories/topics/tea.md" in listing and "app.py" not in listing
    with pytest.raises(ToolError, match="no part of the memory"):
        use(plain, "view", path="/memories/app.py")


def test_no_file_takes_a_name_that_lume_needs(repo):
    use(repo, "create", path=(note := "/memories/tea.md"), file_text="Green.\n")
    for name in (
        "boot",
        "new-entry",
        "topics",
        "daily-journals",
        "daily-journals/shards/2026-04-11",
    ):
        with pytest.raises(ToolError, match="lume keeps"):
            use(repo, "rename", old_path=note, new_path=f"/memories/{name}")
    assert "Saved entry" in use(repo, "create", path="/memories/new-entry/", file_text="Tea\nHot.")
    for span in (3, [1], [50, 60]):
        with pytest.raises(ToolError, match="view_range"):
            use(repo, "view", path=note, view_range=span)
