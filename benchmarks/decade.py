"""Years of made-up memory, with the history that lume itself would have written.

    python benchmarks/decade.py PATH [YEARS]

Ten years are 3,650 days, about 36 MB and 50,000 commits: one for each entry, each merge of a day's
shards and each summary. The last day is still open, so read the repo with LUME_NOW set to `NOW`.
The text is random words with a natural spread of frequencies, the same on every run. Hooks are
not installed: `git lume init` does that.
"""

import random
import subprocess
import sys
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import accumulate, product
from pathlib import Path

from lume_git.config import RUNGS, parse_config
from lume_git.journal.compose import compose
from lume_git.journal.days import DayEntry, source_hash
from lume_git.journal.layouts import Layout
from lume_git.journal.markers import digest
from lume_git.journal.merge import append
from lume_git.journal.periods import Period

NOW = "2026-04-11T22:00:00+00:00"
LAST_DAY = date(2026, 4, 11)
PROJECTS = ("billing", "gateway", "ledger", "mobile")
_SESSIONS = ("main", "review", "night")
_SUMMARY_WORDS = {"day": 330, "week": 560, "month": 900, "quarter": 560}
_SMALL = "the to a and of we in it that for was on with is so after not but because when"
_COMMON = """
    deploy test cache queue build error review release database index query timeout retry worker
    schema migration backup alert latency memory branch config token client server request invoice
    customer report budget meeting decided fixed found moved added removed failed passed measured
    agreed staging production replica pool cursor lock certificate webhook dashboard rollback
"""


class _Prose:
    def __init__(self) -> None:
        self.random = random.Random(0)
        syllables = [a + b for a, b in product("bdfgklmnprstvz", "aeiou")]
        rare = ["".join(self.random.choices(syllables, k=3 + n % 2)) for n in range(30_000)]
        vocabulary = [*_SMALL.split(), *_COMMON.split(), *rare]
        zipf = list(accumulate(1 / rank**1.1 for rank in range(2, len(vocabulary) + 2)))
        words = self.random.choices(vocabulary, cum_weights=zipf, k=600_000)
        self._sentences = [
            " ".join(words[n : n + 12]).capitalize() + "." for n in range(0, len(words), 12)
        ]

    def title(self) -> str:
        return " ".join(self.random.sample(_COMMON.split(), 3)).capitalize()

    def text(self, words: int) -> str:
        sentences = self.random.choices(self._sentences, k=words // 12)
        return "\n\n".join(" ".join(sentences[n : n + 6]) for n in range(0, len(sentences), 6))


def build(path: str | Path, years: float = 10) -> None:
    """Make the repo at `path`, with its work tree checked out."""
    git = ["git", "-C", str(path)]
    subprocess.run(["git", "init", "-q", "-b", "main", str(path)], check=True)
    importing = [*git, "-c", "core.compression=1", "fast-import", "--quiet"]
    with subprocess.Popen(importing, stdin=subprocess.PIPE) as importer:
        importer.stdin.writelines(_History(round(365 * years)).commits())
    if importer.returncode:
        raise subprocess.CalledProcessError(importer.returncode, importing)
    subprocess.run([*git, "checkout", "-q", "-f", "main"], check=True)


class _History:
    def __init__(self, days: int) -> None:
        self._days = [LAST_DAY - timedelta(days=n) for n in reversed(range(days))]
        self._policy = f'format = 1\nlayout = "lume"\ntimezone = "UTC"\nsince = {self._days[0]}\n'
        self._layout = Layout(parse_config(self._policy.encode()))
        self._prose = _Prose()
        self._hashes: dict[date, str] = {}
        self._summary_files: dict[str, str] = {}

    def commits(self) -> Iterator[bytes]:
        start = datetime.combine(self._days[0], time(4), UTC)
        yield _commit(start, "guard this memory", {".lume.toml": self._policy})
        yield _commit(start, "save what was written by hand", self._notes())
        for day in self._days:
            shards: dict[str, str] = {}
            entries = self._written(day)
            for item in entries:
                shards[item.path] = append(shards.get(item.path, ""), [item.entry])
                yield _commit(item.when, "write an entry", {item.path: shards[item.path]})
            if day != LAST_DAY:
                yield from self._close(day, entries)

    def _notes(self) -> dict[str, str]:
        prose = self._prose
        rules = "\n".join(f"- {prose.text(12)}" for _ in range(60))
        files = {
            "soul.md": f"# Soul\n\n{prose.text(200)}\n",
            "USER.md": f"# User\n\n{prose.text(100)}\n",
            "NOW.md": f"# Now\n\n{prose.text(60)}\n",
            "MEMORY.md": f"# Memory\n\n{rules}\n",
        }
        for name in PROJECTS:
            files[f"memory/projects/{name}.md"] = (
                f"# {name}\n\nStatus: active\n\n{prose.text(200)}\n"
            )
        for name in _COMMON.split()[:20]:
            files[f"memory/topics/{name}.md"] = f"# {name}\n\n{prose.text(300)}\n"
        return files

    def _written(self, day: date) -> list[DayEntry]:
        prose, dice = self._prose, self._prose.random
        entries = []
        for minute in sorted(dice.sample(range(8 * 60, 21 * 60), dice.randint(7, 16))):
            at = datetime.combine(day, time(*divmod(minute, 60), dice.randrange(60)), UTC)
            session, name = dice.choice(_SESSIONS), dice.randbytes(6).hex()
            marker = {"id": name, "session": session, "at": at.isoformat()}
            marker["project"] = dice.choice(("", *PROJECTS))
            entry = compose(
                f"{at:%H:%M} — {prose.title()}", marker, prose.text(dice.randint(36, 132))
            )
            entries.append(DayEntry(name, day, self._layout.shard(day, session), entry, at))
        return entries

    def _close(self, day: date, entries: list[DayEntry]) -> Iterator[bytes]:
        at = datetime.combine(day + timedelta(days=1), time(3, 5), UTC)
        merged = append(f"# {Period('day', day).title}\n", [item.entry for item in entries])
        self._hashes[day] = source_hash(entries)
        edits = {self._layout.day_file(day): merged, **dict.fromkeys(item.path for item in entries)}
        yield _commit(at, f"merge the shards of {day}", edits)
        for period in (Period.containing(rung, day) for rung in RUNGS):
            if period.end == day:
                below = [f"{d} {self._hashes[d]}" for d in period.days if d in self._hashes]
                covers = self._hashes[day] if period.rung == "day" else digest(*below)
                marker = {"by": "extractive", "hash": covers, "at": at.isoformat()}
                summary = compose(
                    period.title, marker, self._prose.text(_SUMMARY_WORDS[period.rung])
                )
                path = self._layout.summary_file(period)
                text = self._summary_files[path] = append(
                    self._summary_files.get(path, ""), [summary]
                )
                yield _commit(at, f"summarise {period.label}", {path: text})


def _commit(at: datetime, message: str, edits: dict[str, str | None]) -> bytes:
    def data(text: str) -> str:
        return f"data {len(text.encode())}\n{text}\n"

    lines = [
        f"commit refs/heads/main\ncommitter Agent <agent@example.com> {at.timestamp():.0f} +0000\n",
        data(f"lume: {message}\n"),
        *(
            f"M 100644 inline {p}\n{data(text)}" if text else f"D {p}\n"
            for p, text in edits.items()
        ),
    ]
    return "".join(lines).encode()


if __name__ == "__main__":
    build(sys.argv[1], *map(float, sys.argv[2:3]))
