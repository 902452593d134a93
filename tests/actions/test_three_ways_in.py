"""The command line, `Memory` and MCP give the same answers, and leave the same memory behind."""

import asyncio
import json
import re
import shutil

import pytest
from mcp import Client
from scratch import TOKEN, Scratch, set_clock
from snapshots import run_once

from lume_git import Memory
from lume_git.agents.mcp_server import build_server
from lume_git.errors import LumeError
from lume_git.recall.show import as_markdown

RULE = "Never deploy on a Friday."


class Ways:
    """Three copies of one memory, each reached by another way."""

    def __init__(self, repo):
        shutil.copytree(repo.path, repo.path.with_name("python"), symlinks=True)
        shutil.copytree(repo.path, repo.path.with_name("mcp"), symlinks=True)
        self.copies = [repo, *(Scratch(repo.path.with_name(name)) for name in ("python", "mcp"))]
        self.python, self._served = (Memory(one.path, session="s") for one in self.copies[1:])

    def cli(self, *args, status=0):
        return self.copies[0].lume(*args, "--json", status=status, env={"LUME_SESSION": "s"}).json

    def mcp(self, tool, **arguments):
        async def call():
            async with Client(build_server(self._served)) as client:
                return await client.call_tool(tool, arguments)

        result = asyncio.run(call())
        return result.structured_content or result.content[0].text

    def agree(self, *answers):
        first, *others = map(comparable, answers)
        assert others == [first] * len(others)
        first, *others = (comparable(one.committed_text()) for one in self.copies[: len(answers)])
        assert others == [first] * len(others)
        return answers[0]


def comparable(answer):
    """Without what differs by design: the ids of facts are random."""
    return re.sub(r"f-[0-9a-f]{12}", "f-ID", json.dumps(answer, sort_keys=True, default=str))


@pytest.fixture
@run_once
def written(either):
    either.lume("fact", "add", "The printer is on the third floor.", "--priority", "low")
    either.write("Deploys", RULE, at="2026-04-30T10:00")
    either.write("Hosting", "We decided to host Atlas in Frankfurt.", at="2026-05-01T10:00")
    return either


@pytest.fixture
def ways(written, monkeypatch):
    monkeypatch.chdir(written.path.parent)  # No project.
    return Ways(written)


def test_write(ways):
    answer = ways.agree(
        ways.cli("write", "Tea", "-m", "茶"),
        ways.python.write("Tea", "茶")._asdict(),
        ways.mcp("write", title="Tea", body="茶"),
    )
    assert answer["committed"]


def test_a_refusal(ways):
    with pytest.raises(LumeError) as refused:
        ways.python.write("Key", TOKEN)
    assert ways.cli("write", "Key", "-m", TOKEN, status=1)["error"] == str(refused.value)
    assert ways.mcp("write", title="Key", body=TOKEN).endswith(str(refused.value))


def test_boot(ways):
    text = ways.agree(
        ways.cli("boot", "--max-tokens", 900)["text"],
        ways.python.boot(max_tokens=900).text,
        ways.mcp("boot", max_tokens=900),
    )
    assert "Frankfurt" in text


def test_search(ways):
    answer = ways.agree(
        ways.cli("search", "deploy", "--until", "2026-04"),
        ways.python.search("deploy", until="2026-04").as_json(),
        ways.mcp("search", query="deploy", until="2026-04"),
    )
    assert [hit["title"] for hit in answer["hits"]] == ["Deploys"]


def test_show(ways):
    ways.agree(ways.cli("show", "yesterday"), ways.python.show("yesterday").as_json())
    text = ways.agree(
        ways.copies[0].lume("show", "yesterday").out.rstrip(),
        as_markdown(ways.python.show("yesterday")),
        ways.mcp("show", address="yesterday"),
    )
    assert RULE in text


def test_facts(ways):
    added = ways.agree(
        ways.cli("fact", "add", "Tea is green.", "--priority", "high"),
        ways.python.add_fact("Tea is green.", priority="high").as_json(),
        ways.mcp("add_fact", text="Tea is green.", priority="high"),
    )
    listed = ways.cli("fact", "list")["facts"]
    for fact in listed:
        del fact["strength"]
    ways.agree(listed, [fact.as_json() for fact in ways.python.facts()])
    ways.agree(
        ways.cli("fact", "retract", added["id"], "--reason", "black"),
        ways.python.retract_fact(ways.python.facts()[-1].id, "black").as_json(),
    )


def test_propose_also_asks_to_archive_what_has_faded(ways):
    answer = ways.agree(ways.cli("propose"), ways.python.propose().as_json(), ways.mcp("propose"))
    assert [one["kind"] for one in answer["proposals"]] == ["archive"]


def test_propose_a_rule(ways):
    answer = ways.agree(
        ways.cli("propose", RULE, "--project", "shop"),
        ways.python.propose(RULE, project="shop").as_json(),
        ways.mcp("propose", text=RULE, project="shop"),
    )
    assert [(one["text"], one["project"]) for one in answer["proposals"]] == [(RULE, "shop")]


def test_a_reply_is_handed_in(ways, tmp_path):
    (prompt,) = ways.cli("close", "yesterday", "--show-prompt")["prompts"]
    ways.agree(
        prompt, ways.python.show_prompt("yesterday"), ways.mcp("show_prompt", period="yesterday")
    )
    reply = "<summary>I ruled out Fridays. [1]</summary>"
    (tmp_path / "reply").write_text(reply)
    answer = ways.agree(
        ways.cli("close", "yesterday", "--reply", tmp_path / "reply")["closed"],
        ways.python.close("yesterday", reply=reply).as_json()["closed"],
        ways.mcp("close", period="yesterday", reply=reply)["closed"],
    )
    assert [one["by"] for one in answer] == ["agent"]


def test_interrogate(ways):
    question = ways.agree(
        ways.cli("interrogate", "Atlas"),
        ways.python.interrogate("Atlas").as_json(),
        ways.mcp("interrogate", topic="Atlas"),
    )["question"]["id"]
    answer = ways.agree(
        ways.cli("interrogate", "Atlas", "--accept", "--question", question),
        ways.python.answer("Atlas", question, "yes").as_json(),
        ways.mcp("interrogate", topic="Atlas", question_id=question, answer="yes"),
    )
    assert "Frankfurt" in answer["stored"]["text"]


def test_what_mcp_does_not_serve(ways):
    set_clock("2026-05-04T10:00")
    assert ways.agree(ways.cli("close"), ways.python.close().as_json())["closed"]
    ways.agree(ways.cli("sync"), ways.python.sync().as_json())
    ways.agree(ways.cli("status"), ways.python.status())
    assert ways.cli("verify")["commits"] == ways.python.verify().commits


def test_verify_tells_python_of_uncommitted_losses_and_unread_folders(repo):
    repo.commit({f"diary/2026-04-0{day}.md": "## Tea\n" for day in (7, 8)})
    (repo / repo.write("Gone")["path"]).unlink()
    printed, result = repo.lume("verify", "--json").json, Memory(repo.path).verify()
    assert printed["uncommitted"] == [finding.as_json() for finding in result.uncommitted] != []
    assert printed["left_out"] == result.survey.as_json()["left_out"] != []


def test_a_rung_that_is_not_kept_is_refused_alike(repo):
    repo.set_policy(rungs=["week"])
    with pytest.raises(LumeError) as refused:
        Memory(repo.path).close("2026-03")
    assert repo.lume("close", "2026-03", "--json", status=2).json["error"] == str(refused.value)
