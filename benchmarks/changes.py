"""A quarter in which things change: how often do search and boot still give the old value?

    python benchmarks/changes.py FILE [--program GIT-LUME] [--keep DIR]

FILE is TOML, such as `changes/tuning.toml`, whose opening comment gives the format. Its entries are
written by the real command, each from its project's repo, with a close every week. Then each
question is asked there. `--program` measures another installation. `--keep` leaves the repos in
DIR, or asks those it finds.

To measure it with a model, run it with `--keep DIR`, then have `reading.py DIR/memory FOLDER days`
summarise every day, and run it again.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from isolation import isolate


class Event(NamedTuple):
    day: str
    title: str
    body: str
    project: str
    kind: str = "entry"
    states: int | None = None  # The number of the change whose old value it first states.
    corrects: int | None = None


class Workplace(NamedTuple):
    program: list[str]
    folder: Path

    def lume(self, project: str, day: str, *args: str) -> str:
        clock = {"LUME_NOW": f"{day}T12:00:00+00:00", "LUME_REPO": str(self.folder / "memory")}
        command, folder = [*self.program, *args], self.folder / project
        return subprocess.check_output(command, cwd=folder, env=os.environ | clock, text=True)

    def git(self, project: str, *args: str) -> None:
        subprocess.run(["git", "-C", self.folder / project, *args], check=True)

    def record(self, event: Event, corrected: str | None) -> str:
        """Returns the address of what was stored."""
        if event.kind == "card":
            path = f"memory/projects/{event.project}.md"
            card = self.folder / "memory" / path
            card.parent.mkdir(parents=True, exist_ok=True)
            start = card.read_text() if card.exists() else f"# {event.project}\n\n"
            card.write_text(f"{start}- {event.body}\n")
            self.git("memory", "add", path)
            self.git("memory", "commit", "-qm", "Add to a card", f"--date={event.day}T12:00:00Z")
            return f"{path}:{len(start.splitlines()) + 1}"
        if event.kind == "fact":
            command = ["fact", "add", event.body]
        else:
            command = ["write", event.title, "-m", event.body, "--session", event.project]
            command += ["--corrects", corrected] if corrected else []
        return json.loads(self.lume(event.project, event.day, *command, "--json"))["id"]


def events_of(quarter: dict) -> list[Event]:
    events = [Event(*entry, name) for name, some in quarter["everyday"].items() for entry in some]
    for number, change in enumerate(quarter["change"]):
        project, kind = change["project"], change.get("kind", "entry")
        corrects = number if change["corrects"] else None
        events.append(Event(*change["before"], project, kind, states=number))
        events += [Event(*entry, project) for entry in change.get("mentions", ())]
        events.append(Event(*change["after"], project, corrects=corrects))
    return sorted(events, key=lambda event: event.day)


def live_through(place: Workplace, quarter: dict) -> None:
    events = events_of(quarter)
    for name in ("memory", *quarter["everyday"]):
        (place.folder / name).mkdir(parents=True)
        place.git(name, "init", "-q")
        place.git(name, "commit", "-q", "--allow-empty", "-m", f"Start {name}")
    closed = events[0].day
    place.lume("memory", closed, "init", "--timezone", "UTC", "--summariser", "extractive")
    addresses: dict[int, str] = {}
    for event in events:
        if date.fromisoformat(event.day) - date.fromisoformat(closed) >= timedelta(days=7):
            closed = event.day
            place.lume("memory", closed, "close")
        corrected = None if event.corrects is None else addresses[event.corrects]
        address = place.record(event, corrected)
        if event.states is not None:
            addresses[event.states] = address
    place.lume("memory", quarter["asked"], "close")


def value_in(text: str, change: dict) -> str:
    if re.search(change["new"], text, re.IGNORECASE):
        return "new"
    return "old only" if re.search(change["old"], text, re.IGNORECASE) else "neither"


def is_unlabelled(passages: list[str], change: dict) -> bool:
    """Whether one of them gives the rule, old or new, and does not name its project."""
    label = rf"(?i)\b{re.escape(change['project'])}\b"
    return any(value_in(one, change) != "neither" and not re.search(label, one) for one in passages)


def lines_in_context(boot: str) -> list[str]:
    """Each line, after the headings and the list items that it stands under."""
    found: list[str] = []
    above: list[tuple[int, str]] = []
    for line in filter(str.strip, boot.splitlines()):
        depth = len(line) - len(line.lstrip("#")) or 7 + len(line) - len(line.lstrip())
        above = [*(one for one in above if one[0] < depth), (depth, line)]
        found.append(" ".join(text for _, text in above))
    return found


def measure(place: Workplace, quarter: dict) -> None:
    today, projects = quarter["asked"], list(quarter["everyday"])
    boots = {project: place.lume(project, today, "boot") for project in projects}
    # A small quarter fits a whole boot. This is the room that Claude Code's hook has.
    short = {name: place.lume(name, today, "boot", "--max-chars", "9500") for name in projects}
    counts: dict[str, Counter[str]] = {}
    unlabelled: Counter[str] = Counter()
    for change in quarter["change"]:
        project, question = change["project"], change["question"]
        hits = json.loads(place.lume(project, today, "search", question, "--json"))["hits"]
        first = f"{hits[0]['title']} {hits[0]['snippet']}" if hits else ""
        half = "marked to be corrected" if change["corrects"] else "not marked"
        given = {"Search's first hit": first, "Boot": boots[project], "Short boot": short[project]}
        for where, text in given.items():
            value = value_in(text, change)
            counts.setdefault(f"{where}, {half}", Counter())[value] += 1
            if value == "old only":
                print(f"{where}, {half}, is out of date: {question}", file=sys.stderr)
        if change.get("rule"):
            others = [other for other in projects if other != project]
            texts = [boot[other] for other in others for boot in (boots, short)]
            lines = [line for text in texts for line in lines_in_context(text)]
            blocks = place.lume(others[0], today, "search", question).split("\n\n")
            unlabelled.update(
                rules=1, boot=is_unlabelled(lines, change), search=is_unlabelled(blocks, change)
            )
    for name, count in sorted(counts.items()):
        values = ", ".join(f"{value} {count[value]}" for value in ("old only", "new", "neither"))
        print(f"{name}, of {count.total()}: {values}")
    print(
        f"Rules shown unlabelled in another project, of {unlabelled['rules']}: "
        f"boot {unlabelled['boot']:d}, search {unlabelled['search']:d}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("--program", metavar="GIT-LUME")
    parser.add_argument("--keep", type=Path, metavar="DIR")
    args = parser.parse_args()
    quarter = tomllib.loads(args.file.read_text(encoding="utf-8"))
    program = [args.program] if args.program else [sys.executable, "-m", "lume_git"]
    with tempfile.TemporaryDirectory() as home:
        isolate(Path(home))
        place = Workplace(program, (args.keep or Path(home, "work")).resolve())
        if not (place.folder / "memory").exists():
            live_through(place, quarter)
        measure(place, quarter)


if __name__ == "__main__":
    main()
