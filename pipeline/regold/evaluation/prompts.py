"""Recover the question from a prompt."""

import re
from collections.abc import Iterator
from typing import Any

_CHAT_MARKUP = re.compile(r"<\|[^<>|]{1,40}\|>|\[/?INST\]|</?s>|<eo[ahm]>|<(?:start|end)_of_turn>|</?question>")
_QUESTION_LABEL = re.compile(r"\b(?:Q|Question):", re.IGNORECASE)
_ANSWER_LABEL = re.compile(r"\s(?:A|Answer):")
_SENTENCE_END = re.compile(r"(?<=[.?!:])[ \t]+")
_MAX_SENTENCE_COUNT = 8
_MAX_PARAGRAPH_COUNT = 6
_FIRST_OPTION = re.compile(r"(?:\n\s{0,8}(?:Options|Choices):)?(?:\n[ \t]{0,8}[(\[]?A[.)\]] | \(A\) )")


def get_content_text(content: Any) -> str:
    """A message's content, which is text or a list of parts, without its reasoning parts."""
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content if part.get("type") not in ("reasoning", "thinking"))
    return str(content or "")


def get_last_user_turn(prompt: Any) -> str:
    """Return the last user message. Earlier turns are few-shot examples."""
    if isinstance(prompt, str):
        return prompt
    turns = [turn for turn in prompt if isinstance(turn, str) or str(turn.get("role")).lower() in ("user", "human")]
    last = turns[-1] if turns else ""
    return last if isinstance(last, str) else get_content_text(last.get("content") or last.get("prompt"))


def iter_question_candidates(prompt: str) -> Iterator[str]:
    """Parts of a prompt that may be its question, likeliest first.

    Only the last question counts, so that an example is never taken for a question that the snapshot lacks.
    """
    yield prompt
    *before, last = _QUESTION_LABEL.split(_CHAT_MARKUP.sub("\n", prompt))
    *blocks, _ = _FIRST_OPTION.split(last)
    if blocks:  # A multiple-choice question may have several lines, and no question mark.
        last = blocks[-1]
        paragraphs = last.strip().split("\n\n")[-_MAX_PARAGRAPH_COUNT:]
        yield from ("\n".join(paragraphs[start:]) for start in range(len(paragraphs)))
    if before:
        question = _ANSWER_LABEL.split(last)[0].strip()
        yield question
        yield from _iter_sentence_spans(question.partition("\n")[0])
        return
    for line in reversed(last.splitlines()):
        yield from _iter_sentence_spans(line)
        if "?" in line:
            return


def _iter_sentence_spans(line: str) -> Iterator[str]:
    """Runs of whole sentences, longest first, since an instruction may stand on either side of the question."""
    sentences = _SENTENCE_END.split(line.strip())[-_MAX_SENTENCE_COUNT:]
    question_index = max((index for index, sentence in enumerate(sentences) if sentence.endswith("?")), default=None)
    yield line
    for length in range(len(sentences), 0, -1):
        for start in range(len(sentences) - length, -1, -1):
            if question_index is None or start <= question_index < start + length:
                yield " ".join(sentences[start : start + length])
