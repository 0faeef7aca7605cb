"""Review decisions on the snapshots of `support.snapshots`."""

import regold
from regold.records import Candidate
from regold.reviews.creation import create_decision
from regold.reviews.queue import build_queue
from regold.snapshots.store import Store
from support.snapshots import get_row


def create_unverified(*answers, probability=0.5, confidence=0.6):
    """The outcome of an unverified row whose candidates are `answers`."""
    candidates = [
        Candidate(
            answer=answer,
            confidence=confidence / rank,
            quote=f"Now it is {answer}.",
            previous_quote=f"Before {answer}, it was unknown.",
            title="Facts",
            url=f"https://wiki.example/candidate/{rank}",
            reason="no_proof_of_change",
        )
        for rank, answer in enumerate(answers, 1)
    ]
    return "unverified", None, {"candidates": candidates, "change_probability": probability, "pages": ["Facts", "News"]}


def record_decision(version, question, *decision, **fields):
    return regold.review(version, question, ask=lambda row, *_: create_decision(row, *decision, **fields)).snapshot


def load_row(question, version="quiz"):
    return get_row(Store().load_snapshot(version), question)


def get_verdict(question, version="quiz"):
    row = load_row(question, version)
    return row.status, row.answers


def list_queue(version="quiz", *statuses):
    return [row.question for row in build_queue(Store().load_snapshot(version), statuses)]
