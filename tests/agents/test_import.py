import json
import os

import pytest
from scratch import Scratch
from scripted_model import ScriptedModel

MARCH = ("2026-03-02T10:00", "user", "Round prices to cents.")
APRIL = ("2026-04-01T09:00", "user", "Add the coupon field.")


def found(repo, day):
    entries = repo.lume("show", day, "--json").json["entries"]
    return [(entry["session"], entry["project"], entry["time"]) for entry in entries]


def test_each_session_goes_under_its_date_and_project(either, shop, transcript, claude_folder):
    transcript("long", MARCH, APRIL, cwd=shop.path)
    transcript("tree", ("2026-03-02T11:00", "user", "Try it."), cwd=shop / ".claude/worktrees/gone")
    transcript("old", ("2026-03-02T12:00", "user", "Paint it."), cwd="/gone/for-good/blog")
    claude_folder(shop.path).put("memory/cents.md", "Whole cents.\n")
    head = either.head()
    planned = either.lume("import", "claude-code", "--dry-run")
    assert "4 entries and 1 note; 2026-03-02 to 2026-04-01; shop (3), no project (1)" in planned.out
    assert either.head() == head and either.is_clean()

    assert "Imported 4 entries and 1 note" in either.lume("import", "claude-code").out

    march = [("long", "shop", "10:00"), ("tree", "shop", "11:00"), ("old", None, "12:00")]
    assert found(either, "2026-03-02") == march
    assert found(either, "2026-04-01") == [("long", "shop", "09:00")]
    assert either.read("memory/projects/shop/claude-code/cents.md") == "Whole cents.\n"
    either.lume("close", "--backfill")
    either.lume("verify")
    assert "nothing new" in either.lume("import", "claude-code").out
    done = either.clone(shop.path.with_name("clone")).lume("import", "claude-code", "--json").json
    assert (done["turns"], done["entries"]) == (4, 0)


def test_since_and_a_bad_date(repo, shop, transcript):
    transcript("long", MARCH, APRIL, cwd=shop.path)
    assert "soon" in repo.lume("import", "claude-code", "--since", "soon", status=2).err
    done = repo.lume("import", "claude-code", "--since", "2026-04-01", "--json").json
    assert done["days"] == {"2026-04-01": 1}
    assert repo.lume("import", "claude-code", "--json").json["days"] == {"2026-03-02": 1}


def test_a_fork_and_a_session_that_wrote_add_nothing_twice(repo, shop, transcript, claude_folder):
    transcript("first", MARCH, cwd=shop.path)
    transcript("fork", MARCH, ("2026-03-02T11:00", "user", "Or to mills."), cwd=shop.path)
    os.utime(claude_folder(shop.path) / "first.jsonl", (1, 1))
    transcript("one", ("2026-04-11T10:00", "user", "Noise."), cwd=shop.path)
    repo.write("Its own")
    assert repo.lume("import", "claude-code", "--json").json["entries"] == 2
    text = repo.conversations()
    assert text.count("Round") == text.count("Or to") == text.count("Noise") == 1


def test_the_cost_comes_first_and_a_stopped_import_resumes(repo, shop, transcript, tmp_path):
    model = ScriptedModel(repo, tmp_path / "model")
    model.run('[ "$call" != 2 ] && echo "<summary>- Worked.</summary>"')
    transcript("long", MARCH, APRIL, cwd=shop.path)
    assert "about 2 model calls" in repo.lume("import", "claude-code", "--dry-run").out
    assert model.prompts == []
    stopped = repo.lume("import", "claude-code", status=3)
    assert "about 2 model calls" in stopped.err and "Imported 1 entry" in stopped.out
    assert "Imported 1 entry" in repo.lume("import", "claude-code").out
    assert len(model.prompts) == 3 and repo.committed_text().count("- Worked.") == 2


def test_other_memories_and_projects_that_opted_out_are_passed_over(repo, shop, transcript):
    other = Scratch.create(shop.path.with_name("other"))
    other.lume("init")
    shop.lume("connect", "claude-code", "--opt-out")
    transcript("a", MARCH, cwd=shop.path)
    transcript("b", APRIL, cwd=other.path)
    ran = repo.lume("import", "claude-code")
    assert "nothing new" in ran.out and "opted out" in ran.err and "memory of its own" in ran.err
    shop.path.rename(shop.path.with_name("moved"))
    ran = repo.lume("import", "claude-code")
    assert "nothing new" in ran.out and "opted out" in ran.err


