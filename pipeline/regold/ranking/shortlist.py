"""Select, by features alone, the few passages that are worth a transformer's time."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from regold.inference.perceptron import compute_logits
from regold.ranking.context import ContextPassage
from regold.ranking.features import FEATURE_NAMES, compute_features
from regold.ranking.page_pair import PagePair
from regold.records import Question

WEIGHTS_PATH = Path(__file__).with_name("shortlist.safetensors")
MAX_PASSAGE_COUNT = 24
_MAX_LOGIT_GAP = 9
"""A passage this far below the best one is dropped."""
_MAX_REMOVED_COUNT = 2
_GOLD, _COVERAGE = FEATURE_NAMES.index("gold_mention"), FEATURE_NAMES.index("related_coverage")


class Shortlist(NamedTuple):
    current: list[ContextPassage]
    removed: list[ContextPassage]
    """The earlier revisions' best passages that mention the gold and are gone."""


def select_shortlist(question: Question, pages: Sequence[PagePair]) -> Shortlist:
    features = np.concatenate(compute_features(question, pages))
    locations = [(page, index) for page in pages for index in range(len(page.passages))]
    is_current = np.concatenate([np.arange(len(page.passages)) < page.current_count for page in pages])
    logits = compute_logits(WEIGHTS_PATH, "shortlist", features)
    is_relevant = logits >= logits.max() - _MAX_LOGIT_GAP
    was_answer = features[:, _COVERAGE if question.answer_kind == "yes_no" else _GOLD] >= 0.5

    def select_best(is_eligible: np.ndarray, scores: np.ndarray, count: int) -> list[ContextPassage]:
        order = np.flatnonzero(is_eligible)[np.argsort(-scores[is_eligible], kind="stable")]
        return [
            ContextPassage(
                locations[row][0],
                locations[row][1],
                dict(zip(FEATURE_NAMES, features[row].tolist(), strict=True)),
                logit,
            )
            for row, logit in zip(order[:count].tolist(), logits[order[:count]].tolist(), strict=True)
            if locations[row][0].is_usable(locations[row][1])
        ]

    return Shortlist(
        select_best(is_current & is_relevant, logits, MAX_PASSAGE_COUNT),
        select_best(~is_current & is_relevant & was_answer, logits + 3 * features[:, _GOLD], _MAX_REMOVED_COUNT),
    )
