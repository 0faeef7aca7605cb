"""Join predictions to a snapshot's rows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import get_args

from regold.errors import InputError
from regold.evaluation.options import (
    find_selected_options,
    get_default_options,
    get_logged_options,
    lacks_current_answer,
    parse_letters,
)
from regold.evaluation.passages import infer_context
from regold.evaluation.prediction import Prediction
from regold.evaluation.prompts import iter_question_candidates
from regold.evaluation.results import Context
from regold.snapshots.format import Row
from regold.text.normalization import normalise_question
from regold.text.replies import extract_answer

Sources = Mapping[str, Sequence[Prediction]]
"""Each file's predictions."""


@dataclass
class Run:
    """One model's answers under one condition. Every collection is keyed by row index."""

    model: str
    context: Context
    answers: dict[int, str] = field(default_factory=dict)
    """The extracted answers to score. An option letter is replaced with the option's text."""
    excluded: dict[int, str] = field(default_factory=dict)
    """Answers to dropped rows, and answers chosen among options that lack the current answer."""
    truncated: set[int] = field(default_factory=set)
    locations: dict[int, str] = field(default_factory=dict)
    unknown: int = 0

    def add_prediction(self, prediction: Prediction, rows: Sequence[Row], indexes: Sequence[int]) -> None:
        """`indexes` has several rows if the benchmark repeats the question."""
        if not indexes:
            self.unknown += 1
            return
        index = indexes[0]
        if index in self.locations:
            index = next((other for other in indexes if other not in self.locations), index)
        answer, is_truncated, is_excluded = _read_answer(prediction, rows[index])
        if index not in self.locations:
            (self.excluded if is_excluded else self.answers)[index] = answer
            self.locations[index] = prediction.location
            if is_truncated:
                self.truncated.add(index)
        elif all(self.answers.get(other, self.excluded.get(other)) != answer for other in indexes):
            raise InputError(
                f"{prediction.location}: {self.model} already answered this question differently "
                f"({self.locations[index]}). Keep one answer, or name the runs apart with NAME=FILE"
            )


def _read_answer(prediction: Prediction, row: Row) -> tuple[str, bool, bool]:
    """Return the answer, whether the reply was truncated, and whether the answer is excluded from the scores."""
    reply = (prediction.text or "").strip()
    options = get_logged_options(prediction, row)
    # A gold or an option may itself look like markup.
    if reply in options or reply in row.answers or reply in row.original_answers:
        answer, is_truncated = reply, False
    else:
        answer, is_truncated = extract_answer(reply, row.question, hit_token_limit=prediction.hit_token_limit)
    if not options and row.choices and (len(answer) == 1 or answer not in row.choices) and parse_letters(answer):
        options = get_default_options(prediction, row)
    if not options:
        return answer, is_truncated, row.review is not None and row.is_dropped
    answer = "\n".join(options[index] for index in find_selected_options(answer, options)) or answer
    return answer, is_truncated, row.is_dropped or lacks_current_answer(options, row)


class RowIndex:
    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows
        # Every model repeats the same questions.
        self._normalised = lru_cache(maxsize=2 * len(rows))(normalise_question)
        self._by_id = {row.id: index for index, row in enumerate(rows)}
        self._by_question: dict[str, list[int]] = defaultdict(list)
        self._by_source_id: dict[str, list[int]] = defaultdict(list)
        for index, row in enumerate(rows):
            self._by_question[self._normalised(row.question)].append(index)
            if row.source_id is not None:
                self._by_source_id[row.source_id].append(index)

    def find_rows(self, prediction: Prediction) -> list[int]:
        """The rows that a prediction may answer: more than one where the benchmark repeats a question."""
        if prediction.id in self._by_id:
            return [self._by_id[prediction.id]]
        # A benchmark's own ids move between its versions, and harnesses number rows themselves: the question wins.
        if prediction.question:
            if found := self._by_question.get(self._normalised(prediction.question)):
                return self._disambiguate_rows(found, prediction) if len(found) > 1 else found
            # HELM's question may be a whole prompt.
            questions: Iterable[str] = (
                iter_question_candidates(prediction.question) if "\n" in prediction.question else ()
            )
        elif prediction.prompt:
            questions = iter_question_candidates(prediction.prompt)
        else:
            # A data frame with a gap in its ids writes 12 as 12.0.
            given = prediction.id or ""
            if found := self._by_source_id.get(given) or self._by_source_id.get(given.removesuffix(".0")):
                return found
            questions = [given]
        for question in questions:
            if question and (found := self._by_question.get(self._normalised(question))):
                return self._disambiguate_rows(found, prediction) if len(found) > 1 else found
        return []

    def _disambiguate_rows(self, duplicates: list[int], prediction: Prediction) -> list[int]:
        shown = self._normalised(prediction.passage or prediction.prompt or "")
        by_passage = [
            index for index in duplicates if (text := self._rows[index].passage) and self._normalised(text) in shown
        ]
        duplicates = by_passage or duplicates
        if options := set(get_logged_options(prediction, self._rows[duplicates[0]])):
            overlaps = {index: len(options.intersection(self._rows[index].choices or ())) for index in duplicates}
            duplicates = [index for index in duplicates if overlaps[index] == max(overlaps.values())]
        return [
            index for index in duplicates if prediction.id and self._rows[index].source_id == prediction.id
        ] or duplicates


def join_predictions(rows: Sequence[Row], sources: Sources) -> list[Run]:
    """In the order of the models' names, then of the conditions."""
    row_index = RowIndex(rows)
    runs: dict[tuple[str, Context], Run] = {}
    for predictions in sources.values():
        found = [(prediction, row_index.find_rows(prediction)) for prediction in predictions]
        shown = infer_context(
            (rows[index[0]], prediction.prompt) for prediction, index in found if index and prediction.prompt
        )
        for prediction, indexes in found:
            key = str(prediction.model), prediction.context or shown
            (runs.get(key) or runs.setdefault(key, Run(*key))).add_prediction(prediction, rows, indexes)
    return sorted(runs.values(), key=lambda run: (run.model, get_args(Context).index(run.context)))


def partition_predictions(benchmarks: Mapping[str, Sequence[Row]], sources: Sources) -> dict[str, Sources]:
    """Each benchmark's predictions. Benchmarks borrow questions from each other, so the rest of a file decides."""
    if len(benchmarks) == 1:
        return dict.fromkeys(benchmarks, sources)
    row_indexes = {name: RowIndex(rows) for name, rows in benchmarks.items()}
    partitions: dict[str, dict[str, list[Prediction]]] = defaultdict(lambda: defaultdict(list))
    for source, predictions in sources.items():
        matching_benchmarks = [
            [name for name, row_index in row_indexes.items() if row_index.find_rows(one)] for one in predictions
        ]
        joined = {name: sum(name in names for names in matching_benchmarks) for name in benchmarks}
        first, second = sorted(joined, key=lambda name: -joined[name])[:2]
        if not joined[first]:
            raise InputError(f"{source}: no prediction is for a question of {' or '.join(benchmarks)}")
        if joined[first] == joined[second] and any(first in names and second in names for names in matching_benchmarks):
            raise InputError(
                f"{source} fits {first} and {second} equally well. "
                "Score it with `regold evaluate --out FILE`, and give that file as --evaluation"
            )
        for prediction, names in zip(predictions, matching_benchmarks, strict=True):
            partitions[max(names or [first], key=joined.__getitem__)][source].append(prediction)
    return dict(partitions)
