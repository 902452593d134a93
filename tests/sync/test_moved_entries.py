"""One clone moves a day's entries to another file, while another edits them."""

import re

import pytest
from scratch import converge, join, set_clock

FILE, RAW = "memory/2026-04-11.md", "memory/archive/raw/2026-04-11.md"
TRIP = "memory/2026-04-11-trip.md"
INTRO = "# Day\n- awake\n\n"
DEPLOY = "## Deploy\n- shipped the billing service\n- [ ] tell finance\n- all quiet\n"
SPLIT = DEPLOY.replace("- [ ]", "\n## Todo\n- [x]")
GROWN = f"{DEPLOY}- ram is fine\n"
WAYS = {
    "sync": "true",
    "merge": "git pull --no-rebase --no-edit",
    "rebase": "git pull --rebase",
    "stash": "git stash && git pull --ff-only && git stash pop",
}


def lines_of(clone):
    texts = (clone.read(path) for path in (RAW, FILE, TRIP) if (clone / path).exists())
    rests = (text.rpartition("end-checkpoint -->")[2] for text in texts)
    return sorted(re.findall(r"(?m)^.+", "\n".join(rests)))


def sorted_lines(text):
    return sorted(filter(None, text.split("\n")))


def compress(clone):
    set_clock("2026-04-20T09:00")
    clone.lume("compress", "2026-04-11")


def move(clone):
    intro, heading, rest = clone.read(FILE).partition("## ")
    clone.commit({FILE: intro, TRIP: heading + rest})


def allow(clone, text):
    clone.put(FILE, text)
    clone.git("add", "-A")
    clone.lume("allow", "--reason", "not so")
    clone.commit()


def third_clone(first, tmp_path):
    clone = first.clone(tmp_path / "c")
    clone.git("remote", "set-url", "origin", first.git("remote", "get-url", "origin").out.strip())
    clone.lume("init")
    return clone


def reports(*bodies):
    return "\n".join(f"## Check\n- number {n}\n{body}" for n, body in enumerate(bodies))


def edit_and_pull(clone, text, way):
    clone.put(FILE, text) if way == "stash" else clone.commit({FILE: text})
    clone.run("sh", "-c", WAYS[way])


@pytest.fixture
def clones(workspace, tmp_path):
    workspace.commit({FILE: INTRO + DEPLOY})
    return join(workspace, tmp_path)


@pytest.mark.sweep
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("leave", [compress, move])
@pytest.mark.parametrize("edits", [(SPLIT, GROWN), (GROWN, SPLIT)], ids=["there", "here"])
def test_a_heading_inside_an_entry_doubles_no_line(clones, way, leave, edits):
    a, b = clones
    a.commit({FILE: INTRO + edits[0]})
    leave(a)
    a.lume("sync")
    edit_and_pull(b, INTRO + edits[1], way)
    converge(b, a)
    assert lines_of(a) == sorted_lines(f"{INTRO}{SPLIT}- ram is fine")
    assert not (a / "memory/waivers.jsonl").exists()
    a.lume("verify")


@pytest.mark.sweep
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("leave", [compress, move])
@pytest.mark.parametrize("report", [DEPLOY, GROWN], ids=["same", "longer"])
def test_a_new_report_stays_apart_from_a_moved_one_that_it_repeats(clones, way, leave, report):
    a, b = clones
    leave(a)
    a.lume("sync")
    edit_and_pull(b, f"{INTRO}{DEPLOY}\n{report}", way)
    converge(b, a)
    assert lines_of(a) == sorted_lines(INTRO + DEPLOY + report)


