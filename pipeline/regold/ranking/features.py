"""Lexical and structural features of every passage for one question. No model runs here."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regold.inference.engine import FloatArray
from regold.ranking.gold import get_gold_forms
from regold.ranking.page_pair import PagePair
from regold.ranking.term_search import TermIndex, extract_terms
from regold.records import Question
from regold.sources.synonyms import get_synonyms

FEATURE_NAMES = (
    "is_sentence", "is_field", "is_row", "is_lead", "position", "length", "has_digit", "has_year", "recency",
    "is_series_first", "is_series_last", "is_series_newest", "is_new", "has_previous",
    "text_coverage", "coverage", "related_coverage", "relation_coverage", "heading_coverage", "label_coverage",
    "name_coverage", "title_coverage", "page_coverage", "coverage_gap", "page_rank", "page_age",
    "gold_mention", "gold_in_title", "gold_in_series", "replaces_gold", "replaced_coverage", "is_after_gold",
    "gold_has_digit", "gold_has_year", "is_yes_no",
)  # fmt: skip
_SYNONYM_WEIGHT = 0.7
_MAX_ALIGNED_COUNT = 6
_DIGIT = re.compile(r"\d")


def compute_features(question: Question, pages: Sequence[PagePair]) -> list[FloatArray]:
    """For each page, an array of [passage, feature] in the order of FEATURE_NAMES."""
    terms = extract_terms(question.question)
    in_text = [page.text_index.find_terms(terms) for page in pages]
    frequencies = sum(found.sum(axis=1) for found in in_text)
    weights = np.asarray(np.log(1 + (sum(len(page.passages) for page in pages) + 200) / (frequencies + 3)))
    weights /= weights.sum() or 1
    golds = get_gold_forms(question)[:4]
    question_index, gold_index = TermIndex([question.question]), TermIndex(golds[:1] or [""])
    newest_year = max(page.year for page in pages)
    gold_year = question.gold_date.year if question.gold_date else newest_year
    all_columns: list[dict[str, Any]] = []
    for rank, (page, found) in enumerate(zip(pages, in_text, strict=True)):
        columns = page.structural_features | _compute_coverage_columns(page, terms, weights, found)
        columns |= _compute_gold_columns(page, golds, columns["related_coverage"])
        labels = {passage.label for passage in page.passages if passage.label}
        label_shares = {label: _get_share(extract_terms(label), terms) for label in labels}
        all_columns.append(
            columns
            | {
                "label_coverage": np.array([label_shares.get(passage.label, 0) for passage in page.passages]),
                "title_coverage": question_index.find_terms(page.title_terms).mean() if page.title_terms else 0,
                "page_rank": 1 / (1 + rank),
                "page_age": min(newest_year - page.year, 4) / 4,
                "gold_in_title": page.name_index.measure_mentions(golds)[0],
                "is_after_gold": page.latest_years >= gold_year,
                "gold_has_digit": bool(golds and _DIGIT.search(golds[0])),
                "gold_has_year": gold_index.find_latest_years(2100)[0] > 0,
                "is_yes_no": not golds,
            }
        )
    best_coverage = max(columns["page_coverage"] for columns in all_columns)
    arrays = []
    for page, columns in zip(pages, all_columns, strict=True):
        columns["coverage_gap"] = best_coverage - columns["related_coverage"]
        arrays.append(array := np.empty((len(page.passages), len(FEATURE_NAMES)), np.float32))
        for index, name in enumerate(FEATURE_NAMES):
            array[:, index] = columns[name]
    return arrays


def _get_share(label_terms: Sequence[str], question_terms: Sequence[str]) -> float:
    prefixes = _get_prefixes(tuple(question_terms))
    return sum(term[:5] in prefixes for term in label_terms) / (len(label_terms) or 1)


@lru_cache(maxsize=64)
def _get_prefixes(terms: tuple[str, ...]) -> frozenset[str]:
    return frozenset(word[:5] for term in terms for word in (term, term.removesuffix("s"), *get_synonyms(term)))


def _compute_coverage_columns(
    page: PagePair, terms: Sequence[str], weights: NDArray[np.float64], in_text: NDArray[np.bool_]
) -> dict[str, np.ndarray]:
    """The weighted share of the question's terms in the text, the headings and the page's names."""
    in_heading = page.heading_index.find_terms(terms)
    in_name = page.name_index.find_terms(terms).any(axis=1)
    anywhere = in_text | in_heading | in_name[:, None]
    related = anywhere.astype(float)
    for row, term in zip(related, terms, strict=True):
        np.maximum(row, _SYNONYM_WEIGHT * page.text_index.find_terms(get_synonyms(term)).any(axis=0), out=row)
    relation_weights = weights * ~in_name
    return {
        "text_coverage": weights @ in_text,
        "coverage": weights @ anywhere,
        "related_coverage": weights @ related,
        "relation_coverage": relation_weights @ related / (relation_weights.sum() or 1),
        "heading_coverage": relation_weights @ in_heading,
        "name_coverage": weights @ in_name,
        "page_coverage": (weights @ related).max(),
    }


def _compute_gold_columns(page: PagePair, golds: Sequence[str], coverage: NDArray[np.float64]) -> dict[str, np.ndarray]:
    """Where the gold stands, and which current passages took the place of those in which it stood."""
    mentions = page.text_index.measure_mentions(golds)
    in_series, replaces, replaced_coverage = np.zeros((3, len(mentions)))
    np.maximum.at(in_series, page.series_ids, mentions)
    removed = np.flatnonzero(mentions[page.current_count :] >= 0.5) + page.current_count
    for index in sorted(removed.tolist(), key=lambda index: -coverage[index] - mentions[index])[:_MAX_ALIGNED_COUNT]:
        if (successor := page.find_counterpart(index)) is not None and mentions[index] > replaces[successor]:
            replaces[successor], replaced_coverage[successor] = mentions[index], coverage[index]
    return {
        "gold_mention": mentions,
        "gold_in_series": in_series[page.series_ids],
        "replaces_gold": replaces,
        "replaced_coverage": replaced_coverage,
    }
