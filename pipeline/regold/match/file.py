"""Judge the answers in a table."""

import os
from collections.abc import Sequence
from itertools import batched
from typing import Any

from regold.benchmarks.columns import QUESTION_NAMES
from regold.console import track_progress
from regold.errors import InputError
from regold.match.cascade import LocalJudge
from regold.match.judge import Judge, Judgement, Pair
from regold.storage.outputs import reject_overwriting_inputs
from regold.tables import (
    TableRow,
    TableSource,
    describe_source,
    find_column,
    format_cell,
    parse_list_cell,
    read_rows,
    write_rows,
)
from regold.text.replies import ExtractedAnswer, extract_answer

_GOLD_NAMES = ("gold", "golds", "gold_answer", "gold_answers", "ground_truth", "reference", "references", "target")
_ANSWER_NAMES = ("answer", "prediction", "response", "output")
_BATCH_SIZE = 16_384
_TRUNCATED = Judgement("different", "truncated", 0.0)


def match(
    file: TableSource,
    out: str | os.PathLike[str] | None = None,
    *,
    question_column: str | None = None,
    gold_column: str | None = None,
    answer_column: str | None = None,
    neural: bool = True,
    judge: Judge | None = None,
) -> list[dict[str, Any]]:
    """Return the rows of `file`, a path or a table, with `extracted_answer`, `verdict`, `rule` and `probability`."""
    names_by_role = {
        "question": [question_column] if question_column else QUESTION_NAMES,
        "gold": [gold_column] if gold_column else _GOLD_NAMES,
        "answer": [answer_column] if answer_column else _ANSWER_NAMES,
    }
    reject_overwriting_inputs(os.fspath(out) if out else None, [file])
    name = describe_source(file)
    rows = list(read_rows(file, expected_columns=[*names_by_role["question"], *names_by_role["gold"]]))
    if not rows:
        raise InputError(f"{name}: no rows; it needs the columns question, gold and answer, and at least one row")
    present = list({column: None for row in rows for column in row.cells})
    columns = [_require_column(name, present, role, names) for role, names in names_by_role.items()]
    if len(set(columns)) < len(columns):
        raise InputError(f"{name}: the question, the gold and the answer need a column each; name three columns")
    pairs = [_read_pair(row, *columns) for row in rows]
    judge = judge or LocalJudge(neural)
    batches = list(batched(pairs, _BATCH_SIZE, strict=False))
    results = [
        result
        for batch in track_progress(batches, "Judging answers", len(batches))
        for result in _judge_replies(batch, judge)
    ]
    judged = [row.cells | result for row, result in zip(rows, results, strict=True)]
    if out is not None:
        write_rows(out, judged)
    return judged


def _judge_replies(pairs: Sequence[Pair], judge: Judge) -> list[dict[str, Any]]:
    # A gold may itself look like markup: "<answer>", "[think]".
    answers = [
        ExtractedAnswer(pair.answer) if pair.answer in pair.gold else extract_answer(pair.answer, pair.question)
        for pair in pairs
    ]
    judgements = judge.judge([Pair(*pair[:2], answer.text) for pair, answer in zip(pairs, answers, strict=True)])
    return [
        {"extracted_answer": answer.text} | (_TRUNCATED if answer.is_truncated else judgement)._asdict()
        for answer, judgement in zip(answers, judgements, strict=True)
    ]


def _require_column(file: object, present: list[str], role: str, names: Sequence[str]) -> str:
    if (column := find_column(present, names)) is None:
        listed = ", ".join(repr(name[:30]) for name in present[:20])
        raise InputError(f"{file}: no column {names[0]!r} among {listed}; name the right one with --{role}-column")
    return column


def _read_pair(row: TableRow, question: str, gold: str, answer: str) -> Pair:
    cells = row.cells
    for column in (question, answer):
        if isinstance(cells.get(column), list | dict):
            raise InputError(f"{row.location}: {column!r} is not text; give each answer a row of its own")
    golds = cells.get(gold)
    if any(isinstance(item, dict) for item in (golds if isinstance(golds, list) else [golds])):
        raise InputError(f"{row.location}: {gold!r} holds an object; give it a text or a list of texts")
    return Pair(format_cell(cells.get(question)), tuple(parse_list_cell(golds)), format_cell(cells.get(answer)))
