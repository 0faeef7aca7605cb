"""OpenCompass's `predictions/MODEL/DATASET.json`: an object of numbered records that hold the prompt."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from regold.evaluation.prediction import Prediction
from regold.evaluation.prompts import get_last_user_turn


def is_opencompass_log(document: dict[str, Any]) -> bool:
    first = next(iter(document.values()), None)
    return isinstance(first, dict) and "origin_prompt" in first


def read_opencompass(path: Path, document: dict[str, Any]) -> Iterator[Prediction]:
    directory = path.absolute().parent
    model = directory.name if directory.parent.name == "predictions" else None
    # The numbers restart in each shard, so they identify nothing.
    for number, record in document.items():
        prompt = get_last_user_turn(record["origin_prompt"])
        reply = record["prediction"]
        if f"label: {reply}" in record:
            # Scored by perplexity: each label's prompt ends with its answer.
            reply = _get_prompt_answer(record[f"label: {reply}"]["testing input"])
        elif isinstance(reply, list):
            reply = reply[0]
        yield Prediction(f"{path}, record {number}", model, None if reply is None else str(reply), prompt=prompt)


def _get_prompt_answer(prompt: Any) -> str:
    text = prompt if isinstance(prompt, str) else prompt[-1]["prompt"]
    return str(text.strip().rpartition("\n")[2].rpartition("Answer:")[2].strip())
