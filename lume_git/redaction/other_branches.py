"""Finding a redaction's text on the clone's unmerged branches, which lume does not change."""

from lume_git.git.process import Git
from lume_git.redaction.target import Target
from lume_git.redaction.unpublished import changed_places, redactable
from lume_git.repo.redactions import unpushed_commits, written_by
from lume_git.repo.repository import Repo
from lume_git.text.encoding import decode, encode


def files_on_other_branches(repo: Repo, target: Target) -> list[str]:
    """Each `BRANCH:path` of the memory that holds the text."""
    lines = "\n".join(needle for needle in target.needles if "\n" not in needle)
    branches = _unmerged_branches(repo.git)
    if not (lines and branches):
        return []
    search = ("grep", "--no-color", "-lzF", "-f", "-", *branches, "--", *repo.layout.pathspecs)
    found = repo.git.attempt(*search, stdin=encode(lines)).stdout
    return decode(found).split("\0")[:-1]


def places_on_other_branches(repo: Repo, target: Target) -> set[str]:
    """Where their unpushed commits hold the text, so that a merge or a push of one is caught."""
    git, places = repo.git, set[str]()
    commits = (one for branch in _unmerged_branches(git) for one in unpushed_commits(git, branch))
    for path, blob in {file for commit in commits for file in written_by(commit)}:
        if place := redactable(repo, path):
            old = decode(git.read(blob.id) or b"")
            places |= changed_places(repo, path, old, target.rewrite(place, path, old))
    return places


def _unmerged_branches(git: Git) -> list[str]:
    listing = ("for-each-ref", "--format=%(refname:short)", "--no-merged=HEAD", "refs/heads")
    return git.text(*listing).split()
