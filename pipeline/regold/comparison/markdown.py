"""Tables and diffs as Markdown, for pull requests and dataset cards."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from regold.comparison.diff import Diff, Difference

LABELS = {
    "new_answer": "new answer",
    "added": "added",
    "removed": "removed",
    "respelled": "new spelling",
    "alias_added": "alias added",
    "alias_removed": "alias removed",
    "status": "new status",
    "reworded": "reworded",
}
HEADER = ("Change", "Question", "Old answer", "New answer", "Source")
_MAX_CHARACTER_COUNT = 60_000  # GitHub takes 65,536 in a pull request's description.


def format_summary(diff: Diff) -> str:
    counts = f"{diff.changed:,} changed, {diff.added:,} added, {diff.removed:,} removed, {diff.unchanged:,} unchanged"
    minor_counts = [f"{LABELS[kind]} {count:,}" for kind, count in list(diff.kinds.items())[3:] if count]
    return f"{counts} ({', '.join(minor_counts)})" if minor_counts else counts


def format_cells(row: Difference) -> list[str]:
    """The plain text under `HEADER`."""
    change = LABELS[row.kind] + (", reworded" if row.old_question and row.kind != "reworded" else "")
    if row.old_status and row.new_status and row.old_status != row.new_status:
        change += f" ({row.old_status} → {row.new_status})"
    question = f"{row.question} (was: {row.old_question})" if row.old_question else row.question
    old, new = row.old_answers or [], row.new_answers or []
    return [change, question, _format_answers(old, new), _format_answers(new, old), row.source or ""]


def format_diff_markdown(diff: Diff, limit: int | None = 100) -> str:
    lines, size = [], 0
    for row in diff.rows[:limit]:
        *texts, source = format_cells(row)
        line = [*map(escape_markdown, texts), _format_link(source)]
        if limit and (size := size + sum(map(len, line)) + 16) > _MAX_CHARACTER_COUNT:
            break
        lines.append(line)
    parts = [f"From {escape_markdown(diff.old)} to {escape_markdown(diff.new)}: {format_summary(diff)}."]
    if lines:
        parts.append(format_table(HEADER, lines))
    if len(lines) < len(diff.rows):
        parts.append(f"And {len(diff.rows) - len(lines):,} more; `regold diff --json` lists them all.")
    return "\n\n".join(parts)


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *rows))


def escape_markdown(text: str, max_length: int = 300) -> str:
    """On one line, and never a link, an image, HTML, a table delimiter or a mention."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text[: max_length + 1]).split())
    text = text if len(text) <= max_length else f"{text[: max_length - 1]}…"
    text = re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", text.replace("&", "&amp;").replace("<", "&lt;"))
    # GitHub finds mentions and URLs after it has read escapes, so only a word joiner stops them.
    return re.sub(r"(?<!\w)@(?=\w)|#(?=\d)|:(?=//)|\bwww(?=\.)", "\\g<0>&#8288;", text)


def _format_answers(answers: list[str], others: list[str]) -> str:
    """The first answer, then those missing from `others`, since a long list of aliases would hide the difference."""
    shown = [*answers[:1], *(answer for answer in answers[1:] if answer not in others)][:3]
    return "; ".join(shown) + (f" (+{len(answers) - len(shown)})" if len(answers) > len(shown) else "")


def _format_link(source: str) -> str:
    match = re.match(r"https?://([\w.-]+)", source)
    return f"[{match[1]}]({quote(source, safe=':/?#&=%+@,;')})" if match else escape_markdown(source)
