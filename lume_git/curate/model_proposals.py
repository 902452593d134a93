"""Asking a model about memory. It returns records; lume checks each against the sources."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lume_git.curate.proposal_builder import ProposalBuilder, evidence_of, ranked
from lume_git.curate.proposals import prompts_folder
from lume_git.curate.standing_rules import own_text
from lume_git.errors import ModelError
from lume_git.journal.days import DayEntry
from lume_git.journal.jsonl import json_lines
from lume_git.journal.proposals import FROM_ENTRIES, Proposal
from lume_git.models.ask import element
from lume_git.models.model import Model
from lume_git.models.reply import Schema
from lume_git.models.settings import CLOSE_READING
from lume_git.repo.repository import Repo
from lume_git.shipped import shipped
from lume_git.text.cues import rule_classifier as cues
from lume_git.text.markdown import one_line
from lume_git.text.secrets import masked
from lume_git.text.tokens import estimate_tokens
from lume_git.text.visible import visible

GUIDE = "curation.md"  # The repo's own advice, added to each prompt.
_ANY_RECORDS: Schema = {"type": "array", "items": {"type": "object"}, "maxItems": 10}
_SHORTEST_QUOTE = 8
_LONGEST_WORDS = 600


def ask_records(
    repo: Repo, model: Model, name: str, material: Sequence[str], schema: Schema = _ANY_RECORDS
) -> tuple[list[dict[str, Any]], str]:
    """The JSON lines of the reply to a prompt, and what wrote them."""
    guide = masked(repo.read(f"{prompts_folder(repo)}/{GUIDE}"))
    prompt = "\n\n".join(filter(None, [shipped(f"prompts/{name}.md"), guide, *material]))
    reply = model.ask(visible(prompt), "records", allow_empty=True, schema=schema)
    lines = re.sub(r"(?m)^\s*```.*$", "", reply.text)
    records = [record for _, record in json_lines(lines)]
    if not all(records):
        raise ModelError("the model's reply is not one JSON object a line", "run the command again")
    return records, reply.by


def field(record: Mapping[str, Any], key: str) -> str:
    value = record.get(key)
    text = one_line(value) if isinstance(value, str) else ""
    return visible(text)


def batches(model: Model, entries: Sequence[DayEntry]) -> Iterator[list[tuple[DayEntry, str]]]:
    """Entries with their text, as many at a time as one call should read. A long one is split."""
    room = min(CLOSE_READING, model.settings.prompt_room // 2)
    batch: list[tuple[DayEntry, str]] = []
    used = 0
    for item in entries:
        text = f"{masked(item.entry.title)}\n{own_text(item)}"
        step = len(text) if estimate_tokens(text) <= room else room // 2
        for start in range(0, len(text), step):
            piece = text[start : start + step]
            cost = estimate_tokens(piece) + 30
            if batch and used + cost > room:
                yield batch
                batch, used = [], 0
            batch.append((item, piece))
            used += cost
    if batch:
        yield batch


def classify(
    repo: Repo, model: Model, builder: ProposalBuilder, batch: Sequence[tuple[DayEntry, str]]
) -> list[Proposal]:
    """The model's proposals, less any whose quote is not in the entry that it names."""
    room = model.settings.prompt_room // 3
    projects = sorted({item.project for item, _ in batch if item.project})
    cards = {name: masked(repo.read(builder.card_of(name))) for name in projects}
    room //= 2 if any(cards.values()) else 1
    material = [
        element("memory", masked(builder.memory)[: room * 2]),
        *(
            element("card", card[: room * 2 // len(cards)], project=name)
            for name, card in cards.items()
            if card
        ),
        element("topics", ", ".join(builder.topics)),
        *(_as_material(item, text) for item, text in batch),
    ]
    records, by = ask_records(repo, model, "propose", material, _records_about(batch))
    drafts = []
    for record in records:
        kind, words, quote = (field(record, key) for key in ("class", "text", "quote"))
        kind, name = kind.lower(), field(record, "entry")
        sources = [item for item, text in batch if item.id == name and quote in one_line(text)]
        is_sound = sources and len(quote.encode()) >= _SHORTEST_QUOTE
        if not (is_sound and words and kind in FROM_ENTRIES):
            continue
        topic = (field(record, "topic") or "notes") if kind == "topic" else None
        words = words if len(words) <= _LONGEST_WORDS else quote
        is_general = field(record, "holds") == "everywhere"
        project = "" if is_general else builder.project_of(sources[0], words)
        old = _line(builder, project, field(record, "replaces")) if kind == "supersedes" else ""
        draft = builder.draft(
            words,
            [evidence_of(sources[0], quote)],
            project=project,
            by=by,
            topic=topic,
            replaces=old,
            why=field(record, "why")[:200],
        )
        drafts.append(ranked(draft, cues.ANNOUNCED))
    return drafts


def _as_material(item: DayEntry, text: str) -> str:
    project = {"project": item.project} if item.project else {}
    return element("entry", text, id=item.id, date=str(item.day), **project)


def _line(builder: ProposalBuilder, project: str, named: str) -> str | None:
    """The line that a model has named, whole or by its first row."""
    for line in builder.replaceable(project):
        if _bare(named) in (_bare(line), _bare(line.split("\n")[0])):
            return line
    return None


def _records_about(batch: Sequence[tuple[DayEntry, str]]) -> Schema:
    """For a server that forces the form of a reply. It goes through the keys in this order."""
    text = {"type": "string"}
    required = {
        "entry": {"enum": list(dict.fromkeys(item.id for item, _ in batch))},
        "quote": text,
        "class": {"enum": ["TRANSIENT", *map(str.upper, FROM_ENTRIES)]},
        "text": text,
    }
    optional = dict.fromkeys(("why", "topic", "replaces", "holds"), text)
    record = {"type": "object", "properties": required | optional, "required": list(required)}
    # Without a limit, a small model repeats itself for ever.
    return {"type": "array", "items": record, "maxItems": 2 * len(batch)}


def _bare(line: str) -> str:
    return one_line(line).lstrip("-*+ ")
