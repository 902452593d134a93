"""Reading the files of a history ahead of the rules, so that git and Python work side by side."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress

from lume_git.git.objects import Batch, TooLarge
from lume_git.git.process import Git
from lume_git.git.trees import Blob, Commit
from lume_git.journal.layouts import Layout
from lume_git.journal.markers import decode

# Together these keep the unanswered questions within the smallest pipe, 16 kB.
_COMMITS_AHEAD = 24
_FILES_A_COMMIT = 8
_LARGEST = 1 << 20
_REMEMBERED = 48


def with_texts(
    git: Git, layout: Layout, commits: Iterable[Commit]
) -> Iterator[tuple[Commit, dict[Blob, str]]]:
    """Each commit, with the texts that it and the commits just before it wrote.

    Only a cache: the rules read whatever it lacks for themselves.
    """
    waiting: deque[tuple[Commit, list[Blob]]] = deque()
    texts: dict[Blob, str] = {}

    def oldest(batch: Batch) -> tuple[Commit, dict[Blob, str]]:
        commit, blobs = waiting.popleft()
        for blob in blobs:
            with suppress(TooLarge):
                if found := batch.answer(_LARGEST):
                    texts[blob] = decode(found[1])
        while len(texts) > _REMEMBERED:
            del texts[next(iter(texts))]
        return commit, texts

    with closing(git.batch()) as batch:
        for commit in commits:
            changes = next(iter(commit.differences.values()))[:_FILES_A_COMMIT]
            blobs = [new for path, _, new in changes if new and new.is_file and layout.place(path)]
            if blobs:
                batch.ask(*(blob.id for blob in blobs))
            waiting.append((commit, blobs))
            if len(waiting) > _COMMITS_AHEAD:
                yield oldest(batch)
        while waiting:
            yield oldest(batch)
