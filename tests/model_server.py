"""A loopback stand-in for the Messages API, for both the SDK and the Claude Code CLI.

    with ModelServer(Answer(tool=("Bash", {"command": "ls"})), "Done.") as server:
        ...  # run something with server.environment()
        assert "ls" in server.requests[1].text

Each request takes the next answer of the script, and the last one repeats. An answer is an
`Answer`, plain text, or a function from the `Request` to either.
"""

import json
import os
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

KEY = "loopback" + "-key-0123456789"
CLAUDE = Path(__file__).parent.parent / ".tools/node_modules/.bin/claude"
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


class Answer(NamedTuple):
    text: str = ""  # with an error status, the error's message
    status: int = 200
    stop_reason: str | None = None  # by default end_turn, or tool_use
    tool: tuple[str, dict] | None = None  # name and input
    thinking: str = ""
    cut: str = ""  # after the text: "close" cleanly, "drop" the line, "error", or "ping" for ever
    headers: dict | None = None
    input_tokens: int = 100
    output_tokens: int = 20


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Every string of the system prompt and the messages: all that the model would see."""
        return "\n".join(_strings([self.body.get("system"), self.body["messages"]]))

    @property
    def key(self):
        bearer = self.headers.get("authorization", "").removeprefix("Bearer ")
        return self.headers.get("x-api-key", bearer)


class ModelServer(ThreadingHTTPServer):
    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = list(script) or ["<summary>A summary.</summary>"]
        self.requests = []
        self.closing = threading.Event()
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def environment(self):
        """Variables that send the SDK and the CLI here and nowhere else, with the CLI on PATH."""
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEY,
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_TELEMETRY": "1",
            "PATH": f"{CLAUDE.parent}{os.pathsep}{os.environ['PATH']}",
        }

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            number = len(self.requests)
            answer = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        answer = answer(request) if callable(answer) else answer
        return number, Answer(answer) if isinstance(answer, str) else answer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path.partition("?")[0] != "/v1/messages":
            self._json(404, _error(404, "No such path."))
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        number, answer = self.server.answer(Request(self.path, headers, body))
        message = _message(number, body["model"], answer)
        with suppress(ConnectionError):
            if answer.status != 200:
                self._json(answer.status, _error(answer.status, answer.text), answer.headers)
            elif body.get("stream"):
                self._stream(message, answer)
            else:
                self._json(200, message, answer.headers)

    def _begin(self, status, kind, headers):
        self.send_response(status)
        for name, value in {"content-type": kind, **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()

    def _json(self, status, body, headers=None):
        self._begin(status, "application/json", headers or {"retry-after-ms": "1"})
        self.wfile.write(json.dumps(body).encode())

    def _event(self, kind, **fields):
        data = json.dumps({"type": kind, **fields})
        self.wfile.write(f"event: {kind}\ndata: {data}\n\n".encode())

    def _stream(self, message, answer):
        promised = {"content-length": "99999999"} if answer.cut == "drop" else answer.headers
        self._begin(200, "text/event-stream", promised)
        self._event("message_start", message={**message, "content": [], "stop_reason": None})
        for index, block in enumerate(message["content"]):
            empty, deltas = _in_pieces(block)
            self._event("content_block_start", index=index, content_block=empty)
            for delta in deltas:
                self._event("content_block_delta", index=index, delta=delta)
            self._event("content_block_stop", index=index)
        if answer.cut == "error":
            self._event("error", error=_error(529, "Overloaded")["error"])
        while answer.cut == "ping" and not self.server.closing.wait(0.02):
            self._event("ping")
        if not answer.cut:
            end = {"stop_reason": message["stop_reason"], "stop_sequence": None}
            self._event("message_delta", delta=end, usage={"output_tokens": answer.output_tokens})
            self._event("message_stop")

    def log_message(self, *_):
        pass


def _message(number, model, answer):
    content = []
    if answer.thinking:
        content.append({"type": "thinking", "thinking": answer.thinking, "signature": "c2ln"})
    if answer.text:
        content.append({"type": "text", "text": answer.text})
    if answer.tool:
        name, given = answer.tool
        content.append({"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": given})
    return {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": answer.stop_reason or ("tool_use" if answer.tool else "end_turn"),
        "stop_sequence": None,
        "usage": {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens},
    }


def _in_pieces(block):
    """A block as it starts, and the deltas that fill it."""
    kind = block["type"]
    if kind == "tool_use":
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        return {**block, "input": {}}, [delta]
    half = len(block[kind]) // 2
    pieces = (block[kind][:half], block[kind][half:])
    return {**block, kind: ""}, [{"type": f"{kind}_delta", kind: piece} for piece in pieces]


def _error(status, message):
    kind = ERROR_TYPES.get(status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": message or kind}}


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings([item for key, item in value.items() if key not in ("type", "role")])
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
