"""The catalogue says what a fresh reading of the files says, whatever has happened to them."""

import sys
from datetime import date

import pytest
from histories import History
from scratch import DAY, SHARDS, set_clock

from lume_git.ladder.due import CloseRequest, DuePeriods, due_now
from lume_git.repo.days import Days, with_catalogue
from lume_git.repo.state import State
from lume_git.repo.summary_index import SummaryIndex
from lume_git.repo.threads import open_threads

FILE = ".git/lume/cache/catalogue-3.sqlite"
ARCHIVE = "memory/daily-journals/archive"
OLD = "memory/daily-journals/2026-04-09.md"


class WithoutCache(State):
    def path(self, *parts):
        return "/dev/null/none" if parts[0].startswith("cache") else super().path(*parts)


def reading(repo):
    days = Days(repo)
    entries = {
        day: [(one.id, one.path, one.when, one.entry.line, one.entry.text) for one in found]
        for day in days.files
        if (found := days.entries(day))
    }
    summaries = SummaryIndex(repo, days)
    tallies = {day: (one.hash, one.entries, one.marked) for day, one in days.tallies.items()}
    corrections = [(one.address, one.corrected_by) for one in summaries.corrections.by_writers()]
    threads = [thread.line for thread in open_threads(summaries)]
    due = due_now(summaries)
    assert due == DuePeriods(summaries, CloseRequest()).periods()
    refs = dict(summaries.refs)
    return days.files, entries, tallies, refs, corrections, threads, due, [*days.unreadable]


def check(scratch):
    fresh = scratch.open().for_reading()
    fresh.state = WithoutCache(fresh.git)
    found = reading(with_catalogue(scratch.open().for_reading()))
    assert found == reading(fresh)
    assert scratch.open().state.has(FILE.removeprefix(".git/lume/"))
    return found


class CheckedHistory(History):
    def after_step(self, clone):
        check(clone.memory)


@pytest.mark.long
@pytest.mark.parametrize("seed", [11, 12])
def test_it_agrees_after_each_step_of_a_random_history(tmp_path, seed):
    CheckedHistory(seed, tmp_path).run(50)


CHANGES = [
    f"printf '\\n## 10:00 — More\\n- [ ] Sweep\\n' >> {OLD}",
    f"git checkout -q -- {OLD}",
    f"git update-index --assume-unchanged {OLD} && sed -i s/Tea/Rum/ {OLD}",
    f"git update-index --no-assume-unchanged {OLD} && git checkout -q -- {OLD}",
    f"echo 'own*' >> .git/info/exclude && printf '## 11:00 — Own\\nX\\n' > {SHARDS}/own.md",
    f": > .git/info/exclude && printf '\\0' > {DAY}",
    f"rm {DAY} && mkdir {ARCHIVE} && git mv {OLD} {ARCHIVE}",
    "git commit -qm moved --no-verify && git switch -qc side HEAD~3",
    "git switch -q main && rm -r memory/weekly-journals",
    "git reset -q --hard && git sparse-checkout set src",
    f"git sparse-checkout disable && echo rubbish > {FILE}",
    "sed -i 's/^timezone.*/timezone = \"Asia\\/Tokyo\"/' .lume.toml",
]


def test_it_follows_what_git_says_and_what_git_was_told_to_pass_over(repo):
    old = repo.write("Tea", "Tea at four.\n\n- [ ] Buy milk", at="2026-04-09T09:00")["id"]
    repo.write("Lunch", at="2026-04-11T09:00")
    repo.lume("close", "--backfill")
    repo.lume("write", "Coffee", "-m", "Coffee at four.", "--corrects", old)
    readings = [check(repo)]
    for change in CHANGES:
        repo.run("sh", "-c", change)
        readings.append(check(repo))
        assert check(repo) == readings[-1], change
    assert len(set(map(repr, readings))) > len(CHANGES) / 2


def test_what_is_due_in_past_years_follows_their_changes(repo):
    repo.set_policy(since=date(2025, 12, 29))
    repo.write("Tea", "Tea at four.", at="2025-12-30T09:00")
    repo.write("Lunch", at="2026-01-06T09:00")

    def due():
        check(repo)
        return repo.lume("status", "--json").json["due"]

    assert due()[:3] == ["2025-12-29", "2025-12-30", "2025-12-31"] and "2026-W01" in due()
    repo.lume("close")
    assert due() == []
    repo.append("memory/daily-journals/2025-12-30.md", "\n## 10:00 — More\n\nCake.\n")
    assert due() == ["2025-12-30", "2025-12", "2025-Q4", "2026-W01"]
    repo.git("checkout", "--", ".")
    assert due() == []
    set_clock("2027-01-01T09:00")
    assert {"2026-01-06", "2026-12-31"} <= set(due())


def test_damage_inside_a_row_is_noticed(repo):
    repo.write("Tea", "Tea at four.")
    before = check(repo)
    whole = (repo / FILE).read_bytes()
    assert b"daily-journals" in whole
    (repo / FILE).write_bytes(whole.replace(b"daily-journals", b"daily-journalz"))
    assert check(repo) == before


