"""Talking with a person at a terminal."""

import sys
from contextlib import suppress

from lume_git.text.visible import revealed


def is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def ask(prompt: str, draft: str = "") -> str | None:
    """A line, typed over `draft` where the terminal can edit one. None at the end of input."""
    with suppress(ImportError):
        import readline

        readline.set_startup_hook(lambda: readline.insert_text(revealed(draft)))
    try:
        return input(prompt).strip()
    except EOFError:
        return None


def confirm(question: str) -> bool:
    answer = ask(f"{question} [Y/n] ")
    return answer is not None and answer.lower() in ("", "y", "yes")


def show_diff(text: str) -> None:
    from rich.console import Console  # Too slow for a run without a terminal.
    from rich.text import Text

    console = Console(highlight=False, soft_wrap=True)
    console.print()
    for line in revealed(text).split("\n"):
        style = {"+": "green", "-": "red", "@": "cyan"}.get(line[:1], "")
        console.print(Text(line, "bold" if line[:4] in ("+++ ", "--- ") else style))
    console.print()
