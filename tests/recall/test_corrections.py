import re

import pytest
from scratch import Scratch, set_clock
from snapshots import run_once

from lume_git import Memory

OLD = "The staging database runs on port 5432."
NEW = "Staging moved to 6543 after the clash."
RULES = "# Memory\n\n## Rules\n\n- Ask before deleting.\n- Always use pnpm for installs.\n"


def write(repo, title, body, *options):
    return repo.lume("write", title, "-m", body, *options, "--json").json["id"]


def shown(repo, address):
    return repo.lume("show", address, "--json").json


def test_show_gives_the_correction_first_and_keeps_the_old_text(repo):
    old = write(repo, "Staging", OLD)
    new = write(repo, "Port", NEW, "--corrects", old)
    text = repo.lume("show", old).out
    assert text.index("6543") < text.index("5432")
    assert shown(repo, old)["entries"][0]["corrected_by"] == [new]
    assert shown(repo, new)["entries"][0]["corrects"] == [old]


def test_a_chain_ends_in_what_holds(repo):
    old = write(repo, "Staging", OLD)
    second = write(repo, "Port", NEW, "--corrects", old)
    third = write(repo, "Port again", "It is 7000 now.", "--corrects", second)
    assert shown(repo, old)["entries"][0]["corrected_by"] == [second, third]
    text = repo.lume("show", old).out
    assert "7000" in text and "6543" not in text


def test_two_clones_that_correct_one_entry_apart_both_hold(repo, tmp_path):
    old = write(repo, "Staging", OLD)
    other = repo.clone(tmp_path / "other")
    write(repo, "Port", NEW, "--corrects", old, "--session", "here")
    write(other, "Host", "It has a new host too.", "--corrects", old, "--session", "there")
    repo.git("pull", "-q", "--no-rebase", "--no-edit", str(other.path))
    assert len(shown(repo, old)["corrections"][0]["holds"]) == 2


def test_a_typed_entry_stays_corrected_as_it_grows(workspace):
    workspace.commit({"memory/2026-04-01.md": f"## 09:00 Staging\n{OLD}\n"})
    write(workspace, "Port", NEW, "--corrects", "2026-04-01#09:00")
    workspace.append("memory/2026-04-01.md", "It is backed up at night.\n")
    assert shown(workspace, "2026-04-01")["entries"][0]["corrected_by"]


@pytest.mark.parametrize(
    "address",
    [["MEMORY.md:6"], ["MEMORY.md#rules", "--was", "pnpm"], ["MEMORY.md", "--was", "pnpm"]],
)
def test_a_line_stays_corrected_when_it_moves(repo, address):
    repo.commit({"MEMORY.md": RULES})
    write(repo, "Bun", "We use bun for installs.", "--corrects", *address)
    repo.commit({"MEMORY.md": RULES.replace("- A", "* A").replace("## Rules", "Intro\n\n## Rules")})
    [correction] = shown(repo, "MEMORY.md")["corrections"]
    assert correction["line"] == 8
    assert shown(repo, "MEMORY.md:7")["corrections"] == []


@pytest.fixture
@run_once
def with_a_note_and_entries(repo):
    repo.commit({"MEMORY.md": f"{RULES}- 🚀\n"})
    write(repo, "One", "First.")
    write(repo, "Two", "Second.")


@pytest.mark.usefixtures("with_a_note_and_entries")
@pytest.mark.parametrize(
    ("address", "advice"),
    [
        ("0123456789ab", "nothing has the address"),
        ("today", "name one"),
        ("MEMORY.md", "MEMORY.md:5"),
        ("MEMORY.md:3", "no statement"),
        ("MEMORY.md:99", "no line 99"),
        ("2026", "no entry, fact or line"),
        ("threads", "give the id"),
        ("MEMORY.md:7", "no statement"),
    ],
)
def test_an_address_that_names_no_one_thing_writes_nothing(repo, address, advice):
    head = repo.git("rev-parse", "HEAD")
    done = repo.lume("write", "Fix", "-m", "Otherwise.", "--corrects", address, status=None)
    assert done.status in (1, 2) and advice in done.err
    assert repo.git("rev-parse", "HEAD") == head


def test_a_corrected_fact_no_longer_holds_and_can_be_added_again(repo):
    memory = Memory(repo.path)
    fact = memory.add_fact(OLD)
    memory.write("Port", NEW, corrects=[fact.id])
    assert memory.facts() == []
    assert "[corrected by" in repo.lume("fact", "list", "--all").out
    assert memory.add_fact(OLD).is_new
    assert [one.text for one in memory.facts()] == [OLD]


