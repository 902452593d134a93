"""What counts as lost, and what is only spacing or another tool's block."""

import pytest

from lume_git.journal.entries import parse
from lume_git.journal.find_losses import find_losses, still_lost

NARROW = "| Item | Due |\n| ---- | --- |\n| Lime | May |\n"
WIDE = "| Item        | Due  |\n|-------------|------|\n| Lime        | May  |\n"


def missing(old, new, mode="lines"):
    losses = find_losses({"": parse(old)}, {"": parse(new)}, mode)
    return [loss.missing for loss in losses]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [("- ran\n- ok\n- ran\n", "- ran\n- ok\n", "- ran"), ("- [x] a\n", "- [ ] a\n", "- [x] a")],
)
def test_a_repeated_line_and_a_tick_can_be_lost(old, new, line):
    assert missing(old, new) == [(line,)]


@pytest.mark.parametrize("other", ["Check", "Noon"])
def test_a_line_does_not_survive_in_an_entry_that_had_it_all_along(other):
    old = f"## Check\n- Backup ran\n- Disk is fine\n## {other}\n- Backup ran\n- Fan is loud\n"
    new = old.replace("- Backup ran\n", "", 1)
    assert missing(old, new) == missing(old, new + "- More\n") == [("- Backup ran",)]
    assert missing(old, new + "- Backup ran\n") == []


def test_a_new_heading_may_split_off_the_repeat_of_an_entry():
    old = "## Check\n- Met the vendor\n- Disk is fine\n## Check\n- Disk is fine\n"
    assert missing(old, old.replace("vendor\n", "vendor\n## Check\n")) == []


def test_loose_lines_may_get_a_heading():
    assert missing("- Backup ran\n- Fine\n", "## Check\n- Backup ran\n- Quiet\n- Fine\n") == []


@pytest.mark.parametrize("heading", ["", "## Check\n", "## Evening\n"])
@pytest.mark.parametrize("line", ["- More\n", "- Backup ran\n", "- Backup ran again\n"])
def test_a_line_is_back_only_in_its_own_entry(heading, line):
    old = "## Check\n- Backup ran\n- Disk is fine\n## Noon\n- Backup ran\n- Fan is loud\n"
    new = old.replace("- Backup ran\n", "", 1)
    losses = find_losses({"": parse(old)}, {"": parse(new)}, "lines")
    later = new + heading + line
    assert list(still_lost(losses, {"": parse(later)}).values()) == [("- Backup ran",)]
    mended = later.replace("fine\n", "fine\n- Backup ran\n")
    assert not any(still_lost(losses, {"": parse(mended)}).values())


@pytest.mark.parametrize("mode", ["lines", "entries"])
@pytest.mark.parametrize("new", [WIDE, NARROW.replace(" ", ""), WIDE + "| Scaffolding | June |\n"])
def test_a_table_may_be_padded_again(new, mode):
    other = f"## Ordered\n{WIDE}\n"
    assert missing(f"{other}## To order\n{NARROW}", f"{other}## To order\n{new}", mode) == []


def test_a_padded_table_still_loses_a_cell():
    assert missing(NARROW, WIDE.replace("May ", "")) == [("| Lime | May |",)]


def test_a_paragraph_may_be_wrapped_anew():
    old = "## Wall\nThe east wall needs lime\nand two days of sun.\n"
    assert missing(old, "## Wall\nThe east wall needs\nlime and two days\nof sun.\n") == []


MARKERS = [
    ("<!-- dreaming:start -->", "<!-- dreaming:end -->"),
    ("%% PUBLISHER: start\n```query\nLIST\n```\n%%", "%% PUBLISHER: end %%"),
]


@pytest.mark.parametrize("mode", ["lines", "entries"])
@pytest.mark.parametrize("inside", ["- {}\n", "## {}\n- One row.\n"])
@pytest.mark.parametrize(("start", "end"), MARKERS)
def test_another_tool_may_refresh_its_block_and_nothing_beside_it(start, end, inside, mode):
    def day(word, own="- Mortar\n"):
        return f"## Work\n{own}{start}\n{inside.format(word)}{end}\n\n## Evening\nQuiet.\n"

    assert missing(day("Mortar"), day("Tiles"), mode) == []
    assert missing(day("Mortar"), day("Tiles", own=""), mode) == [("- Mortar",)]


def test_a_block_that_goes_with_its_markers_is_lost():
    block = "<!-- toc:start -->\n- Mortar\n<!-- toc:end -->\n"
    assert missing(f"- Mine\n{block}", "- Mine\n") == [tuple(block.splitlines())]


def test_markers_in_a_written_entry_free_none_of_it():
    entry = "## 09:00 — Toc\n<!-- lume id=1 -->\n\n<!-- toc:start -->\n{}\n<!-- toc:end -->\n"
    assert missing(entry.format("Mine."), entry.format("Other.")) == [("Mine.",)]
