"""What the `retrieve` stage hands to the `compare` stage."""

from pydantic import AwareDatetime

from regold.records import Evidence, Record


class Claim(Record):
    """A verifier's answer, after the guards."""

    answers: list[str]
    """The answer, then its aliases."""
    is_gold: bool
    confidence: float
    sign: str | None = None
    """The strongest sign of change."""
    objection: str | None = None
    """The guard that it failed."""
    evidence: list[Evidence]
    previous_quote: str | None = None
    verified_at: AwareDatetime
    valid_from: str | None = None


class RetrievalResult(Record):
    """All that was found for one question on one date."""

    id: str
    claims: list[Claim] = []
    """Best first."""
    pages: list[str] = []
    change_probability: float = 0.0
    note: str = "no_evidence"
    """The reason code, should no claim decide."""
    note_evidence: list[Evidence] = []
    failure: str | None = None
    """The cause, if a service failed."""
