"""A team's first hundred days, timed against its first ten. The figures are processor seconds.

    python benchmarks/team.py [--rounds 5] [--keep DIR]

Each day has 30 sessions with two entries each, in 20 projects, and 20 facts, five corrections and a
redaction. For the last row each day adds 40 open boxes, and a quarter of them are ticked later.
`--keep` reuses the repos between runs.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, time, timedelta
from itertools import count
from pathlib import Path
from statistics import median

import decade
from isolation import isolate

from lume_git.journal.compose import compose
from lume_git.journal.corrections import format_targets
from lume_git.journal.days import DayEntry
from lume_git.journal.facts import fact_record, scope
from lume_git.journal.redaction import Redaction, string_marks
from lume_git.journal.waivers import Waiver

PROJECTS = [f"service{number}" for number in range(20)]
CLONES = 12
numbers = count()


class TeamHistory(decade.History):
    def __init__(self, days):
        super().__init__(days)
        self._earlier, self._logs = [], {"facts": "", "waivers": ""}

    def _notes(self):
        text = self._prose.text
        notes = {path: note for path, note in super()._notes().items() if "/" not in path}
        notes |= {f"memory/projects/{name}.md": f"# {name}\n\n{text(200)}\n" for name in PROJECTS}
        topics = range(3 * len(self._days) - len(PROJECTS))
        return notes | {f"memory/topics/{n}.md": f"# Topic {n}\n\n{text(300)}\n" for n in topics}

    def _written(self, day):
        dice, text, entries = self._prose.random, self._prose.text, []
        for number, minute in enumerate(sorted(dice.sample(range(8 * 60, 21 * 60), 60))):
            at = datetime.combine(day, time(*divmod(minute, 60)), UTC)
            name, session = dice.randbytes(6).hex(), f"{day:%j}-{number // 2}"
            marker = {"id": name, "session": session, "at": at.isoformat()}
            marker |= {"project": dice.choice(PROJECTS), "author": f"Writer {number % 8}"}
            if number % 12 == 11:
                marker["corrects"] = format_targets([dice.choice(self._earlier).as_target()])
            box = {0: "[ ]", 10: "[ ]", 5: "[x]"}.get(number % 20)
            body = text(dice.randint(36, 96)) + (f"\n\n- {box} {text(12)}" if box else "")
            entry = compose(f"{at:%H:%M} — {self._prose.title()}", marker, body)
            entries.append(DayEntry(name, day, self._layout.shard(day, session), entry, at))
            self._earlier.append(entries[-1])
        return entries

    def _close(self, day, entries):
        at = datetime.combine(day, time(22), UTC)
        for _ in range(4):
            yield at, "add facts", self._log("facts", "".join(self._fact(at) for _ in range(5)))
        waiver = Waiver(at, "Writer 0", "private", wrote=(), redaction=self._redaction(day))
        yield at, "redact", self._log("waivers", waiver.as_line())
        yield from super()._close(day, entries)

    def _log(self, name, lines):
        self._logs[name] += lines
        return {f"memory/{name}.jsonl": self._logs[name]}

    def _fact(self, at):
        dice = self._prose.random
        fields = {"text": self._prose.text(12), "reason": scope(dice.choice(PROJECTS))}
        fields |= {"priority": dice.choice(("high", "medium", "low")), "confidence": "inferred"}
        return json.dumps(fact_record("add", at, str(dice.random()), source="s", **fields)) + "\n"

    def _redaction(self, day):
        """By turns of a string and of an entry. The memory holds the text of neither."""
        marks = [self._prose.random.randbytes(10).hex() for _ in range(3)]
        if day.day % 2:
            return Redaction(string_marks([marks[0]]), tuple(marks[1:]))
        said = [f"Secretly, {self._prose.text(12)}" for _ in range(5)]
        quotes = [*said, *(sentence[:-1] for sentence in said), " ".join(said)]
        return Redaction(string_marks(quotes), (marks[0],), str(day), marks[1], (marks[2],))


def seconds(repo, *command, stdin=""):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    words = ["git", "-C", repo, *map(str, command)]
    subprocess.run(words, check=True, input=stdin, text=True, **quiet)
    return used() - before


def clone(hub, path):
    seconds(hub, "clone", "-q", ".", path)
    seconds(path, "lume", "init", "--summariser", "extractive")
    return path


def add_fact(repo):
    return seconds(repo, "lume", "fact", "add", f"Locker {next(numbers)} is free.")


def sync(ours, theirs):
    """Each side has two new facts, so there is a merge."""
    for repo in (ours, ours, theirs, theirs):
        add_fact(repo)
    seconds(theirs, "lume", "sync")
    return seconds(ours, "lume", "sync")


def sync_from_behind(source, folder):
    """A clone that lacks the last three days, and has a fact of its own."""
    hub, cut = folder / "hub.git", datetime.fromisoformat(decade.NOW) - timedelta(days=3)
    log = ["git", "rev-list", "-1", f"--before={cut}", "main"]
    seconds(source, "clone", "-q", "--bare", ".", hub)
    seconds(hub, "branch", "-f", "main", subprocess.check_output(log, cwd=source, text=True)[:-1])
    behind = clone(hub, folder / "behind")
    seconds(behind, "lume", "sync")
    boot(behind)
    seconds(source, "push", "-q", hub, "main")
    add_fact(behind)
    return seconds(behind, "lume", "sync")


def boot(repo):
    return seconds(repo, "lume", "boot", "--project", PROJECTS[0])


def first_verify(repo):
    shutil.rmtree(repo / ".git/lume/cache")
    return seconds(repo, "lume", "verify")


def add_boxes(repo, count):
    for box, step in (("[ ]", 1), ("[x]", 4)):
        body = "".join(f"- {box} Count the stock of shelf {n}\n" for n in range(0, count, step))
        seconds(repo, "lume", "write", "Stock", "--project", PROJECTS[0], stdin=body)


def measure(sources, folder, rounds):
    """Each work's time in each memory. They take turns, so that a busy moment hits both alike."""
    ours, theirs = {}, {}
    for days, source in sources.items():
        hub = folder / f"hub-{days}.git"
        seconds(source, "clone", "-q", "--bare", ".", hub)
        ours[days] = clone(hub, folder / f"ours-{days}")
        theirs[days] = clone(hub, folder / f"theirs-{days}")

    def medians(job):
        times = [[job(days) for days in sources] for _ in range(rounds + 1)][1:]
        return list(map(median, zip(*times, strict=True)))

    yield "`boot`", medians(lambda days: boot(ours[days]))
    yield "`fact add`", medians(lambda days: add_fact(ours[days]))
    yield "`sync`", medians(lambda days: sync(ours[days], theirs[days]))
    behind = [sync_from_behind(sources[days], folder / f"behind-{days}") for days in sources]
    yield "`sync`, three days behind", behind
    yield "A first `verify`", medians(lambda days: first_verify(ours[days]))
    for days in sources:
        add_boxes(ours[days], 40 * days)
    yield "`boot`, with more boxes", medians(lambda days: boot(ours[days]))


def landed_at_once(source, folder):
    hub = folder / "hub.git"
    seconds(source, "clone", "-q", "--bare", ".", hub)
    clones = [clone(hub, folder / str(number)) for number in range(CLONES)]
    for repo in clones:
        add_fact(repo)

    def lands(repo):
        return not subprocess.run(["git", "lume", "sync"], cwd=repo, capture_output=True).returncode

    with ThreadPoolExecutor(CLONES) as pool:
        return sum(pool.map(lands, clones))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--keep", type=Path, metavar="DIR")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        isolate(scratch)
        os.environ["LUME_NOW"] = decade.NOW
        sources = {days: (options.keep or scratch) / f"days-{days}" for days in (10, 100)}
        for days, source in sources.items():
            if not source.exists():
                decade.save(source, TeamHistory(days))
        print("| Work | 10 days | 100 days | Ratio |\n|---|---|---|---|")
        for work, (tenth, whole) in measure(sources, scratch, options.rounds):
            print(f"| {work} | {tenth:.2f} | {whole:.2f} | {whole / tenth:.1f} |")
        landed = landed_at_once(sources[10], scratch / "race")
        print(f"\nOf {CLONES} clones that synced at once, {landed} landed.")


if __name__ == "__main__":
    main()
