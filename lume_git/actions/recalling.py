"""`show` and `log` over all the memories that a reader gets."""

from collections.abc import Callable, Sequence
from heapq import merge
from typing import Any, TypeVar

from lume_git.actions.memories import Memories, Opened
from lume_git.errors import LumeError, Refused
from lume_git.recall.log import LogRequest, log
from lume_git.recall.show import ShowResult, as_markdown, show
from lume_git.repo.already_given import AlreadyGiven
from lume_git.repo.repository import Repo

Result = TypeVar("Result")
_LISTS = ("entries", "corrections", "unreadable")


class ShownFromBoth(ShowResult):
    """The first memory's result, with the entries of both."""

    by_memory: dict[str, ShowResult]

    def as_json(self) -> dict[str, object]:
        parts: list[dict[str, Any]] = [
            {**shown.as_json(), "memory": label} for label, shown in self.by_memory.items()
        ]
        joined = {key: [item for part in parts for item in part.pop(key)] for key in _LISTS}
        return {**parts[0], **joined, "other": parts[1] if parts[1:] else None}


def show_all(memories: Memories, address: str, *, sources: bool, blame: bool) -> ShowResult:
    """What each memory has at that address."""
    opened, address = addressed(memories.to_read(), address)
    found = from_each(opened, lambda repo: show(repo, address, sources=sources, blame=blame))
    if not opened[0].repo.label:
        return found[0][1]
    parts = [(repo.label, _labelled(repo, shown)) for repo, shown in found]
    by_memory = dict([part for part in parts if _holds_something(part[1])] or parts[:1])
    both = ShownFromBoth._make(_joined(list(by_memory.values())))
    both.by_memory = by_memory
    return both


def shown_as_text(shown: ShowResult) -> str:
    if not isinstance(shown, ShownFromBoth):
        return as_markdown(shown)
    parts = shown.by_memory.items()
    return "\n\n".join(f"== {label} memory ==\n{as_markdown(part)}" for label, part in parts)


def log_all(memories: Memories, request: LogRequest) -> ShowResult:
    opened = memories.to_read(request.project)
    parts = [
        _labelled(one.repo, log(one.repo, request._replace(project=one.project))) for one in opened
    ]
    if not parts[1:]:
        return parts[0]
    newest = merge(*(part.entries for part in parts), key=lambda item: -item.when.timestamp())
    return _joined(parts)._replace(entries=tuple(newest)[: request.limit])


def addressed(opened: Sequence[Opened], address: str) -> tuple[Sequence[Opened], str]:
    """Both memories have a `MEMORY.md:3`, so `team:` or `personal:` may stand in front."""
    label, _, rest = address.strip().partition(":")
    named = [one for one in opened if rest and label and one.repo.label == label]
    return (named, rest) if named else (opened, address)


def from_each(
    opened: Sequence[Opened], read: Callable[[Repo], Result]
) -> list[tuple[Repo, Result]]:
    """Each memory's result, skipping those that fail. If all fail, the most specific error is
    raised."""
    found, errors = [], list[LumeError]()
    for one in opened:
        try:
            found.append((one.repo, read(one.repo)))
        except LumeError as error:
            errors.append(error)
    if not found:  # `Refused` says only that there is no such thing.
        raise next((error for error in errors if not isinstance(error, Refused)), errors[0])
    return found


def _labelled(repo: Repo, shown: ShowResult) -> ShowResult:
    given = AlreadyGiven(repo)
    fresh = (item for item in shown.entries if not given.has_entry(item))
    entries = tuple(item._replace(memory=repo.label) for item in fresh)
    sources = tuple(_labelled(repo, source) for source in shown.sources)
    return shown._replace(entries=entries, sources=sources)


def _holds_something(shown: ShowResult) -> bool:
    return bool(shown.entries or shown.summary or shown.note or shown.parts)


def _joined(parts: Sequence[ShowResult]) -> ShowResult:
    """The first part, with the entries of all."""
    entries = (item for part in parts for item in part.entries)
    return parts[0]._replace(
        entries=tuple(sorted(entries, key=lambda item: item.when.timestamp())),
        corrections=tuple(one for part in parts for one in part.corrections),
        unreadable=tuple(line for part in parts for line in part.unreadable),
        code_changes={key: text for part in parts for key, text in part.code_changes.items()},
    )
