"""Fit the shortlist, and write the examples that the reader is tuned on.

`python -m tools.train.reader_examples DATA EXAMPLES.json.zst`
"""

import json
import random
import re
import sys
from collections.abc import Iterator, Sequence
from compression import zstd
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from regold.ranking.context import ContextPassage
from regold.ranking.features import FEATURE_NAMES, compute_features
from regold.ranking.gold import get_gold_forms
from regold.ranking.page_pair import PagePair
from regold.ranking.shortlist import WEIGHTS_PATH, select_shortlist
from regold.ranking.term_search import TermIndex
from tools.accuracy.drift_cases import WIKI, Case, load_cases
from tools.accuracy.drift_pages import PageFinder, find_answer_passages
from tools.train.perceptron import fit_perceptron
from tools.train.public_examples import read_public_examples

type Located = tuple[Case, list[PagePair]]

_COVERAGE = FEATURE_NAMES.index("related_coverage")
_FIELDS_PER_PAGE = 8
_FIELD_QUESTIONS = (
    "What is the {label} of {title}?",
    "{title} {label}",
    "what is {title}'s {label}",
    "current {label} of {title}",
    "For {title}, what is given as the {label}?",
    "{label} of {title} now",
)


def generate_field_cases(pages: Sequence[PagePair]) -> Iterator[Located]:
    """Questions from templates, about infobox fields whose short value changed or stayed."""
    generator = random.Random(0)
    for page in pages:
        cases = []
        for index, passage in enumerate(page.passages[: page.current_count]):
            counterpart = page.find_counterpart(index) if passage.kind == "field" and page.is_new[index] else index
            if passage.kind != "field" or counterpart is None:
                continue
            gold, answer = (_extract_value(page.passages[each].text) for each in (counterpart, index))
            is_reworded = gold != answer and (gold.lower() in answer.lower() or answer.lower() in gold.lower())
            if gold and answer and not is_reworded:
                title = page.document.title
                text = generator.choice(_FIELD_QUESTIONS).format(label=passage.label, title=title.partition(" (")[0])
                expected = "unchanged" if gold == answer else "changed"
                cases.append(Case(WIKI, "generated", expected, text, (gold,), (answer,), title, passage.text[:60]))
        cases.sort(key=lambda case: generator.random() - (case.expected == "changed") / 2)
        for case in cases[:_FIELDS_PER_PAGE]:
            yield case, list(dict.fromkeys([page, *generator.sample(pages, 2)]))


def _extract_value(text: str) -> str:
    value = re.fullmatch(r"[^:]+: ([^;:()]{1,40}?)(?: \([^;()]*\))?", text)
    return value[1] if value else ""


def locate_answers(case: Case, pages: Sequence[PagePair]) -> set[tuple[int, int]]:
    """Page and passage indexes. Without an anchor, the holders of the answer that cover the question best."""
    locations = {(rank, index) for rank, page in enumerate(pages) for index in find_answer_passages(case, page)}
    if len(locations) < 2:
        return locations
    features = compute_features(case.question, pages)
    coverages = {(rank, index): features[rank][index, _COVERAGE] for rank, index in locations}
    return {location for location, coverage in coverages.items() if coverage >= max(coverages.values()) - 0.05}


def fit_shortlist(located: Sequence[Located]) -> None:
    generator = np.random.default_rng(0)
    rows, labels = [], []
    for case, pages in located:
        features = compute_features(case.question, pages)
        if positives := locate_answers(case, pages):
            answers = case.current_answers if case.question.answer_kind == "text" else ()
            negatives = np.concatenate(
                [
                    array[: page.current_count][page.text_index.measure_mentions(answers)[: page.current_count] < 1]
                    for page, array in zip(pages, features, strict=True)
                ]
            )
            hardest = np.argsort(-negatives[:, _COVERAGE])[:150]
            sampled = [*generator.permutation(hardest)[:25], *generator.permutation(len(negatives))[:25]]
            rows += [features[page][index] for page, index in sorted(positives)[:2]] + list(negatives[sampled])
            labels += [True] * min(len(positives), 2) + [False] * len(sampled)
    weights = fit_perceptron(
        "shortlist", np.array(rows), np.array(labels), penalty=0.003, linear_share=0.1, network_count=1
    )
    save_file(weights, WEIGHTS_PATH)


def create_example(case: Case, pages: Sequence[PagePair], split: str) -> dict[str, Any]:
    question = case.question
    current, removed = select_shortlist(question, pages)
    locations = locate_answers(case, pages) if split == "training" else set()
    listed = [(pages.index(passage.page), passage.index) for passage in current]
    if locations and locations.isdisjoint(listed):
        listed.append(location := min(locations))
        current.append(
            ContextPassage(pages[location[0]], location[1], {}, current[-1].shortlist_score if current else 0)
        )
    is_text = question.answer_kind == "text"
    mentions = TermIndex([each.passage.text for each in current]).measure_mentions(case.current_answers * is_text)
    return {
        "split": split,
        "origin": case.origin,
        "question": case.text,
        "gold": next(iter(get_gold_forms(question)), case.answers[0]) if is_text else None,
        "gold_year": case.setting.gold_date.year,
        "expected": case.expected,
        "answers": case.current_answers,
        "segments": [each.to_segment()._replace(score=round(each.shortlist_score, 4)) for each in current + removed],
        "positives": [index for index, location in enumerate(listed) if location in locations],
        "mentions": np.flatnonzero(mentions >= 0.5).tolist(),
    }


def locate_cases(finder: PageFinder, cases: Sequence[Case], *, add_own_page: bool) -> list[Located]:
    located = []
    for case in cases:
        pages = finder.find_pages(case)
        if add_own_page and case.anchor and all(page.document.title != case.title for page in pages):
            pages += filter(None, [finder.find_own_page(case)])
        if pages:
            located.append((case, pages))
    return located


def main(data: Path, output_path: Path) -> None:
    splits = load_cases(data)
    finder = PageFinder(data, [case for cases in splits.values() for case in cases])
    excerpts = list(finder.derive_excerpt_cases(splits["training"]))
    finder.add_distractors(excerpts)
    located = locate_cases(finder, splits["training"] + excerpts[::3], add_own_page=True)
    fit_shortlist(located)
    titles = sorted({case.title for case in splits["training"] if case.setting is WIKI})
    own_pages = (finder.find_own_page(replace(splits["training"][0], setting=WIKI, title=title)) for title in titles)
    located += generate_field_cases([page for page in own_pages if page and page.previous])
    examples = [create_example(case, pages, "training") for case, pages in located]
    output_path.write_bytes(zstd.compress(json.dumps(examples + list(read_public_examples(data))).encode()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
