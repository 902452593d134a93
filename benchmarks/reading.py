"""Has a model that lume cannot call write a memory's summaries, by way of files.

    python benchmarks/reading.py MEMORY FOLDER PERIOD... [--below] [--in-order] [--now TIME]

MEMORY is a scratch clone in which `git lume init` has run; the summaries are committed there.
Each run hands in the replies that FOLDER has gained, with `close --reply`, and then writes the
prompts that can be answered next. Answer each NAME.prompt in a file NAME.reply, and run it again
until it says that it is done. A reply with faults gets one retry, whose NAME ends in `-retry`.

At the end FOLDER has, for grading, each summary with its entries in PERIOD.graded.md and the
proposals in proposals.md. The tokens are lume's estimate, and leave out a model's thinking.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from isolation import isolate

from lume_git.journal.periods import Period, read_period
from lume_git.ladder.sources import gather
from lume_git.repo.days import Days
from lume_git.repo.repository import open_repo
from lume_git.repo.summary_index import SummaryIndex
from lume_git.text.tokens import estimate_tokens


class Exchange:
    def __init__(self, memory: Path, folder: Path) -> None:
        self.memory, self.folder = memory, folder
        repo = open_repo(str(memory))
        self.summaries = SummaryIndex(repo, Days(repo))

    def lume(self, *args: str | Path) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-m", "lume_git", "-C", self.memory, *args]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    def printed(self, *args: str) -> str:
        done = self.lume(*args)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    def with_those_below(self, period: Period) -> list[Period]:
        below = [one for one in self.summaries.sources(period) if gather(self.summaries, one)]
        return [*(one for source in below for one in self.with_those_below(source)), period]

    def advance(self, period: Period) -> bool:
        """Take the period one step further. True once nothing more is to be asked about it."""
        first, retry = period.label, f"{period.label}-retry"
        if not self.file(first, "prompt").exists():
            prompt = self.printed("close", period.label, "--show-prompt")
            self.file(first, "prompt").write_text(prompt, "utf-8")
        if faults := self.hand_in(first, period):
            prompt, reply = (
                self.file(first, kind).read_text("utf-8") for kind in ("prompt", "reply")
            )
            again = f"Your first attempt:\n\n{reply}\n\nReply again, and mend:\n{faults}"
            self.file(retry, "prompt").write_text(f"{prompt}\n{again}\n", "utf-8")
        self.hand_in(retry, period)
        return self.file(retry if self.file(retry, "prompt").exists() else first, "filed").exists()

    def hand_in(self, name: str, period: Period) -> str:
        """Gives the faults of a reply that had not been handed in yet."""
        if self.file(name, "filed").exists() or not self.file(name, "reply").exists():
            return ""
        done = self.lume("close", period.label, "--reply", self.file(name, "reply"), "--json")
        self.file(name, "filed").write_text(done.stderr, "utf-8")
        answer = json.loads(done.stdout)
        if not answer["ok"]:
            return answer["error"]
        return "\n".join(fault for closed in answer["closed"] for fault in closed["faults"])

    def file(self, name: str, kind: str) -> Path:
        return self.folder / f"{name}.{kind}"

    def report(self, graded: list[Period]) -> None:
        for period in graded:
            shown = self.printed("show", period.label, "--sources")
            self.file(period.label, "graded.md").write_text(shown, "utf-8")
        proposals = self.printed("review", "--candidates", "--more")
        (self.folder / "proposals.md").write_text(proposals, "utf-8")
        for kind in ("prompt", "reply"):
            texts = [file.read_text("utf-8") for file in self.folder.glob(f"*.{kind}")]
            print(f"{kind}: {len(texts)} files, {sum(map(estimate_tokens, texts)):,} tokens")
        print(f"Done, with {len(list(self.folder.glob('*-retry.prompt')))} retries.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("memory", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("periods", nargs="+", metavar="PERIOD", help="or `days`, for every day")
    parser.add_argument("--below", action="store_true", help="the days and weeks under them first")
    parser.add_argument("--in-order", action="store_true", help="one at a time, as closes would")
    parser.add_argument("--now", metavar="TIME", help="lume's clock, as 2026-10-02T12:00Z")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        isolate(Path(home))
        os.environ.update({"LUME_NOW": args.now} if args.now else {})
        exchange = Exchange(args.memory.resolve(), args.folder.resolve())
        graded = [period for period in map(read_period, args.periods) if period]
        if "days" in args.periods:
            graded += (Period("day", day) for day in exchange.summaries.day_hashes)
        periods = {
            one
            for period in graded
            for one in (exchange.with_those_below(period) if args.below else [period])
        }
        waiting: list[Period] = []
        for period in sorted(periods, key=lambda one: (one.end, -one.start.toordinal())):
            is_held = any(args.in_order or one.start >= period.start for one in waiting)
            if is_held or not exchange.advance(period):
                waiting.append(period)
        if not waiting:
            exchange.report(graded)
        for prompt in sorted(args.folder.glob("*.prompt")):
            if not prompt.with_suffix(".reply").exists():
                print(f"Answer {prompt} in {prompt.with_suffix('.reply')}")


if __name__ == "__main__":
    main()
