"""Printing findings."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import get_args

from lume_git.cli.report import Report
from lume_git.guard.findings import Finding, FindingState
from lume_git.text.plurals import counted


def findings_report(findings: Sequence[Finding], failed: bool, closing: str = "") -> Report:
    data = {"ok": not failed, "findings": [finding.as_json() for finding in findings]}
    lines = []
    for commit, group in groupby(findings, key=lambda finding: finding.commit):
        for index, finding in enumerate(group):
            if commit and not index:
                lines.append(f"commit {commit[:12]} {finding.author}  {finding.subject}".rstrip())
            lines.append(f"{finding}" + ("" if finding.state == "open" else f" [{finding.state}]"))
            if finding.state in ("open", "held") and finding.fix:
                lines.append(f"    {finding.fix}")
    return Report(data, "\n".join([*lines, closing]).strip(), int(failed))


def loss_total(findings: Sequence[Finding], if_none: str) -> str:
    """One sentence on all the losses among `findings`, by what became of them."""
    lost = [f for f in findings if f.wipe or (f.losses and f.level == "error")]
    states: Counter[str] = Counter()
    for finding in lost:
        states[finding.state] += finding.lines_lost
    if not states:
        slight = sum(finding.lines_lost for finding in findings if finding.state != "waived")
        but = f", but for the old wording of {counted(slight, 'line')}" if slight else ""
        return f"{if_none}{but}."
    parts = []
    if entries := len({(f.commit, f.unit, loss.entry.content) for f in lost for loss in f.losses}):
        parts.append(counted(entries, "entry", "entries"))
    if notes := {finding.path for finding in lost if finding.wipe}:
        parts.append(counted(len(notes), "note"))
    lines = counted(states.total(), "line")
    commits = counted(len({finding.commit for finding in lost}), "commit")
    order = get_args(FindingState)
    split = ", ".join(f"{states[state]:,} {state}" for state in order if state in states)
    return f"Lost: {lines} of {' and '.join(parts)} in {commits} ({split})."


def annotation(finding: Finding) -> str:
    """A finding as a GitHub workflow command."""

    def escaped(text: str, also: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in f"%\r\n{also}" else c for c in text)

    kind = "error" if finding.level == "error" else "warning"
    where = f"file={escaped(finding.path, ':,')},line={finding.line},title=lume {finding.rule}"
    origin = f" (commit {finding.commit})" if finding.commit else ""
    return f"::{kind} {where}::{escaped(finding.message + origin)}"
