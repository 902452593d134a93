"""Whether `boot` keeps to its budget on ten years of memory, and what it still holds.

    python benchmarks/boot_budget.py [REPO]

REPO is one that `decade.py` has built; without it, one is built in a temporary folder.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import decade
from isolation import isolate

from lume_git.text.tokens import estimate_tokens


def lume(repo: str, *words: str) -> str:
    command = [sys.executable, "-m", "lume_git", "-C", repo, *words]
    env = {**os.environ, "LUME_NOW": decade.NOW}
    return subprocess.check_output(command, env=env, encoding="utf-8")


def measure(repo: str) -> bool:
    newest = json.loads(lume(repo, "show", "today", "--json"))["entries"][-1]
    years = {name[:4] for name in os.listdir(f"{repo}/memory/daily-journals") if name[0] == "2"}
    passed = True
    for options, most_chars in (((), None), (("--max-chars", "9500"), 9500)):
        text = lume(repo, "boot", *options)
        tokens, chars = estimate_tokens(text), len(text.encode("utf-16-le")) // 2
        pointers = next(line for line in text.splitlines() if line.startswith("- Years"))
        found = sum(f"{year} (" in pointers for year in years)
        has_newest = newest["body"] in text
        print(
            f"{' '.join(('boot', *options))}: {tokens:,} tokens, {chars:,} characters, "
            f"{found} of {len(years)} years, newest entry {'whole' if has_newest else 'MISSING'}"
        )
        fits = tokens <= 12_000 and chars <= (most_chars or chars)
        passed = passed and fits and has_newest and found == len(years)
    return passed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        isolate(Path(folder))
        repo = sys.argv[1] if sys.argv[1:] else f"{folder}/repo"
        if not sys.argv[1:]:
            decade.build(repo)
        sys.exit(not measure(repo))
