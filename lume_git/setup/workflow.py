"""The GitHub workflow that checks every push."""

import json
import re
from importlib.metadata import distributions
from typing import NamedTuple

from lume_git.git.process import Git
from lume_git.shipped import shipped

WORKFLOW = ".github/workflows/lume.yml"


class InstalledSource(NamedTuple):
    repository: str  # OWNER/NAME
    commit: str


def installed_source(git: Git) -> InstalledSource | None:
    """Where this lume came from, if the workflow can check that out. pip and uv record it.

    That takes github.com, or the host of one of the memory's remotes, as with GitHub Enterprise.
    """
    urls = (url for key, url in git.settings.items() if re.fullmatch(r"remote\..*\.url", key))
    hosts = {"github.com", *map(_host, urls)}
    for installed in distributions(name="lume-git"):
        record = json.loads(installed.read_text("direct_url.json") or "{}")
        url, commit = record.get("url", ""), record.get("vcs_info", {}).get("commit_id", "")
        named = re.fullmatch(r"\w+://[^/]+/([\w.-]+/[\w.-]+?)(?:\.git)?/?", url)
        if named and _host(url) in hosts and re.fullmatch(r"[0-9a-f]+", commit):
            return InstalledSource(named[1], commit)
    return None


def _host(url: str) -> str:
    """Also of git's short form, `git@host:path`."""
    authority = url.split("://")[-1].partition("/")[0]
    return authority.rpartition("@")[2].partition(":")[0].lower()


def workflow_for(source: InstalledSource | None) -> str:
    """`source` stands in for the two repository variables until they are set."""
    text = shipped("hooks/workflow.yml")
    defaults = zip(("LUME_REPOSITORY", "LUME_REF"), source, strict=True) if source else ()
    for name, value in defaults:
        text = text.replace(f"vars.{name}", f"(vars.{name} || '{value}')")
    return text
