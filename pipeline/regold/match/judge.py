"""The `Judge` protocol: decide whether two answers name the same thing."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

Verdict = Literal["same", "different", "undecided"]


class Pair(NamedTuple):
    question: str
    gold: tuple[str, ...]
    answer: str


class Judgement(NamedTuple):
    verdict: Verdict
    rule: str
    """A short code for the rule or model that decided."""
    probability: float
    """The probability that the answer is the same as one of the golds."""


class Judge(Protocol):
    """Implementations must be thread-safe."""

    def judge(self, pairs: Sequence[Pair]) -> list[Judgement]: ...
