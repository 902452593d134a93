"""Proposals that wait, curation steps that failed, and records that nothing can read."""

from collections.abc import Iterator

from lume_git.curate.undecided import count_undecided
from lume_git.health.problem import Figure, Problem
from lume_git.repo.days import Days
from lume_git.repo.facts import facts_path, load_facts
from lume_git.repo.failures import Failure, failures
from lume_git.repo.repository import Repo
from lume_git.text.plurals import counted, first_few


def figures(repo: Repo, days: Days) -> Iterator[Figure]:
    count, candidates = count_undecided(repo, days)
    text = f"Proposals: {count:,} waiting for `git lume review`" if count else ""
    yield Figure("proposals", count, text)
    text = f"Candidates: {candidates:,}, in `git lume review --candidates`" if candidates else ""
    yield Figure("candidates", candidates, text)
    yield Figure(
        "failed_steps", {name: str(failure) for name, failure in _failed_steps(repo).items()}
    )


def quick(repo: Repo, days: Days) -> Iterator[Problem]:
    for name, failure in _failed_steps(repo).items():
        message = f"the step {name} failed on {failure.at[:10]}: {failure}"
        now = f", or run `git lume {failure.command}`" if failure.command else ""
        yield Problem("curation-step", message, f"the next day's close tries it again{now}")


def thorough(repo: Repo, days: Days) -> Iterator[Problem]:
    # These are too slow for `status` and `boot`.
    from lume_git.curate.proposals import load_ledger, proposals_path
    from lume_git.guard.signatures import public_keys

    path = facts_path(repo)
    if lines := load_facts(repo).unknown_lines:
        fix = "upgrade lume-git, or add what they say with `git lume fact add`"
        yield Problem("unknown-facts", f"search cannot see {_records(path, lines)}", fix, "note")
    if lines := load_ledger(repo).unknown_lines:
        message = f"review cannot read {_records(proposals_path(repo), lines)}"
        yield Problem("unknown-proposals", message, "upgrade lume-git", "note")
    config = repo.config
    if len(public_keys(config.approvers)) < len(config.approvers):
        fix = "give each as the line in its .pub file, such as `ssh-ed25519 AAAA…`"
        yield Problem("approvers", "an entry of `approvers` is no SSH public key", fix)
    if config.needs_approval and config.rules["memory"] != "error":
        message = f"approval is asked for, but the rule `memory` is {config.rules['memory']}"
        yield Problem("approval", message, 'set `memory = "error"` under [rules] in .lume.toml')


def _records(path: str, lines: list[int]) -> str:
    where = "line" if len(lines) == 1 else "lines"
    return (
        f"{counted(len(lines), 'record')} of {path} ({where} {first_few([*map(str, lines)], 10)})"
    )


def _failed_steps(repo: Repo) -> dict[str, Failure]:
    off = [name for name, is_on in repo.config.steps.items() if not is_on]
    return {name: failure for name, failure in failures(repo, "step").items() if name not in off}
