"""The lost lines that lume does not bring back by itself, since they may have gone as secrets."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lume_git.text.secrets import likely_secrets, likely_values, lines_with_secrets


class Withheld(NamedTuple):
    credentials: list[str]  # These hold a sure one, and may go.
    doubtful: list[str]  # These hold a value that lume would mask. A person decides.

    @classmethod
    def of(cls, lost: Iterable[str], among: Sequence[str]) -> "Withheld":
        """`among` is the text that they stood in, since a key may take up several lines."""
        sure, found = lines_with_secrets(among), cls([], [])
        # Another line may repeat a value without saying what it is.
        values = (value for line in among for value in likely_values(line))
        telling = set(filter(_is_telling, values))
        for line in lost:
            if line in sure:
                found.credentials.append(line)
            elif likely_secrets(line) or any(value in line for value in telling):
                found.doubtful.append(line)
        return found

    @property
    def lines(self) -> set[str]:
        return {*self.credentials, *self.doubtful}


def _is_telling(value: str) -> bool:
    """A short value, or an ordinary word, could stand in any line by chance."""
    return len(value) >= (16 if value.isalpha() else 8)
