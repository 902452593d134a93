"""A loopback stand-in for the OpenAI APIs that Codex, OpenClaw and the `openai` summariser call.

Each request takes the next turn of the script, and the last one repeats. A turn is text, a `Call`,
a `Whole` response, or a function from the request's body to any of them.
"""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Call(NamedTuple):
    name: str
    given: dict | str  # Text for a free-form tool, such as Codex's `apply_patch`.
    namespace: str = ""


class Said(NamedTuple):
    text: str
    prompt_tokens: int = 100


class Whole(NamedTuple):
    """A response that is not streamed."""

    body: object
    status: int = 200


def completion(text, *, end="stop", read=100, written=10, **message):
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": end}
    usage = {"prompt_tokens": read, "completion_tokens": written}
    return Whole({"model": "m", "choices": [choice], "usage": usage})


def strings(value):
    """All the text in a request's body: what the model would see."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(strings, value))
    return value if isinstance(value, str) else ""


class OpenAIStandIn(ThreadingHTTPServer):
    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self._lock = threading.Lock()
        self.play(*script)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def play(self, *script):
        self.script, self.bodies, self.keys = list(script), [], []

    def seen(self, number):
        return strings(self.bodies[number])

    def turn(self, body):
        with self._lock:
            self.bodies.append(body)
            turn = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        turn = turn(body) if callable(turn) else turn
        return Said(turn) if isinstance(turn, str) else turn


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        turn = self.server.turn(body)
        self.server.keys.append(self.headers.get("authorization", "").removeprefix("Bearer "))
        if isinstance(turn, Whole):
            self.send_response(turn.status)
            self.send_header("content-type", "application/json")
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps(turn.body).encode())
            return
        events = _response if self.path.endswith("/responses") else _chunks
        with suppress(ConnectionError):
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for event in events(turn, f"call_{len(self.server.bodies)}"):
                self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def _response(turn, name):
    if isinstance(turn, Said):
        content = [{"type": "output_text", "text": turn.text}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{name}", "content": content}
    elif isinstance(turn.given, str):
        item = {"type": "custom_tool_call", "call_id": name, "name": turn.name, "input": turn.given}
    else:
        given = json.dumps(turn.given)
        item = {"type": "function_call", "call_id": name, "name": turn.name, "arguments": given}
        item |= {"namespace": turn.namespace} if turn.namespace else {}
    tokens = turn.prompt_tokens if isinstance(turn, Said) else 100
    usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
    yield {"type": "response.created", "response": {"id": name}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": name, "usage": usage}}


def _chunks(turn, name):
    if isinstance(turn, Said):
        delta, end, tokens = {"content": turn.text}, "stop", turn.prompt_tokens
    else:
        function = {"name": turn.name, "arguments": json.dumps(turn.given)}
        call = {"index": 0, "id": name, "type": "function", "function": function}
        delta, end, tokens = {"tool_calls": [call]}, "tool_calls", 100
    chunk = {"id": name, "object": "chat.completion.chunk", "model": "m"}
    usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
    yield {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": end}], "usage": usage}
