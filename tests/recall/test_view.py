"""What the page holds. tests/page/ tries it in browsers."""

from pathlib import Path

from scratch import TOKEN


def page_of(repo):
    return Path(repo.lume("view").out.strip()).read_text()


def test_lost_text_is_shown_but_never_what_was_let_go(repo):
    lost = repo.write("Lost one", "The ferry leaves.\nThe password is hunter22.", session="a")
    let_go = repo.write("Walrus", "The walrus is private.", session="b")
    repo.commit({lost["path"]: None}, "Nightly backup", verify=False)
    (repo / let_go["path"]).unlink()
    repo.git("add", "-A")
    repo.lume("allow", "--reason", "It was not ours")
    repo.commit()
    page = page_of(repo)
    assert all(words in page for words in ("The ferry leaves.", "Nightly backup", "not ours"))
    assert "alrus" not in page and "hunter22" not in page
    assert repo.is_clean()


def test_an_uncommitted_loss_and_a_wiped_note_are_shown(repo, memory):
    repo.commit({"MEMORY.md": "- The kiln is fired on Mondays.\n"})
    repo.commit({"MEMORY.md": None}, verify=False)
    (repo / repo.write("Gone", "The sluice was opened.")["path"]).unlink()
    memory.entry("2026-04-10", "Key", TOKEN)
    page = page_of(repo)
    assert "The kiln is fired" in page and "The sluice was opened." in page and TOKEN not in page


def test_only_its_own_page_is_overwritten(either):
    either.put("MEMORY.md", "Mine.\n")
    assert "did not write it" in either.lume("view", "-o", "MEMORY.md", status=1).err
    assert either.read("MEMORY.md") == "Mine.\n"
    for _ in range(2):
        either.lume("view", "-o", "out/page.html", "--no-history")
    assert "Mine." in either.read("out/page.html")
