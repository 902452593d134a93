"""Recall of `git lume search` on LoCoMo (Maharana et al., Snap Research, 2024; CC BY-NC 4.0).

    python benchmarks/locomo.py PATH [--embeddings MODEL]

The data is no part of this project. PATH is a JSON list of conversations, each
{id, entries: [{date, time, title, body}], questions: [{text, evidence}]}, where `evidence`, as the
authors labelled it, holds indexes into `entries`. Each conversation becomes a memory repo.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

from isolation import isolate

from lume_git.journal.compose import compose
from lume_git.recall.search.vectors import models_folder

POLICY = 'format = 1\nday_starts = "00:00"\n'


def make_repo(path: Path, entries: list[dict]) -> None:
    subprocess.run(["git", "init", "-q", path], check=True)
    (path / ".lume.toml").write_text(POLICY)
    folder = path / "memory/daily-journals"
    folder.mkdir(parents=True)
    for number, entry in enumerate(entries):
        heading = f"{entry['time']} — {entry['title']}"
        with open(folder / f"{entry['date']}.md", "a", encoding="utf-8") as day:
            day.write(compose(heading, {"id": f"e{number}"}, entry["body"]).text + "\n")


def ask(path: Path, questions: list[dict], model: str | None) -> list[list[dict]]:
    subprocess.run(["git", "-C", path, "config", "lume.embeddings", model or "false"], check=True)
    done = subprocess.run(
        [sys.executable, "-m", "lume_git", "search", "--batch", "-C", path],
        input="".join(" ".join(question["text"].split()) + "\n" for question in questions),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    answers = [json.loads(line) for line in done.stdout.split("\n") if line]
    if any(answer["notices"] for answer in answers):
        sys.exit("search did not run as it was asked to; see its message above")
    return [answer["hits"] for answer in answers]


def recall(results: list[tuple[set[str], list[dict]]], k: int) -> float:
    return mean(
        len(wanted & {hit["id"] for hit in hits[:k]}) / len(wanted) for wanted, hits in results
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("path", type=Path)
    parser.add_argument("--embeddings", metavar="MODEL")
    args = parser.parse_args()
    # The model is kept from one run to the next, though the home folder is not.
    os.environ.setdefault("FASTEMBED_CACHE_PATH", models_folder())
    results = []
    for conversation in json.loads(args.path.read_bytes()):
        questions = [question for question in conversation["questions"] if question["evidence"]]
        with tempfile.TemporaryDirectory() as folder:
            isolate(Path(folder))
            make_repo(Path(folder, "repo"), conversation["entries"])
            answers = ask(Path(folder, "repo"), questions, args.embeddings)
        evidence = [{f"e{n}" for n in question["evidence"]} for question in questions]
        part = list(zip(evidence, answers, strict=True))
        print(f"{conversation['id']}: Recall@10 {recall(part, 10):.3f}")
        results += part
    print(f"{len(results)} questions:", *(f"Recall@{k} {recall(results, k):.3f}" for k in (5, 10)))
    first = mean(bool(hits) and hits[0]["id"] in wanted for wanted, hits in results)
    print(f"The first hit is evidence for {first:.1%}")
    for low, high in ((0.8, 1.0), (0.5, 0.79), (0.0, 0.49)):
        band = [
            h["id"] in wanted
            for wanted, hits in results
            for h in hits
            if low <= h["relevance"] <= high
        ]
        print(f"relevance {low:.2f} to {high:.2f}: {sum(band)} of {len(band)} hits are evidence")


if __name__ == "__main__":
    main()
