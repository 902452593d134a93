"""Characters that a person cannot see, and that would steer a terminal or speak to a model."""

import re

from lume_git.text.terminal import without_escapes

_CONTROL = r"[\0-\x08\x0b-\x1f\x7f-\x9f]"
# Emoji and some scripts need one joiner or selector after a character. A run of them carries data.
_INVISIBLE = (
    "[\u200b\u2028-\u202e\u2060-\u206f\u3164\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff]"
    "|(?<![^\\x00-\\x7f])[\u200c\u200d](?![^\\x00-\\x7f])"
    "|[\u200c-\u200f\ufe00-\ufe0f]{3,}"
)


def visible(text: str) -> str:
    """Only what a person would see of `text`: for a model, a summary or a proposal."""
    text = without_escapes(text)
    is_plain = text.replace("—", "").isascii()  # Every entry's heading has that dash.
    return text if is_plain else re.sub(_INVISIBLE, "", text)


def revealed(text: str) -> str:
    """`text` with each character that cannot be seen spelled out, as in `<U+200B>`."""

    def spelled(match: re.Match[str]) -> str:
        return "".join(f"<U+{ord(character):04X}>" for character in match[0])

    return re.sub(f"{_CONTROL}|{_INVISIBLE}", spelled, text.replace("\r\n", "\n"))
