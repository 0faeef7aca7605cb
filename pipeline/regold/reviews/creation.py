"""Create a decision from a reviewer's input."""

from collections.abc import Iterable

from regold.benchmarks.golds import FLAGS
from regold.errors import InputError
from regold.reviews.answers import contains_answer, get_proposed_answers, get_retrieved_answers, get_rival_candidates
from regold.reviews.decisions import Decision
from regold.snapshots.format import FORMAT_VERSION, DecisionKind, Row
from regold.text.date_parsing import get_today
from regold.text.normalization import normalise_question
from regold.validation import validate_options

_DECISION_SPELLINGS: dict[DecisionKind, tuple[str, ...]] = {
    "accept": ("accept", "accepted", "a", "approve", "approved", "ok", "yes", "y"),
    "reject": ("reject", "rejected", "r", "no", "n"),
    "correct": ("correct", "corrected", "c"),
    "confirm": ("confirm", "confirmed", "g"),
    "erratum": ("erratum", "errata", "e"),
    "drop": ("drop", "dropped", "d"),
}


def parse_decision_kind(text: str, row: Row) -> DecisionKind:
    word = text.strip().lower().rstrip(".")
    kind = next((kind for kind, words in _DECISION_SPELLINGS.items() if word in words), None)
    # "no" could be the answer of a yes/no question, and without a proposal "yes" could refer to anything.
    is_ambiguous = word in ("yes", "y", "no", "n") and (row.answer_kind == "yes_no" or not get_proposed_answers(row))
    if kind is None or is_ambiguous:
        raise InputError(f"the decision {text[:40]!r} is unclear; write one of {', '.join(_DECISION_SPELLINGS)}")
    return kind


def create_decision(
    row: Row,
    kind: DecisionKind | None,
    answers: Iterable[str] = (),
    *,
    source: str | None = None,
    note: str | None = None,
    reviewer: str | None = None,
) -> Decision:
    """`answers` is the right answer, then its aliases. If `kind` is None, it is inferred from `answers`."""
    proposed, given = get_proposed_answers(row), normalize_answers(row, answers)
    if kind == "reject" and given:
        kind = "correct"
    elif kind == "accept" and not given:
        if not proposed:
            raise InputError("no answer was proposed; pick a candidate, give the right answer, or confirm the gold")
        given = proposed
    elif kind == "accept" and proposed and not contains_answer(proposed, given[0], row.question):
        raise InputError("it accepts the proposed answer and also gives another; write correct, or remove the answer")
    elif kind == "reject":
        proposed = proposed or [candidate.answer for candidate in get_rival_candidates(row)[:1]]
        if not proposed:
            raise InputError("there is no proposed answer to reject; confirm the gold, or give the right answer")
    elif kind == "erratum":
        given = given or proposed
        if not given or contains_answer(row.original_answers[:1], given[0], row.question):
            raise InputError("erratum needs the right answer, which must differ from the gold")
    elif kind == "confirm" and given and not contains_answer(row.original_answers, given[0], row.question):
        raise InputError("it confirms the gold and also gives another answer; write correct, or remove the answer")
    elif kind == "drop" and given and not contains_answer([*row.original_answers, *proposed], given[0]):
        raise InputError("it drops the question and also gives a new answer; write correct, or remove the answer")
    if kind in (None, "correct") and not given:
        raise InputError("correct needs the right answer; accept a right proposal, and confirm a right gold")
    if kind is None or kind == "accept":
        kind = _infer_kind(row, given, proposed)
    has_answers = kind in ("correct", "erratum") or (kind == "accept" and given != proposed[:1])
    retrieved = get_retrieved_answers(row.lookup or row)[:1]
    return validate_options(
        Decision,
        question=row.question,
        proposed="".join(proposed[:1]),
        decision=kind,
        answers=given if has_answers else [],
        source=source or None,
        note=note or None,
        reviewer=reviewer or None,
        reviewed_on=get_today(),
        as_of=row.as_of,
        id=row.id,
        gold=next(iter(row.original_answers), None),
        overruled=retrieved[0] if retrieved and retrieved != proposed[:1] else None,
        candidates=[candidate.answer for candidate in row.candidates],
        schema_version=FORMAT_VERSION,
    )


def normalize_answers(row: Row, answers: Iterable[str]) -> list[str]:
    """Remove blanks and duplicates, and convert a yes/no flag or an option's letter to the row's form."""
    given = list(dict.fromkeys(filter(None, map(str.strip, answers))))
    if given and row.answer_kind == "yes_no":
        meanings = {FLAGS.get(answer.lower().rstrip(".")) for answer in given} - {None}
        if len(meanings) != 1:
            raise InputError("the right answer to this question is yes or no")
        return list(map(str, meanings))
    if row.choices and not any(len(choice) == 1 and choice.isalpha() for choice in row.choices):
        options = {chr(ord("a") + index): choice for index, choice in enumerate(row.choices)}
        return [options.get(answer.lower().strip("()."), answer) for answer in given]
    return given


def _infer_kind(row: Row, answers: list[str], proposed: list[str]) -> DecisionKind:
    gold, question = row.original_answers, row.question
    if not gold or (row.is_erratum and contains_answer(row.answers, answers[0], question)):
        return "erratum"
    if contains_answer(gold[:1], answers[0], question):
        return "confirm"
    # An unrelated alias may have become the answer, so a match with a later gold does not confirm the first.
    unrelated_aliases = [candidate.answer for candidate in row.candidates if candidate.reason == "alias_only"]
    if contains_answer([*proposed[:1], *unrelated_aliases], answers[0], question):
        return "accept"
    is_subset = all(contains_answer(gold, answer, question) for answer in answers)
    if is_subset or normalise_question(gold[0]) in map(normalise_question, answers):
        return "confirm"
    offered = [*gold, *(candidate.answer for candidate in row.candidates)]
    return "accept" if contains_answer(offered, answers[0], question) else "correct"
