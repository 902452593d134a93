"""The rules, replaced statements and tasks that come with a day's summary."""

import json
import re

import pytest
from scratch import converge, set_clock

from lume_git.ladder.records import records_in
from lume_git.ladder.tracing import origin_of
from lume_git.text.quotations import parts_quoted
from lume_git.text.secrets import masked

OLD = "The staging database listens on port 5432."
NEW = "we took 6543 for staging"
QUESTION = "which port does the staging database listen on?"


def reply_with(records, text="A day. [1]"):
    lines = "\n".join(map(json.dumps, records))
    return f"<summary>{text}</summary>\n<records>\n{lines}\n</records>"


def read(repo, day, *records, **text):
    return repo.lume("close", day, "--reply", "-", stdin=reply_with(records, **text))


def record(kind, quote, entry=1, **more):
    return {"kind": kind, "entry": entry, "quote": quote, **more}


def a_change(repo):
    """Gives the old entry's address. The day of the change, the 12th, is ready to be read."""
    old = repo.write("Staging database", f"{OLD} Backups are nightly.")["id"]
    repo.write("Port clash", f"The database clashed, so **{NEW}**.", at="2026-04-12T10:00")
    set_clock("2026-04-13T04:00")
    return f"2026-04-11#{old}"


def commit_on(repo, day, files):
    for name, text in files.items():
        repo.put(name, text)
    repo.git("add", "-A")
    repo.git("commit", "-qm", "By hand", f"--date={day}T12:00:00Z")


def waiting(repo, *flags):
    return repo.lume("review", "--json", *flags).json["proposals"]


@pytest.mark.parametrize(
    ("quotation", "text", "found"),
    [
        (
            "never deploy on Friday",
            "- **Never** deploy\n  on Friday.",
            "**Never** deploy\n  on Friday.",
        ),
        ("port 80", "It is port 8080.", None),
        ("端口是八十", "新的端口是八十吗", "端口是八十"),
        ("...", "Wait...", None),
    ],
)
def test_a_quotation_is_found_by_its_letters(quotation, text, found):
    assert [part.words_in(text) for part in parts_quoted(quotation, text)] == [found] * bool(found)


def test_the_prompt_shows_what_the_day_may_add_to_or_replace(repo):
    repo.commit({"MEMORY.md": "- Be brief.\n", "memory/projects/shop.md": "- Round down.\n"})
    repo.commit({"SOUL.md": "I am Wren.\n" + "More of me.\n" * 900})
    repo.put(".git/info/exclude", "*-diary.md\n")
    repo.put("memory/daily-journals/2026-04-10-diary.md", "## Database\n\nIts port is secret.\n")
    fact = repo.lume("fact", "add", "The database has one port.", "--json").json["id"]
    task = repo.write("Chores", "- [ ] Oil the gate")["id"]
    repo.lume("propose", "Sign each tag.")
    address = a_change(repo)
    set_clock("2026-04-12T11:00")
    repo.lume("write", "Cart", "-m", "It works.", "--project", "shop")
    assert "secret" in repo.lume("search", "database port").out
    prompt = repo.lume("close", "2026-04-12", "--show-prompt").out
    for words in ("Be brief.", "Round down.", f"{address}: Staging database\n\n{OLD}", fact):
        assert words in prompt
    assert f"#{task}: Oil the gate" in prompt and "Sign each tag." in prompt
    assert "secret" not in prompt and prompt.count("More of me.") < 150
    assert "20 to 40 words" in prompt


def test_every_clone_gives_the_later_word_beside_the_replaced_one(any_pair):
    one, other = any_pair
    address = a_change(one)
    read(one, "2026-04-11", text="- I set up the staging database on port 5432. [1]")
    assert not read(one, "2026-04-12", record("replaces", NEW, old=address, old_quote=OLD)).err
    converge(one, other)
    hits = other.lume("search", QUESTION, "--json").json["hits"]
    assert hits[0]["id"] in address and hits[0]["later"] and not hits[0]["corrected_by"]
    assert all(NEW in hit["snippet"] for hit in hits)
    prompt = other.lume("close", "2026-04-11", "--show-prompt").out
    for text in (other.lume("boot").out, prompt, hits[0]["snippet"]):
        assert re.search(rf"port 5432\..*Later, as a model read it .*{NEW}", text)
    shown = other.lume("show", address).out
    assert OLD in shown and NEW in shown and "may replace" in shown


