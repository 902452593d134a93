import json
import os
import shutil

import pytest
from scratch import Scratch, join
from scripted_model import ScriptedModel

from lume_git import Memory

RAISE = "My offer from Northwind is 84k."


def turn(minute, user, agent, day="2026-04-10"):
    at = f"{day}T10:{minute:02}"
    return (at, "user", user), (at, "assistant", agent)


@pytest.fixture
def imported(repo, shop, transcript):
    def imported(*turns, session="one", into=repo):
        rows = [row for number, said in enumerate(turns) for row in turn(number, *said)]
        transcript(session, *rows, cwd=shop.path)
        return into.lume("import", "claude-code")

    return imported


def local_state(repo):
    files = (file for file in (repo / ".git/lume").rglob("*") if file.is_file())
    return b"".join(file.read_bytes() for file in files).decode(errors="replace")


def test_it_is_whole_uncommitted_and_outlives_its_transcript(repo, imported, home):
    reply = "First I traced the cart. " * 2000 + "The voucher is rounded twice."
    imported(("Why is the total off?", reply))
    shutil.rmtree(home / ".claude")
    repo.lume("import", "claude-code")
    repo.lume("close")
    [hit] = repo.lume("search", "voucher", "--json").json["hits"]
    assert (hit["layer"], hit["project"], hit["date"]) == ("conversations", "shop", "2026-04-10")
    assert "rounded twice" in hit["snippet"] and reply in repo.lume("show", hit["id"]).out
    history = repo.git("log", "--all", "-p").out
    assert "project=shop" in history and "total" not in history and "voucher" not in history


def test_only_its_owner_can_read_it_even_in_a_shared_repo(repo, imported):
    repo.git("config", "core.sharedRepository", "world")
    imported((RAISE, "Noted."))
    assert repo.found("84k") == [RAISE]
    top = repo / ".git/lume/conversations"
    assert {path.stat().st_mode & 0o777 for path in (top, *top.rglob("*"))} == {0o700, 0o600}
    shutil.rmtree(top)
    assert repo.found("Northwind") == [] and "offer" not in local_state(repo)


def test_show_gives_the_turns_around_a_hit_and_the_way_on(repo, imported):
    imported(*((f"Question {name}", f"Answer {name}") for name in "abcdefghi"))
    [hit, _] = repo.lume("search", "e", "--json").json["hits"]
    shown = repo.lume("show", hit["id"]).out
    assert [name for name in "abcdefghi" if f"Answer {name}" in shown] == list("cdefg")
    assert "said" in repo.lume("write", "No", "-m", "No.", "--corrects", hit["id"], status=2).err
    later = shown.rpartition("git lume show ")[2].strip("`\n")
    assert "Answer i" in repo.lume("show", later).out
    assert "stays on the machine" in repo.lume("show", "c-20260410-00000000", status=1).err


def test_it_ranks_below_what_was_written_and_matches_as_well(repo, imported):
    repo.write("Vouchers", "They are rounded once, at the end. " + "More on the till. " * 30)
    imported(("Are vouchers rounded?", "Vouchers rounded, vouchers rounded. In Zurich, up."))

    def layers(query, *options):
        hits = repo.lume("search", query, *options, "--json").json["hits"]
        assert [hit["score"] for hit in hits] == sorted(
            (hit["score"] for hit in hits), reverse=True
        )
        return [hit["layer"] for hit in hits]

    assert layers("vouchers rounded") == ["entries", "conversations", "conversations"]
    assert layers("vouchers rounded in Zurich")[0] == "conversations"
    assert layers("vouchers", "--layer", "entries") == ["entries"]
    assert layers("vouchers", "--layer", "conversations", "--since", "2026-04-11") == []


def test_a_word_that_every_turn_has_is_still_found(repo, imported, monkeypatch):
    monkeypatch.setattr("lume_git.recall.search.conversations._MOST_RANKED", 3)
    imported(*((f"Round the {name}", "Done") for name in ["cart", "till", "tax", "fee", "tip"]))
    assert len(repo.found("round")) == 5 and repo.found("round tax")[0] == "Round the tax"


