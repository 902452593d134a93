"""The pure merge of a day: exact counts, either order of the sides, and merging again."""

from collections import Counter
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lume_git.journal.copies import merge_copies, without_copies
from lume_git.journal.entries import CHECKPOINT_END, CHECKPOINT_START, parse
from lume_git.journal.find_losses import find_losses, still_lost
from lume_git.journal.gate import Gate
from lume_git.journal.merge import merge
from lume_git.journal.one_file import Fork, merge_one_file, noted_copies
from lume_git.journal.put_back import put_back
from lume_git.journal.splits import split_alike
from lume_git.journal.waivers import WaivedText, Waiver

DAY, RAW = "memory/2026-04-11.md", "memory/archive/raw/2026-04-11.md"
SHARD, ARCHIVED = "memory/shards/2026-04-11/one.md", "memory/archive/2026-04-11.md"
TRIP = "memory/2026-04-11-trip.md"
CHECKPOINT = f"{CHECKPOINT_START}\nA short day.\n{CHECKPOINT_END}\n"
BEAT = "## Heartbeat\n- nothing\n\n"
CODE = "```sh\n{}\n```\n"


def files(texts):
    texts = {DAY: texts} if isinstance(texts, str) else texts
    return {path: parse(text) for path, text in texts.items()}


def merged(base, first, second):
    result = {path: file.text for path, file in merge(*map(files, (base, first, second))).items()}
    return result[DAY] if list(result) == [DAY] else result


@pytest.mark.parametrize(
    ("base", "first", "second"),
    [
        ("## Doses\n- took 1 pill\n- walked\n", "- ate\n", "- took 1 pill\n"),
        ("## Run\n" + CODE.format("make"), CODE.format("ls"), CODE.format("rm -r build")),
        ("## Jobs\n", "### Pump\n- all green\n", "### Fan\n- all green\n"),
        ("## Log\n- start\n", "- Line 1\n", "- Line 12\n"),
        ("# Day\n- a\n", "- b\n", "- a\n"),
        (f"{BEAT}## Mid\nm\n\n", "## Other\nx\n\n", BEAT),
        (BEAT, "## Other\nx\n\n", BEAT + BEAT),
        (
            "# Week\n\n",
            "## Day\n<!-- lume hash=1 -->\nRain.\n\n",
            "## Day\n<!-- lume hash=2 -->\nRain.\n",
        ),
        (BEAT, "## Heartbeat\n- nothing\n- rain\n\n", "## Heartbeat\n- nothing\n- wind\n"),
        ("# Day\n\n", "## Check\n- pump\n- all green\n\n", "## Check\n- fan\n- all green\n"),
    ],
)
def test_two_appends_stay_whole_even_if_they_repeat_other_lines(base, first, second):
    assert merged(base, base + first, base + second).rstrip() == (base + first + second).rstrip()


@pytest.mark.parametrize(
    ("base", "first", "second", "result"),
    [
        ("- [ ] a|- [ ] b", "- [ ] a|- [x] b", "- [ ] a|- [ ] b|- c", "- [ ] a|- [x] b|- c"),
        ("- [ ] a", "- up|- [x] a", "- [x] a|- down", "- up|- [x] a|- down"),
        ("- [ ] pay", "- [x] pay", "- [ ] pay the ferry", "- [x] pay the ferry"),
        ("- pay", "- pay the ferry", "- pay the ferry today", "- pay the ferry today"),
        ("- a|- old|- z", "- a|- new|- z", "- a|- old|- z|- more", "- a|- new|- z|- more"),
        ("- a|- old", "- a|- old|- more", "- a|- new", "- a|- new|- more"),
        ("- a|- b", "- a", "- a|- b|- c", "- a|- c"),
        ("- a|- b|- c", "- c|- a|- b", "- a|- b|- c", "- c|- a|- b"),
        ("- a|- [ ] b", "- a|## New|- [ ] b", "- a|- [x] b", "- a|## New|- [x] b"),
        ("- a", "- a|- back|- mine", "- a|- back", "- a|- back|- mine"),
        ("/ a / b /", "/ a   / b /", "/ a / b /|/ c / d /", "/ a   / b /|/ c / d /"),
    ],
    ids=[
        *("a tick beside an append", "a box ticked twice", "a tick and a longer line"),
        *("a longer line beats its beginning", "a rewording", "a rewording of the last line"),
        *("a removal", "a new order", "a heading in the middle", "one line by two roads"),
        "new spacing",
    ],
)
def test_edits_of_one_entry(base, first, second, result):
    base, first, second, result = (
        f"## Tasks\n{text}\n".replace("|", "\n") for text in (base, first, second, result)
    )
    assert merged(base, first, second) == merged(base, second, first) == result


