"""Look for silent faults, and print the fix for each. It reads the whole memory and its history,
changes nothing, and exits 1 if it finds more than notes."""

from argparse import Namespace

from lume_git.actions.memories import Memories
from lume_git.cli.report import Report
from lume_git.health.checks import problems
from lume_git.health.memories import named
from lume_git.health.problem import Problem
from lume_git.repo.days import Days
from lume_git.repo.repository import Repo, open_repo
from lume_git.repo.survey import Survey, survey_of
from lume_git.repo.team import PERSONAL, kind_of
from lume_git.text.plurals import counted


def run(args: Namespace) -> Report:
    repo = open_repo(args.directory).for_reading()
    survey, personal = survey_of(repo), Memories(repo).personal
    found, lines = _examined(repo, survey)
    rows = [{**problem._asdict(), "memory": kind_of(repo) or None} for problem in found]
    if personal:
        personal = personal.for_reading().labelled(PERSONAL)
        more, told = _examined(personal, survey_of(personal))
        found, lines = [*found, *more], [*lines, "", *told, ""]
        rows += [{**problem._asdict(), "memory": PERSONAL} for problem in more]
    errors = sum(problem.level == "error" for problem in found)
    verdict = f"Found {counted(errors, 'problem')}." if errors else "All is well."
    if found and not errors:
        verdict = "All is well, but for the notes above."
    data = {"ok": not errors, "problems": rows, **survey.as_json()}
    data["personal"] = personal and personal.top
    return Report(data, "\n".join([*lines, verdict]), int(bool(errors)))


def _examined(repo: Repo, survey: Survey) -> tuple[list[Problem], list[str]]:
    found = problems(repo, Days(repo), thorough=True)
    lines = [f"{'note' if p.level == 'note' else p.check}: {p.message}\n    {p.fix}" for p in found]
    return found, [*filter(None, [named(repo)]), *lines, f"Read {survey.read}."]
