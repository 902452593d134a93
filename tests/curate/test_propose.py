"""What is proposed, how many at a time, and for which note."""

import json

import pytest
from scratch import TOKEN, Scratch, set_clock

LOG = "memory/proposals.jsonl"
RULE = "Never deploy on a Friday."


def finds(memory, text=RULE):
    """From now on the clone's model finds that rule in each day's first entry."""
    record = json.dumps({"kind": "rule", "entry": 1, "quote": RULE, "text": text})
    return memory.model(reply=f"<summary>A rule. [1]</summary><records>{record}</records>")


def texts(proposals):
    return [proposal["text"] for proposal in proposals]


def test_a_stated_rule_waits_for_a_person_in_the_current_project(memory, tmp_path):
    shop, agent = Scratch.create(tmp_path / "shop"), {"CLAUDECODE": "1", "LUME_SESSION": "s"}
    shop.lume("-C", memory.path, "propose", RULE, env=agent)
    shop.lume("-C", memory.path, "propose", "Be brief.", "--project", "", env=agent)
    found = {one["text"]: (one["project"], one["by"]) for one in memory.waiting()}
    assert found == {RULE: ("shop", "session s"), "Be brief.": ("", "session s")}
    names = [one["id"] for one in memory.waiting()]
    memory.lume("approve", *names, env=agent, status=1)
    memory.lume("approve", *names)
    assert RULE in memory.read("memory/projects/shop.md") and RULE not in memory.read("MEMORY.md")
    assert "Be brief." in memory.read("MEMORY.md")


def test_a_stated_rule_is_kept_while_no_checkout_is_on_the_memorys_branch(memory):
    memory.git("switch", "-qc", "feature")
    assert RULE in memory.lume("propose", RULE).out
    memory.git("switch", "-q", "main")
    memory.write("Back")
    assert texts(memory.waiting()) == [RULE] and memory.is_clean()


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ([" "], 2, "empty"),
        ([f"Use {TOKEN}."], 1, "credential"),
        (["Lint\U000e0041 first."], 1, "cannot be seen"),
        (["See [it](topics/gone.md)."], 1, "does not exist"),
        ([RULE, "--backfill"], 2, "alone"),
        (["--project", "shop"], 2, "needs the rule"),
        (["the staging database listens on **port 5432**"], 0, "says that already"),
    ],
)
def test_a_rule_that_is_unfit_or_known_commits_nothing(memory, words, status, cause):
    head = memory.head()
    assert cause in memory.lume("propose", *words, status=status).err
    assert memory.head() == head


def test_with_no_model_nothing_is_guessed(memory):
    memory.write("Deploys", f"From now on: {RULE}")
    set_clock("2026-04-12T04:00")
    memory.lume("close")
    assert "git lume propose 'The rule'" in memory.lume("propose").out
    assert not (memory / LOG).exists()


def test_propose_has_the_model_read_each_day_that_is_due_once(memory):
    memory.write("Deploys", RULE)
    memory.write("Lunch", "Had soup.")
    prompts = finds(memory)
    set_clock("2026-04-12T04:00")
    done = memory.lume("propose", "--json").json
    assert (texts(done["proposals"]), done["read"], done["transient"]) == ([RULE], 2, 1)
    sent = prompts.read_text()
    memory.lume("close")
    assert "Nothing new" in memory.lume("propose").out and prompts.read_text() == sent


def test_a_rejected_rule_is_shown_to_the_model_and_stays_gone(memory):
    memory.lume("reject", memory.proposal(RULE))
    memory.write("Again", RULE, at="2026-04-12T10:00")
    prompts = finds(memory, "never deploy on a Friday")
    set_clock("2026-04-13T04:00")
    memory.lume("close", "2026-04-12")
    assert f"Rules proposed before\n\n- {RULE}" in prompts.read_text() and memory.waiting() == []


def test_two_clones_that_read_the_same_day_yield_one_proposal(memory):
    memory.write("Deploys", RULE)
    other = memory.twin("other")
    for minute, clone in enumerate((memory, other)):
        set_clock(f"2026-04-12T15:0{minute}")
        finds(clone, ("No Friday deploys.", "Ship Monday to Thursday.")[minute])
        assert len(clone.lume("propose", "--json").json["proposals"]) == 1
    memory.git("config", "receive.denyCurrentBranch", "updateInstead")
    other.lume("sync")
    (proposal,) = other.waiting()
    other.put(LOG, "".join(reversed(other.read(LOG).splitlines(keepends=True))))
    assert other.waiting() == [proposal] == memory.waiting()


