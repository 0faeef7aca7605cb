"""Predictions as a plain table: `question` or `id`, `prediction`, and optionally `model` and `context`."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, get_args

from regold.errors import InputError
from regold.evaluation.prediction import TOKEN_LIMIT_REASONS, Prediction
from regold.evaluation.results import Context
from regold.tables import TableRow, find_column, format_cell

# `answer` is left out on purpose: it usually holds the gold, and would score as a perfect model.
PREDICTION_COLUMNS = (
    "prediction", "predictions", "pred", "predicted_answer", "model_answer", "model_output", "model_response",
    "output", "response", "completion", "generation",
)  # fmt: skip
_COLUMNS = {
    "prediction": PREDICTION_COLUMNS,
    "id": ("id", "source_id", "question_id", "qid"),
    "question": ("question", "problem", "query"),
    "passage": ("passage",),
    "prompt": ("prompt", "input"),
    "model": ("model", "model_name"),
    "context": ("context",),
    "finish_reason": ("finish_reason", "stop_reason"),
}
_CONTEXTS: dict[str, Context] = {name: name for name in get_args(Context)}


@lru_cache(maxsize=64)
def _map_columns(header: tuple[str, ...]) -> dict[str, str]:
    return {field: column for field, names in _COLUMNS.items() if (column := find_column(header, names))}


def get_row_identity(cells: dict[str, Any]) -> dict[str, Any]:
    """Return the `Prediction` fields that identify the question of a benchmark row."""
    texts = _get_field_texts(cells, _map_columns(tuple(cells)))
    return {field: texts.get(field) for field in ("id", "question", "passage")} | {"document": cells}


def is_answer_mapping(document: Mapping[str, Any]) -> bool:
    """True for an object from ids or questions to answers, as opposed to one row or a wrapper around rows."""
    if not document or "prediction" in _map_columns(tuple(map(str, islice(document, 50)))):
        return False
    return all(
        "prediction" in _map_columns(tuple(value))
        if isinstance(value, dict)
        else not (isinstance(value, list) and any(isinstance(item, dict) for item in value))
        for value in document.values()
    ) and not any(key in document for key in ("data", "rows", "question"))


def read_mapping(label: str, document: Mapping[Any, Any]) -> Iterator[Prediction]:
    """Each key is an id or a question. Each value is the answer, or an object with a `prediction`."""
    return read_plain(
        TableRow(
            f"{label}, key {str(key)[:40]!r}",
            {"id": key} | (value if isinstance(value, dict) else {"prediction": value}),
        )
        for key, value in document.items()
    )


def read_plain(rows: Iterable[TableRow]) -> Iterator[Prediction]:
    named = None
    conditions: dict[bool, str] = {}
    for location, cells in rows:
        columns = _map_columns(tuple(cells))
        column = columns.get("prediction")
        if not column and named is None:
            raise InputError(f"{location}: no `prediction` column among {', '.join(cells)}. Give the answers that name")
        texts = _get_field_texts(cells, columns)
        if not texts.keys() & {"id", "question", "prompt"}:
            raise InputError(f"{location}: give a `question` or an `id`")
        named = "model" in texts if named is None else named
        if named != ("model" in texts):
            raise InputError(
                f"{location}: some rows name a model and some do not. Fill the `model` column in every row"
            )
        # Many files keep a passage under `context`, so another word is a typo only beside the conditions' names.
        if written := texts.get("context", "").lower():
            conditions.setdefault(written in _CONTEXTS, location)
            if len(conditions) > 1:
                raise InputError(f"{conditions[False]}: `context` must be one of {', '.join(_CONTEXTS)}")
        yield Prediction(
            location,
            model=texts.get("model"),
            text=_parse_reply(location, cells[column]) if column else None,
            id=texts.get("id"),
            question=texts.get("question"),
            passage=texts.get("passage"),
            prompt=texts.get("prompt"),
            context=_CONTEXTS.get(written),
            hit_token_limit=texts.get("finish_reason") in TOKEN_LIMIT_REASONS,
            document=cells,
        )


def _get_field_texts(cells: dict[str, Any], columns: dict[str, str]) -> dict[str, str]:
    return {field: text for field, column in columns.items() if (text := format_cell(cells[column]).strip())}


def _parse_reply(location: str, cell: Any) -> str | None:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list) and len(cell) == 1:
        cell = cell[0]
    if isinstance(cell, list | dict):
        raise InputError(f"{location}: the prediction must be one answer, as text")
    # A data frame writes a gap as NaN.
    return None if cell is None or cell != cell else format_cell(cell)
