from datetime import time

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lume_git.journal.compose import compose
from lume_git.journal.copies import with_entries
from lume_git.journal.entries import parse, parse_log
from lume_git.journal.find_losses import find_losses
from lume_git.journal.holdings import Holdings
from lume_git.journal.layouts import shard_name
from lume_git.journal.markers import format_marker, parse_marker
from lume_git.journal.merge import merge
from lume_git.journal.place import append, lettered
from lume_git.journal.put_back import put_back
from lume_git.text.encoding import decode, encode

PIECES = [
    *("## 09:15 — Standup", "## 09:15b — Standup", "## Notes", "## ", "# Title", "### Deeper"),
    *(
        "```",
        "```py",
        "````",
        "~~~",
        "   ```",
        "---",
        "key: value",
        "",
        "  ",
        "\r",
        "text",
        "- [ ] a",
    ),
    *(
        "<!-- lume id=abc session=s -->",
        "<<<<<<< HEAD",
        "=======",
        "日本語",
        "\udcc4\udce3",
        "\ufeff",
    ),
]
texts = st.builds(
    lambda lines, ending: "\n".join(lines) + ending,
    st.lists(st.sampled_from(PIECES), max_size=14),
    st.sampled_from(["", "\n", "\r\n"]),
)


@given(st.one_of(st.binary(), texts.map(encode)))
def test_parsing_keeps_every_byte(data):
    assert encode(parse(decode(data)).text) == data
    assert encode(parse_log(decode(data)).text) == data


@given(texts, texts, st.sampled_from(["entries", "lines"]))
@example("\nd", "\r-", "entries")  # These five were found by fuzzing with atheris.
@example("---\na: b\n\n\r", "---\n1 ", "entries")
@example("", "---\n---\n\ufeff", "entries")
@example("q\n```\n", "## \n```\n\n", "entries")
@example("```\n## q\n## \nq\n", "## e\nx\n````\n", "entries")
def test_adding_entries_loses_nothing_and_is_idempotent(first, second, mode):
    target, incoming = parse(first), parse(second)
    merged = with_entries("day.md", first, incoming.guarded, mode)
    assert find_losses({"a": target, "b": incoming}, {"a": parse(merged)}, mode) == []
    assert with_entries("day.md", merged, incoming.guarded, mode) == merged


@given(texts, texts, texts)
def test_a_merge_of_any_two_appends_loses_nothing(base, first, second):
    base, first, second = ({"day.md": parse(base + more)} for more in ("", first, second))
    merged = merge(base, first, second)
    assert find_losses(first, merged, "lines") == find_losses(second, merged, "lines") == []


@given(texts, texts, st.sampled_from(["entries", "lines"]))
def test_whatever_replaced_a_text_both_stand_once_it_is_put_back(old, new, mode):
    old, new = {"day.md": parse(old)}, {"day.md": parse(new)}
    mended = new
    for _ in range(2):  # A line that two entries share may hide the loss of one at first.
        losses = find_losses(old, mended, mode)
        mended = put_back(losses, mode) if losses else mended
    assert find_losses(old, mended, mode) == find_losses(new, mended, "lines") == []


@given(texts, texts, texts)
def test_given_text_stays_one_entry_whatever_stands_around_it(before, body, after):
    first, last = compose("10:00 — A", {"id": "1"}, body), compose("10:01 — B", {"id": "2"}, after)
    entries = parse(append(before, [first, last])).entries
    assert [entry.content for entry in entries[-2:]] == [first.content, last.content]
    assert parse(first.text + "\n## Hand\n\n```\ncode\n```\n").entries[-1].heading == "Hand"


@given(st.text(min_size=1), st.text(min_size=1))
def test_any_session_id_fits_a_marker_and_gets_a_file_name_of_its_own(one, other):
    assert parse_marker(format_marker({"session": one})) == {"session": one}
    assert "--" not in format_marker({"session": one})[4:-3]
    assert (shard_name(one).lower() == shard_name(other).lower()) == (one == other)
    assert "/" not in shard_name(one) and shard_name(one)[0] != "."


@pytest.mark.parametrize(
    ("heading", "clock", "title"),
    [
        ("Deploy notes", None, "Deploy notes"),
        ("Heartbeat ~04:09 UTC", time(4, 9), "Heartbeat ~04:09 UTC"),
        ("09:15 UTC — Title", time(9, 15), "Title"),
        ("Title (09:15)", time(9, 15), "Title (09:15)"),
        ("09:15b — Title", time(9, 15), "Title"),
        ("09:15 - Title", time(9, 15), "Title"),
        ("[09:15] Title", time(9, 15), "Title"),
        ("09:15-10:40 Title", time(9, 15), "Title"),
        ("2026-02-03 09:15 Title", time(9, 15), "Title"),
        ("9:15 PM — Title", time(21, 15), "Title"),
        ("12:05 am — Title", time(0, 5), "Title"),
        ("Port 127.0.0.1:8080", None, "Port 127.0.0.1:8080"),
    ],
)
def test_real_headings(heading, clock, title):
    (entry,) = parse(f"## {heading}\nbody\n").entries
    assert (entry.time, entry.title) == (clock, title)


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        ("## A\n```\n## quoted\n```\n## B\n", ["A", "B"]),
        ("## A\n```\nnever closed\n## B\n", ["A", "B"]),
        ("## A\n````\n```\n## quoted\n````\n## B", ["A", "B"]),
        ("## A\n```inline``` code\n## B\n```\nx\n```\n", ["A", "B"]),
        ("\ufeff## A\r\n### deeper\r\nliteral \\n## not\r\n", ["A"]),
        ("---\nprose between rules\n---\n## A\n", ["", "A"]),
        ("---\ntags: [a]\n---\n## A\n", ["A"]),
        ("---\n## A\n---\n", ["", "A"]),
        ("", []),
    ],
)
def test_what_opens_an_entry(text, headings):
    assert [entry.heading for entry in parse(text).entries] == headings


def test_entries_of_one_minute_get_letters_and_none_is_renamed():
    incoming = [compose(f"14:05 — N{n}", {"id": str(n)}, "x") for n in range(28)]
    first = "## 14:05 — First\nx\n"
    merged = parse(append(first, lettered(parse(first).entries, incoming)))
    times = [entry.heading.split()[0] for entry in merged.entries]
    assert times[:3] + times[-3:] == ["14:05", "14:05b", "14:05c", "14:05aa", "14:05ab", "14:05ac"]
    assert all(Holdings([merged]).holds(entry) for entry in incoming)
