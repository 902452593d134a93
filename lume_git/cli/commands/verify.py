"""Judge every commit against every parent, and list what was lost. It needs no set-up, and works
in a bare repo. A range fails on any open error; the whole history only on open losses, secrets and
policy changes."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from lume_git.actions.verify import audit
from lume_git.cli.findings import annotation, findings_report, loss_total
from lume_git.cli.history import add_guess_options, assumed_policy, git_to_audit, restore_command
from lume_git.cli.progress import progress
from lume_git.cli.report import Report
from lume_git.git.worktrees import is_inside
from lume_git.guard.findings import Finding
from lume_git.guard.history import VerifyResult
from lume_git.repo.policy import policy_at
from lume_git.repo.survey import Survey
from lume_git.text.plurals import counted

_NO_MEMORY = (
    "Found no memory in the commits, so nothing was checked. "
    "If there is one, name its folder with --root."
)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("range", nargs="?", metavar="A..B", help="the commits to judge (default: all of HEAD)")
    add("--all", action="store_true", help="also fail on losses from before `init`")
    add(
        "--pushed",
        action="store_true",
        help="for CI: B replaces A, and the branch's earlier pushes count too",
    )
    add(
        "--default-branch", metavar="NAME", help="with --pushed: judge other branches from this one"
    )
    add("--annotations", action="store_true", help="add annotations for GitHub Actions")
    add_guess_options(parser)


def run(args: Namespace) -> Report:
    git = git_to_audit(args)
    with progress() as show:
        result = audit(
            git,
            args.range or "",
            pushed=args.pushed,
            default_branch=args.default_branch,
            assume=assumed_policy(git, args),
            progress=show,
        )
    failures = result.failures(inherited=args.all)
    survey, uncommitted = result.survey, result.uncommitted
    assert survey is not None
    has_memory = survey.journals or survey.notes or result.findings or result.others
    if has_memory or policy_at(git, result.tip):
        where = f" in {git.top}" if git.top and not is_inside(os.getcwd(), git.top) else ""
        closing = ["", f"Read {survey.read}{where}.", *_not_guarded(result, survey)]
        closing += _verdict(result, bool(failures), uncommitted) + _advice(result, args)
    else:
        closing = [*_not_guarded(result, survey), _NO_MEMORY]
    report = findings_report(result.findings, bool(failures), "\n".join(closing))
    marked = [annotation(f) for f in result.findings if args.annotations and f.state == "open"]
    data = {**(report.data or {}), "commits": result.commits, **survey.as_json()}
    data["uncommitted"] = [finding.as_json() for finding in uncommitted]
    return report._replace(data=data, text="\n".join([*marked, report.text]))


def _not_guarded(result: VerifyResult, survey: Survey) -> list[str]:
    audited = [f"{config.root}/" for config in result.others]
    lines = [f"Also audited, but guarded by no hook: {', '.join(audited)}."] if audited else []
    return lines + [f"{item}." for item in survey.left_out if item.path not in audited]


def _verdict(result: VerifyResult, failed: bool, uncommitted: Sequence[Finding]) -> list[str]:
    findings = result.findings
    lines = [f"Not committed yet: {finding}; {finding.fix}." for finding in uncommitted]
    total = loss_total(findings, "No commit lost anything" if uncommitted else "Nothing was lost")
    verdict = (
        f"Checked {counted(result.commits, 'commit')}: {'failed' if failed else 'passed'}. {total}"
    )
    if secrets := {f.mark for f in findings if f.code == "credential" and f.state != "waived"}:
        verdict += f" History holds {counted(len(secrets), 'credential')}, which you should revoke."
    lines.append(verdict)
    if not failed and any(finding.is_open_error for finding in findings):
        lines.append("The other findings are past; they would only stop a push that carries them.")
    return lines


def _advice(result: VerifyResult, args: Namespace) -> list[str]:
    """How to undo what was lost before `init`, in the memory that this run was pointed to."""
    inherited = [finding for finding in result.findings if finding.state == "inherited"]
    restore, lines = restore_command(args), []
    # An entry that was only edited has nothing to bring back.
    if any(loss.gone for f in inherited if f.level == "error" for loss in f.losses):
        lines.append(
            f"`{restore} --all` brings the inherited entries back; "
            "name commits in place of --all to choose."
        )
    if any(finding.wipe for finding in inherited):
        lines.append(f"Notes are often wiped on purpose. `{restore} COMMIT` undoes a wipe.")
    return lines
