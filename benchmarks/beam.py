"""Whether search finds what a user said, after an import of BEAM's conversations with no model.

    python benchmarks/beam.py FOLDER [FIRST LAST]

FOLDER is `chats/500K` of BEAM (Tavakoli et al., 2025), which is no part of this project. Each chat
becomes a memory, and each of its batches a session of Claude Code on the batch's date.

A question counts if it asks to extract information or for an updated value, and its rubric's values
all stand word for word in what the user said. It is found if the first five snippets hold them all.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from isolation import isolate

KINDS = ("information_extraction", "knowledge_update")


def plain(text):
    return " ".join(text.casefold().split())


def write_transcripts(batches, folder, cwd):
    """Gives all that the user said."""
    folder.mkdir(parents=True)
    said, at = [], datetime(2024, 1, 1, tzinfo=UTC)
    for number, batch in enumerate(batches):
        rows = []
        for message in (message for turn in batch["turns"] for message in turn):
            if anchor := message.get("time_anchor"):
                at = datetime.strptime(anchor, "%B-%d-%Y").replace(hour=9, tzinfo=UTC)
            at += timedelta(minutes=1)
            text = re.sub(r"\s*->->.*\Z", "", message["content"])  # The generator's own index.
            said += [text] if message["role"] == "user" else []
            row = {"type": message["role"], "timestamp": at.isoformat(), "cwd": str(cwd)}
            rows.append(json.dumps({**row, "message": {"content": text}}) + "\n")
        (folder / f"batch-{number}.jsonl").write_text("".join(rows))
    return plain("\n".join(said))


def questions(chat, said):
    probes = json.loads((chat / "probing_questions/probing_questions.json").read_text())
    for kind in KINDS:
        for probe in probes[kind]:
            values = [plain(line.partition(": ")[2]) for line in probe["rubric"]]
            if all(value and value in said for value in values):
                yield kind, " ".join(probe["question"].split()), values


def lume(memory, *args, stdin=""):
    command = ("git", "lume", *args)
    done = subprocess.run(command, cwd=memory, input=stdin, capture_output=True, text=True)
    done.check_returncode()
    return done.stdout


def main(folder, first="1", last="35"):
    asked, found, partly = Counter(), Counter(), 0
    for number in range(int(first), int(last) + 1):
        with tempfile.TemporaryDirectory() as name:
            home, chat = Path(name), Path(folder) / str(number)
            isolate(home)
            subprocess.run(("git", "init", "-q", memory := home / "memory"), check=True)
            lume(memory, "init", "--timezone", "UTC")
            batches = json.loads((chat / "chat.json").read_text())
            said = write_transcripts(batches, home / ".claude/projects/chat", memory)
            lume(memory, "import", "claude-code")
            probes = list(questions(chat, said))
            lines = "".join(f"{question}\n" for _, question, _ in probes)
            answers = lume(memory, "search", "--batch", "-n", "5", stdin=lines).split("\n")
        for (kind, _, values), answer in zip(probes, answers, strict=False):
            shown = plain(" ".join(hit["snippet"] for hit in json.loads(answer)["hits"]))
            asked[kind] += 1
            found[kind] += all(value in shown for value in values)
            partly += any(value in shown for value in values)
    for kind in KINDS:
        print(f"{kind}: {found[kind]} of {asked[kind]}")
    print(f"all: {found.total()} of {asked.total()}, {found.total() / asked.total():.0%}")
    print(f"with at least one of their values: {partly}")


if __name__ == "__main__":
    main(*sys.argv[1:])
