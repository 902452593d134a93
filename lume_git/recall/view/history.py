"""What the page says of history: all that `verify` reports, and the changes that were allowed."""

from collections.abc import Mapping, Sequence

from lume_git.guard.findings import Finding
from lume_git.guard.history import VerifyResult, is_lasting
from lume_git.journal.instants import timestamp
from lume_git.journal.layouts import Place
from lume_git.journal.periods import read_date
from lume_git.journal.redactor import Redactor
from lume_git.recall.view.markup import Data, plain
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.text.markdown import MARKER_START
from lume_git.text.secrets import mask_secrets

_WITHHELD = "[a line that may hold a secret]"


def history_of(repo: Repo, result: VerifyResult) -> Data:
    tip = Version(repo.git, repo.layout, repo.git.head())
    redactor = Redactor(tip.waivers, seen=())  # So that every redaction applies.
    findings = [*result.uncommitted, *reversed(result.findings)]
    dates = _dates(repo, findings)
    losses, faults = [], []
    for finding in findings:
        about = _about(finding, redactor, dates)
        if finding.losses or finding.wipe:
            losses.append(about | _loss(finding, redactor, repo))
        elif finding.needs_settling and is_lasting(finding):
            faults.append(about | {"message": plain(finding.message), "code": finding.code})
    return {
        "commits": result.commits,
        "losses": losses,
        "faults": faults,
        "unread": [plain(str(item)) for item in result.survey.unguarded] if result.survey else [],
        "allowed": [
            {"at": timestamp(one.at)[:10], "by": plain(one.by), "reason": plain(one.reason)}
            for one in reversed(tip.waivers)
        ],
    }


def _dates(repo: Repo, findings: Sequence[Finding]) -> dict[str, str]:
    commits = "".join(f"{commit}\n" for commit in {one.commit for one in findings} if commit)
    asked = ("log", "--no-walk", "--stdin", "--no-show-signature", "--format=%H %as")
    rows = repo.git.run(*asked, stdin=commits.encode()).decode().splitlines() if commits else []
    return dict(row.split() for row in rows)


def _about(finding: Finding, redactor: Redactor, dates: Mapping[str, str]) -> Data:
    return {
        "path": plain(finding.path),
        "commit": (finding.commit or "")[:12],
        "date": dates.get(finding.commit or ""),
        "author": plain(finding.author),
        "subject": plain(redactor.file(Place("note", finding.path), finding.subject)),
        "fix": plain(finding.fix),
    }


def _loss(finding: Finding, redactor: Redactor, repo: Repo) -> Data:
    state: str = "gone" if finding.needs_settling else finding.state
    if state in ("open", "inherited"):
        state = "reworded"
    lines = _lost_lines(finding) if state in ("gone", "reworded") else []
    is_on_calendar = read_date(finding.unit) and repo.layout.place(finding.path)
    return {
        "day": finding.unit if is_on_calendar else None,
        "state": "allowed" if state == "waived" else state,
        "lines": finding.lines_lost,
        "text": plain(redactor.file(Place("note", finding.path), "\n".join(lines))),
    }


def _lost_lines(finding: Finding) -> list[str]:
    """Somebody may have taken a line out because it was a secret. The page does not undo that."""
    secret, found = finding.withheld.lines, []
    for line in (line for line in finding.missing if not line.startswith(MARKER_START)):
        is_maskable = mask_secrets(line) != line
        found.append(_WITHHELD if line in secret and not is_maskable else line)
    return found
