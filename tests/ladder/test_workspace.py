"""Digests, rollups and the marks on day files."""

import re
from datetime import date

import frontmatter
import pytest
from scratch import set_clock

from lume_git.errors import Refused
from lume_git.journal.citations import without_account
from lume_git.journal.front_matter import mark_of, marked
from lume_git.ladder.digests import tidy_digest, tidy_rollup

DAY, ROLLUP = "memory/2026-04-11.md", "memory/weekly/2026-W15.md"
BODY = "# Saturday\n\n## Pool\nWe decided to keep the pool at 20.\n"
MARKS = "consolidated: 2026-04-13\nweekly_ref: 2026-W15\n"
SECTIONS = [
    *("Theme", "What happened", "Lessons learned", "Suggestions for MEMORY.md"),
    "Day files covered",
]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("  text", f"---\n{MARKS}---\n  text"),
        ("---\n\nProse.\n", f"---\n{MARKS}---\n---\n\nProse.\n"),
        ("---\nat: 10:30 # mine\n---\nx\udcb5", f"---\nat: 10:30 # mine\n{MARKS}---\nx\udcb5"),
        ("\ufeffx\r\n", "\ufeff" + f"---\n{MARKS}---\nx\n".replace("\n", "\r\n")),
        ("---\nconsolidated: false\n---\n", f"---\n{MARKS}---\n"),
    ],
)
def test_marking_changes_no_other_byte(before, after):
    assert not mark_of(before)
    assert marked(before, date(2026, 4, 13), "2026-W15") == after
    assert marked(after, date(2026, 4, 13), "2026-W15") == after
    assert mark_of(after) == "2026-04-13"


@pytest.mark.parametrize(
    "front",
    ["---\na: [1\n---\n", "---\na: 1\n", "---\n{a: 1}\n---\n", "---\na: &x 1\nb: *x\n---\n"],
)
def test_doubtful_front_matter_is_not_marked(front):
    with pytest.raises(Refused):
        marked(front + BODY, date(2026, 4, 13), "2026-W15")


def test_a_rollup_marks_its_days_and_names_the_broken_one(workspace):
    broken = f"---\ntitle: [oops\n---\n{BODY}"
    workspace.commit({DAY: BODY, "memory/2026-04-10.md": broken})
    set_clock("2026-04-13T04:00")
    assert "memory/2026-04-10.md was rolled up but not marked" in workspace.lume("close").err
    assert workspace.read(DAY) == f"---\n{MARKS}---\n{BODY}"
    assert workspace.read("memory/2026-04-10.md") == broken
    rollup = frontmatter.loads(workspace.read(ROLLUP))
    assert rollup.metadata == {
        "week": "2026-W15",
        "span": "2026-04-06 to 2026-04-12",
        "generated": date(2026, 4, 13),
        "daily_files": ["2026-04-10.md", "2026-04-11.md"],
    }
    assert rollup.content.startswith("# 2026-W15 Weekly Rollup\n")
    assert re.findall(r"(?m)^## (.*)", rollup.content) == SECTIONS[-1:]
    assert "- Pool [2026-04-11#" in workspace.read("memory/digests/2026-04-11.md")
    set_clock("2026-04-20T04:00")
    assert {one["rung"] for one in workspace.lume("close", "--json").json["closed"]} == {"day"}
    workspace.lume("verify")


def test_a_marked_day_is_skipped_until_it_grows_or_is_cleared(workspace, model):
    workspace.set_policy(rungs=["week"])
    workspace.commit({DAY: BODY})
    set_clock("2026-04-13T04:00")
    changes = (
        lambda: None,
        lambda: workspace.append(DAY, "And more.\n"),
        lambda: workspace.put(DAY, workspace.read(DAY).replace(MARKS, "")),
    )
    for calls, change in enumerate(changes, 1):
        change()
        workspace.lume("close")
        workspace.lume("close")
        assert len(model.prompts) == calls
        assert workspace.read(DAY).count("consolidated") == 1 and workspace.is_clean()


def test_what_was_rolled_up_by_other_means_is_left_alone(workspace):
    workspace.set_policy(rungs=["week"])
    set_clock("2026-04-20T04:00")
    other = "---\nconsolidated: 2026-04-19\n---\n" + BODY
    workspace.commit({DAY: BODY, ROLLUP: "Mine.\n", "memory/2026-04-14.md": other})
    head = workspace.head()
    workspace.lume("close", "--backfill")
    workspace.lume("close-week", "2026-W15", "--redo")
    assert workspace.head() == head
    workspace.lume("close-week", "2026-W16", "--redo")
    assert "2026-04-14.md" in workspace.read("memory/weekly/2026-W16.md")


def test_hand_edits_to_a_rollup_reach_history_before_a_revision(workspace):
    workspace.commit({DAY: BODY})
    set_clock("2026-04-13T04:00")
    workspace.lume("close")
    workspace.append(ROLLUP, "My remark.\n")
    workspace.append(DAY, "And more.\n")
    workspace.lume("close")
    assert "+My remark." in workspace.git("log", "-p", ROLLUP).out


def test_a_model_s_lists_are_put_in_form(workspace, model):
    workspace.commit({DAY: BODY})
    set_clock("2026-04-13T04:00")
    model.say("## Decisions\n" + "* a detail [P:low]\n" * 90 + "- [P:high] Keep\n  this.\n- Bare")
    workspace.lume("close-day")
    digest = workspace.read("memory/digests/2026-04-11.md").splitlines()
    assert len(digest) == 80 and len(model.prompts) == 2
    assert digest[-4:-2] == [
        "- [P:high] Keep this. [no source given]",
        "- [P:med] Bare [no source given]",
    ]
    model.say(
        "A pool week.\n**What happened**\n" + "- thing\n" * 9 + "## Odd\n## Day files\n- x.md"
    )
    workspace.lume("close-week")
    rollup = workspace.read(ROLLUP)
    assert re.findall(r"(?m)^## (.*)", rollup) == SECTIONS
    assert "## Theme\n\nA pool week." in rollup
    assert rollup.count("- thing") == 7 and "x.md" not in rollup


def test_a_subheading_in_a_reply_neither_drops_nor_moves_its_text():
    events = "1. Pool.\n**Config files**\n2. Moved.\n### Suggested fix\n3. Tried."
    events += "\n**Files**\n4. Read.\n**Trimmed MEMORY.md**\n5. Done."
    rollup = tidy_rollup(f"**1. Theme**\nPools.\n## What happened\n{events}\n## Day files\n- x.md")
    assert rollup.startswith(f"## Theme\n\nPools.\n\n## What happened\n\n{events}\n\n## Lessons")
    assert "x.md" not in rollup


def test_a_replys_opening_and_empty_sections_are_not_items():
    reply = "Here is the digest:\n\n## Decisions\n- [P:high] None stay.\n## Learnings\nNone."
    assert tidy_digest(reply) == "## Decisions\n\n- [P:high] None stay."


@pytest.mark.parametrize("account", ["Not told above: Tea.", "Left out as routine: 3 entries."])
def test_a_summary_can_be_had_without_its_account(account):
    assert without_account(f"- Rain.\n\n{account}") == "- Rain."