def test_a_damaged_index_or_line_costs_nothing_else(repo, imported):
    imported((RAISE, "Noted."))
    top = repo / ".git/lume/conversations"
    [file] = top.glob("*/*.jsonl")
    file.write_bytes(b'{"key": 3}\n\xff{\n' + file.read_bytes())
    (top / "index-1.db").write_bytes(b"junk" * 2000)
    assert repo.found("Northwind") == [RAISE]


def test_a_shared_session_gets_none_of_it(repo, imported):
    imported((RAISE, "Noted."))
    [hit] = repo.lume("search", "Northwind", "--json").json["hits"]
    shared = {"LUME_SHARED": "1"}
    assert (
        repo.lume("search", "offer", "--project", "shop", "--json", env=shared).json["hits"] == []
    )
    assert "84k" not in repo.lume("show", hit["id"], env=shared, status=1).said


def test_redacted_text_goes_and_no_import_brings_it_back(repo, imported):
    turns = [("Ask Marguerite\nDuval.", 'I asked "marguerite duval".'), ("Go on.", "Done.")]
    imported(*turns)
    assert "conversations" in repo.lume("redact", "--text", "Marguerite Duval", "--dry-run").out
    repo.lume("redact", "--text", "Marguerite Duval")
    assert "duval" not in local_state(repo).lower() and "redact" not in repo.git("log").out
    imported(*turns, ("And Marguerite Duval?", "Away."))
    shutil.rmtree(repo / ".git/lume/conversations")
    imported(*turns)
    assert "duval" not in local_state(repo).lower() and repo.found("go on") == ["Go on."]


def test_a_turn_can_be_redacted_by_its_id(repo, imported):
    turns = [(RAISE, "Ask for 90k."), ("Mend the till.", "Done.")]
    imported(*turns)
    repo.lume("redact", repo.lume("search", "offer", "--json").json["hits"][0]["id"])
    assert "84k" not in local_state(repo)
    shutil.rmtree(repo / ".git/lume/conversations")
    imported(*turns)
    assert "90k" not in local_state(repo) and repo.found("till") == ["Mend the till."]


def test_redacting_a_captured_entry_takes_its_turns(repo, imported, tmp_path):
    model = ScriptedModel(repo, tmp_path / "model")
    model.say("Title: Pay\n- They may leave for a better salary.")
    imported((RAISE, "Noted."))
    model.say("")
    imported((RAISE, "Noted."), ("Mend the till.", "Done."))
    repo.lume("redact", "2026-04-10#10:00")
    assert "84k" not in local_state(repo) and repo.found("till") == ["Mend the till."]
    shutil.rmtree(repo / ".git/lume/conversations")
    imported((RAISE, "Noted."))
    assert "84k" not in local_state(repo)


@pytest.mark.long
def test_another_clones_redaction_reaches_it_by_a_sync(repo, imported, tmp_path):
    repo.write("Contact", "It is Marguerite Duval.")
    other = join(repo, tmp_path)[-1]
    imported(("Ring Marguerite Duval.", "Ringing."), into=other)
    repo.lume("redact", "--text", "Marguerite Duval")
    repo.lume("sync")
    other.lume("sync")
    assert other.found("ring", "--layer", "conversations")[0] == "Ring [redacted]."
    assert "Duval" not in local_state(other)


@pytest.mark.long
def test_a_sync_that_has_no_time_for_it_leaves_the_rest_to_a_close(
    repo, imported, tmp_path, monkeypatch
):
    repo.write("Contact", "It is Marguerite Duval.")
    other = join(repo, tmp_path)[-1]
    imported(("Ring Marguerite Duval.", "Ringing."), into=other)
    imported(("Tea?", "No."), ("Thank Marguerite Duval.", "Done."), session="two", into=other)
    repo.lume("redact", "--text", "Marguerite Duval")
    repo.lume("sync")
    monkeypatch.setattr("lume_git.redaction.local_copies._STEP", -1)
    assert Memory(other.path).sync().ok and "Duval" in other.conversations()

    [hit] = other.lume("search", "thank", "--json").json["hits"]
    assert hit["snippet"] == "Thank [redacted]."
    assert "Thank [redacted]." in other.lume("show", hit["id"]).out
    other.lume("close")
    assert "Duval" not in local_state(other)


