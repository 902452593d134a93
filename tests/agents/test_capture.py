import json

import pytest
from scratch import TOKEN, Scratch, eventually, set_clock
from scripted_model import ScriptedModel
from snapshots import run_once

ASKED = ("2026-04-11T10:00", "user", "Move the store to SQLite.")
DONE = ("2026-04-11T10:05", "assistant", "The store is on SQLite now.")
NOTE = "---\nname: Cents\n---\nPrices are kept in whole cents.\n"
COPY = "memory/projects/shop/claude-code/cents.md"


@pytest.fixture
@run_once
def capturing(repo):
    repo.lume("connect", "claude-code", "--user", "--capture")
    return repo


def entries(repo, day="2026-04-11"):
    return repo.lume("show", day, "--json").json["entries"]


def close_next_day(repo):
    set_clock("2026-04-12T09:00")
    return repo.lume("close")


def test_connecting_says_what_is_stored_and_where_it_goes(repo, tmp_path):
    said = repo.lume("connect", "claude-code", "--capture").err
    assert all(
        words in said for words in ("never committed", "auto-memory", "no remote", "<private>")
    )
    ScriptedModel(repo, tmp_path / "model")
    repo.git("remote", "add", "origin", tmp_path / "hub")
    said = repo.lume("connect", "claude-code", "--capture").err
    assert "summariser (command)" in said and "to origin" in said
    assert "with capture" in repo.lume("status").out
    assert "capture is now off" in repo.lume("connect", "claude-code").err


def test_a_silent_session_gets_an_entry_although_another_wrote(capturing, shop, fire, transcript):
    for session in ("one", "silent"):
        transcript(session, ASKED, DONE)
        fire(shop, "prompt", session)
    shop.write("Wrote")
    assert "Would reconstruct session silent" in capturing.lume("close", "--dry-run").out

    assert "Reconstructed session silent" in close_next_day(capturing).out

    silent, own = entries(capturing)
    assert (silent["session"], silent["project"], own["title"]) == ("silent", "shop", "Wrote")
    assert silent["title"] == "Reconstructed: a session worked"
    assert ASKED[2] in capturing.lume("show", silent["conversation"]).out
    markers = [line for line in capturing.committed_text().splitlines() if "=silent" in line]
    assert "reconstructed=transcript" in markers[0] and " repo=" in markers[0]
    assert "Nothing is due" in capturing.lume("close").out
    capturing.lume("verify")


def test_nothing_is_captured_without_consent(connected, fire, transcript, claude_folder):
    transcript("one", ASKED, DONE)
    claude_folder(connected.path).put("memory/cents.md", NOTE)
    fire(connected, "prompt")
    connected.lume("hook", "after-session", "one")
    close_next_day(connected)
    assert "SQLite" not in connected.committed_text() and "cents" not in connected.committed_text()
    assert connected.conversations() == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "Book it. <private>My PIN is 4711.</private> Thanks.",
        "Book it. <PRIVATE>Mind <private>this</private>:\nMy PIN is 4711</Private>",
        "Book it. <private>My PIN is 4711",
        f"Book it. <private>{'x ' * 9000}\nMy PIN is 4711</private>",
    ],
)
@pytest.mark.parametrize("has_model", [False, True])
def test_private_text_and_secrets_go_nowhere(
    capturing, fire, transcript, tmp_path, prompt, has_model
):
    model = ScriptedModel(capturing, tmp_path / "model") if has_model else None
    reply = f"Booked with {TOKEN}. You said: My PIN is 4711."
    transcript(
        "one", ("2026-04-11T10:00", "user", prompt), ("2026-04-11T10:01", "assistant", reply)
    )
    fire(capturing, "prompt")
    capturing.lume("close")
    kept = capturing.committed_text() + capturing.conversations()
    kept += "".join(model.prompts if model else ())
    assert "Book it." in kept and "PIN" not in kept and TOKEN[:12] not in kept


def test_a_model_writes_the_decisions(capturing, fire, transcript, tmp_path):
    model = ScriptedModel(capturing, tmp_path / "model")
    model.say("Title: The store\n## Forged\n- Chose SQLite, version 3.51.")
    transcript("one", ASKED, DONE)
    fire(capturing, "prompt")
    assert capturing.lume("close", "--dry-run", "--json").json["usage"]["calls"] == 1
    assert capturing.lume("close", "--json").json["usage"]["calls"] == 1
    [entry], [prompt] = entries(capturing), model.prompts
    assert entry["title"] == "Reconstructed: The store" and "Chose SQLite" in entry["body"]
    assert "Not found in the transcript: 3.51" in entry["body"] and ASKED[2] in prompt


