"""Writing an entry, with what it corrects, or a word about what it seems to contradict."""

from collections.abc import Sequence

from lume_git.actions.opening import as_session_sees
from lume_git.journal.corrections import format_targets
from lume_git.recall.contradictions import contradicted_by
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
) -> WriteResult:
    """Given no `project`, it belongs to that of what it corrects, or else to `here`."""
    is_named = project is not None
    project = one_line((project if is_named else here) or "") or None
    if corrects:
        from lume_git.recall.targets import corrected_text  # Too slow for a plain `write`.

        addresses = [corrects] if isinstance(corrects, str) else corrects
        reader, words = as_session_sees(repo.for_reading(), session), f"{title}\n{body}"
        targets = [corrected_text(reader, address, words) for address in addresses]
        marks = {"corrects": format_targets(target.pointer for target in targets)}
        theirs = [target.project for target in targets if target.project]
        if theirs and not is_named and slug(project or "") not in map(slug, theirs):
            project = theirs[0]
        return write(repo, title, body, session=session, project=project, marks=marks)
    done = write(repo, title, body, session=session, project=project)
    if earlier := contradicted_by(
        as_session_sees(repo.for_reading(), session), done.id, body, project
    ):
        hint = (
            f'this seems to contradict {earlier.id} of {earlier.day}, "{earlier.sentence}"; '
            f"if that no longer holds, write this again with `--corrects {earlier.id}`"
        )
        return done._replace(warnings=(*done.warnings, hint))
    return done
