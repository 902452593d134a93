"""What the memory holds about a file, for an agent that works in the current folder."""

import os

from lume_git.actions.opening import as_seen_from_here
from lume_git.recall.about_file import AboutFile
from lume_git.recall.boot.file_briefing import file_briefing
from lume_git.repo.days import Days, with_catalogue
from lume_git.repo.opt_out import has_opted_out
from lume_git.repo.projects import project_at
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex


def brief_on_file(repo: Repo, file: str, share: float = 1.0) -> str:
    """Empty if the file belongs to a project other than the one that the agent works in."""
    repo = with_catalogue(repo)
    here, project = project_at(repo), project_at(repo, os.path.dirname(file))
    if here not in (None, project) or has_opted_out(os.path.dirname(file)):
        return ""
    repo = as_seen_from_here(repo, here)
    days = Days(repo)
    about = AboutFile(repo, days, file, project)
    return file_briefing(about, SummaryIndex(repo, days).corrections, repo.label, share)
