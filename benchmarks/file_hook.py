"""What the hook before a tool costs on ten years of memory, in processor time.

    python benchmarks/file_hook.py [--rounds 30] [--keep DIR] [--against GIT-LUME]

`--against` also times another installation's guard of edits. Each round runs every kind once.
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
from pathlib import Path
from statistics import median

import decade
from isolation import isolate


def run(folder, *command, stdin=""):
    """Its output, and the milliseconds of processor time that it took."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = subprocess.check_output(command, cwd=folder, input=stdin, text=True)
    return output, (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) * 1000


def set_up(top):
    memory, code = top / "memory", top / "shop"
    if not memory.exists():
        decade.build(str(memory))
        run(top, "git", "init", "-q", str(code))
        for name in ("known.py", "unknown.py"):
            (code / name).write_text(f"# {name}\n")
        run(code, "git", "add", "-A")
        run(code, "git", "commit", "-qm", "Start")
    run(memory, "git", "lume", "init", "--summariser", "extractive")
    run(memory, "git", "lume", "connect", "claude-code", "--user")
    run(code, "git", "lume", "write", "Rule", "-m", "known.py rounds once.")
    run(code, "git", "lume", "search", "rounds")
    return code


def other_memory(code, against):
    """A clone for the other installation, which may not read this one's local state."""
    memory = Path.home() / "other"
    run(code, "git", "clone", "-q", str(code.with_name("memory")), str(memory))
    run(memory, against, "init", "--summariser", "extractive")
    run(code, against, "-C", str(memory), "connect", "claude-code")
    return memory


def measure(code, rounds, against):
    memories = {"git-lume": code.with_name("memory")}
    kinds = {
        "read, no entries": ("git-lume", "read", "unknown.py"),
        "edit, no entries": ("git-lume", "edit", "unknown.py"),
        "read, one entry": ("git-lume", "read", "known.py"),
    }
    if against:
        memories[against] = other_memory(code, against)
        kinds["edit, the other installation"] = (against, "edit", "unknown.py")
    times = {kind: [] for kind in kinds}
    for _ in range(rounds):
        for kind, (lume, hook, name) in kinds.items():
            given = {"file_path": str(code / name), "content": "pass\n"}
            event = {"session_id": os.urandom(8).hex(), "cwd": str(code), "tool_input": given}
            os.environ["LUME_REPO"] = str(memories[lume])
            said, taken = run(code, lume, "hook", "claude-code", hook, stdin=json.dumps(event))
            assert ("rounds once" in said) if name == "known.py" else not said, said
            times[kind].append(taken)
    unit = median(times.get("edit, the other installation", times["edit, no entries"]))
    for kind, taken in times.items():
        print(f"{kind}: {median(taken):.0f} ms, {median(taken) / unit:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--against")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        isolate(Path(folder))
        os.environ["LUME_NOW"] = decade.NOW
        measure(set_up(args.keep or Path(folder)), args.rounds, args.against)
