"""Stored text as the page shows it. HTML stays text, and an image is only a link."""

import re
from functools import lru_cache

from markdown_it import MarkdownIt

from lume_git.text.secrets import mask_secrets
from lume_git.text.terminal import without_escapes

Data = dict[str, object]

# Text without any of this reads the same as Markdown, so the page needs no second copy of it.
_SIGN = re.compile(r"[\\`*_\[<&|~#>]")
_AROUND_A_BREAK = re.compile(r"\n(?:[ \t]|[-+=]|\d+[.)]|(?<= \n))")
_MARKDOWN = MarkdownIt("js-default", {"html": False, "breaks": True}).disable("image")
_BLOCKS = ("list_item_open", "paragraph_open", "heading_open", "tr_open", "fence")


@lru_cache(maxsize=256)  # Names of sessions, projects and authors come again and again.
def plain(text: str) -> str:
    """Fit to be shown: no credential, and nothing that steers a terminal it is pasted into."""
    if not text.isascii():
        text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    return mask_secrets(without_escapes(text))


def marked_up(text: str) -> Data:
    stored = plain(text)
    if _SIGN.search(stored) or _AROUND_A_BREAK.search(f"\n{stored}\n"):
        return {"text": stored, "html": html(stored, numbered=False)}
    return {"text": stored}


def inline(text: str) -> str:
    """The HTML of a few words that stand within a line of the page."""
    return str(_MARKDOWN.renderInline(plain(text)))


def html(markdown: str, *, numbered: bool = True) -> str:
    """`numbered` gives each block its first line, from 0, by which the page finds it."""
    tokens = _MARKDOWN.parse(markdown)
    for token in tokens:
        if numbered and token.map and token.type in _BLOCKS:
            token.attrSet("data-line", token.map[0])
        if style := token.attrs.pop("style", None):  # The page's policy allows no inline style.
            token.attrSet("class", str(style).removeprefix("text-align:"))
    rendered = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    rendered = re.sub(r"(<li\b[^>]*>\s*(?:<p\b[^>]*>)?)\[ \] ", r"\1☐ ", rendered)
    return re.sub(r"(<li\b[^>]*>\s*(?:<p\b[^>]*>)?)\[[xX]\] ", r"\1☑ ", rendered)