def test_a_long_day_reaches_a_small_model_in_parts(capturing, fire, transcript, tmp_path):
    model = ScriptedModel(capturing, tmp_path / "model")
    capturing.git("config", "lume.contexttokens", "2000")
    transcript("one", *[(ASKED[0], "user", f"Step {n}. {'word ' * 60}") for n in range(40)])
    fire(capturing, "prompt")
    capturing.lume("close")
    assert len(model.prompts) > 1 and len(entries(capturing)) == 1
    assert all(f"Step {n}." in "".join(model.prompts) for n in range(40))


@pytest.mark.parametrize("failure", ["exit 1", "echo Untagged"])
def test_a_failing_model_loses_nothing(capturing, fire, transcript, tmp_path, failure):
    model = ScriptedModel(capturing, tmp_path / "model")
    model.run(failure)
    transcript("one", ASKED, DONE, cwd=capturing.path)
    fire(capturing, "prompt")
    capturing.lume("hook", "after-session", "one")
    assert DONE[2] in capturing.conversations() and entries(capturing) == []
    assert "no model read session one" in capturing.lume("close").err
    assert capturing.titles() == ["Reconstructed: a session worked"]
    model.say("Title: The store\n- Chose SQLite.")
    capturing.lume("import", "claude-code")
    assert capturing.titles() == ["Reconstructed: The store", "Reconstructed: a session worked"]


def test_a_session_with_nothing_lasting_gets_no_entry(capturing, fire, transcript, tmp_path):
    model = ScriptedModel(capturing, tmp_path / "model")
    model.say("")
    transcript("one", ASKED, DONE, cwd=capturing.path)
    fire(capturing, "prompt")
    capturing.lume("hook", "after-session", "one")
    assert "2026-04-11 (quiet)" in close_next_day(capturing).out
    assert "nothing new" in capturing.lume("import", "claude-code").out
    assert entries(capturing) == [] and len(model.prompts) == 1 and capturing.found("SQLite")


def test_a_model_reads_each_turn_once_and_is_shown_what_is_written(
    capturing, fire, transcript, tmp_path
):
    model = ScriptedModel(capturing, tmp_path / "model")
    capturing.write("Typo", "Mended a typo.")
    later = ("2026-04-11T13:00", "user", "Index it.")
    for number, rows in enumerate([(ASKED, DONE), (ASKED, DONE), (ASKED, DONE, later)]):
        model.say(f"Title: Round {number}\n- A lesson.")
        transcript("one", *rows)
        fire(capturing, "prompt")
        capturing.lume("hook", "after-session", "one")
    first, second = model.prompts
    assert "SQLite" in first and "Mended a typo." in first
    assert "Index it." in second and "Round 0" in second and "SQLite" not in second
    assert capturing.titles() == ["Reconstructed: Round 0", "Reconstructed: Round 2", "Typo"]


def test_a_resumed_session_adds_only_what_is_new(capturing, fire, transcript):
    later, late = ("2026-04-11T13:00", "user", "Index it."), ("2026-04-12T08:00", "user", "Ship.")
    for rows in ((ASKED,), (ASKED, DONE), (ASKED, DONE, later)):
        transcript("one", *rows)
        fire(capturing, "prompt")
        capturing.lume("hook", "after-session", "one")
    set_clock("2026-04-12T08:00")
    transcript("one", ASKED, DONE, later, late)
    fire(capturing, "prompt")
    capturing.lume("close")
    said = capturing.conversations()
    assert [said.count(row[2]) for row in (ASKED, DONE, later, late)] == [1, 1, 1, 1]
    assert len(entries(capturing)) == len(entries(capturing, "2026-04-12")) == 1


def test_a_transcript_that_moved_is_found_and_a_lost_one_named_once(capturing, fire, transcript):
    fire(capturing, "prompt", "moved")
    fire(capturing, "prompt", "lost")
    transcript("moved", ASKED, DONE, cwd=capturing / ".claude/worktrees/pool")
    assert "lost on 2026-04-11 stays unrecorded" in close_next_day(capturing).err
    assert [entry["session"] for entry in entries(capturing)] == ["moved"]
    assert "lost" not in capturing.lume("close").err


