"""The hook shims and prompts that ship with the package."""

import os


def shipped(name: str) -> str:
    """The text of `hooks/…` or `prompts/…`: inside a wheel, or beside the package in a checkout."""
    package = os.path.dirname(__file__)
    data = os.path.join(package, "data")
    folder = data if os.path.isdir(os.path.join(data, "hooks")) else os.path.dirname(package)
    with open(os.path.join(folder, name), encoding="utf-8") as file:
        return file.read()
