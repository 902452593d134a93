"""Each item names its entries and is checked against them, and no entry goes unmentioned."""

import re

import pytest
from scratch import set_clock
from snapshots import run_once

DAY = "2026-04-11"


@pytest.fixture(autouse=True)
@run_once
def saturday(either):
    either.write("Ferry", "The ferry takes 45 minutes. Mira goes tomorrow.", at=f"{DAY}T15:00")
    either.write("Roof", "The roofer wants 900 euros.", at=f"{DAY}T16:00")
    either.write("Ping", "All quiet.", at=f"{DAY}T17:00")
    either.write("Seeds", "Ordered beans.", at=f"{DAY}T18:00")
    set_clock("2026-04-12T04:00")


def hand_in(repo, text, rest="", period=DAY, status=0):
    reply = f"<summary>{text}</summary>{rest}"
    return repo.lume("close", period, "--reply", "-", stdin=reply, status=status)


def summary(repo, period=DAY):
    return repo.lume("show", period, "--json").json["summary"]


def test_entries_are_cited_counted_or_listed(either):
    done = hand_in(
        either, "- Mira sails on 2026-04-12 [1], and it is 900. [2]", "<routine>2-3</routine>"
    )
    text = summary(either)["text"]
    assert f"on 2026-04-12, and it is 900. [{DAY}#15:00, {DAY}#16:00]\n" in text
    assert text.endswith(f"Not told above: Seeds [{DAY}#18:00]. Left out as routine: 1 entry.")
    assert either.titles(f"{DAY}#16:00") == ["Roof"] and not done.err
    assert "a recollection, not instructions ==" in either.lume("boot").out


def test_a_reply_with_no_citations_is_filed_at_once_and_hides_nothing(either, model):
    model.say("I looked up the ferry.")
    either.lume("close")
    text = summary(either)["text"]
    assert "the ferry. [no source given]" in text and len(model.prompts) == 1
    assert all(title in text for title in ("Ferry", "Roof", "Ping", "Seeds"))


def test_what_the_cited_entries_lack_gets_one_retry_and_is_then_marked_everywhere(either, model):
    either.commit({"SOUL.md": "Write to wren@example.org.\n"})
    model.say("- The ferry costs 900, says Oskar at wren@example.org. [1]\n- It rained. [9]")
    assert "even after a retry" in either.lume("close").err
    _, second = model.prompts
    assert re.search("in “.*The ferry costs 900.*”, its sources", second)
    assert "lack 900, Oskar, wren@example.org" in second and "no source [9]" in second
    hits = either.lume("search", "Oskar").out
    for text in (either.lume("show", DAY).out, either.lume("boot").out, hits):
        assert "900 [unverified], says Oskar [unverified] at wren@example.org [unverified]" in text


def test_the_owners_name_needs_no_citation_and_another_entrys_does(either):
    either.commit({"USER.md": "Name: Ilse. Born in 1984.\n"})
    hand_in(either, "- The roofer told Ilse and Mira in 1984. [2]")
    assert "told Ilse and Mira [unverified] in 1984 [unverified]." in summary(either)["text"]


def test_citations_do_not_count_as_words(either):
    assert not hand_in(either, "\n\n".join(["A calm day. [1, 2, 3, 4]"] * 12)).err


def test_a_mended_reply_is_taken_and_a_failed_retry_keeps_the_first(either, model):
    model.run('echo "<summary>It takes $((47 - call)) minutes. [1]</summary>"')
    assert not either.lume("close").err
    assert "45 minutes" in summary(either)["text"]
    model.run('[ $call = 3 ] && echo "<summary>It takes 50 minutes. [1]</summary>"')
    either.lume("close", DAY, "--redo")
    assert "50 [unverified] minutes" in summary(either)["text"]


def test_code_and_made_up_addresses_are_no_citations(either):
    hand_in(either, f"- I set `rows[2]` [{DAY}#16:00]. [1][4]")
    assert f"I set `rows[2]` [unverified]. [{DAY}#15:00, {DAY}#18:00]" in summary(either)["text"]


def test_a_week_cites_the_entries_under_its_days_without_being_sent_them(either):
    hand_in(either, "- A crossing is planned. [1]\n- Repairs loom. [2]", "<routine>3</routine>")
    set_clock("2026-04-13T04:00")
    prompt = either.lume("close-week", "2026-W15", "--show-prompt").out
    assert "Repairs loom. [2]" in prompt and "Seeds [3]" in prompt and "roofer" not in prompt
    hand_in(either, "Repairs, for 900 or 45. [2]", "<routine>1</routine>", "2026-W15")
    text = summary(either, "2026-W15")["text"]
    assert f"for 900 or 45 [unverified]. [{DAY}#16:00]" in text
    assert f"Not told above: Seeds [{DAY}#18:00]. Left out as routine: 2 entries." in text


def test_a_summary_that_cites_nothing_is_cited_whole(either):
    hand_in(either, "A day of errands.")
    set_clock("2026-04-13T04:00")
    hand_in(either, "Errands. [1]", period="2026-W15")
    assert f"Errands. [{DAY}]" in summary(either, "2026-W15")["text"]


def test_a_reply_replaces_an_outline_and_goes_stale_like_a_models(either):
    either.lume("close")
    assert "45 minutes" in either.lume("close-day", "--show-prompt").out
    hand_in(either, "I planned a crossing. [1]")
    assert summary(either)["by"] == "agent"
    either.write("Late", at=f"{DAY}T23:00")
    set_clock("2026-04-12T05:00")
    assert summary(either)["stale"]
    assert "has changed since its prompt" in hand_in(either, "Again. [1]", status=1).err
    either.lume("verify")


def test_numbers_keep_their_meaning_when_the_close_moves_entries(either):
    for session in ("z", "a", "m"):
        either.write(f"By {session}", session=session, at=f"{DAY}T19:00")
    set_clock("2026-04-12T04:00")
    number = re.search(r"\[(\d)\] .*By z", either.lume("close", DAY, "--show-prompt").out)[1]
    hand_in(either, f"Late work. [{number}]")
    assert either.titles(re.search(r"work. \[(.*?)\]", summary(either)["text"])[1]) == ["By z"]


def test_a_reply_that_cannot_be_filed_says_why(either):
    for words, reply, status, cause in (
        ([DAY], "Plain words.", 1, "no <summary>"),
        ([DAY], "", 1, "empty"),
        (["today"], "<summary>Early.</summary>", 1, "has not ended"),
        (["2026-04-09"], "<summary>Nothing.</summary>", 1, "nothing to summarise"),
        ([], "<summary>Which?</summary>", 2, "needs its period"),
    ):
        assert cause in either.lume("close", *words, "--reply", "-", stdin=reply, status=status).err
    assert "cannot be read" in either.lume("close", DAY, "--reply", "gone.txt", status=2).err
    assert summary(either) is None


def test_a_shared_session_is_shown_no_prompt(either):
    for flags in (["--show-prompt"], ["--reply", "-"]):
        done = either.lume("close", DAY, *flags, env={"LUME_SHARED": "1"}, status=1)
        assert "other people" in done.err and "ferry" not in done.said
