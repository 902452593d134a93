"""One search over all the memories that a reader gets."""

from heapq import merge
from typing import Any

from lume_git.actions.memories import Memories
from lume_git.recall.search.find import Hit, SearchResult, search
from lume_git.text.markdown import slug


def search_all(
    memories: Memories, query: str, *, project: str | None, limit: int, **options: Any
) -> SearchResult:
    """`options` are those of `search`. Each memory's hits keep their order among themselves."""
    opened = memories.to_read(project)
    found = []
    for one, unasked in zip(opened, memories.to_read() if project else opened, strict=True):
        name = slug(one.project or "")
        suffix = f"@{name}" if name and not unasked.repo.shows(name) else ""
        asked = {"project": one.project, "here": one.here, "suffix": suffix, **options}
        found.append(search(one.repo, query, limit=limit, **asked))
    if not found[1:]:
        return found[0]
    first, second = found
    labelled = (
        [hit._replace(memory=one.repo.label) for hit in result.hits]
        for one, result in zip(opened, found, strict=True)
    )
    hits: dict[tuple[str, ...], Hit] = {}
    repeated = {_identity(hit) for hit in first.hits}
    for hit in merge(*labelled, key=lambda hit: -hit.relevance):
        if hit.memory == opened[0].repo.label or _identity(hit) not in repeated:
            hits[hit.memory or "", hit.id] = hit
    return first._replace(
        hits=list(hits.values())[:limit],
        unreadable=[*first.unreadable, *second.unreadable],
        notices=[*first.notices, *(f"in the personal memory, {one}" for one in second.notices)],
        unknown=[name for name in first.unknown if name in second.unknown],
    )


def _identity(hit: Hit) -> tuple[str, ...]:
    if hit.layer == "entries":
        return (hit.id,)
    return hit.layer, hit.title, hit.snippet
