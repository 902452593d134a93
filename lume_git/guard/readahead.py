"""Reading the files of a history ahead of the rules, so that git and Python work side by side."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice

from lume_git.git.objects import Batch, TooLarge
from lume_git.git.process import Git
from lume_git.git.trees import Blob, Commit
from lume_git.journal.layouts import Layout
from lume_git.text.encoding import decode

# Together these keep the unanswered questions within the smallest pipe, 16 kB.
_AT_A_TIME = 15
_FILES_A_COMMIT = 8
_LARGEST = 1 << 20
_REMEMBERED = 48


def with_texts(
    git: Git, layout: Layout, commits: Iterable[Commit]
) -> Iterator[tuple[Commit, dict[Blob, str]]]:
    """Each commit, with the texts that it and the commits just before it wrote.

    Only a cache: the rules read whatever it lacks for themselves.
    """
    texts: dict[Blob, str] = {}
    waiting: list[tuple[Commit, list[Blob]]] = []
    unread = iter(commits)
    with closing(git.batch()) as batch:
        while True:
            asked = [(commit, _wanted(commit, layout)) for commit in islice(unread, _AT_A_TIME)]
            batch.ask(*(blob.id for _, blobs in asked for blob in blobs))
            for commit, blobs in waiting:
                _receive(batch, blobs, texts)
                yield commit, texts
            if not asked:
                return
            waiting = asked


def _wanted(commit: Commit, layout: Layout) -> list[Blob]:
    if not commit.differences:  # It passed the last time.
        return []
    changes = next(iter(commit.differences.values()))[:_FILES_A_COMMIT]
    return [new for path, _, new in changes if new and new.is_file and layout.place(path)]


def _receive(batch: Batch, blobs: list[Blob], texts: dict[Blob, str]) -> None:
    for blob in blobs:
        try:
            if found := batch.answer(_LARGEST):
                texts[blob] = decode(found[1])
        except TooLarge:
            continue
    while len(texts) > _REMEMBERED:
        del texts[next(iter(texts))]
