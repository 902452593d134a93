"""Lost lines that may hold a password. They wait on this machine until a person decides."""

from collections.abc import Sequence

from lume_git.errors import UsageError
from lume_git.guard.findings import Finding, how_to_decide
from lume_git.guard.history import verify
from lume_git.repo.repository import Repo
from lume_git.store.quarantine import LOST, quarantine


def update_held_lines(repo: Repo, found: Sequence[Finding] = ()) -> list[str]:
    """Keep a file for each such loss, which `status` names, and delete those that are decided.

    `found` is what the caller has just judged. Gives a line on each new file.
    """
    names = [name for name in repo.state.names("held") if name.startswith(LOST)]
    if not (names or any(finding.state == "held" for finding in found)):
        return []
    try:
        findings = verify(repo.git, remember=True).findings
    except UsageError:  # A shallow clone can only add to its files.
        findings, names = list(found), []
    news = []
    for finding in (finding for finding in findings if finding.state == "held"):
        commit = finding.commit or ""
        file = hold_lines(repo, finding, f"{LOST}{commit:.12}")
        if (name := file.rpartition("/")[2]) in names:
            names.remove(name)
        else:
            news.append(
                f"a line that {commit:.12} took out of {finding.path} may hold a password, so it "
                f"waits in {file}, and git's history still has it; its owner decides: "
                f"{how_to_decide(commit)}"
            )
    for name in names:
        repo.state.remove("held", name)
    return news


def hold_lines(repo: Repo, finding: Finding, why: str) -> str:
    return quarantine(repo.state, finding.path, why, "".join(f"{x}\n" for x in finding.missing))
