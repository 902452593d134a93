"""Keep single statements in the append-only facts log. A fact is never edited: a newer one
supersedes it, or it is retracted."""

from argparse import ArgumentParser, Namespace

from lume_git.actions.facts import facts_to_list, keep_fact, withdraw_fact
from lume_git.actions.memories import Memories, where
from lume_git.actions.opening import open_to_read
from lume_git.cli.parser import add_common_options
from lume_git.cli.report import Report
from lume_git.journal.decay import PRIORITIES
from lume_git.journal.facts import Fact
from lume_git.repo.facts import facts_path, load_facts, strengths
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
        action.add_argument("--private", action="store_true", help="in your personal memory")
    listing.add_argument("--all", action="store_true", help="those that no longer hold too")
    retract.add_argument("--reason", default="", metavar="TEXT", help="why it no longer holds")
    for action in (add, listing, supersede, retract):
        action.allow_abbrev = False
        add_common_options(action, nested=True)


def run(args: Namespace) -> Report:
    memories = Memories(open_to_read(args.directory), getattr(args, "session", None))
    if args.action == "list":
        return _listing(memories, args.all)
    if args.action == "retract":
        done = withdraw_fact(memories, args.id, args.reason)
        text = f"Retracted {done.id}" if done.is_new else f"{done.id} was retracted already"
    else:
        old = getattr(args, "id", None)
        keys = ("priority", "confidence", "source", "until", "project", "private")
        options = {key: getattr(args, key) for key in keys}
        done = keep_fact(memories, args.text, supersedes=old, files=args.file, **options)
        text = f"Added {done.id}" + (f", which supersedes {old}" if old else "")
        text = text if done.is_new else f"{done.id} says that already"
    return Report(done.as_json(), text + where(done.memory), notices=done.warnings)


def _listing(memories: Memories, everything: bool) -> Report:
    listed, rows, notices, unknown, has_any = [], list[str](), [], [], False
    for repo in (one.repo for one in memories.to_read()):
        facts = load_facts(repo)
        shown = facts_to_list(repo, facts, everything=everything)
        left = strengths(repo, shown)
        listed += [{**fact.as_json(), "strength": round(left[fact.id], 3)} for fact in shown]
        rows += map(_row, shown)
        has_any = has_any or bool(facts.all)
        unknown += facts.unknown_lines
        if lines := facts.unknown_lines:
            first = f"{facts_path(repo)}:{lines[0]}{where(repo.label)}"
            notices.append(
                f"{counted(len(lines), 'record')} of unknown shape, the first at {first}"
            )
    empty = "No facts yet; add one with `git lume fact add TEXT`."
    if has_any:
        empty = "No fact holds now; `git lume fact list --all` shows those that did."
    data = {"facts": listed, "unknown_lines": unknown}
    return Report(data, "\n".join(rows) or empty, notices=notices)


def _row(fact: Fact) -> str:
    about = [fact.memory, fact.project, fact.until and f"until {fact.until}", fact.code_changes]
    if fact.state != "active":
        about.append(fact.state)
    elif fact.corrected_by:
        about.append(f"corrected by {fact.corrected_by[-1]}")
    row = f"{fact.id}  {fact.priority:6}  {fact.confidence:9}  {one_line(fact.text)}"
    return revealed(row + "".join(f"  [{remark}]" for remark in about if remark))
