"""Extracts the reply from a chat completion, and rejects what only looks like a reply."""

import re

from regold.errors import ServiceError
from regold.network.chat_request import Json
from regold.network.http import RejectedError, TransientError

_TRANSIENT_ERROR = re.compile(r"\b(429|5\d\d)\b|overloaded|rate.?limit|time.?out|expired|server_error", re.IGNORECASE)
_GATEWAY_ERROR = re.compile(
    r"""^\W*(?:(?:\w+[ .]){0,2}(?:(?-i:\w{0,30}(?=[E]))|\b)(?:error|exception)\W{0,2}(?:[:\]]|\d{3}|code|from\b)
    |!doctype\ html|html>
    |(?:HTTP\S*\ )?(?:429|50\d)\W+(?:too\ many|bad|gateway|service|internal)|upstream\ \w*\ ?(?:error|time)
    |no\ healthy\ upstream|bad\ gateway|gateway\ time|internal\ server\ error|too\ many\ requests
    |an?\ (?:\w+\ )?error\ (?:has\ )?occurred|request\ (?:failed|timed\ out))
    |rate.limit\ (?:exceeded|reached)|(?:service|server|model)\ (?:is\ )?(?:\w+ly\ )?(?:unavailable|overloaded|busy)
    |try\ again\ later|exceeded\ your\ (?:current\ )?quota|insufficient\ (?:quota|credits|balance)""",
    re.IGNORECASE | re.VERBOSE,
)
_ERROR_TOPIC = re.compile(r"\b(?:errors?|exceptions?|http|status code|rate.limit|50\d|429)\b", re.IGNORECASE)


class TruncatedError(RejectedError):
    """The reply reached the token cap."""


def parse_completion(response: Json) -> str:
    """Return the reply's text. Raises `ServiceError` for an error, and for a truncated, filtered or empty reply."""
    if error := response.get("error"):
        raise (TransientError if _TRANSIENT_ERROR.search(str(error)) else ServiceError)(error)
    choice = response["choices"][0]
    finish_reason, message = choice.get("finish_reason"), choice["message"]
    if finish_reason in ("length", "model_length", "max_tokens"):
        raise TruncatedError("the reply reached the token cap")
    if finish_reason == "content_filter" or message.get("refusal"):
        raise RejectedError(f"the server refused the prompt: {message.get('refusal') or finish_reason}")
    if finish_reason in ("error", "abort", "insufficient_system_resource") or choice.get("error"):
        raise TransientError(f"the model failed during its reply: {choice.get('error') or finish_reason}")
    content = message.get("content") or ""
    if isinstance(content, list):  # Some reasoning models return typed parts.
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    if not content.strip():
        raise TransientError("the reply is empty")
    return str(content.strip())


def reject_gateway_error(text: str, prompt: str = "") -> None:
    """Some gateways return their error message as the reply. It may be the answer if `prompt` is about errors."""
    if _GATEWAY_ERROR.search(text[:200]) and not _ERROR_TOPIC.search(prompt):
        raise TransientError(f"the reply is an error message: {text}")


def extract_json(text: str) -> str:
    """Strip the reasoning, prose and code fence that servers without schema support leave around a JSON object."""
    if text.startswith("{"):
        return text
    answer = re.split(r"</think(?:ing)?>|\[/THINK\]|<\|message\|>", text)[-1]
    return "" if re.search(r"<think|\[THINK\]", answer) else answer[answer.find("{") : answer.rfind("}") + 1]
