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
