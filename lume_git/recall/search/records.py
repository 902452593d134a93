"""Items as the index stores them."""

from lume_git.recall.search.copies import likeness
from lume_git.recall.search.items import SearchItem, Sources
from lume_git.recall.search.passages import passages, set_aside
from lume_git.recall.search.terms import indexed
from lume_git.text.encoding import digest
from lume_git.text.markdown import slug

# An item's rows of `terms`, `places` and `items`, without their numbers.
Record = tuple[tuple[str, str, str], tuple[object, ...], tuple[object, ...]]


def items_of(sources: Sources, name: str) -> tuple[list[SearchItem], bool]:
    """A source's items, and whether it was read without a fault."""
    faults = len(sources.unreadable)
    found = sources.items(name)
    return found, len(sources.unreadable) == faults


def records_of(sources: Sources, name: str) -> tuple[list[Record], bool]:
    items, is_whole = items_of(sources, name)
    return list(map(record_of, items)), is_whole


def record_of(item: SearchItem) -> Record:
    return _terms_of(item), _place_of(item), tuple(item)


def _terms_of(item: SearchItem) -> tuple[str, str, str]:
    (title, old_title), (text, aside) = set_aside(item.title), set_aside(item.text)
    body = "\n".join(map(indexed, passages(text)))
    return indexed(title), body, indexed(f"{old_title} {aside} {item.project or ''}")


def _place_of(item: SearchItem) -> tuple[object, ...]:
    project = item.project and slug(item.project)
    minute = item.time and int(item.time[:2]) * 60 + int(item.time[3:]) + 1
    heading = item.title if item.heading is None else item.heading
    where = (item.layer, item.first_day, item.last_day, project, minute)
    names = (item.id, digest(item.title, item.text), item.is_copy)
    return (*where, *names, *likeness(heading, item.text, project), item.corrects, item.said_in)
