"""Keep the conversations of this machine's past sessions, where search finds them, and give the
journal what lasts of each, under its own date and project. Claude Code's auto-memory is kept as
notes. It first says what it will store, send and cost. It goes on where it stopped, and adds
nothing when repeated."""

from argparse import ArgumentParser, Namespace
from datetime import date

from lume_git.actions.opening import open_to_read, open_to_write
from lume_git.capture.choosing import Choice
from lume_git.capture.consent import what_is_kept
from lume_git.capture.importing import ImportPlan, plan_import, run_import
from lume_git.cli.conversation import confirm, is_terminal
from lume_git.cli.progress import progress
from lume_git.cli.report import Report, say
from lume_git.harnesses.served import HARNESSES
from lume_git.journal.periods import parse_span
from lume_git.repo.repository import Repo
from lume_git.repo.team import personal_beside
from lume_git.text.plurals import counted, first_few

_SOURCES = [name for name, harness in HARNESSES.items() if harness.keeps_transcripts]


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("agent", choices=_SOURCES, metavar="AGENT", help=", ".join(_SOURCES))
    add("--since", metavar="DATE", help="only from this day, week, month or year on")
    for flag, meaning in (("--project", "only"), ("--exclude", "not")):
        text = f"{meaning} this project, or this folder and those in it; repeat it for several"
        add(flag, action="append", default=[], metavar="NAME", help=text)
    add("--dry-run", action="store_true", help="show the entries, notes and cost; change nothing")


def run(args: Namespace) -> Report:
    open_memory = open_to_read if args.dry_run else open_to_write
    repo = open_memory(args.directory)
    if personal := personal_beside(repo):
        repo = open_memory(personal.top)
    harness = HARNESSES[args.agent]
    since = parse_span(args.since, None, repo.today())[0] or date.min
    with progress() as doing:
        plan = plan_import(repo, harness, since, Choice(repo, args.project, args.exclude), doing)
    data = {
        "ok": True,
        "turns": plan.turns.total(),
        "entries": plan.days.total(),
        "notes": len(plan.notes),
        "days": {str(day): count for day, count in sorted(plan.days.items())},
        "projects": plan.projects,
        "usage": plan.cost._asdict(),
    }
    if not (plan.sessions or plan.notes):
        return Report(data, f"{harness.title} has nothing new to import.", notices=plan.notices)
    notices = [*plan.notices, *what_is_kept(repo, harness)]
    if args.dry_run:
        return Report(data, f"Would import {_described(plan)}", notices=notices)
    for line in (f"to import: {_described(plan)}", *notices):
        say(line)
    if is_terminal() and not args.json and not confirm("Go on?"):
        return Report(None, "Nothing was imported.")
    return _import(repo, plan, data)


def _import(repo: Repo, plan: ImportPlan, data: dict[str, object]) -> Report:
    with progress() as doing:
        done = run_import(repo, plan, doing)
    lines = [f"Imported {_amounts(done.entries, done.notes)}."]
    if done.turns:
        lines.append(f"Kept {counted(done.turns, 'turn')} on this machine, for `git lume search`.")
    if done.used.calls:
        lines.append(f"Used {done.used}.")
    if done.entries:
        lines.append("`git lume close --backfill` summarises them, and `git lume sync` sends them.")
    data |= {"turns": done.turns, "entries": done.entries, "notes": done.notes}
    data["usage"] = done.used._asdict()
    if done.stopped_by is None:
        return Report(data, "\n".join(lines), notices=done.notices)
    stopped = f"the import stopped, and goes on from here when you repeat it: {done.stopped_by}"
    data |= {"ok": False, "error": str(done.stopped_by)}
    return Report(data, "\n".join(lines), done.stopped_by.status, [*done.notices, stopped])


def _described(plan: ImportPlan) -> str:
    parts = [("at most " if plan.cost.calls else "") + _amounts(plan.days.total(), len(plan.notes))]
    if plan.days:
        projects = [f"{name or 'no project'} ({n:,})" for name, n in plan.projects.most_common()]
        parts.append(f"{min(plan.days)} to {max(plan.days)}; {first_few(projects, 20)}")
    parts.append(f"{counted(plan.turns.total(), 'turn')} of conversation")
    parts.append(f"about {plan.cost}" if plan.cost.calls else "no model call, and no cost")
    return "; ".join(parts)


def _amounts(entries: int, notes: int) -> str:
    return f"{counted(entries, 'entry', 'entries')} and {counted(notes, 'note')}"
