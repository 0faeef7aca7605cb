"""Strict answer equality: two short answers are spellings of one value."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz

from regold.match.judge import Pair
from regold.text.normalization import strip_accents
from regold.text.numbers import NUMBER_WORDS
lazy from regold.match.cascade import LocalJudge

# The judge's other rules accept a sentence that states the gold, or an approximation, which would hide a new answer.
_SPELLING_RULES = {"exact", "number", "date", "name", "list"}
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_LETTERS = re.compile(r"[^\W\d_]+")
_ACRONYM = re.compile(r"(?:[Tt]he )?(?:[A-Z]\.?){2,6}")
_MAX_ALIAS_COUNT = 6


def find_equivalent(comparisons: Sequence[tuple[str, Sequence[str], Sequence[str]]]) -> set[int]:
    """The indices of the (question, answers, other answers) tuples whose two lists have an answer in common."""
    pairs = [
        (index, Pair(question, (one,), other))
        for index, (question, answers, others) in enumerate(comparisons)
        for one in answers[:_MAX_ALIAS_COUNT]
        for other in others[:_MAX_ALIAS_COUNT]
        if _may_be_respelled(_compute_signature(one), _compute_signature(other))
    ]
    for _ in range(2):  # The judge is asymmetric, so both directions must match.
        judgements = LocalJudge(neural=False).judge([pair for _, pair in pairs]) if pairs else []
        pairs = [
            (index, Pair(pair.question, (pair.answer,), pair.gold[0]))
            for (index, pair), judgement in zip(pairs, judgements, strict=True)
            if judgement.verdict == "same" and judgement.rule in _SPELLING_RULES
        ]
    return {index for index, _ in pairs}


class _AnswerSignature(NamedTuple):
    letters: str
    numbers: frozenset[str]
    """Digits without separators or leading and trailing zeros, so that 1.5 million equals 1,500,000."""
    has_number_word: bool
    is_acronym: bool


def _may_be_respelled(one: _AnswerSignature, other: _AnswerSignature) -> bool:
    """A cheap prefilter. Numbers must have the same digits: 67.4 million is not 67 million."""
    if one.numbers and other.numbers:
        return one.numbers == other.numbers or _is_same_date(one, other) or _is_same_date(other, one)
    if one.numbers or other.numbers:
        return (other if one.numbers else one).has_number_word
    if one.is_acronym or other.is_acronym:
        return one.letters[:1] == other.letters[:1]
    return fuzz.partial_ratio(one.letters, other.letters, score_cutoff=80) > 0


def _is_same_date(named: _AnswerSignature, numeric: _AnswerSignature) -> bool:
    """A date with a numeric month has one more number than the same date with a month name."""
    return not numeric.letters and named.numbers < numeric.numbers


@lru_cache(maxsize=1 << 16)
def _compute_signature(answer: str) -> _AnswerSignature:
    words = _LETTERS.findall(strip_accents(answer).casefold().removeprefix("the "))
    return _AnswerSignature(
        letters="".join(words),
        numbers=frozenset(re.sub("[,.]", "", number).strip("0") for number in _NUMBER.findall(answer)),
        has_number_word=any(word in NUMBER_WORDS or not word.strip("ivxl") for word in words),
        is_acronym=_ACRONYM.fullmatch(answer) is not None,
    )
