"""What closes when, and where it lands."""

from datetime import date, timedelta

import pytest
from scratch import DAY, SHARDS, TOKEN, Scratch, set_clock

from lume_git.config import build_config
from lume_git.journal.layouts import Layout
from lume_git.journal.periods import Period, read_period
from lume_git.repo.days import Days
from lume_git.repo.summary_index import SummaryIndex

WEEK = "memory/weekly-journals/2026-04-06.md"
MONTH = "memory/monthly-journals/2026-04.md"


def shelf_of(repo):
    opened = repo.open()
    return SummaryIndex(opened, Days(opened))


def closed(ran):
    return [one["period"] for one in ran.json["closed"]]


def test_every_date_lands_in_the_right_files():
    lume, workspace = (Layout(build_config({"layout": name})) for name in ("lume", "workspace"))
    monday, day, iso_year, number = None, date(2024, 1, 1), 2023, 52
    while day.year <= 2032:
        if day.weekday() == 0:  # A week belongs to the year of its Thursday.
            monday, year = day, (day + timedelta(days=3)).year
            iso_year, number = year, number + 1 if year == iso_year else 1
        quarter = f"{day.year}-Q{'111222333444'[day.month - 1]}"
        expected = {
            "day": (f"weekly-journals/{monday}", f"digests/{day}"),
            "week": (f"monthly-journals/{monday:%Y-%m}", f"weekly/{iso_year}-W{number:02}"),
            "month": (f"yearly-journals/{day.year}", f"monthly/{day:%Y-%m}"),
            "quarter": (f"quarterly-journals/{quarter}", f"quarterly/{quarter}"),
        }
        for rung, names in expected.items():
            period = Period.containing(rung, day)
            assert read_period(period.label) == period
            for layout, name in zip((lume, workspace), names, strict=True):
                assert layout.summary_file(period) == f"memory/{name}.md"
        day += timedelta(days=1)


def test_a_month_s_sources_hold_each_of_its_days_once(repo):
    summaries, month = shelf_of(repo), Period("month", date(2024, 1, 1))
    while month.start.year <= 2032:
        sources = summaries.sources(month)
        assert [day for source in sources for day in source.days] == month.days
        assert sum(source.rung == "week" for source in sources) >= 3
        month = month.next


def test_a_day_is_merged_and_summarised_once(repo):
    repo.write("Pool", "We decided to keep the pool at 20.", session="one")
    repo.write("Queue", "We chose the hosted queue.", session="two")
    set_clock("2026-04-12T02:59")
    assert repo.lume("close").out == "Nothing is due.\n"
    set_clock("2026-04-12T03:00")
    assert closed(repo.lume("close-day", "--json")) == ["2026-04-11"]
    assert "## 14:05a" in repo.read(DAY) and "## 14:05b" in repo.read(DAY)
    assert not list((repo / SHARDS).glob("*"))
    assert "## 2026-04-11 (Saturday)\n<!-- lume by=extractive hash=" in repo.read(WEEK)
    assert "- Pool [2026-04-11#" in repo.read(WEEK)
    head = repo.head()
    repo.lume("close")
    assert repo.head() == head and repo.is_clean()
    repo.lume("verify")


def test_naming_a_running_period_merges_it_and_says_when(repo):
    repo.write("Pool")
    assert "Monday 2026-04-13 03:00" in repo.lume("close-week", "today").err
    assert "Pool" in repo.read(DAY) and not (repo / WEEK).exists()


def test_a_late_entry_revises_its_day_and_all_above(repo):
    repo.write("Pool")
    set_clock("2026-04-13T04:00")
    repo.lume("close")
    first = repo.read(WEEK)
    repo.append(DAY, "\n## 23:00 — Late\n\nWe decided to roll back.\n")
    assert repo.lume("status", "--json").json["stale"] == ["2026-04-11", "2026-W15"]
    assert "stale summaries" in repo.lume("doctor", status=1).said
    assert closed(repo.lume("close-week", "--json")) == ["2026-04-11", "2026-W15"]
    assert repo.read(WEEK).startswith(first)
    assert "- Late" in shelf_of(repo).summary(read_period("2026-W15")).text


def test_nine_nights_missed_across_a_month_s_end(repo, model):
    set_clock("2026-04-26T04:00")
    repo.lume("close")
    assert not model.prompts and "Quiet day." in repo.read(WEEK)
    for day in ("04-26", "04-30", "05-02"):
        repo.write(f"Work of {day}", at=f"2026-{day}T10:00")
    set_clock("2026-05-05T04:00")
    assert closed(repo.lume("close", "--json")) == [
        *("2026-04-26", "2026-W17", "2026-04-27", "2026-04-28", "2026-04-29", "2026-04-30"),
        *("2026-04", "2026-05-01", "2026-05-02", "2026-05-03", "2026-W18", "2026-05-04"),
    ]
    assert len(model.prompts) == 6
    assert "sources=2026-W17,2026-04-30" in repo.read("memory/yearly-journals/2026.md")


