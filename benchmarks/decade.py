"""Years of made-up memory, with the history that lume itself would have written.

    python benchmarks/decade.py PATH [YEARS]

Ten years are 3,650 days, about 36 MB and 50,000 commits: one for each entry, each merge of a day's
shards and each summary. The last day is still open, so read the repo with LUME_NOW set to `NOW`.
The text is random words with a natural spread of frequencies, the same on every run. Hooks are
not installed: `git lume init` does that.
"""

import random
import struct
import subprocess
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from hashlib import sha1
from itertools import accumulate, product
from pathlib import Path

from lume_git.config import RUNGS, parse_config
from lume_git.journal.compose import compose
from lume_git.journal.days import DayEntry, source_hash
from lume_git.journal.layouts import Layout
from lume_git.journal.periods import Period
from lume_git.journal.place import append
from lume_git.text.encoding import digest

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

Edits = dict[str, str | None]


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
    save(path, History(round(365 * years)))


def save(path: str | Path, history: "History") -> None:
    """Make the repo at `path`, with its work tree checked out."""
    git = ["git", "-C", str(path)]
    subprocess.run(["git", "init", "-q", "-b", "main", "--object-format=sha1", path], check=True)
    pack = _Pack()
    for commit in history.commits():
        pack.commit(*commit)
    pack.save(Path(path, ".git/objects/pack"))
    subprocess.run([*git, "update-ref", "refs/heads/main", pack.head], check=True)
    subprocess.run([*git, "checkout", "-q", "-f", "main"], check=True)


class History:
    def __init__(self, days: int) -> None:
        self._days = [LAST_DAY - timedelta(days=n) for n in reversed(range(days))]
        self._policy = f'format = 1\nlayout = "lume"\ntimezone = "UTC"\nsince = {self._days[0]}\n'
        self._layout = Layout(parse_config(self._policy.encode()))
        self._prose = _Prose()
        self._hashes: dict[date, str] = {}
        self._summary_files: dict[str, str] = {}

    def commits(self) -> Iterator[tuple[datetime, str, Edits]]:
        start = datetime.combine(self._days[0], time(4), UTC)
        yield (start, "guard this memory", {".lume.toml": self._policy})
        yield (start, "save what was written by hand", self._notes())
        for day in self._days:
            shards: dict[str, str] = {}
            entries = self._written(day)
            for item in entries:
                shards[item.path] = append(shards.get(item.path, ""), [item.entry])
                yield (item.when, "write an entry", {item.path: shards[item.path]})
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

    def _close(self, day: date, entries: list[DayEntry]) -> Iterator[tuple[datetime, str, Edits]]:
        at = datetime.combine(day + timedelta(days=1), time(3, 5), UTC)
        merged = append(f"# {Period('day', day).title}\n", [item.entry for item in entries])
        self._hashes[day] = source_hash(entries)
        edits = {self._layout.day_file(day): merged, **dict.fromkeys(item.path for item in entries)}
        yield (at, f"merge the shards of {day}", edits)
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
                yield (at, f"summarise {period.label}", {path: text})


class _Pack:
    """Git's pack format. `git fast-import` sorts and diffs the whole folder of 3,650 days again for
    each commit, and takes a minute and a half; here it is known that only the folder's end changes.
    """

    def __init__(self) -> None:
        self.head = ""
        self._data = bytearray(12)
        self._objects: dict[bytes, tuple[int, int]] = {}  # Checksum and offset, by id.
        self._folders: dict[str, dict[str, bytes]] = {}
        self._bases: dict[str, tuple[bytes, bytes, int]] = {}  # Id, content and depth, by path.

    def commit(self, at: datetime, message: str, edits: Edits) -> None:
        changed = {
            path: text and self._add("blob", text.encode(), path) for path, text in edits.items()
        }
        while "" not in changed:  # The deepest first, up to the top.
            folder = max(changed, key=lambda path: path.count("/")).rpartition("/")[0]
            rows = self._folders.setdefault(folder, {})
            for path in [path for path in changed if path.rpartition("/")[0] == folder]:
                name, is_folder = path.rpartition("/")[2], path in self._folders
                key = name + "/" * is_folder  # As git sorts them.
                rows.pop(key, None)
                if found := changed.pop(path):
                    is_last = not rows or key > next(reversed(rows))
                    rows[key] = f"{'40000' if is_folder else '100644'} {name}\0".encode() + found
                    if not is_last:
                        rows = self._folders[folder] = dict(sorted(rows.items()))
            changed[folder] = self._add("tree", b"".join(rows.values()), folder) if rows else None
        who = f"Agent <agent@example.com> {at.timestamp():.0f} +0000"
        parent = f"parent {self.head}\n" if self.head else ""
        text = (
            f"tree {changed[''].hex()}\n{parent}author {who}\ncommitter {who}\n\nlume: {message}\n"
        )
        self.head = self._add("commit", text.encode(), "").hex()

    def save(self, folder: Path) -> None:
        names = sorted(self._objects)
        self._data[:12] = struct.pack(">4sII", b"PACK", 2, len(names))
        checksum = sha1(self._data).digest()
        firsts = Counter(name[0] for name in names)
        numbers = [self._objects[name][column] for column in (0, 1) for name in names]
        index = struct.pack(">4s257I", b"\xfftOc", 2, *accumulate(firsts[n] for n in range(256)))
        index += b"".join(names) + struct.pack(f">{len(numbers)}I", *numbers) + checksum
        (folder / f"pack-{checksum.hex()}.pack").write_bytes(self._data + checksum)
        (folder / f"pack-{checksum.hex()}.idx").write_bytes(index + sha1(index).digest())

    def _add(self, kind: str, content: bytes, path: str) -> bytes:
        hasher = sha1(f"{kind} {len(content)}\0".encode())
        hasher.update(content)
        name = hasher.digest()
        if name in self._objects:
            return name
        code, base_name, stored = ("commit", "tree", "blob").index(kind) + 1, b"", content
        if len(content) > 500:
            base, old, depth = self._bases.get(path, (b"", b"", 0))
            same = len(old) - 100
            is_delta = same > 0 and depth < 50 and content.startswith(memoryview(old)[:same])
            self._bases[path] = (name, content, depth + 1 if is_delta else 0)
            if is_delta:
                code, base_name = 7, base
                stored = (
                    _varint(len(old)) + _varint(len(content)) + b"\xf0" + same.to_bytes(3, "little")
                )
                for start in range(same, len(content), 127):
                    piece = content[start : start + 127]
                    stored += bytes([len(piece)]) + piece
        header = bytes([0x80 | code << 4 | len(stored) & 15]) + _varint(len(stored) >> 4)
        record = header + base_name + zlib.compress(stored, 1)
        self._objects[name] = (zlib.crc32(record), len(self._data))
        self._data += record
        return name


def _varint(number: int) -> bytes:
    return bytes([number & 127 | 128]) + _varint(number >> 7) if number > 127 else bytes([number])


if __name__ == "__main__":
    build(sys.argv[1], *map(float, sys.argv[2:3]))