def test_a_sessions_end_captures_it_and_syncs(capturing, shop, fire, transcript, tmp_path):
    hub = Scratch.create(tmp_path / "hub", "--bare")
    capturing.lume("init", "--remote", hub.path)
    transcript("one", ASKED, DONE)
    fire(shop, "prompt")
    assert fire(shop, "end").said == ""
    assert eventually(lambda: "a session worked" in hub.committed_text("main"))
    assert "SQLite" in capturing.conversations() and "SQLite" not in hub.git("log", "-p").out


def test_a_project_that_opts_out(capturing, shop, fire, transcript, claude_folder, tmp_path):
    capturing.write("Known")
    assert "--opt-out" in shop.lume("connect", "claude-code", "--remove").err
    shop.lume("connect", "claude-code", "--opt-out")
    transcript("quiet", ASKED, DONE)
    claude_folder(shop.path).put("memory/cents.md", NOTE)
    for folder in (shop, shop.worktree(tmp_path / "tree")):
        for hook in ("start 1", "prompt", "compacted", "end"):
            assert fire(folder, hook, "quiet", compact_summary="SQLite.").said == ""
    close_next_day(capturing)
    assert "SQLite" not in capturing.committed_text() and not (capturing / COPY).exists()
    assert capturing.conversations() == ""
    assert "takes part again" in shop.lume("connect", "claude-code").err
    assert "Known" in shop.wake()


def test_auto_memory_becomes_the_projects_notes(capturing, shop, claude_folder):
    saved = claude_folder(shop.path)
    saved.put(
        "memory/cents.md", f"\ufeff{NOTE}{TOKEN} <private>PIN</private>".replace("\n", "\r\n")
    )
    saved.put("memory/MEMORY.md", "- [Cents](cents.md)\n")
    capturing.lume("close")
    assert capturing.read(COPY).startswith(NOTE) and capturing.is_clean()
    assert TOKEN not in capturing.committed_text() and "PIN" not in capturing.committed_text()
    assert COPY in capturing.lume("search", "whole cents", "--json").out

    head = capturing.head()
    capturing.lume("close")
    assert capturing.head() == head
    saved.put("memory/cents.md", "Prices are in mills.\n")
    capturing.lume("close")
    assert capturing.read(COPY) == "Prices are in mills.\n"
    (saved / "memory/cents.md").unlink()
    capturing.lume("close")
    assert not (capturing / COPY).exists()
    (saved / "memory/MEMORY.md").unlink()  # All is gone: that is a loss, and the copy stays.
    capturing.lume("close")
    assert (capturing / COPY).with_name("MEMORY.md").exists()
    capturing.lume("verify")


def test_auto_memory_is_found_where_the_settings_moved_it(capturing, shop, transcript, home):
    transcript("old", ASKED, cwd=shop.path)
    shop.put(".claude/settings.local.json", json.dumps({"autoMemoryDirectory": "~/saved"}))
    Scratch(home).put("saved/cents.md", NOTE)
    capturing.lume("close")
    assert capturing.read(COPY) == NOTE


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_a_note_in_another_encoding_is_named_and_its_copy_stays(
    capturing, shop, claude_folder, encoding
):
    saved = claude_folder(shop.path)
    saved.put("memory/cents.md", NOTE)
    capturing.lume("close")
    saved.put("memory/cents.md", f"{NOTE}The café agrees. {TOKEN}\n".encode(encoding))
    said = capturing.lume("close").err
    assert "cents.md was not copied" in said and "UTF-8" in said and TOKEN not in said
    assert capturing.read(COPY) == NOTE and capturing.is_clean()
    saved.put("memory/cents.md", f"{NOTE}The café agrees.\n")
    capturing.lume("close")
    assert "café" in capturing.committed(COPY)


def test_a_note_that_grows_too_large_is_named_and_its_copy_stays(capturing, shop, claude_folder):
    saved = claude_folder(shop.path)
    saved.put("memory/cents.md", NOTE)
    capturing.lume("close")
    saved.append("memory/cents.md", "One more line.\n" * 80_000)
    assert "cents.md was not copied: it is over 1 MB" in capturing.lume("close").err
    assert capturing.read(COPY) == NOTE and capturing.is_clean()
    planned = capturing.lume("import", "claude-code", "--dry-run")
    assert "nothing new" in planned.out and "over 1 MB" in planned.err