def test_a_new_reading_or_a_redaction_ends_an_inference_and_an_outline_keeps_it(either):
    address = a_change(either)
    replaced = record("replaces", NEW, old=address, old_quote=OLD)
    read(either, "2026-04-12", replaced)
    read(either, "2026-04-12")
    assert NEW not in either.lume("show", address).out
    read(either, "2026-04-12", replaced)
    either.write("Late", at="2026-04-12T23:00")
    set_clock("2026-04-13T05:00")
    either.lume("close")
    assert NEW in either.lume("show", address).out
    either.lume("redact", "--text", "6543")
    assert "6543" not in either.committed_text() and "Later" not in either.lume("show", address).out


def test_a_chain_of_inferences_ends_in_the_latest(repo):
    address = a_change(repo)
    read(repo, "2026-04-12", record("replaces", NEW, old=address, old_quote=OLD))
    second = repo.lume("show", "2026-04-12", "--json").json["entries"][0]["id"]
    repo.write("Again", "It is 7000 now.")
    set_clock("2026-04-14T04:00")
    later = record("replaces", "It is 7000", old=f"2026-04-12#{second}", old_quote="6543")
    read(repo, "2026-04-13", later)
    shown = repo.lume("show", address).out
    assert "7000" in shown and "6543" not in shown


def test_a_fact_and_a_line_are_annotated_and_stay(repo):
    commit_on(repo, "2026-04-01", {"MEMORY.md": f"---\nshared: true\n---\n- {OLD}\n"})
    fact = repo.lume("fact", "add", OLD, "--json").json["id"]
    a_change(repo)
    olds = (fact, "MEMORY.md")
    read(repo, "2026-04-12", *(record("replaces", NEW, old=old, old_quote=OLD) for old in olds))
    assert len(re.findall(rf"(?m)^- {OLD} \[Later, .*{NEW}", repo.lume("boot").out)) == 2
    shared = repo.lume("boot", "--shared").out
    assert OLD in shared and "6543" not in shared
    assert repo.lume("fact", "list", "--json").json["facts"][0]["text"] == OLD
    assert waiting(repo) == []


def test_unsound_records_are_named_asked_for_again_and_dropped(repo, model):
    address = a_change(repo)
    unsound = [
        record("replaces", "words that nobody wrote", old=address, old_quote=OLD),
        record("replaces", NEW, old=address, old_quote="port 543"),
        record("replaces", NEW, old=1, old_quote="The database clashed"),
        record("replaces", NEW, old="../outside.md", old_quote=OLD),
        record("rule", NEW, entry=7, text="Use 6543."),
        record("rule", NEW, text=""),
        record("delete", NEW),
        ["no", "object"],
    ]
    (model.folder / "reply").write_text(reply_with(unsound))
    model.run(f"cat {model.folder}/reply")
    said = repo.lume("close", "2026-04-12").err
    assert said.count("does not count") == model.prompts[1].count("does not count") == len(unsound)
    assert "Later" not in repo.lume("show", address).out
    assert repo.lume("propose", "--json", status=None).json["proposals"] == []


def test_rules_are_proposed_where_they_belong(repo):
    commit_on(repo, "2026-04-01", {"MEMORY.md": "- Deploy any day.\n"})
    body = "Ada said: **never** deploy on Fridays. Round down. She likes short replies."
    entry = repo.lume("write", "Talk", "-m", body, "--project", "shop", "--json").json["id"]
    repo.write("Restores", "A restore needs one transaction.")
    set_clock("2026-04-12T04:00")
    rules = [
        record("rule", "never deploy on Fridays", text="Not Fridays.", old_quote="Deploy any day"),
        record("rule", "Round down.", text="Round prices down."),
        record("rule", "She likes short replies", text="Be brief.", everywhere=True),
        record("rule", "needs one transaction", 2, text="Use one transaction.", topic="postgres"),
    ]
    assert "4 new proposals" in read(repo, "2026-04-11", *rules).err
    found = {one["text"]: one for one in waiting(repo)}
    assert {text: (one["kind"], one["edits"][0]["path"]) for text, one in found.items()} == {
        "Not Fridays.": ("supersedes", "MEMORY.md"),
        "Round prices down.": ("durable", "memory/projects/shop.md"),
        "Be brief.": ("durable", "MEMORY.md"),
        "Use one transaction.": ("topic", "memory/topics/postgres.md"),
    }
    quote = "**never** deploy on Fridays."
    assert found["Not Fridays."]["evidence"] == [
        {"id": entry, "date": "2026-04-11", "quote": quote}
    ]
    read(repo, "2026-04-11", record("rule", "Round down", text="In other words."))
    assert len(waiting(repo)) == 4 and repo.read("MEMORY.md") == "- Deploy any day.\n"


