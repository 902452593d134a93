"""Which lines of a commit its author took back, by undoing it or by doing it again."""

from difflib import SequenceMatcher

from lume_git.journal.entries import Files
from lume_git.journal.find_losses import find_losses
from lume_git.journal.formatting import line_key
from lume_git.journal.holdings import Holdings
from lume_git.journal.loss import Loss
from lume_git.journal.redaction import own_words


def taken_back(
    base: Holdings, dropped: Files, instead: Files, is_amended: bool
) -> dict[str, set[str]]:
    """The lines of a day that its author no longer wants, by the content of their entry.

    `instead` is the day in the commit that was made in place of the dropped one, or else in `base`.
    """
    found = {}
    for loss in find_losses(dropped, instead, "lines"):
        pairs = [*loss.reworded.items(), *_replacements(loss, base)]
        edited = {old for old, new in pairs if line_key(old) != line_key(new)}
        is_redone = _is_redone(loss, base) and (is_amended or not _may_be_chance(loss))
        found[loss.entry.content] = set(loss.entry.lines) if is_redone else edited
    return found


def _is_redone(loss: Loss, base: Holdings) -> bool:
    """Whether half the entry's new lines were committed again; or all, under another heading."""
    added = {x for x in own_words(loss.entry) if x not in base.lines and not x.startswith("# ")}
    again = added.difference(loss.missing, loss.echoed)
    is_enough = len(again) * 2 >= len(added) if loss.became else again == added
    return bool(again) and is_enough


def _may_be_chance(loss: Loss) -> bool:
    """Whether one line is all that links it to a different entry under another heading."""
    if loss.became is None or loss.became.anchor == loss.entry.anchor or loss.reworded:
        return False
    old = own_words(loss.entry)
    return old != own_words(loss.became) and len(set(old).difference(loss.missing)) == 1


def _replacements(loss: Loss, base: Holdings) -> list[tuple[str, str]]:
    """Each line that the commit had put in the place of an older one, with that one."""
    dropped, standing = loss.entry.worded, loss.became.worded if loss.became else ()
    matcher = SequenceMatcher(None, list(map(line_key, dropped)), list(map(line_key, standing)))
    pairs: list[tuple[str, str]] = []
    for tag, start, end, other_start, other_end in matcher.get_opcodes():
        if tag == "replace" and end - start == other_end - other_start:
            pairs += zip(dropped[start:end], standing[other_start:other_end], strict=True)
    return [(new, old) for new, old in pairs if old in base.lines]
