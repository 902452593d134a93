"""Proposing changes to the repo's prompts and thresholds, from what was measured."""

import re
from collections.abc import Iterator, Mapping
from datetime import timedelta
from math import ceil
from statistics import median

from lume_git.config import POLICY_FILE, Rung, StepName, parse_config
from lume_git.curate.proposals import load_ledger
from lume_git.errors import LumeError
from lume_git.journal.citations import without_account, without_citations
from lume_git.journal.instants import instant_in
from lume_git.journal.note_edits import applied
from lume_git.journal.periods import Period
from lume_git.journal.proposals import FROM_ENTRIES, Edit, Proposal, ProposalKind
from lume_git.journal.summaries import BUILT_IN_WRITERS
from lume_git.ladder.prompt import GUIDE
from lume_git.recall.boot.context import last_overflow
from lume_git.repo.days import Days
from lume_git.repo.notes import prompts_folder
from lume_git.repo.recall_log import recalls
from lume_git.repo.repository import Repo
from lume_git.repo.summary_index import SummaryIndex
from lume_git.text.encoding import encode
from lume_git.text.words import length

_WINDOW = timedelta(days=28)
_ENOUGH = 5  # Observations, before anything is made of them.
_SECTION = "## Tuning"
_LOOKS_BACK: dict[Rung, int] = {"day": 14, "week": 8}


def retune(repo: Repo, step_of: Mapping[ProposalKind, StepName]) -> list[Proposal]:
    """`step_of` names the step that makes each kind of proposal, where one can be switched off."""
    found = (*_lengths(repo), *_rejections(repo, step_of), *_boot_overflow(repo), *_misses(repo))
    return [proposal for proposal in found if proposal]


def _lengths(repo: Repo) -> Iterator[Proposal]:
    """Only a model's summaries, since only a model reads the guide."""
    summaries, today = SummaryIndex(repo, Days(repo)), repo.today()
    for rung, count in _LOOKS_BACK.items():
        most = repo.layout.shape.rungs[rung].words[1]
        period, sizes = Period.containing(rung, today), []
        for _ in range(count):
            period = period.previous
            summary = summaries.summary(period)
            if summary and not summary.is_users_own and summary.by not in BUILT_IN_WRITERS:
                sizes.append(length(without_citations(without_account(summary.text))))
        over = [size for size in sizes if size > most]
        if len(over) >= _ENOUGH and len(over) * 2 > len(sizes):
            why = (
                f"{len(over)} of the last {len(sizes)} {rung} summaries were too long: "
                f"about {median(over):.0f} words, for at most {most}"
            )
            words = f"Summaries of a {rung} have been too long. Stay under {most} words."
            yield _guidance(repo, "README.md", words, why, f"long {rung} summaries")


def _rejections(repo: Repo, step_of: Mapping[ProposalKind, StepName]) -> Iterator[Proposal | None]:
    ledger = load_ledger(repo)
    verdicts: dict[tuple[ProposalKind, bool], list[bool]] = {}
    for proposal in ledger.proposals.values():
        state = ledger.state(proposal)
        if state in ("approved", "rejected", "undone"):
            key = proposal.kind, proposal.by == "rules"
            verdicts.setdefault(key, []).append(state != "approved")
    for (kind, by_rules), every in verdicts.items():
        refused, total = sum(every[-20:]), len(every[-20:])
        if refused < _ENOUGH or refused < 0.8 * total:
            continue
        why = f"{refused} of the last {total} {kind.upper()} proposals were rejected"
        if kind in step_of and repo.config.steps[step_of[kind]]:
            yield _setting(repo, "steps", step_of[kind], "false", why)
        elif kind in FROM_ENTRIES and not by_rules:
            words = (
                f"Most {kind.upper()} proposals were rejected. Make one only when it is certain."
            )
            yield _guidance(repo, GUIDE, words, why, f"rejected {kind}")


def _boot_overflow(repo: Repo) -> Iterator[Proposal | None]:
    last = last_overflow(repo)
    at = instant_in(last.at) if last else None
    if last and at and last.left_out > 0 and repo.now() - at <= timedelta(days=7):
        budget = repo.config.limits["boot_tokens"]
        why = f"on {at.date()}, boot left out {last.left_out:,} of its parts at {budget:,} tokens"
        raised = ceil(budget * 1.25 / 1000) * 1000
        yield _setting(repo, "limits", "boot_tokens", str(raised), why)


def _misses(repo: Repo) -> Iterator[Proposal]:
    log = recalls(repo, repo.now() - _WINDOW)
    missed = list(dict.fromkeys(" ".join(r.query.split()) for r in log if not r.hits))
    if len(missed) >= _ENOUGH and len(missed) * 4 >= len(log):
        why = f"{len(missed)} of {len(log)} searches found nothing"
        words = "Call people, projects and tools by their full names and their usual short ones."
        yield _guidance(repo, "README.md", words, why, "searches with no hit")


def _guidance(repo: Repo, name: str, words: str, why: str, about: str) -> Proposal:
    edit = Edit(f"{prompts_folder(repo)}/{name}", "", f"- {words}", _SECTION)
    return Proposal("retune", words, why, (edit,), about=about)


def _setting(repo: Repo, table: str, key: str, value: str, why: str) -> Proposal | None:
    """None if the policy is written in a form that a change of one line would break."""
    policy = repo.read(POLICY_FILE)
    old = re.search(rf"(?m)^([ \t]*(?:{table}\.)?{key}\s*=\s*)[\w]+(.*?)\r?$", policy)
    new = f"{old[1]}{value}{old[2]}" if old else f"{key} = {value}"
    edit = Edit(POLICY_FILE, old[0].rstrip() if old else "", new, f"[{table}]")
    try:
        parse_config(encode(applied(policy, edit)))
    except LumeError:
        return None
    words = f"Set {table}.{key} to {value}."
    return Proposal("retune", words, why, (edit,), about=words)
