"""Replace an entry, or a string, with a visible note wherever it stands: journals, summaries,
notes, conversations and local caches. Commits that no remote has lose it too, and until they have,
no push sends them. For a person; it refuses in an agent's session."""

import sys
from argparse import ArgumentParser, Namespace

from lume_git.actions.opening import open_to_decide
from lume_git.actions.redact import redact_where_held
from lume_git.cli.report import Report
from lume_git.store.agent_check import refuse_agents
from lume_git.text.plurals import counted, first_few

_PUBLISHED = (
    "History still holds it, here and in every clone. If it is a credential, revoke it now. To "
    "purge it, run `git filter-repo --replace-text FILE --replace-message FILE` in a fresh clone, "
    "publish that to a new remote, and clone again everywhere."
)
_UNPUBLISHED = (
    "No remote has it, and no push from this clone will send it. This clone's reflog and other "
    "branches may still hold it."
)


def configure(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("entry", nargs="?", metavar="ENTRY", help="an id, or 2026-04-11#14:05")
    what.add_argument("--text", metavar="STRING", help="a string; - reads it from standard input")
    parser.add_argument("--reason", default="redacted", metavar="WHY", help="kept with the waiver")
    parser.add_argument(
        "--rewrite", action="store_true", help="write unpushed commits anew even if some are yours"
    )
    parser.add_argument("--dry-run", action="store_true", help="only list the files")


def run(args: Namespace) -> Report:
    refuse_agents("redact")
    repo = open_to_decide(args.directory)
    text = sys.stdin.read().strip() if args.text == "-" else args.text or ""
    done = redact_where_held(
        repo,
        address=args.entry,
        text=text,
        reason=args.reason,
        dry_run=args.dry_run,
        rewrite=args.rewrite,
    )
    lines = [f"{'would redact' if args.dry_run else 'redacted'} in {path}" for path in done.paths]
    others = [*done.elsewhere, *done.copies]
    notices = [f"{path} holds some of it too, and was left as it is" for path in others]
    if done.quoted_in:
        notices.append(
            f"other entries have sentences of it: {first_few(done.quoted_in, 10)}; redact those "
            "too, or only the sentences with --text"
        )
    notices += [
        f"git cannot read the worktree {folder}; mend it with `git worktree repair`, and run this "
        "again to have it searched"
        for folder in done.unread
    ]
    lines += [f"renamed {old} to {new}" for old, new in sorted(done.renamed.items())]
    names = [path for path in done.names if path not in done.renamed]
    notices += [f"the name of {path} holds it" for path in names]
    if done.spellings:
        spellings = first_few([f'"{spelling}"' for spelling in done.spellings], 5)
        notices.append(f"the memory also has {spellings}; if that is the same, redact it too")
    commits = counted(done.unpushed, "unpushed commit")
    if done.rewritten:
        lines.append(f"Wrote {commits} anew without it, and those after them.")
    elif done.unpushed:
        notices.append(
            f"it is still in {commits}, and a commit or branch of yours is involved; every "
            "push waits until you run this again with --rewrite"
        )
    if done.published:
        lines.append(_PUBLISHED)
    elif done.unpushed and not (others or done.quoted_in or done.unread or names or done.spellings):
        lines.append(_UNPUBLISHED)
    if not repo.is_on_branch():
        notices.append(f"run this again on {repo.branch_name}, the memory's branch")
    if args.entry:
        notices.append("a proposal or a later entry may have it in other words; use --text there")
    return Report({"ok": True, **done._asdict()}, "\n".join(lines), notices=notices)
