"""What a redaction is to take out: a string or an entry."""

import os
import re
from collections.abc import Callable
from datetime import date
from itertools import chain
from typing import NamedTuple

from lume_git.errors import UsageError
from lume_git.git.grep import GREP, files_holding
from lume_git.journal.days import id_of
from lume_git.journal.entries import Entry
from lume_git.journal.layouts import Place
from lume_git.journal.mentions import Mentions
from lume_git.journal.redaction import (
    BLANK_TITLE,
    NOTE,
    SHORTEST,
    TELLING,
    PrivateRedaction,
    Redaction,
    blanked,
    entry_mark,
    line_mark,
    own_words,
    scrubbed,
    string_marks,
)
from lume_git.repo.conversations import conversations, read_turns
from lume_git.repo.redactions import published_tips
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version, earlier_versions
from lume_git.text.encoding import decode, encode
from lume_git.text.spellings import letters_of, other_spellings


class Target(NamedTuple):
    needles: list[str]
    rewrite: Callable[[Place, str, str], str]  # From a place, its path and its text.
    record: Redaction  # Less the `places`, which are known only afterwards.

    def new_private_record(self) -> PrivateRedaction:
        shortest = TELLING if self.record.entry else SHORTEST
        letters = [one for one in map(letters_of, self.needles) if len(one) >= shortest]
        is_phrase = not self.record.entry and len(self.needles[0].split()) > 1
        salt = os.urandom(16).hex()
        return PrivateRedaction(
            self.record, salt, letters=string_marks(letters), is_phrase=is_phrase
        )


def string_target(text: str) -> Target:
    if len(text.strip()) < SHORTEST or text in NOTE:
        fix = f"give at least {SHORTEST} telling characters"
        raise UsageError("that would match far too much", fix)
    return Target(
        [text], lambda _, __, old: scrubbed(old, [text]), Redaction(string_marks([text]), ())
    )


def spellings_in_memory(repo: Repo, text: str) -> list[str]:
    """The other spellings of `text` in the memory's files, unpushed commits and conversations."""
    git, word = repo.git, max(re.findall(r"[^\W_]+", text) or [text], key=len)
    within = ("--", *repo.layout.pathspecs)
    files = git.attempt(*GREP, "-hiI", "-e", word, *within)
    unpushed = ("HEAD", "--not", *published_tips(git))
    log = ("log", "-p", "-i", f"-S{word}", "--format=%B", "--no-color", "--no-ext-diff")
    commits = git.attempt(*log, *unpushed, *within)
    turns = (turn for one in conversations(repo) for turn in read_turns(repo, one))
    texts = chain([decode(files.stdout + commits.stdout)], (f"{t.user}\0{t.agent}" for t in turns))
    found = dict.fromkeys(spelling for held in texts for spelling in other_spellings(text, held))
    return [spelling for spelling in found if len(spelling) >= SHORTEST]


def entry_target(repo: Repo, day: date, entry: Entry) -> Target:
    """The entry keeps only its time and marker. Its sentences go wherever they were quoted, and
    so does what a model's summary says with a citation of it."""
    mentions = Mentions(day, entry)
    telling = [piece for piece in mentions.pieces if len(encode(piece)) >= TELLING]
    quotes = [*telling, *(piece.rstrip(".!?") for piece in telling)]
    lines = tuple(sorted(map(line_mark, _lines_of_every_version(repo, str(day), entry))))
    record = Redaction(string_marks(quotes), (), str(day), entry_mark(str(day), entry), lines)

    def rewrite(place: Place, path: str, text: str) -> str:
        if place.day == day:
            document = place.parse(text)
            entries = tuple(blanked(e) if _is_copy(e, entry) else e for e in document.entries)
            checkpoint = scrubbed(document.checkpoint, quotes)
            text = document._replace(checkpoint=checkpoint, entries=entries).text
        elif not place.day:
            text = scrubbed(text, quotes)
        return mentions.taken_out_of(repo.layout, path, text)

    return Target(list(filter(None, [entry.body, *telling])), rewrite, record)


def quoting_entries(repo: Repo, target: Target) -> list[str]:
    """The addresses of the other entries that have a sentence of a redacted one.

    They may quote it, or only say the same, as routine reports do. So a person decides.
    """
    if not target.record.entry:
        return []
    # Inside another sentence, a quotation loses its full stop and its capital.
    telling = [one.rstrip(".!?") for one in target.needles if len(encode(one)) >= TELLING]
    quotes = [one.casefold() for one in telling]
    # A single word each, since it may also be wrapped in another way.
    words = [max(one.split(), key=len) for one in telling if one.strip()]
    found = set()
    for path in files_holding(repo.git, words, repo.layout.pathspecs, any_case=True):
        place = repo.layout.place(path)
        if place and place.day:
            rest = target.rewrite(place, path, decode(repo.files.on_disk(path) or b""))
            for entry in place.parse(rest).entries:
                if scrubbed(text := entry.text.casefold(), quotes) != text:
                    found.add(f"{place.day}#{id_of(place.unit, entry)}")
    return sorted(found)


def _lines_of_every_version(repo: Repo, day: str, entry: Entry) -> set[str]:
    """The lines that `entry` has ever had, less those that it shares with other entries.

    Headings count only for an entry with an id, since another's may be repeated.
    """
    head = Version(repo.git, repo.layout, repo.git.head())
    standing = head.holdings(day).entries
    others = {line for e in standing if not _is_copy(e, entry) for line in e.worded}
    versions = [entry, *earlier_versions(head, day).by_anchor.get(entry.anchor, ())]
    lines = set(own_words(entry))
    for earlier in versions:
        words = set(own_words(earlier)) - others
        if "id" in earlier.marker or not words.isdisjoint(lines):
            lines |= words
    if "id" not in entry.marker:
        return lines - others
    return lines | {one.lines[0] for one in versions if one.title != BLANK_TITLE}


def _is_copy(other: Entry, entry: Entry) -> bool:
    same = other.anchor == entry.anchor and not other.is_title
    return same and ("id" in entry.marker or entry.content.startswith(other.content))
