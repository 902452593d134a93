"""Asking a person about a topic, a question at a time, and keeping the replies as facts."""

from collections.abc import Sequence
from typing import NamedTuple

from lume_git.curate.facts import FactResult, add_fact, checked_words
from lume_git.curate.questions import Question, is_same, plan_questions
from lume_git.errors import Refused, UsageError
from lume_git.journal.facts import Fact
from lume_git.repo.facts import load_facts
from lume_git.repo.repository import Repo
from lume_git.text.encoding import digest
from lume_git.text.likeness import share
from lume_git.text.secrets import masked

_YES, _NO, _SKIP = ("y", "yes"), ("n", "no"), ("?", "skip")
_LONGEST_TOPIC = 200


class InterviewStep(NamedTuple):
    topic: str
    question: Question | None  # None once there are no more.
    remaining: int  # With this one.
    stored: FactResult | None = None

    def as_json(self) -> dict[str, object]:
        return {
            "topic": self.topic,
            "done": self.question is None,
            "question": self.question and self.question.as_json(),
            "remaining": self.remaining,
            "stored": self.stored and {"id": self.stored.id, "text": self.stored.text},
        }


def next_question(repo: Repo, topic: str, *, restart: bool = False) -> InterviewStep:
    """The question that is waiting; the same one until it is answered or skipped."""
    topic = checked_words(topic, "the topic")
    if len(topic) > _LONGEST_TOPIC or not any(map(str.isalnum, topic)):
        raise UsageError("name the topic in a few words")
    questions = None if restart else _load(repo, topic)
    if questions is None:
        answered = [] if restart else _answered(repo, topic)
        questions = plan_questions(repo, topic, answered)
    questions = _without_outdated(repo, questions)
    _save(repo, topic, questions)
    return InterviewStep(topic, questions[0] if questions else None, len(questions))


def reply(
    repo: Repo,
    topic: str,
    words: str | None,
    question_id: str | None = None,
    *,
    session: str | None = None,
) -> InterviewStep:
    """Store the person's words, or with "yes" the suggestion, and move on. None skips.

    With `question_id`, a repeated call cannot answer the following question by mistake.
    """
    saved = _load(repo, checked_words(topic, "the topic"))
    topic, question, _, _ = next_question(repo, topic)
    if question is None:
        raise Refused(f"no question on {topic} is left", "start again with --restart")
    last_shown = saved[0].id if saved else None
    if (question_id or last_shown) != question.id:
        raise Refused(f"the question now is {question.id}: {question.text} Answer that one")
    stored = None
    if words is not None and (text := _statement(topic, question, words)):
        old = _replaced_fact(repo, question, words)
        stored = add_fact(
            repo,
            text,
            priority="high",
            confidence="confirmed",
            source="interrogate",
            session=session,
            supersedes=old.id if old else None,
            topic=topic,
            question=old.question if old and old.question else question.text,
        )
    _save(repo, topic, (_load(repo, topic) or [])[1:])
    return next_question(repo, topic)._replace(stored=stored)


def _without_outdated(repo: Repo, questions: list[Question]) -> list[Question]:
    """Leaves out each question that suggests a fact which was replaced or retracted."""
    facts = load_facts(repo)
    return [q for q in questions if _suggested(q, facts.active) or not _suggested(q, facts.all)]


def _replaced_fact(repo: Repo, question: Question, words: str) -> Fact | None:
    """The suggested fact, if the question quotes it or a "yes" or "no" decides on it.

    lume cannot tell what other words mean for a fact that the new one would not even mention.
    """
    if _restates(question) or _bare(words) in (*_YES, *_NO):
        return _suggested(question, load_facts(repo).active)
    return None


def _suggested(question: Question, facts: Sequence[Fact]) -> Fact | None:
    """The newest of `facts` that says what the question suggests."""
    for fact in reversed(facts):
        if question.suggestion and is_same(masked(fact.text), question.suggestion):
            return fact
    return None


def _bare(words: str) -> str:
    return words.strip().lower().rstrip(".!")


def _restates(question: Question) -> bool:
    """Whether the question quotes a known statement, which the reply will then replace."""
    return bool(question.suggestion) and question.suggestion in question.text


def _statement(topic: str, question: Question, words: str) -> str | None:
    """The reply as a statement that makes sense without its question. None if it is no answer."""
    words = checked_words(words, "the answer")
    short = _bare(words)
    if short in _SKIP:
        return None
    if short in (*_YES, *_NO):
        if question.confidence == "guess":
            raise Refused("a guess is never stored", "give the answer in a sentence, or skip")
        words = question.suggestion if short in _YES else f"Not true: {question.suggestion}"
    elif _leans_on(question, words):
        words = f"{question.text} {words}"
    return words if topic.casefold() in words.casefold() else f"{topic}: {words}"


def _leans_on(question: Question, words: str) -> bool:
    """Whether the reply would mean nothing, or something else, on its own."""
    if _restates(question):
        return share(question.suggestion, words) < 0.5
    return len(words.split()) < 6


def _answered(repo: Repo, topic: str) -> list[str]:
    """From the facts, so that what was answered in one clone is not asked in another."""
    facts = (fact for fact in load_facts(repo).active if fact.question)
    return [fact.question for fact in facts if fact.topic.casefold() == topic.casefold()]


def _state_file(topic: str) -> str:
    return f"cache/interrogate-{digest(topic.casefold())}.json"


def _load(repo: Repo, topic: str) -> list[Question] | None:
    saved = repo.state.read(_state_file(topic), dict[str, list[Question]]) or {}
    return saved.get("questions")


def _save(repo: Repo, topic: str, questions: list[Question]) -> None:
    repo.state.save(_state_file(topic), {"questions": questions})