def test_what_release_0_2_0_captured_is_not_told_again(repo, imported, tmp_path):
    model = ScriptedModel(repo, tmp_path / "model")
    marker = (
        "id=0123456789ab session=one project=shop reconstructed=transcript through=0a0a0a0a0a0a"
    )
    old = f"## 10:00 — Reconstructed: Pay\n<!-- lume {marker} -->\n\n- 10:00 User: {RAISE}\n"
    repo.commit({"memory/daily-journals/2026-04-10.md": old}, verify=False)
    imported((RAISE, "Noted."))
    assert model.prompts == [] and repo.titles("2026-04-10") == ["Reconstructed: Pay"]
    assert RAISE in repo.conversations()


def test_a_session_that_0_2_0_noted_is_still_captured(repo, transcript, tmp_path):
    transcript("old", *turn(0, RAISE, "Noted."))
    record = {"session": "old", "transcript": str(tmp_path / "old.jsonl"), "project": "shop"}
    repo.put(".git/lume/to-capture/2026-04-10/old.json", json.dumps(record))
    repo.lume("close")
    assert repo.found("offer", "--project", "shop") == [RAISE]


@pytest.mark.parametrize(
    "summariser, settings, cheaper",
    [
        ("claude", {"model": "opus"}, "haiku"),
        ("claude", {"captureModel": "sonnet"}, "sonnet"),
        ("codex", {}, "gpt-6-luna"),
        ("anthropic", {}, "claude-haiku-5-5"),
        ("anthropic", {"model": "own", "baseurl": "http://127.0.0.1:9"}, "own"),
    ],
)
def test_the_cheaper_model_reads_it(repo, shop, transcript, summariser, settings, cheaper):
    for key, value in {"summariser": summariser, **settings}.items():
        repo.git("config", f"lume.{key}", value)
    transcript("one", *turn(0, RAISE, "Noted."), cwd=shop.path)
    assert f"({summariser}, {cheaper})" in repo.lume("import", "claude-code", "--dry-run").err


def test_import_takes_and_leaves_projects_and_folders(repo, shop, transcript, claude_folder):
    blog = Scratch.create(shop.path.with_name("blog"))
    tree = shop.worktree(shop.path.with_name("tree"))
    for number, folder in enumerate((shop.path, tree.path, blog.path, "/gone/Old_Site")):
        transcript(f"s{number}", *turn(number, "Work.", "Done."), cwd=folder)
    claude_folder(shop.path).put("memory/cents.md", "Whole cents.\n")

    def planned(*options):
        data = repo.lume("import", "claude-code", "--dry-run", "--json", *options).json
        return data["projects"], data["notes"]

    assert planned("--project", "shop") == planned("--project", shop.path) == ({"shop": 2}, 1)
    assert planned("--exclude", "shop", "--exclude", "old-site") == ({"blog": 1}, 0)
    assert planned("--exclude", shop.path.parent) == ({"": 1}, 0)
    assert planned("--project", "Old_Site") == ({"Old_Site": 1}, 0)
    assert "blog, shop" in repo.lume("import", "claude-code", "--exclude", "shpo", status=2).err


def test_other_tools_sessions_are_imported_only_by_their_path(repo, shop, transcript, home):
    os.makedirs(watcher := home / ".watcher/sessions")
    transcript("a", *turn(0, "Payroll row 17", "Seen."), cwd=watcher)
    driven = ("2026-04-10T11:00", "user", "Payroll row 18", {"entrypoint": "sdk-ts"})
    transcript("b", driven, cwd=shop.path)
    own = ("2026-04-10T12:00", "user", "Nightly run", {"entrypoint": "sdk-cli"})
    transcript("c", own, cwd=home / ".codex/worktrees/1a2b/shop")
    assert repo.lume("import", "claude-code").err.count("another tool ran them") == 2
    assert repo.found("payroll nightly") == ["Nightly run"]
    repo.lume("import", "claude-code", "--project", watcher)
    assert repo.found("payroll") == ["Payroll row 17"]
