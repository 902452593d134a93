"""What `sync` and `close` tell a session that other people can read."""

import pytest
from scratch import TOKEN, Scratch

PRIVATE = "biopsy"


@pytest.mark.parametrize("command", ["sync", "close"])
def test_a_repair_does_not_name_the_entry(repo, command):
    path = repo.write("Biopsy")["path"]
    said = []
    for env in ({}, {"LUME_SHARED": "1"}):
        repo.put(path, "")
        said.append(repo.lume(command, "--json", env=env).said)
        assert "Biopsy" in repo.read(path)
    assert "Biopsy" in said[0] and "Biopsy" not in said[1]


def test_a_sync_that_fails_does_not_say_why(repo, tmp_path):
    repo.lume("init", "--remote", Scratch.create(tmp_path / "hub.git", "--bare").path)
    repo.commit({"memory/topics/biopsy.md": f"{TOKEN}\n"}, verify=False)
    assert PRIVATE in repo.lume("sync", status=1).err
    assert PRIVATE not in repo.lume("sync", env={"LUME_SHARED": "1"}, status=1).said
