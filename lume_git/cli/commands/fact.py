"""Keep single statements in the append-only facts log. A fact is never edited: a newer one
supersedes it, or it is retracted."""

from argparse import ArgumentParser, Namespace

from lume_git.actions.opening import open_to_read
from lume_git.cli.parser import add_common_options
from lume_git.cli.report import Report
from lume_git.curate.facts import add_fact, retract_fact
from lume_git.journal.decay import PRIORITIES
from lume_git.journal.facts import Fact
from lume_git.repo.code_changes import CodeChanges
from lume_git.repo.corrections import Corrections
from lume_git.repo.days import Days
from lume_git.repo.facts import facts_path, load_facts, strengths
from lume_git.repo.projects import project_at
from lume_git.repo.repository import Repo
from lume_git.text.markdown import one_line
from lume_git.text.plurals import counted
from lume_git.text.visible import revealed


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    add = actions.add_parser("add", help="add a fact")
    listing = actions.add_parser("list", help="list the facts that hold")
    supersede = actions.add_parser("supersede", help="replace a fact with a newer one")
    retract = actions.add_parser("retract", help="withdraw a fact")
    for action in (supersede, retract):
        action.add_argument("id", metavar="ID", help="as `fact list` shows it")
    for action, usual in ((add, "medium"), (supersede, "that of the old fact")):
        action.add_argument("text", metavar="TEXT", help="one statement that stands alone")
        action.add_argument("--priority", choices=PRIORITIES, help=f"default: {usual}")
        action.add_argument("--confidence", metavar="TAG", help="confirmed, or inferred (default)")
        action.add_argument("--source", metavar="TEXT", help="default: the session")
        action.add_argument("--session", metavar="ID", help="default: LUME_SESSION, or the agent's")
        action.add_argument("--until", metavar="DATE", help="the last day on which it holds")
        action.add_argument(
            "--file",
            action="append",
            default=[],
            metavar="PATH",
            help="a file that it is about but does not name; repeat it for more",
        )
    for action, usual in ((add, "the one you stand in"), (supersede, "that of the old fact")):
        action.add_argument("--project", metavar="NAME", help=f"default: {usual}; '' for all")
    listing.add_argument("--all", action="store_true", help="those that no longer hold too")
    retract.add_argument("--reason", default="", metavar="TEXT", help="why it no longer holds")
    for action in (add, listing, supersede, retract):
        action.allow_abbrev = False
        add_common_options(action, nested=True)


def run(args: Namespace) -> Report:
    repo = open_to_read(args.directory)
    if args.action == "list":
        return _listing(repo, args.all)
    if args.action == "retract":
        done = retract_fact(repo, args.id, args.reason)
        text = f"Retracted {done.id}" if done.is_new else f"{done.id} was retracted already"
    else:
        old = getattr(args, "id", None)
        keys = ("priority", "confidence", "source", "session", "until", "project")
        options = {key: getattr(args, key) for key in keys}
        if old is None and args.project is None:
            options["project"] = project_at(repo)
        done = add_fact(repo, args.text, supersedes=old, files=args.file, **options)
        text = f"Added {done.id}" + (f", which supersedes {old}" if old else "")
        text = text if done.is_new else f"{done.id} says that already"
    return Report(done.as_json(), text)


def _listing(repo: Repo, everything: bool) -> Report:
    facts = load_facts(repo)
    days = Days(repo)
    corrections = Corrections(repo, days)
    shown = list(map(corrections.marked, facts.all))
    if not everything:
        shown = [fact for fact in shown if fact.state == "active" and not fact.corrected_by]
    shown = list(map(CodeChanges(repo, days).marked, shown))
    left, rows = strengths(repo, shown), map(_row, shown)
    listed = [{**fact.as_json(), "strength": round(left[fact.id], 3)} for fact in shown]
    data = {"facts": listed, "unknown_lines": facts.unknown_lines}
    notices = []
    if unknown := facts.unknown_lines:
        first = f"{facts_path(repo)}:{unknown[0]}"
        notices.append(f"{counted(len(unknown), 'record')} of unknown shape, the first at {first}")
    empty = "No facts yet; add one with `git lume fact add TEXT`."
    if facts.all:
        empty = "No fact holds now; `git lume fact list --all` shows those that did."
    return Report(data, "\n".join(rows) or empty, notices=notices)


def _row(fact: Fact) -> str:
    about = [fact.project, fact.until and f"until {fact.until}", fact.code_changes]
    if fact.state != "active":
        about.append(fact.state)
    elif fact.corrected_by:
        about.append(f"corrected by {fact.corrected_by[-1]}")
    row = f"{fact.id}  {fact.priority:6}  {fact.confidence:9}  {one_line(fact.text)}"
    return revealed(row + "".join(f"  [{remark}]" for remark in about if remark))
