"""Captured text reaches an agent only where it was said."""

import json
import shutil

import pytest
from scratch import Scratch, set_clock
from scripted_model import ScriptedModel
from snapshots import run_once

from lume_git import Memory
from lume_git.agents.memory_tool import LumeMemoryTool
from lume_git.journal.index import format_index
from lume_git.repo.recall_log import LoggedHit, record

pytestmark = pytest.mark.long
DAY = "memory/daily-journals/2026-04-08.md"
# It repeats any line of its prompt that names the secret, as a careless model might.
ECHO = 'echo "<summary>- Work [1]. $(grep -m1 -o Northwind "$prompt")</summary>"'


@pytest.fixture
@run_once
def places(repo, shop, tmp_path):
    repo.git("config", "--global", "lume.repo", repo.path)
    blog = Scratch.create(tmp_path / "blog")
    blog.commit({"post.md": "Hello.\n"})
    for name in ("letters", "other/letters"):
        (tmp_path / name).mkdir(parents=True)
    folders = {name: Scratch(tmp_path / name) for name in ("letters", "other/letters")}
    return {"shop": shop, "blog": blog, **folders}


def everything(folder):
    """All that an agent there can ask for."""
    commands = [
        ("boot",),
        ("boot", "--index-first"),
        ("log",),
        ("search", "offer pay work"),
        ("show", "2026-04-08"),
        ("show", "2026-04-08#10:00"),
        ("show", "2026-W15", "--sources"),
        ("show", DAY),
        ("show", "threads"),
        ("show", "INDEX.md"),
        ("close", "2026-04-08", "--show-prompt"),
    ]
    return "".join(folder.lume(*command, status=None).out for command in commands) + folder.wake()


@pytest.mark.parametrize("said_in", ["blog", "letters"])
def test_a_conversation_its_entry_and_their_summaries(repo, places, transcript, tmp_path, said_in):
    repo.lume("connect", "claude-code", "--user")
    model = ScriptedModel(repo, tmp_path / "model")
    model.say("Title: The Northwind offer\n- Northwind will pay more.")
    offer = ("2026-04-08T10:00", "user", "Northwind made an offer.")
    transcript("talk", offer, cwd=places[said_in].path)
    repo.lume("import", "claude-code")
    for day in ("08", "09"):
        set_clock(f"2026-04-{day}T15:00")
        places["shop"].write(f"Till {day}", "The till was mended.")
    set_clock("2026-04-14T09:00")
    model.run(ECHO)
    repo.lume("close", "--backfill")

    assert "Northwind" in repo.lume("show", "2026-04-08", "--json").json["summary"]["text"]
    assert "Northwind" not in repo.read("memory/INDEX.md")
    assert places["shop"].lume("show", "2026-W15", "--json").json["summary"]
    for name, folder in places.items():
        assert ("Northwind" in everything(folder)) == (name == said_in), name
    assert "Northwind" in repo.lume("boot").out and len(repo.found("Northwind")) == 3
    for hit in repo.lume("search", "Northwind", "--json").json["hits"]:
        assert "Northwind" in places[said_in].lume("show", hit["id"]).out
        assert "Northwind" not in places["shop"].lume("show", hit["id"], status=None).out


def test_a_search_that_names_a_project_gets_it(repo, places, transcript):
    transcript("talk", ("2026-04-08T10:00", "user", "Use serifs."), cwd=places["blog"].path)
    repo.lume("import", "claude-code")
    assert places["shop"].lume("search", "Serifs", "--json").json["unknown"] == ["Serifs"]
    assert places["blog"].lume("search", "Serifs", "--json").json["unknown"] == []
    [hit] = places["shop"].lume("search", "serifs", "--project", "blog", "--json").json["hits"]
    assert "Use serifs." in places["shop"].lume("show", hit["id"]).out
    refused = places["shop"].lume("show", hit["id"].removesuffix("@blog"), status=1)
    assert hit["id"] in refused.err
    assert Memory(repo.path, project="blog").search("serifs").hits
    assert not Memory(repo.path, project="shop").search("serifs").hits


