"""An entry knows its code, and git says what has become of it."""

import pytest
from scratch import TOKEN, Scratch

from lume_git import Memory
from lume_git.journal.code_marks import CodeFile, CodeMark
from lume_git.journal.markers import format_marker, parse_marker
from lume_git.text.file_names import file_names

UTILS = "".join(f"def helper_{number}():\n    return {number}\n" for number in range(20))


@pytest.fixture
def shop(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("LUME_REPO", str(repo.path))
    shop = Scratch.create(tmp_path / "shop")
    shop.put(".gitignore", ".env\n")
    shop.put("till/_utils.py", UTILS)
    commit_on(shop, "2026-01-01", {"app.py": "pass\n", "till/app.py": "till\n"})
    return shop


def commit_on(code, day, files=None):
    for name, text in (files or {}).items():
        code.put(name, text)
    code.git("add", "-A")
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T12:00:00+00:00")
    code.git("commit", "-qm", "Work", env=dates)


def write(code, body, *more):
    return code.lume("write", "Note", "-m", body, *more, "--json").json["id"]


def shown(code, identity):
    return code.lume("show", identity, "--json").json["entries"][0]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("See till/app.py.", "till/app.py"),
        ("(in ./till/app.py:12), and so on", "till/app.py"),
        ("**tests/test_a.py::test_b** fails", "tests/test_a.py"),
        ("[the docs](docs/a.md#top)", "docs/a.md"),
        ("修改了till/app.py的导入", "till/app.py"),
        ("It is in `my notes/a b.txt` now", "my notes/a b.txt"),
        ("app/(shop)/[id]/page.tsx, too", "app/(shop)/[id]/page.tsx"),
        ("The Makefile builds it", "Makefile"),
        ("Run `configure` first", "configure"),
        ("Mind .gitignore's order", ".gitignore"),
    ],
)
def test_a_path_is_found_as_people_write_it(text, name):
    assert name in file_names(text)


def test_plain_words_and_figures_name_no_file():
    assert file_names("We test and build version 2.1, and it's done. Then install it.") == []


def test_any_path_survives_the_marker():
    mark = CodeMark("abc", "a b", (CodeFile("a,b%2C: -->.py", "123"), CodeFile("é.py")))
    assert CodeMark.read(parse_marker(format_marker(mark.fields()))) == mark


def test_an_entry_records_its_commit_its_branch_and_its_files(shop):
    shop.git("switch", "-qc", "cart")
    shop.put("new.py", "not added yet\n")
    shop.put(".env", "PIN=4711\n")
    till = Scratch(shop / "till")
    body = "The helpers live in _utils.py, unlike missing.py and .env. See new.py."
    entry = shown(shop, write(till, body, "--file", "app.py"))
    assert shop.head().startswith(entry["commit"]) and entry["branch"] == "cart"
    assert entry["files"] == ["till/app.py", "till/_utils.py", "new.py"]


def test_facts_and_python_record_files_too(repo, shop):
    shop.lume("fact", "add", "app.py starts it.", "--file", "till/app.py")
    memory = Memory(repo.path, project="shop")
    assert shown(shop, memory.write("A", "B", files=["app.py"]).id)["files"] == ["app.py"]
    old = memory.add_fact("It is slow.", files=[shop / "till/_utils.py"]).id
    memory.add_fact("It is fast.", supersedes=old)
    facts = shop.lume("fact", "list", "--json").json["facts"]
    assert {fact["text"]: fact["files"] for fact in facts} == {
        "app.py starts it.": ["till/app.py", "app.py"],
        "It is fast.": ["till/_utils.py"],
    }
    repo.lume("verify")


@pytest.mark.parametrize("name", ["ap.py", "till", ".env", "../repo/.lume.toml"])
def test_what_is_no_file_of_the_code_is_refused(repo, shop, name):
    shop.put(".env", "PIN=4711\n")
    for command in (("write", "Note", "-m", "Text."), ("fact", "add", "Text.")):
        assert f"{name} is no file" in shop.lume(*command, "--file", name, status=2).err
    assert "Text." not in repo.committed_text()


def test_the_same_words_about_another_file_are_no_retry(shop):
    ids = [write(shop, "Slow.", "--file", name) for name in ("app.py", "till/app.py", "app.py")]
    assert ids[0] == ids[2] != ids[1]


def test_a_credential_in_a_branchs_name_costs_no_entry(repo, shop):
    shop.git("switch", "-qc", f"try-{TOKEN}")
    write(shop, "It works.")
    assert "It works." in repo.committed_text() and TOKEN not in repo.committed_text()


def test_redacted_text_does_not_come_back_as_a_branch_or_a_path(repo, shop):
    shop.git("switch", "-qc", "northwind-deal")
    shop.put("northwind-deal.py", "pass\n")
    write(shop, "The northwind-deal is on.")
    repo.lume("redact", "--text", "northwind-deal", "--reason", "It is secret")
    write(shop, "Plain words.", "--file", "northwind-deal.py")
    assert "Plain words." in repo.committed_text() and "northwind" not in repo.committed_text()


def remark(code, identity):
    return shown(code, identity)["code_changes"]


def test_an_untouched_file_gets_no_remark_however_its_commit_fares(shop, tmp_path):
    shop.git("switch", "-qc", "cart")
    commit_on(shop, "2026-04-10", {"cart.py": "draft\n"})
    shop.put("cart.py", "final\n")
    entry = write(shop, "cart.py rounds once.")
    commit_on(shop, "2026-04-12")
    shop.git("switch", "-q", "main")
    assert remark(shop, entry) == "cart.py is not on this branch, but was on cart"
    shop.git("merge", "-q", "--squash", "cart")
    commit_on(shop, "2026-04-13", {"app.py": "other work\n"})
    shop.git("branch", "-qD", "cart")
    shop.git("clone", "-q", "--no-local", "-c", "core.autocrlf=true", ".", tmp_path / "elsewhere")
    clone = Scratch(tmp_path / "elsewhere")
    assert clone.read("cart.py") == "final\r\n"
    assert remark(shop, entry) is remark(clone, entry) is None
    clone.put("cart.py", "changed\r\n")
    assert (remark(shop, entry), remark(clone, entry)) == (None, "cart.py has changed since")


