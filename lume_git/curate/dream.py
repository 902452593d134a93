"""What the agent keeps reaching for, from this clone's recall log."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from lume_git.errors import LumeError
from lume_git.journal.decay import halved
from lume_git.journal.markers import format_marker
from lume_git.recall.show import show
from lume_git.repo.recall_log import Recall, recalls
from lume_git.repo.repository import Repo
from lume_git.store.transaction import transact
from lume_git.text.clipping import clipped
from lume_git.text.encoding import digest
from lume_git.text.markdown import one_line
from lume_git.text.plurals import counted
from lume_git.text.secrets import masked

WINDOW = timedelta(days=30)
MIN_QUERIES = 3
MIN_RELEVANCE = 0.8
HALF_LIFE_DAYS = 14
_MOST = 20


class Theme(NamedTuple):
    id: str  # An address for `show`.
    weight: float
    recalls: int
    queries: tuple[str, ...]
    excerpt: str = ""


class Dream(NamedTuple):
    themes: list[Theme]
    searches: int
    path: str | None = None
    is_new: bool = False


def dream(repo: Repo) -> Dream:
    """Commit a page under `.dreams/`, unless there is nothing to tell or it has been told."""
    now = repo.now()
    log = recalls(repo, now - WINDOW)
    named = (theme._replace(excerpt=_excerpt(repo, theme.id)) for theme in themes(log, now)[:_MOST])
    found = [theme for theme in named if theme.excerpt]
    if not found:
        return Dream([], len(log))
    folder, ending = repo.layout.under_root(".dreams"), f"-{repo.clone_id}.md"
    earlier = sorted(path for path in repo.files.listing(folder) if path.endswith(ending))
    marker = format_marker({"generated": "dream", "hash": digest(*sorted(t.id for t in found))})
    if earlier and marker in repo.read(earlier[-1]):
        return Dream(found, len(log), earlier[-1])
    path = f"{folder}/{repo.today()}{ending}"  # Each clone has a log, and so dreams, of its own.
    page = [f"# What was reached for, up to {repo.today()}\n{marker}", *map(_paragraph, found)]
    subject = f"dream of {counted(len(found), 'theme')} that searches keep reaching"
    transact(repo, lambda tx: tx.commit({path: "\n\n".join(page) + "\n"}, subject))
    return Dream(found, len(log), path, is_new=True)


def themes(log: list[Recall], now: datetime) -> list[Theme]:
    """Heaviest first. Queries that differ only in case, order or punctuation are one."""
    reached: dict[str, list[tuple[Recall, float]]] = {}
    for recall in log:
        for hit in recall.hits:
            if hit.relevance >= MIN_RELEVANCE:
                reached.setdefault(hit.id, []).append((recall, hit.relevance))
    found = []
    for name, times in reached.items():
        queries = {frozenset(re.findall(r"\w+", r.query.casefold())): r.query for r, _ in times}
        if len(queries) >= MIN_QUERIES:
            weight = sum(score * halved(HALF_LIFE_DAYS, r.at, now) for r, score in times)
            found.append(Theme(name, round(weight, 2), len(times), tuple(queries.values())))
    return sorted(found, key=lambda theme: (-theme.weight, theme.id))


def _excerpt(repo: Repo, address: str) -> str:
    """Empty if it is gone, or was captured. Every project's agent may read the page."""
    try:
        shown = show(repo.showing(()), address)
    except LumeError:
        return ""
    texts = [part.text for part in (shown.note, shown.summary) if part]
    if shown.fact:
        texts = [shown.fact.text]
    texts += [f"{item.entry.title}: {item.entry.body}" for item in shown.entries[:1]]
    return clipped(one_line(masked(texts[0])), 240) if texts else ""


def _paragraph(theme: Theme) -> str:
    """It quotes no query, since the page is synced and the recall log is not."""
    return (
        f"## {one_line(theme.id)}\n\n> {theme.excerpt}\n\n"
        f"Weight {theme.weight}: recalled {theme.recalls} times, "
        f"by {len(theme.queries)} queries."
    )
