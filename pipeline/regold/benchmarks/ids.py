"""Question ids, which are stable under row reordering and re-encoding."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

from regold.text.normalization import normalise_question


def compute_question_id(question: str, passage: str | None = None) -> str:
    text = normalise_question(question)
    if passage:
        text += "\n" + normalise_question(passage)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def suffix_duplicate_ids(ids: Sequence[str], sort_keys: Sequence[list[str]]) -> list[str]:
    """Append `-2`, `-3` and so on to duplicate `ids`, ordered by `sort_keys` so that row order has no effect."""
    numbered = list(ids)
    if len(set(ids)) < len(ids):
        indexes_by_id = defaultdict(list)
        for index, base_id in enumerate(ids):
            indexes_by_id[base_id].append(index)
        for group in indexes_by_id.values():
            for count, index in enumerate(sorted(group, key=sort_keys.__getitem__)[1:], 2):
                numbered[index] += f"-{count}"
    return numbered
