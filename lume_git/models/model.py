"""A clone's model during one run. It counts the cost, and adapts to the model's limits."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from lume_git.errors import ModelError
from lume_git.models import usage
from lume_git.models.ask import ask
from lume_git.models.providers import PROVIDERS
from lume_git.models.reply import OutOfForm, Reply, Schema
from lume_git.models.settings import ModelSettings
from lume_git.models.window import PromptTooLong
from lume_git.repo.repository import Repo

_LEAST_ROOM = 1200  # Any less, and a prompt would hold little but its instructions.
_TEXT: Schema = {"type": "string"}

Result = TypeVar("Result")


class Model:
    def __init__(self, repo: Repo, settings: ModelSettings) -> None:
        self._repo, self.settings = repo, settings
        self.used = usage.Usage()
        self.notices: list[str] = []
        self._needs_json = False

    def ask(
        self,
        prompt: str,
        tag: str = "summary",
        *,
        allow_empty: bool = False,
        schema: Schema = _TEXT,
        extras: Mapping[str, Schema] = {},
    ) -> Reply:
        """Ask for a tagged reply. If the model ignores the tags, JSON is forced where possible."""
        call = partial(ask, self.settings, prompt, tag, allow_empty=allow_empty, extras=extras)
        if self._needs_json:
            return self._counted(partial(call, schema=schema))
        try:
            return self._counted(call)
        except OutOfForm as first:
            if not PROVIDERS[self.settings.summariser].complete_as_json:
                raise
            try:
                reply = self._counted(partial(call, schema=schema))
            except PromptTooLong:
                raise
            except ModelError:  # The server may know no schemas, so the first failure says more.
                raise first from None
        self._needs_json = True
        return reply

    def fitting(self, work: Callable[[], Result]) -> Result:
        """Do `work`, which sizes its prompts by `settings`, with less room until they fit."""
        while True:
            try:
                return work()
            except PromptTooLong as error:
                self._make_do_with_less(error)

    def _make_do_with_less(self, error: PromptTooLong) -> None:
        """Use smaller prompts for the rest of the run. Raises `error` if none is left to try."""
        if not _LEAST_ROOM <= error.smaller.prompt_room < self.settings.prompt_room:
            raise error
        self.settings = error.smaller
        self.notices = [
            f"{error.cause}, so the text went in smaller parts; "
            "set lume.contexttokens to the model's window, to spare that call"
        ]

    def _counted(self, call: Callable[[], Reply]) -> Reply:
        """A call counts even if it fails."""
        cost = usage.Usage(calls=1)
        try:
            reply = call()
            cost = usage.Usage.of(reply)
        finally:
            self.used = self.used.plus(cost)
            usage.record(self._repo, cost)
        return reply
