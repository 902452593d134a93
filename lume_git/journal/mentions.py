"""What summaries and checkpoints say of an entry that is redacted."""

import re
from datetime import date

from lume_git.journal.citations import with_items_replaced
from lume_git.journal.days import id_of
from lume_git.journal.entries import OWN_TITLE, Entry, parse
from lume_git.journal.index import format_index, is_hand_written
from lume_git.journal.layouts import Layout
from lume_git.journal.redaction import NOTE, SHORTEST, scrubbed
from lume_git.journal.summaries import read_summaries
from lume_git.text.markdown import subheadings
from lume_git.text.sentences import sentences


class Mentions:
    def __init__(self, day: date, entry: Entry) -> None:
        body = re.sub(f"(?m)^{OWN_TITLE}", "", entry.body)  # The day's other files have it too.
        pieces = (*sentences(body), *body.split("\n"), *subheadings(body), entry.title)
        self.pieces = [piece for piece in map(str.strip, pieces) if len(piece) >= SHORTEST]
        names = [id_of(str(day), entry), *([f"{entry.time:%H:%M}"] if entry.time else [])]
        self._day, self._addresses = day, [f"{day}#{name}" for name in names]

    def taken_out_of(self, layout: Layout, path: str, text: str) -> str:
        """Even its short pieces go from a summary of its day, and so does an item that cites it."""
        if layout.day_of(path) == self._day:
            file = parse(text)
            checkpoint = self._uncited(scrubbed(file.checkpoint, self.pieces))
            return file._replace(checkpoint=checkpoint).text
        if layout.kind_of(path) == "generated" and not is_hand_written(text):
            return self._out_of_index(text)
        for summary in read_summaries(layout, path, text):
            if summary.period.start <= self._day <= summary.period.end:
                # In a file of its own, a summary's text has its marker in the midst.
                told = summary.text if layout.kind_of(path) == "summary" else text
                rest = scrubbed(told, self.pieces)
                text = text.replace(told, rest if summary.is_outline else self._uncited(rest))
        return text

    def _out_of_index(self, text: str) -> str:
        rows = text.strip().split("\n")[1:]
        rests = [scrubbed(row, self.pieces) if str(self._day) in row else row for row in rows]
        return text if rests == rows else format_index("\n".join(rests))

    def _uncited(self, text: str) -> str:
        return with_items_replaced(text, self._addresses, NOTE)
