"""How far two statements have the same words. What they mean is for a model to say."""

import re

from lume_git.text.markdown import one_line
from lume_git.text.statements import LIST_MARK
from lume_git.text.words import terms


def plain_statement(text: str) -> str:
    """The text without its list mark, case, extra spaces, emphasis and final stop."""
    bare = re.sub(r"[*_`~]", "", re.sub(LIST_MARK, "", text))
    return one_line(bare).casefold().rstrip(".!。")


def share(text: str, within: str) -> float:
    """How many of the terms of `text` are found in `within`, from 0 to 1."""
    wanted = set(terms(text))
    return len(wanted.intersection(terms(within))) / len(wanted) if wanted else 0.0
