"""After a merge that brings together two repos of one name: giving each its own notes.

Entries and facts carry their repo's mark, so readers tell those apart. A card or a `NOW.md` has
only its path, and the side of the merge that it came from.
"""

from functools import partial

from lume_git.git.trees import diff_trees
from lume_git.journal.layouts import CONFLICT_SUFFIX
from lume_git.repo.days import Days
from lume_git.repo.notes import project_of
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.store.transaction import Transaction, transact
from lume_git.text.markdown import slug


def part_namesakes(repo: Repo) -> list[str]:
    """For a merge that has not been pushed yet. Gives notices."""
    git = repo.git
    merge = git.maybe("rev-list", "--parents", "--merges", "-1", "HEAD", "--not", "--remotes", "--")
    if not merge:
        return []
    notices = []
    for (old, mark), new in Days(repo).renamed.items():
        sides = merge.split()[1:3]
        with_mark = [one for one in sides if git.maybe("grep", "-lF", f"repo={mark}", one, "--")]
        if len(with_mark) == 1:
            sides.remove(with_mark[0])
            transact(repo, partial(_move, old=old, new=new, own=with_mark[0], other=sides[0]))
            notices.append(f"two repos were called {old}, so one of them is now {new}")
    return notices


def _move(tx: Transaction, old: str, new: str, own: str, other: str) -> None:
    """`own` is the side that wrote of the renamed repo."""
    repo, git = tx.repo, tx.repo.git
    folder = repo.layout.under_root("projects")
    own_side, other_side = (Version(git, repo.layout, commit) for commit in (own, other))
    edits: dict[str, str | None] = {}
    for change in diff_trees(git, git.maybe("merge-base", own, other), own, [folder]):
        path, name = change.path, project_of(repo, change.path) or ""
        target = f"{folder}/{slug(new)}{path.removeprefix(f'{folder}/{name}')}"
        if slug(name) == slug(old) and own_side.has(path) and not tx.version.has(target):
            edits |= {target: own_side.text(path), path: other_side.text(path)}
            copies = git.fields("ls-files", "-z", "--", f"{path}{CONFLICT_SUFFIX}*")
            edits |= dict.fromkeys(copies)
    if edits:
        tx.commit(edits, f"give {new} its own notes")
