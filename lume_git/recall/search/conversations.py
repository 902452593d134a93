"""The layer `conversations`. It has an index of its own, which lies with them and is as private.

They may be a hundred times the size of what was written, and must not change how that is ranked.
"""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from math import inf

from lume_git.recall.search.concepts import Concept, weight_in
from lume_git.recall.search.database import Index, Result, Scope
from lume_git.recall.search.items import SearchItem
from lume_git.recall.search.order import Candidate, best, quotations_last
from lume_git.recall.search.query import Query
from lume_git.recall.search.ranking import Ranking, fused
from lume_git.recall.search.records import record_of
from lume_git.repo.conversations import (
    FOLDER,
    INDEX,
    Conversation,
    conversations,
    indexing,
    place_of_folder,
    read_turns,
)
from lume_git.repo.days import Days
from lume_git.repo.disk import remove_file
from lume_git.repo.places import project_in
from lume_git.repo.repository import Repo

_MOST_RANKED = 4000

Progress = Callable[[str], None]


class ConversationIndex(Index):
    """A word may be in a hundred thousand messages, so no look-up goes through all that hold it."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(connection)
        self._counts: dict[str, int] = {}

    def frequency(self, phrase: str) -> int:
        """A common word's count is estimated from how far apart its newest uses are."""
        if phrase not in self._counts:
            newest = self.newest([[phrase]], Scope(), _MOST_RANKED + 1)
            count = len(newest)
            if count > _MOST_RANKED:
                count = max(count, self.size[0] * count // (newest[0] - newest[-1] + 1))
            self._counts[phrase] = count
        return self._counts[phrase]

    def matching_any(self, groups: Sequence[Iterable[str]], scope: Scope, limit: int) -> list[int]:
        """Ranks a bounded number: those with the rarer words, and the newest with all of them."""
        counted = sorted((sum(map(self.frequency, group)), list(group)) for group in groups)
        rare, total = [], 0
        for count, group in counted:
            total += count
            if total > _MOST_RANKED:
                break
            rare.append(group)
        found = self.matching([chain(*rare)], scope, limit) if rare else []
        if len(rare) < len(counted):
            found += self.newest(groups, scope, limit)
            found += self.newest([counted[len(rare)][1]], scope, limit - len(found))
        return found


def index_conversations(repo: Repo, progress: Progress = lambda _: None) -> None:
    """So that no search has to wait for it."""
    if os.path.isdir(repo.state.path(FOLDER)):
        _with_index(repo, lambda _: None, progress)


def search_conversations(
    repo: Repo, wordings: Sequence[Query], scope: Scope, limit: int, progress: Progress
) -> tuple[list[Candidate], list[Concept], set[str]]:
    """The best messages, the concepts that found them, and those of the names that they mention."""

    def job(index: Index) -> tuple[list[Candidate], list[Concept], set[str]]:
        from lume_git.repo.arrived_redactions import arrived  # Too slow where there are none.

        hidden = index.hidden_from(repo)
        within = scope._replace(projects=(), hidden=hidden)
        rankings = [Ranking(wording, {}, index, within, limit) for wording in wordings]
        concepts = [concept for ranking in rankings for concept in ranking.concepts]
        found = best(repo, index, *fused(rankings, index, within), limit)
        clean = arrived(repo).removed_from
        found = [one._replace(item=one.item._replace(text=clean(one.item.text))) for one in found]
        return quotations_last(found, concepts), concepts, rankings[0].names_known(hidden)

    if not os.access(repo.state.path(FOLDER), os.R_OK):
        return [], [], set()
    return _with_index(repo, job, progress)


def below_written(
    written: Sequence[Candidate], said: Sequence[Candidate], concepts: Sequence[Concept]
) -> list[Candidate]:
    """Each message follows all written hits that hold as much of the question as its best passage.

    Scores from two indexes cannot be compared, so a message takes the score of its neighbour.
    """
    held = [weight_in(one.row.title + one.row.body, concepts) for one in written]
    after: dict[int, list[Candidate]] = {}  # By the number of written hits before them.
    for one in said:
        own = max(weight_in(passage, concepts) for passage in one.row.body.split("\n"))
        ahead = max((place for place, weight in enumerate(held, 1) if weight >= own), default=0)
        after.setdefault(ahead, []).append(one)
    merged: list[Candidate] = []
    for place, hit in enumerate(written):
        merged += [*(one._replace(score=hit.score) for one in after.get(place, ())), hit]
    least = written[-1].score if written else inf
    return merged + [one._replace(score=min(one.score, least)) for one in after.get(len(held), ())]


def _with_index(repo: Repo, job: Callable[[Index], Result], progress: Progress) -> Result:
    path = repo.state.path(FOLDER, INDEX)

    def refreshed(file: str) -> Result:
        with closing(sqlite3.connect(file)) as connection:
            index = ConversationIndex(connection)
            _refresh(repo, index, progress)
            return job(index)

    def on_disk() -> Result:
        os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
        return refreshed(path)

    try:
        with indexing(repo):
            try:
                return on_disk()
            except sqlite3.DatabaseError:
                remove_file(f"{path}-journal")
                remove_file(path)
                return on_disk()
    except (OSError, sqlite3.DatabaseError):  # A sandbox, or a full disk.
        pass
    from urllib.parse import quote  # Too slow for each `search`.

    try:  # Capture has left it up to date.
        with closing(sqlite3.connect(f"file:{quote(os.fsencode(path))}?mode=ro", uri=True)) as db:
            return job(ConversationIndex(db))
    except sqlite3.DatabaseError:
        return refreshed(":memory:")


def _refresh(repo: Repo, index: Index, progress: Progress) -> None:
    days, found = Days(repo), {one.name: one for one in conversations(repo)}
    places = {folder: place_of_folder(days, folder) for folder, _, _ in found.values()}
    top, signatures = repo.state.path(""), {}
    for name, one in found.items():
        status = os.stat(top + name)
        signatures[name] = f"{status.st_ino}:{status.st_mtime_ns}:{places[one.folder]}"
    index.update(
        signatures,
        lambda names: (
            (map(record_of, _items(repo, found[name], places[found[name].folder])), True)
            for name in names
        ),
        progress,
    )


def _items(repo: Repo, conversation: Conversation, place: str) -> Iterator[SearchItem]:
    """An agent mostly repeats what its user has stated, so its words count as a copy."""
    day, path = str(conversation.day), os.path.relpath(repo.state.path(conversation.name), repo.top)
    for line, turn in enumerate(read_turns(repo, conversation), 1):
        for speaker, text in turn.speeches:
            yield SearchItem(
                conversation.address_of(turn),
                "conversations",
                "",
                text,
                path,
                line,
                first_day=day,
                last_day=day,
                time=turn.at[11:16],
                project=project_in(place),
                is_copy=speaker != "User",
                heading=speaker,
                said_in=place,
            )
