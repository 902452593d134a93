"""What the page says of history: the text that was lost, and the changes that a person allowed."""

from collections.abc import Callable, Sequence

from lume_git.errors import LumeError
from lume_git.guard.findings import Finding
from lume_git.guard.history import verify
from lume_git.guard.worktree import uncommitted_losses
from lume_git.journal.gate import Gate
from lume_git.journal.instants import timestamp
from lume_git.journal.layouts import Place
from lume_git.journal.periods import read_date
from lume_git.journal.withheld import Withheld
from lume_git.recall.view.contents import Data, plain
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.text.markdown import MARKER_START
from lume_git.text.secrets import mask_secrets

_WITHHELD = "[a line that may hold a secret]"
_MOST_LINES = 400


def history_of(repo: Repo, progress: Callable[[str], None]) -> Data:
    try:
        result = verify(repo.git, progress=progress, remember=True)
    except LumeError as error:  # A shallow clone still gets its page.
        return {**without_history(repo), "unchecked": plain(str(error))}
    findings = [finding for finding in reversed(result.findings) if finding.losses or finding.wipe]
    return {"commits": result.commits, **_losses(repo, findings)}


def without_history(repo: Repo) -> Data:
    return {"unchecked": "it was not asked for", **_losses(repo, [])}


def _losses(repo: Repo, committed: Sequence[Finding]) -> Data:
    git = repo.git
    tip = Version(git, repo.layout, git.head())
    commits = "".join(f"{commit}\n" for commit in {finding.commit for finding in committed})
    asked = ("log", "--no-walk", "--stdin", "--no-show-signature", "--format=%H %as")
    rows = git.run(*asked, stdin=commits.encode()).decode().splitlines() if commits else []
    dates = dict(row.split() for row in rows)
    findings = (*uncommitted_losses(repo), *committed)
    allowed = [
        {"at": timestamp(one.at)[:10], "by": plain(one.by), "reason": plain(one.reason)}
        for one in reversed(tip.waivers)
    ]
    losses = [
        _loss(finding, tip) | {"date": dates.get(finding.commit or "")} for finding in findings
    ]
    return {"losses": losses, "allowed": allowed}


def _loss(finding: Finding, tip: Version) -> Data:
    # No version has seen the waivers, so every redaction applies.
    gate, place = Gate(tip.waivers, tip.unit, ()), Place("note", finding.path)
    state: str = "gone" if finding.needs_settling else finding.state
    if state in ("open", "inherited"):
        state = "reworded"
    lines = _lost_lines(finding) if state in ("gone", "reworded") else []
    return {
        "day": finding.unit if read_date(finding.unit) else None,
        "path": plain(finding.path),
        "state": "allowed" if state == "waived" else state,
        "lines": finding.lines_lost,
        "text": plain(gate.unredacted(place, "\n".join(lines[:_MOST_LINES]))),
        "commit": (finding.commit or "")[:12],
        "author": plain(finding.author),
        "subject": plain(gate.unredacted(place, finding.subject)),
    }


def _lost_lines(finding: Finding) -> list[str]:
    """Somebody may have taken a line out because it was a secret. The page does not undo that."""
    parts = [(loss.missing, loss.entry.lines) for loss in finding.losses]
    if finding.wipe:
        parts.append((finding.wipe.gone, tuple(map(str.strip, finding.wipe.text.split("\n")))))
    found = []
    for missing, among in parts:
        secret = Withheld.of(missing, among).lines
        for line in (line for line in missing if not line.startswith(MARKER_START)):
            is_maskable = mask_secrets(line) != line
            found.append(_WITHHELD if line in secret and not is_maskable else line)
    return found
