"""The GitHub workflow that checks every push."""

import json
import re
from importlib.metadata import distributions
from typing import NamedTuple

from lume_git.shipped import shipped

WORKFLOW = ".github/workflows/lume.yml"


class InstalledSource(NamedTuple):
    repository: str  # OWNER/NAME
    commit: str


def installed_source() -> InstalledSource | None:
    """Where this lume came from, if it was installed from a git host. pip and uv record that."""
    for installed in distributions(name="lume-git"):
        record = json.loads(installed.read_text("direct_url.json") or "{}")
        commit = record.get("vcs_info", {}).get("commit_id", "")
        named = re.fullmatch(r"\w+://[^/]+/([\w.-]+/[\w.-]+?)(?:\.git)?/?", record.get("url", ""))
        if named and re.fullmatch(r"[0-9a-f]+", commit):
            return InstalledSource(named[1], commit)
    return None


def workflow_for(source: InstalledSource | None) -> str:
    """`source` stands in for the two repository variables until they are set."""
    text = shipped("hooks/workflow.yml")
    defaults = zip(("LUME_REPOSITORY", "LUME_REF"), source, strict=True) if source else ()
    for name, value in defaults:
        text = text.replace(f"vars.{name}", f"(vars.{name} || '{value}')")
    return text
