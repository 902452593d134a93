"""What to ask a person about a topic, and the answer that memory suggests to each question."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from lume_git.errors import ModelError
from lume_git.journal.facts import Confidence
from lume_git.journal.proposals import is_memory
from lume_git.ladder.prompt import GUIDE
from lume_git.ladder.records import records_in, text_field
from lume_git.models.ask import element
from lume_git.models.model import Model
from lume_git.models.providers import model_settings
from lume_git.models.reply import Schema
from lume_git.repo import notes
from lume_git.repo.amended import amended_entry, without_corrected
from lume_git.repo.corrections import Corrections
from lume_git.repo.days import Days
from lume_git.repo.facts import load_facts
from lume_git.repo.repository import Repo
from lume_git.shipped import shipped
from lume_git.text.encoding import digest
from lume_git.text.likeness import plain_statement, share
from lume_git.text.marked_blocks import without_marked_blocks
from lume_git.text.secrets import masked
from lume_git.text.sentences import sentences
from lume_git.text.visible import visible
from lume_git.text.words import terms

_MOST_SOURCES = 60
_MOST_QUESTIONS = 10
_LONGEST_SOURCE = 1000
_MOST_CHECKED = 6  # Without a model, how many known statements are put to the person.
_OPEN_QUESTIONS = (
    "What should an agent know first about {}?",
    "What has been decided about {}?",
    "Which rule or preference holds for {}?",
    "Where does {} stand now?",
)
_RECORDS: Schema = {"type": "array", "items": {"type": "object"}, "maxItems": _MOST_QUESTIONS}


class KnownStatement(NamedTuple):
    id: str  # An address for `show`.
    text: str
    confidence: Confidence
    question: str = ""  # Which it answered, in an earlier interview.


class Question(NamedTuple):
    text: str
    suggestion: str = ""
    confidence: Confidence | Literal["guess"] = "guess"
    sources: tuple[str, ...] = ()
    by: str = "rules"

    @property
    def id(self) -> str:
        return f"q-{digest(self.text, self.suggestion)[:8]}"

    def as_json(self) -> dict[str, object]:
        return {"id": self.id, **self._asdict(), "suggestion": self.suggestion or None}


def plan_questions(repo: Repo, topic: str, answered: list[str]) -> list[Question]:
    """`answered` holds the questions that need not be asked again.

    Captured text suggests no answer, since an interview and its facts are for every project.
    """
    sources: list[KnownStatement] = []
    for source in _sources(repo.showing(()), topic, answered):
        # A part of a statement is never offered: once confirmed, it would replace the whole.
        fits = len(source.text) <= _LONGEST_SOURCE
        if fits and not any(is_same(source.text, other.text) for other in sources):
            sources.append(source)
        if len(sources) == _MOST_SOURCES:
            break
    if model_settings(repo.git).has_model:
        planned = _by_model(repo, topic, sources, answered)
    else:
        planned = _without_a_model(topic, sources)
    return list(islice((q for q in planned if q.text not in answered), _MOST_QUESTIONS))


def _without_a_model(topic: str, sources: list[KnownStatement]) -> Iterator[Question]:
    checked = sources[:_MOST_CHECKED]
    for source in checked:
        asked = f"Is this still true of {topic}: “{source.text}”?"
        yield Question(asked, source.text, source.confidence, (source.id,))
    for asked in (wording.format(topic) for wording in _OPEN_QUESTIONS):
        if not any(source.question == asked for source in checked):
            yield Question(asked)


def _by_model(
    repo: Repo, topic: str, sources: list[KnownStatement], answered: list[str]
) -> Iterator[Question]:
    """The model writes the questions. lume sets each one's confidence from the cited sources."""
    material = [
        shipped("prompts/interrogate.md"),
        masked(repo.read(f"{notes.prompts_folder(repo)}/{GUIDE}")),
        element("topic", topic),
        element("known", "\n".join(answered)),
        *(element("source", source.text, id=source.id) for source in sources),
    ]
    model, prompt = Model(repo, model_settings(repo.git)), "\n\n".join(filter(None, material))
    reply = model.ask(visible(prompt), "records", allow_empty=True, schema=_RECORDS)
    records = records_in(reply.text)
    if not all(records):
        raise ModelError("the model's reply is not one JSON object a line", "run the command again")
    for record in records:
        text, answer = text_field(record, "question"), text_field(record, "answer")
        named = record.get("sources")
        cited = [source for source in sources if isinstance(named, list) and source.id in named]
        confidence: Confidence | Literal["guess"] = "guess"
        if any(s.confidence == "confirmed" and is_same(answer, s.text) for s in cited):
            confidence = "confirmed"
        elif share(answer, " ".join(source.text for source in cited)) >= 0.5:
            confidence = "inferred"
        if text:
            addresses = tuple(dict.fromkeys(source.id for source in cited))
            yield Question(text[:300], answer[:1000], confidence, addresses, reply.by)


def is_same(one: str, other: str) -> bool:
    return plain_statement(one) == plain_statement(other)


def _sources(repo: Repo, topic: str, answered: list[str]) -> Iterator[KnownStatement]:
    """Statements on the topic: facts, then notes, then raw entries from the newest back."""
    wanted = set(terms(topic))
    # A stem's last letter is often not the word's own.
    hints = [term[: max(2, len(term) - 1)] for term in wanted] or [topic.lower()]

    def is_on_topic(text: str) -> bool:
        if not all(hint in text.lower() for hint in hints):
            return False
        return wanted.issubset(terms(text))

    days = Days(repo)
    corrections = Corrections(repo, days)
    for fact in reversed(corrections.holding(load_facts(repo).active)):
        if fact.question not in answered and is_on_topic(fact.text):
            yield KnownStatement(fact.id, masked(fact.text), fact.confidence, fact.question)
    folders = ("topics", "projects", "decisions")
    for path in (*notes.named_notes(repo), *(p for f in folders for p in notes.in_folder(repo, f))):
        holding = without_corrected(repo.read(path), corrections.in_note(path))
        text = notes.without_front_matter(masked(holding))
        for section in notes.sections(path, text):
            heading = f"{notes.stem_of(path)} {section.title}"
            for sentence in sentences(section.text):
                if is_on_topic(f"{heading} {sentence}"):
                    confidence: Confidence = "confirmed" if is_memory(path) else "inferred"
                    yield KnownStatement(section.address, sentence, confidence)
    for day in reversed(days.files):
        raw = " ".join(document.text for document in days.documents(day).values()).lower()
        for item in reversed(days.entries(day) if all(hint in raw for hint in hints) else []):
            if item.entry.is_generated or corrections.of_entry(item):
                continue
            title, body = amended_entry(
                item.entry.title, item.entry.body, corrections.in_entry(item)
            )
            for sentence in sentences(masked(without_marked_blocks(body))):
                if is_on_topic(f"{title} {sentence}"):
                    yield KnownStatement(f"{day}#{item.id}", sentence, "inferred")
