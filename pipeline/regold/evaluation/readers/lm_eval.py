"""lm-evaluation-harness's `--log_samples`: a line for each document and filter."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from regold.evaluation.prediction import Prediction
from regold.evaluation.prompts import get_last_user_turn
from regold.evaluation.readers.plain import get_row_identity
from regold.tables import TableRow


def read_lm_eval(path: Path, rows: Iterable[TableRow]) -> Iterator[Prediction]:
    model = _read_model_name(path)
    first_filter = None
    for location, line in rows:
        first_filter = first_filter or line.get("filter")
        if line.get("filter") != first_filter:
            continue
        requests = [_get_values(request) for request in _get_values(line.get("arguments", []))]
        reply, options = line["filtered_resps"][0], []
        if reply == "[invalid]" and line.get("resps"):  # The task's regex filter found no answer.
            reply = line["resps"][0][0]
        if isinstance(reply, list) and not isinstance(requests[0][1], dict):
            likelihoods = [float(choice[0]) for choice in line["filtered_resps"]]
            continuations = [str(request[1]).strip() for request in requests]
            reply = continuations[likelihoods.index(max(likelihoods))]
            options = continuations if any(len(text.strip("().")) > 1 for text in continuations) else []
        elif isinstance(reply, list):
            reply = reply[0]
        prompt = _parse_prompt(requests[0][0]) if requests else None
        yield Prediction(
            location,
            model,
            None if reply is None else str(reply),
            prompt=prompt,
            options=options,
            **get_row_identity(line["doc"]),
        )


def _parse_prompt(sent: Any) -> str:
    """For a chat API, the harness logs the messages as JSON text inside a list."""
    return get_last_user_turn(json.loads(sent[0]) if isinstance(sent, list) and isinstance(sent[0], str) else sent)


def _get_values(items: Any) -> list[Any]:
    """Older releases wrote lists where newer ones write numbered keys."""
    return list(items.values() if isinstance(items, dict) else items)


def _read_model_name(path: Path) -> str | None:
    """The lines hold no name, but the results file of the same run does, and so does the directory."""
    results = path.with_name(f"results_{path.stem.rpartition('_')[2]}.json")
    if results.is_file() and (name := json.loads(results.read_bytes()).get("model_name")):
        return str(name)
    return path.absolute().parent.name.replace("__", "/") if path.name.startswith("samples_") else None
