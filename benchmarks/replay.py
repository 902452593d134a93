"""Commits a real memory's history anew under lume's hooks, and counts the commits that they refuse.

    python benchmarks/replay.py REPO... [--lume GIT-LUME]

It takes only the Markdown files, and follows first parents, so a merge is one commit with all that
it brought. The policy is the one that `init` writes for the latest commit. The repos are only read,
and none of their text is printed.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from isolation import isolate

POLICY = ".lume.toml"
NO_HOOKS = ("-c", "core.hooksPath=/dev/null")
ERROR = re.compile(r"(?m)^.*?:\d+: ([a-z-]+): (?!warning)")


def run(folder, *command, check=True, stdin="", **env):
    options = {"capture_output": True, "text": True, "errors": "surrogateescape", "check": check}
    return subprocess.run(command, cwd=folder, input=stdin, env={**os.environ, **env}, **options)


def replay(source, lume, folder):
    def git(*args, **options):
        return run(folder, "git", *args, **options).stdout.strip()

    def stage(commit, *more):
        rows = [row for row in git("ls-tree", "-rz", commit).split("\0") if row.endswith(".md")]
        git("read-tree", "--empty")
        git("update-index", "-z", "--index-info", stdin="\0".join([*rows, *more, ""]))

    def start_anew():
        git(*NO_HOOKS, "update-ref", "HEAD", git("commit-tree", "-m", "Start", git("write-tree")))
        git(*NO_HOOKS, "update-ref", "-d", "refs/lume/acknowledged")

    run(folder.parent, "git", "clone", "--shared", "--no-checkout", source, folder)
    git("remote", "remove", "origin")
    history = git("log", "--reverse", "--first-parent", "--format=%H %cI").splitlines()
    stage("HEAD")
    start_anew()
    git("checkout-index", "--all")
    run(folder, lume, "init")
    policy = git("ls-tree", "HEAD", POLICY)
    stage(git("mktree"), policy)
    start_anew()
    counts = Counter(commits=len(history))
    for commit, when in map(str.split, history):
        stage(commit, policy)
        command = ("commit", "--quiet", "--allow-empty", "-m", "Again")
        done = run(folder, "git", *command, check=False, LUME_NOW=when, GIT_COMMITTER_DATE=when)
        if done.returncode:
            counts.update(["refused", *(set(ERROR.findall(done.stderr)) or ["no rule named"])])
            git(*NO_HOOKS, *command)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repos", nargs="+", type=os.path.abspath)
    parser.add_argument("--lume", default="git-lume", help="another install's command")
    options, total = parser.parse_args(), Counter()
    for source in options.repos:
        with tempfile.TemporaryDirectory(prefix="replay-") as top:
            isolate(Path(top))
            counts = replay(source, options.lume, Path(top) / "repo")
        print(json.dumps(counts), flush=True)
        total += counts
    print(json.dumps({"repos": len(options.repos), **total}))


if __name__ == "__main__":
    main()