def test_a_line_that_grew_in_two_ways_stands_in_both():
    assert merged("- pay\n", "- pay Ann\n", "- pay Bo\n") == "- pay Ann\n- pay Bo\n"


def test_lines_that_come_back_under_a_title_are_copies_all_the_same():
    result = merged("- c\n", "- new\n- a\n- b\n- c\n", "# Day\n- a\n- b\n- c\n")
    assert sorted(result.splitlines()) == ["# Day", "- a", "- b", "- c", "- new"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("base", "edited", "returned"),
    [
        ("\n## Log\na\n", "- new\n\n## Log\na\n", "## Notes\n<!-- lume filed=heading -->\n- new\n"),
        ("## Log\na\n", "## Log\n- new\n", "## Log\n<!-- lume restored=0123abcd -->\n- new\n"),
    ],
)
def test_an_edit_that_the_other_side_got_back_as_an_entry_stands_once(
    base, edited, returned, order
):
    assert merged(base, *[edited, f"{base}\n{returned}"][::order]).split() == edited.split()


@pytest.mark.parametrize(
    ("base", "first", "second", "result"),
    [
        ("3 open|Lime", "4 open|Lime", "5 open|Sand", "4 open|Lime"),
        ("3 open", "3 open", "5 open", "5 open"),
        ("Lime", "Lime|Sand", "Lime|Tiles", "Lime|Sand|Tiles"),
    ],
    ids=["both refresh it", "one refreshes it", "both only add"],
)
@pytest.mark.parametrize("inside", ["", "## Open\n"])
def test_a_tools_block_holds_one_refresh(base, first, second, result, inside):
    def day(block, own=""):
        rows = block.replace("|", "\n")
        return f"## Work\n- a\n{own}<!-- toc:start -->\n{inside}{rows}\n<!-- toc:end -->\n"

    assert merged(day(base), day(first), day(second, "- b\n")) == day(result, "- b\n")


def test_blocks_that_both_sides_began_keep_their_markers():
    first, second = (f"<!-- toc:start -->\n{row}\n<!-- toc:end -->\n" for row in ("Lime", "Sand"))
    assert merged("- a\n", f"- a\n{first}", f"- a\n{second}") == f"- a\n{first}{second}"


def test_markers_in_a_written_entry_give_neither_side_the_last_word():
    entry = "## 09:00 — Toc\n<!-- lume id=1 -->\n\n<!-- toc:start -->\n{}\n<!-- toc:end -->\n"
    assert merged(*map(entry.format, ("Old", "Lime", "Sand"))) == entry.format("Lime\nSand")


def test_a_table_that_both_sides_padded_again_keeps_one_border():
    base, first, second = (f"|a|b|\n|:{'-' * width}|{'-' * width}:|\n" for width in (1, 2, 9))
    assert merged(base, f"{first}|c|d|\n", f"{second}|e|f|\n") == f"{first}|c|d|\n|e|f|\n"


