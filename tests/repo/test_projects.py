from pathlib import Path

import pytest
from scratch import Scratch, converge, set_clock

from lume_git.journal.repo_marks import new_names


@pytest.fixture
def memory(repo, monkeypatch):
    monkeypatch.setenv("LUME_REPO", str(repo.path))
    return repo


def code(path, remote=None, first="start"):
    project = Scratch.create(path)
    when = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2026-01-01T00:00:00Z")
    project.git("commit", "-q", "--allow-empty", "-m", first, env=when)
    if remote:
        project.git("remote", "add", "origin", remote)
    return project


def project_of(checkout):
    identity = checkout.write(f"In {checkout.path}")["id"]
    return checkout.lume("show", identity, "--json").json["entries"][0]["project"]


def test_worktrees_and_clones_are_one_project(memory, tmp_path):
    shop = code(tmp_path / "shop")
    assert project_of(shop.worktree(tmp_path / "fix-login")) == "shop"
    assert project_of(shop.clone(tmp_path / "copy")) == "shop"
    assert project_of(shop) == "shop"


def test_another_machine_takes_the_name_from_the_entries(memory, tmp_path, monkeypatch):
    assert project_of(code(tmp_path / "shop", "git@forge.example:acme/shop.git")) == "shop"
    monkeypatch.setenv("LUME_REPO", str(memory.clone(tmp_path / "laptop").path))
    there = code(tmp_path / "src", "https://me@forge.example/Acme/shop", first="shallow, say")
    assert project_of(there) == "shop"


@pytest.mark.parametrize(
    "second",
    [
        {"first": "another history"},
        {"remote": "git@forge.example:harbour/app.git", "first": "another history"},
        {"remote": "git@forge.example:acme/harbour.git"},  # From the same template.
    ],
)
def test_two_repos_with_one_folder_name_are_two_projects(memory, tmp_path, second):
    assert project_of(code(tmp_path / "orchard/app", "git@forge.example:orchard/app.git")) == "app"
    assert project_of(code(tmp_path / "harbour/app", **second)) == "harbour-app"


def test_two_repos_that_began_alike_and_were_never_cloned_are_two_projects(memory, tmp_path):
    billing, shop = code(tmp_path / "billing"), code(tmp_path / "shop")
    assert [project_of(one) for one in (billing, shop, billing)] == ["billing", "shop", "billing"]
    hits = memory.lume("search", "in", "--project", "shop", "--json").json["hits"]
    assert [hit["project"] for hit in hits] == ["shop"]


def test_a_project_keeps_its_name_as_it_gains_commits_and_a_remote_and_moves(memory, tmp_path):
    new = Scratch.create(tmp_path / "idea")
    assert project_of(new) == "idea"
    new.git("commit", "-q", "--allow-empty", "-m", "start")
    new.git("remote", "add", "origin", "git@forge.example:acme/product.git")
    assert new.write("Later")["committed"]
    new.path.rename(tmp_path / "product")
    assert project_of(Scratch(tmp_path / "product")) == "idea"


@pytest.mark.parametrize("name", [".emacs.d", "🚀", "_"])
def test_a_hidden_or_wordless_folder_is_a_project_like_any_other(memory, tmp_path, name):
    checkout = code(tmp_path / "ana" / name)
    memory.lume("write", "Elsewhere", "-m", "In no project.", "--project", "")
    assert project_of(checkout) == name
    assert f"In {checkout.path}" in checkout.lume("boot").out
    assert len(memory.lume("log", "--project", name, "--json").json["entries"]) == 1


@pytest.mark.parametrize("make", [Path.mkdir, Path.touch])
def test_an_empty_dot_git_is_no_repo(memory, tmp_path, make):
    shop = code(tmp_path / "shop")
    for folder in (tmp_path / "scratch", shop.path / "src"):
        folder.mkdir()
        make(folder / ".git")
    assert project_of(Scratch(tmp_path / "scratch")) is None
    assert project_of(Scratch(shop.path / "src")) == "shop"


@pytest.fixture
def two_machines(pair, tmp_path):
    """Each has a different repo called `api`. Gives a function that runs lume on one of them."""
    memory, laptop = pair
    places = {
        "work": (memory, code(tmp_path / "work/api", "git@forge.example:firm/api.git")),
        "toy": (laptop, code(tmp_path / "toy/api", first="another history")),
    }

    def run(place, *args):
        clone, project = places[place]
        return project.lume("-C", str(clone.path), *args)

    return run, lambda: converge(memory, laptop)


@pytest.mark.long
def test_repos_that_two_machines_gave_one_name_stay_apart(two_machines):
    run, meet = two_machines
    for place in ("work", "toy"):
        run(place, "write", f"Entry of {place}", "-m", "On the database.", "--session", place)
        run(place, "fact", "add", f"The {place} database is special.")
        run(place, "search", "database")  # The index is built before they meet.
    meet()
    names = set()
    for place in ("work", "toy"):
        entry = run(place, "write", f"Later of {place}", "-m", "Database.", "--json").json
        name = run(place, "show", entry["id"], "--json").json["entries"][0]["project"]
        names.add(name)
        assert f"project {name}" in run(place, "boot").out
        for machine in ("work", "toy"):
            hits = run(machine, "search", "database", "--project", name, "--json").json["hits"]
            assert len(hits) >= 2
            assert all(place in hit["title"] + hit["snippet"] for hit in hits)
    assert len(names) == 2 and "api" in names


@pytest.mark.parametrize("first", ["work", "toy"])
def test_each_of_them_keeps_its_card_and_its_work_in_hand(two_machines, pair, first):
    run, meet = two_machines
    for place, clone in zip(("work", "toy"), pair, strict=True):
        set_clock(f"2026-04-11T{15 if place == first else 16}:00")
        run(place, "write", "Start", "-m", "It begins.", "--session", place)
        [rule] = run(place, "propose", f"The {place} rule.", "--json").json["proposals"]
        clone.lume("approve", rule["id"])
        clone.put("memory/projects/api/NOW.md", f"The {place} task.\n")
    meet()
    for place, other in (("work", "toy"), ("toy", "work")):
        booted = run(place, "boot").out
        assert f"The {place} rule." in booted and f"The {place} task." in booted
        assert f"The {other} rule." not in booted and f"The {other} task." not in booted


def test_a_name_that_was_only_read_under_gives_way_to_a_stored_one(two_machines):
    run, meet = two_machines
    run("toy", "boot")
    run("work", "fact", "add", "Never wipe the database.")
    meet()
    assert "project api-" in run("toy", "boot").out


def test_marks_that_one_repo_had_in_turn_keep_its_name():
    begun, shallow, whole = "aaaa", ":bbbb:cc", "aaaa:bbbb:cc"
    claims = [("api", begun), ("api", shallow), ("API", "dddd"), ("api", whole)]
    assert list(new_names(claims)) == [("API", "dddd")]
