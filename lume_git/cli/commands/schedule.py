"""Print, install or remove the timers that close and sync this memory. Missed runs catch up, and
overlapping ones are safe. A job reads its key from a file of yours, so no timer holds one."""

from argparse import ArgumentParser, Namespace
from typing import Literal

from lume_git.actions.jobs import run_jobs
from lume_git.cli.report import Report
from lume_git.models.providers import key_variable, model_settings
from lume_git.repo.repository import Repo, committed_repo_of, find_git
from lume_git.schedule.plan import CLOSES, SYNC_MINUTES, Job, Schedule, describe, plan_jobs
from lume_git.schedule.runs import log_path
from lume_git.schedule.systems import SYSTEMS, install, remove, usual_system


def configure(parser: ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--install", action="store_true", help="install them (default: print)")
    action.add_argument("--remove", action="store_true", help="remove them")
    action.add_argument(
        "--run",
        dest="job",
        choices=(*CLOSES, "sync", "tick"),
        help="run a job now, as its timer would",
    )
    parser.add_argument("--system", choices=SYSTEMS, help="default: this machine's own")
    for job, when in (
        ("day", "every day (default: 03:00, or when the day starts if that is later)"),
        ("week", "on Mondays (default: half an hour after that)"),
        ("month", "on the 1st, quarters too (default: an hour after that)"),
    ):
        parser.add_argument(f"--{job}-at", metavar="HH:MM", help=f"close {job}s {when}")
    parser.add_argument(
        "--sync-every", type=int, default=SYNC_MINUTES, metavar="MINUTES", help="default: 10"
    )
    parser.add_argument(
        "--sync-only", action="store_true", help="for a second machine, so that nobody pays twice"
    )
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--all", action="store_true", help="sync the whole repo, as `sync --all`")
    scope.add_argument("--memory-only", action="store_true", help="sync as `sync --memory-only`")
    parser.add_argument(
        "--env-file", metavar="FILE", help="NAME=value lines for jobs (default: ~/.config/lume/env)"
    )


def run(args: Namespace) -> Report:
    repo = committed_repo_of(find_git(args.directory))
    plan = plan_jobs(
        repo,
        {job: getattr(args, f"{job}_at") for job in CLOSES},
        sync_minutes=args.sync_every,
        sync_only=args.sync_only,
        env_file=args.env_file,
        memory_only=args.memory_only,
        everything=args.all,
    )
    if args.job:
        return _run_job(repo, args.job, plan)
    system = args.system or usual_system(repo)
    if args.remove:
        removed = remove(repo, system)
        text = f"Removed the {system} schedule." if removed else f"There is no {system} schedule."
        return Report({"ok": True, "system": system, "removed": removed}, text)
    files, notices = SYSTEMS[system].render(repo, plan), _advice(repo, system, plan)
    if args.install:
        install(repo, system, plan)
        rows = [*describe(repo, plan), f"jobs log to {log_path(repo)}"]
        text = "\n  ".join([f"Installed with {system}:", *rows])
    else:
        named = [f"# {name}\n{body}" for name, body in files.items()]
        text = "\n".join(named if len(files) > 1 else files.values())
        notices.append("nothing was installed; add --install for that")
    times = {job: f"{at:%H:%M}" for job, at in plan.times.items()}
    data = {"ok": True, "system": system, "installed": args.install, "files": files}
    return Report({**data, **plan._asdict(), "times": times}, text, notices=notices)


def _run_job(repo: Repo, job: Job | Literal["tick"], plan: Schedule) -> Report:
    ended = run_jobs(repo, job, plan)
    status = max(one.status for one in ended)
    return Report(
        {"ok": not status, "jobs": [one._asdict() for one in ended]},
        "\n".join(line for one in ended for line in one.lines),
        status,
        [f"the {one.job} job failed: {one.error}" for one in ended if one.error],
    )


def _advice(repo: Repo, system: str, plan: Schedule) -> list[str]:
    advice = []
    if plan.times and (key := key_variable(model_settings(repo.git))):
        advice.append(
            f"jobs do not see your shell's key; put a line {key}=… in {plan.env_file} "
            "and run `chmod 600` on it"
        )
    if system == "systemd":
        advice.append("to keep timers running while you are logged out: `loginctl enable-linger`")
    return advice
