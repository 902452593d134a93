"""The lost lines that lume does not bring back by itself, since they may have gone as secrets."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from lume_git.text.secrets import likely_secrets, likely_values, lines_with_secrets


class Withheld(NamedTuple):
    credentials: list[str]  # These hold a sure one, and may go.
    doubtful: list[str]  # These hold a value that lume would mask. A person decides.

    @classmethod
    def of(cls, lost: Iterable[str], among: Sequence[str], cut: Collection[str] = ()) -> "Withheld":
        """`among` is the text that they stood in, since a key may take up several lines.

        `cut` holds the passwords that went with them from other text.
        """
        sure, found = lines_with_secrets(among), cls([], [])
        values = passwords_in(among).union(cut)
        for line in lost:
            if line in sure:
                found.credentials.append(line)
            elif likely_secrets(line) or _holds_any(line, values):
                found.doubtful.append(line)
        return found

    @property
    def lines(self) -> set[str]:
        return {*self.credentials, *self.doubtful}


def passwords_in(lines: Iterable[str]) -> frozenset[str]:
    """The likely ones, which another line may repeat without saying what they are."""
    return frozenset(value for line in lines for value in likely_values(line) if _is_telling(value))


def passwords_cut(old: str, new: str) -> frozenset[str]:
    """One whose line was only moved or reworded is not among them."""
    before, after = set(old.split("\n")), set(new.split("\n"))
    cut = passwords_in(before - after)
    return cut - passwords_in(line for line in after - before if _holds_any(line, cut))


def _holds_any(text: str, passwords: Iterable[str]) -> bool:
    return any(password in text for password in passwords)


def _is_telling(value: str) -> bool:
    """A short value, or an ordinary word, could stand in any line by chance."""
    return len(value) >= (16 if value.isalpha() else 8)
