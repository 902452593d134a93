"""Read 30 days of the recall log, and note under .dreams/ what the agent keeps reaching for:
whatever 3 or more different queries found at relevance 0.8 or more. Nothing else changes."""

from argparse import Namespace

from lume_git.actions.curate import dream_now
from lume_git.actions.opening import open_to_derive
from lume_git.cli.report import Report
from lume_git.text.plurals import counted


def run(args: Namespace) -> Report:
    done = dream_now(open_to_derive(args.directory))
    if not done.searches:
        text = "The recall log is empty for the last 30 days; `git lume search` fills it."
    elif not done.themes:
        searches = counted(done.searches, "search", "searches")
        text = f"In {searches}, nothing was found by 3 different queries at relevance 0.8 or more."
    else:
        rows = [f"{theme.weight:5.2f}  {theme.id}  {theme.excerpt[:70]}" for theme in done.themes]
        text = "\n".join([*rows, f"{'Wrote' if done.is_new else 'The same as in'} {done.path}"])
    themes = [theme._asdict() for theme in done.themes]
    data = {"themes": themes, "searches": done.searches, "path": done.path, "new": done.is_new}
    return Report(data, text)
