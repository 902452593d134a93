"""Imports a gigabyte of made-up transcripts, and prints the time, the peak memory, and how much
slower a warm search is afterwards.

    python benchmarks/import_memory.py [MEGABYTES [HARNESS]]

Each harness gets the whole amount in turn. Half is in one transcript, which has a row of 100 MB;
the other half is in a thousand sessions, over 200 days and five projects.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from uuid import uuid4

from isolation import isolate

SESSIONS, DAYS, PROJECTS = 1000, 200, 5
START = datetime.now(UTC).replace(hour=9) - timedelta(days=DAYS + 30)
QUESTIONS = ("which case rounds to whole cents", "case 4711 of ticket 0", "the harbour ferry")
OUTPUT = "src/cart.py:12: total = round(price * count)\n" * 200


def claude_row(folder, at, role, text):
    content = [{"type": "tool_result", "content": text}] if role == "tool" else text
    kind = "assistant" if role == "assistant" else "user"
    row = {"type": kind, "uuid": str(uuid4()), "timestamp": at, "cwd": folder}
    return {**row, "message": {"content": content}}


def codex_row(folder, at, role, text):
    kind = {"user": "UserMessage", "assistant": "AgentMessage", "tool": "CommandExecution"}[role]
    item = {"type": kind, "content": [{"text": text}]}
    return {"type": "event_msg", "timestamp": at, "payload": {"item": item}}


def rows(harness, home, number, is_huge):
    folder = str(home / f"project-{number % PROJECTS}")
    row = codex_row if harness == "codex" else claude_row
    if harness == "codex":
        yield {"type": "session_meta", "payload": {"id": f"s{number}", "cwd": folder}}
    for turn in count():
        at = (START + timedelta(days=number % DAYS, seconds=number + turn * 10)).isoformat()
        yield row(folder, at, "user", f"Look at case {turn} of ticket {number}. " * 20)
        yield row(folder, at, "tool", "x" * 100_000_000 if is_huge and turn == 1 else OUTPUT)
        yield row(folder, at, "assistant", f"Case {turn} rounds to whole cents. " * 40)


def fill(harness, home, size):
    folder = home / (".codex/sessions" if harness == "codex" else ".claude/projects/all")
    folder.mkdir(parents=True)
    for number, share in enumerate([size // 2, *[size // 2 // SESSIONS] * SESSIONS]):
        with open(folder / f"rollout-s{number}.jsonl", "w") as file:
            for row in rows(harness, home, number, is_huge=number == 0):
                file.write(json.dumps(row) + "\n")
                if file.tell() >= share:
                    break
    return folder


def measured(memory, *args):
    """`time` starts the command, since a child of this process would inherit its peak."""
    started = time.monotonic()
    command = ("/usr/bin/time", "-f", "%M %U %S", "git", "lume", *args)
    done = subprocess.run(command, cwd=memory, capture_output=True, text=True, check=True)
    peak, user, system = map(float, done.stderr.splitlines()[-1].split())
    took = f"{time.monotonic() - started:.0f} s, {user + system:.0f} s of processor time"
    return f"{peak / 1024:.0f} MB, {took}: {done.stdout.splitlines()[0]}"


def search_seconds(memory, question):
    """Processor time, at best of five."""
    times = []
    for _ in range(5):
        before = sum(os.times()[2:4])
        command = ("git", "lume", "search", question)
        subprocess.run(command, cwd=memory, capture_output=True, check=True)
        times.append(sum(os.times()[2:4]) - before)
    return min(times)


def main(megabytes="1024", *harnesses):
    for harness in harnesses or ("claude-code", "codex"):
        with tempfile.TemporaryDirectory() as name:
            home = Path(name)
            isolate(home)
            for repo in ("memory", *(f"project-{number}" for number in range(PROJECTS))):
                subprocess.run(("git", "init", "-q", home / repo), check=True)
            measured(home / "memory", "init")
            measured(home / "memory", "write", "Ferry", "-m", "It leaves the harbour at nine.")
            before = {one: search_seconds(home / "memory", one) for one in QUESTIONS}
            folder = fill(harness, home, int(megabytes) << 20)
            size = sum(map(os.path.getsize, folder.iterdir())) >> 20
            for run in ("first", "again"):
                print(f"{harness}, {size} MB, {run}:", measured(home / "memory", "import", harness))
            kept = (home / "memory/.git/lume/conversations").rglob("*.*")
            print(f"kept, with the index: {sum(map(os.path.getsize, kept)) >> 20} MB")
            for question, seconds in before.items():
                ratio = search_seconds(home / "memory", question) / seconds
                print(f"search {question!r}: {ratio:.2f} times {seconds:.2f} s", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