def test_a_fact_lapses_after_its_last_day(repo):
    set_clock("2026-04-08T10:00:00+00:00")
    repo.lume("fact", "add", "The freeze is on.", "--until", "2026-04-10", "--project", "my shop")
    set_clock("2026-04-10T22:00:00+00:00")
    [fact] = repo.lume("fact", "list", "--json").json["facts"]
    assert (fact["until"], fact["project"]) == ("2026-04-10", "my shop")
    set_clock("2026-04-11T10:00:00+00:00")
    assert repo.lume("fact", "list", "--json").json["facts"] == []
    assert "[lapsed]" in repo.lume("fact", "list", "--all").out
    repo.lume("fact", "add", "Too late.", "--until", "2026-04-10", status=2)


def test_the_same_words_again_as_a_correction_are_no_retry(repo):
    old = write(repo, "Staging", OLD)
    plain = write(repo, "Port", NEW)
    correction = write(repo, "Port", NEW, "--corrects", old)
    assert correction != plain
    assert write(repo, "Port", NEW, "--corrects", old) == correction
    assert shown(repo, old)["entries"][0]["corrected_by"] == [correction]
    assert repo.lume("verify").status == 0


def test_a_journal_or_a_summary_shown_by_its_path_opens_with_the_correction(either):
    old = write(either, "Staging", OLD)
    set_clock("2026-04-13T10:00:00+00:00")
    either.lume("close")
    write(either, "Port", NEW, "--corrects", old)
    day = shown(either, "2026-04-11")
    for path in (day["entries"][0]["path"], day["summary"]["path"]):
        text = either.lume("show", path).out
        assert text.startswith("> Corrected (") and "6543" in text.partition("\n")[0]


def test_show_puts_a_correction_beside_its_line_and_moves_no_line(repo):
    text = "# Memory\n\n- Always use pnpm\n  for installs.\n- The fee is 40 euros. Pay it.\n"
    repo.commit({"MEMORY.md": text})
    write(repo, "Bun", "Use bun.", "--corrects", "MEMORY.md:3")
    write(repo, "Fee", "It is 45.", "--corrects", "MEMORY.md:5", "--was", "40 euros")
    lines = repo.lume("show", "MEMORY.md").out.split("\n")
    assert [line.partition(" [Corrected (")[0] for line in lines] == text.split("\n")
    assert "Use bun." in lines[3] and "It is 45., for “40 euros" in lines[4]
    for number in (3, 4):
        line = repo.lume("show", f"MEMORY.md:{number}").out
        assert "Use bun." in line and "It is 45" not in line


def test_every_reader_marks_what_repeats_corrected_words(repo):
    old = write(repo, "Staging", OLD, "--project", "shop")
    again = write(repo, "Standup", f"All were there. {OLD}", "--project", "shop")
    others = write(repo, "Shed", f"It leaks. {OLD}", "--project", "garden")
    fact = repo.lume("fact", "add", OLD, "--project", "shop", "--json").json["id"]
    repo.commit({"MEMORY.md": f"# Memory\n\n- {OLD}\n"})
    set_clock("2026-04-12T10:00:00+00:00")
    write(repo, "Port", NEW, "--corrects", old)
    for address in (again, fact, "MEMORY.md"):
        assert NEW in repo.lume("show", address).out
    assert NEW not in repo.lume("show", others).out
    assert OLD not in repo.lume("fact", "list").out
    assert OLD not in repo.lume("boot").out.replace(f"It leaks. {OLD}", "")
    assert f"- {OLD}" in repo.lume("boot", "--project", "garden").out


def test_a_line_is_corrected_only_under_its_own_heading(repo):
    line = "- It runs on port 443.\n"
    repo.commit({"MEMORY.md": f"# Memory\n\n## Prod\n{line}\n## Staging\n{line}"})
    repo.lume("write", "Port", "-m", "It runs on port 8443.", "--corrects", "MEMORY.md:4")
    hits = repo.lume("search", "port 443", "--layer", "notes", "--json").json["hits"]
    assert {hit["id"]: bool(hit["corrected_by"]) for hit in hits} == {
        "MEMORY.md#prod": True,
        "MEMORY.md#staging": False,
    }
    (proposal,) = repo.lume("propose", "--json").json["proposals"]
    repo.lume("approve", proposal["id"])
    assert repo.read("MEMORY.md").endswith(f"port 8443.\n\n## Staging\n{line}")


def test_a_correction_belongs_to_the_project_of_what_it_corrects(repo, tmp_path):
    old = repo.lume("fact", "add", "It is built with Hugo.", "--project", "blog", "--json").json
    shop = Scratch.create(tmp_path / "shop")
    correct = ("-C", repo.path, "write", "Build", "--corrects", old["id"], "-m")
    shop.lume(*correct, "It is built with Zola.")
    shop.lume(*correct, "It is built with Astro.", "--project", "site")
    entries = repo.lume("log", "--json").json["entries"]
    assert sorted(entry["project"] for entry in entries) == ["blog", "site"]