@pytest.mark.parametrize("project", ["project=blog", ""])
@pytest.mark.parametrize("mark", ["reconstructed=transcript through=0a", "generated=compaction"])
def test_what_release_0_2_0_captured(repo, places, project, mark):
    repo.lume("connect", "claude-code", "--user")
    marker = f"<!-- lume id=0123456789ab session=old {project} {mark} -->"
    entry = f"## 10:00 — Northwind\n{marker}\n\n- [ ] Answer Northwind's offer.\n"
    repo.commit({DAY: entry}, verify=False)
    repo.commit({"memory/INDEX.md": format_index("- 2026-04-08: Northwind")}, verify=False)
    if "reconstructed" in mark:
        summary = "## 2026-04-08\n<!-- lume by=claude hash=0a -->\n\nNorthwind will pay.\n"
        repo.commit({"memory/weekly-journals/2026-W15.md": summary}, verify=False)
    assert "Northwind" in everything(repo)
    assert ("Northwind" in everything(places["blog"])) == bool(project)
    assert "Northwind" not in everything(places["shop"]) + everything(places["letters"])


def test_a_memory_of_one_place_summarises_all_of_it(repo, shop, transcript, tmp_path):
    model = ScriptedModel(repo, tmp_path / "model")
    model.say("Title: The offer\n- Northwind will pay more.")
    transcript("talk", ("2026-04-08T10:00", "user", "An offer."), cwd=shop.path)
    repo.lume("import", "claude-code")
    set_clock("2026-04-14T09:00")
    model.run(ECHO)
    repo.lume("close", "--backfill")
    assert "Northwind" in shop.lume("-C", repo.path, "show", "2026-W15").out


def test_what_a_model_made_of_a_captured_entry(repo, places, transcript, tmp_path):
    """A task and a proposed rule, which the prompts of later days list."""
    repo.lume("connect", "claude-code", "--user")
    blog, shop, model = places["blog"], places["shop"], ScriptedModel(repo, tmp_path / "model")
    repo.set_policy(steps={"propose": True})
    model.say("Title: Pay\n- Always answer Northwind first.\n- [ ] Ring Northwind")
    transcript("talk", ("2026-04-10T10:00", "user", "Northwind made an offer."), cwd=blog.path)
    repo.lume("import", "claude-code")
    words = "Always answer Northwind first."
    rule = json.dumps({"kind": "rule", "entry": 1, "quote": words, "text": words})
    model.run(f"echo '<summary>- Pay [1].</summary><records>{rule}</records>'")
    set_clock("2026-04-11T15:00")
    proposed = shop.lume("propose", "--backfill")
    shop.write("Till", "The till was mended.")
    set_clock("2026-04-12T15:00")

    assert all(words in folder.lume("review", "--all").out for folder in (blog, repo))
    assert "Northwind" not in proposed.out + shop.lume("review", "--all", "--json").out
    assert "Northwind" not in shop.lume("close", "2026-04-11", "--show-prompt").out
    repo.git("config", "lume.summariser", "extractive")
    assert "Ring" not in shop.lume("interrogate", "Northwind").out


def test_a_repo_that_is_gone_keeps_its_name(repo, places, transcript, tmp_path):
    namesake = Scratch.create(tmp_path / "other/blog")
    namesake.commit({"docs/index.md": "Another.\n"})
    for folder in (places["blog"], namesake):
        folder.write("Start")
    transcript("one", ("2026-04-08T10:00", "user", "Use serifs."), cwd=namesake.path)
    transcript("two", ("2026-04-08T11:00", "user", "No serifs."), cwd=f"{namesake.path}/docs")
    shutil.rmtree(namesake.path)
    repo.lume("import", "claude-code")
    assert not places["blog"].found("serifs")
    assert len(repo.found("serifs", "--project", "other-blog")) == 2


@pytest.mark.parametrize("flags", [(), ("--project", "blog")])
def test_a_folder_that_went_unseen_is_its_namesake_only_on_request(
    repo, places, transcript, tmp_path, flags
):
    transcript("one", ("2026-04-08T10:00", "user", "Use serifs."), cwd=tmp_path / "old/blog")
    assert ("old/blog" in repo.lume("import", "claude-code", *flags).err) != bool(flags)
    assert repo.found("serifs") and bool(places["blog"].found("serifs")) == bool(flags)


def test_a_memory_in_a_codes_tree_imports_only_that(shop, transcript, claude_folder, tmp_path):
    shop.lume("init")
    for name, folder in (("own", shop.path), ("other", tmp_path)):
        transcript(name, ("2026-04-08T10:00", "user", f"The {name} offer."), cwd=folder)
    claude_folder(tmp_path).put("memory/pay.md", "Northwind will pay more.\n")
    shop.lume("import", "claude-code")
    assert shop.found("offer") == ["The own offer."]
    assert "Northwind" not in shop.git("log", "--all", "-p").out


