"""Go through the proposals, each as a diff with its evidence: approve, edit, reject or skip.
Without a terminal, they are only listed."""

from argparse import ArgumentParser, Namespace
from collections import Counter

from lume_git.actions.opening import as_seen_from_here, open_to_decide, open_to_read
from lume_git.cli.conversation import ask, is_terminal, show_diff
from lume_git.cli.report import Report, put, say
from lume_git.curate.approve import approve, diff, is_editable, reject, reworded
from lume_git.curate.proposals import load_backlog
from lume_git.errors import Refused, UsageError
from lume_git.journal.proposals import Proposal
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.store.agent_check import refuse_agents
from lume_git.text.plurals import counted
from lume_git.text.visible import revealed

_OFFERED = ("waiting", "candidate")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--list", action="store_true", help="a line for each, and no questions")
    parser.add_argument("--candidates", action="store_true", help="those of a backfill too")
    parser.add_argument("--more", action="store_true", help="those beyond the best few too")
    parser.add_argument("--all", action="store_true", help="list every one, decided or not")


def run(args: Namespace) -> Report:
    is_interactive = is_terminal() and not (args.json or args.list or args.all)
    repo = open_to_decide(args.directory) if is_interactive else open_to_read(args.directory)
    backlog = load_backlog(repo)
    proposals = backlog.waiting + (backlog.candidates if args.candidates else [])
    if args.all:
        proposals = list(backlog.ledger.proposals.values())
    elif args.more:
        proposals += [one for one in backlog.queued if args.candidates or not one.candidate]
    notices = []
    if backlog.queued and not (args.more or args.all):
        command = "git lume review --more" + (
            " --candidates" if backlog.queued[-1].candidate else ""
        )
        notices.append(f"{len(backlog.queued):,} more will follow; `{command}` has them now")
    if proposals and is_interactive:
        refuse_agents("review")
        return Report(None, _converse(repo, proposals), notices=notices)
    days = Days(as_seen_from_here(repo, None))
    offered, proposals = proposals, [one for one in proposals if days.shows_evidence(one.evidence)]
    if elsewhere := len(offered) - len(proposals):
        notices.append(f"{elsewhere:,} from sessions elsewhere can be reviewed in {repo.top}")
    states = backlog.states()
    rows, pages = [], []
    for proposal in proposals:
        state = states[proposal.id]
        is_open = state in ("waiting", "candidate", "queued")
        changes, fault = _changes(repo, proposal) if is_open else ("", None)
        rows.append({**proposal.as_json(), "state": state, "diff": changes, "obstacle": fault})
        if args.list or args.all:
            pages.append(headline(proposal) + ("" if state in _OFFERED else f"  [{state}]"))
        else:
            body = changes or f"It cannot be applied: {fault}."
            pages.append(f"{_introduction(proposal)}\n\n{body}\n")
    if proposals and not (args.list or args.all):
        pages.append("Decide with `git lume approve ID` or `git lume reject ID`.")
    text = "\n".join(pages) or "No proposals are waiting."
    return Report({"proposals": rows, "queued": len(backlog.queued)}, text, notices=notices)


def headline(proposal: Proposal) -> str:
    is_ritual = proposal.kind in ("rotate", "move", "decision", "retune")
    words = proposal.why if is_ritual else proposal.text
    words += f": {proposal.why}" if proposal.retracts else ""
    words = words if len(words) <= 100 else f"{words[:99]}…"
    line = f"{proposal.id}  {proposal.kind.upper():10}  {words}"
    remarks = [proposal.project, "candidate" if proposal.candidate else ""]
    return revealed(line + "".join(f"  [{remark}]" for remark in remarks if remark))


def _introduction(proposal: Proposal) -> str:
    lines = [f"{proposal.id}  {proposal.kind.upper()}, by {proposal.by}: {proposal.why}"]
    cited = (item for item in proposal.evidence if item.id not in proposal.retracts)
    lines += (f"  {item.date} {item.id}: “{item.quote}”" for item in cited)
    return revealed("\n".join(lines))


def _changes(repo: Repo, proposal: Proposal) -> tuple[str, str | None]:
    try:
        return diff(repo, proposal) or "Approving it would change nothing now.", None
    except Refused as error:
        return "", str(error)


def _converse(repo: Repo, proposals: list[Proposal]) -> str:
    outcomes: Counter[str] = Counter()
    for number, proposal in enumerate(proposals, 1):
        put(f"\n[{number}/{len(proposals)}] {_introduction(proposal)}")
        outcome = _decide(repo, proposal)
        if outcome is None:
            break
        outcomes[outcome] += 1
    left = len(proposals) - outcomes["approved"] - outcomes["rejected"]
    decided = f"{outcomes['approved']} approved, {outcomes['rejected']} rejected"
    return f"\n{decided}, {counted(left, 'proposal')} still waiting."


def _decide(repo: Repo, original: Proposal) -> str | None:
    """Ask about one proposal. Returns the outcome, or None if the person quits."""

    proposal, shown = original, None
    while True:
        changes, fault = _changes(repo, proposal)
        if shown != proposal:
            show_diff(changes or f"It cannot be applied: {fault}.")
            shown = proposal
        choices = [] if fault else ["approve"]
        if is_editable(proposal):
            choices.append("edit")
        choices += ["reject", "skip", "quit"]
        answer = ask(", ".join(f"[{word[0]}]{word[1:]}" for word in choices) + "? ")
        said = "quit" if answer is None else answer.lower()
        choice = next((word for word in choices if said in (word, word[0])), None)
        try:
            if choice == "approve":
                approve(repo, original.id, None if proposal == original else proposal.text)
                put(f"Approved. To take it back: git lume approve --undo {original.id}")
                return "approved"
            if choice == "reject":
                reject(repo, original.id)
                return "rejected"
            words = ask("Words: ", proposal.text) if choice == "edit" else None
            if words:
                proposal = reworded(original, words)
        except (Refused, UsageError) as error:
            say(str(error))
        if choice in ("skip", "quit"):
            return "skipped" if choice == "skip" else None
