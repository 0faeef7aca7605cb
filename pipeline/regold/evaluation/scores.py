"""Compute rates and ranks from grades."""

from collections import Counter
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Literal, get_args

from regold.evaluation.formulas import compute_emr, compute_kappa, compute_tag
from regold.evaluation.outcomes import Grade, Grades
from regold.evaluation.results import ModelRank, Outcome, Scores
from regold.metrics import UNRESOLVED, Rate, compute_rate
from regold.records import Status


def compute_scores(statuses: Sequence[Status | None], grades: Grades) -> Scores:
    """`statuses` has each row's status, and None for a dropped row."""
    all_grades = list(grades.values())
    changed = [grade for index, grade in grades.items() if statuses[index] == "changed"]
    resolved = changed + [grade for index, grade in grades.items() if statuses[index] == "confirmed"]
    unresolved = [grades.get(index) for index, status in enumerate(statuses) if status in UNRESOLVED]
    return Scores(
        accuracy_original=_compute_accuracy(all_grades, "original"),
        accuracy_refreshed=_compute_accuracy(all_grades, "refreshed"),
        accuracy_time_sensitive=_compute_accuracy(resolved, "refreshed"),
        accuracy_time_sensitive_original=_compute_accuracy(resolved, "original"),
        accuracy_unresolved=_compute_accuracy([grade for grade in unresolved if grade], "original"),
        bounds_n=len(resolved) + len(unresolved),
        emr=compute_emr(resolved, unresolved),
        tag=compute_tag(resolved, unresolved),
        kappa=compute_kappa(all_grades),
        outcomes=_count_outcomes(all_grades),
        outcomes_changed=_count_outcomes(changed),
    )


def _compute_accuracy(grades: list[Grade], gold: Literal["original", "refreshed"]) -> Rate:
    return compute_rate(sum(map(attrgetter(gold), grades)), len(grades))


def _count_outcomes(grades: list[Grade]) -> dict[Outcome, int]:
    counts: dict[Outcome, int] = dict.fromkeys(get_args(Outcome), 0)
    for grade, count in Counter(grades).items():
        counts[grade.outcome] += count
    return counts


def restrict_to_common_rows(runs: Sequence[Grades]) -> list[Grades]:
    common = set(runs[0]).intersection(*runs[1:])
    return [{index: grade for index, grade in grades.items() if index in common} for grades in runs]


def rank_models(models: Mapping[str, Grades]) -> dict[str, ModelRank]:
    common = restrict_to_common_rows(list(models.values())) if len(models) > 1 else []
    if not any(common):
        return {}
    n = len(common[0])
    before = [sum(grade.original for grade in grades.values()) for grades in common]
    after = [sum(grade.refreshed for grade in grades.values()) for grades in common]
    ranks = {
        name: ModelRank(
            n=n,
            rank_original=1 + sum(other > original for other in before),
            rank_refreshed=1 + sum(other > refreshed for other in after),
            accuracy_original=original / n,
            accuracy_refreshed=refreshed / n,
        )
        for name, original, refreshed in zip(models, before, after, strict=True)
    }
    return dict(sorted(ranks.items(), key=lambda item: (item[1].rank_refreshed, item[0])))