@pytest.mark.parametrize("mode", ["lines", "entries"])
def test_an_entry_written_over_its_namesakes_is_no_edit_of_the_first(mode):
    pump, valve, fan = (f"## Check\n- {part}\n- All green.\n" for part in ("pump", "valve", "fan"))
    mended = put_back(find_losses(files(f"{pump}\n{valve}"), files(fan), mode), mode)
    assert entries_of(mended) == entries_of(files(pump + valve + fan))


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("other_body", ["", "- agreed\n", "- rain\n"])
def test_of_two_entries_with_one_id_an_edit_goes_to_the_one_with_its_lines(other_body, order):
    head = "## 09:00 — Ferry\n<!-- lume id=53b4a03fbf98 -->\n\n"
    old, ticked = (f"{head}- agreed\n- [{box}] pay\n" for box in " x")
    both = f"{head}{other_body}\n{old}"
    assert merged({}, *(both, ticked)[::order]).count(" pay\n") == 1
    mended = put_back(find_losses(files(ticked), files(both), "lines"), "lines")
    assert mended[DAY].text == both.replace("[ ]", "[x]")


def test_two_files_begun_apart_share_their_title():
    assert merged({}, "# Day\n- a\n", "# Day\n- b\n") == "# Day\n- a\n- b\n"


def test_front_matter_merges_by_key_and_loses_no_value():
    base, first, second = (
        f"---\n{keys}---\n- a\n" for keys in ("", "k: 1\nx: 1\n", "k: 2\ny: 1\n")
    )
    result = merged(base, first, second)
    assert result.startswith("---\nk: 1\nx: 1\ny: 1\n---\n- a\n") and result.endswith("\nk: 2\n")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("old", "moved", "result"),
    [
        (DAY, {DAY: CHECKPOINT, RAW: "{old}"}, {DAY: CHECKPOINT + "{new}", RAW: "{edit}"}),
        (DAY, {ARCHIVED: "{old}"}, {ARCHIVED: "{edit}\n{new}"}),
        (SHARD, {DAY: "{old}"}, {DAY: "{edit}", SHARD: "{new}"}),
    ],
    ids=["compressed", "archived", "folded"],
)
def test_an_edit_follows_its_entry_to_another_file(old, moved, result, order):
    parts = {"old": "## A\n- [ ] a\n", "edit": "## A\n- [x] a\n- b\n", "new": "## B\n- c\n"}
    moved, result = ({p: t.format(**parts) for p, t in one.items()} for one in (moved, result))
    sides = (moved, {old: f"{parts['edit']}\n{parts['new']}"})[::order]
    assert merged({old: parts["old"]}, *sides) == result


def test_a_merge_of_one_file_and_then_of_the_copies_leaves_one_entry():
    old, edit = "## A\n- [ ] a\n- b\n", "## A\n- [x] a\n- b\n- c\n"
    day = merge_one_file(DAY, [files(old), files(CHECKPOINT), files(edit)])
    united = without_copies(files({DAY: day, RAW: old}), "lines")
    assert {path: file.text for path, file in united.items()} == {DAY: CHECKPOINT, RAW: edit}


def test_a_copy_that_two_entries_without_headings_make_up_doubles_neither():
    filed = "\n## Notes\n<!-- lume filed=heading -->\n\n- late\n"
    both = files(
        {RAW: f"- a\n- b\n\n## B\n- d\n{filed}", DAY: f"{CHECKPOINT}- late\n- a\n- b\n- c\n"}
    )
    text = "".join(file.text for file in without_copies(both, "lines").values())
    assert [text.count(f"- {word}\n") for word in ("a", "b", "c", "d", "late")] == [1] * 5


def without_the_mistake(above, below, copy):
    """The day after a person has struck out its mistake, and what the gate leaves of `copy`."""
    old, edited = (files(f"{above}{line}\n{below}") for line in ("- a mistake", "Struck out."))
    [loss] = find_losses(old, edited, "lines")
    waiver = Waiver(datetime(2026, 4, 11), "me", "not so", go=(WaivedText.of("day", loss),))
    gate = Gate([waiver], lambda _: edited, seen=())
    return edited, gate.without_waived_lines("day", files(copy), old, old)[DAY]