def test_a_file_that_changes_after_the_opening_is_read_whole(repo):
    path = repo.write("Tea", "Tea at four.")["path"]
    days = Days(with_catalogue(repo.open()))
    (today,) = days.files
    repo.put(path, "## 08:00 — Early\n\nUp.\n\n" + repo.read(path))
    assert [item.entry.body for item in days.entries(today)] == ["Up.", "Tea at four."]


def test_neither_a_write_nor_a_hook_opens_it(repo):
    (repo / FILE).unlink(missing_ok=True)
    repo.git("lume", "write", "Tea", "-m", "At four.")
    repo.commit({f"{SHARDS}/hand.md": "## 09:00 — Hand\n\nTyped.\n"})
    assert not (repo / FILE).exists()
    repo.lume("status")
    assert (repo / FILE).exists()


@pytest.mark.parametrize("name", ["2026-04-11.md", "2026-04-11-pool.md", "2026-03-01.md"])
def test_a_new_entry_about_a_file_is_found_wherever_its_day_is_kept(workspace, name):
    workspace.commit({"src/pool.py": "size = 1\n"})
    workspace.lume("boot")
    workspace.commit({f"memory/{name}": "## 11:00 — Pool size\n\nNever raise src/pool.py.\n"})
    assert "Pool size" in workspace.lume("log", "--file", "src/pool.py").out


def test_a_failed_reader_leaves_no_git_running(repo):
    command = ("-X", "dev", "-m", "lume_git", "search", "--since", "never", "tea")
    assert "Warning" not in repo.run(sys.executable, *command, status=2).said


def test_boot_does_without_a_history_that_git_cannot_list(repo):
    repo.write("Tea", "Tea at four.")
    repo.git("config", "log.date", "never")
    assert "Tea at four." in repo.lume("boot").out


NOTE, INNER = "memory/topics/zoo.md", "memory/topics/vault"
CHANGES_OF_NOTES = [
    ("otter", f"mkdir -p memory/topics && echo otter > {NOTE}"),
    ("tapir", f"echo tapir > {NOTE} && git add {NOTE} && git commit -qm zoo"),
    ("lemur", f"echo lemur > {NOTE}"),
    ("tapir", f"git checkout -q -- {NOTE}"),
    ("bison", f"git update-index --skip-worktree {NOTE} && echo bison > {NOTE}"),
    ("camel", f"git update-index --no-skip-worktree {NOTE} && rm {NOTE} && echo camel > USER.md"),
    ("hyena", "git commit -qam gone && echo USER.md >> .git/info/exclude && echo hyena > USER.md"),
    ("koala", "echo koala > USER.md"),
    ("moose", f"rm USER.md && git init -q {INNER} && echo moose > {INNER}/a.md"),
    ("panda", f"echo panda > {INNER}/a.md"),
    ("sloth", f"rm -rf {INNER} && echo sloth > docs.md && git add docs.md && git commit -qm docs"
              f" && ln -s ../../docs.md memory/topics/link.md && git add -A && git commit -qm ln"),
    ("zebra", "echo zebra > docs.md"),
    ("skunk", "rm memory/topics/link.md && echo skunk > Soul.MD"),
]  # fmt: skip


def test_search_follows_every_change_of_a_note(repo):
    animals = " ".join(animal for animal, _ in CHANGES_OF_NOTES)
    for animal, change in CHANGES_OF_NOTES:
        # A file that has only just changed is read anyway.
        repo.run("sh", "-c", f"{change} && sleep 0.06")
        for _ in range(2):
            hits = repo.lume("search", animals, "--json").json["hits"]
            assert [hit["snippet"] for hit in hits] == [animal], change
            repo.write(f"Entry {animal[::-1]}")


def test_which_of_two_equal_notes_is_found_does_not_depend_on_the_cache(repo):
    for name in "ba":
        repo.put(f"memory/topics/{name}.md", "## Zoo\nA zebra.\n")
        repo.run("sleep", "0.06")
        found = repo.lume("search", "zebra").out
    repo.run("rm", "-r", ".git/lume/cache")
    assert repo.lume("search", "zebra").out == found


def test_search_follows_today_and_earlier_days_in_turn(repo):
    repo.write("Zoo", "An otter.", at="2026-04-09T09:00")
    set_clock("2026-04-11T14:00")
    for count, day in enumerate(["09", "11", "10", "11", "09"], 2):
        for _ in range(2):
            repo.run("sleep", "0.06")
            assert len(repo.lume("search", "otter", "--json").json["hits"]) == count - 1
        repo.write("Zoo", f"Otter {'abcdefg'[count]} came.", at=f"2026-04-{day}T1{count}:00")
        set_clock("2026-04-11T14:00")


def test_search_forgets_a_day_that_was_deleted_before_midnight(repo):
    repo.put(DAY, "## 10:00 — Draft\n\nA walrus.\n")
    repo.run("sleep", "0.06")
    assert repo.lume("search", "walrus", "--json").json["hits"]
    repo.run("rm", DAY)
    set_clock("2026-04-12T10:00")
    assert not repo.lume("search", "walrus", "--json").json["hits"]