def test_a_note_to_which_memory_points_is_a_topic_wherever_it_lies(repo):
    notes = {"memory/outreach.md": "- Sign outreach mail with the logo.\n"}
    notes["memory/diary.md"] = "- Outreach mail is a bore.\n"
    commit_on(repo, "2026-04-01", {"MEMORY.md": "- See memory/outreach.md\n", **notes})
    repo.write("Outreach mail", "Follow up outreach mail after two weeks.")
    set_clock("2026-04-12T04:00")
    prompt = repo.lume("close", "2026-04-11", "--show-prompt").out
    assert "with the logo" in prompt and "a bore" not in prompt
    rule = record("rule", "after two weeks", text="Follow up in two weeks.", topic="outreach")
    read(repo, "2026-04-11", rule)
    [proposal] = waiting(repo)
    assert [edit["path"] for edit in proposal["edits"]] == ["memory/outreach.md"]


def test_the_part_of_memory_that_finds_no_room_is_searched(repo):
    filler = "".join(f"## Part {n}\n\n{'Nothing much here. ' * 40}\n\n" for n in range(90))
    first, last = (
        "## Kiln hours\n\nThe kiln cools overnight.\n\n",
        "## Kiln\n\nNever fire it wet.\n",
    )
    repo.commit({"MEMORY.md": first + filler + last}, verify=False)
    repo.write("Kiln", "We fired the kiln.")
    set_clock("2026-04-12T04:00")
    prompt = repo.lume("close", "2026-04-11", "--show-prompt").out
    assert "## Part 89" not in prompt
    assert prompt.count("Never fire it wet") == prompt.count("cools overnight") == 1


def test_an_old_entry_replaces_no_newer_line_and_yields_candidates(repo):
    day = {"memory/daily-journals/2025-01-06.md": "## Notes\n\nUse npm. Sign tags.\n"}
    repo.commit(day, verify=False)
    commit_on(repo, "2026-04-01", {"MEMORY.md": "- Use pnpm.\n"})
    done = read(
        repo,
        "2025-01-06",
        record("rule", "Use npm", text="Use npm.", old_quote="Use pnpm."),
        record("replaces", "Use npm", old="MEMORY.md", old_quote="Use pnpm."),
        record("rule", "Sign tags", text="Sign tags."),
    )
    assert "MEMORY.md:1 is newer" in done.err and "Later" not in repo.lume("boot").out
    assert [(one["text"], one["state"]) for one in waiting(repo, "--candidates")] == [
        ("Sign tags.", "candidate")
    ]


def test_a_model_opens_tasks_and_finishes_its_own_but_only_a_tick_closes_a_box(repo):
    entry = repo.write("Plans", "I owe Ada the slides. I must ring Bo.\n\n- [ ] Oil the gate")["id"]
    repo.write("Done", "Sent the slides, and the gate is quiet.", at="2026-04-12T10:00")
    tasks = ("I owe Ada the slides", "I must ring Bo", "Oil the gate")
    read(repo, "2026-04-11", *(record("opens", task) for task in tasks))
    assert repo.lume("boot").out.count("[noticed by a model]") == 2
    set_clock("2026-04-13T04:00")
    old = f"2026-04-11#{entry}"
    read(
        repo,
        "2026-04-12",
        record("finishes", "Sent the slides", old=old, old_quote="owe Ada the slides"),
        record("finishes", "the gate is quiet", old=old, old_quote="the gate"),
    )
    ring, gate = repo.lume("show", "threads").out.splitlines()
    assert "ring Bo" in ring and re.search("Oil the gate.*seems done.*gate is quiet", gate)
    repo.write("Ticks", "- [x] I must ring Bo\n- [x] Oil the gate")
    assert "No thread" in repo.lume("show", "threads").out


def correct(repo, address, words, *flags):
    return repo.lume("write", "Fix", "-m", words, "--corrects", address, *flags, "--json").json[
        "id"
    ]


@pytest.mark.parametrize("flags", [(), ("--was", "Deploy at noon")])
@pytest.mark.parametrize("with_notice", [False, True])
def test_a_quotation_of_a_correction_is_the_correcting_entrys(repo, flags, with_notice):
    old = repo.write("Deploys", "Deploy at noon. Tag each release.")["id"]
    set_clock("2026-04-13T04:00")
    fix = correct(repo, old, "Deploy at dusk.", *flags)
    prompt = repo.lume("close", "2026-04-11", "--show-prompt").out
    assert "never as an event of an earlier day" in prompt
    copied = re.search(r"(Corrected \(2026.*)(Deploy at dusk)", prompt)[0 if with_notice else 2]
    hidden = record("rule", "Deploy at noon", text="Noon.")
    done = read(repo, "2026-04-11", record("rule", copied, text="Dusk."), hidden)
    assert re.findall(r"record \d does not count", done.err) == ["record 2 does not count"]
    assert [one["evidence"] for one in waiting(repo)] == [
        [{"id": fix, "date": "2026-04-13", "quote": "Deploy at dusk."}]
    ]


