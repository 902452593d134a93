"""What stands for a summary with no model, and how a model's takes its place."""

import re

from scratch import set_clock

BODY = (
    "The bridge works.\n\n### Second try\n\nThe bridge is out.\n\n"
    "- [ ] Ring the council\n- [x] Buy rope\n\n```\n### Only code\n- [ ] Only code\n```"
)


def summary(repo, period):
    return repo.lume("show", period, "--json").json["summary"]


def test_an_outline_names_every_entry_and_quotes_none(either):
    either.lume("write", "Crossing", "--project", "farm", stdin=BODY)
    for number in range(3):
        either.write(f"Matter {number}", "Words of no heading.", at="2026-04-11T15:00")
    set_clock("2026-05-01T09:00")
    assert "4 entries, an outline" in either.lume("close").out
    for period in ("2026-04-11", "2026-W15", "2026-04"):
        text = summary(either, period)["text"]
        assert "An outline" in text and not re.search("bridge|rope|Words|Only code", text)
        assert "- Crossing (farm) [2026-04-11#14:05]\n  - Second try\n  - [ ] Ring the" in text
        for number in range(3):
            address = re.search(rf"Matter {number} \[(.*?)\]", text)[1]
            assert either.titles(address) == [f"Matter {number}"]
    assert "\nOutline (" in either.lume("show", "2026-04-11").out
    assert "The bridge is out." in either.lume("boot").out
    assert {hit["layer"] for hit in either.lume("search", "crossing", "--json").json["hits"]} == {
        "entries"
    }


def test_a_model_replaces_recent_outlines_by_itself_and_old_ones_on_request(repo, model):
    repo.set_policy(rungs=["day"])
    repo.git("config", "lume.summariser", "extractive")
    repo.write("Old")
    repo.write("Recent", at="2026-05-20T10:00")
    set_clock("2026-05-21T09:00")
    repo.lume("close")
    repo.git("config", "lume.summariser", "command")
    repo.lume("close")
    repo.lume("close")
    assert [summary(repo, day)["by"] for day in ("2026-04-11", "2026-05-20")] == [
        "extractive",
        "command",
    ]
    repo.lume("close", "--redo")
    assert summary(repo, "2026-04-11")["by"] == "command" and len(model.prompts) == 2


def test_a_model_that_keeps_failing_on_an_outlined_day_is_not_paid_for_ever(repo, model):
    repo.git("config", "lume.summariser", "extractive")
    repo.write("Pool")
    set_clock("2026-04-12T09:00")
    repo.lume("close")
    repo.git("config", "lume.summariser", "command")
    model.run("exit 1")
    assert [repo.lume("close", status=None).status for _ in range(4)] == [3, 3, 3, 1]
    repo.git("config", "lume.summariser", "extractive")
    assert "failed" not in repo.lume("status").said


def test_a_redacted_entry_leaves_nothing_in_its_outlines(either):
    entry = either.write("Crossing", BODY)["id"]
    set_clock("2026-04-13T09:00")
    either.lume("close")
    either.lume("redact", entry)
    assert not re.search("Crossing|Second try|council", either.committed_text())


def test_an_owners_summary_stands_only_for_the_days_up_to_its_commit(either, model, monkeypatch):
    either.write("Seeds", "Ordered beans.", at="2026-04-13T10:00")
    own = {
        "lume": ("memory/monthly-journals/2026-04.md", "## Week of 2026-04-13 (Monday–Sunday)\n\n"),
        "workspace": ("memory/weekly/2026-W16.md", "# Week 16\n\n"),
    }
    path, heading = own[either.open().config.layout]
    with monkeypatch.context() as patch:
        patch.setenv("GIT_AUTHOR_DATE", "2026-04-13T20:00:00Z")
        either.commit({path: f"{heading}All about sowing.\n"})
    either.write("Nursery", "We dropped Thistledown.", at="2026-04-16T10:00")
    either.write("Watering", at="2026-04-27T10:00")
    set_clock("2026-04-28T09:00")
    prompt = either.lume("close-month", "2026-04", "--show-prompt").out
    for text in (either.lume("boot").out, prompt):
        assert "All about sowing." in text and "Thistledown" in text and "beans" not in text
    assert summary(either, "2026-W16")["not_covered"] == ["2026-04-16"]