@pytest.mark.sweep
@pytest.mark.parametrize("way", ["sync", "merge", "rebase"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("edit", [("billing", "biling"), ("## Deploy", "## Release")])
def test_an_old_wording_does_not_come_back_with_a_copy(clones, way, order, edit):
    a, b = clones
    editor, appender = clones[::order]
    editor.put(FILE, INTRO + DEPLOY.replace(*edit))
    editor.git("add", "-A")
    editor.lume("allow", "--reason", "better", status=None)  # A typo needs none.
    editor.commit()
    appender.commit({FILE: INTRO + GROWN})
    compress(a)
    a.lume("sync")
    b.run("sh", "-c", WAYS[way])
    converge(b, a)
    assert lines_of(a) == sorted_lines(INTRO + GROWN.replace(*edit))
    a.lume("verify")


@pytest.mark.long
def test_another_clone_finishes_a_pull_that_plain_git_pushed(clones):
    a, b = clones
    compress(a)
    a.lume("sync")
    b.commit({FILE: INTRO + SPLIT})
    b.run("sh", "-c", f"{WAYS['rebase']} && git push")
    a.lume("sync")
    assert lines_of(a) == sorted_lines(INTRO + SPLIT)


@pytest.mark.long
def test_a_copy_keeps_a_line_that_the_other_side_lost_past_the_hooks(clones):
    a, b = clones
    a.put(FILE, INTRO)
    a.put(TRIP, DEPLOY.replace("- all quiet\n", ""))
    a.run("sh", "-c", "git add -A && git commit -nm move")
    b.commit({FILE: INTRO + GROWN})
    b.git("pull", "--no-rebase", "--no-edit", a.path, "main")
    b.lume("compress", "2026-04-11")
    assert [line for line in lines_of(b) if line[0] == "-"] == sorted(
        re.findall("- .*", INTRO + GROWN)
    )


@pytest.mark.long
def test_an_entry_that_a_cherry_pick_moves_stands_once(clones):
    a, b = clones
    move(a)
    b.commit({FILE: INTRO + GROWN})
    b.git("fetch", a.path, "main")
    b.git("cherry-pick", "FETCH_HEAD")
    b.lume("sync")
    assert lines_of(b) == sorted_lines(INTRO + GROWN)


@pytest.mark.long
def test_the_tick_of_a_waived_line_does_not_land_on_a_report_that_repeats_it(clones, tmp_path):
    a, b = clones
    c = third_clone(a, tmp_path)
    rest, repeat = (
        DEPLOY.replace("- [ ] tell finance\n", ""),
        "## Deploy\n- [ ] tell finance\n- b\n",
    )
    allow(a, INTRO + rest)
    b.commit({FILE: f"{INTRO}{DEPLOY}\n{repeat}"})
    c.commit({FILE: INTRO + DEPLOY.replace("[ ]", "[x]")})
    converge(a, b)
    converge(c, a)
    assert a.read(FILE) == f"{INTRO}{rest}\n{repeat}"


@pytest.mark.sweep
@pytest.mark.parametrize("way", ["sync", "merge", "reset"])
@pytest.mark.parametrize("is_compressed", [False, True])
def test_a_waiver_takes_a_repeated_line_from_one_report(workspace, tmp_path, way, is_compressed):
    line = "- ram is fine\n"
    workspace.commit({FILE: reports(line, "", line)})
    a, b = join(workspace, tmp_path)
    allow(a, reports("", "", line))
    a.lume("sync")
    b.commit({FILE: reports(line, line, line)})
    if is_compressed:
        compress(b)
    b.run("sh", "-c", WAYS.get(way, "git fetch && git reset --hard origin/main"))
    converge(b, a)
    assert a.read(RAW if (a / RAW).exists() else FILE) == reports("", line, line)


@pytest.mark.sweep
@pytest.mark.parametrize("way", ["merge", "rebase"])
@pytest.mark.parametrize("edit", [("[ ]", "[x]"), ("## Deploy", "## Release")])
def test_two_clones_pull_their_edits_of_one_compressed_entry(clones, tmp_path, way, edit):
    a, b = clones
    c = third_clone(a, tmp_path)
    compress(a)
    a.lume("sync")
    edit_and_pull(b, INTRO + GROWN, "merge")
    b.git("push")
    text = f"{INTRO}{DEPLOY.replace(*edit)}- disk is fine\n"
    allow(c, text) if "Release" in text else c.commit({FILE: text})
    c.run("sh", "-c", WAYS[way])
    converge(c, a)
    assert lines_of(a) == sorted_lines(f"{text}- ram is fine")


@pytest.mark.sweep
@pytest.mark.parametrize("way", ["merge", "rebase"])
@pytest.mark.parametrize("has_more", [False, True])
def test_allowed_edits_in_a_later_commit_follow_their_entries(workspace, tmp_path, way, has_more):
    workspace.commit({FILE: f"{INTRO}## Draft\n- a mistake\n\n{DEPLOY}"})
    a, b = join(workspace, tmp_path)
    compress(a)
    a.lume("sync")
    b.commit({FILE: b.read(FILE) + "- ram is fine\n"})
    wanted = INTRO + GROWN.replace("Deploy", "Release")
    allow(b, wanted)
    b.run("sh", "-c", WAYS[way])
    if has_more:
        a.write("Later")
        a.lume("sync")
    converge(b, a)
    assert lines_of(a) == sorted_lines(wanted)


@pytest.mark.long
def test_a_stash_finds_its_base_after_a_rebase(clones):
    a, b = clones
    compress(a)
    a.lume("sync")
    lunch = "\n## Lunch\n- soup\n"
    b.commit({FILE: INTRO + DEPLOY + lunch})
    b.put(FILE, INTRO + SPLIT + lunch)
    b.run("sh", "-c", "git stash && git pull --rebase && git stash pop")
    converge(b, a)
    assert lines_of(a) == sorted_lines(INTRO + SPLIT + lunch)


@pytest.mark.sweep
@pytest.mark.parametrize("way", ["sync", "merge", "rebase"])
def test_a_waived_line_stays_gone_although_it_has_moved_to_another_entry(clones, way, monkeypatch):
    a, b = clones
    rest = DEPLOY.replace("- all quiet\n", "")
    allow(a, INTRO + rest)
    a.lume("sync")
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-04-11T15:00:00Z")  # No other commit has it.
    edit_and_pull(b, f"# Day\n- awake\n- all quiet\n\n{rest}", way)
    converge(b, a)
    assert a.read(FILE) == INTRO + rest


@pytest.mark.sweep
@pytest.mark.parametrize("way", ["sync", "merge"])
@pytest.mark.parametrize("text", [INTRO + SPLIT, f"## Morning\n{INTRO}{DEPLOY}"])
def test_text_that_a_reset_brought_back_joins_the_copy_that_was_cut(workspace, tmp_path, way, text):
    a, b = join(workspace, tmp_path)
    a.commit({FILE: INTRO + DEPLOY})
    converge(a, b)
    a.commit({FILE: text})
    a.lume("sync")
    b.git("reset", "-q", "--hard", "HEAD~")
    b.lume("status", status=None)
    b.run("sh", "-c", WAYS[way])
    converge(b, a)
    assert [line for line in lines_of(a) if "restored=" not in line] == sorted_lines(text)


@pytest.mark.sweep
@pytest.mark.parametrize("way", ["sync", "merge", "rebase"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_redacted_line_goes_from_the_part_that_a_heading_cut_off(workspace, tmp_path, way, order):
    bank = "## 10:00 Bank\n- Marguerite has the spare key\n{}- Behind the painting\n- 4711\n"
    workspace.commit({FILE: bank.format("")})
    a, b = clones = join(workspace, tmp_path)
    a.lume("redact", "2026-04-11#10:00")
    rest = "- buy stamps\n- post it\n- rest\n\n## 12:00 Bus\n- 4711\n- was late\n- again\n"
    b.commit({FILE: bank.format("\n## Errands\n") + rest})
    pusher, puller = clones[::order]
    pusher.lume("sync")
    puller.run("sh", "-c", WAYS[way])
    converge(puller, pusher)
    text = a.read(FILE)
    assert [text.count(words) for words in ("key", "painting", "4711", "stamps")] == [0, 0, 1, 1]
    assert text.endswith(rest)
    a.lume("verify")


@pytest.mark.sweep
@pytest.mark.parametrize("way", ["sync", "merge", "rebase"])
@pytest.mark.parametrize("is_cut", [False, True])
def test_a_clone_that_compressed_the_day_keeps_no_word_of_it(workspace, tmp_path, way, is_cut):
    bank = "## 10:00 Bank\n- Marguerite has the spare key\n{}- It is behind the painting\n"
    workspace.commit({FILE: bank.format("")})
    a, b = join(workspace, tmp_path)
    a.lume("redact", "2026-04-11#10:00")
    a.lume("sync")
    if is_cut:
        b.commit({FILE: bank.format("\n## Errands\n") + "- stamps\n- post\n- rest\n"})
    compress(b)
    b.run("sh", "-c", WAYS[way], status=None)
    converge(b, a)
    text = a.committed_text()
    assert [text.count(word) for word in ("Bank", "spare", "painting")] == [0, 0, 0]
    assert [lines_of(a).count(x) for x in ("## 10:00 — Redacted", "- stamps")] == [1, is_cut]


@pytest.mark.sweep
@pytest.mark.parametrize("way", ["sync", "merge", "rebase"])
def test_a_cut_off_line_goes_although_the_base_lacks_its_entry(clones, way):
    a, b = clones
    bank = "\n## 10:00 Bank\n- Marguerite has the spare key\n{}- It is behind the painting\n"
    a.commit({FILE: INTRO + DEPLOY + bank.format("")})
    a.lume("sync")
    a.lume("redact", "2026-04-11#10:00")
    a.lume("sync")
    edit_and_pull(b, INTRO + DEPLOY + bank.format("\n## Errands\n") + "- stamps\n- post\n", way)
    converge(b, a)
    assert [a.committed_text().count(word) for word in ("spare", "painting", "stamps")] == [0, 0, 1]


@pytest.mark.sweep
@pytest.mark.parametrize("way", ["sync", "merge", "rebase"])
@pytest.mark.parametrize("edit", ["retitled", "grown"])
def test_a_waived_line_stays_out_of_a_report_that_was_edited(workspace, tmp_path, way, edit):
    line = "- ram is fine\n"
    text = reports(line, "", line)
    workspace.commit({FILE: text})
    a, b = join(workspace, tmp_path)
    if edit == "retitled":
        allow(a, text.replace(line, "", 1))
        edited = text.replace("Check", "Check at dawn", 1)
    else:
        allow(a, text.partition("\n\n")[2])
        edited = text.replace(line, f"{line}- disk is full\n", 1)
    a.lume("sync")
    edit_and_pull(b, edited, way)
    converge(b, a)
    assert a.read(FILE).count(line) == 1 and ("dawn" in a.read(FILE) or "disk" in a.read(FILE))


@pytest.mark.sweep
@pytest.mark.parametrize("path", [FILE, TRIP])
def test_a_report_keeps_a_line_that_it_shares_with_a_redacted_one(workspace, tmp_path, path):
    a, b = join(workspace, tmp_path)
    line = "- All backups finished without errors\n"
    a.commit({FILE: f"## 10:00 Check\n{line}- Marguerite has the spare key\n"})
    if path == TRIP:
        converge(a, b)
    a.lume("redact", "2026-04-11#10:00", "--rewrite")
    report = f"## 11:00 Check\n{line}- disk is fine\n- ram is fine\n"
    b.commit({path: report})
    converge(a, b)
    assert report in a.read(path) and "Marguerite" not in a.committed_text()
