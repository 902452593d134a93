"""Acting on the ticks that were committed in `REVIEW.md`."""

import re
from collections.abc import Iterator

from lume_git.curate.approve import Tick, approve, reject
from lume_git.curate.proposals import load_backlog, load_ledger, proposals_path
from lume_git.curate.review_file import RENEWAL, renewed, review_path, still_due
from lume_git.errors import Refused
from lume_git.git.remote import upstream_of
from lume_git.guard.signatures import is_signed
from lume_git.guard.ticks import maker_of
from lume_git.harnesses.known import is_agent
from lume_git.journal.review import Box, change_of, remarks_in, ticks_in, unclear_in
from lume_git.repo.repository import Repo
from lume_git.store.transaction import Transaction, transact
from lume_git.text.encoding import decode

# How agents sign their commits, as the author or in a trailer.
_AGENT = r"(?i)\[bot\]|<(?:noreply@(?:anthropic|openai)\.com|cursoragent@)|\+copilot@"


class _NoHistory(Refused):
    """This clone cannot tell who made a tick, though another can."""


def apply_ticks(repo: Repo) -> Iterator[str]:
    """Decide what was ticked, then write the file afresh. Yields a notice for each tick."""
    path, tip = review_path(repo), repo.git.head()
    text = decode(repo.git.read(f"{tip}:{path}") or b"")
    if tip is None or not repo.is_on_branch() or not (text or repo.read(proposals_path(repo))):
        return
    ticks = ticks_in(text)
    refused = dict.fromkeys(unclear_in(text), "the mark in the box was not an x")
    for name in dict.fromkeys(tick.id for tick in ticks):
        try:
            yield from _decide(repo, tip, [tick for tick in ticks if tick.id == name])
        except _NoHistory:
            raise
        except Refused as error:
            refused[name] = str(error)
    for name, why in refused.items():
        yield f"the tick on {name} in {path} was not applied: {why}"

    def renew(tx: Transaction) -> None:
        if not set(ticks).issuperset(ticks_in(tx.version.text(path))):
            return  # One was committed meanwhile, and is for the next sync.
        backlog = load_backlog(repo)
        remarks = still_due(remarks_in(text), backlog) if ticks else remarks_in(text)
        tx.commit(renewed(tx, backlog, remarks | refused), RENEWAL)

    transact(repo, renew)


def _decide(repo: Repo, tip: str, boxes: list[Box]) -> Iterator[str]:
    """`boxes` are the ticked ones of one proposal."""
    box, ledger = boxes[0], load_ledger(repo)
    proposal = ledger.proposals.get(box.id)
    if proposal is None:
        raise Refused("there is no such proposal any more")
    if len({other.verdict for other in boxes}) > 1:
        raise Refused("both boxes were ticked", "tick only one")
    state = ledger.state(proposal)
    if (box.verdict, state) in (("approve", "approved"), ("reject", "rejected")):
        return
    if state not in ("waiting", "candidate"):
        raise Refused(f"it had been {state} by then")
    tick = _persons_tick(repo, tip, box)
    if box.verdict == "reject":
        yield f"{reject(repo, box.id, tick=tick).id} was rejected by {tick.who}"
    elif box.shown != change_of(proposal):
        fix = f"for other words, run `git lume approve {box.id} --text WORDS`"
        raise Refused("the change above the box had been edited", fix)
    else:
        yield f"{approve(repo, box.id, tick=tick).id} was approved by {tick.who}"


def _persons_tick(repo: Repo, tip: str, box: Box) -> Tick:
    git, path = repo.git, review_path(repo)
    commit = maker_of(git, tip, path, box)
    if commit is None:
        cause = f"the ticks in {path} wait, since this clone is too shallow to tell who made them"
        raise _NoHistory(cause, "run `git fetch --unshallow`, or sync another clone")
    form = "--format=%an <%ae>%n%aI%n%(trailers:key=Co-authored-by)"
    who, at, *helpers = git.text("log", "-1", "--no-show-signature", form, commit).split("\n")
    if repo.config.approvers:
        if not is_signed(git, commit, repo.config.approvers):
            raise Refused(f"no approver signed commit {commit:.12}", "tick it in a signed commit")
    elif re.search(_AGENT, " ".join([who, *helpers])) or _is_from_this_session(repo, commit):
        raise Refused(f"an agent seems to have made commit {commit:.12}", "a person must tick it")
    return Tick(commit, who, at)


def _is_from_this_session(repo: Repo, commit: str) -> bool:
    """Whether an agent is running this sync and the commit is unpublished. The agent could have
    made that commit itself, with the hooks skipped."""
    if not is_agent():
        return False
    upstream = upstream_of(repo.git, repo.branch or "")
    published = repo.git.resolve(upstream.tracking) if upstream else None
    return not (published and repo.git.is_ancestor(commit, published))
