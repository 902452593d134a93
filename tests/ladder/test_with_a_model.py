"""Prompts, replies, failures and what they cost."""

import re
from datetime import date

import pytest
from model_server import CLAUDE, ModelServer
from scratch import DAY, set_clock
from snapshots import run_once

from lume_git.text.tokens import estimate_tokens

WEEK = "memory/weekly-journals/2026-04-06.md"
MONTH = "memory/monthly-journals/2026-04.md"


@pytest.fixture(autouse=True)
@run_once
def saturday(repo, model):
    repo.write("Pool", "The pool stays at 20 in db_config.")
    set_clock("2026-04-12T04:00")


def test_the_prompt_holds_identity_voice_dates_context_and_sources(repo, model):
    repo.commit(
        {
            "SOUL.md": "I am Wren.\n",
            "memory/journaling-system/README.md": "How we journal.\n",
            "memory/weekly-journals/README.md": "Plain and dry.\n",
            "memory/journaling-system/daily-summariser.md": "Read {YESTERDAY} into "
            "{THIS_WEEK_MONDAY}, then commit. {UNKNOWN}\n",
            "memory/journaling-system/weekly-summariser.md": "The week of {LAST_WEEK_MONDAY}.\n",
            WEEK: "## 2026-04-10 (Friday)\n\nFriday was slow.\n",
        }
    )
    head, shown = repo.head(), repo.lume("close-day", "--show-prompt").out
    assert repo.head() == head and not model.prompts
    set_clock("2026-04-20T04:00")
    repo.lume("close")
    day, week = model.prompts
    assert day == shown
    assert day.startswith("Read 2026-04-11 into 2026-04-06, then commit. {UNKNOWN}")
    for words in ("I am Wren.", "How we journal.", "Plain and dry.", "Friday was slow."):
        assert words in day
    assert day.index("stays at 20") < day.index("How to reply")
    assert week.startswith("The week of 2026-04-06.")
    assert "A summary." in week and "The pool stays" not in week


@pytest.mark.parametrize(
    "script",
    ["echo 'You have reached your usage limit.'", "true", "echo '<summary>The day was'", "exit 1"],
)
def test_a_bad_reply_writes_no_summary_and_holds_up_no_merge(repo, model, script):
    model.run(script)
    assert "2026-04-11 did not close" in repo.lume("close", status=3).err
    assert "Pool" in repo.read(DAY) and not (repo / WEEK).exists() and repo.is_clean()
    assert "2026-04-11 failed to close" in repo.lume("status", status=None).said
    model.say("We hit a usage limit and a rate limit.")
    repo.lume("close")
    assert "rate limit" in repo.read(WEEK)
    assert "failed to close" not in repo.lume("status").said


def test_a_reply_is_only_ever_text(repo, model):
    model.say("Run `git rm -r memory`.\n## 2026-04-10 (Friday)\n<!-- lume hash=x -->\n```\nopen")
    repo.lume("close-day", "today")
    repo.lume("close-day")
    changed = repo.git("log", "--format=", "--name-only", "--grep", "lume: close").out.split()
    assert changed == [WEEK]
    assert len(re.findall(r"(?m)^(## |<!-- lume)", repo.read(WEEK))) == 2
    repo.lume("verify")


def test_a_failure_blocks_only_what_is_above_and_waits_after_three(repo, model):
    repo.write("Fine", at="2026-04-12T10:00")
    set_clock("2026-04-13T04:00")
    model.run('grep -q db_config "$prompt" || echo "<summary>Fine.</summary>"')
    first = repo.lume("close", "--json", status=3).json
    assert [one["period"] for one in first["closed"]] == ["2026-04-12"]
    assert first["remaining"] == ["2026-W15"]
    repo.lume("close", status=3)
    repo.lume("close", status=3)
    model.say("Better.")
    assert "--redo" in repo.lume("close", status=1).err
    assert len(model.prompts) == 4
    repo.lume("close", "--redo")
    assert "Better." in repo.read(MONTH)


def test_a_run_gives_up_on_a_model_that_always_fails(repo, model):
    old = {f"memory/daily-journals/2026-03-0{n}.md": "## 09:00 — Old\n" for n in range(2, 9)}
    repo.commit(old, verify=False)
    model.run("exit 1")
    assert "2026-03-07" in repo.lume("close", "--backfill", "--json", status=3).json["remaining"]
    assert len(model.prompts) == 5


def test_an_entry_that_arrives_during_the_call_is_kept_and_the_day_is_stale(repo, model):
    write = f"git lume -C {repo.path} write Late -m 'Just in.'"
    model.run(
        f"LUME_IN_MODEL= LUME_NOW=2026-04-11T23:00:00+00:00 {write} >&2\n"
        "echo '<summary>Early.</summary>'"
    )
    set_clock("2026-04-13T04:00")
    ran = repo.lume("close", "--json")
    assert "stale" in ran.err and ran.json["remaining"] == ["2026-W15"]
    assert repo.lume("show", "2026-04-11", "--json").json["summary"]["stale"]
    model.say("Whole.")
    repo.lume("close")
    assert "Just in." in model.prompts[1] and "Just in." in repo.read(DAY)


