"""Grade each answer against the original and the refreshed gold."""

from collections.abc import Sequence
from typing import NamedTuple

from regold.evaluation.join import Run
from regold.evaluation.results import Outcome
from regold.evaluation.verdicts import PairVerdict, judge_pairs
from regold.match.judge import Judge, Pair
from regold.snapshots.format import Row
from regold.text.normalization import normalise_question

_YES_NO = {"1": "yes", "1.0": "yes", "true": "yes", "0": "no", "0.0": "no", "false": "no"}


class Grade(NamedTuple):
    original: bool
    refreshed: bool
    abstained: bool = False

    @property
    def penalised(self) -> bool:
        return self.refreshed and not self.original

    @property
    def outcome(self) -> Outcome:
        if self.refreshed:
            return "current"
        if self.original:
            return "outdated"
        return "abstained" if self.abstained else "wrong"


type Grades = dict[int, Grade]
"""By row index. A row that cannot be graded is absent."""


def has_gold(row: Row) -> bool:
    return bool(row.answers) or row.answer_kind == "unanswerable"


def get_original_gold(row: Row) -> list[str]:
    """An erratum corrects the gold in both scorings, so that it is drift in no rate."""
    return row.answers if row.is_erratum else row.original_answers


def grade_runs(rows: Sequence[Row], runs: Sequence[Run], judge: Judge | None) -> list[Grades]:
    """Return each run's grades."""
    grades: list[dict[str, Grade | None]] = [{} for _ in rows]
    pending: list[tuple[int, str, int, int]] = []
    pairs: list[Pair] = []
    # Row by row, so that the judge gets a question's answers together and parses its gold once.
    for index, row in enumerate(rows):
        if not has_gold(row):
            continue
        golds = list(dict.fromkeys((tuple(get_original_gold(row)), tuple(row.answers))))
        for answer in dict.fromkeys(run.answers[index] for run in runs if index in run.answers):
            if row.choices and (grade := _grade_option(row, answer)):
                grades[index][answer] = grade
                continue
            text = _YES_NO.get(answer.lower(), answer) if row.answer_kind == "yes_no" else answer
            pending.append((index, answer, len(pairs), len(pairs) + len(golds) - 1))
            pairs += [Pair(row.question, gold, text) for gold in golds]
    verdicts = judge_pairs(pairs, judge)
    for index, answer, original, refreshed in pending:
        grades[index][answer] = _GRADES[verdicts[original], verdicts[refreshed]]
    return [
        {index: grade for index, answer in run.answers.items() if (grade := grades[index].get(answer))} for run in runs
    ]


def _grade_option(row: Row, answer: str) -> Grade | None:
    """Distractors resemble the gold by design, so an answer that is an option is compared exactly."""
    options = [*(row.choices or ()), *row.original_answers]
    normalise = str if answer in options else normalise_question
    selected = set(map(normalise, [answer] if answer in options else answer.split("\n")))
    if not selected <= set(map(normalise, options)):
        return None
    return Grade(*(selected <= set(map(normalise, gold)) for gold in (get_original_gold(row), row.answers)))


_VERDICTS: tuple[PairVerdict, ...] = ("same", "different", "declined", "undecided")
_GRADES = {
    (original, refreshed): None
    if "undecided" in (original, refreshed)
    else Grade(original == "same", refreshed == "same", refreshed == "declined")
    for original in _VERDICTS
    for refreshed in _VERDICTS
}
