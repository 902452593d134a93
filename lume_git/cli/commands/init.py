"""Set up a new repo, one that already holds a memory, a fresh clone, or a bare remote.
In a repo of code, a new memory gets a branch of its own. Safe to repeat. It moves no file."""

import os
from argparse import ArgumentParser, Namespace

from lume_git.actions.memories import Memories
from lume_git.cli.report import Report
from lume_git.config import LAYOUTS
from lume_git.git.process import Git
from lume_git.models.providers import PROVIDERS, keys_in_sight, model_settings, where_text_goes
from lume_git.models.settings import HOW_TO_GET_A_MODEL
from lume_git.repo.own_branch import DEFAULT_BRANCH, FOLDER, has_own_branch
from lume_git.repo.repository import named_git
from lume_git.repo.survey import Survey, survey_of
from lume_git.setup import framework
from lume_git.setup.init import HOOK_MODES, InitResult, Options, init, init_server
from lume_git.setup.own_branch import find_own_branch, is_code_without_memory, set_up_own_branch
from lume_git.setup.policy import Choices
from lume_git.setup.remote import init_with_remote
from lume_git.setup.workflow import WORKFLOW, installed_source
from lume_git.sync.scope import is_whole

_HOOKS = {
    "native": "installed; your own hooks still run",
    "pre-commit": "lume-check and lume-verify, in .pre-commit-config.yaml",
    "none": "none; only lume's own commits are checked",
}
_NEXT = """
Next:
  git lume write "Title" -m "What happened"   add an entry
  git lume boot                               what an agent reads on waking
  git lume search "a question"                find it again
  git lume close                              summarise the days and weeks that have ended
  git lume connect {harness:<26} let an agent do this by itself"""
_TIMER = """
If a timer runs `git add -A && git commit && git pull && git push`, replace it with
`git lume sync --all`: that timer stops for good at the first commit that a hook refuses."""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--layout", choices=LAYOUTS, help="default: what is there, else lume")
    add("--root", metavar="DIR", help="the memory's folder; with code, this keeps it in the tree")
    add("--timezone", metavar="TZ", help="an IANA zone; default: this machine's")
    add("--day-starts", metavar="HH:MM", help="earlier entries belong to the day before")
    add("--hooks", choices=HOOK_MODES, help="default: native")
    add("--summariser", choices=PROVIDERS, help="default: extractive, which needs no model")
    add("--strict", action="store_true", help="make every rule an error, rewording too")
    add("--remote", metavar="URL", help="publish the memory there, or join the one that is there")
    add(
        "--branch",
        nargs="?",
        const="",
        metavar="NAME",
        help="keep the memory on its own branch (lume/memory), in .lume/; the default with code",
    )
    add("--guard-refs", action="store_true", help="also stop --no-verify, reset and rebase")
    add("--ci", choices=["github"], help="add a workflow that checks every push")


def run(args: Namespace) -> Report:
    named = args.directory or os.environ.get("LUME_REPO")
    # Never `lume.repo`, which would set up the wrong repo.
    git = named_git(named) if named else Git(os.getcwd(), inherit=True)
    choices = Choices(args.layout, args.root, args.timezone, args.day_starts, args.strict)
    choices.checked()
    if git.top is None and args.branch is None:
        init_server(git)
        text = "Installed the pre-receive hook: a push that loses memory is now refused."
        return Report({"ok": True, "hooks": "pre-receive"}, text)
    options = Options(choices, args.hooks, args.summariser, args.guard_refs, args.ci)
    url = args.remote
    if url and os.path.exists(url):
        url = os.path.abspath(url)
    branch, notices = args.branch, list[str]()
    if branch is None and not has_own_branch(git):
        branch = find_own_branch(git)
        if branch is None and args.root is None and is_code_without_memory(git):
            branch = DEFAULT_BRANCH
    if branch is not None or has_own_branch(git):
        code, git = git, set_up_own_branch(git, branch, url)
        if args.hooks == "pre-commit" and code.top != git.top:
            # The framework belongs to the code. The memory's folder has hooks of its own.
            options, notices = options._replace(hooks="native"), framework.add_to_code(code)
    done = init_with_remote(git, options, url) if url else init(git, options)
    config = done.repo.config
    data = {key: getattr(config, key) for key in ("layout", "root", "timezone")}
    data |= {key: getattr(done, key) for key in ("created", "adopted", "hooks", "summariser")}
    data |= {"branch": done.repo.branch_name, "path": done.repo.top}
    survey = survey_of(done.repo)
    text = _described(done, survey, args)
    return Report({"ok": True, **data, **survey.as_json()}, text, notices=[*done.notices, *notices])


def _described(done: InitResult, survey: Survey, args: Namespace) -> str:
    config = done.repo.config
    sends = where_text_goes(model_settings(done.repo.git))
    rows = {
        "memory": f"{config.root}/, in the {config.layout} layout",
        "branch": done.repo.branch_name,
        "time": f"{config.timezone}; a day starts at {config.day_starts:%H:%M}",
        "hooks": _HOOKS[done.hooks],
        "summariser": f"{done.summariser} ({sends})",
    }
    git = done.repo.git
    if has_own_branch(git):
        rows["memory"] = f"{FOLDER}/{rows['memory']}"
        rows["branch"] += ", which holds no code"
    elif is_whole(done.repo):
        rows["branch"] += "; the repo is the memory's, so sync exchanges all its commits"
    else:
        rows["branch"] += "; sync exchanges no commit that holds other files, unless given --all"
    if done.is_synced:
        rows["remote"] = "in step; a connected agent or `git lume schedule` keeps it so"
    elif done.created and not args.remote and git.text("remote"):
        rows["remote"] = "`git lume sync` publishes the memory to this repo's remote"
    if personal := Memories(done.repo).personal:
        rows["personal"] = (
            f"{personal.top} is read here too, and takes what is --private or captured"
        )
    source = installed_source(done.repo.git) if args.ci else None
    if source and source.commit in done.repo.read(WORKFLOW):  # An existing file is not rewritten.
        rows["ci"] = f"runs {source.repository} at {source.commit:.12}, where this lume came from"
    elif args.ci:
        rows["ci"] = "the top of .github/workflows/lume.yml says which variables to set"
    lines = ["Wrote and committed .lume.toml." if done.created else "This clone is set up."]
    lines += [f"  {name:<11} {value}" for name, value in rows.items()]
    if done.summariser == "extractive":
        lines.append(HOW_TO_GET_A_MODEL)
        for name, variable in keys_in_sight().items():
            lines.append(f"{variable} is set, but is not used until you choose `{name}`.")
    if done.adopted:
        verify = "`git lume verify` shows what they have lost"
        lines.append(f"\nFound {survey.read}, and moved none. {verify}.")
    elif survey.journals or survey.notes:
        lines.append(f"\nIt reads {survey.read}.")
    lines += [f"{item}." for item in survey.unguarded]
    if done.created and done.adopted:
        lines.append(_TIMER)
    if not done.is_repeat:
        is_openclaw = done.adopted and config.layout in ("workspace", "calendar")
        lines.append(_NEXT.format(harness="openclaw" if is_openclaw else "claude-code"))
    return "\n".join(lines)
