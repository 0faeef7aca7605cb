"""The protocol of verifiers."""

from typing import Literal, NamedTuple, Protocol

from regold.ranking.context import EvidenceContext

type Relation = Literal["same", "superseded", "wrong_gold"]


class ProposedAnswer(NamedTuple):
    text: str
    """Copied from its passage or that passage's title, or `yes` or `no`."""
    passage_id: int
    relation: Relation
    probability: float
    """That it is the answer now, and relates to the gold in that way."""
    change_passage_id: int | None = None
    """A passage that shows the change."""


class Verification(NamedTuple):
    answers: list[ProposedAnswer]
    """Best first; empty if the context holds no evidence."""
    change_probability: float
    """That the gold is not the answer now."""


class Verifier(Protocol):
    """Implementations are thread-safe."""

    needs_second_opinion: bool
    """Whether its replacements are too unreliable without an edit that shows them."""

    def verify_gold(self, context: EvidenceContext) -> Verification: ...
