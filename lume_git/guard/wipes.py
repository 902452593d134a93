"""The rule `notes`: it counts the lines that a note lost, and that stand nowhere in the memory."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from os.path import basename

from lume_git.config import Level
from lume_git.git.objects import TooLarge
from lume_git.git.process import Git
from lume_git.guard.approval import has_approval
from lume_git.guard.change import Change, Edge
from lume_git.guard.findings import USE_RESTORE, Finding, Wipe
from lume_git.journal.layouts import Layout, Place
from lume_git.journal.wipes import is_empty, lacking, letters_of, note_lines
from lume_git.repo.files import MAX_FILE
from lume_git.repo.version import Version
from lume_git.text.encoding import decode, digest
from lume_git.text.markdown import MARKER_START
from lume_git.text.secrets import mask_secrets

_SEVERAL = 4  # Fewer lines are replaced in the course of things.


def wipe_findings(change: Change, edge: Edge, path: str) -> Iterator[Finding]:
    old, new = edge.before.text(path) or "", change.after.text(path)
    if edge.before.layout.kind_of(path) != "note" and MARKER_START in old:
        return  # A summary or an index that lume made, and can make again.
    lines = note_lines(change.gate(edge).redactor.file(Place("note", path), old))
    carried = _carried(change, edge, path)
    lost = lacking({key: line for key, line in lines.items() if key not in carried}, old, new)
    is_retitled = new is not None and is_empty(old) and len(lines) <= 1
    if not lost or is_retitled or has_approval(change, path, old, new):
        return
    is_vital = edge.before.layout.is_vital(path)
    is_emptied = is_vital and not is_empty(old) and _is_left_empty(change.after, path, edge.paths)
    added = note_lines(new).keys() - lines.keys()
    if len(lost) < _SEVERAL and len(lost) <= len(added) and not is_empty(new):
        return  # An edit.
    gone = _nowhere_in(change.after, lost, edge.paths)
    if not (gone or is_emptied):
        return
    level: Level = "warn"
    if is_emptied:
        level = "error"
    elif is_empty(new) or _is_large(len(gone), len(lines), is_vital):
        level = change.level("notes")
    fix = USE_RESTORE
    if level == "warn":
        fix = "if that was not meant, run `git lume restore`, or once it is committed, "
        fix += "`git lume restore --history COMMIT`"
    message = f"it was {_how(change, edge, old, new)}, and {_count(len(gone), len(lines))}"
    mark, wipe = digest("notes", path, old, new or ""), Wipe(old, tuple(gone.values()))
    yield Finding("notes", level, path, 1, message, fix, mark, path, code="wiped", wipe=wipe)


def is_back_anywhere(wipe: Wipe, version: Version, path: str) -> bool:
    """Whether all that went stands in the memory again."""
    if version.layout.is_vital(path) and _is_left_empty(version, path) and not is_empty(wipe.text):
        return False
    gone = {letters_of(line): line for line in wipe.gone}
    missing = _nowhere_in(version, _lacking(gone, wipe.text, version, path))
    return not missing or (len(missing) < len(gone) and not _without_secrets(missing, wipe.text))


def still_stands(tip: Version, commit: str, path: str) -> bool:
    """Whether a known wipe is large, and neither allowed nor undone. It reads only that note."""
    git, layout = tip.git, tip.layout
    if git.resolve(commit) is None or any(waiver.commit == commit for waiver in tip.waivers):
        return False
    left = Version(git, layout, commit).text(path)
    for parent in git.text("rev-parse", f"{commit}^@").split():
        old = Version(git, layout, parent).text(path) or ""
        lines = note_lines(old)
        gone = _without_secrets(_lacking(lacking(lines, old, left), old, tip, path), old)
        if gone and (is_empty(left) or _is_large(len(gone), len(lines), layout.is_vital(path))):
            return True
    return False


def _is_large(gone: int, total: int, is_vital: bool) -> bool:
    return gone >= _SEVERAL and (is_vital or gone * 2 > total)


def _is_left_empty(version: Version, path: str, changed: Sequence[str] = ()) -> bool:
    """A note may move to another folder in which boot finds it, or change its name's case."""
    name = basename(path).lower()
    paths = (path, *version.layout.notes_beside_root, *version.stored, *changed)
    namesakes = {other for other in paths if version.layout.is_named_note(other, name)}
    try:
        return all(is_empty(version.text(other)) for other in namesakes)
    except TooLarge:
        return False


def _without_secrets(lines: Mapping[str, str], text: str) -> set[str]:
    """Of those lines of `text`, the ones that a restore brings back."""
    return lines.keys() & note_lines(mask_secrets(text)).keys() if lines else set()


def _lacking(lines: Mapping[str, str], old: str, version: Version, path: str) -> Mapping[str, str]:
    try:
        return lacking(lines, old, version.text(path))
    except TooLarge:
        return lines


def _nowhere_in(
    version: Version, lines: Mapping[str, str], changed: Sequence[str] = ()
) -> dict[str, str]:
    """`changed` are the paths at which `version` differs from its commit."""
    layout, wanted = version.layout, set(lines)
    first = {*changed, *layout.notes_beside_root}
    for path in filter(layout.holds_text, first):
        with suppress(TooLarge):
            wanted -= wanted & _letters_in_text(version.text(path))
    for path, held in _stored_letters(version.git, layout, version.commit) if wanted else ():
        if not wanted.isdisjoint(held) and path not in first:
            wanted -= wanted & held
    return {letters: line for letters, line in lines.items() if letters in wanted}


@lru_cache(maxsize=2)
def _stored_letters(
    git: Git, layout: Layout, commit: str | None
) -> list[tuple[str, frozenset[str]]]:
    files = Version(git, layout, commit).stored
    return [(p, _letters_in_blob(git, b.id)) for p, b in files.items() if layout.holds_text(p)]


@lru_cache(maxsize=1 << 11)
def _letters_in_text(text: str | None) -> frozenset[str]:
    """A commit that moves many notes asks about the same texts for each of them."""
    return frozenset(note_lines(text))


@lru_cache(maxsize=1 << 14)
def _letters_in_blob(git: Git, blob: str) -> frozenset[str]:
    try:
        found = git.lookup(blob, MAX_FILE)
    except TooLarge:
        found = None
    return _letters_in_text(decode(found[1]) if found else None)


def _carried(change: Change, edge: Edge, path: str) -> set[str]:
    """The letters of the lines that the other side's commits took out. They were judged there."""
    others = [other.before for other in change.edges if other is not edge]
    if change.spans_commits:
        others = [change.after]
    carried: set[str] = set()
    for other in others:
        carried |= note_lines(change.base.text(path)).keys() - note_lines(other.text(path)).keys()
    return carried


def _how(change: Change, edge: Edge, old: str, new: str | None) -> str:
    if new is not None:
        return "emptied" if is_empty(new) else "cut down"
    for path in edge.paths:
        if path.endswith(".md") and not change.after.layout.holds_text(path):
            with suppress(TooLarge):
                if change.after.text(path) == old:
                    return f"moved out of the memory, to {path}"
    return "deleted"


def _count(gone: int, total: int) -> str:
    if gone == 0:
        return "an agent would wake without it"
    share = f"{gone:,} of its {total:,} lines" if total > 1 else "its only line"
    return f"{share} {'is' if gone == 1 else 'are'} nowhere else in the memory"
