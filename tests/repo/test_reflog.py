from lume_git.git.process import Git
from lume_git.git.reflog import last_move, moves_of

MAIN = "refs/heads/main"


def test_the_last_move_is_the_one_that_git_lists_first(plain):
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
        assert last_move(git, MAIN) == next(moves_of(git, MAIN))
        assert last_move(git, MAIN).commit == plain.head()
    plain.git("reflog", "expire", "--expire=now", "--all")
    assert last_move(git, MAIN) is None
