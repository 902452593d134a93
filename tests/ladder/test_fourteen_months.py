"""November 2025 to December 2026 in Berlin: both clock changes, and a week 53."""

import random
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from scratch import set_clock

from lume_git.config import STEPS
from lume_git.journal.periods import Period, read_period
from lume_git.repo.days import Days
from lume_git.repo.summary_index import SummaryIndex

BERLIN = ZoneInfo("Europe/Berlin")
FIRST, LAST = date(2025, 11, 1), date(2026, 12, 31)
AWKWARD = {
    date(2026, 3, 28): ["2026-03-29T01:59:00+01:00", "2026-03-29T03:00:00+02:00"],
    date(2026, 10, 24): ["2026-10-25T02:30:00+02:00", "2026-10-25T02:30:00+01:00"],
    date(2025, 12, 31): ["2026-01-01T00:30:00+01:00"],
    LAST: ["2026-12-31T23:59:00+01:00"],
}


def reach(summaries, period, hops):
    """The entries at the end of the links that the current summaries' markers give."""
    summary = summaries.summary(period)
    assert hops and summary.covers(summaries.source_hash(period)), period
    if period.rung == "day":
        return [item.entry.title for item in summaries.days.entries(period.start)]
    below = filter(None, summary.marker.get("sources", "").split(","))
    return [title for label in below for title in reach(summaries, read_period(label), hops - 1)]


@pytest.mark.long
@pytest.mark.parametrize(("layout", "activity"), [("lume", 0.08), ("workspace", 0.03)])
def test_every_entry_is_three_hops_from_its_month(plain, layout, activity):
    set_clock("2025-11-01T08:00")
    plain.lume("init", "--layout", layout, "--timezone", "Europe/Berlin")
    plain.set_policy(steps=dict.fromkeys(STEPS, False))
    chance, titles, revisions, opened = random.Random(53), [], 0, plain.open()
    for day in (FIRST + timedelta(days=n) for n in range((LAST - FIRST).days + 1)):
        noon = datetime.combine(day, time(12), BERLIN)
        if chance.random() < activity / 2:  # Most nights are missed.
            set_clock(noon.replace(hour=4).isoformat())
            revisions += sum(
                one["revision"] for one in plain.lume("close", "--json").json["closed"]
            )
        instants = [noon.isoformat()] * (chance.random() < activity) + AWKWARD.get(day, [])
        for instant in instants:
            titles.append(f"Job {len(titles)}")
            plain.write(titles[-1], f"We decided to ship {titles[-1]}.", at=instant)
        if day.day == 28 and day.month % 5 == 0:
            titles.append(f"Late {day}")
            path = opened.layout.day_file(day - timedelta(days=45))
            plain.append(path, f"\n## 20:00 — {titles[-1]}\n\nRemembered afterwards.\n")
    set_clock("2027-01-04T04:00")
    revisions += sum(one["revision"] for one in plain.lume("close", "--json").json["closed"])

    summaries = SummaryIndex(opened, Days(opened))
    months = sorted({Period.containing("month", day) for day in summaries.day_hashes})
    assert sorted(title for month in months for title in reach(summaries, month, 3)) == sorted(
        titles
    )
    assert revisions and summaries.is_closed(read_period("2026-W53"))
    assert summaries.summary(read_period("2026-12")).path.rpartition("/")[2].startswith("2026")
    assert plain.lume("close").out == "Nothing is due.\n" and plain.is_clean()
    plain.lume("verify")
