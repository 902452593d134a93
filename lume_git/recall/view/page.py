"""The page: a shell, and each month's text as data that the browser reads only when asked."""

import json
import os
from base64 import b64encode
from collections.abc import Callable, Mapping
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template

from lume_git.recall.view.contents import Contents
from lume_git.recall.view.markup import plain
from lume_git.repo.repository import Repo
from lume_git.text.words import stop_words

GENERATOR = '<meta name="generator" content="lume-git">'
_SCRIPTS = ("data", "text", "steps", "calendar", "periods", "lists", "search", "page")
_MONTHS_FIRST = 2  # These come before the script, so the page shows before the rest has loaded.


def build_page(
    repo: Repo, contents: Contents, more: Mapping[str, object], progress: Callable[[str], None]
) -> str:
    """`more` joins the overview: what the folders above this one know."""
    marks, months = contents.periods(progress)
    texts, name = contents.notes(), plain(os.path.basename(repo.top))
    facts, threads = contents.facts(), contents.threads()
    overview = {
        "name": name,
        "made": f"{repo.now():%Y-%m-%d %H:%M %Z}",
        "today": repo.today().isoformat(),
        "root": repo.layout.under_root(),
        "periods": marks,
        "projects": contents.projects,
        "notes": list(texts),
        "cited": contents.cited(),
        "threads": threads,
        "stopWords": sorted(stop_words(repo.config.language or "en")),
        "unreadable": contents.unreadable(),
        **more,
    }
    newest_first = sorted(months.items(), reverse=True)
    early = [("overview", overview), *newest_first[:_MONTHS_FIRST]]
    late = [("notes", texts), ("facts", facts), *newest_first[_MONTHS_FIRST:]]
    script = '"use strict";\n' + "\n".join(_shipped(f"{part}.js") for part in _SCRIPTS)
    style = _shipped("page.css")
    return Template(_shipped("page.html")).substitute(
        generator=GENERATOR,
        title=escape(name),
        script=script,
        script_hash=_hash(script),
        style=style,
        style_hash=_hash(style),
        early="\n".join(_data(key, value) for key, value in early),
        late="\n".join(_data(key, value) for key, value in late),
    )


def _shipped(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _data(name: str, value: object) -> str:
    # With no "<" in it, nothing in the data can end its element.
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" id="data-{name}">{text}</script>'


def _hash(text: str) -> str:
    return "sha256-" + b64encode(sha256(text.encode()).digest()).decode()
