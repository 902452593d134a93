"""Writing `.lume.toml`, for a new repo or for one that already has a memory."""

import warnings
from datetime import date
from typing import Any, NamedTuple

import tomlkit
import tzlocal

from lume_git.config import FORMAT, LIMITS, RULES, Config, build_config, parse_config
from lume_git.errors import UsageError
from lume_git.git.process import Git
from lume_git.journal.layouts import Layout
from lume_git.journal.periods import read_period
from lume_git.repo.days import Days
from lume_git.repo.detect import detect_layout, is_workspace, layout_in, paths_to_detect
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex

_HEADROOM = 50


class Choices(NamedTuple):
    """What the user asked for; None leaves it to lume."""

    layout: str | None = None
    root: str | None = None
    timezone: str | None = None
    day_starts: str | None = None
    strict: bool = False

    def table(self) -> dict[str, str]:
        keys = ("layout", "root", "timezone", "day_starts")
        return {key: getattr(self, key) for key in keys if getattr(self, key) is not None}

    def checked(self) -> Config:
        return build_config(self.table())


def first_policy(git: Git, choices: Choices) -> tuple[str, int]:
    """The text of the policy, and how many journal files it adopts."""
    paths = paths_to_detect(git)
    found = _existing_layout(paths, choices)
    layout, root = found or ("lume", "memory")
    config = build_config({"layout": layout, "root": root, "timezone": _zone(), **choices.table()})
    places = map(Layout(config).place, paths)
    kinds = [place.kind for place in places if place]
    adopted = sum(kind in ("day", "shard", "summary", "rollup") for kind in kinds)
    if not Layout(config).shape.has_journal or (found and not adopted):
        adopted += kinds.count("note")
    rules = dict.fromkeys(("shard", "delimiter", "memory"), "warn" if adopted else "error")
    is_foreign = config.layout != "lume"
    if is_foreign:
        rules["shard"] = "off"
    document = tomlkit.document()
    document.add(tomlkit.comment("The rules of this memory, for every clone: `git lume help`."))
    document.update(
        format=FORMAT,
        layout=config.layout,
        root=config.root,
        timezone=config.timezone,
        day_starts=f"{config.day_starts:%H:%M}",
        since=_first_day_to_close(Repo(git, config)),
        append_only=config.append_only,
        headings=config.headings,
        strict=False,
        # An agent that was here first reads the day file, and knows nothing of shards.
        fold_on_sync=bool(adopted) or is_foreign,
        rules={rule: rules.get(rule, config.rules[rule]) for rule in RULES},
    )
    repo = Repo(git, config)
    note = repo.find_note("MEMORY.md")
    length = len(repo.read(note).splitlines()) if note else 0
    if length > LIMITS["memory_lines"]:
        document["limits"] = {"memory_lines": length + _HEADROOM}
    return revised_policy(tomlkit.dumps(document), choices), adopted


def _first_day_to_close(repo: Repo) -> date:
    """Today, or an earlier day if the owner's summaries would otherwise be followed by a gap."""
    periods = sorted(filter(None, map(read_period, SummaryIndex(repo, Days(repo)).refs)))
    last_of_rung = {period.rung: period for period in periods if period.start <= repo.today()}
    return min([repo.today(), *(period.next.end for period in last_of_rung.values())])


def revised_policy(text: str, choices: Choices) -> str:
    """An existing policy with the user's choices applied, and its comments kept."""
    current, wanted = parse_config(text.encode()), choices.checked()
    document: Any = tomlkit.parse(text.removeprefix("\ufeff"))
    before = tomlkit.dumps(document)
    for key, value in choices.table().items():
        if getattr(current, key) == getattr(wanted, key):
            continue
        if key in ("layout", "root"):
            raise UsageError(
                f"this repo's {key} is already {getattr(current, key)}",
                "to change it, edit "
                ".lume.toml, move the files, stage both and run `git lume allow`",
            )
        document[key] = value
    if choices.strict:
        document.update(strict=True, headings="timed")
        document.setdefault("rules", {}).update(dict.fromkeys(RULES, "error"))
    after = tomlkit.dumps(document)
    return text if after == before else after


def _existing_layout(paths: list[str], choices: Choices) -> tuple[str, str] | None:
    if choices.root is None:
        return detect_layout(paths) or (("workspace", "memory") if is_workspace(paths) else None)
    root = choices.checked().root
    layout = layout_in(paths, root)
    return (layout, root) if layout else None


def _zone() -> str:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            name = tzlocal.get_localzone_name() or "UTC"
        return build_config({"timezone": name}).timezone
    except (LookupError, ValueError, OSError, UsageError):
        return "UTC"
