"""Ask a person about a topic, one question at a time, each with the answer that memory suggests.
Replies are stored as confirmed facts. It resumes where it stopped; without a terminal, or with
--json, each call is one step."""

from argparse import ArgumentParser, Namespace

from lume_git.actions.opening import open_to_read
from lume_git.cli.conversation import ask, is_terminal
from lume_git.cli.report import Report, put, say
from lume_git.curate.interrogate import InterviewStep, next_question, reply
from lume_git.errors import Refused, UsageError
from lume_git.repo.repository import Repo


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("topic", metavar="TOPIC", nargs="+", help="a few words")
    step = parser.add_mutually_exclusive_group()
    step.add_argument("--answer", metavar="TEXT", help="the person's reply to the open question")
    step.add_argument("--accept", action="store_true", help="the person confirms the suggestion")
    step.add_argument("--skip", action="store_true", help="store nothing, and go on")
    step.add_argument("--restart", action="store_true", help="ask afresh, from today's memory")
    parser.add_argument("--question", metavar="ID", help="refuse unless this is the open question")


def run(args: Namespace) -> Report:
    repo, topic = open_to_read(args.directory), " ".join(args.topic)
    if args.answer is not None or args.accept or args.skip:
        step = reply(repo, topic, "yes" if args.accept else args.answer, args.question)
    else:
        step = next_question(repo, topic, restart=args.restart)
        if is_terminal() and not args.json:
            return Report(None, _converse(repo, step))
    hint = "\nReply with --answer TEXT, --accept or --skip." if step.question else ""
    return Report(step.as_json(), _page(step) + hint)


def _converse(repo: Repo, step: InterviewStep) -> str:
    while question := step.question:
        put(_page(step))
        accepts = "" if question.confidence == "guess" else "y to confirm, "
        words = ask(f"Your answer ({accepts}Enter to skip, q to stop): ")
        if words is None or words.lower() in ("q", "quit"):
            return "\nStopped. The same command goes on from here."
        try:
            step = reply(repo, step.topic, words or None, question.id)
        except (Refused, UsageError) as error:
            say(str(error))
            step = next_question(repo, step.topic)
    return _page(step)


def _page(step: InterviewStep) -> str:
    lines = [f"Stored {step.stored.id}: {step.stored.text}\n"] if step.stored else []
    question = step.question
    if question is None:
        return "\n".join([*lines, f"No more questions on {step.topic}; --restart asks afresh."])
    lines.append(f"{question.text}  ({step.remaining} left, by {question.by})")
    lines.append(f"  [{question.confidence}] {question.suggestion or 'Memory suggests nothing.'}")
    if question.sources:
        lines.append(f"  From {', '.join(question.sources)}")
    return "\n".join(lines)