def test_a_failed_step_shows_in_status_blocks_no_summary_and_loses_no_rule(memory):
    memory.write("Deploys", RULE)
    finds(memory)
    memory.script(".git/hooks/commit-msg", '! grep -q "propose" "$1"')
    set_clock("2026-04-12T04:00")
    assert "the step propose failed" in memory.lume("close").err
    assert memory.lume("show", "2026-04-11", "--json").json["summary"]
    assert "the step propose failed" in memory.lume("status", status=None).said
    (memory / ".git/hooks/commit-msg").unlink()
    set_clock("2026-04-13T04:00")
    memory.lume("close-day")
    assert texts(memory.waiting()) == [RULE] and "failed" not in memory.lume("status").said


def test_a_full_memory_sends_new_rules_to_a_topic_file(memory):
    memory.set_policy(limits={"memory_lines": 5})
    before = memory.read("MEMORY.md")
    memory.lume("approve", memory.proposal(RULE))
    assert memory.read("memory/topics/standing-rules.md") == f"- {RULE}\n"
    assert memory.read("MEMORY.md") == before


def test_a_backfill_yields_only_candidates(memory):
    memory.commit({"memory/daily-journals/2025-01-06.md": f"## Notes\n\n{RULE}\n"}, verify=False)
    finds(memory)
    assert memory.lume("propose", "--json").json["proposals"] == []
    assert "--candidates" in memory.lume("propose", "--backfill").out
    assert memory.waiting() == []
    memory.proposal(RULE)  # Said again today, it is a proposal.
    assert [proposal["state"] for proposal in memory.waiting("--candidates")] == ["waiting"]


def test_ten_wait_with_a_stated_one_first_and_the_next_takes_a_decided_ones_place(memory):
    for number in range(11):
        memory.proposal(f"Never restart server {number} by hand.")
    memory.lume("propose", RULE)
    waiting = memory.waiting()
    assert (len(waiting), waiting[0]["text"]) == (10, RULE)
    assert memory.read("memory/REVIEW.md").count("- [ ] approve") == 10
    assert len(memory.waiting("--more")) == 12
    memory.lume("reject", waiting[0]["id"])
    assert len(memory.waiting()) == 10 and RULE not in texts(memory.waiting())


def test_a_proposal_is_withdrawn_only_if_its_own_words_are_corrected(memory):
    name = memory.proposal(RULE, title="Release rules")
    correct = ("write", "Fix", "--corrects", memory.waiting()[0]["evidence"][0]["id"], "-m")
    memory.lume(*correct, "Habits", "--was", "Release rules")
    assert texts(memory.waiting()) == [RULE]
    memory.lume(*correct, "Monday", "--was", "Friday")
    assert memory.waiting() == []
    assert "withdrawn" in memory.lume("approve", name, status=1).err
    memory.lume("propose")
    assert not (memory / "memory/REVIEW.md").exists()


@pytest.mark.parametrize("by_its_entry", [False, True])
def test_a_corrected_line_of_memory_gets_a_proposal_to_replace_it(memory, by_its_entry):
    memory.lume("approve", memory.proposal(RULE))
    before, words = memory.read("MEMORY.md"), "Fridays are fine before noon."
    entry = memory.waiting("--all")[0]["evidence"][0]["id"]
    address = entry if by_its_entry else f"MEMORY.md:{before.count(chr(10))}"
    memory.lume("write", "Deploys", "-m", words, "-m", "Ada said so.", "--corrects", address)
    (proposal,) = memory.lume("propose", "--json").json["proposals"]
    memory.lume("approve", proposal["id"])
    assert memory.read("MEMORY.md") == before.replace(RULE, words)


@pytest.mark.parametrize("rule", [RULE, "Keep releases off Fridays."])
def test_a_rule_whose_entry_is_corrected_is_given_with_the_correction(memory, rule):
    memory.lume("approve", memory.proposal(RULE), "--text", rule)
    entry = memory.waiting("--all")[0]["evidence"][0]["id"]
    memory.lume("write", "Deploys", "-m", "Fridays are fine before noon.", "--corrects", entry)
    in_boot = memory.lume("boot").out.partition("== MEMORY.md ==")[2].partition("==")[0]
    for given in (in_boot, memory.lume("show", "MEMORY.md").out):
        assert given.count("Fridays are fine before noon.") == 1
    assert rule in memory.read("MEMORY.md")


def test_unseen_characters_are_never_approved(memory):
    memory.lume("approve", memory.proposal(RULE), "--text", "Lint\U000e0041.", status=1)
    assert memory.read("MEMORY.md").replace("\n", "").isprintable()
