"""What a session starts in the background: a sync, and at its end a capture and a close too."""

from lume_git.actions.jobs import close_what_is_due
from lume_git.actions.opening import open_to_write
from lume_git.actions.sync import sync
from lume_git.capture.sessions import capture_ended
from lume_git.errors import LumeError
from lume_git.redaction.conversations import scrub_arrived
from lume_git.sync.request import SyncRequest


def before_session(seconds: float) -> list[str]:
    """Gives notices."""
    return sync(open_to_write(None), SyncRequest(seconds=seconds)).notices


def after_session(session: str) -> list[str]:
    """Gives notices. What fails here is tried again by the next close or sync, which report it."""
    repo = open_to_write(None)
    try:
        notices = capture_ended(repo, session).notices
    except LumeError as error:
        notices = [str(error)]
    # If this fails nothing closes, since a day that has not arrived would be called quiet.
    notices += sync(repo, SyncRequest()).notices
    scrub_arrived(repo)
    return [*notices, *close_what_is_due(repo)]
