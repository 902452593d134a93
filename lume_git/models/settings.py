"""How to ask this clone's model. `providers` works that out from git's config."""

from typing import Literal, NamedTuple

ProviderName = Literal[
    "extractive", "anthropic", "claude", "codex", "openclaw", "openai", "command"
]
HOW_TO_GET_A_MODEL = (
    "For a model's summaries, run `git lume init --summariser claude` "
    "(or codex, openclaw, anthropic, openai or command)."
)
NO_TOOLS = "You have no tools. Answer in text, in the form that the request gives."
CHOSEN_KEY = "lume.summariserchosen"  # A person chose the summariser, so `connect` leaves it.
CALL_SECONDS = 600
SMALL_CONTEXT = 32_000  # Assumed of a model that lume knows nothing of.
CLOSE_READING = 30_000  # Tokens. Models overlook single lines in much more than this.
# Thinking is paid for out of the reply's tokens, so a summary needs far more than its length.
_LONGEST_REPLY = 32_000


class ModelSettings(NamedTuple):
    summariser: ProviderName = "extractive"
    model: str = ""  # Empty where the provider chooses, or takes no model's name.
    command: str = ""
    base_url: str = ""
    context_tokens: int = SMALL_CONTEXT  # For a prompt and its reply together.
    seconds: float = CALL_SECONDS  # For a whole call, retries included.
    kept_tokens: int | None = None  # What the server kept of a prompt that it cut.

    @property
    def has_model(self) -> bool:
        return self.summariser != "extractive"

    @property
    def reply_room(self) -> int:
        """The tokens kept free for the reply."""
        return min(_LONGEST_REPLY, self.context_tokens // 4)

    @property
    def prompt_room(self) -> int:
        """The tokens that a prompt may take. A larger source has to be summarised in parts."""
        room = self.context_tokens - self.reply_room
        return min(room, self.kept_tokens * 3 // 4) if self.kept_tokens else room
