"""In a repo with a team's memory, a user reads their personal one too, and it stays theirs."""

import json
from pathlib import Path

import pytest
from scratch import Scratch, eventually, set_clock
from snapshots import run_once

from lume_git import Memory
from lume_git.text.tokens import estimate_tokens

pytestmark = pytest.mark.long
CARDS = ("checkout", "garden")


@pytest.fixture
@run_once
def both(team):
    """Each memory has a rule, a fact and an entry."""
    team.lume("connect", "claude-code", "--user", "--capture")
    Scratch(Path.home() / "memory").commit({"MEMORY.md": "- Tabs.\n- Answer in Welsh.\n"})
    Scratch(team / ".lume").commit({"MEMORY.md": "- Tabs.\n- Never deploy on Friday.\n"})
    team.lume("fact", "add", "The till runs Postgres.")
    team.lume("fact", "add", "My daughter is called Ffion.", "--project", "")
    team.write("Till", "The till rounds to cents.")
    team.lume("write", "Review", "-m", "My raise depends on the till.", "--private")
    return team


@pytest.fixture
def own(both, home):
    return Scratch(home / "memory")


def all_history(repo):
    return repo.git("log", "--all", "-p").out


def test_each_text_goes_where_it_belongs_and_says_so(both, own, tmp_path):
    Scratch.create(tmp_path / "garden").write("Beans")
    Scratch(both / ".lume").commit({f"memory/projects/{n}.md": "Ours.\n" for n in CARDS})
    places = {
        (): "the team's",
        ("--project", "shop"): "the team's",
        ("--project", "checkout"): "the team's",
        ("--private",): "your personal",
        ("--project", ""): "your personal",
        ("--project", "garden"): "your personal",
        ("--project", "job-hunt"): "your personal",
    }
    for number, (flags, place) in enumerate(places.items()):
        text = f"Remark number {number}."
        for command in (("write", "Remark", "-m", text), ("fact", "add", text)):
            assert both.lume(*command, *flags).out.endswith(f", in {place} memory\n")
        both.lume("propose", text, *flags)
        holder, other = (own, both) if "personal" in place else (both, own)
        assert text in all_history(holder) and text not in all_history(other)
    [entry] = own.lume("log", "--project", "shop", "-n", "1", "--json").json["entries"]
    assert entry["project"] == "shop"


@pytest.mark.parametrize("command", [("write", "Raise", "-m"), ("fact", "add"), ("propose",)])
def test_private_is_refused_with_no_personal_memory(team, command):
    before = team.refs()
    assert "connect" in team.lume(*command, "I want a raise.", "--private", status=1).err
    assert team.refs() == before


def test_a_personal_memory_out_of_reach_sends_nothing_to_the_team(both, own, fire):
    own.path.rename(own.path.with_name("away"))
    for flags in (("--private",), ("--project", "")):
        both.lume("fact", "add", "I want a raise.", *flags, status=2)
    fire(both, "compacted", compact_summary="They want a raise.")
    booted = both.wake()
    assert "personal memory cannot be opened" in booted and "Never deploy" in booted
    assert "personal memory cannot be opened" in both.lume("doctor", status=1).out
    assert "want a raise" not in both.lume("search", "raise").out


def test_boot_gives_both_labelled_and_each_item_once(both):
    both.lume("fact", "add", "The till runs Postgres.", "--private")
    sections, woken = both.lume("boot", "--json").json["sections"], both.wake()
    expected = {
        "[team]": ("Never deploy", "runs Postgres", "rounds to cents", "Tabs."),
        "[personal]": ("Answer in Welsh", "Ffion", "My raise"),
    }
    for label, texts in expected.items():
        for text in texts:
            [holder] = [one for one in sections if text in one["text"]]
            assert holder["title"].startswith(label) and woken.count(text) == 1
    assert "--private" in woken
    assert "Welsh" not in both.lume("boot", "--shared").out