@pytest.mark.parametrize("head", ["", "## Notes\n<!-- lume filed=heading -->\n\n", "## Notes\n"])
def test_a_waived_first_line_goes_from_a_copy_that_has_changed_since(head):
    _, rest = without_the_mistake(head, "- [ ] pay\n", f"{head}- a mistake\n- [x] pay\n")
    assert rest.text == f"{head}- [x] pay\n"


@pytest.mark.parametrize("base", ["", "- start\n"])
def test_the_lines_below_a_waived_one_stand_once_though_the_base_lacks_them(base):
    edited, rest = without_the_mistake(base, "- pay\n", f"{base}- mine\n- a mistake\n- pay\n")
    for sides in (({DAY: rest}, edited), (edited, {DAY: rest})):
        lines = merge(files(base), *sides)[DAY].text.splitlines()
        assert sorted(lines) == sorted([*base.splitlines(), "- mine", "- pay", "Struck out."])


@pytest.mark.parametrize(
    "texts",
    [
        {DAY: BEAT, TRIP: BEAT},
        {DAY: CHECKPOINT, RAW: BEAT, TRIP: BEAT},
        {DAY: CHECKPOINT + BEAT, RAW: BEAT},
        {DAY: f"{CHECKPOINT}## Heartbeat\n- nothing\n- rain\n", RAW: BEAT},
        {DAY: f"{CHECKPOINT}- nothing\n", RAW: "# Day\n- nothing\n"},
    ],
)
def test_a_report_that_repeats_one_in_another_file_is_no_copy(texts):
    both = files(texts)
    assert without_copies(both, "lines") == both


@pytest.mark.parametrize("top", ["", CHECKPOINT])
def test_a_stale_day_file_joins_the_compressed_text(top):
    old, stale = "# Day\n- z\n\n## A\n- [ ] a\n", "# Day\n- z\n\n## A\n- [x] a\n- b\n"
    united = without_copies(files({DAY: top + stale, RAW: old}), "lines")
    assert {path: file.text for path, file in united.items()} == {DAY: top, RAW: stale}


@pytest.mark.parametrize("late", ["", "## Late\n- note\n\n"])
def test_a_stale_text_below_the_checkpoint_is_known_by_its_first_two_headings(late):
    old = "## A\n- a\n\n## B\n- b\n"
    united = without_copies(files({DAY: f"{CHECKPOINT}{late}{old}- c\n", RAW: old}), "lines")
    assert united[RAW].text == f"{old}- c\n"
    assert united[DAY].text.rstrip() == (CHECKPOINT + late).rstrip()


@pytest.mark.parametrize(
    "head", ["B\n<!-- lume id=bcd88f63399d -->", "B\n<!-- lume restored=66d656f -->", "13:20 — B"]
)
def test_so_is_one_entry_that_has_an_id_or_a_time_or_was_brought_back(head):
    entry = f"## {head}\n- b\n"
    raw = f"- z\n\n## A\n- a\n\n{entry}"
    united = without_copies(files({DAY: CHECKPOINT + entry, RAW: raw}), "lines")
    assert {path: file.text for path, file in united.items()} == {DAY: CHECKPOINT, RAW: raw}


def test_a_routine_report_beside_such_a_copy_stays():
    entry, beat = "## B\n<!-- lume id=bcd88f63399d -->\n- b\n", f"{BEAT.strip()}\n- a leak\n"
    raw = f"- z\n\n## Heartbeat\n<!-- lume restored=66d656f87c8f -->\n- nothing\n\n{entry}"
    united = without_copies(files({DAY: f"{CHECKPOINT}{entry}\n{BEAT}{beat}", RAW: raw}), "lines")
    assert united[RAW].text == raw and united[DAY].text == CHECKPOINT + BEAT + beat


def test_each_sides_lines_stay_below_its_own_title():
    assert merged("", "# Trip\n- a\n", "# Work\n- b\n") == "# Trip\n- a\n# Work\n- b\n"


def test_a_lost_heading_comes_back_below_a_new_title():
    losses = find_losses(files("## Part\n- a\n"), files("# Day\n\n- a\n"), "lines")
    assert put_back(losses, "lines")[DAY].text.split() == ["#", "Day", "##", "Part", "-", "a"]


