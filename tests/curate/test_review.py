import json

import pexpect
import pytest
from scratch import set_clock

from lume_git.journal.jsonl import log_line
from lume_git.journal.proposals import Edit, Proposal

LOG = "memory/proposals.jsonl"
RULE = "Never deploy on a Friday."
OLD_PORT = "- The staging database listens on port 5432."
PORT = "The staging database now listens on port 6543."
AGENT = {"CLAUDECODE": "1"}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_approval_is_one_commit_that_is_recorded_and_can_be_undone(memory, ending):
    before = memory.read("MEMORY.md").replace("\n", ending) + ending
    memory.commit({"MEMORY.md": before + f"## People{ending}"})
    before = memory.read("MEMORY.md")
    name = memory.proposal(PORT, replaces=OLD_PORT)
    head = memory.head()
    memory.lume("approve", name)
    assert memory.read("MEMORY.md") == before.replace("listens on port 5432", PORT[21:-1])
    assert memory.git("rev-parse", "HEAD^").out.strip() == head
    record = json.loads(memory.read(LOG).splitlines()[-1])
    assert (record["who"], record["previous"]) == ("Test <test@example.com>", head)
    assert "already" in memory.lume("approve", name).out
    memory.lume("reject", name, status=1)
    memory.lume("approve", "--undo", name)
    assert memory.read("MEMORY.md") == before
    assert [proposal["state"] for proposal in memory.waiting("--all")] == ["undone"]
    assert memory.is_clean()


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_hand_edit_stays_and_only_the_reviewed_words_are_added(memory, is_committed):
    name = memory.proposal(RULE)
    memory.append("MEMORY.md", "- Added by hand.\n")
    edited = memory.read("MEMORY.md")
    if is_committed:
        memory.commit()
    memory.lume("approve", name)
    assert memory.read("MEMORY.md") == f"{edited}\n## Standing rules\n\n- {RULE}\n"
    assert "by hand" not in memory.git("show", "-U0", "--format=", "HEAD").out.replace(
        "@@ - Added by hand", ""
    )
    assert memory.git("status", "--porcelain").out == ("" if is_committed else " M MEMORY.md\n")


def test_a_rule_never_lands_inside_a_fence(memory):
    example = "````md\n```\n## Inner\n```\n````\n"
    memory.commit({"MEMORY.md": f"## Standing rules\n\n{example}\n## People\n\n- Omar\n"})
    memory.lume("approve", memory.proposal(RULE))
    assert f"{example}\n- {RULE}\n\n## People" in memory.read("MEMORY.md")


def test_a_list_gives_a_line_to_each_and_asks_nothing(memory):
    names = [memory.proposal(RULE), memory.proposal(PORT, replaces=OLD_PORT)]
    terminal = memory.terminal("review", "--list")
    lines = terminal.read().splitlines()
    assert {line.split()[0] for line in lines} == set(names) and len(lines) == 2
    assert any("DURABLE" in line and RULE in line for line in lines)


def test_an_undo_leaves_no_empty_section_or_file(memory):
    before = memory.read("MEMORY.md")
    for sentence in (RULE, "Gotcha: `rsync` needs the trailing slash."):
        name = memory.proposal(sentence)
        memory.lume("approve", name)
        assert memory.read("MEMORY.md") != before
        memory.lume("approve", "--undo", name)
    assert memory.read("MEMORY.md") == before
    assert not (memory / "memory/topics").exists()


def test_words_that_have_gone_can_be_approved_again(memory):
    before, name = memory.read("MEMORY.md"), memory.proposal(RULE)
    memory.lume("approve", name)
    memory.commit({"MEMORY.md": before})
    memory.lume("approve", name)
    assert memory.read("MEMORY.md").count(RULE) == 1


def test_a_rule_may_change_back(memory):
    for port in (6543, 7654, 6543):
        set_clock(f"2026-04-11T15:{len(memory.waiting('--all')) * 10:02}")
        old = memory.read("MEMORY.md").splitlines()[-1]
        memory.lume("approve", memory.proposal(PORT.replace("6543", str(port)), replaces=old))
    assert memory.read("MEMORY.md").endswith("port 6543.\n")


