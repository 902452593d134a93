"""Judge what is staged, as the pre-commit hook will."""

from argparse import Namespace

from lume_git.cli.findings import findings_report
from lume_git.cli.report import Report
from lume_git.guard.staged import check_staged
from lume_git.repo.repository import find_git


def run(args: Namespace) -> Report:
    findings = check_staged(find_git(args.directory))
    failed = any(finding.is_open_error for finding in findings)
    return findings_report(findings, failed, "" if failed else "What is staged may be committed.")
