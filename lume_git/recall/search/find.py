"""One search, from the question to its hits and the recall log."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from sqlite3 import Connection
from typing import Literal, NamedTuple

from lume_git.errors import ModelError, UsageError
from lume_git.journal.days import DayEntry
from lume_git.journal.facts import Fact
from lume_git.journal.periods import parse_span, read_period
from lume_git.recall.about_file import AboutFile
from lume_git.recall.search.concepts import Concept
from lume_git.recall.search.conversations import below_written, search_conversations
from lume_git.recall.search.corrected import CorrectedHits, Reading
from lume_git.recall.search.database import FILE, Index, Scope, with_database
from lume_git.recall.search.items import SearchItem, Sources
from lume_git.recall.search.layers import LAYERS, Layer
from lume_git.recall.search.order import (
    Candidate,
    best,
    by_project,
    quotations_last,
    with_newest_close_match,
)
from lume_git.recall.search.query import Query, read_query
from lume_git.recall.search.ranking import Ranking, Scored, fused
from lume_git.recall.search.snippets import snippet
from lume_git.recall.search.vectors import chosen_model, embedder, similarities
from lume_git.repo import recall_log
from lume_git.repo.code_changes import CodeChanges
from lume_git.repo.days import Days
from lume_git.repo.facts import load_facts
from lume_git.repo.file_days import refresh_table
from lume_git.repo.projects import names_of
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex
from lume_git.text.encoding import readable
from lume_git.text.secrets import masked
from lume_git.text.visible import visible

_LONGEST_TITLE = 240
_MOST_WORDINGS = 8
_CONSIDERED = 25  # A correction or a later word may come from this far down.


class Hit(NamedTuple):
    id: str  # An address for `show`.
    layer: Layer
    date: str | None
    time: str | None
    title: str
    path: str
    line: int
    score: float  # Orders the hits of one search.
    relevance: float  # From 0 to 1, comparable between searches.
    snippet: str
    copies: int = 0  # How many other items have the same text.
    project: str | None = None
    corrected_by: Sequence[str] = ()  # The entries that replace it, or what its snippet quoted.
    later: Sequence[str] = ()  # The entries that a model read as replacing some of it.
    code_changes: str | None = None  # What has become of its files.

    memory: str | None = None  # "team" or "personal", for a reader who gets both.


class SearchResult(NamedTuple):
    query: str
    hits: list[Hit]
    mode: Literal["keyword", "hybrid"]
    unreadable: list[str]  # Paths.
    notices: list[str]
    unknown: Sequence[str] = ()  # The names in the query that the memory never mentions.

    def as_json(self) -> dict[str, object]:
        hits = [hit._asdict() for hit in self.hits]
        return {**self._asdict(), "hits": hits, "unknown": list(self.unknown)}


def search(
    repo: Repo,
    query: str,
    *,
    also: Sequence[str] = (),
    limit: int = 10,
    since: str | None = None,
    until: str | None = None,
    project: str | None = None,
    file: str | None = None,
    layers: Sequence[str] = (),
    here: str | None = None,
    suffix: str = "",
    progress: Callable[[str], None] = lambda _: None,
) -> SearchResult:
    """`also` holds other wordings of the query. `since` and `until` are periods as a user names
    them, and both are included. `project` is a filter, whereas `here` is where the asker works.
    `file` is a filter too, and with no query it gives all that is about the file.
    `suffix` ends the ids of captured text, for an asker whose `show` would not open them bare."""
    asked_for = visible(readable(query)).strip()
    query = asked_for or visible(readable(file or "")).strip()
    if not query:
        raise UsageError("the query is empty", "say in a few words what to look for")
    if limit < 1:
        raise UsageError(f"the number of hits is {limit}", "it must be 1 or more")
    days = Days(repo)
    stored = names_of(repo, days, project and readable(project))
    scope = _scope(repo, since, until, layers)._replace(projects=tuple(sorted(stored)))
    wordings = _wordings(repo, query, [also] if isinstance(also, str) else also)
    model, fallback = None, []
    if name := chosen_model(repo):
        try:
            model = embedder(name)
        except ModelError as error:
            fallback = [f"searching by keywords only: {error}"]

    if project:
        repo = repo.showing(stored)
        days = days.as_seen_by(repo)
    if file is not None:
        refresh_table(repo, days)
        scope = scope._replace(ids=_ids_about(AboutFile(repo, days, file, project)))
        if not scope.ids:
            return SearchResult(query, [], "keyword", [], [])
    said: list[Candidate] = []
    said_concepts, known = list[Concept](), set[str]()
    if file is None and "conversations" in (scope.layers or LAYERS):
        said, said_concepts, known = search_conversations(repo, wordings, scope, limit, progress)

    captured = {one.item.id for one in said}

    def job(connection: Connection) -> SearchResult:
        sources, index = Sources(repo, days), Index(connection)
        index.refresh(sources, progress)
        within = scope._replace(hidden=index.hidden_from(repo))
        notices = [*fallback, *(f"not searched: {why}" for why in sources.unreadable.values())]
        cosines: list[dict[int, float]] = [{} for _ in wordings]
        if model:
            texts = [wording.text for wording in wordings]
            cosines, waiting = similarities(repo, model, index, within, texts, progress)
            if waiting:
                notices.append(f"items with no vector yet: {waiting:,}; each search embeds more")
        pairs = zip(wordings, cosines, strict=True)
        rankings = [Ranking(wording, near, index, within, limit) for wording, near in pairs]
        named = _named(query, index, within) if asked_for else index.named(within.ids, within)
        written = _hits(
            repo, days, index, rankings, within, limit, None if project else here, named
        )
        concepts = [concept for ranking in rankings for concept in ranking.concepts]
        captured.update(hit.id for one, hit in written if one.item.said_in)
        hits = _with_conversations(written, concepts, said, said_concepts)[:limit]
        asked = {concept.term for concept in rankings[0].concepts}
        absent = asked - known - rankings[0].names_known(within.hidden)
        unknown = [name for term, name in wordings[0].names.items() if term in absent]
        mode: Literal["keyword", "hybrid"] = "hybrid" if model else "keyword"
        return SearchResult(query, hits, mode, [*sources.unreadable], notices, unknown)

    found = with_database(repo, FILE, job)
    remarks = _code_remarks(repo, days, CodeChanges(repo, days, file), found.hits)
    found = found._replace(hits=[h._replace(code_changes=remarks.get(h.id)) for h in found.hits])
    # What no longer holds is not renewed by being found, and a conversation never fades.
    renewed = (hit for hit in found.hits if not hit.corrected_by and hit.layer != "conversations")
    recall_log.record(repo, query, (recall_log.LoggedHit(h.id, h.relevance) for h in renewed))
    hits = [hit._replace(id=hit.id + suffix) if hit.id in captured else hit for hit in found.hits]
    return found._replace(hits=hits)


def as_text(found: SearchResult) -> str:
    blocks = []
    for hit in found.hits:
        when = " ".join(filter(None, (hit.date, hit.time))) if hit.layer != "summaries" else ""
        kind = {"summaries": "Summary of", "facts": "Fact", "conversations": "Conversation:"}.get(
            hit.layer
        )
        head = " — ".join(filter(None, (when, " ".join(filter(None, (kind, hit.title))))))
        if hit.memory:
            head = f"[{hit.memory}] {head}"
        if hit.project:
            head += f" [{hit.project}]"
        if hit.corrected_by:
            head += f" [corrected by {', '.join(hit.corrected_by)}]"
        if hit.code_changes:
            head += f" [{hit.code_changes}]"
        where = f"{hit.path}:{hit.line}, relevance {hit.relevance:.2f}, id {hit.id}"
        if hit.copies:
            where += f", and {hit.copies:,} more with the same text"
        blocks.append("\n  ".join(filter(None, (head, hit.snippet, where))))
    blocks = blocks or ["No hits."]
    if found.unknown:
        blocks.insert(0, f"Nothing in the memory mentions {' or '.join(found.unknown)}.")
    return "\n\n".join(blocks)


def _hits(
    repo: Repo,
    days: Days,
    index: Index,
    rankings: Sequence[Ranking],
    scope: Scope,
    limit: int,
    here: str | None,
    by_address: Sequence[int],
) -> list[tuple[Candidate, Hit]]:
    question = rankings[0].question
    concepts = [concept for ranking in rankings for concept in ranking.concepts]
    rows, scores = fused(rankings, index, scope)
    scores = by_project(rows, scores, question.text, here)
    if named := index.rows(by_address, scope):
        top = max((scored.score for scored in scores.values()), default=0.0)
        rows, scores = rows | named, scores | dict.fromkeys(named, Scored(top + 1, 1.0))
    depth = max(limit, _CONSIDERED)
    by_score = quotations_last(best(repo, index, rows, scores, depth), concepts)
    summaries = SummaryIndex(repo, days)
    by_score = [one for one in by_score if not _is_withheld(summaries, one.item)]
    corrected = CorrectedHits(summaries, index, concepts)
    ranked = corrected.corrections_first(with_newest_close_match(by_score), scope, depth)
    return [
        (one, _hit(one, corrected.reading(one, ranked[:place]), index.repeats(one.row, scope) - 1))
        for place, one in enumerate(ranked[:limit])
    ]


def _ids_about(about: AboutFile) -> tuple[str, ...]:
    return (*(item.id for item in about.entries()), *(fact.id for fact in about.facts()))


def _code_remarks(repo: Repo, days: Days, code: CodeChanges, hits: Sequence[Hit]) -> dict[str, str]:
    """For the entries and facts among `hits`. They are read only if their code is at hand."""
    hits = [h for h in hits if h.layer in ("entries", "facts") and code.checkout(h.project)]
    stored: list[DayEntry | Fact] = []
    for day in {hit.date for hit in hits if hit.layer == "entries" and hit.date}:
        stored += days.entries(date.fromisoformat(day))
    if any(hit.layer == "facts" for hit in hits):
        stored += load_facts(repo).active
    ids = {hit.id for hit in hits}
    return code.remarks(one for one in stored if one.id in ids)


def _is_withheld(summaries: SummaryIndex, item: SearchItem) -> bool:
    period = read_period(item.id) if item.layer == "summaries" else None
    return period is not None and summaries.is_withheld(period)


def _with_conversations(
    written: list[tuple[Candidate, Hit]],
    concepts: list[Concept],
    said: list[Candidate],
    said_concepts: list[Concept],
) -> list[Hit]:
    hits = {one.row.number: hit for one, hit in written}
    # A word has the same weight for both, and the forms that either index knows.
    pairs = zip(said_concepts, concepts, strict=False)
    common = [one._replace(forms=one.forms | other.forms) for one, other in pairs]
    return [
        _hit(one, Reading(snippet("", one.item.text, said_concepts)), 0)
        if one.item.layer == "conversations"
        else hits[one.row.number]
        for one in below_written([one for one, _ in written], said, common)
    ]


def _wordings(repo: Repo, query: str, also: Sequence[str]) -> list[Query]:
    """The query first. Its dates hold for a wording that names none."""
    others = dict.fromkeys(filter(None, (readable(text).strip() for text in also)))
    if len(others) > _MOST_WORDINGS:
        cause = f"there are {len(others)} other wordings"
        raise UsageError(cause, f"give at most {_MOST_WORDINGS}; one may hold many words")
    question = read_query(query, repo.today())
    read = (read_query(text, repo.today()) for text in others if text != query)
    return [question, *(one._replace(spans=one.spans or question.spans) for one in read)]


def _named(query: str, index: Index, scope: Scope) -> list[int]:
    """The items whose address is in the query. A date alone is read as a date."""
    tokens = [token.strip("`'\"()[],.?!:;") for token in query.split()]
    ids = [token for token in tokens if re.search(r"#.|^f-|\d.*[a-z]|[a-z].*\d|\d{8}", token)]
    found = index.named(ids, scope)
    for day, clock in re.findall(r"(\d{4}-\d\d-\d\d)#(\d\d:\d\d)", query):
        of_day = index.items(index.contents(scope.within(day, day)))
        found += [number for number, item in of_day.items() if item.time == clock]
    return found


def _scope(repo: Repo, since: str | None, until: str | None, layers: Sequence[str]) -> Scope:
    first, last = (str(day) if day else None for day in parse_span(since, until, repo.today()))
    names = dict(
        zip(("entry", "summary", "topic", "note", "fact", "conversation"), LAYERS, strict=True)
    )
    chosen = tuple(names.get(layer, layer) for layer in layers)
    if unknown := set(chosen) - set(LAYERS):
        raise UsageError(f"there is no layer {min(unknown)!r}", f"choose from {', '.join(LAYERS)}")
    return Scope(first, last, layers=chosen)


def _hit(found: Candidate, reading: Reading, copies: int) -> Hit:
    item = found.item
    title = item.heading if item.layer == "conversations" else item.title  # Who said it.
    return Hit(
        visible(item.id),
        item.layer,
        item.first_day,
        item.time,
        masked(title or "")[:_LONGEST_TITLE],
        visible(item.path),
        item.line,
        found.score,
        round(found.relevance, 2),
        reading.snippet,
        copies,
        item.project and masked(item.project),
        list(map(visible, reading.corrected_by)),
        list(map(visible, reading.later)),
    )