def test_a_damaged_record_of_connections_is_reported_until_they_are_made_again(capturing):
    capturing.put(".git/lume/connected.json", "{")
    assert "capture may have stopped" in capturing.lume("doctor", status=1).out
    assert "capture may have stopped" in capturing.lume("boot").out
    capturing.lume("connect", "claude-code", "--user", "--capture")
    assert "capture may have stopped" not in capturing.lume("doctor", status=None).out


def test_auto_memory_overwrites_nobodys_text(capturing, shop, claude_folder):
    capturing.commit({COPY: "From another machine.\n"})
    for text in (NOTE, "Prices are in mills.\n"):
        claude_folder(shop.path).put("memory/cents.md", text)
        capturing.lume("close")
    texts = sorted(file.read_text() for file in (capturing / COPY).parent.iterdir())
    assert texts == ["From another machine.\n", "Prices are in mills.\n"]


def test_auto_memory_brings_no_redacted_text_back(capturing, shop, claude_folder):
    claude_folder(shop.path).put("memory/cents.md", "Ask Marguerite Duval.\n")
    capturing.lume("close")
    capturing.lume("redact", "--text", "-", stdin="Marguerite Duval")
    claude_folder(shop.path).append("memory/cents.md", "Prices are in mills.\n")
    capturing.lume("close")
    assert "mills" in capturing.committed_text() and "Duval" not in capturing.committed_text()
    claude_folder(shop.path).put("memory/cents.md", "On Mondays, ask Marguerite Duval first.\n")
    capturing.lume("close")
    texts = [file.read_text() for file in (capturing / COPY).parent.iterdir()]
    assert texts == ["On Mondays, ask [redacted] first.\n"]


def test_a_later_note_brings_back_no_other_spelling_and_no_name(capturing, shop, claude_folder):
    saved = claude_folder(shop.path)
    saved.put("memory/marta_quill.md", "Marta Quill likes tea.\n")
    capturing.lume("close")
    capturing.lume("redact", "--text", "Marta Quill")
    saved.append("memory/marta_quill.md", "And cake.\n")
    saved.put("memory/MartaQuill-pay.md", "It is due.\n")
    saved.put("memory/MEMORY.md", "- [Tea](marta_quill.md)\n")
    capturing.lume("close")
    assert "quill" not in capturing.git("log", "-p").out.lower()
    names = sorted(file.name for file in (capturing / COPY).parent.iterdir())
    assert names == ["MEMORY.md", "redacted-pay.md", "redacted.md"]
    assert "And cake." in (capturing / COPY).with_name("redacted.md").read_text()


def test_a_transcript_brings_no_redacted_text_back(capturing, shop, fire, transcript):
    capturing.write("Choice", "It is SQLite.", session="other")
    capturing.lume("redact", "--text", "SQLite")
    transcript("one", ASKED, DONE)
    fire(shop, "prompt")
    capturing.lume("hook", "after-session", "one")
    assert "Reconstructed" in capturing.committed_text()
    assert "SQLite" not in capturing.git("log", "-p").out + capturing.conversations()


def test_a_prompt_typed_in_mid_turn_is_kept(capturing, fire, transcript):
    typed = {"type": "queued_command", "prompt": "No, use Postgres", "commandMode": "prompt"}
    row = {"type": "attachment", "timestamp": "2026-04-11T10:01:00Z", "attachment": typed}
    transcript("one", ASKED, json.dumps(row), DONE)
    fire(capturing, "prompt")
    capturing.lume("close")
    assert capturing.found("Postgres") == ["No, use Postgres"]


@pytest.mark.parametrize("scope", [(), ("--user",)])
def test_a_memory_that_was_replaced_captures_no_more(repo, shop, transcript, claude_folder, scope):
    other = Scratch.create(shop.path.with_name("other"))
    other.lume("init")
    for memory in (repo, other):
        shop.lume("-C", memory.path, "connect", "claude-code", "--capture", *scope)
    transcript("one", ASKED, cwd=shop.path)
    claude_folder(shop.path).put("memory/cents.md", NOTE)
    repo.lume("close")
    other.lume("close")
    assert other.read(COPY) == NOTE and not (repo / COPY).exists()


def test_a_project_is_told_that_the_users_connection_still_captures(capturing, shop):
    assert "still captures" in shop.lume("connect", "claude-code").err
    assert "capture is now off" in capturing.lume("connect", "claude-code", "--user").err
