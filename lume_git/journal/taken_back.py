"""Which lines of a commit its author took back, by undoing it or by doing it again."""

from difflib import SequenceMatcher

from lume_git.journal.formatting import line_key
from lume_git.journal.holdings import Holdings
from lume_git.journal.loss import Loss
from lume_git.journal.redaction import own_words


def taken_back(loss: Loss, base: Holdings, *, is_redone: bool) -> set[str]:
    """`loss` is what the memory lacks of that commit, and `base` is the commit's parent.

    A line that the commit only added is taken back only by a new version of the commit.
    """
    added = (line for line in own_words(loss.entry) if line not in base.lines)
    has_some_again = any(
        line not in (*loss.missing, *loss.echoed) and not line.startswith("# ") for line in added
    )
    if is_redone and has_some_again:
        return set(loss.missing)
    pairs = [*loss.reworded.items(), *_replacements(loss, base)]
    return {
        dropped
        for dropped, standing in pairs
        if line_key(dropped) != line_key(standing) and (is_redone or standing in base.lines)
    }


def _replacements(loss: Loss, base: Holdings) -> list[tuple[str, str]]:
    """Each line that the commit had put in the place of an older one, with that one."""
    dropped, standing = loss.entry.worded, loss.became.worded if loss.became else ()
    matcher = SequenceMatcher(None, list(map(line_key, dropped)), list(map(line_key, standing)))
    pairs: list[tuple[str, str]] = []
    for tag, start, end, other_start, other_end in matcher.get_opcodes():
        if tag == "replace" and end - start == other_end - other_start:
            pairs += zip(dropped[start:end], standing[other_start:other_end], strict=True)
    return [(new, old) for new, old in pairs if old in base.lines]
