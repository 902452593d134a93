"""Writing an entry, with what it corrects."""

from collections.abc import Sequence

from lume_git.actions.opening import as_session_sees
from lume_git.errors import UsageError
from lume_git.journal.corrections import format_targets
from lume_git.repo.code import require_files
from lume_git.repo.notes import slug
from lume_git.repo.repository import Repo
from lume_git.store.write import WriteResult, write
from lume_git.text.markdown import one_line


def write_entry(
    repo: Repo,
    title: str,
    body: str,
    *,
    session: str | None = None,
    project: str | None = None,
    here: str | None = None,
    corrects: Sequence[str] = (),
    was: str | None = None,
    files: Sequence[str] = (),
) -> WriteResult:
    """Given no `project`, it belongs to that of what it corrects, or else to `here`.

    With `was`, it replaces only those words in each text that it corrects.
    """
    is_named = project is not None
    project = one_line((project if is_named else here) or "") or None
    if not corrects:
        if was is not None:
            raise UsageError("--was needs --corrects", "give the address that has those words")
        require_files(repo, project, files)
        return write(repo, title, body, session=session, project=project, files=files)

    from lume_git.recall.targets import corrected_text  # Too slow for a plain `write`.

    addresses = [corrects] if isinstance(corrects, str) else corrects
    reader = as_session_sees(repo.for_reading(), session)
    targets = [corrected_text(reader, address, was) for address in addresses]
    marks = {"corrects": format_targets(dict.fromkeys(target.pointer for target in targets))}
    theirs = [target.project for target in targets if target.project]
    if theirs and not is_named and slug(project or "") not in map(slug, theirs):
        project = theirs[0]
    require_files(repo, project, files)
    return write(repo, title, body, session=session, project=project, marks=marks, files=files)
