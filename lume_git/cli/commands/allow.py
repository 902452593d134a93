"""Record a waiver for exactly the staged change (a typo, a loosened rule), or for a past commit.
Waived text never comes back by a merge or a restore. For a person; it refuses in an agent's
session."""

from argparse import ArgumentParser, Namespace

from lume_git.cli.report import Report
from lume_git.errors import UsageError
from lume_git.repo.repository import open_repo
from lume_git.store.agent_check import refuse_agents
from lume_git.store.allow import allow_commit, allow_passwords, allow_staged
from lume_git.store.recovery import recovered


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("commit", nargs="?", metavar="COMMIT", help="default: what is staged")
    parser.add_argument("--reason", required=True, metavar="WHY", help="kept with the waiver")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument(
        "--sign", action="store_true", help="as an approver: vouch for a COMMIT that none signed"
    )
    kind.add_argument(
        "--no-secret", action="store_true", help="let sync push the likely passwords in COMMIT"
    )


def run(args: Namespace) -> Report:
    refuse_agents("allow")
    repo = recovered(open_repo(args.directory))
    closing = "The waiver is committed."
    if args.no_secret:
        if not args.commit:
            raise UsageError("--no-secret needs a commit", "give the one that sync named")
        findings = allow_passwords(repo, args.commit, args.reason)
    elif args.commit:
        findings = allow_commit(repo, args.commit, args.reason, sign=args.sign)
    else:
        findings = allow_staged(repo, args.reason)
        closing = "The waiver is staged beside the change; `git commit` takes both."
    data = {"ok": True, "waived": [f._replace(state="waived").as_json() for f in findings]}
    return Report(data, "\n".join([*(f"waived {finding}" for finding in findings), closing]))
