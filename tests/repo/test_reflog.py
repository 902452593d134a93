from lume_git.git.process import Git
from lume_git.git.reflog import moves_of

MAIN = "refs/heads/main"


def assert_as_git_lists(scratch, git):
    listed = scratch.git("log", "-g", "--date=unix", "--format=%H %gd %gs", MAIN, "--").out
    found = (f"{one.commit} main@{{{one.time}}} {one.reason}\n" for one in moves_of(git, MAIN))
    assert "".join(found) == listed


def test_a_long_log_with_a_commit_that_is_gone(plain):
    for number in range(60):
        plain.git("commit", "--allow-empty", "-qm", f"Number {number}")
    gone = plain.head()
    plain.git("reset", "-q", "HEAD~1")
    (plain / f".git/objects/{gone[:2]}/{gone[2:]}").unlink()
    assert_as_git_lists(plain, Git(str(plain.path)))


def test_the_moves_are_those_that_git_lists(plain):
    plain.commit({"a": "1"})
    first = plain.head()
    for command in (
        ("commit", "--allow-empty", "-m", "Tea <for> 2 +0100\tand caf\u00e9"),
        ("update-ref", MAIN, first),
        ("commit", "--allow-empty", "-m", "long " * 2000),
        ("reset", "--hard", first),
    ):
        plain.git(*command)
        git = Git(str(plain.path))
        assert_as_git_lists(plain, git)
        assert next(moves_of(git, MAIN)).commit == plain.head()
    plain.git("reflog", "expire", "--expire=now", "--all")
    assert list(moves_of(git, MAIN)) == []
