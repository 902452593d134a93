"""Text that cannot be committed, set aside for a person to look at."""

from collections.abc import Sequence

from lume_git.news import tell
from lume_git.repo.disk import read_bytes
from lume_git.repo.queue import damaged_in_queue
from lume_git.repo.repository import Repo
from lume_git.repo.state import State
from lume_git.text.encoding import decode, digest, encode

LOST = "lost-"  # Begins the name of a file of lost lines. The commit that lost them follows.
LOOKALIKE = "like-redacted"  # The same for lines that resemble redacted ones.


def quarantine(state: State, path: str, why: str, text: str) -> str:
    """Keep `text` from `path`, readable by its owner alone, and say where."""
    origin = "-".join(path.split("/")[-2:])[-50:].lstrip(".")
    name = f"held/{why}-{digest(path, text)[:8]}-{origin}"
    state.write(name, encode(text), durable=True, mode=0o600)
    return state.path(name)


def hold_doubtful_lines(repo: Repo, path: str, lines: Sequence[str]) -> None:
    """Taking a password out may be why a commit was dropped. A person decides on such lines."""
    if lines:
        file = quarantine(repo.state, path, "dropped", "\n".join(lines) + "\n")
        tell(f"a line that may hold a password did not come back, and is in {file}")


def quarantine_damaged(repo: Repo) -> tuple[str, ...]:
    """Move the queue's files that cannot be read to where `status` names them."""
    moved = []
    for name in damaged_in_queue(repo):
        text = decode(read_bytes(repo.state.path(name)) or b"")
        moved.append(quarantine(repo.state, name, "damaged", text))
        repo.state.remove(name)
    return tuple(moved)


def quarantined_files(repo: Repo) -> list[str]:
    return [repo.state.path("held", name) for name in repo.state.names("held")]