def test_a_corrected_line_and_fact_are_quoted_as_they_were_shown(repo):
    commit_on(repo, "2026-04-01", {"MEMORY.md": "- Staging is on port 1.\n- Use npm.\n"})
    fact = repo.lume("fact", "add", "The port is 1. It is open.", "--json").json["id"]
    fixes = [correct(repo, "MEMORY.md:1", OLD), correct(repo, fact, OLD, "--was", "The port is 1")]
    a_change(repo)
    newer = correct(repo, "MEMORY.md:2", "Use bun.")
    prompt = repo.lume("close", "2026-04-12", "--show-prompt").out
    line, newer_line = re.findall(r"(?m)^- Corrected .*", prompt)
    done = read(
        repo,
        "2026-04-12",
        record("replaces", NEW, old="MEMORY.md", old_quote=line),
        record("replaces", NEW, old=fact, old_quote=OLD),
        record("replaces", NEW, old="MEMORY.md", old_quote=newer_line),
        record("rule", NEW, text="Use pnpm.", old_quote=newer_line),
    )
    assert "does not count" not in done.err and done.err.count("MEMORY.md:2 is newer")
    assert all(NEW in repo.lume("show", fix).out for fix in fixes)
    assert NEW not in repo.lume("show", newer).out
    assert "Use pnpm." not in [one["text"] for one in waiting(repo)]


def test_a_task_that_outlives_its_corrected_entry_can_be_finished(repo):
    old = repo.write("Plans", "The gate is red.\n\n- [ ] Oil the gate")["id"]
    correct(repo, old, "It is green.", "--was", "The gate is red.")
    repo.write("Done", "It is oiled.", at="2026-04-12T10:00")
    set_clock("2026-04-13T04:00")
    done = record("finishes", "It is oiled", old=f"2026-04-11#{old}", old_quote="Oil the gate")
    assert not read(repo, "2026-04-12", done).err
    assert "seems done" in repo.lume("show", "threads").out


@pytest.mark.parametrize("records", [[], [{"kind": "rule"}, {"kind": "opens"}]])
def test_records_may_come_as_a_json_list(records):
    assert records_in(f"```json\n{json.dumps(records, indent=2)}\n```") == records


def test_a_quotation_may_run_over_a_mask():
    text = f"Our key ghp_{'a1B2c3' * 6} must be rotated each month."
    origin = origin_of(masked(text), text, [])
    assert origin.part.words_in(text) == "must be rotated each month."


def test_a_prompt_explains_only_what_it_holds(repo):
    repo.write("Chores", "- [ ] Oil the gate")
    repo.write("More", at="2026-04-12T10:00")
    set_clock("2026-04-13T04:00")
    bare = repo.lume("close", "2026-04-11", "--show-prompt").out
    repo.commit({"MEMORY.md": "- Be brief.\n"})
    repo.lume("propose", "Sign each tag.")
    full = repo.lume("close", "2026-04-12", "--show-prompt").out
    for words in ("open already", "none of these again", "as it is today"):
        assert words in full and words not in bare
    assert "later words" not in full and "UTC" not in full


def test_the_later_word_follows_only_the_items_that_it_may_be_about(either):
    address = a_change(either)
    read(either, "2026-04-11", text="- Staging got its port. [1]\n- Backups run nightly. [1]")
    read(either, "2026-04-12", record("replaces", NEW, old=address, old_quote=OLD))
    prompt = either.lume("close", "2026-W15", "--show-prompt").out
    assert "got its port. [1] [Later" in prompt and "nightly. [1]\n" in prompt
    assert "may outdate one statement" in prompt


def test_with_no_day_summaries_the_week_reads_the_entries(repo):
    repo.set_policy(rungs=["week"])
    a_change(repo)
    assert '"kind": "rule"' in repo.lume("close", "2026-W15", "--show-prompt").out
    read(repo, "2026-W15", record("replaces", NEW, 2, old=1, old_quote=OLD))
    assert NEW in repo.lume("show", "2026-04-11").out