def test_a_title_is_no_line_of_an_entry_that_has_lost_its_heading():
    result = merged("\n## Part\n- a\n", "# Day\n\n## Part\n- a\n", "# Day\n\n- a\n")
    assert result.split() == ["#", "Day", "-", "a"]


def test_a_lone_title_stays_at_the_top():
    titled = "# Day\n\n## Noon\n- b\n"
    for sides in (("- a\n", titled), (titled, "- a\n")):
        assert merged("", *sides).split() == ["#", "Day", "-", "a", "##", "Noon", "-", "b"]


@pytest.mark.parametrize(("top", "other_top"), [("# Day\n\n", ""), ("", "# Day\n")])
def test_a_heading_above_a_new_line_doubles_nothing_if_one_side_has_a_title(top, other_top):
    sides = split_alike({}, files(f"{top}## Part\n- a\n"), files(f"{other_top}- a\n"))
    for order in (sides, sides[::-1]):
        assert merge({}, *order)[DAY].text.split() == ["#", "Day", "##", "Part", "-", "a"]


def test_a_heading_above_a_line_that_was_ticked_stands_once():
    base = files("- [ ] a\n")
    sides = split_alike(base, files("- [ ] a\n- b\n"), files("\n## Part\n- [x] a\n"))
    for order in (sides, sides[::-1]):
        lines = merge(base, *order)[DAY].text.splitlines()
        assert sorted(filter(None, lines)) == ["## Part", "- [x] a", "- b"]


def test_a_new_line_below_an_old_one_stands_once_although_a_heading_has_moved_both():
    base = files("## A\n- a\n- b\n")
    sides = split_alike(
        base, files("## A\n- a\n- b\n- c\n"), files("## A\n- a\n\n## B\n- b\n- c\n")
    )
    for order in (sides, sides[::-1]):
        assert merge(base, *order)[DAY].text == "## A\n- a\n\n## B\n- b\n- c\n"


def test_a_heading_that_both_sides_put_in_other_places_stands_once():
    base = files("## A\n- a\n- b\n")
    sides = (files("## A\n- a\n## N\n- b\n- c\n- d\n"), files("## A\n- a\n- b\n- c\n## N\n- d\n"))
    text = merge(base, *split_alike(base, *sides))[DAY].text
    assert [text.count(line) for line in ("## N", "- b", "- d")] == [1, 1, 1]


def test_lost_lines_are_back_although_lumes_title_above_them_has_gone_since():
    title = "# 2026-04-11 (Saturday)"
    losses = find_losses(files(f"{title}\n- a\n- b\n"), files("- a\n"), "lines")
    assert [*still_lost(losses, files("- a\n")).values()] == [(title, "- b")]
    assert [*still_lost(losses, files("- a\n- b\n")).values()] == [()]


def test_a_noted_copy_that_holds_a_stale_day_doubles_none_of_it():
    base = files({DAY: f"{CHECKPOINT}- c\n", RAW: "- a\n- b\n"})
    head = "## Notes\n<!-- lume filed=heading -->\n"
    copy = f"{CHECKPOINT}{head}<!-- lume restored=copy:abc:1 -->\n- a\n- b\n- c\n"
    pulled = files({DAY: copy, RAW: f"- a\n- b\n\n{head}- c\n"})
    text = "".join(file.text for file in merge_copies(base, pulled, DAY, "abc", "lines").values())
    assert [text.count(f"- {line}\n") for line in "abc"] == [1, 1, 1]


def test_copies_from_two_pulls_both_join_their_entries():
    text = "## A\n{}- a\n{}\n## B\n{}- b\n{}"
    one, two = (f"<!-- lume restored=copy:{commit}:1 -->\n" for commit in ("abc", "def"))
    copies, old = text.format(one, "- c\n", two, "- d\n"), text.format("", "", "", "")
    united = without_copies(files({DAY: CHECKPOINT + copies, RAW: old}), "lines")
    assert united[DAY].text == CHECKPOINT
    assert united[RAW].text == text.format("", "- c\n", "", "- d\n")


