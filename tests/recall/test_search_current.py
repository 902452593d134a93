"""Search gives what holds now, for the project that asks."""

import asyncio
import json

import pytest
from scratch import set_clock

from lume_git import Memory
from lume_git.agents.mcp_server import build_server

OLD = "The staging database runs on port 5432."
NEW = "It clashed with analytics, so we took 6543."
QUESTION = "which port does the staging database run on?"


@pytest.fixture
def lume(repo):
    set_clock("2026-04-08T10:00")
    return Memory(repo.path)


def correct(lume, address, body=NEW, day=10):
    set_clock(f"2026-04-{day}T10:00")
    return lume.write("Clash", body, corrects=[address]).id


def test_a_correction_comes_first_though_only_the_old_text_matches(repo, memory, lume):
    old = lume.write("Staging", OLD).id
    new = correct(lume, old)
    for query in (QUESTION, old):
        hits = memory.hits(query)
        assert [(hit["id"], hit["corrected_by"]) for hit in hits] == [(new, []), (old, [new])]
    assert [hit["id"] for hit in memory.hits(QUESTION, "-n", 1)] == [new]
    assert f"[corrected by {new}]" in repo.lume("search", QUESTION).out


def test_a_chain_ends_in_what_holds(lume):
    old = lume.write("Staging", OLD).id
    second = correct(lume, old)
    third = correct(lume, second, "It is 7000.", day=11)
    hits = lume.search(QUESTION).hits
    assert [(hit.id, hit.corrected_by) for hit in hits] == [(third, []), (old, [second, third])]
    assert [hit.id for hit in lume.search("analytics").hits] == [third, second]


def test_a_correction_that_a_filter_leaves_out_opens_the_snippet(lume):
    new = correct(lume, lume.add_fact(OLD).id)
    assert lume.search(QUESTION).hits[0].id == new
    for narrow in ({"layers": ["facts"]}, {"until": "2026-04-09"}):
        [hit] = lume.search(QUESTION, **narrow).hits
        assert hit.snippet.index("6543") < hit.snippet.index("5432") and hit.corrected_by == [new]


def test_a_corrected_line_of_a_note_gives_way(repo, lume):
    rules = [f"- Rule {number} is about something else." for number in range(40)]
    repo.commit({"MEMORY.md": "\n".join(["# Memory", *rules, f"- {OLD}", "- Ask first.\n"])})
    new = correct(lume, "MEMORY.md:42")
    first, note = lume.search(QUESTION).hits
    assert first.id == new and note.corrected_by == [new]
    assert "6543" in note.snippet and "5432" not in note.snippet
    [other] = lume.search("rule 3").hits
    assert other.path == "MEMORY.md" and other.corrected_by == []


@pytest.mark.parametrize("layer", ["summaries", "topics", "entries"])
def test_what_quotes_corrected_text_is_amended(repo, memory, lume, layer):
    old = lume.write("Staging", OLD).id
    memory.summary("2026-04-08", f"- {OLD}")
    repo.put("memory/topics/db.md", f"# Databases\n\n{OLD} It is small.\n")
    memory.entry("2026-04-09", "Reminder", f"Somebody asked. {OLD}")
    new = correct(lume, old)
    [hit] = [hit for hit in lume.search(QUESTION, layers=[layer]).hits if hit.id not in (old, new)]
    assert hit.corrected_by == [new] and "6543" in hit.snippet and "5432" not in hit.snippet


def test_a_models_summary_in_other_words_is_marked(memory, lume):
    old = lume.write("Staging", OLD).id
    memory.summary("2026-04-08", "For staging's database they picked 5432 as port.", by="model")
    new = correct(lume, old)
    [hit] = lume.search(QUESTION, layers=["summaries"]).hits
    assert hit.corrected_by == [new] and hit.snippet.index("6543") < hit.snippet.index("5432")


def test_the_same_words_in_another_project_or_said_later_still_hold(memory, lume):
    old = lume.write("Staging", OLD, project="shop").id
    memory.entry("2026-04-09", "Theirs", OLD, project="api")
    correct(lume, old)
    memory.entry("2026-04-11", "Back again", OLD, project="shop")
    marked = {hit.title for hit in lume.search(QUESTION).hits if hit.corrected_by}
    assert marked == {"Staging"}


@pytest.mark.parametrize("struck", ["~~{}~~", "<del>{}</del>"])
def test_struck_text_ranks_below_its_replacement(repo, memory, struck):
    old = struck.format("The ferry to the island leaves on Friday.")
    new = "Saturday is the new day for the island ferry."
    repo.put("memory/topics/trip.md", f"## Booking\n- {old}\n\n## Rebooked\n- {new}\n")
    first, second = memory.hits("when does the ferry to the island leave?")
    assert "Saturday" in first["snippet"] and old in second["snippet"]


def test_a_lapsed_fact_is_no_longer_found(repo, memory, lume):
    repo.lume("fact", "add", "The freeze is on.", "--until", "2026-04-10")
    assert memory.hits("freeze")
    set_clock("2026-04-11T10:00")
    assert memory.hits("freeze") == []


def test_hits_keep_their_project_and_the_askers_comes_first(repo, memory):
    memory.entry("2026-04-01", "Tools", "Always install with pnpm.", project="My Shop")
    memory.entry("2026-04-02", "Tools", "Always install with uv.", project="api")
    repo.lume("fact", "add", "We install on Mondays.", "--project", "My Shop")
    assert {hit["project"] for hit in memory.hits("install")} == {"My Shop", "api"}
    assert "Tools [api]" in repo.lume("search", "install").out
    only = memory.hits("install", "--project", "my shop")
    assert sorted(hit["layer"] for hit in only) == ["entries", "facts"]
    in_shop = Memory(repo.path, project="My Shop")
    assert in_shop.search("install tools").hits[0].project == "My Shop"
    assert in_shop.search("install tools for api").hits[0].project == "api"


def test_no_escape_or_invisible_text_reaches_a_program(repo, memory):
    body = "The \x1b[31mwalrus\x1b[0m \x1b]0;title\x07sleeps.\U000e0041\u202e"
    memory.entry("2026-04-01", "Zoo \x1b[2J", body, project="zoo\x9b2J")
    answer = asyncio.run(build_server(Memory(repo.path)).call_tool("search", {"query": "walrus"}))
    for [hit] in (memory.hits("walrus"), answer.structured_content["hits"]):
        assert hit["snippet"] == "The walrus sleeps." and "\\u00" not in json.dumps(hit)


def test_the_best_match_stays_first_and_the_newest_close_one_is_among_three(memory):
    for day, where in enumerate(("Leeds", "York", "Hull", "Bath", "Ely"), 1):
        memory.entry(f"2026-03-0{day}", where, f"The staging database port was checked in {where}.")
    body = "We moved the staging database to port 6543, after a long talk with those who use it."
    memory.entry("2026-04-01", "Newest", body)
    memory.entry("2026-04-02", "Far", "The port of Dover is closed.")
    titles = memory.titles("staging database port")
    assert titles.index("Newest") == 2 and titles[-1] == "Far"
