"""Text that has gone: in the work tree, by a sync that nobody watched, and in history."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lume_git.health.problem import Problem, Severity
from lume_git.repo.alerts import Alert, alerts
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo
from lume_git.text.plurals import counted, first_few

if TYPE_CHECKING:
    from lume_git.guard.findings import Finding

_LISTED = 5


def quick(repo: Repo, days: Days) -> Iterator[Problem]:
    yield from _uncommitted(repo, days)
    wipes = [alert for alert in alerts(repo) if alert.kind == "wiped" and _stands(repo, alert)]
    for alert in wipes[-_LISTED:]:
        yield _wipe(alert.path, alert.commit, f", which a sync took in on {alert.at[:10]}")
    if len(wipes) > _LISTED:
        message = f"syncs took in {counted(len(wipes) - _LISTED, 'more wiped note')}"
        yield Problem("wiped", message, "`git lume verify` lists them", "note")


def thorough(repo: Repo, days: Days) -> Iterator[Problem]:
    from lume_git.guard.history import verify  # Too slow for `status` and `boot`.

    upstream = repo.git.maybe("rev-parse", "@{upstream}")
    unpushed = verify(repo.git, None, [upstream], receiving=upstream).failures() if upstream else []
    history = verify(repo.git, remember=True)
    for finding in {(f.commit, str(f)): f for f in (*history.failures(), *unpushed)}.values():
        message = f"commit {finding.commit:.12}: {finding}"
        yield Problem("history", message, _remedy(finding, is_unpushed=finding in unpushed))
    known = {(alert.commit, alert.path) for alert in alerts(repo)}
    wipes = [f for f in history.findings if f.wipe and (f.state, f.level) == ("open", "warn")]
    for finding in [f for f in wipes if (f.commit, f.path) not in known][-_LISTED:]:
        yield _wipe(finding.path, finding.commit or "")
    earlier = [f for f in history.findings if f.state == "inherited" and f.needs_settling]
    if lines := sum(finding.lines_lost for finding in earlier):
        message = f"{counted(lines, 'line')} went before `init`, and only git's history has them"
        yield Problem("inherited", message, "`git lume verify` lists them", "note")
    if paths := sorted({finding.path for finding in earlier if finding.code == "credential"}):
        message = f"commits from before `init` hold credentials, in {first_few(paths, 3)}"
        yield Problem("inherited", message, "revoke them; `git lume verify` lists them", "note")


def _uncommitted(repo: Repo, days: Days) -> Iterator[Problem]:
    if not any(map(repo.layout.place, days.catalogue.dirty)):
        return
    from lume_git.guard.worktree import uncommitted_losses  # Too slow for `status` and `boot`.

    for finding in uncommitted_losses(repo)[:_LISTED]:
        level: Severity = "error" if finding.level == "error" else "note"
        yield Problem("uncommitted", f"not committed yet: {finding}", finding.fix, level)


def _wipe(path: str, commit: str, how: str = "") -> Problem:
    fix = (
        f"`git lume restore --history {commit:.12}` brings it back; "
        f"if it was meant, its owner runs `git lume allow {commit:.12} --reason WHY`"
    )
    return Problem("wiped", f"{path} was wiped in commit {commit:.12}{how}", fix, "note")


def _stands(repo: Repo, alert: Alert) -> bool:
    from lume_git.guard.wipes import still_stands  # Too slow for `status` and `boot`.
    from lume_git.repo.version import Version

    tip = repo.files.also or repo.git.head()
    return still_stands(Version(repo.git, repo.layout, tip), alert.commit, alert.path)


def _remedy(finding: "Finding", *, is_unpushed: bool) -> str:
    sign = " --sign" if finding.code == "unsigned" else ""
    allow = f"if it was meant, run `git lume allow {finding.commit:.12} --reason WHY{sign}`"
    if finding.state == "held":
        return finding.fix
    if finding.wipe or any(loss.gone for loss in finding.losses):
        return f"run `git lume restore --history`; or {allow}"
    if finding.rule == "memory":
        return f"revert it; or {allow}"
    if finding.rule == "secret" and is_unpushed:
        return f"it is not pushed yet, so run `git lume redact --rewrite --text -`; or {allow}"
    if finding.rule == "secret":
        return f"revoke it and run `git lume redact --text -`; or {allow}"
    return allow
