"""The month's ritual of reviewing the records in `decisions/`. It only proposes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache, partial
from itertools import islice
from math import ceil

from lume_git.curate.proposal_builder import evidence_of
from lume_git.journal.proposals import Edit, Evidence, Proposal
from lume_git.repo import notes
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.text.likeness import share
from lume_git.text.secrets import masked
from lume_git.text.sentences import sentences
from lume_git.text.words import terms

_CITED = 3
_MOST_OF_IT = 0.66  # Of a title's words.
_FILE_ENDING = r"(?<![A-Za-z\d])[A-Za-z\d]*\.md"
_LOOKS_BACK = timedelta(days=62)
_DAY = r"(\d{4}-\d\d-\d\d)"
_DUE = rf"(?im)^\W*(?:next[ _-])?(?:review|revisit)(?:[ _-](?:by|date|on|after|at))?\W+{_DAY}"
_MADE = rf"(?im)^\W*(?:date|decided|created|reviewed)(?: on)?\W+{_DAY}"
_ENDED = r"(?im)^\W*status\W+(?:superseded|deprecated|rejected|withdrawn|obsolete)"


def review_decisions(repo: Repo) -> list[Proposal]:
    paths = [p for p in notes.in_folder(repo, "decisions") if notes.stem_of(p).lower() != "readme"]
    if not paths:
        return []
    recent, today = _RecentEntries(repo), repo.today()
    added = cache(partial(_first_committed, repo))
    drafts = []
    for path in paths:
        text = masked(repo.read(path))
        if re.search(_ENDED, text):
            continue
        dates = re.findall(_MADE, text) + re.findall(_DAY, notes.stem_of(path))
        looked_at = max(dates, default="")
        made = looked_at or added().get(path, str(date.max))
        due = max(re.findall(_DUE, text), default="")
        heading = re.search(r"(?m)^# (.*)", text)
        title = re.sub(
            r"(?i)^(?:(?:adr|decision)(?![a-z]))?[\W\d]*",
            "",
            heading[1] if heading else notes.stem_of(path),
        )
        touching = list(islice(recent.touching(title, notes.stem_of(path), made), _CITED))[::-1]
        if due and looked_at < due < str(today):
            why, about = f"{path} was due for review on {due}", due
        elif touching:
            why, about = f"newer entries touch {path}", touching[-1].id
        else:
            continue
        words = "it still stands."
        edit = Edit(path, "", f"Reviewed on {today}: {words}")
        about = f"{path} since {about}"
        drafts.append(Proposal("decision", words, why, (edit,), tuple(touching), about=about))
    return drafts


class _RecentEntries:
    """Indexed by their words, so that a record is held against only a few of them."""

    def __init__(self, repo: Repo) -> None:
        days, first = Days(repo), repo.today() - _LOOKS_BACK
        self._entries = [
            (item, masked(f"{item.entry.title}\n\n{item.entry.body}"))
            for day in days.files
            if day >= first
            for item in days.entries(day)
            if not item.entry.is_generated
        ]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for place, (_, body) in enumerate(self._entries):
            for key in set(terms(body)).union(re.findall(_FILE_ENDING, body)):
                self._holders[key].append(place)

    def touching(self, title: str, name: str, after: str) -> Iterator[Evidence]:
        """Newest first."""
        holders = sorted((self._holders[term] for term in set(terms(title))), key=len)
        # An entry that lacks at most N of the words has one of the N + 1 rarest.
        may_lack = len(holders) - ceil(len(holders) * _MOST_OF_IT)
        naming = self._holders[re.findall(_FILE_ENDING, f"{name}.md")[-1]]
        for place in sorted(set(naming).union(*holders[: may_lack + 1]), reverse=True):
            item, body = self._entries[place]
            quote = _touch(body, title, name) if str(item.day) > after else None
            if quote:
                yield evidence_of(item, quote)


def _touch(body: str, title: str, name: str) -> str | None:
    """The sentence that names a record's file, or most of its title."""
    is_named = f"{name}.md" in body
    if not is_named and (len(set(terms(title))) < 2 or share(title, body) < _MOST_OF_IT):
        return None
    best = max(sentences(body), key=lambda s: (f"{name}.md" in s, share(title, s)), default="")
    return best[:400] if is_named or share(title, best) >= _MOST_OF_IT else None


def _first_committed(repo: Repo) -> dict[str, str]:
    """The day on which each record was first committed, by its path."""
    folder = f":(literal){repo.layout.under_root('decisions')}"
    options = ("--diff-filter=A", "--no-renames", "--name-only", "-z", "--format=%as")
    first: dict[str, str] = {}
    day = ""
    for field in (repo.git.maybe("log", *options, "--", folder) or "").split("\0"):
        name = field.removeprefix("\n")
        if re.fullmatch(_DAY, name):
            day = name
        else:
            first[name] = min(day, first.get(name, day))
    return first