def test_a_file_is_followed_until_it_is_gone(shop):
    entry = write(shop, "The helpers live in _utils.py.")
    (shop / "till/_utils.py").rename(shop / "till/tools.py")
    assert remark(shop, entry) == "till/_utils.py has moved to till/tools.py"
    commit_on(shop, "2026-04-12")
    shop.git("switch", "-qc", "tidy")
    shop.git("mv", "till/tools.py", "helpers.py")
    commit_on(shop, "2026-04-13", {"helpers.py": UTILS + "pass\n"})
    assert remark(shop, entry) == "till/_utils.py has moved to helpers.py and changed since"
    shop.git("switch", "-q", "main")
    assert remark(shop, entry) == "till/_utils.py has moved to till/tools.py"
    shop.put("till/_utils.py", "from till.tools import *\n")
    assert remark(shop, entry) == "till/_utils.py has moved to till/tools.py"
    (shop / "till/_utils.py").unlink()
    shop.git("rm", "-q", "till/tools.py")
    assert remark(shop, entry) == "till/_utils.py is gone"


def test_every_reader_gives_the_remark_and_hides_nothing(repo, shop):
    entry = write(shop, "The helpers live in _utils.py.")
    fact = shop.lume("fact", "add", "The helpers are pure.", "--file", "till/_utils.py", "--json")
    readers = {
        ("boot",): 2,
        ("search", "helpers"): 2,
        ("show", entry): 1,
        ("show", "today"): 1,
        ("show", fact.json["id"]): 1,
        ("fact", "list"): 1,
    }
    assert not any("changed since" in shop.lume(*reader).out for reader in readers)
    shop.append("till/_utils.py", "pass\n")
    for reader, count in readers.items():
        text = shop.lume(*reader).out
        assert text.count("till/_utils.py has changed since") == text.count("The helpers") == count
    assert "has changed since" in repo.lume("log").out  # Also from the memory's folder.
    assert len(Memory(repo.path).search("", project="shop", file="till/_utils.py").hits) == 2
    assert Memory(repo.path).facts()[0].code_changes == "till/_utils.py has changed since"
    assert "supersedes" not in shop.lume("fact", "add", "The helpers are pure.").out
    assert "changed since" not in shop.lume("fact", "list").out  # It has been stated anew.


def test_an_older_entry_counts_as_of_its_date(shop, memory):
    commit_on(shop, "2026-02-01", {"app.py": "new\n"})
    memory.entry("2026-01-15", "Early", "See app.py and _utils.py.", id="e1", project="shop")
    memory.entry("2026-02-15", "Late", "See app.py, e.g. for Node.js.", id="e2", project="shop")
    memory.entry("2026-02-15", "Blog", "See _utils.py.", id="e3", project="blog")
    assert (remark(shop, "e1"), remark(shop, "e2")) == ("app.py has changed since", None)
    shop.git("mv", "till/_utils.py", "helpers.py")
    commit_on(shop, "2026-03-01")
    memory.entry("2026-03-15", "After", "We once had _utils.py.", id="e4", project="shop")
    assert remark(shop, "e1").endswith("; till/_utils.py has moved to helpers.py")
    assert remark(shop, "e3") is remark(shop, "e4") is None
    assert listed(shop, "helpers.py") == ["e1"]


def listed(code, name, *more):
    return [one["id"] for one in code.lume("log", "--file", name, *more, "--json").json["entries"]]


def test_log_and_search_follow_renames(repo, shop):
    before = write(shop, "Rounding is in _utils.py.")
    write(shop, "Rounding is called by app.py.")
    shop.git("mv", "till/_utils.py", "helpers.py")
    commit_on(shop, "2026-04-12", {"helpers.py": UTILS + "pass\n"})
    after = write(shop, "Rounding is slow.", "--file", "helpers.py")
    for name in ("helpers.py", "till/_utils.py", shop / "helpers.py"):
        assert sorted(listed(shop, name)) == sorted([before, after])
        for query in (["rounding"], []):
            hits = shop.lume("search", *query, "--file", name, "--json").json["hits"]
            assert {hit["id"] for hit in hits} == {before, after}
    assert len(listed(repo, "helpers.py", "--project", "shop")) == 2
    assert listed(shop, "till/app.py") == []
    assert "No hits" in shop.lume("search", "rounding", "--file", "till/app.py").out
    assert "no file of" in shop.lume("log", "--file", "till", status=2).err


@pytest.mark.parametrize("where", [("--branch",), ("--root", "memory")])
def test_a_memory_in_the_codes_repo_knows_that_code(plain, where):
    plain.commit({"app.py": "pass\n"})
    plain.lume("init", *where)
    entry = write(plain, "app.py starts it, as .lume.toml does not say.")
    assert shown(plain, entry)["files"] == ["app.py"] and remark(plain, entry) is None
    plain.commit({"app.py": "changed\n"})
    assert remark(plain, entry) == "app.py has changed since" and listed(plain, "app.py") == [entry]


def test_code_that_is_not_on_this_machine_gets_no_remark(repo, shop):
    entry = write(shop, "The helpers live in _utils.py.")
    shop.path.rename(shop.path.with_name("away"))
    assert remark(repo, entry) is None
