"""Large and over-large input, with each process capped at 1 GB of address space.

    python benchmarks/limits.py

Prints each command's exit status and CPU seconds, by the size of the day file.
"""

import os
import re
import resource
import subprocess
import tempfile
from pathlib import Path

from isolation import isolate

CAP = 1 << 30
DAY = "memory/2026-04-10.md"
SIZES = (0.34, 3.4, 31, 33)  # In MB; the first is the largest real day file that we know of.


def journal(megabytes, word):
    entry = f"## 09:00 — {word} {{0}}\n\n" + f"We moved {word} {{0}} to the new queue today.\n" * 12
    return "".join(
        entry.format(n) for n in range(int(megabytes * 2**20 / len(entry.format(10**4))))
    )


def capped(repo, *command, stdin=""):
    before = os.times()
    done = subprocess.run(
        command,
        cwd=repo,
        input=stdin,
        text=True,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    )
    seconds = sum(os.times()[2:4]) - sum(before[2:4])
    crashed = re.search("bug in lume|MemoryError|allocation", done.stderr)
    return f"{'crash' if crashed else done.returncode}, {seconds:.1f} s"


def trial(repo, megabytes):
    def lume(*args, stdin=""):
        return capped(repo, "git", "lume", *args, stdin=stdin)

    (repo / "memory").mkdir(parents=True)
    capped(repo, "git", "init")
    lume("init", "--layout", "workspace")
    (repo / DAY).write_text(journal(megabytes, "alpha"))
    capped(repo, "git", "add", "-A")
    results = {"commit": capped(repo, "git", "commit", "-m.")}
    results["write, of that size"] = lume("write", "T", stdin=journal(megabytes, "gamma"))
    results |= {
        name: lume(*name.split()) for name in ("boot", "search queue", "close-day yesterday")
    }
    (repo / DAY).write_text(journal(megabytes / 100, "beta"))
    results["commit an overwrite"] = capped(repo, "git", "commit", "-am.")
    return results | {name: lume(name) for name in ("restore", "verify")}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        isolate(Path(scratch))
        os.environ["LUME_NOW"] = "2026-04-11T12:00:00+00:00"
        trials = [trial(Path(scratch, str(size)), size) for size in SIZES]
    print("| | " + " | ".join(f"{size} MB" for size in SIZES) + " |\n" + "|---" * 5 + "|")
    for name in trials[0]:
        print(f"| {name} | " + " | ".join(results[name] for results in trials) + " |")
