import shutil

import pytest
from scratch import Scratch

from lume_git.repo.opt_out import has_opted_out


def opt_out(folder):
    return folder.lume("connect", "claude-code", "--opt-out")


@pytest.fixture(params=["a repo", "no repo"])
def client(request, tmp_path):
    if request.param == "a repo":
        return Scratch.create(tmp_path / "client")
    (tmp_path / "client").mkdir()
    return Scratch(tmp_path / "client")


def test_it_holds_wherever_the_folder_goes(repo, client, fire, transcript, tmp_path):
    repo.lume("connect", "claude-code", "--user", "--capture")
    opt_out(client)
    moved = Scratch(client.path.rename(tmp_path / "archived"))
    for number, folder in enumerate((client.path, moved.path, moved / "src")):
        transcript(f"s{number}", (f"2026-04-10T1{number}:00", "user", "The merger."), cwd=folder)
    assert fire(moved, "start 1").said == ""
    shutil.rmtree(moved.path)
    Scratch.create(client.path)
    ran = repo.lume("import", "claude-code")
    assert "nothing new" in ran.out and ran.err.count("opted out") == 3


def test_it_covers_repos_inside_until_connecting_there_undoes_it(repo, client):
    inner = Scratch.create(client / "vendor/library")
    opt_out(client)
    assert has_opted_out(str(inner.path)) and not has_opted_out(f"{client.path}-two")
    assert "connect there" in inner.lume("-C", repo.path, "connect", "claude-code").err
    assert "takes part again" in client.lume("-C", repo.path, "connect", "claude-code").err
    assert not has_opted_out(str(inner.path))


def test_it_covers_a_submodule_when_release_0_2_0_recorded_it(shop, tmp_path):
    library = Scratch.create(tmp_path / "library")
    library.commit({"a.py": "pass\n"})
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib")
    shop.git("config", "lume.optOut", "true")
    assert has_opted_out(str(shop / "lib")) and not has_opted_out(str(library.path))


def test_the_home_folder_does_not_speak_for_its_repos(home):
    project = Scratch.create(home / "shop")
    assert "still take part" in opt_out(Scratch(home)).err
    assert has_opted_out(str(home / "Downloads")) and not has_opted_out(str(project.path))


def test_it_stops_a_capture_that_was_still_to_come(repo, shop, fire, transcript):
    repo.lume("connect", "claude-code", "--user", "--capture")
    transcript("one", ("2026-04-11T10:00", "user", "The merger."))
    fire(shop, "prompt")
    opt_out(shop)
    repo.lume("close")
    assert repo.conversations() == "" and repo.titles() == []
