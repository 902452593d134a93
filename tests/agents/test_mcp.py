import asyncio
import json
import os

import pytest
from mcp import Client, StdioServerParameters
from scratch import TOKEN


@pytest.mark.long
def test_the_real_client_drives_the_printed_configuration(repo, tmp_path):
    server = json.loads(repo.lume("connect", "mcp").out)["mcpServers"]["lume"]
    env = {**os.environ, "PATH": os.defpath + ":/usr/local/bin"}

    async def converse():
        async with Client(StdioServerParameters(**server, env=env, cwd=tmp_path)) as client:

            async def call(tool, fails=False, **given):
                result = await client.call_tool(tool, given)
                assert bool(result.is_error) == fails, result
                return result.structured_content or result.content[0].text

            names = {tool.name for tool in (await client.list_tools()).tools}
            assert names == {
                *("boot", "write", "search", "show", "add_fact", "propose", "interrogate"),
                *("show_prompt", "close"),
            }
            rule = "Rule: never deploy on Fridays."
            written, other = await asyncio.gather(
                call("write", title="Deploys", body=rule), call("write", title="Tea", body="茶")
            )
            assert "/mcp-" in written["path"] and written["path"] == other["path"]
            assert (await call("search", query="Fridays"))["hits"][0]["id"] == written["id"]
            assert rule in await call("show", address=written["id"])
            assert (await call("add_fact", text="Deploys go out by Argo."))["new"]
            assert "Argo" in await call("boot")
            assert "Fridays" in json.dumps((await call("propose", text=rule))["proposals"])

            question = (await call("interrogate", topic="deploys"))["question"]
            answer = {"topic": "deploys", "answer": "We ship from the main branch on Tuesdays."}
            assert "question_id" in await call("interrogate", fails=True, **answer)
            assert (await call("interrogate", question_id=question["id"], **answer))["stored"]

            assert "credential" in await call("write", fails=True, title="Key", body=TOKEN)
            assert "address" in await call("show", fails=True, address="nothing")

    asyncio.run(converse())
    assert repo.is_clean() and "on Tuesdays" in repo.committed_text()
    repo.lume("verify")
