"""Propose a rule for long-term memory. Without TEXT, have the model read the days that are due, and
propose from those and from corrections. Proposals are committed to proposals.jsonl; nothing else
changes until a person approves one."""

from argparse import ArgumentParser, Namespace

from lume_git.actions.curate import ProposeResult, propose_now, propose_text
from lume_git.actions.opening import open_to_derive, open_to_write
from lume_git.cli.commands.review import headline
from lume_git.cli.progress import progress
from lume_git.cli.report import Report
from lume_git.errors import UsageError
from lume_git.text.plurals import counted

_NO_MODEL = "With no model, no entry is read for rules. To propose one: git lume propose 'The rule'"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("text", nargs="?", metavar="TEXT", help="the rule, as one line that stands alone")
    add("--project", metavar="NAME", help="of TEXT; default: the one you stand in; '' for all")
    add("--private", action="store_true", help="propose TEXT for your personal memory")
    add("--backfill", action="store_true", help="read old days too, for candidates")
    add("--rituals", action="store_true", help="run the week's and the month's rituals now")


def run(args: Namespace) -> Report:
    if args.text is None and (args.project is not None or args.private):
        flag = "--private" if args.private else "--project"
        raise UsageError(f"{flag} needs the rule", "run `git lume propose 'The rule'` with it")
    if args.text is None:
        with progress() as doing:
            repo = open_to_derive(args.directory)
            return _report(
                propose_now(repo, backfill=args.backfill, rituals=args.rituals, doing=doing)
            )
    if args.backfill or args.rituals:
        raise UsageError("a rule goes with neither --backfill nor --rituals", "give it alone")
    repo = open_to_write(args.directory)
    return _report(propose_text(repo, args.text, args.project, None, private=args.private))


def _report(done: ProposeResult) -> Report:
    lines = [headline(proposal) for proposal in done.proposals]
    if done.read:
        read = counted(done.read, "entry", "entries")
        lines.append(f"Read {read} with {done.by}; {done.transient:,} transient.")
    if not (done.proposals or done.queued):
        lines.append("Nothing new to propose.")
    if done.by == "rules" and not done.proposals:
        lines.append(_NO_MODEL)
    if done.waiting:
        lines.append(f"{counted(done.waiting, 'proposal')} waiting for `git lume review`.")
    if any(proposal.candidate for proposal in done.proposals):
        lines.append("The candidates are in `git lume review --candidates`.")
    if done.queued:
        lines.append(f"{done.queued:,} more will follow; `git lume review --more` has them now.")
    return Report(done.as_json(), "\n".join(lines), notices=done.notices)
