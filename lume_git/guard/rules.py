"""The one set of rules, for every hook, for CI and for lume's own commits."""

from collections.abc import Callable, Collection, Iterator

from lume_git.config import RULES, Rule
from lume_git.git.objects import TooLarge
from lume_git.guard.append_only import append_only
from lume_git.guard.change import Change
from lume_git.guard.content import encoding, redacted_text, secret
from lume_git.guard.findings import Finding
from lume_git.guard.long_term import facts, memory, notes
from lume_git.guard.new_text import ChangedFile
from lume_git.guard.placement import delimiter, shard
from lume_git.guard.policy import policy
from lume_git.text.encoding import digest

_OVER_NEW_TEXT: dict[Rule, Callable[[ChangedFile], Iterator[Finding]]] = {
    "shard": shard,
    "delimiter": delimiter,
    "encoding": encoding,
    "secret": secret,
    "facts": facts,
}
_OVER_THE_CHANGE: dict[Rule, Callable[[Change], Iterator[Finding]]] = {
    "append-only": append_only,
    "secret": redacted_text,
    "memory": memory,
    "notes": notes,
    "policy": policy,
}


def judge(change: Change, rules: Collection[Rule] = RULES) -> list[Finding]:
    """Every finding, `waived` where the change or a parent holds a waiver for it."""
    findings = list(_findings(change, [rule for rule in rules if change.level(rule) != "off"]))
    if any(finding.missing for finding in findings):
        cut = frozenset(one for edge in change.edges for one in edge.cut_passwords(change.after))
        findings = [finding._replace(cut_passwords=cut) for finding in findings]
    stay = {mark for waiver in change.waivers for mark in waiver.stay} if findings else set()
    return [f._replace(state="waived") if f.mark in stay else f for f in findings]


def _findings(change: Change, rules: list[Rule]) -> Iterator[Finding]:
    for rule in rules:
        if rule in _OVER_THE_CHANGE:
            yield from _OVER_THE_CHANGE[rule](change)
    checks = [_OVER_NEW_TEXT[rule] for rule in rules if rule in _OVER_NEW_TEXT]
    for path, place in change.written.items():
        try:
            text = change.after.text(path)
            if text is not None:
                file = ChangedFile(change, path, place, text)
                for check in checks:
                    yield from check(file)
        except TooLarge as error:
            message, fix = f"{error}, so it cannot be checked", "split it into smaller files"
            yield Finding(
                "encoding",
                "error",
                path,
                1,
                message,
                fix,
                digest(path),
                place.unit,
                code="too-large",
            )
