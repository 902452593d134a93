"""What a person is told before lume keeps anything of their sessions."""

from lume_git.git.remote import upstream_of
from lume_git.harnesses.interface import Harness
from lume_git.models.providers import cheaper_model, model_settings
from lume_git.repo.conversations import FOLDER
from lume_git.repo.repository import Repo


def what_is_kept(repo: Repo, harness: Harness) -> list[str]:
    """What is stored, where it is sent, and how to hold something back."""
    settings, folder = cheaper_model(repo.git, model_settings(repo.git)), repo.state.path(FOLDER)
    lines = [f"your words and the agent's replies are kept in {folder}, and never committed"]
    if settings.has_model:
        model = ", ".join(filter(None, (settings.summariser, settings.model)))
        lines.append(
            f"they go to the summariser ({model}), without tools' output, and the decisions, "
            f"corrections and lessons that it finds become entries in {repo.top}"
        )
    else:
        lines.append(
            f"no model reads them, so entries in {repo.top} say only that a session worked, "
            "on which project and files"
        )
    if harness.own_notes:
        lines.append(f"{harness.title}'s auto-memory is committed too, as each project's notes")
    if upstream := upstream_of(repo.git, repo.branch or ""):
        lines.append(
            f"a sync sends what is committed to {upstream.name}, for all who can read that remote"
        )
    else:
        lines.append("the memory has no remote yet; once it has, a sync sends it what is committed")
    lines.append("credentials that lume recognises and <private>…</private> text are left out")
    return lines