HOSTS = "- Staging runs on db-1,\n  in Leeds.\n- Dump no payroll.\n\nThe fee is 40 euros."


def line_of(repo, words):
    return ":".join(repo.git("grep", "-n", words).out.split(":")[:2])


@pytest.mark.sweep
@pytest.mark.parametrize("how", ["line", "wrapped line", "words"])
def test_a_correction_of_a_part_keeps_the_rest(either, how):
    old = write(either, "Hosts", HOSTS)
    options = {
        "line": [line_of(either, "runs on db-1")],
        "wrapped line": [line_of(either, "in Leeds")],
        "words": [old, "--was", "staging runs on **db-1**, in Leeds"],
    }
    new = write(either, "Moved", "Staging runs on db-2.", "--corrects", *options[how])
    prompt = either.lume("close-day", "today", "--show-prompt").out
    hits = either.lume("search", "payroll dump", "--json").json["hits"]
    for text in (either.lume("boot").out, prompt, hits[0]["snippet"]):
        assert "payroll" in text and "40 euros" in text and "db-2" in text
        assert "db-1" not in text and "Leeds" not in text
    assert hits[0]["id"] == old
    assert either.lume("search", "db-1", "--json").json["hits"][0]["id"] == new
    assert shown(either, old)["entries"][0]["corrected_by"] == []
    assert "db-1" in shown(either, old)["corrections"][0]["was"]


def test_the_line_of_a_heading_names_the_whole_entry(repo):
    old = write(repo, "Hosts", HOSTS)
    new = write(repo, "Moved", "All of it is gone.", "--corrects", line_of(repo, "— Hosts"))
    assert shown(repo, old)["entries"][0]["corrected_by"] == [new]


def test_a_part_is_found_again_after_text_is_put_before_it(workspace):
    workspace.commit(
        {"memory/2026-04-11.md": "## 09:00 Hosts\r\nFirst.\r\n端口是八十。\r\nLast.\r\n"}
    )
    write(workspace, "Port", "It is 443.", "--corrects", "memory/2026-04-11.md:3")
    workspace.commit(
        {"memory/2026-04-11.md": "## 09:00 Hosts\nFirst.\nMore.\n端口是八十。\nLast.\n"}
    )
    assert re.search(r"More.\n\[Corrected .*443.\]\nLast.", workspace.lume("boot").out)


def test_a_part_of_a_fact_or_of_a_line_is_corrected(repo):
    repo.commit({"MEMORY.md": "- Backups run at night, to tape.\n"})
    fact = Memory(repo.path).add_fact("Ada is in Porto and likes tea.")
    write(repo, "Move", "Lyon", "--corrects", fact.id, "--was", "Porto")
    write(repo, "Cloud", "to S3.", "--corrects", "MEMORY.md", "--was", "to tape")
    text = repo.lume("boot").out
    assert "likes tea" in text and "run at night" in text and not re.search("Porto|tape", text)
    assert "Lyon" in Memory(repo.path).facts()[0].text
    (proposal,) = repo.lume("propose", "--json").json["proposals"]
    assert proposal["edits"][0]["new"] == "- Backups run at night, to S3."


@pytest.mark.parametrize(
    ("was", "advice"),
    [
        ("db-3", "does not have"),
        ("4 euros", "does not have"),
        ("", "does not have"),
        ("is", "2 times"),
    ],
)
def test_words_that_name_no_one_part_write_nothing(repo, was, advice):
    old = write(repo, "Hosts", f"{HOSTS} That is cheap.")
    head = repo.head()
    assert (
        advice in repo.lume("write", "X", "-m", "Y.", "--corrects", old, "--was", was, status=2).err
    )
    assert "needs --corrects" in repo.lume("write", "X", "-m", "Y.", "--was", was, status=2).err
    assert repo.head() == head


@pytest.mark.parametrize("corrected_first", [True, False])
def test_archiving_leaves_a_corrected_fact_and_so_its_correction(repo, corrected_first):
    fact = Memory(repo.path).add_fact("Ada wants no recap.")
    set_clock("2026-07-01T10:00")
    if not corrected_first:
        assert "ARCHIVE" in repo.lume("propose").out
    write(repo, "Recaps", "Ada wants a short recap.", "--corrects", fact.id)
    repo.lume("propose")
    for proposal in repo.lume("review", "--json").json["proposals"]:
        repo.lume("approve", proposal["id"])
    facts = repo.lume("boot").out.partition("== Facts ==")[2].partition("==")[0]
    assert "short recap" in facts
