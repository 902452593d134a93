"""Whole processes, timed side by side on one year and on ten years of memory.

    python benchmarks/speed.py [--rounds 15] [--keep DIR] [--against GIT-LUME]

Needs the `dev` extra and `pre-commit-hooks`. Each round runs every kind of work once, so that a
busy moment hits all alike; the table gives medians. On a busy machine, go by processor time.
`--keep` reuses the repos between runs. `--against` also times another
installation's first `search`.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

import decade
from isolation import isolate

BARE = "bare commit"
STOCK = "pre-commit, three stock hooks"
SHARD = f"memory/daily-journals/shards/{decade.LAST_DAY}/bench.md"
FRAMEWORK = "repos:\n- repo: local\n  hooks:\n" + "".join(
    f"  - {{id: {name}, name: {name}, entry: {name}, language: system, types: [text]}}\n"
    for name in ("check-merge-conflict", "end-of-file-fixer", "trailing-whitespace-fixer")
)
IMPORTS = "import hashlib, json, subprocess, tomllib, typing, zoneinfo"  # Every command needs them.
LOADED = {
    "write": "lume_git.cli.commands.write",
    "boot": "lume_git.actions.boot, lume_git.repo.catalogue",
}
# The least that `write` must ask of git, with no rule applied: see "How a commit is made".
PLUMBING = f"""{IMPORTS}, argparse, os, shutil
def git(*args, env=None):
    command = ("git", "-c", "core.hooksPath=/dev/null", *args)
    return subprocess.check_output(command, env=env, text=True).strip()
private = os.environ | {{"GIT_INDEX_FILE": ".git/floor"}}
git("rev-parse", "--git-dir")
git("config", "--list")
old = git("rev-parse", "HEAD")
with open("{SHARD}", "a") as file:
    file.write(f"\\n## 12:00 — Entry\\n\\nAfter {{old}}.\\n")
git("read-tree", old, env=private)
git("update-index", "--add", "{SHARD}", env=private)
new = git("commit-tree", "-m.", "-p", old, git("write-tree", env=private))
git("update-ref", "HEAD", new, old)
git("update-index", "--add", "{SHARD}")
git("update-ref", "refs/floor", new)
os.remove(".git/floor")
"""
# Started afresh for each measurement: a child's peak counts the parent that it was forked from.
PEAK = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
print(os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)[2][2])
"""
numbers = count(time.time_ns())


class Milliseconds(NamedTuple):
    elapsed: float
    processor: float


def timed(job, per=1):
    def clocks():
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = clocks()
    job()
    return Milliseconds(*((b - a) * 1000 / per for a, b in zip(before, clocks(), strict=True)))


def run(repo, *command):
    quiet = dict.fromkeys(("stdin", "stdout"), subprocess.DEVNULL)
    return timed(lambda: subprocess.run(command, cwd=repo, check=True, **quiet))


def commit(repo, path, hooks=None):
    stage(repo, path)
    return run(repo, "git", *(["-c", f"core.hooksPath={hooks}"] if hooks else []), "commit", "-qm.")


def stage(repo, path):
    with open(repo / path, "a") as file:
        file.write(f"\n## 12:00 — Entry\n\nNumber {next(numbers)}.\n")
    run(repo, "git", "add", path)


def write(repo, session="bench"):
    return run(
        repo, "git", "lume", "write", "Entry", "-m", f"{next(numbers)}.", "--session", session
    )


def prepare(repo, years):
    if not repo.exists():
        decade.build(repo, years)
        run(repo, "git", "config", "gc.auto", "0")
        run(repo, "git", "config", "maintenance.auto", "false")
        (repo / ".pre-commit-config.yaml").write_text(FRAMEWORK)
        run(repo, "git", "add", "-A")
        run(repo, "git", "commit", "-qm.")
        run(repo, "pre-commit", "install")
        (repo / ".git/hooks").rename(repo / ".git/stock-hooks")
        run(repo, "git", "tag", "prepared")
    # An earlier run's entries would slow it, and lume brings back those that it has acknowledged.
    run(repo, "git", "update-ref", "-d", "refs/lume/acknowledged")
    run(repo, "git", "reset", "-q", "--hard", "prepared")
    run(repo, "git", "lume", "init", "--summariser", "extractive")
    run(repo, "git", "lume", "close")


def first_runs(repo, program):
    """In a new clone, which has no index yet."""
    with tempfile.TemporaryDirectory() as clone:
        run(repo, "git", "clone", "-q", ".", clone)
        return {"search": run(clone, program, "search", "invoice")}