def test_a_code_repos_memory_takes_only_its_own_sessions(plain, shop, transcript):
    plain.commit({"app.py": "pass\n"})
    plain.lume("init", "--branch")
    transcript("a", MARCH, cwd=shop.path)
    transcript("b", APRIL, cwd=plain / "src")
    assert plain.lume("import", "claude-code", "--json").json["days"] == {"2026-04-01": 1}


@pytest.mark.parametrize("junk", ["", "[]", '{"type": "user"}', '{"type":"user","timest', "\0\0"])
def test_a_damaged_transcript_stops_nothing(repo, shop, transcript, junk):
    transcript("only-junk", junk, cwd=shop.path)
    transcript("good", junk, MARCH, ("2031-01-01T10:00", "user", "Wrong clock."), cwd=shop.path)
    assert repo.lume("import", "claude-code", "--json").json["entries"] == 1


def test_codex(repo, shop, home):
    def row(kind, **payload):
        return json.dumps({"timestamp": "2026-03-02T10:00:00Z", "type": kind, "payload": payload})

    def item(kind, text):
        content = [{"type": "text", "text": text}]
        return row("event_msg", type="item_completed", item={"type": kind, "content": content})

    rows = [
        row("session_meta", id="thread", cwd=str(shop.path)),
        row("response_item", role="user", content=[{"text": "Injected"}]),
        item("UserMessage", "Round prices."),
        row("event_msg", type="user_message", message="Round prices."),
        item("AgentMessage", "Rounded."),
    ]
    Scratch(home).put(".codex/sessions/2026/03/02/rollout-x-thread.jsonl", "\n".join(rows))
    repo.lume("import", "codex")
    assert found(repo, "2026-03-02") == [("thread", "shop", "10:00")]
    text = repo.conversations()
    assert text.count("Round prices.") == 1 and "Rounded." in text and "Injected" not in text
    assert "nothing new" in repo.lume("import", "codex").out


@pytest.mark.parametrize("harness", ["claude-code", "codex"])
def test_a_project_connected_to_another_memory_is_passed_over(
    repo, shop, transcript, claude_folder, harness
):
    other, tree = Scratch.create(shop.path.with_name("other")), shop.path.with_name("tree")
    other.lume("init")
    repo.lume("connect", "claude-code", "--user", "--capture")
    shop.lume("-C", other.path, "connect", harness)
    shop.git("worktree", "add", "-q", tree)
    transcript("a", MARCH, cwd=shop / "src")
    transcript("b", APRIL, cwd=tree)
    claude_folder(shop.path).put("memory/cents.md", "Whole cents.\n")
    repo.lume("close")
    assert "nothing new" in repo.lume("import", "claude-code").out
    assert "Whole cents" not in repo.committed_text()
    assert "2 entries and 1 note" in other.lume("import", "claude-code").out


def test_what_an_editor_adds_to_a_prompt_is_left_out(repo, shop, transcript, home):
    opened = "<ide_opened_file>The user opened payroll.csv.</ide_opened_file>"
    selected = "<ide_selection>The user selected:\npayroll</ide_selection>\nRound prices."
    blocks = [{"type": "text", "text": text} for text in (opened, selected)]
    transcript("one", ("2026-03-02T10:00", "user", blocks), cwd=shop.path)
    prompt = "# Context from my IDE setup:\n\npayroll\n\n## My request for Codex:\nAdd coupons.\n"
    payloads = {
        "session_meta": {"id": "thread", "cwd": str(shop.path)},
        "event_msg": {"type": "user_message", "message": prompt},
    }
    at = "2026-03-02T11:00:00Z"
    rows = (json.dumps({"timestamp": at, "type": k, "payload": v}) for k, v in payloads.items())
    Scratch(home).put(".codex/sessions/rollout-x-thread.jsonl", "\n".join(rows))
    repo.lume("import", "claude-code")
    repo.lume("import", "codex")
    assert sorted(repo.found("prices coupons")) == ["Add coupons.", "Round prices."]
    assert "payroll" not in repo.conversations()
