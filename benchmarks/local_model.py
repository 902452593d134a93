"""A day, a week and a capture, by a real model behind an OpenAI-style server.

    python benchmarks/local_model.py http://127.0.0.1:11434/v1 MODEL [STEP ...]

Prints what each step said and stored, for a person to judge. One more step, `long`, runs only when
named: it has a day that is larger than Ollama's window, and does not tell lume of that window. The
journal and the conversation are model-written.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from isolation import isolate

ENTRIES = (
    (
        "06T09:10",
        "Export job",
        "The nightly export leaked connections. Closing the cursor fixed it.",
    ),
    ("06T11:30", "Queue choice", "We chose Redis for the job queue, since it is already deployed."),
    ("06T16:05", "Queue again", "Redis lost jobs in the failover test. We use Postgres instead."),
    ("08T10:00", "Deploys", "Mira said: never deploy on a Friday. That holds from now on."),
    ("08T15:20", "Invoices", "The invoice page is done. The VAT rounding bug is still open."),
)
CONVERSATION = (
    ("user", "Add a cache in front of the price lookup."),
    ("assistant", "I added an in-memory cache with a lifetime of 60 minutes."),
    ("user", "No, prices change too often. Use 5 minutes, and always ask before adding a cache."),
    ("assistant", "The lifetime is now 5 minutes, and the tests pass."),
)
SERVICES = ("billing", "search", "mailer", "gateway", "ledger", "thumbnail")


def lume(at, *args, stdin=None):
    env = {**os.environ, "LUME_NOW": f"2026-04-{at}:00+00:00"}
    done = subprocess.run(
        ("git", "lume", *args), input=stdin, env=env, text=True, capture_output=True
    )
    return f"{done.stdout}{done.stderr}" + (f"(exit {done.returncode})" if done.returncode else "")


def day():
    return lume("07T04:00", "close-day", "2026-04-06") + lume("07T04:00", "show", "2026-04-06")


def week():
    return lume("13T04:00", "close-week", "2026-W15") + lume("13T04:00", "show", "2026-W15")


def capture():
    folder = Path.home() / ".claude/projects/shop"
    folder.mkdir(parents=True)
    rows = (
        {
            "type": role,
            "timestamp": f"2026-04-13T10:0{n}:00Z",
            "cwd": "/gone/shop",
            "message": {"content": text},
        }
        for n, (role, text) in enumerate(CONVERSATION)
    )
    (folder / "silent.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return lume("13T12:00", "import", "claude-code") + lume("13T12:00", "show", "today")


def long():
    for number, service in enumerate(SERVICES):
        checks = (f"Check {n} of the {service} service found nothing unusual.\n" for n in range(60))
        body = f"We decided to move the {service} service to host h{number}0.\n" + "".join(checks)
        lume(f"14T1{number}:00", "write", service.title(), stdin=body)
    return (
        lume("15T04:00", "close-day", "2026-04-14") + lume("15T04:00", "show", "2026-04-14")[:3000]
    )


def main(url, model, *names):
    steps = {step.__name__: step for step in (day, week, capture, long)}
    with tempfile.TemporaryDirectory() as folder:
        isolate(Path(folder))
        subprocess.run(("git", "init", "-q", f"{folder}/memory"), check=True)
        os.chdir(f"{folder}/memory")
        lume("06T08:00", "init", "--timezone", "UTC")
        for at, title, body in ENTRIES:
            lume(at, "write", title, "-m", body)
        settings = {"summariser": "openai", "baseUrl": url, "model": model, "timeout": "1800"}
        if "long" not in names:
            settings["contextTokens"] = "4096"
        for key, value in settings.items():
            subprocess.run(("git", "config", f"lume.{key}", value), check=True)
        for name in names or ("day", "week", "capture"):
            started = time.monotonic()
            said = steps[name]()
            print(f"===== {name}, {time.monotonic() - started:.0f} s\n{said}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
