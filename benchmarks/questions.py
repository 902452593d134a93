"""How often `git lume search` finds the answers to a file of questions about a memory.

    python benchmarks/questions.py MEMORY QUESTIONS [MEMORY QUESTIONS ...] [--program GIT-LUME]

QUESTIONS has a JSON object on each line: {"question": ..., "also": [...], "answer": ...}. `answer`
is a regular expression for the words that answer it; case and line breaks do not count. A hit is
right if its entry or section holds them. `--program` measures another installation.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import takewhile
from pathlib import Path

from isolation import isolate

from lume_git.recall.search.vectors import models_folder
from lume_git.text.markdown import one_line

MEASURES = ("first", "top 5", "top 10", "in a snippet")


def text_of(memory: Path, hit: dict) -> str:
    """The entry or section, read from its file and not from the program that is measured."""
    lines = (memory / hit["path"]).read_bytes().decode(errors="replace").split("\n")
    first, *rest = lines[hit["line"] - 1 :]
    heading = "## " if hit["layer"] == "entries" else "#{1,6} "
    return "\n".join([first, *takewhile(lambda line: not re.match(heading, line), rest)])


def measures_met(program: list[str], memory: Path, question: dict, also: list[str]) -> list[str]:
    command = [*program, "search", "--json", "-C", str(memory), question["question"]]
    command += [f"--also={wording}" for wording in also]
    hits = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["hits"]
    answer = re.compile(question["answer"], re.IGNORECASE)
    right = [answer.search(one_line(text_of(memory, hit))) for hit in hits]
    shown = [answer.search(f"{hit['title']} {hit['snippet']}") for hit in hits]
    met = (any(right[:1]), any(right[:5]), any(right), any(shown))
    return [measure for measure, is_met in zip(MEASURES, met, strict=True) if is_met]


def report(name: str, counts: Counter[str]) -> None:
    asked = counts["asked"]
    parts = (f"{measure} {counts[measure]} ({counts[measure] / asked:.0%})" for measure in MEASURES)
    print(f"{name}, {asked} questions: {', '.join(parts)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("paths", nargs="+", type=Path, metavar="MEMORY QUESTIONS")
    parser.add_argument("--program", metavar="GIT-LUME")
    args = parser.parse_args()
    if len(args.paths) % 2:
        parser.error("give a file of questions after each memory")
    program = [args.program] if args.program else [sys.executable, "-m", "lume_git"]
    os.environ.setdefault("FASTEMBED_CACHE_PATH", models_folder())
    with tempfile.TemporaryDirectory() as home:
        isolate(Path(home))
        for way in ("as asked", "with --also"):
            total: Counter[str] = Counter()
            for memory, file in zip(args.paths[::2], args.paths[1::2], strict=True):
                counts: Counter[str] = Counter()
                for question in map(json.loads, file.read_bytes().splitlines()):
                    also = question["also"] if way == "with --also" else []
                    counts.update(["asked", *measures_met(program, memory, question, also)])
                report(f"{file.name} {way}", counts)
                total += counts
            report(f"All {way}", total)


if __name__ == "__main__":
    main()
