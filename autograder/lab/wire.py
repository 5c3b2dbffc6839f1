"""The JSON that OpenAI's Chat Completions API and Anthropic's Messages API put on the wire."""

import json
from http.client import responses
from typing import Any

Json = dict[str, Any]


def prompt_of(request: Json) -> str:
    """The text of every message, system prompt first, one to a line."""
    contents = [request.get("system"), *(turn.get("content") for turn in request["messages"])]
    return "\n".join(
        content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        for content in contents
        if content
    )


def _event(data: Json, named: bool = False) -> bytes:
    name = f"event: {data['type']}\n" if named else ""
    return f"{name}data: {json.dumps(data)}\n\n".encode()


class OpenAIFormat:
    name, host, path = "openai", "api.openai.com", "/v1/chat/completions"
    _CODES = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}
    _MESSAGES = {
        "invalid_api_key": "Incorrect API key provided.",
        "model_not_found": "The model does not exist or you do not have access to it.",
        "rate_limit_exceeded": "Rate limit reached for requests.",
        "insufficient_quota": "You exceeded your current quota.",
        "context_length_exceeded": "This model's maximum context length was exceeded.",
    }

    def __init__(self, model: str, tokens_in: int) -> None:
        self._common = {"id": "chatcmpl-lab", "created": 0, "model": model}
        self._tokens_in = tokens_in

    def error(self, status: int, code: str | None) -> Json:
        code = code or self._CODES.get(status)
        kind = "server_error" if status >= 500 else "invalid_request_error"
        if status == 429:
            kind = "insufficient_quota" if code == "insufficient_quota" else "requests"
        message = self._MESSAGES.get(code or "", responses.get(status, "Overloaded"))
        return {"error": {"message": message, "type": kind, "param": None, "code": code}}

    def whole(self, words: list[str], truncated: bool) -> Json:
        message = {"role": "assistant", "content": "".join(words)}
        choice = {"index": 0, "message": message, "finish_reason": self._reason(truncated)}
        usage = {
            "prompt_tokens": self._tokens_in,
            "completion_tokens": len(words),
            "total_tokens": self._tokens_in + len(words),
        }
        return {**self._common, "object": "chat.completion", "choices": [choice], "usage": usage}

    def opening(self) -> bytes:
        return self._chunk({"role": "assistant", "content": ""})

    def word(self, word: str) -> bytes:
        return self._chunk({"content": word})

    def closing(self, words: list[str], truncated: bool) -> bytes:
        return self._chunk({}, self._reason(truncated)) + b"data: [DONE]\n\n"

    def stream_error(self) -> bytes:
        return _event(self.error(500, None))

    def _chunk(self, delta: Json, reason: str | None = None) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return _event({**self._common, "object": "chat.completion.chunk", "choices": [choice]})

    def _reason(self, truncated: bool) -> str:
        return "length" if truncated else "stop"


class AnthropicFormat:
    name, host, path = "anthropic", "api.anthropic.com", "/v1/messages"
    _TYPES = {
        401: "authentication_error",
        402: "billing_error",
        403: "permission_error",
        404: "not_found_error",
        413: "request_too_large",
        429: "rate_limit_error",
        504: "timeout_error",
        529: "overloaded_error",
    }
    _MESSAGES = {
        "insufficient_quota": "Your credit balance is too low.",
        "context_length_exceeded": "prompt is too long",
    }

    def __init__(self, model: str, tokens_in: int) -> None:
        self._common = {"id": "msg_lab", "type": "message", "role": "assistant", "model": model}
        self._tokens_in = tokens_in

    def error(self, status: int, code: str | None) -> Json:
        kind = self._TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
        message = self._MESSAGES.get(code or "", responses.get(status, "Overloaded"))
        return {"type": "error", "error": {"type": kind, "message": message}}

    def whole(self, words: list[str], truncated: bool) -> Json:
        content = [{"type": "text", "text": "".join(words)}]
        return {**self._common, "content": content, **self._stop(truncated), **self._usage(words)}

    def opening(self) -> bytes:
        message = {**self._common, "content": [], "stop_reason": None, **self._usage([])}
        block = {"type": "text", "text": ""}
        return self._events(
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
        )

    def word(self, word: str) -> bytes:
        delta = {"type": "text_delta", "text": word}
        return self._events({"type": "content_block_delta", "index": 0, "delta": delta})

    def closing(self, words: list[str], truncated: bool) -> bytes:
        return self._events(
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": self._stop(truncated), **self._usage(words)},
            {"type": "message_stop"},
        )

    def stream_error(self) -> bytes:
        return self._events(self.error(529, None))

    def _events(self, *events: Json) -> bytes:
        return b"".join(_event(event, named=True) for event in events)

    def _stop(self, truncated: bool) -> Json:
        return {"stop_reason": "max_tokens" if truncated else "end_turn", "stop_sequence": None}

    def _usage(self, words: list[str]) -> Json:
        return {"usage": {"input_tokens": self._tokens_in, "output_tokens": len(words)}}


Format = OpenAIFormat | AnthropicFormat
FORMATS: tuple[type[Format], ...] = (OpenAIFormat, AnthropicFormat)