def test_auto_memory(repo, places, claude_folder):
    for name in ("blog", "letters"):
        claude_folder(places[name].path).put("memory/northwind.md", "Northwind will pay more.\n")
    repo.lume("import", "claude-code")
    repo.lume("connect", "claude-code", "--user")
    repo.write("Work")
    assert "northwind" not in everything(places["shop"]).lower()
    assert "will pay" not in places["shop"].lume("boot", "--topic", "pay").out
    assert len(places["blog"].found("pay")) == 1 and len(repo.found("pay")) == 2
    for hit in repo.lume("search", "pay", "--json").json["hits"]:
        assert "another place" in places["shop"].lume("show", hit["path"], status=1).err
    [hit] = places["shop"].lume("search", "pay", "--project", "blog", "--json").json["hits"]
    assert "will pay" in places["shop"].lume("show", hit["id"]).out


def test_the_auto_memory_of_a_folder_that_is_no_repo(repo, places, claude_folder):
    saved = {name: claude_folder(places[name].path) for name in ("letters", "other/letters")}
    for name, folder in saved.items():
        folder.put("memory/MEMORY.md", f"- Pay in {name}\n")
    repo.lume("import", "claude-code")
    repo.lume("connect", "claude-code", "--user")
    for name, folder in saved.items():
        assert places[name].found("pay") == [f"- Pay in {name}"]
        assert "Pay" not in places[name].lume("boot").out
        shutil.rmtree(folder.path)
        assert f"- Pay in {name}" in places[name].lume("boot").out


def test_the_memory_tool_and_a_dream(repo):
    marker = "<!-- lume id=0123456789ab session=old project=blog reconstructed=transcript -->"
    copy = "memory/projects/blog/claude-code/northwind.md"
    repo.commit({DAY: f"## 10:00 — Pay\n{marker}\n\nNorthwind.\n", copy: "Pay.\n"}, verify=False)
    for project in ("blog", "shop"):
        tool = LumeMemoryTool(Memory(repo.path, project=project))
        for path in (DAY.removeprefix("memory/"), "projects/blog"):
            seen = tool.call({"command": "view", "path": f"/memories/{path}"})
            assert ("northwind" in seen.lower()) == (project == "blog")
    for query in "abc":
        record(repo.open(), query, [LoggedHit("0123456789ab", 1)])
    assert repo.lume("dream", "--json").json["themes"] == []


def test_claude_codes_notes_are_listed_only_where_it_lacks_them(repo, places, claude_folder):
    shop, saved = places["shop"], claude_folder(places["shop"].path)
    saved.put("memory/MEMORY.md", "# Index\n- [Cents](cents.md): whole\n- [Tax](tax.md): last\n")
    for name in ("cents", "tax", "unlisted"):
        saved.put(f"memory/{name}.md", f"All on {name}.\n")
    repo.lume("import", "claude-code")
    assert "Claude Code's notes" not in shop.lume("boot").out

    (saved / "memory/tax.md").unlink()
    saved.put("memory/MEMORY.md", "- [Cents](cents.md): whole, always\n")
    assert "Tax" in shop.lume("boot").out and "Cents" not in shop.lume("boot").out

    shutil.rmtree(saved.path)
    booted = shop.lume("boot").out
    assert "- [Cents](cents.md): whole\n- [Tax](tax.md): last\n- unlisted.md" in booted
    assert "show memory/projects/shop/claude-code/FILE" in booted
    assert "Cents" not in places["blog"].lume("boot").out + shop.lume("boot", "--shared").out


def test_the_outline_of_a_week_in_several_places_serves_each(repo, places, transcript, tmp_path):
    model = ScriptedModel(repo, tmp_path / "model")
    model.say("Title: The Northwind offer\n- Northwind will pay more.")
    transcript("talk", ("2026-04-08T10:00", "user", "An offer."), cwd=places["blog"].path)
    repo.lume("import", "claude-code")
    places["shop"].write("Till", "The till was mended.")
    repo.lume("init", "--summariser", "extractive")
    set_clock("2026-04-14T09:00")
    repo.lume("close", "--backfill")
    text = places["shop"].lume("show", "2026-W15", "--json").json["summary"]["text"]
    assert "Till" in text and "Northwind" not in text
