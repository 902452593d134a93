"""Who is writing, as git knows them."""

from lume_git.errors import UsageError
from lume_git.git.process import Git

NOBODY = "An agent"  # Commits where git knows no name, as in a container.
_NO_ADDRESS = "agent@lume.invalid"


def identity(git: Git) -> str:
    """Who decides something, as `Name <email>`."""
    name = git.env.get("GIT_COMMITTER_NAME") or git.settings.get("user.name")
    email = git.env.get("GIT_COMMITTER_EMAIL") or git.settings.get("user.email")
    if name and email:
        return f"{name} <{email}>"
    if found := git.maybe("var", "GIT_COMMITTER_IDENT"):
        return found.rsplit(" ", 2)[0]
    raise UsageError(
        "git does not know who you are",
        "run `git config --global user.name NAME` and `git config --global user.email ADDRESS`",
    )


def stand_in(git: Git) -> dict[str, str]:
    """Variables that supply the names and addresses without which git would make no commit."""
    variables = {}
    for role in ("AUTHOR", "COMMITTER"):
        if git.maybe("var", f"GIT_{role}_IDENT") is None:
            for part, otherwise in (("NAME", NOBODY), ("EMAIL", _NO_ADDRESS)):
                name = f"GIT_{role}_{part}"
                known = git.env.get(name) or git.settings.get(f"user.{part.lower()}")
                variables[name] = known or otherwise
    return variables


def author_address(git: Git) -> str:
    """The `<email>` that a commit's author would get."""
    found = git.maybe("var", "GIT_AUTHOR_IDENT")
    return "<" + found.partition("<")[2].rsplit(" ", 2)[0] if found else f"<{_NO_ADDRESS}>"


def author_name(git: Git) -> str:
    """The name that a commit's author would get; empty if none is set."""
    settings = git.settings
    name = git.env.get("GIT_AUTHOR_NAME") or settings.get("author.name")
    return name or settings.get("user.name", "")
