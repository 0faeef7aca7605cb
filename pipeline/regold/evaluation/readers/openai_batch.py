"""OpenAI's batch files. The output repeats no question, so `custom_id` or the input file must tell it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from regold.errors import InputError
from regold.evaluation.prediction import TOKEN_LIMIT_REASONS, Prediction
from regold.evaluation.prompts import get_content_text, get_last_user_turn
from regold.tables import TableRow


def index_requests(rows: Iterable[TableRow], prompts: dict[str, str]) -> None:
    """Add an input file's prompts, by `custom_id`."""
    for location, line in rows:
        body, custom_id = line["body"], str(line["custom_id"])
        prompt = get_last_user_turn(body.get("messages") or body.get("input") or body["prompt"])
        if prompts.setdefault(custom_id, prompt) != prompt:
            raise InputError(
                f"{location}: another request is also called {custom_id!r}. Score these batches separately"
            )


def read_batch(rows: Iterable[TableRow], prompts: Mapping[str, str]) -> Iterator[Prediction]:
    for location, line in rows:
        response = line.get("response") or {}
        if line.get("error") or response.get("status_code") != 200:
            continue
        body, custom_id = response["body"], str(line["custom_id"])
        details = body["choices"][0] if "choices" in body else body.get("incomplete_details") or {}
        hit_token_limit = (details.get("finish_reason") or details.get("reason")) in TOKEN_LIMIT_REASONS
        reply, prompt = _get_reply(body), prompts.get(custom_id)
        yield Prediction(location, body.get("model"), reply, custom_id, prompt=prompt, hit_token_limit=hit_token_limit)


def _get_reply(body: dict[str, Any]) -> str:
    """A refusal has no text, which counts as an abstention."""
    if "choices" in body:
        choice = body["choices"][0]
        return get_content_text(choice["message"].get("content") if "message" in choice else choice["text"])
    messages = [item for item in body["output"] if item["type"] == "message"]
    return get_content_text(messages[-1]["content"]) if messages else ""
