"""Bring lost text back, keep the new text that replaced it, and commit both. Without --history it
mends the work tree and the index. Secrets, waived text and older wordings never come back."""

from argparse import ArgumentParser, Namespace

from lume_git.actions.restore import (
    RestoreRequest,
    memory_to_restore,
    restore_history,
    restore_uncommitted,
)
from lume_git.cli.history import add_guess_options, assumed_policy, git_to_audit, restore_command
from lume_git.cli.progress import progress
from lume_git.cli.report import Report
from lume_git.errors import UsageError
from lume_git.guard.findings import Finding, heading_of
from lume_git.guard.worktree import faults_in_work
from lume_git.store.recovery import recovered
from lume_git.text.plurals import counted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--history",
        nargs="*",
        metavar="COMMIT",
        help="return what commits lost: the open losses, or those of the commits named",
    )
    parser.add_argument("--all", action="store_true", help="also the entries lost before `init`")
    parser.add_argument("--dry-run", action="store_true", help="only say what would come back")
    parser.add_argument(
        "--sensitive", action="store_true", help="also lines that may hold a password"
    )
    add_guess_options(parser)


def run(args: Namespace) -> Report:
    if args.history is not None:
        return _from_history(args)
    if args.all:
        raise UsageError("--all goes with --history", "run `git lume restore --history --all`")
    git = git_to_audit(args)
    repo = memory_to_restore(git, assumed_policy(git, args))
    if args.dry_run:
        found = [finding for finding in faults_in_work(repo) if finding.needs_settling]
        text = "\n".join(f"would mend {finding}" for finding in found) or "Nothing to restore."
        return Report({"ok": True, "restored": [finding.as_json() for finding in found]}, text)
    done = restore_uncommitted(recovered(repo))
    data = {"ok": not done.refused, "restored": [finding.as_json() for finding in done.healed]}
    idle = "Nothing is lost in the work tree or the index. For commits, add --history."
    text = "\n".join(done.notices) or ("Nothing was put back." if done.committed else idle)
    return Report({**data, "held": done.held}, text, int(bool(done.refused)))


def _from_history(args: Namespace) -> Report:
    git = git_to_audit(args)
    request = RestoreRequest(
        args.history, args.all, args.sensitive, args.dry_run, assumed_policy(git, args)
    )
    with progress() as show:
        done = restore_history(git, request, show)
    lines = [
        f'{r.path}: "{heading_of(r.loss.entry)}", lost in {r.commit[:12]}' for r in done.restored
    ]
    lines += [f"{note.path}: wiped in {note.commit:.12}" for note in done.notes]
    lines += [f"{f.path}, in {f.commit:.12}: left out, since {why}" for f, why in done.left_out]
    verb = "Would restore" if args.dry_run else "Restored"
    counts = [counted(len(done.notes), "note")] if done.notes else []
    if done.restored or not counts:
        counts.insert(0, counted(len(done.restored), "entry", "entries"))
    lines.append(f"{verb} {' and '.join(counts)}.")
    if args.history and not (done.restored or done.notes or done.left_out):
        lines.append(
            "Nothing is missing from the commits named: they lost nothing, or it is settled."
        )
    lines += [f"Not committed yet: {finding}; {finding.fix}." for finding in done.uncommitted]
    text = "\n".join([*lines, *_inherited(done.inherited, restore_command(args))])
    return Report({**done.as_json(), "dry_run": args.dry_run}, text)


def _inherited(findings: list[Finding], restore: str) -> list[str]:
    if not findings:
        return []
    by_commit: dict[tuple[str | None, str], int] = {}
    for finding in findings:
        key = (finding.commit, finding.subject)
        by_commit[key] = by_commit.get(key, 0) + finding.lines_lost
    advice = f"Undo some with `{restore} COMMIT…`."
    if any(finding.losses for finding in findings):
        advice += " With `--history --all`, all their entries come back, and no note."
    return [
        "\nThese lines were not brought back, since their commits may have deleted on purpose:",
        *(
            f"  {id:.12}  {counted(n, 'line'):>10}  {subject}"
            for (id, subject), n in by_commit.items()
        ),
        advice,
    ]