def test_a_proposal_whose_line_was_edited_is_refused_as_stale(memory):
    name = memory.proposal(PORT, replaces=OLD_PORT)
    memory.commit({"MEMORY.md": "- Staging is gone.\n"})
    head = memory.head()
    assert "stale" in memory.lume("approve", name, status=1).err
    assert (memory.head(), memory.read("MEMORY.md")) == (head, "- Staging is gone.\n")
    assert memory.waiting()[0]["obstacle"]


@pytest.mark.parametrize(
    "path", ["../out.md", ".git/config", "src/app.py", "memory/topics/../../x.md"]
)
def test_a_proposal_from_elsewhere_cannot_write_outside_the_notes(memory, path):
    proposal = Proposal("durable", "x", "", (Edit(path, "", "x"),))
    memory.commit({LOG: log_line(proposal.record())})
    assert "no proposal may" in memory.lume("approve", proposal.id, status=1).err


def test_the_weeks_rollup_notes_promotions_made_before_and_after_its_close(both):
    early, late = both.proposal(RULE), both.proposal("Priya prefers short replies.")
    both.lume("approve", early)
    set_clock("2026-04-13T04:00")
    both.lume("close")
    both.lume("approve", late)
    both.lume("approve", "--undo", early)
    summary = both.lume("show", "2026-W15", "--json").json["summary"]
    assert not summary["stale"]
    assert (summary["text"].count(early), summary["text"].count(late)) == (2, 1)
    head = both.head()
    both.lume("close")
    assert both.head() == head
    both.lume("verify")


def test_an_agent_may_list_but_not_approve(memory):
    name = memory.proposal(RULE)
    head = memory.head()
    assert f"+- {RULE}" in memory.lume("review", env=AGENT).out
    for args in ([name], [name, "--undo"], ["--hand-edits"]):
        assert "for a person" in memory.lume("approve", *args, env=AGENT, status=1).err
    terminal = memory.terminal("review", env=AGENT)
    terminal.expect("for a person")
    terminal.expect(pexpect.EOF)
    assert memory.head() == head


def test_review_at_a_terminal(memory):
    rules = (RULE, "Priya prefers short replies.", "Always sign tags.", "Logs must be in UTC.")
    for minute, rule in enumerate(rules):
        set_clock(f"2026-04-11T15:0{minute}")
        memory.proposal(rule)
    terminal = memory.terminal("review")
    for expected, keys in (
        (f"+- {RULE}", "what"),
        ("", "a"),
        ("“Priya prefers short replies.”", "e"),
        (None, " Three lines at most."),
        ("+- Priya prefers short replies. Three lines at most.", "a"),
        ("Always sign tags.", "r"),
        ("Logs must be in UTC.", "s"),
    ):
        terminal.expect_exact("Words: " if expected is None else "[q]uit? ")
        assert (expected or "") in terminal.before
        terminal.sendline(keys)
    terminal.expect_exact("2 approved, 1 rejected, 1 proposal still waiting")
    terminal.expect(pexpect.EOF)
    assert memory.read("MEMORY.md").endswith(
        f"- {RULE}\n- Priya prefers short replies. Three lines at most.\n"
    )
    assert [proposal["text"] for proposal in memory.waiting()] == ["Logs must be in UTC."]


def test_redacted_words_are_not_left_for_approval(memory):
    memory.proposal("Never phone Zygmunt after dark.")
    memory.lume("redact", "--text", "Zygmunt", "--reason", "private")
    assert memory.waiting() == []
    assert "Zygmunt" not in memory.committed_text()


def test_a_wrapped_rule_is_replaced_whole_and_fenced_examples_are_left_alone(memory):
    old = "- Always use npm for installs\r\n  in the shop.\r\n"
    example = f"```\r\n## Standing rules\r\n{old}```\r\n"
    memory.commit({"MEMORY.md": f"{old}- Be brief.\r\n\r\n{example}"})
    new = "From now on use pnpm instead of npm for installs in the shop."
    memory.lume("write", "Notes", "-m", new, "--corrects", "MEMORY.md:2")
    memory.lume("propose")
    memory.lume("propose", RULE)
    for proposal in memory.waiting():
        memory.lume("approve", proposal["id"])
    assert memory.read("MEMORY.md") == (
        f"- {new}\r\n- Be brief.\r\n\r\n{example}\r\n## Standing rules\r\n\r\n- {RULE}\r\n"
    )