@pytest.mark.parametrize(
    "other",
    [
        "## Deploy\n- host beta\nmake build\nmake install\n",
        "## Deploy\nmake build\nmake install\n- took a day\n",
        "## Deploy\n```\nmake build\nmake install\n```\n",
    ],
)
def test_a_report_that_only_shares_lines_with_a_cut_one_stays_whole(other):
    cut = files("## Deploy\nmake build\n\n## Then\nmake install\n- took an hour\n")
    assert split_alike({}, cut, files(other))[1][DAY].text == other


def test_a_copy_of_nothing_stays_in_its_place():
    text = "## A\n- a\n\n## B\n{}- b\n\n## C\n- c\n"
    noted = files(text.format("<!-- lume restored=copy -->\n"))
    assert without_copies(noted, "lines")[DAY].text == text.format("")


def test_a_copy_that_still_waits_excuses_no_loss():
    copy = f"{CHECKPOINT}## B\n<!-- lume restored=copy -->\n- all quiet\n- b\n"
    raw = "## A\n{}- a\n\n## B\n- all quiet\n"
    old, new = (files({DAY: copy, RAW: raw.format(line)}) for line in ("- all quiet\n", ""))
    assert [loss.missing for loss in find_losses(old, new, "lines")] == [("- all quiet",)]


# A day is a list of entries, and an entry is a list of its heading and lines. Every line that a
# side adds is new, but headings repeat, and so does the line that closes a heartbeat.
HEADINGS = st.sampled_from(["## Heartbeat", "## Heartbeat", "## Notes", "## 09:00 — Standup"])


@st.composite
def edited(draw, day, name, kinds):
    day = [list(entry) for entry in day]
    for number in range(draw(st.integers(0, 5))):
        line = f"- {draw(st.sampled_from(['', '[ ] ']))}{name} {number}."
        kind = draw(st.sampled_from(kinds)) if day else "entry"
        if kind == "entry":
            closing = draw(st.sampled_from([[], ["- all quiet"]]))
            day.insert(draw(st.integers(0, len(day))), [draw(HEADINGS), line, *closing])
            continue
        entry = draw(st.sampled_from(day))
        place = draw(st.integers(1, len(entry) - 1))
        if kind == "tick":
            entry[place] = entry[place].replace("[ ]", "[x]")
        elif kind == "split":
            day.insert(day.index(entry) + 1, [f"## Part {name} {number}", *entry[place:]])
            entry[place:] = [line]
        else:
            entry.insert(place if kind == "insert" else len(entry), line)
    return day


@st.composite
def three_days(draw, *more_kinds):
    base = draw(edited([], "base", ["entry", "entry", "append"]))
    kinds = ["entry", "append", "insert", "tick", *more_kinds]
    return base, draw(edited(base, "first", kinds)), draw(edited(base, "second", kinds))


def written(day, is_compressed=False):
    text = "\n".join("".join(f"{line}\n" for line in entry) for entry in day)
    return files({DAY: CHECKPOINT, RAW: text} if is_compressed else text)


def counts(day):
    return Counter(line.replace("[x]", "[ ]") for entry in day for line in entry)


def entries_of(version):
    return [entry.lines for file in version.values() for entry in file.entries]


@settings(max_examples=600)
@given(three_days(), st.booleans(), st.booleans())
def test_every_line_stands_exactly_as_often_as_it_was_written(days, first_packs, second_packs):
    base, first, second = days
    sides = written(first, first_packs), written(second, second_packs)
    result = merge(written(base), *sides)
    day = entries_of(result)
    assert counts(day) == counts(first) + counts(second) - counts(base)
    ticked = {line for entry in first + second for line in entry if "[x]" in line}
    assert {line for entry in day for line in entry if "[x]" in line} == ticked
    for entry in first + second:  # No entry is split.
        assert any(counts([entry]) <= counts([whole]) for whole in day)
    assert all(find_losses(side, result, "lines") == [] for side in sides)


