"""The answers on a row that a reviewer chooses among."""

from collections.abc import Iterable, Sequence

from regold.reasons import describe_reason
from regold.records import Candidate
from regold.snapshots.format import LookupResult, Row
from regold.text.normalization import normalise_question
lazy from regold.match.equivalence import find_equivalent

CARRIED_FORWARD = "carried_forward"
REJECTED = "review_rejected"
MODEL_CONSENSUS = "model_consensus"


def contains_answer(answers: Iterable[str], answer: str, question: str = "") -> bool:
    """Whether one of `answers` is `answer`, in any spelling."""
    others = list(filter(None, answers))
    if not answer or not others:
        return False
    if normalise_question(answer) in map(normalise_question, others):
        return True
    return bool(find_equivalent([(question, others, [answer])]))


def get_retrieved_answers(result: Row | LookupResult) -> list[str]:
    """The answer, with its aliases, that a `changed`, `confirmed` or `disputed` result states."""
    if result.status == "disputed":
        return [result.retrieved_answer] if result.retrieved_answer else []
    return result.answers if result.status in ("changed", "confirmed") else []


def get_proposed_answers(row: Row) -> list[str]:
    """The answer, with its aliases, that `accept` and `reject` refer to; empty if there is none."""
    if row.review is None:
        return get_retrieved_answers(row) if row.status != "confirmed" else []
    if row.recheck_reason or row.reason == CARRIED_FORWARD:
        return row.answers if row.has_new_answers else []
    return list(filter(None, row.review.proposed_answers))


def get_rival_candidates(row: Row) -> Sequence[Candidate]:
    """The candidates that are not among the row's current answers, and that no reviewer has rejected."""
    return [
        candidate
        for candidate in row.candidates
        if candidate.reason == "alias_only"
        or (candidate.reason != REJECTED and not contains_answer(row.answers, candidate.answer, row.question))
    ]


def label_candidates(row: Row) -> dict[str, Candidate]:
    """By what a reviewer types to pick one: 1, 2, 3, or `models`."""
    numbered = enumerate(row.candidates, 1)
    return {"models" if one.reason == MODEL_CONSENSUS else str(number): one for number, one in numbered}


def get_candidate_source(candidate: Candidate) -> str | None:
    return "models' predictions" if candidate.reason == MODEL_CONSENSUS else candidate.url or candidate.title or None


def explain_row(row: Row) -> str:
    """Why the row has its status, and why it was reopened."""
    return " ".join(describe_reason(code) for code in (row.reason, row.recheck_reason) if code)
