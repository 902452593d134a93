"""Merge shards into their day files, and write every summary that is due: oldest first, each after
the periods below it. It is safe to run at any time, and as often as you like."""

import sys
from argparse import ArgumentParser, Namespace

from lume_git.actions.close import close_request
from lume_git.actions.close_preview import ClosePlan, plan_close, prompts_to_show
from lume_git.actions.close_result import CloseResult
from lume_git.actions.withheld import close_for_session
from lume_git.cli.progress import progress
from lume_git.cli.report import Report
from lume_git.config import RUNGS
from lume_git.errors import UsageError
from lume_git.journal.periods import Period
from lume_git.repo.repository import open_repo
from lume_git.repo.sessions import refuse_shared_session
from lume_git.text.encoding import decode
from lume_git.text.plurals import counted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "period",
        nargs="?",
        metavar="PERIOD",
        help="only this one: 2026-04-11, 2026-W15, 2026-04, 2026-Q2, today or yesterday",
    )
    flags = {
        "--dry-run": "show the periods, calls, tokens and price, and change nothing",
        "--show-prompt": "print what a model would be sent, and change nothing",
        "--backfill": "also close what ended before `init`, with no limit on model calls",
        "--redo": "summarise PERIOD afresh; without one, have the model replace all outlines, and "
        "retry what has failed",
    }
    if parser.get_default("command") == "close-week":
        flags["--early"] = "close the running week too; later entries make it stale"
    if parser.get_default("command") in ("close", "close-day"):
        flags["--from-transcripts"] = (
            "reconstruct entries for unrecorded days from agents' transcripts; "
            "with PERIOD, for each of its sessions that wrote nothing"
        )
    for flag, meaning in flags.items():
        parser.add_argument(flag, action="store_true", help=meaning)
    parser.add_argument(
        "--reply",
        metavar="FILE",
        help="check and file this answer to the prompt of PERIOD; - is standard input",
    )


def run(args: Namespace) -> Report:
    repo = open_repo(args.directory)
    rung = next((rung for rung in RUNGS if args.command == f"close-{rung}"), None)
    flags = ("backfill", "redo", "early", "from_transcripts")
    if args.reply is not None and (args.show_prompt or args.dry_run):
        raise UsageError("--reply goes with neither --show-prompt nor --dry-run", "give it alone")
    if args.reply is not None or args.show_prompt:
        refuse_shared_session(repo)
    reply = None if args.reply is None else _read(args.reply)
    request = close_request(
        repo, args.period, rung, reply, **{f: getattr(args, f, False) for f in flags}
    )
    if args.show_prompt:
        return _show_prompt(*prompts_to_show(repo, request))
    if args.dry_run:
        return _dry_run(plan_close(repo, request))
    with progress() as doing:
        return report(close_for_session(repo, request, doing=doing))


def _read(name: str) -> str:
    if name == "-":
        return decode(sys.stdin.buffer.read())
    try:
        with open(name, "rb") as file:
            return decode(file.read())
    except OSError as error:
        fix = "give a file that holds the reply, or - for standard input"
        raise UsageError(f"the reply cannot be read ({error.strerror})", fix) from None


def report(result: CloseResult) -> Report:
    lines = [f"Reconstructed session {session} of {day}" for day, session in result.reconstructed]
    lines += [f"Merged {counted(count, 'shard')} of {day}" for day, count in result.merged.items()]
    lines += map(str, result.closed)
    lines += [f"Compressed {day}" for day in result.compressed]
    if result.used.calls:
        lines.append(f"Used {result.used}")
    notices = [*result.complaints, *result.notices]
    text = "\n".join(lines) or ("" if notices else "Nothing is due.")
    return Report(result.as_json(), text, result.status, notices)


def _dry_run(plan: ClosePlan) -> Report:
    lines = [f"Would reconstruct session {one.session} of {one.day}" for one in plan.reconstructed]
    lines += [f"Would merge {counted(n, 'shard')} of {day}" for day, n in plan.merged.items()]
    for one in plan.periods:
        what = counted(one.entries, "entry", "entries") if one.entries else "quiet"
        if one.unrecorded:
            what = "unrecorded"
        if one.cost.calls:
            what += f"; {counted(one.cost.calls, 'call')}"
        verb = "revise" if one.revision else "close"
        lines.append(f"Would {verb} {one.period.label} ({what}) in {one.path}")
    if plan.periods or plan.cost.calls:
        cost = f"about {plan.cost}" if plan.cost.calls else "no model call"
        lines.append(f"{counted(len(plan.periods), 'period')}, by {plan.summariser}: {cost}")
    return Report(plan.as_json(), "\n".join(lines) or "Nothing is due.", notices=plan.notices)


def _show_prompt(period: Period, prompts: list[str]) -> Report:
    notices = [f"to hand in a reply, pipe it to `git lume close {period.label} --reply -`"]
    if len(prompts) > 1:
        notices.append(f"{period.label} is too large, and goes in {len(prompts)} parts")
    return Report({**period.as_json(), "prompts": prompts}, "\n".join(prompts), notices=notices)