@settings(max_examples=300)
@given(three_days(), st.booleans())
def test_the_order_of_the_sides_decides_only_whose_additions_come_first(days, is_compressed):
    base, first, second = written(days[0]), written(days[1], is_compressed), written(days[2])
    one, other = (
        {path: sorted(sorted(e.lines) for e in file.entries) for path, file in result.items()}
        for result in (merge(base, first, second), merge(base, second, first))
    )
    assert one == other


@settings(max_examples=300)
@given(three_days(), st.booleans())
def test_merging_again_changes_nothing(days, is_compressed):
    base, first, second = written(days[0]), written(days[1], is_compressed), written(days[2])
    result = merge(base, first, second)
    for again in (first, second, base, result):
        texts = {path: file.text for path, file in merge(base, result, again).items()}
        assert texts == {path: file.text for path, file in result.items()}


@settings(max_examples=600)
@given(three_days(), st.data())
def test_text_that_both_sides_added_stands_once_although_one_has_cut_it(days, data):
    base, added = days[0], days[1]
    cut, known = [], counts(base)
    for entry in added:
        cut.append([entry[0]])
        for number, line in enumerate(entry[1:]):
            if line.endswith(".") and not counts([[line]]) <= known and data.draw(st.booleans()):
                cut.append([f"## Part {len(cut)} {number}"])
            cut[-1].append(line)
    sides = (written(added), written(cut))[:: data.draw(st.sampled_from([1, -1]))]
    result = merge(written(base), *split_alike(written(base), *sides))
    lines = counts(entries_of(result))
    assert {n for line, n in lines.items() if line.endswith(".")} <= {1}
    assert lines.keys() == counts(cut).keys()
    assert all(find_losses(side, result, "lines") == [] for side in sides)


@settings(max_examples=600)
@given(three_days("split"), st.sampled_from([1, -1]))
def test_a_merge_of_one_file_is_finished_with_the_lines_of_the_whole_merge(days, order):
    base, packed, edit = written(days[0]), written(days[1], True), written(days[2])
    sides = (packed, edit)[::order]
    pulled = {**packed, DAY: parse(merge_one_file(DAY, [base, *sides], Fork("abc", base[DAY])))}
    finished = pulled
    for path, commit in noted_copies(pulled):
        assert commit == "abc"
        finished = merge_copies(base, finished, path, commit, "lines")

    def lines_of(version):
        return sorted(line for entry in entries_of(version) for line in entry if line[-1] == ".")

    assert lines_of(finished) == lines_of(merge(base, *sides))
    assert find_losses(pulled, finished, "lines") == []
    assert not any("restored" in file.text for file in finished.values())


@settings(max_examples=300)
@given(three_days(), st.sampled_from(["lines", "entries"]))
def test_a_stale_copy_is_mended_with_each_line_once(days, mode):
    base, committed, stale = days
    old, new = written(committed), written(stale)
    losses = find_losses(old, new, mode)
    mended = put_back(losses, mode) if losses else new
    assert find_losses(old, mended, mode) == []
    own = counts(entries_of(mended)).items()
    wanted = {line for line in counts(committed + stale) if line.endswith(".")}
    if mode == "lines":
        assert {line: n for line, n in own if line.endswith(".")} == dict.fromkeys(wanted, 1)
    assert wanted <= dict(own).keys() and counts(base).keys() <= dict(own).keys()


@pytest.mark.parametrize("order", [1, -1])
def test_a_filed_line_stands_once_although_its_entry_has_grown(order):
    base = "- Tea\n\n## Lunch\n- Soup\n"
    filed = f"{base}\n## Notes\n<!-- lume filed=heading -->\n\n- Rain at noon\n- Call Bo\n"
    sides = (filed, base.replace("- Tea", "- Tea\n- Rain at noon"))[::order]
    text = merge(*({"day.md": parse(one)} for one in (base, *sides)))["day.md"].text
    assert {text.count(words) for words in ("Tea", "Rain", "Call Bo", "Soup")} == {1}
