"""Asking whether an entry's text stands whole in some files."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import takewhile

from lume_git.journal.entries import Document, Entry
from lume_git.journal.formatting import spaceless, unformatted


class Holdings:
    """All the text of some files, to ask whether an entry is among it."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._documents = list(documents)

    def holds_verbatim(self, entry: Entry) -> bool:
        """The usual case, and one that needs no look inside any entry."""
        return entry.text.rstrip() in self._texts

    def holds(self, entry: Entry) -> bool:
        if self.holds_verbatim(entry) or entry.content in self.contents or not entry.lines:
            return True
        words = _words(entry)
        if not words or words in self._words:
            return True
        if entry.last and begins_one_of(words, self._sorted_words):
            return True
        # Appending can change how earlier text parses, so look for the text itself.
        if not self.lines.issuperset(entry.lines[:-1] if entry.last else entry.lines):
            return False
        if entry.last:
            ending = "" if len(entry.lines) > 1 else "\n"
            return f"\n{entry.content}{ending}" in self._flat
        return any(f"\n{entry.content}\n##{after}" in self._flat for after in " \n")

    def holds_reformatted(self, entry: Entry) -> bool:
        """Like `holds`, but a copy that differs only in its Markdown layout counts too."""
        return self.holds(entry) or unformatted(entry.content) in self._unformatted

    def beginning_with(self, content: str) -> Iterator[Entry]:
        start = bisect_left(self._sorted, content, key=lambda entry: entry.content)
        later = (self._sorted[index] for index in range(start, len(self._sorted)))
        return takewhile(lambda entry: entry.content.startswith(content), later)

    @cached_property
    def _texts(self) -> set[str]:
        return {e.text.rstrip() for document in self._documents for e in document.entries}

    @cached_property
    def _words(self) -> set[str]:
        return set(map(_words, self.entries))

    @cached_property
    def _sorted_words(self) -> list[str]:
        return sorted(self._words)

    @cached_property
    def _unformatted(self) -> set[str]:
        return set(map(unformatted, self.contents))

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry for document in self._documents for entry in document.guarded]

    @cached_property
    def contents(self) -> set[str]:
        return {entry.content for entry in self.entries}

    @cached_property
    def lines(self) -> set[str]:
        return {line for entry in self.entries for line in entry.lines}

    @cached_property
    def line_counts(self) -> Counter[str]:
        """How many entries have each line."""
        return Counter(line for entry in self.entries for line in set(entry.lines))

    @cached_property
    def by_anchor(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in self.entries:
            found.setdefault(entry.anchor, []).append(entry)
        return found

    @cached_property
    def _sorted(self) -> list[Entry]:
        return sorted(self.entries, key=lambda entry: entry.content)

    @cached_property
    def _flat(self) -> str:
        texts = ("\n".join(entry.content for entry in file.guarded) for file in self._documents)
        return "".join(f"\n{text}\n## \0" for text in texts)


def begins_one_of(text: str, ordered: Sequence[str]) -> bool:
    index = bisect_left(ordered, text)
    return index < len(ordered) and ordered[index].startswith(text)


def _words(entry: Entry) -> str:
    """All that it says, without its spacing. In a log's record, a space may be part of a value."""
    return entry.content if entry.kind == "record" else "\n".join(map(spaceless, entry.worded))
