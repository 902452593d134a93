"""A memory's own branch comes back if it is deleted under its checkout."""

from scratch import Scratch


def test_it_keeps_its_history_and_its_policy(tmp_path):
    code, hub = Scratch.create(tmp_path / "code"), Scratch.create(tmp_path / "hub.git", "--bare")
    code.commit({"app.py": "pass\n"})
    code.lume("init", "--remote", hub.path)
    code.write("Cache")
    code.git("update-ref", "-d", "refs/heads/lume/memory")
    assert "brought back" in code.lume("log").err
    code.lume("sync")
    assert "Cache" in hub.committed_text("lume/memory") and Scratch(code / ".lume").is_clean()
