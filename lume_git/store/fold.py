"""Merging a day's shards into its file, and copies of an entry into one."""

from collections.abc import Iterable
from datetime import date

from lume_git.journal.copies import without_copies
from lume_git.journal.days import in_time_order
from lume_git.journal.entries import Files, parse
from lume_git.journal.holdings import Holdings
from lume_git.journal.periods import Period
from lume_git.journal.place import append, edits_between, lettered
from lume_git.store.noted_copies import finish_plain_merge
from lume_git.store.returned import take_out_returned
from lume_git.store.transaction import Edits, Transaction


def fold(tx: Transaction, day: date, only: Iterable[str] | None = None) -> int:
    """Move a day's committed shards into its file, in time order. Says how many there were."""
    take_out_returned(tx, tx.version.paths_of(str(day)))
    finish_plain_merge(tx, day)
    layout, files = tx.repo.layout, tx.version.unit(str(day))
    staying = {path for path in files if layout.kind_of(path) != "shard"}
    leaving = sorted(files.keys() - staying if only is None else files.keys() & only)
    if not leaving:
        return 0
    files = {path: files[path] for path in (*staying, *leaving)}
    united = without_copies(files, tx.policy.append_only)
    shards = {path: united[path] for path in leaving if path in united}
    held = Holdings(united[path] for path in staying)
    entries = [item.entry for item in in_time_order(day, shards, tx.repo.calendar)]
    entries += [e for shard in shards.values() for e in shard.guarded if e.kind == "front"]
    new = list({entry.content: entry for entry in entries if not held.holds(entry)}.values())
    target = layout.day_file(day)
    start = united.get(target) or parse(f"# {Period('day', day).title}\n")
    result = {path: united[path] for path in staying}
    result[target] = parse(append(start.text, lettered(start.entries, new)))
    tx.commit(_edits_of_day(tx, files, result), f"merge the shards of {day}")
    return len(leaving)


def drop_copies(tx: Transaction, day: date) -> None:
    """Where two of a day's files hold one entry, commit it to the first of them alone."""
    finish_plain_merge(tx, day)
    files = tx.version.unit(str(day))
    edits = _edits_of_day(tx, files, without_copies(files, tx.policy.append_only))
    tx.commit(edits, f"keep one copy of each entry of {day}")


def _edits_of_day(tx: Transaction, old: Files, new: Files) -> Edits:
    """`old` is the day as HEAD has it. What was added to it by hand stays uncommitted."""
    edits = edits_between(old, new)
    tx.build_on_head(edits)
    return edits
