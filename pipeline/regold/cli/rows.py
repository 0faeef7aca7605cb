"""Snapshots' rows for the terminal."""

from collections.abc import Iterable, Sequence

import click
from rich.table import Table

from regold.cli.terminal import create_result_console, format_printable
from regold.reasons import describe_reason
from regold.records import Candidate
from regold.reviews.answers import contains_answer, explain_row, get_proposed_answers, label_candidates
from regold.snapshots.format import Row


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False)
    for name in header:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*(f"{cell:,}" if isinstance(cell, int) else format_printable(str(cell), 200) for cell in row))
    if table.rows:
        create_result_console(200).print(table)


def print_question(row: Row) -> None:
    click.secho(format_printable(row.question), bold=True)
    _print_field("id", row.id)
    _print_field("gold", "; ".join(row.original_answers[:5]) + (f" (written {row.gold_date})" if row.gold_date else ""))
    if row.passage:
        _print_field("passage", row.passage)
    for index, choice in enumerate(row.choices or []):
        _print_field("" if index else "choices", f"{chr(ord('A') + index)}. {choice}")


def print_result(row: Row) -> None:
    if proposed := get_proposed_answers(row):
        _print_field("proposed", "; ".join(proposed) + (f" (since {row.valid_from})" if row.valid_from else ""))
    verified = f", verified {row.verified_at.date()}" if row.verified_at else ""
    _print_field("status", f"{row.status} ({row.reason}, confidence {row.confidence:.2f}{verified})")
    _print_field("why", explain_row(row))
    if review := row.review:
        parts = (review.reviewer, review.reviewed_on, review.source, review.note)
        outcome = "" if row.is_dropped else f"; the answer is {'; '.join(row.answers[:1])}"
        _print_field("review", review.decision + "".join(f", {part}" for part in parts if part) + outcome)
    for page in row.evidence:
        _print_field(str(page.timestamp.date()) if page.timestamp else "undated", f"{page.title}: “{page.quote}”")
        if page.url:
            _print_field("", page.url)
    for label, candidate in label_candidates(row).items():
        _print_candidate(label, candidate, row)
    if row.pages:
        _print_field("pages read", "; ".join(row.pages))


def _print_candidate(label: str, candidate: Candidate, row: Row) -> None:
    if label == "models":
        _print_field("models", f"{candidate.answer} (predicted by {candidate.title}; not evidence)")
        return
    is_gold = contains_answer(row.original_answers[:1], candidate.answer, row.question)
    _print_field(f"candidate {label}", f"{candidate.answer} ({'the gold, ' * is_gold}{candidate.confidence:.2f})")
    if candidate.reason and candidate.reason != row.reason:
        _print_field("  why", describe_reason(candidate.reason))
    printed_quotes = [page.quote for page in row.evidence]
    if candidate.quote not in printed_quotes:
        _print_field("  now", f"{candidate.title}: " * bool(candidate.title) + f"“{candidate.quote}”")
        if candidate.url:
            _print_field("", candidate.url)
    if candidate.previous_quote == candidate.quote:
        _print_field("  then", "the same")
    elif candidate.previous_quote and candidate.previous_quote not in printed_quotes:
        _print_field("  then", f"“{candidate.previous_quote}”")


def _print_field(label: str, text: str) -> None:
    click.echo(f"  {label:<11} {format_printable(text, 2000)}")
