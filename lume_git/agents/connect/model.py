"""Making a connected agent's model the summariser of a clone whose user has chosen none."""

import shlex

from lume_git.models.ask import problem
from lume_git.models.providers import PROVIDERS
from lume_git.models.settings import CHOSEN_KEY, ModelSettings, ProviderName
from lume_git.repo.connections import connections
from lume_git.repo.repository import Repo

_PROVIDER_OF: dict[str, ProviderName] = {
    "claude-code": "claude",
    "codex": "codex",
    "openclaw": "openclaw",
}
_BROUGHT_BY = "lume.summariserBroughtBy"
_USE = (
    "Expect a call of 5,000 to 60,000 tokens for each day, week and month that has entries, "
    "and a second if a reply needs mending"
)


def model_on_offer(repo: Repo, agent: str) -> ProviderName | None:
    """None if the clone has a model, its user has declined one, or the program is not installed."""
    name = _PROVIDER_OF.get(agent)
    is_free = (repo.setting("summariser") or "extractive").lower() == "extractive"
    if name is None or not is_free or repo.git.enabled(CHOSEN_KEY):
        return None
    return None if problem(ModelSettings(name)) else name


def offer(name: ProviderName) -> str:
    return f"{PROVIDERS[name].sends}, on your login and with no tools. {_USE}"


def bring_model(repo: Repo, agent: str, name: ProviderName) -> str:
    """Gives what the user must be told."""
    repo.git.configure("lume.summariser", name)
    repo.git.configure(_BROUGHT_BY, agent)
    decline = shlex.join(["git", "lume", "-C", repo.top, "init", "--summariser", "extractive"])
    return f"the summariser is now {name}: {offer(name)}. To decline, run `{decline}`"


def decline_model(repo: Repo) -> None:
    repo.git.configure(CHOSEN_KEY, "true")


def is_left_over(repo: Repo, agent: str) -> bool:
    """Whether the summariser is one that `agent` brought, and the agent is connected no more."""
    is_brought = repo.git.settings.get(_BROUGHT_BY.lower()) == agent
    is_unchanged = repo.setting("summariser") == _PROVIDER_OF.get(agent)
    is_chosen = repo.git.enabled(CHOSEN_KEY)
    return is_brought and is_unchanged and not (is_chosen or connections(repo, agent))


def drop_model(repo: Repo) -> None:
    repo.git.configure("lume.summariser", "extractive")
    repo.git.configure(_BROUGHT_BY, None)
