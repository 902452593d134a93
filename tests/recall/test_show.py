from scratch import set_clock

from lume_git.recall.index import rebuild_index
from lume_git.store.fold import fold
from lume_git.store.transaction import transact


def test_a_day_has_its_entries_in_order_and_its_summary(any_memory):
    repo = any_memory.scratch
    late = repo.write("Late", "Second.", at="2026-04-11T15:00")
    any_memory.entry("2026-04-11 08:00", "Early", "First.")
    any_memory.summary("2026-04-11", "Two things happened.")
    shown = repo.lume("show", "today", "--json").json
    assert [entry["title"] for entry in shown["entries"]] == ["Early", "Late"]
    assert shown["entries"][1].items() >= {"id": late["id"], "time": "15:00", "line": 1}.items()
    assert shown["summary"].items() >= {"text": "Two things happened.", "stale": False}.items()
    repo.write("Later", at="2026-04-11T16:00")
    set_clock("2026-04-12T09:00")
    assert repo.lume("show", "yesterday", "--json").json["summary"]["stale"]
    assert "stale" in repo.lume("show", "2026-04-11").out


def test_an_entry_by_minute_letter_or_id(repo, memory):
    memory.entry("2026-04-10 14:05a", "One", "Alpha.", id="first")
    memory.entry("2026-04-10 14:05b", "Two", "Beta.")

    def titles(address):
        return [entry["title"] for entry in repo.lume("show", address, "--json").json["entries"]]

    assert titles("2026-04-10#14:05") == ["One", "Two"]
    assert titles("2026-04-10#14:05b") == ["Two"]
    assert titles("first") == ["One"]
    assert "has no entry" in repo.lume("show", "2026-04-10#09:00", status=1).err


def test_bad_addresses_are_explained_and_no_other_file_is_shown(repo):
    repo.put("private.md", "Not memory.")
    assert "not a real" in repo.lume("show", "2026-02-30", status=2).err
    for address in ("nonsense", "private.md", "memory/../private.md", ".git/config", ""):
        assert "nothing has the address" in repo.lume("show", address, status=1).err
    assert repo.lume("show", "2020-01-01", "--json").json["entries"] == []


def test_sources_walk_down_to_the_entries(any_memory):
    any_memory.entry("2026-03-10", "Raw", "The raw words.")
    for label in ("2026-03-10", "2026-W11", "2026-03", "2026-Q1"):
        any_memory.summary(label, f"About {label}.")
    repo = any_memory.scratch
    assert "raw words" not in repo.lume("show", "2026-Q1").out
    assert "2026-03 (1)" in repo.lume("show", "2026").out
    text = repo.lume("show", "2026-Q1", "--sources").out
    steps = [
        "About 2026-Q1.",
        "About 2026-03.",
        "About 2026-W11.",
        "About 2026-03-10.",
        "raw words",
    ]
    assert sorted(steps, key=text.index) == steps


def test_blame_names_the_writing_commit_and_not_the_merge_of_shards(either):
    either.write("Mine", session="night")
    written = either.head()
    either.write("Theirs", session="day")
    opened = either.open()
    transact(opened, lambda tx: fold(tx, opened.today()))
    either.append(opened.layout.day_file(opened.today()), "\n## 14:06 — By hand\n\nLoose.\n")
    entries = {
        e["title"]: e for e in either.lume("show", "today", "--blame", "--json").json["entries"]
    }
    assert (entries["Mine"]["blame"]["commit"], entries["Mine"]["session"]) == (written, "night")
    assert entries["By hand"]["blame"] is None
    either.commit(verify=False)
    assert either.head()[:12] in either.lume("show", "today#14:06", "--blame").out


def test_the_index_is_short_and_committed_only_when_it_changes(any_memory):
    repo = any_memory.scratch
    for day in range(1, 12):
        any_memory.entry(f"2026-04-{day:02}", f"Work {day}", "Done.")
    any_memory.summary("2026-04-10", "We moved the queue.")
    for number in range(60):
        repo.put(f"memory/projects/p{number:02}.md", "# P\n\n**Status:** blocked on DNS\n")
    repo.put("memory/projects/a-finished.md", "---\nstatus: done\n---\n")
    rebuild_index(repo.open())
    index = repo.git("show", "HEAD:memory/INDEX.md").out
    assert len(index.splitlines()) <= 50
    assert "- 2026-04-10: We moved the queue." in index and "- 2026-04-11: Work 11" in index
    assert "- p00: blocked on DNS" in index and "- a-finished:" not in index
    head = repo.head()
    rebuild_index(repo.open())
    assert repo.head() == head


def test_an_index_written_or_edited_by_hand_is_kept(repo, memory):
    memory.entry("2026-04-10", "Work", "Done.")
    rebuild_index(repo.open())
    memory.entry("2026-04-11", "More", "Done.")
    for text in (repo.read("memory/INDEX.md") + "My own line.\n", "# Mine\nMy own line.\n"):
        repo.put("memory/INDEX.md", text)
        head = repo.head()
        rebuild_index(repo.open())
        assert repo.head() == head and repo.read("memory/INDEX.md") == text
        assert "My own line." in repo.lume("boot").out