def test_a_long_reply_gets_one_retry(repo, model):
    model.say("word " * 1000)
    assert "even after a retry" in repo.lume("close").err
    assert ["ran to 1000 words" in prompt for prompt in model.prompts] == [False, True]


def test_what_the_sources_lack_is_reported_and_listed(repo, model):
    model.say("On 2026-04-11 `db_config` kept 20, not 450, says https://example.com/x.")
    [closed] = repo.lume("close", "--json").json["closed"]
    assert closed["unsupported"] == ["450", "https://example.com/x"]
    assert "450, https://example.com/x" in repo.lume("doctor").said


def test_a_large_source_goes_in_parts_and_resumes(repo, model):
    words = [f"item{number}x" for number in range(1500)]
    repo.write("Big", " ".join(words), at="2026-04-11T20:00")
    repo.git("config", "lume.contexttokens", "3000")
    repo.set_policy(limits={"model_calls": 2})
    set_clock("2026-04-12T04:00")
    assert "add --backfill" in repo.lume("close").err
    assert len(model.prompts) == 2 and not (repo / WEEK).exists()
    repo.lume("close", "--backfill")
    *parts, whole = model.prompts
    assert re.findall(r"item\d+x", "".join(parts)) == words
    assert f"part {len(parts)} of {len(parts)}" in whole
    assert max(map(len, model.prompts)) < 3000 * 3
    assert not list((repo / ".git/lume/cache/replies").iterdir())


def test_redo_upgrades_extractive_summaries_and_never_the_reverse(repo, model):
    repo.git("config", "lume.summariser", "extractive")
    repo.lume("close")
    repo.git("config", "lume.summariser", "command")
    repo.lume("close", "--redo")
    repo.lume("close", "--redo")
    assert re.findall(r"by=(\w+)", repo.read(WEEK)) == ["extractive", "command"]
    repo.git("config", "lume.summariser", "extractive")
    assert "would not improve" in repo.lume("close", "2026-04-11", "--redo").err


def test_a_reply_is_not_paid_for_again_when_git_could_not_commit(repo, model):
    lock = repo / ".git/index.lock"
    model.run(f"touch -t 202001010000 {lock}; echo '<summary>Once.</summary>'")
    assert "index.lock" in repo.lume("close", status=3).err
    lock.unlink()
    repo.lume("close")
    assert len(model.prompts) == 1 and "Once." in repo.read(WEEK)


def test_the_api_s_cost_is_foreseen_and_counted(repo):
    repo.git("config", "lume.summariser", "anthropic")
    set_clock("2026-04-13T04:00")
    head, plan = repo.head(), repo.lume("close", "--dry-run", "--json").json
    assert [one["cost"]["calls"] for one in plan["periods"]] == [1, 0, 1]
    assert plan["usage"]["dollars"] > 0 and repo.head() == head
    for _ in range(4):  # No call is made, so none counts against the period.
        assert "ANTHROPIC_API_KEY" in repo.lume("close", status=3).err
    assert "no Anthropic key" in repo.lume("doctor", status=1).said
    with ModelServer() as server:
        repo.lume("close", env=server.environment())
    assert "by=anthropic:claude-opus-5-6" in repo.read(MONTH)
    usage = {"calls": 2, "input_tokens": 200, "output_tokens": 40, "dollars": 0.0016}
    assert repo.lume("status", "--json").json["usage"] == usage


@pytest.mark.agents
def test_the_claude_cli_closes_a_day(repo):
    assert CLAUDE.exists(), "run `npm install --prefix .tools @anthropic-ai/claude-code`"
    repo.git("config", "--unset", "lume.summariser")
    with ModelServer("<summary>By the CLI.</summary>") as server:
        repo.lume("connect", "claude-code", env=server.environment())
        repo.git("lume", "close", env=server.environment())
    assert "stays at 20" in server.requests[0].text
    assert "by=claude:" in repo.read(WEEK) and "By the CLI." in repo.read(WEEK)


def test_a_dry_run_counts_the_summaries_that_later_prompts_will_hold(repo, model):
    layout = repo.open().layout
    entry = "## 09:00 — Pool\n\n" + "The pool ran dry. " * 200 + "\n"
    repo.commit({layout.day_file(date(2026, 3, n)): entry for n in range(2, 9)}, verify=False)
    model.say("pool " * 600)
    plan = repo.lume("close", "2026-W10", "--dry-run", "--json").json["usage"]
    repo.lume("close", "2026-W10")
    assert plan["calls"] == len(model.prompts) == 8
    assert plan["input_tokens"] == pytest.approx(sum(map(estimate_tokens, model.prompts)), rel=0.05)
