"""Ask an OpenAI-compatible model a snapshot's questions."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NotRequired, TypedDict, get_args

from regold.benchmarks.options import get_letter
from regold.console import print_notice
from regold.errors import InputError, RegoldError, ServiceError
from regold.evaluation.options import find_selected_options
from regold.evaluation.passages import get_passage
from regold.evaluation.results import Context
from regold.metrics import RESOLVED
from regold.network.chat import Chat
from regold.network.concurrency import map_concurrently
from regold.network.http import RateLimiter
from regold.network.usage import UsageTracker
from regold.reviews.current import open_current_version
from regold.snapshots.format import SPLITS, Row, Snapshot
from regold.snapshots.versions import Version
from regold.storage.outputs import reject_overwriting_inputs
from regold.tables import write_rows
from regold.text.replies import extract_answer

_ANSWER_TOKENS = 256
_MAX_LETTER_COUNT = 26


class PredictionRow(TypedDict):
    id: str
    question: str
    model: str
    context: Context
    prediction: str | None
    """The extracted answer; None if the request failed or the reply was truncated."""
    reply: NotRequired[str]
    """The full reply, if it differs from `prediction`."""
    choices: NotRequired[list[str]]


def predict(
    version: Version,
    model: str,
    *,
    context: Context = "none",
    resolved: bool = False,
    out: str | Path | None = None,
    store: str | Path | None = None,
    llm_url: str | None = None,
    llm_options: Mapping[str, Any] | None = None,
    concurrency: int = 16,
    max_requests: int | None = None,
    max_tokens: int | None = None,
    allow_failed: bool = False,
) -> list[PredictionRow]:
    """Rows for `evaluate`, in the snapshot's order. `resolved` asks only what EMR and TAG are taken over."""
    reject_overwriting_inputs(out, [version])
    rows = _select_rows(open_current_version(version, store), context, resolved)
    usage = UsageTracker(max_requests, max_tokens)
    chat = Chat(model, llm_url, options=llm_options, rate_limiter=RateLimiter(usage))
    prompts = [_build_prompt(row, context) for row in rows]
    replies = _request_replies(chat, list(dict.fromkeys(prompts)), concurrency)
    answers = [replies[prompt] for prompt in prompts]
    if failures := [answer for answer in answers if isinstance(answer, ServiceError)]:
        summary = f"{len(failures)} of {len(rows)} questions failed: {failures[0]}"
        if not allow_failed:
            raise RegoldError(f"{summary}. The other replies are cached; run it again, or add --allow-failed")
        print_notice(summary)
    predicted = [_build_row(row, model, context, answer) for row, answer in zip(rows, answers, strict=True)]
    if truncated_count := sum(row["prediction"] is None for row in predicted) - len(failures):
        print_notice(f"Leaving out {truncated_count:,} replies that end inside their reasoning")
    if out:
        # A spreadsheet would show a failed request as an empty answer, so such rows are left out.
        write_rows(out, (dict(row) for row in predicted if row["prediction"] is not None))
    print_notice(f"{len(rows):,} questions, {usage.counts['requests']:,} requests, {usage.counts['tokens']:,} tokens")
    return predicted


def _select_rows(snapshot: Snapshot, context: Context, resolved: bool) -> list[Row]:
    if context not in get_args(Context):
        raise InputError(f"the context must be one of {', '.join(get_args(Context))}, not {context!r}")
    selected = snapshot.rows(*(RESOLVED if resolved else SPLITS["full"]))
    rows = [row for row in selected if context == "none" or get_passage(row, context)]
    if not rows:
        requirement = f"question with a passage or quote for --context {context}" if selected else "resolved question"
        raise InputError(f"{snapshot.manifest.id} has no {requirement}; refresh it with sources that cover it")
    if len(rows) < len(selected):
        print_notice(f"Leaving out {len(selected) - len(rows):,} questions that have no {context} passage")
    return rows


def _build_prompt(row: Row, context: Context) -> str:
    """The prompt has no date, as in a benchmark run, so a later snapshot reuses the cached replies."""
    form = "yes or no" if row.answer_kind == "yes_no" else "a short phrase"
    if row.choices:
        form = (
            "the letter of the correct option" if len(row.choices) <= _MAX_LETTER_COUNT else "the correct option's text"
        )
    lines = [f"Answer the question with {form}.", ""]
    # On one line each, so that no text can pose as another part of the prompt.
    if passage := get_passage(row, context):
        lines.append(f"Passage: {' '.join(passage.split())}")
    lines.append(f"Question: {' '.join(row.question.split())}")
    lines += [f"{get_letter(index)}. {' '.join(text.split())}" for index, text in enumerate(row.choices or ())]
    return "\n".join([*lines, "Answer:"])


def _build_row(row: Row, model: str, context: Context, reply: str | ServiceError) -> PredictionRow:
    result = PredictionRow(id=row.id, question=row.question, model=model, context=context, prediction=None)
    if isinstance(reply, ServiceError):
        return result
    answer, is_truncated = (reply, False) if reply in row.answers else extract_answer(reply, row.question)
    if row.choices:
        result["choices"] = row.choices
        # The text outlives a change of options, but a one-character option would be read back as a letter.
        if len(indexes := find_selected_options(answer, row.choices)) == 1 and len(row.choices[indexes[0]]) > 1:
            answer = row.choices[indexes[0]]
    result["prediction"] = None if is_truncated else answer
    if answer != reply:
        result["reply"] = reply
    return result


def _request_replies(chat: Chat, prompts: list[str], concurrency: int) -> dict[str, str | ServiceError]:
    def request_reply(prompt: str) -> str | ServiceError:
        try:
            return chat.complete_text([{"role": "user", "content": prompt}], max_tokens=_ANSWER_TOKENS)
        except ServiceError as error:
            return error

    return dict(zip(prompts, map_concurrently(request_reply, prompts, "Asking", concurrency, chat.usage), strict=True))
