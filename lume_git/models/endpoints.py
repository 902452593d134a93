"""What the backends that call an HTTP API share: the address, the time limit and error messages."""

import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from lume_git.errors import ModelError
from lume_git.models.reply import ModelUnavailable, quote
from lume_git.models.settings import ModelSettings

if TYPE_CHECKING:
    import httpx2

_LATER = "run the command again later"
_STATUSES = {
    400: ("rejected the request", "check lume.model, lume.contexttokens and the account's credit"),
    401: ("rejected the key", "check {key}"),
    402: ("wants payment", "check the account's billing"),
    403: ("denied access", "check that the key may use lume.model"),
    404: ("knows no such model or address", "check lume.model and lume.baseurl"),
    429: ("applied a rate limit", _LATER),
    529: ("is overloaded", _LATER),
}
_NOT_THE_PROMPTS_FAULT = (401, 402, 403, 429, 502, 503, 529)
_LONGEST_PAUSE = 60

Result = TypeVar("Result")


class Endpoint(NamedTuple):
    title: str
    key_variable: str
    url_variable: str
    url_form: str

    def own_server(self, settings: ModelSettings) -> str:
        """The address that calls go to instead of the API's maker; empty if there is none."""
        return settings.base_url or os.environ.get(self.url_variable, "")

    def client_options(self, settings: ModelSettings) -> dict[str, Any]:
        """For the SDK's HTTP client. One that is given a transport uses no proxy."""
        import httpx2  # Too slow for `status` and `boot`.

        options: dict[str, Any] = {"event_hooks": {"response": [_limit_pause]}}
        if is_loopback(host_of(self.own_server(settings))):
            options["transport"] = httpx2.HTTPTransport()
        return options

    def refused(self, settings: ModelSettings, status: int, said: str) -> ModelError:
        if status == 200:
            return ModelError(f"{self.title} failed in mid-reply ({quote(said)})", _LATER)
        what, fix = _STATUSES.get(status, ("failed", _LATER))
        cause = f"{self.title} {what} ({status}: {quote(said)})"
        if (server := self.own_server(settings)) and status in (403, 404, 405):
            from urllib.parse import urlsplit  # Too slow for `status`.

            # A wrong path is refused in any of these ways. The address is given without a login.
            parts = urlsplit(server)
            address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
            fix = f"check that {address} is the API's address ({self.url_form}), and {fix}"
        kind = ModelUnavailable if status in _NOT_THE_PROMPTS_FAULT else ModelError
        return kind(cause, fix.replace("{key}", self.key_variable))

    def too_slow(self, seconds: float) -> ModelError:
        cause = f"{self.title} gave no whole reply within {seconds:g} s"
        return ModelError(cause, f"{_LATER}, or raise lume.timeout")

    def unreachable(self, error: Exception) -> ModelError:
        # The cause's text stays out: for a malformed key it would repeat the header.
        cause = type(error.__cause__ or error).__name__
        if cause in ("RemoteProtocolError", "ReadError"):
            return ModelError(f"{self.title}'s reply was cut off ({cause})", _LATER)
        return ModelUnavailable(
            f"{self.title} could not be reached ({cause})",
            "check the network, lume.baseurl, and that the key is on one line",
        )

    def unreadable(self, error: Exception) -> ModelError:
        return ModelError(
            f"{self.title}'s reply was cut off or unreadable ({type(error).__name__})",
            "run again, and check lume.baseurl and the key if it repeats",
        )


def host_of(url: str) -> str:
    """Empty if `url` is no address. It holds no password, so it is safe to print."""
    from urllib.parse import urlsplit  # Too slow for `status`.

    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def is_loopback(host: str) -> bool:
    from ipaddress import ip_address  # Too slow for `status`.

    try:
        address = ip_address(host.removeprefix("::ffff:"))
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified  # Servers often print 0.0.0.0.


def within(seconds: float, call: Callable[[], Result]) -> Result:
    """Run `call`, and raise `TimeoutError` after `seconds`. An SDK's own limit applies to each
    read, so a server that keeps sending pings would never reach it."""
    from concurrent.futures import Future  # Too slow for `status` and `boot`.

    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(seconds)


def _limit_pause(response: "httpx2.Response") -> None:
    """An SDK would obey a Retry-After of hours. Report the limit at once instead."""
    pause = response.headers.get("retry-after", "")
    if pause.isdecimal() and int(pause) > _LONGEST_PAUSE:
        response.headers["x-should-retry"] = "false"
