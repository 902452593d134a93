"""Queueing the entries of commits that are no longer on the memory's branch."""

from collections.abc import Iterator

from lume_git.config import AppendMode
from lume_git.git.trees import diff_trees
from lume_git.guard.content import unredacted
from lume_git.guard.findings import heading_of
from lume_git.guard.history import verify
from lume_git.journal.compose import restored_from, rewritten
from lume_git.journal.entries import Entry, Files
from lume_git.journal.facts import FACTS_FILE
from lume_git.journal.formatting import line_key
from lume_git.journal.holdings import Holdings
from lume_git.journal.loss import Loss, find_losses
from lume_git.journal.match import match, placed
from lume_git.journal.periods import read_date
from lume_git.journal.rows import rows_in
from lume_git.journal.waivers import WAIVERS_FILE
from lume_git.journal.withheld import Withheld
from lume_git.news import tell
from lume_git.repo.alerts import Alert, add_alerts
from lume_git.repo.policy import layout_of, policy_at
from lume_git.repo.queue import enqueue
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version
from lume_git.store.allow import as_record
from lume_git.store.lost_lines import plan_restorations, restorations_onto
from lume_git.store.quarantine import quarantine
from lume_git.text.plurals import first_few


def queue_dropped(repo: Repo, old: str, new: str | None, *, is_amended: bool = False) -> None:
    """Queue the entries, facts and redactions that the commit `old` has and `new` lacks.

    Notes stay as the reset or the rebase has left them, and summaries are simply due again.
    With `is_amended`, `new` has commits of `old` written anew, and they may reword a line.
    """
    git = repo.git
    fork = git.maybe("merge-base", old, new) if new else None
    was, now, base = (
        Version(git, layout_of(policy_at(git, commit) or repo.config), commit)
        for commit in (old, new, fork)
    )
    _queue_redactions(repo, was, now)
    # A commit among them may itself have lost an entry that an earlier one held.
    faults = verify(git, old, [fork]).failures() if fork else []
    edits, _ = restorations_onto(was, plan_restorations(faults)[0], repo.config.append_only)
    paths = {*edits, *(change.path for change in diff_trees(git, fork, old))}
    names, alerts = [], []
    for unit in sorted(_units(was, paths)):
        for loss in _dropped(unit, base, was.edited(edits), now):
            # Otherwise a line that resembles a dropped one may well say something else.
            is_edited = is_amended or "id" in loss.entry.marker
            if is_edited and _is_only_reworded(loss):
                continue
            path = _path_now(repo, unit, loss)
            if entry := _without_secrets(repo, path, loss):
                if loss.became and (is_edited or _is_one_entry(base.unit(unit), loss)):
                    entry = _beside(loss.became, entry, repo.config.append_only)
                enqueue(repo, path, restored_from(entry, (new or git.zero)[:12]))
                alerts.append(Alert("returned", path))
                names.append("a fact" if entry.kind == "record" else f'"{heading_of(entry)}"')
    if names:
        add_alerts(repo, alerts)
        tell(f"brought back what had been taken off {repo.branch_name}: {first_few(names, 3)}")


def _queue_redactions(repo: Repo, was: Version, now: Version) -> None:
    """Committing them applies them again, so they are also queued if only their text is back."""
    made = [waiver for waiver in was.waivers if waiver.redaction]
    changed = (
        (one.path for one in diff_trees(repo.git, now.commit, was.commit or "")) if made else ()
    )
    is_undone = not set(made) <= set(now.waivers) or unredacted(now, changed)
    for waiver in made if is_undone else ():
        enqueue(repo, repo.layout.under_root(WAIVERS_FILE), as_record(waiver))


def _units(version: Version, paths: set[str]) -> set[str]:
    places = filter(None, map(version.layout.place, paths))
    return {p.unit for p in places if p.kind in ("shard", "day", "stream") or p.unit == FACTS_FILE}


def _dropped(unit: str, base: Version, was: Version, now: Version) -> Iterator[Loss]:
    """What stood at the fork already is the rules' business, whoever has removed it since."""
    shared, gate = Holdings(base.unit(unit).values()), now.gate(was)
    redacting = was.gate(now)  # Its redactions come back too.
    files = {
        path: place.parse(redacting.unredacted(place, file.text))
        for path, file in now.unit(unit).items()
        if (place := now.layout.place(path))
    }
    for found in find_losses(was.unit(unit), files, "lines"):
        loss = None if shared.holds(found.entry) else gate.loss(unit, found, "lines")
        if loss and loss.missing and loss.entry.kind != "front":
            yield loss


def _is_only_reworded(loss: Loss) -> bool:
    is_unticked = any(line_key(old) == line_key(new) for old, new in loss.reworded.items())
    return not (loss.gone or is_unticked)


def _is_one_entry(fork: Files, loss: Loss) -> bool:
    """Whether the dropped entry and what stands in its place both grew from one at the fork."""
    shared = placed(fork)
    old, new = match(shared, placed(loss.old)), match(shared, placed(loss.new))
    pairs = [(old[one].entry, new[one].entry) for one in old.keys() & new.keys()]
    return any(ours is loss.entry and theirs is loss.became for ours, theirs in pairs)


def _beside(standing: Entry, entry: Entry, mode: AppendMode) -> Entry:
    """What to queue of `entry`, so that no line of its other version, `standing`, is doubled."""
    if mode == "entries" and entry.content.startswith(standing.content):  # It had only grown.
        return entry
    if mode == "entries" or entry.head_lines != standing.head_lines:  # They cannot become one.
        return rewritten(entry, dict.fromkeys(set(standing.worded).difference(entry.head_lines)))
    # The queue takes two entries for one if either has all the lines of the other.
    rows, at = rows_in(entry), 0
    for row in rows_in(standing):
        keys = [one.key for one in rows]
        if row.key in keys[at:]:
            at = keys.index(row.key, at) + 1
        elif row.key not in keys:
            rows.insert(at, row)
            at += 1
    return Entry(entry.head + "".join(row.text for row in rows), entry.line, entry.kind)


def _path_now(repo: Repo, unit: str, loss: Loss) -> str:
    """That of what is left of the entry, so that its lines join it there. Else its own shard."""
    for path, file in loss.new.items():
        if loss.became in file.entries:
            return path
    day, session = read_date(unit), loss.entry.marker.get("session")
    return repo.layout.shard(day, session) if day and session else loss.path


def _without_secrets(repo: Repo, path: str, loss: Loss) -> Entry | None:
    """Taking a secret out may be why the commit was dropped. A person decides on such lines."""
    withheld = Withheld.of(loss.missing, loss.entry.lines)
    if withheld.doubtful:
        file = quarantine(repo, path, "dropped", "\n".join(withheld.doubtful) + "\n")
        tell(f"a line that may hold a password did not come back, and is in {file}")
    if withheld.lines.issuperset(loss.missing):
        return None
    changes = {line: "## [withheld]" if line.startswith("## ") else None for line in withheld.lines}
    return rewritten(loss.entry, changes)
