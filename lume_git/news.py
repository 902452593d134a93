"""Messages for the user that are not part of a command's result. They are printed after it."""

from collections import deque

# A program that never asks loses nothing: `status` and boot repeat whatever needs a person.
_untold: deque[str] = deque(maxlen=20)


def tell(message: str) -> None:
    _untold.append(message)


def take_news() -> list[str]:
    return [_untold.popleft() for _ in range(len(_untold))]