def measure(repo, rounds, against):
    def lume(*args):
        return lambda: run(repo, "git", "lume", *args)

    def loading(name):
        code = f"import os, lume_git.cli.main, lume_git.cli.parser, {LOADED[name]}; os._exit(0)"
        return lambda: run(repo, sys.executable, "-c", f"import gc; gc.disable(); {code}")

    once = {}
    for program in filter(None, ("git-lume", against)):
        whose = "" if program == "git-lume" else ", by the other installation"
        once |= {f"first {name}{whose}": ms for name, ms in first_runs(repo, program).items()}
    shutil.rmtree(repo / ".git/lume/cache", ignore_errors=True)
    work = {
        BARE: lambda: commit(repo, SHARD, os.devnull),
        "guarded commit of an entry": lambda: commit(repo, SHARD),
        STOCK: lambda: commit(repo, SHARD, ".git/stock-hooks"),
        "bare commit, no memory": lambda: commit(repo, "code.txt", os.devnull),
        "guarded commit, no memory": lambda: commit(repo, "code.txt"),
        "Python, doing nothing": lambda: run(repo, sys.executable, "-c", ""),
        "Python, importing its own modules": lambda: run(repo, sys.executable, "-c", IMPORTS),
        "git status": lambda: run(repo, "git", "--no-optional-locks", "status"),
        "the floor of write": lambda: run(repo, sys.executable, "-c", PLUMBING),
        **{f"Python, loading the code of {name}": loading(name) for name in LOADED},
        "write": lambda: write(repo),
        "boot": lume("boot"),
        "search, warm": lume("search", "why was the invoice worker rolled back?"),
        "status": lume("status"),
        "close, nothing due": lume("close"),
        "verify, 20 commits": lume("verify", "HEAD~20..HEAD"),
    }
    timings = [{name: job() for name, job in work.items()} for _ in range(rounds + 1)][1:]
    with ThreadPoolExecutor(16) as pool:
        once["write, 16 at once, per entry"] = timed(
            lambda: list(pool.map(lambda n: [write(repo, f"s{n}") for _ in range(5)], range(16))),
            per=80,
        )
    once["git log -p"] = run(repo, "git", "log", "-p")
    raw = ("git", "log", "--raw", "--no-renames")
    once["git log --raw, which verify reads"] = run(repo, *raw)
    once["verify, whole history"] = lume("verify")()
    for _ in range(3):
        write(repo)
    once["verify again, after 3 commits"] = lume("verify")()
    once["doctor, after that"] = lume("doctor")()
    once["view, after that"] = lume("view")()
    return {name: medians([timing[name] for timing in timings]) for name in work} | once


def medians(several):
    return Milliseconds(*map(median, zip(*several, strict=True)))


def print_table(one, ten, clock):
    print(f"| Work, in {clock} time | 1 year, ms | 10 years, ms | Bare commits |")
    print("|---|---|---|---|")
    for name in ten:
        small, large, bare = (getattr(ms, clock) for ms in (one[name], ten[name], ten[BARE]))
        print(f"| {name} | {small:,.0f} | {large:,.0f} | {large / bare:,.1f} |")
    print()


def peaks(repo):
    """Megabytes, of the largest process that each command starts."""
    stage(repo, SHARD)
    shutil.rmtree(repo / ".git/lume/cache")
    commands = {
        "hook": ["hook", "pre-commit"],
        "write": ["write", "Entry", "-m", f"{next(numbers)}."],
        "search, first indexing": ["search", "invoice"],
        "boot": ["boot"],
        "close-day --redo": ["close-day", "yesterday", "--redo"],
        "verify": ["verify"],
    }
    for name, args in commands.items():
        peak = subprocess.check_output([sys.executable, "-Sc", PEAK, "git-lume", *args], cwd=repo)
        yield f"{name} {int(peak) / 1024:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--keep", type=Path, metavar="DIR")
    parser.add_argument("--against", metavar="GIT-LUME")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        isolate(Path(scratch))
        os.environ["LUME_NOW"] = decade.NOW
        repos = {years: (options.keep or Path(scratch)) / f"years-{years}" for years in (1, 10)}
        for years, repo in repos.items():
            prepare(repo, years)
        one, ten = (measure(repo, options.rounds, options.against) for repo in repos.values())
        for clock in Milliseconds._fields:
            print_table(one, ten, clock)
        print(f"Peak memory at ten years, MB: {', '.join(peaks(repos[10]))}")


if __name__ == "__main__":
    main()