def test_they_share_one_budget(both):
    def grow(flags):
        for number in range(12):
            both.lume("write", f"Long {number}", "-m", f"Line {number} is long. " * 60, *flags)

    def sizes(tokens, chars=10**6):
        flags = ("--max-tokens", tokens, "--max-chars", chars, "--json")
        booted = both.lume("boot", *flags).json
        assert estimate_tokens(booted["text"] + "\n") <= tokens and booted["chars"] < chars
        return [
            sum(estimate_tokens(s["text"]) for s in booted["sections"] if label in s["title"])
            for label in ("[team]", "[personal]")
        ]

    grow(["--private"])
    assert sizes(3000)[1] > 1800
    grow([])
    assert min(sizes(3000)) > 900
    for tokens, chars in ((100, 250), (210, 10**6), (5000, 510), (400, 1500)):
        sizes(tokens, chars)


def test_search_show_log_and_facts_read_both(both):
    hits = both.lume("search", "till", "--json").json["hits"]
    assert sorted(hit["memory"] for hit in hits) == ["personal", "team", "team"]
    for hit in hits:
        assert f"== {hit['memory']} memory ==" in both.lume("show", hit["id"]).out
    assert len(both.lume("search", "till", "-n", "2", "--json").json["hits"]) == 2
    assert len(both.lume("search", "till", "--project", "shop", "--json").json["hits"]) == 3
    assert both.lume("search", "Ffion", "--json").json["unknown"] == []
    for command in (("log",), ("log", "--project", "shop"), ("show", "today")):
        entries = both.lume(*command, "--json").json["entries"]
        assert {one["title"]: one["memory"] for one in entries} == {
            "Till": "team",
            "Review": "personal",
        }
    for command in (("log",), ("fact", "list"), ("search", "till")):
        assert all(label in both.lume(*command).out for label in ("[team]", "[personal]"))
    rules = both.lume("show", "MEMORY.md").out
    assert "Welsh" in rules and "Friday" in rules
    assert "Friday" not in both.lume("show", "personal:MEMORY.md").out


def test_an_entry_that_both_hold_is_given_once(both, own):
    done = both.write("Copied", "The ferry leaves at nine.", session="two")
    own.commit({done["path"]: both.read(f".lume/{done['path']}")})
    for command in (("boot",), ("log",), ("show", "today"), ("search", "ferry")):
        assert both.lume(*command).out.count("Copied") == 1


def test_a_correction_stays_with_what_it_corrects(both, own):
    ids = {one["title"]: one["id"] for one in both.lume("log", "--json").json["entries"]}
    correct = ("write", "Update", "-m", "I got the raise.", "--corrects")
    assert "personal" in both.lume(*correct, ids["Review"]).out
    assert "stay together" in both.lume(*correct, ids["Till"], "--private", status=1).err
    assert "personal:MEMORY.md:2" in both.lume(*correct, "MEMORY.md:2", status=2).err
    assert "personal" in both.lume(*correct, "personal:MEMORY.md:2").out
    facts = {one["memory"]: one["id"] for one in both.lume("fact", "list", "--json").json["facts"]}
    new = both.lume("fact", "supersede", facts["personal"], "Her name is Ffi.", "--json").json
    both.lume("fact", "retract", new["id"], "--reason", "Too personal.")
    booted = both.lume("boot").out
    assert "My raise depends" not in booted and "Welsh" not in booted and "Ffi" not in booted
    assert not any(word in all_history(both) for word in ("raise", "Ffi", "Too personal"))


def test_a_tick_in_the_teams_closes_a_personal_thread(both):
    both.lume("write", "Plan", "-m", "- [ ] Mend the till", "--private")
    assert "Mend the till" in both.lume("show", "threads").out
    both.write("Done", "- [x] Mend the till")
    assert "Mend the till" not in both.lume("show", "threads").out


def test_status_doctor_and_init_name_both(both, own):
    for command in ("status", "doctor"):
        said = both.lume(command).out
        assert f"team's memory: {both.path}/.lume" in said and f"memory: {own.path}" in said
    assert str(own.path) in both.lume("init").out
    (own / ".git/hooks/pre-commit").unlink()
    problems = both.lume("doctor", "--json", status=1).json["problems"]
    assert {one["memory"] for one in problems if one["level"] == "error"} == {"personal"}


