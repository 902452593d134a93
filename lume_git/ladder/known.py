"""What the memory already says, for a model that is to tell what new entries add or replace."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import zip_longest

from lume_git.errors import LumeError
from lume_git.journal.layouts import PROPOSALS_FILE
from lume_git.journal.periods import Period
from lume_git.journal.proposals import FROM_ENTRIES, read_ledger
from lume_git.ladder.found_rules import kept_rules
from lume_git.ladder.sources import Source
from lume_git.recall.search.items import SearchItem
from lume_git.recall.search.related import related
from lume_git.repo import notes
from lume_git.repo.amended import amended_entry, amended_note
from lume_git.repo.facts import load_facts
from lume_git.repo.projects import card_path
from lume_git.repo.summary_index import SummaryIndex
from lume_git.repo.threads import open_threads
from lume_git.text.clipping import clipped
from lume_git.text.secrets import masked

_MOST_PROPOSALS = 40
_MOST_TASKS = 60

Material = tuple[str, str, str]  # Its kind, its name and its text.


def long_term(summaries: SummaryIndex, sources: Sequence[Source]) -> Iterator[Material]:
    """`MEMORY.md`, and the cards of the sources' projects."""
    repo = summaries.repo
    cards = (card_path(repo, summaries.days, one.project) for one in sources if one.project)
    for path in dict.fromkeys([repo.find_note("MEMORY.md") or "MEMORY.md", *cards]):
        if text := note_text(summaries, path):
            yield "memory", path, text


def note_text(summaries: SummaryIndex, path: str) -> str:
    """Empty for a note that is never sent, such as a link out of the repo."""
    with suppress(LumeError):
        text = notes.read_text(summaries.repo, path)
        return masked(amended_note(text, summaries.corrections.in_note(path))).strip()
    return ""


def lists(summaries: SummaryIndex, period: Period) -> Iterator[Material]:
    repo, days = summaries.repo, summaries.days
    tasks = [
        f"- {thread.day}#{thread.entry}{_of(thread.project)}: {clipped(thread.text, 400)}"
        for thread in open_threads(summaries)
        if thread.day < period.start
        and (thread.finished_by is None or thread.finished_by.item.day in period.days)
    ]
    ledger = read_ledger(repo.read(repo.layout.under_root(PROPOSALS_FILE)))
    made = [one for one in ledger.proposals.values() if one.kind in FROM_ENTRIES]
    made = [one for one in made if ledger.state(one) != "approved"][-_MOST_PROPOSALS:]
    proposed = [one.text for one in made if days.shows_evidence(one.evidence)]
    found = (rule for rules in kept_rules(repo).values() for rule in rules)
    earlier = [rule for rule in found if rule.evidence.date < str(period.start)][-_MOST_PROPOSALS:]
    proposed += [rule.text for rule in earlier if days.shows_evidence([rule.evidence])]
    for kind, name, lines in (
        ("tasks", "Open tasks", tasks[:_MOST_TASKS]),
        (
            "proposed",
            "Rules proposed before",
            [f"- {text}" for text in proposed[-_MOST_PROPOSALS:]],
        ),
        ("topics", "Topic files", list(notes.topic_files(repo.showing(())))),
    ):
        if lines:
            yield kind, name, masked("\n".join(lines))


def earlier_texts(
    summaries: SummaryIndex, period: Period, sources: Sequence[Source], cut: Mapping[str, str]
) -> Iterator[Material]:
    """Earlier text that is related to the entries: each one's best hit, then each second best.

    `cut` has the openings of the notes that the prompt shows only in part, by path. The rest of
    those notes is searched too.
    """
    repo, entries = summaries.repo, [source.item for source in sources if source.item]
    paths, seen = {*notes.topic_files(repo).values(), *cut}, set()
    for hits in zip_longest(*related(repo, summaries.days, entries, period.start, paths)):
        for hit in filter(None, hits):
            name, text = _as_it_reads(summaries, hit.item)
            passage = masked(hit.passage_of(text))
            if passage not in cut.get(name, "") and (name, passage) not in seen:
                seen.add((name, passage))
                yield "known", masked(name), passage


def _of(project: str | None) -> str:
    return f" (project {project})" if project else ""


def _as_it_reads(summaries: SummaryIndex, found: SearchItem) -> tuple[str, str]:
    """A hit's name and current text, read from its file: the index also holds ignored files, which
    must not be sent. The text is empty if there is none."""
    corrections = summaries.corrections
    project = _of(found.project)
    if found.layer == "facts":
        facts = [fact for fact in load_facts(summaries.repo).active if fact.id == found.id]
        return f"{found.id}{project}", "".join(fact.text for fact in corrections.holding(facts))
    if found.layer in ("topics", "notes"):
        sections = notes.sections(found.path, note_text(summaries, found.path))
        return found.path, next((one.text for one in sections if one.address == found.id), "")
    for item in summaries.days.entries(date.fromisoformat(found.first_day or "")):
        if item.id == found.id and not (item.entry.is_generated or corrections.of_entry(item)):
            title, body = amended_entry(
                item.entry.title, item.entry.body, corrections.in_entry(item)
            )
            return f"{item.day}#{item.id}{project}: {title}", body
    return "", ""
