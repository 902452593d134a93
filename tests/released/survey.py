"""Prints the public interface of the lume-git that this interpreter has, a line for each part.

Run it with a release's Python, in an empty folder and with a temporary HOME, to make that
release's `interface.txt`. Every later version must print all of those lines too.
"""

import argparse
import asyncio
import inspect
import io
import json
import os
import shlex
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from lume_git import Memory, errors
from lume_git.agents.mcp_server import build_server
from lume_git.agents.memory_tool import LumeMemoryTool
from lume_git.cli.main import execute
from lume_git.cli.parser import full_parser

DAY = "memory/daily-journals/2026-04-11.md"
# `$` runs in a shell, `@` sets the clock, and the rest are commands, which get `--json`.
# `+` runs in a shell too, and has no number, so that the steps keep those of the first release.
TOUR = f"""
@ 2026-04-11T14:05
status
$ git init -q . && git init -q --bare ../remote.git
init --timezone UTC --remote ../remote.git
write Queue -m "We decided to keep Postgres. From now on, never deploy on a Friday." --session a
write Tea -m "From now on, always brew green tea for two minutes." --session b
write Empty -m ""
write Key -m "ghp_{"a1B2c3" * 6}"
fact add "The API is on port 8080."
fact supersede f-missing "The API is on port 8443."
fact list --all
+ printf -- '- Deploy daily.\\n- Tag by hand.\\n- Merge freely.\\n' >MEMORY.md
+ git add MEMORY.md && git commit -qm memory
+ git lume write Deploys -m "Never deploy on a Friday." --corrects MEMORY.md:1 --session a
propose
review --list
approve PROPOSAL
approve PROPOSAL --undo
reject PROPOSAL --reason no
interrogate deploy
interrogate deploy --skip
search Postgres
search "keep Postgres"
search "Postgres Friday"
search ""
dream
boot --max-tokens 150
boot --max-tokens 1
@ 2026-04-13T12:00
close --dry-run
close --show-prompt
close-day 2026-04-11
close-week
close-month 2026-04
close-quarter
close nonsense
show 2026-04-11 --blame
show 2026-W15 --sources
show nothing
$ echo '## 09:00 — Other' >{DAY} && git add -A
check
restore --dry-run
restore
$ git rm -q {DAY} && git commit -qm drop --no-verify
verify
doctor
restore --history --dry-run
restore --history
$ sed -i.old s/Postgres/SQLite/ {DAY} && rm {DAY}.old && git add -A
allow --reason typo
$ git commit -qm typo
redact --text "green tea"
compress 2026-04-11
compress 2026-04-11 --undo
sync
sync --timeout 0
status
view
schedule --system cron
schedule --run tick
connect claude-code
connect mcp
connect agents-md
connect openclaw
connect claude-code --remove
completion bash
help
help write
--version
$ git config lume.summariser command && git config lume.command false
close 2026-04-11 --redo
$ git config lume.summariser extractive && git remote set-url origin ../gone.git
sync
$ git remote set-url origin ../remote.git
uninstall
+ {shlex.quote(sys.executable)} -m lume_git connect claude-code
"""


# An argument that takes more now still takes what it took before.
ALSO_TAKES = {"*": ("+", "?", None), "+": (None,)}


def flags(parser, name):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command, inner in action.choices.items():
                yield from flags(inner, f"{name} {command}")
            continue
        for flag in action.option_strings or [f"<{action.metavar or action.dest}>"]:
            for count in (action.nargs, *ALSO_TAKES.get(action.nargs, ())):
                yield f"flag: {name} {flag} takes {count}"
            yield from (f"flag: {name} {flag} {choice}" for choice in action.choices or ())