def test_python_gets_the_same(both):
    memory = Memory(both.path)
    assert memory.write("Nap", "I slept badly.", private=True).memory == "personal"
    assert memory.add_fact("I like tea.", project="").memory == "personal"
    assert memory.add_fact("The till is old.").memory == "team"
    [hit] = memory.search("slept").hits
    assert hit.memory == "personal" and memory.show(hit.id).entries[0].entry.title == "Nap"
    assert len(memory.facts()) == 4 and "Welsh" in memory.boot().text
    assert Memory(both.path, project="job-hunt").write("CV", "Sent.").memory == "personal"


def test_a_shared_session_gets_nothing_personal(both, own):
    own.commit({"SOUL.md": "I hum in Welsh.\n"})
    for command in (("boot",), ("search", "Welsh"), ("log",)):
        assert "hum" not in both.lume(*command, env={"LUME_SHARED": "1"}).out


def test_the_hooks_guard_both_and_need_no_second_connection(both, own, fire):
    both.lume("connect", "claude-code", "--remove")
    assert "Welsh" in both.wake() and "Friday" in both.wake()
    [shard] = own.path.glob("memory/daily-journals/shards/*/*.md")
    edit = {"file_path": str(shard), "content": "Afresh.\n"}
    assert "deny" in fire(both, "edit", tool_name="Write", tool_input=edit).out


def test_a_subagent_and_a_file_get_both(both, fire):
    both.write("Cart", "Keep cart.py free of floats.")
    both.lume("write", "Cart", "-m", "I never understood cart.py.", "--private")
    told = fire(both, "read", tool_name="Read", tool_input={"file_path": str(both / "cart.py")})
    text = told.json["hookSpecificOutput"]["additionalContext"]
    assert "free of floats" in text and "never understood" in text and "personal" in text
    text = fire(both, "subagent").json["hookSpecificOutput"]["additionalContext"]
    assert "Welsh" in text and "Friday" in text and len(text) <= 4000


