"""Plug the memory into an agent, for the project that you stand in. claude-code and codex: hooks
that wake, guard and checkpoint. openclaw: a plugin that does the same. mcp: print a client's
configuration. agents-md: a marked block in AGENTS.md. It keeps what the files hold, and is safe
to repeat. If you have chosen no summariser, the agent's own model becomes that. With
--user and no memory yet, it starts one in ~/memory, or in the folder of -C."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from importlib.util import find_spec
from typing import NamedTuple

from lume_git.agents.connect import agents_md, claude_code, codex, model, openclaw
from lume_git.agents.connect.memory_side import opt_out, users_memory
from lume_git.agents.connect.request import ConnectRequest, ConnectResult
from lume_git.cli.commands.mcp import NO_EXTRA
from lume_git.cli.conversation import confirm, is_terminal
from lume_git.cli.parser import parse_arguments
from lume_git.cli.report import Report, emit
from lume_git.errors import LumeError, UsageError
from lume_git.repo.repository import Repo, open_repo
from lume_git.setup.launch import lume_command
from lume_git.setup.personal import memory_for_every_project


class Connector(NamedTuple):
    connect: Callable[[Repo, ConnectRequest], ConnectResult]
    disconnect: Callable[[str | None, ConnectRequest], ConnectResult]
    options: tuple[str, ...] = ()


_FOR_BOTH = ("capture", "user", "opt_out", "remind")
_OPTIONS = (*_FOR_BOTH, "team")
_CONNECTORS = {
    "claude-code": Connector(claude_code.connect, claude_code.disconnect, _OPTIONS),
    "codex": Connector(codex.connect, codex.disconnect, _FOR_BOTH),
    "openclaw": Connector(openclaw.connect, openclaw.disconnect, ("capture",)),
    "agents-md": Connector(agents_md.connect, agents_md.disconnect),
}
AGENTS = (*_CONNECTORS, "mcp")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("agent", choices=AGENTS, metavar="AGENT", help=", ".join(AGENTS))
    flags = {
        "--capture": "keep sessions' conversations here, what lasts of them, and auto-memory",
        "--remove": "take out what `connect` put in; the memory stays",
        "--user": "claude-code, codex: for every project; it becomes your personal memory",
        "--team": "claude-code: also write settings to commit, so that clones join by themselves",
        "--opt-out": "claude-code, codex: keep this project or folder out, also of import",
        "--remind": "claude-code, codex: nudge a long, silent session",
    }
    for flag, meaning in flags.items():
        parser.add_argument(flag, action="store_true", help=meaning)


def run(args: Namespace) -> Report:
    _check_options(args)
    if args.agent == "mcp":
        return _mcp(args)
    connector = _CONNECTORS[args.agent]
    request = ConnectRequest(args.user, args.remind, args.capture, args.team)
    if args.opt_out:
        done = opt_out()
        text = f"No agent wakes or is captured in {done.path}. Connecting there undoes this."
    elif args.remove:
        done = _disconnect(args, connector, request)
        text = f"Removed lume from {done.path}." if done.changed else f"No lume in {done.path}."
    else:
        if args.user:
            repo, is_new = memory_for_every_project(args.directory, users_memory())
        else:
            repo, is_new = open_repo(args.directory), False
        done = _connect(args, repo, connector, request)
        text = f"Already connected in {done.path}."
        if done.changed:
            text = f"Connected in {done.path}. It takes effect in the agent's next session."
        if is_new:
            return _offer_import(args, repo, _report(args, done, text))
    return _report(args, done, text)


def _report(args: Namespace, done: ConnectResult, text: str) -> Report:
    data = {"ok": True, "agent": args.agent, "path": done.path, "changed": done.changed}
    return Report(data, text, notices=done.notices)


def _offer_import(args: Namespace, repo: Repo, connected: Report) -> Report:
    """Offer to fill a new memory. `import` says what it would store and send, and asks first."""
    connected = connected._replace(text=f"Started a memory in {repo.top}.\n{connected.text}")
    if args.json or not is_terminal():
        hint = f"`git lume import {args.agent}` adds the past sessions on this machine"
        return connected._replace(notices=(*connected.notices, hint))
    emit(connected, as_json=False)
    importing = parse_arguments(["import", args.agent, "-C", repo.top])
    report: Report = importing.run(importing)
    return report


def _connect(
    args: Namespace, repo: Repo, connector: Connector, request: ConnectRequest
) -> ConnectResult:
    """The model comes first, since what is said about `--capture` depends on it."""
    notices = []
    name = model.model_on_offer(repo, args.agent)
    if name and is_terminal() and not args.json:
        question = f"With {name} as the summariser, {model.offer(name)}.\nUse it?"
        if not confirm(question):
            model.decline_model(repo)
            name = None
    if name:
        notices.append(model.bring_model(repo, args.agent, name))
    try:
        done = connector.connect(repo, request)
    except (LumeError, OSError):
        if name:
            model.drop_model(repo)
        raise
    return done._replace(changed=done.changed or bool(name), notices=(*notices, *done.notices))


def _disconnect(args: Namespace, connector: Connector, request: ConnectRequest) -> ConnectResult:
    done = connector.disconnect(args.directory, request)
    if done.left and model.is_left_over(done.left, args.agent):
        model.drop_model(done.left)
        return done._replace(notices=(*done.notices, "its model no longer writes the summaries"))
    return done


def _check_options(args: Namespace) -> None:
    given = [option for option in _OPTIONS if getattr(args, option)]
    for option in given:
        takers = [name for name, one in _CONNECTORS.items() if option in one.options]
        if args.agent not in takers:
            flag = f"--{option.replace('_', '-')}"
            raise UsageError(f"{flag} is for {', '.join(takers)}", "leave it out")
    if args.team and args.user:
        raise UsageError("--team is for one repo, and --user for all", "give one of them")
    if args.opt_out and (args.remove or len(given) > 1):
        raise UsageError("--opt-out goes with no other option", "give it alone")


def _mcp(args: Namespace) -> Report:
    if args.remove:
        raise UsageError(
            "`connect mcp` only prints", "remove `lume` from the client's configuration"
        )
    command, *words = lume_command("mcp", "-C", open_repo(args.directory).top)
    configuration = {"mcpServers": {"lume": {"command": command, "args": words}}}
    notices = [] if find_spec("mcp") else [str(NO_EXTRA)]
    return Report(configuration, json.dumps(configuration, indent=2), notices=notices)
