"""In a memory that several people write, each has their own NOW.md."""

import re
from pathlib import Path

import pytest
from scratch import Scratch, converge

pytestmark = pytest.mark.long


def keep(clone, text):
    """Do as the habits say. Gives the file."""
    file = Path(re.search(r"Keep (.+?) current", clone.wake())[1])
    Scratch(file.parent).put(file.name, text)
    return file


def in_hand(clone, *flags):
    sections = clone.lume("boot", "--json", *flags).json["sections"]
    return [one["text"].partition("\n")[2] for one in sections if one["kind"] == "now"]


def test_each_has_their_own_and_a_line_of_the_others(team, teammate):
    ben = teammate("Ben Ode")
    keep(team, "# Now\n\nThe voucher bug.\n")
    file = keep(ben, "# Now\n\n- The search spike.\n- " + "Then more. " * 100)
    for clone in (team, ben, team):
        clone.lume("sync")
    own, others = in_hand(team)
    assert "voucher bug" in own and "spike" not in own
    assert others.startswith("- ben-ode: - The search spike.") and len(others) < 350
    assert in_hand(ben)[1].startswith("- ana: The voucher bug. (memory/people/ana/NOW.md, changed")
    assert str(file) in ben.lume("boot").out and in_hand(team, "--shared") == []


def test_a_common_file_from_before_is_its_last_authors(team, teammate):
    team.put(".lume/memory/NOW.md", "The voucher bug.\n")
    team.lume("sync")
    assert in_hand(team) == ["The voucher bug."]
    [line] = in_hand(teammate("Ben"))
    assert line.startswith("- ana: The voucher bug.")
    keep(team, "The refund bug.\n")
    assert in_hand(team) == ["The refund bug."]


@pytest.mark.parametrize("address", ["test@example.com", "ben@example.com"])
def test_a_memory_in_a_repo_of_its_own_goes_by_its_authors(pair, address):
    ana, ben = pair
    ben.git("config", "user.name", "Ben")
    ben.git("config", "user.email", address)
    for clone in pair:
        clone.lume("connect", "claude-code")
        converge(ana, ben)
    is_one_person = address == "test@example.com"
    file = keep(ben, "The search spike.\n")
    assert file == ben / ("memory/NOW.md" if is_one_person else "memory/people/ben/NOW.md")
    converge(ben, ana)
    assert in_hand(ana)[0].startswith("The search" if is_one_person else "- ben: The search")


def test_committed_instructions_name_nobody(team):
    team.lume("connect", "agents-md")
    assert "people/NAME/NOW.md" in team.read("AGENTS.md")