def test_all_text_of_a_day_survives_and_reaches_the_summary(either, model):
    layout, day = either.open().layout, date(2026, 4, 11)
    path = layout.day_file(day)
    either.put(path, "Prose about herons.\n\n## Heartbeat ~04:09 UTC\nOdd otters.\n")
    either.put(path.replace(".md", "-trip.md"), "## 09:00 — Trip\n\nSaw badgers.\n")
    either.write("Shard", "Fed newts.")
    set_clock("2026-04-12T04:00")
    either.lume("close-day")
    [prompt] = model.prompts
    for word in ("herons", "otters", "badgers", "newts", "Heartbeat"):
        assert word in prompt and word in either.committed_text()
        assert either.lume("search", word, "--json").json["hits"]
    assert either.is_clean()


def test_refused_text_does_not_wedge_a_close_or_reach_a_model(repo, model):
    repo.write("Pool")
    repo.put(f"{SHARDS}/two.md", f"## 10:00 — Key\n\nIt is {TOKEN}\n")
    repo.put(f"{SHARDS}/three.md", "## 11:00 — Bytes\n\n\udcb5\udcc4\n")
    set_clock("2026-04-12T04:00")
    ran = repo.lume("close", "--json")
    assert closed(ran) == ["2026-04-11"] and "set aside" in ran.err
    assert TOKEN not in ran.said + model.prompts[0] + repo.committed_text()


def test_the_user_s_own_summary_stays_and_feeds_the_week(repo, model):
    repo.write("Pool")
    set_clock("2026-04-13T04:00")
    repo.commit({WEEK: "## 2026-04-11 (Saturday)\n\nIn my own words.\n"})
    assert closed(repo.lume("close", "--json")) == ["2026-04-12", "2026-W15"]
    assert "In my own words." in model.prompts[0]
    assert "of your own" in repo.lume("close-day", "2026-04-11", "--redo").err


def test_old_periods_close_only_when_asked_and_only_with_entries(repo):
    for day in ("2025-12-30", "2026-02-03"):
        repo.commit({f"memory/daily-journals/{day}.md": "## 09:00 — Old\n\nText.\n"}, verify=False)
    assert closed(repo.lume("close", "--json")) == []
    assert "no entries" in repo.lume("close-day", "2026-02-04").err
    assert closed(repo.lume("close", "2026-W06", "--json")) == ["2026-02-03", "2026-W06"]
    assert closed(repo.lume("close", "--backfill", "--json")) == [
        *("2025-12-30", "2025-12", "2025-Q4", "2026-W01", "2026-02", "2026-Q1")
    ]
    assert "## 2025-12 (December)" in repo.read("memory/yearly-journals/2025.md")


def test_a_skipped_rung_s_sources_pass_upward(repo, model):
    repo.set_policy(rungs=["week"])
    repo.write("Pool", "Raw words.")
    set_clock("2026-05-01T09:00")
    assert closed(repo.lume("close", "--json")) == ["2026-W15", "2026-W16", "2026-W17"]
    assert "Raw words." in model.prompts[0] and not (repo / WEEK).exists()
    assert "keeps no month" in repo.lume("close-month", status=2).err


def test_a_week_closed_early_goes_stale_only_with_a_later_entry(either):
    either.write("Pool", "We decided to keep the pool.", at="2026-04-12T19:00")
    assert closed(either.lume("close-week", "--early", "--json")) == ["2026-04-11", "2026-W15"]
    assert closed(either.lume("close-week", "--early", "--json")) == []
    either.write("Later", "We decided to drain it.", at="2026-04-12T22:00")
    set_clock("2026-04-13T04:00")
    assert closed(either.lume("close", "--json")) == ["2026-04-12", "2026-W15"]
    assert "- Later" in shelf_of(either).summary(read_period("2026-W15")).text


@pytest.mark.parametrize("words", [("close-day", "2026-02-30"), ("close-month", "2026-W15")])
def test_a_bad_period_changes_nothing(repo, words):
    repo.write("Pool")
    head = repo.head()
    assert "is not a real" in repo.lume(*words, status=2).err
    assert repo.head() == head


def test_an_adopted_ladder_carries_on_from_where_its_owner_stopped(tmp_path):
    owned = Scratch.create(tmp_path / "owned")
    entries = {
        f"memory/daily-journals/2026-04-{day}.md": "## 10:00 — Orchard\n\nWe planted pears.\n"
        for day in ("01", "09", "10")
    }
    owned.commit({**entries, WEEK: "## 2026-04-08 (Wednesday)\n\nThe day of the heron.\n"})
    owned.lume("init", "--timezone", "UTC")
    assert "heron" in owned.lume("boot").out
    assert closed(owned.lume("close", "--json")) == ["2026-04-09", "2026-04-10"]


def test_init_and_status_say_how_to_get_a_model_s_summaries(repo):
    for command in ("init", "status"):
        assert "--summariser claude" in repo.lume(command).out
    repo.lume("init", "--summariser", "claude")
    assert "--summariser claude" not in repo.lume("status").out
