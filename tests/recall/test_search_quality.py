"""What real journals ask of search: other wordings, long entries, repeats, copies, dates, ids."""

import shutil
import sys

import pytest
from scratch import set_clock

from lume_git import Memory
from lume_git.recall.search import database

FILLER = "".join(f"- Looked at ticket {number}, and closed it.\n" for number in range(60))


def test_other_wordings_find_what_the_question_misses(repo, memory):
    memory.entry("2026-04-01", "Vet", "The puppy got his rabies shot.")
    memory.entry("2026-04-02", "Arzt", "Der Hund bekam eine Impfung.")
    memory.entry("2026-04-03", "Tax", "Filed the return.")
    assert memory.hits("dog vaccination") == []
    also = ["--also", "puppy rabies shot", "--also", "Hund Impfung"]
    assert sorted(memory.titles("dog vaccination", *also)) == ["Arzt", "Vet"]
    assert Memory(repo.path).search("dog", also=["puppy"]).hits[0].title == "Vet"
    repo.lume("search", "dog", *(f"--also=word{number}" for number in range(9)), status=2)


def test_a_long_entry_is_judged_and_shown_by_its_best_passage(memory):
    memory.entry("2026-04-01", "Monday", f"{FILLER}- The boiler's valve leaks.\n{FILLER}")
    memory.entry("2026-04-02", "Tuesday", f"- A boiler.\n{FILLER}- A valve.\n{FILLER}- It leaks.\n")
    first = memory.hits("why did the boiler valve leak?")[0]
    assert first["title"] == "Monday" and "valve leaks" in first["snippet"]


def test_repeated_text_is_shown_once_with_a_count(repo, memory):
    memory.entry("2026-04-08 00:05", "Outage", "We moved the gateway, as the disk check failed.")
    for minute in range(10, 210):
        clock = f"{minute // 60:02}:{minute % 60:02}"
        memory.entry(f"2026-04-08 {clock}", "Round", "Gateway and disk check fine.")
    hits = memory.hits("gateway disk check")
    assert {hit["title"]: hit["copies"] for hit in hits} == {"Outage": 0, "Round": 199}
    assert "199 more with the same text" in repo.lume("search", "gateway disk check").out


def test_a_timers_changing_figures_crowd_out_nothing(memory):
    memory.entry("2026-04-01", "Outage", "The disk check failed, and we spent all day on it.")
    for minute in range(400):
        clock = f"{minute // 60:02}:{minute % 60:02}"
        memory.entry(f"2026-04-08 {clock}", "Disk check", f"Disk check: {minute} MB free.")
    assert "Outage" in memory.titles("disk check")


@pytest.mark.parametrize(
    ("path", "start"),
    [
        ("memory/dreaming/light/2026-04-01.md", ""),
        ("memory/backups/user.md", ""),
        ("memory/USER-backup-0401.md", ""),
        ("memory/user.bak.md", ""),
        ("memory/digest.md", "<!-- Auto-generated. Do not edit. -->\n"),
    ],
)
def test_a_copy_ranks_below_its_source(workspace, workspace_memory, path, start):
    workspace.put("USER.md", "- Robin prefers tea in the morning, and works from the coast.\n")
    workspace.put(path, f"{start}- What Robin prefers: Robin prefers tea\n")
    assert [hit["path"] for hit in workspace_memory.hits("Robin prefers")] == ["USER.md", path]


def test_another_tools_block_ranks_below_what_it_copied(memory):
    block = "<!-- tool:start -->\n- Robin prefers tea. Robin prefers tea.\n<!-- tool:end -->"
    memory.entry("2026-04-01", "Breakfast", "Robin prefers tea.")
    memory.entry("2026-04-02", "Sleep", block)
    assert memory.titles("Robin prefers tea") == ["Breakfast", "Sleep"]


def test_everyday_dates_favour_their_day(memory):
    for day in ("03-17", "04-02", "04-09", "04-11", "04-13", "04-14", "04-15"):
        memory.entry(f"2026-{day}", day, "Fixed a widget.")
    set_clock("2026-04-16T10:00")
    for words, day in {
        "3 days ago": "04-13",
        "three days ago": "04-13",
        "on Monday": "04-13",
        "last Thursday": "04-09",
        "over the weekend": "04-11",
        "the day before yesterday": "04-14",
        "two weeks ago": "04-02",
        "a month ago": "03-17",
        "vorgestern": "04-14",
        "3 дня назад": "04-13",
        "9 апреля": "04-09",
        "on 9.4.2026": "04-09",
        "on 13/04/2026": "04-13",
        "on 4/13/2026": "04-13",
        "三天前": "04-13",
    }.items():
        assert memory.titles(f"what did we fix {words}?")[0] == day, words


def test_an_address_finds_its_item(repo, memory):
    identity = Memory(repo.path).write("Boiler", "Serviced in autumn.").id
    fact = Memory(repo.path).add_fact("The boiler is old.").id
    memory.entry("2026-04-01 14:05", "Roof", "Mended.")
    memory.entry("2026-04-01 15:00", "Ticket", "Closed TQ-001, but not 002.")
    memory.entry("2026-04-02", "Other", "TQ is the queue. Row 001 is empty.")
    assert memory.hits(identity)[0]["id"] == identity
    assert memory.hits(f"what is `{fact}`?")[0]["id"] == fact
    assert memory.titles("2026-04-01#14:05")[0] == "Roof"
    assert memory.titles("TQ-001")[0] == "Ticket"


def test_an_unknown_name_finds_nothing_and_is_named(repo, memory):
    memory.entry("2026-04-01", "Deploys", "Deploys go out on Tuesday, and mail goes to Open Claw.")
    for name in ("GoCardless", "Mailgun", "mailgun", "Tuesley"):
        assert memory.hits(name) == [], name
    assert memory.titles("OpenClaw") == ["Deploys"]
    ran = repo.lume("search", "do deploys use GoCardless?")
    assert ran.out.startswith("Nothing in the memory mentions GoCardless.")
    alone = repo.lume("search", "who is Zorblax?")
    assert alone.out == "Nothing in the memory mentions Zorblax.\n\nNo hits.\n"


@pytest.mark.parametrize("python", [sys.executable, shutil.which("false")])
def test_many_files_are_indexed_alike_by_workers_and_without(repo, memory, monkeypatch, python):
    for day in range(1, 31):
        memory.entry(f"2026-03-{day:02}", f"Crate {day}", f"Packed {day} pears for stall{day}.")
    repo.put("memory/daily-journals/2026-02-01.md", "## 09:00 — Binary\0\n")
    alone = repo.lume("search", "pears stall27", "--json").json
    shutil.rmtree(repo / ".git/lume/cache")
    monkeypatch.setattr(database, "MANY", 10)
    monkeypatch.setattr(sys, "executable", python)
    assert repo.lume("search", "pears stall27", "--json").json == alone
    assert alone["hits"][0]["title"] == "Crate 27" and len(alone["unreadable"]) == 1