def test_nothing_personal_reaches_the_teams_commits_or_prompts(both, own, home, forge, fire):
    both.lume("connect", "claude-code", "--capture")
    Scratch(home).script("model", f"cat >>{home}/prompts; echo '<summary>The till.</summary>'")
    both.git("config", "lume.summariser", "command")
    both.git("config", "lume.command", f"{home}/model")
    folder = home / ".claude/projects" / "".join(c if c.isalnum() else "-" for c in str(both.path))
    rows = [
        {"type": role, "timestamp": "2026-04-11T14:00:00Z", "uuid": role, "cwd": str(both.path)}
        | {"message": {"content": "My salary is low."}}
        for role in ("user", "assistant")
    ]
    Scratch(folder).put("talk.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    Scratch(folder).put("memory/pay.md", "Ask about the salary.\n")
    session = {"session": "talk", "transcript_path": str(folder / "talk.jsonl")}
    fire(both, "prompt", **session)
    fire(both, "compacted", compact_summary="They spoke of salary.", **session)
    for query in ("salary", "raise", "Ffion"):
        both.lume("search", query, "--also", "till rounds cents")
    fire(both, "end", **session)
    eventually((own / "memory/projects/shop/claude-code/pay.md").exists)
    both.lume("import", "claude-code")
    both.lume("dream")
    set_clock("2026-04-13T09:00")
    both.lume("close", "--from-transcripts")
    both.lume("sync")

    assert "What was reached for" in all_history(forge)
    for text in (all_history(forge), (home / "prompts").read_text()):
        assert "rounds to cents" in text
        assert [word for word in ("salary", "raise", "Ffion", "Welsh") if word in text] == []
    hits = both.lume("search", "salary", "--json").json["hits"]
    assert hits and {hit["memory"] for hit in hits} == {"personal"}


def test_redact_reaches_the_memory_that_holds_the_text(both, own):
    [entry] = [one for one in both.lume("log", "--json").json["entries"] if one["project"]]
    both.lume("redact", entry["id"])
    both.lume("redact", "--text", "Ffion")
    assert not any(word in own.committed_text() for word in ("My raise", "Ffion"))


def test_a_memory_that_served_the_project_before_the_teams_stays(shop, repo):
    repo.commit({"MEMORY.md": "- Answer in Welsh.\n"})
    shop.lume("-C", repo.path, "connect", "claude-code")
    shop.lume("init")
    assert "gets only that memory" in shop.lume("doctor").out
    assert str(repo.path) in shop.lume("connect", "claude-code").err
    assert "gets only that memory" not in shop.lume("doctor").out
    assert "Welsh" in shop.wake() and f"personal memory: {repo.path}" in shop.lume("status").out


def test_a_memory_in_the_codes_tree_is_the_teams_even_before_init(shop, home, tmp_path):
    shop.lume("init", "--root", "memory")
    shop.lume("connect", "claude-code", "--user")
    for clone in (shop, shop.clone(tmp_path / "fresh")):
        assert "personal" in clone.lume("fact", "add", "I like tea.", "--project", "").out
        assert "the team's" in clone.lume("write", "Till", "-m", "It rounds.").out
        assert "I like tea." in clone.lume("boot").out and "tea." not in all_history(clone)


@pytest.mark.parametrize(
    ("agent", "variable"),
    [("claude-code", "CLAUDE_CODE_SESSION_ID"), ("codex", "CODEX_SESSION_ID")],
)
def test_until_the_teams_is_joined_an_agent_has_the_personal_one(
    shop, home, tmp_path, agent, variable
):
    shop.lume("init", "--root", "memory")
    shop.write("Till", "The till rounds to cents.")
    shop.lume("connect", agent, "--user")
    Scratch(home / "memory").commit({"MEMORY.md": "- Answer in Welsh.\n"})
    fresh = shop.clone(tmp_path / "fresh")
    head, event = fresh.head(), json.dumps({"session_id": "one", "cwd": str(fresh.path)})

    def wake_and_write():
        told = fresh.lume("hook", agent, "start", stdin=event).out
        return told, fresh.lume("write", "Idea", "-m", "Mine.", env={variable: "one"}).out

    told, said = wake_and_write()
    assert "Welsh" in told and "not joined" in told and "cents" not in told
    assert "your personal" in said and fresh.head() == head and fresh.is_clean()
    fresh.lume("init")
    told, said = wake_and_write()
    assert "Welsh" in told and "cents" in told and "the team's" in said


def test_a_session_that_wrote_only_in_private_gets_no_reminder(both, fire, tmp_path):
    row = {"type": "assistant", "timestamp": "2026-04-11T10:00:00Z", "message": {"content": "Hm."}}
    (long := tmp_path / "long.jsonl").write_text(f"{json.dumps(row)}\n" * 30)
    both.lume("write", "Pay", "-m", "It is late.", "--private", "--session", "wrote")
    assert fire(both, "remind", "silent", transcript_path=str(long)).json["decision"] == "block"
    assert fire(both, "remind", "wrote", transcript_path=str(long)).out == ""


def test_doctor_names_a_teams_memory_that_this_clone_has_not_joined(team, forge, tmp_path):
    team.lume("connect", "claude-code", "--user")
    fresh = forge.clone(tmp_path / "fresh")
    said = fresh.lume("doctor").out
    assert f"{fresh.path} has a team's memory that you have not joined" in said
    fresh.lume("connect", "claude-code", "--opt-out")
    assert "not joined" not in fresh.lume("doctor").out
    assert "not joined" not in team.lume("doctor").out


def test_capture_on_the_teams_connection_keeps_auto_memory_in_the_personal_one(team, home, fire):
    team.lume("connect", "claude-code", "--user")
    team.lume("connect", "claude-code", "--capture")
    folder = home / ".claude/projects" / "".join(c if c.isalnum() else "-" for c in str(team.path))
    row = {"type": "user", "timestamp": "2026-04-11T14:00:00Z", "cwd": str(team.path)}
    Scratch(folder).put("one.jsonl", json.dumps(row | {"message": {"content": "Hello."}}) + "\n")
    Scratch(folder).put("memory/pay.md", "Ask about the salary.\n")
    fire(team, "prompt", transcript_path=str(folder / "one.jsonl"))
    for memory in (team / ".lume", home / "memory"):
        Scratch(memory).lume("hook", "after-session", "one")
    assert "salary" in Scratch(home / "memory").read("memory/projects/shop/claude-code/pay.md")
    assert "salary" not in all_history(team)
