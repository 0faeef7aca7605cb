"""The passage that each condition of the outdated-context experiment puts before a question."""

from collections import Counter
from collections.abc import Iterable

from regold.evaluation.results import Context
from regold.metrics import RESOLVED
from regold.records import Evidence
from regold.snapshots.format import Row


def get_passage(row: Row, context: Context) -> str | None:
    """Only a changed row differs between `original` and `refreshed`, so any effect is the outdated passage's."""
    if context == "none":
        return None
    if row.status != "changed":
        return row.passage or _format_quote(get_supporting_evidence(row))
    return (
        _format_quote(get_supporting_evidence(row))
        if context == "refreshed"
        else row.passage or _format_quote(get_previous_evidence(row.evidence))
    )


def get_supporting_evidence(row: Row) -> Evidence | None:
    """Return the quote that gives the row's answer. In format version 1, a corrected row keeps the overruled quote."""
    is_overruled = row.review and not row.review.as_of and row.review.decision != "accept"
    is_accepted = row.status in RESOLVED and not is_overruled
    return row.evidence[0] if is_accepted and row.evidence else None


def infer_context(prompts: Iterable[tuple[Row, str]]) -> Context:
    """The condition that a log's prompts amount to. A harness gives BoolQ its published passage without saying so."""
    votes: dict[bool, Counter[Context]] = {True: Counter(), False: Counter()}
    for row, prompt in prompts:
        if row.status == "changed" or (row.passage and not votes[True]):
            votes[row.status == "changed"][_infer_prompt_context(row, " ".join(prompt.split()))] += 1
    return next(iter(dict((votes[True] or votes[False]).most_common(1))), "none")


def _infer_prompt_context(row: Row, prompt: str) -> Context:
    if row.passage and " ".join(row.passage.split()) in prompt:
        return "original"
    quoted = row.status == "changed" and row.evidence and " ".join(row.evidence[0].quote.split()) in prompt
    return "refreshed" if quoted else "none"


def get_previous_evidence(evidence: list[Evidence]) -> Evidence | None:
    """What the deciding page said before. An older quote from another page may well give the new answer."""
    for then in evidence[1:]:
        now = evidence[0]
        same_page = (then.source, then.title) == (now.source, now.title)
        if same_page and then.timestamp and now.timestamp and then.timestamp < now.timestamp:
            return then
    return None


def _format_quote(evidence: Evidence | None) -> str | None:
    # A field or a table row means little without its page's title.
    return f"{evidence.title}. {evidence.quote}" if evidence else None
