"""Classify a change of answers: a new answer, a new spelling, or an added or removed alias."""

from collections.abc import Sequence
from typing import Literal

from regold.match.equivalence import find_equivalent
from regold.text.normalization import normalise_question

ChangeKind = Literal[
    "new_answer", "added", "removed", "respelled", "alias_added", "alias_removed", "status", "reworded"
]


def classify_answer_changes(
    questions: Sequence[str], old_answers: Sequence[list[str]], new_answers: Sequence[list[str]]
) -> list[ChangeKind | None]:
    """None for a row whose answers are equal, in any order."""
    kinds = list(map(_classify_by_normalization, old_answers, new_answers, strict=True))
    indices = [index for index, kind in enumerate(kinds) if kind == "new_answer"]
    for offset in find_equivalent([(questions[index], old_answers[index], new_answers[index]) for index in indices]):
        kinds[indices[offset]] = "respelled"
    return kinds


def _classify_by_normalization(old: list[str], new: list[str]) -> ChangeKind | None:
    if set(old) == set(new):
        return None
    before, after = set(map(normalise_question, old)), set(map(normalise_question, new))
    if before == after:
        return "respelled"
    if before.isdisjoint(after):
        return "new_answer"
    return "alias_added" if after - before else "alias_removed"
