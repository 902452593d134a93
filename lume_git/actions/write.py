"""Writing an entry, with what it corrects, in the memory where it belongs."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from lume_git.actions.memories import Memories
from lume_git.actions.sending import send_at_once
from lume_git.errors import UsageError
from lume_git.journal.corrections import format_targets
from lume_git.repo.code import require_files
from lume_git.repo.repository import Repo
from lume_git.store.write import WriteResult, write
from lume_git.text.markdown import one_line, slug

if TYPE_CHECKING:
    from lume_git.recall.targets import Corrected


def write_entry(
    nearest: Repo,
    title: str,
    body: str,
    *,
    session: str | None = None,
    project: str | None = None,
    here: str | None = None,
    private: bool = False,
    corrects: Sequence[str] = (),
    was: str | None = None,
    files: Sequence[str] = (),
) -> WriteResult:
    """With no `project`, the entry takes the project of what it corrects, or else the caller's.

    With `was`, it replaces only those words in each text that it corrects.
    """
    if was is not None and not corrects:
        raise UsageError("--was needs --corrects", "give the address that has those words")
    memories = Memories(nearest, session, here)
    addresses = [corrects] if isinstance(corrects, str) and corrects else corrects
    holder, targets = _targets(memories, addresses, was, private) if addresses else (None, [])
    repo, here, named = memories.to_write(project, private=private, about=holder)
    project = one_line((here if project is None else named) or "") or None
    theirs = [target.project for target in targets if target.project]
    if theirs and named is None and slug(project or "") not in map(slug, theirs):
        project = theirs[0]
    require_files(repo, project, files)
    pointers = dict.fromkeys(target.pointer for target in targets)
    marks = {"corrects": format_targets(pointers)} if pointers else None
    done = write(repo, title, body, session=session, project=project, marks=marks, files=files)
    unsent = send_at_once(repo)
    return done._replace(warnings=(*done.warnings, *unsent), memory=repo.label or None)


def _targets(
    memories: Memories, addresses: Sequence[str], was: str | None, private: bool
) -> tuple[Repo, list["Corrected"]]:
    """What is corrected, and the one memory that holds all of it."""
    # Too slow for a plain `write`.
    from lume_git.actions.recalling import addressed, from_each
    from lume_git.recall.targets import corrected_text

    readable = Memories(memories.nearest.for_reading(), memories.session).to_read()
    holders, targets = {}, []
    for given in addresses:
        opened, address = addressed(readable, given)
        found = from_each(opened, partial(corrected_text, address=address, was=was))
        if found[1:] and not private and found[0][1].pointer != found[1][1].pointer:
            fix = f"write team:{address} or personal:{address}"
            raise UsageError(f"both memories have {address}", fix)
        repo, target = found[-1 if private else 0]
        holders[repo.label] = repo
        targets.append(target)
    if len(holders) > 1:
        raise UsageError("those addresses are in two memories", "write an entry for each")
    return holders.popitem()[1], targets