def keys(value, path):
    """Each key of a JSON value, however deep, with the type of what it holds."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from keys(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from keys(inner, f"{path}[]")
    elif value is not None:
        yield f"{path} is {type(value).__name__}"


def tour():
    proposal = ""
    number = 0
    for line in TOUR.strip().split("\n"):
        number += line[0] != "+"
        if line[0] == "@":
            os.environ["LUME_NOW"] = f"{line[2:]}+00:00"
        elif line[0] in "$+":
            subprocess.run(line[2:], shell=True, check=True, capture_output=True)
        else:
            out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(2))
            with redirect_stdout(out), redirect_stderr(err):
                status = execute([*shlex.split(line.replace("PROPOSAL", proposal)), "--json"])
            answer = json.loads(out.detach().getvalue())
            if line == "propose":
                proposal = answer["proposals"][0]["id"]
            step = f"step {number} ({line.split()[0]})"
            yield f"status: {step} exits {status}"
            yield from keys(answer, f"json: {step} ")


def attributes(value, path, depth=3):
    """The public fields and methods of a result, and of the results in it."""
    if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        for item in value:
            yield from attributes(item, f"{path}[]", depth)
    elif depth and type(value).__module__.startswith("lume_git"):
        for name in set(dir(value)) - set(dir(tuple)):
            if not name.startswith("_"):
                yield f"{path}.{name}"
                yield from attributes(getattr(value, name), f"{path}.{name}", depth - 1)
        for place, name in enumerate(getattr(value, "_fields", ())):
            yield f"{path}[{place}] is {name}"


def library():
    for owner in (Memory, LumeMemoryTool):
        for name, function in vars(owner).items():
            if inspect.isfunction(function) and (name == "__init__" or name[0] != "_"):
                for place, given in enumerate(inspect.signature(function).parameters.values()):
                    where = "by name" if given.kind == given.KEYWORD_ONLY else f"at {place}"
                    default = "" if given.default is given.empty else f"={given.default!r}"
                    yield f"python: {owner.__name__}.{name} takes {given.name}{default} {where}"
    for name, kind in vars(errors).items():
        if isinstance(kind, type) and issubclass(kind, errors.LumeError):
            yield f"python: {name} has status {kind.status} and says {kind('it; all')}"
    memory = Memory(".", session="python")
    results = {"write": memory.write("Rule", "From now on, always sign the release tags.")}
    memory.write("Tags", "Sign the release tags.", corrects=["MEMORY.md:2"])
    results["add_fact"] = memory.add_fact("Dana signs releases.")
    results["propose"] = memory.propose()
    results["interrogate"] = step = memory.interrogate("release")
    results["answer"] = memory.answer("release", step.question.id, "yes")
    results["retract_fact"] = memory.retract_fact(memory.add_fact("Tea is black.").id, "wrong")
    os.environ["LUME_NOW"] = "2026-04-14T12:00+00:00"
    results["close"] = memory.close()
    results |= {"boot": memory.boot(max_tokens=150), "search": memory.search("release")}
    results |= {"show": memory.show("2026-04-13"), "facts": memory.facts()}
    results |= {"sync": memory.sync(), "verify": memory.verify()}
    for name, result in results.items():
        yield from attributes(result, f"python: {name}()", depth=2)
    yield from keys(memory.status(), "python: status()")
    server = build_server(memory)
    for tool in asyncio.run(server.list_tools()):
        required = tool.input_schema.get("required", [])
        yield f"mcp: {tool.name} requires {required}"
        yield from (f"mcp: {tool.name} takes {name}" for name in tool.input_schema["properties"])
    calls = {
        "write": {"title": "Rule", "body": "Never merge on red.", "corrects": ["MEMORY.md:3"]},
        "add_fact": {"text": "Omar merges."},
        "search": {"query": "merge"},
        "propose": {},
        "interrogate": {"topic": "merge"},
    }
    for name, given in calls.items():
        answer = asyncio.run(server.call_tool(name, given)).structured_content
        yield from keys(answer, f"mcp: {name} ")


def main():
    Path("memory-repo").mkdir()
    os.chdir("memory-repo")
    lines = {*flags(full_parser(), "git lume"), *tour(), *library()}
    sys.stdout.write("".join(f"{line}\n" for line in sorted(lines)))


if __name__ == "__main__":
    main()
