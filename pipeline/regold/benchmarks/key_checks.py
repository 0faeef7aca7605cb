"""Reject a multiple-choice table whose options were not found, because its keys would become gold answers."""

import re
from collections.abc import Sequence
from typing import Any

from regold.benchmarks.benchmark import Columns
from regold.benchmarks.key_detection import FREE_TEXT_HINT
from regold.benchmarks.options import FLAG_FIELDS, parse_options
from regold.errors import InputError
from regold.records import Question
from regold.tables import find_column
from regold.tables.cells import list_columns, parse_flag
from regold.tables.rows import Table

_KEY = re.compile(r"\(?[A-Ja-j]\)?|\d")
_INLINE_OPTIONS = re.compile(r"(?:^|\s)\(?A[).:]\s.{1,2000}?\s\(?B[).:]\s", re.S | re.I)
_OPTION_NAME = re.compile(r"choice|option|distractor|alternative|candidate", re.I)
_SAMPLE_ROW_COUNT = 200


def reject_unresolved_keys(table: Table, columns: Columns, questions: Sequence[Question]) -> None:
    """No evidence supports the answer `B`, and any evidence would contradict it."""
    _reject_row_per_option(table, questions)
    _reject_keys_without_options(table, columns, questions)
    sample = [(i, q) for i, q in enumerate(questions[:_SAMPLE_ROW_COUNT]) if q.answer_kind == "text" and not q.choices]
    for index, question in sample:
        if question.answers[0].strip("()") in set("ABCDEFGHIJ") and _INLINE_OPTIONS.search(question.question):
            fix = "move the options to their own columns, such as A, B, C and D"
            raise InputError(f"{table.get_location(index)}: the answer is a letter in the question's text; {fix}")
    keys = [answer for _, question in sample for answer in question.answers]
    if not keys or not all(map(_KEY.fullmatch, keys)):
        return
    rows = [table.rows[index] for index, _ in sample]
    mapped = {columns.question, columns.id, columns.passage, columns.gold_date, *columns.answers}
    others = [name for name in list_columns(rows) if name not in mapped]
    has_letters = not any(map(str.isdecimal, keys))
    if not columns.choices and (
        any(_OPTION_NAME.search(name) or _has_lists(rows, name) for name in others)
        or (has_letters and len(others) > 1 and len(keys) > 1)
    ):
        raise InputError(
            f"{table.get_location(sample[0][0])}: the answers look like multiple-choice keys, such as {keys[0]!r}, but"
            f" the options were not found; name their columns with --choice-columns. {FREE_TEXT_HINT}"
        )


def _has_lists(rows: Sequence[dict[str, Any]], column: str) -> bool:
    return all((options := parse_options(row.get(column))) and len(options.choices) > 1 for row in rows)


def _reject_keys_without_options(table: Table, columns: Columns, questions: Sequence[Question]) -> None:
    """A multiple-choice table may also have free-text rows, but not rows that have only a key."""
    key_format = next(iter(columns.choices.keys.values()), "text") if columns.choices else "text"
    for index, question in enumerate(questions if key_format != "text" else ()):
        key = "" if question.choices else "".join(question.answers)
        if key and _KEY.fullmatch(key) and key.isdecimal() == (key_format != "label"):
            location = table.get_location(index)
            raise InputError(f"{location}: the key {key!r} has no options to select from; add them, or delete the row")


def _reject_row_per_option(table: Table, questions: Sequence[Question]) -> None:
    column = find_column(table.rows[0], FLAG_FIELDS)
    for index, question in enumerate(questions if column else ()):
        if not question.choices and parse_flag(table.rows[index].get(column or "")) is False:
            raise InputError(
                f"{table.get_location(index)}: {column!r} marks the answer as incorrect; delete such rows, or give each"
                f" question one row with all its options. {FREE_TEXT_HINT}"
            )
