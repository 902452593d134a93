"""Judging the repo as it stands, for a run that names no change."""

from collections.abc import Collection

from lume_git.config import RULES, Rule
from lume_git.git.process import Git
from lume_git.git.trees import dirty_paths
from lume_git.guard.change import Change
from lume_git.guard.findings import Finding, open_errors
from lume_git.guard.history import verify
from lume_git.guard.rules import judge
from lume_git.guard.staged import staged_change
from lume_git.repo.policy import policy_at
from lume_git.repo.repository import Repo, repo_of
from lume_git.repo.version import Version


def check_everything(git: Git) -> list[Finding]:
    """Faults in the index and the work tree, and committed ones that are still there."""
    repo = repo_of(git)
    committed = open_errors(verify(git).findings)
    return [*committed, *faults_in_work(repo)]


def faults_in_work(repo: Repo) -> list[Finding]:
    """Those of the index and of the work tree."""
    staged = judge(staged_change(repo.git, repo.config))
    return list({str(f): f for f in (*staged, *check_work(repo))}.values())


def uncommitted_losses(repo: Repo) -> list[Finding]:
    """What the work tree lacks of the last commit's journals and notes."""
    findings = check_work(repo, ("append-only", "notes"))
    fix = "`git lume restore` brings the old text back and keeps the new"
    return [finding._replace(fix=fix) for finding in findings if finding.needs_settling]


def check_work(repo: Repo, rules: Collection[Rule] = RULES) -> list[Finding]:
    """What committing the work tree's memory would be told."""
    head, dirty = repo.git.head(), dirty_paths(repo.git, repo.layout.pathspecs)
    edits = repo.files.texts_on_disk(filter(repo.layout.place, dirty))
    config = policy_at(repo.git, head) or repo.config
    before = Version(repo.git, repo.layout, head)
    return judge(Change.of_edits(config, before, edits, repo.now()), rules)
