"""The pages that a drift case is decided on, and the passages in them that hold its labelled answer."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path

from regold.documents.document import Document, Source
from regold.documents.passages import split_page
from regold.ranking.page_pair import PagePair, pair_revisions
from regold.ranking.term_search import extract_terms
from regold.sources.corpus.source import Corpus
from tools.accuracy.drift_cases import SHORT, WIKI, Case, Setting
from tools.train.augmentation import compile_answer_pattern

_THEN, _NOW = datetime(2019, 12, 1, tzinfo=UTC), datetime(2024, 12, 1, tzinfo=UTC)
_MAX_DISTRACTOR_COUNT = 3


class _OwnHistory:
    def __init__(self, pages: Sequence[PagePair]) -> None:
        self._previous_by_document = {page.document: page.previous for page in pages}

    def get_revision(self, document: Document, day: date) -> Document | None:
        return self._previous_by_document[document]


class PageFinder:
    """Keeps every page in memory, since many cases read the same ones."""

    def __init__(self, data: Path, cases: Sequence[Case]) -> None:
        self._get_corpus = cache(lambda setting: Corpus(setting.get_corpus_paths(data)))
        self._pages: dict[tuple[str, str], PagePair] = {}
        self._short_cases_by_term: dict[str, list[Case]] = defaultdict(list)
        self.add_distractors(cases)

    def add_distractors(self, cases: Sequence[Case]) -> None:
        for case in cases:
            for term in extract_terms(case.text) if case.page_texts else ():
                self._short_cases_by_term[term].append(case)

    def find_pages(self, case: Case) -> list[PagePair]:
        """What the corpus search finds; for a short page, that page and some that share words with the question."""
        if case.page_texts:
            generator = random.Random(case.text)
            similar = [other for term in extract_terms(case.text) for other in self._short_cases_by_term[term][:50]]
            distractors = generator.sample(similar, min(len(similar), generator.randint(0, _MAX_DISTRACTOR_COUNT)))
            own_terms = set(extract_terms(case.title))
            distractors = [other for other in distractors if own_terms.isdisjoint(extract_terms(other.title))]
            return [_create_short_page(each.title, each.page_texts) for each in (case, *distractors)]
        corpus, setting = self._get_corpus(case.setting), case.setting
        documents = next(corpus.search(case.question, setting.as_of))
        return [self._get_page(document, setting) for document in documents if _is_fresh(document, setting)]

    def get_source(self, case: Case) -> Source:
        return _OwnHistory(self.find_pages(case)) if case.page_texts else self._get_corpus(case.setting)

    def find_own_page(self, case: Case) -> PagePair | None:
        by_title = replace(case, text=case.title, answers=("yes",)) if not case.page_texts else case
        return next((page for page in self.find_pages(by_title) if page.document.title == case.title), None)

    def derive_excerpt_cases(self, cases: Sequence[Case]) -> Iterator[Case]:
        """Real prose edits as short pages: the sentence that answers, with its neighbours, then and now."""
        for case in cases:
            page = self.find_own_page(case) if case.setting is WIKI and case.anchor else None
            for index in find_answer_passages(case, page)[:1] if page else ():
                counterpart = page.find_counterpart(index) if page.is_new[index] else index
                if page.passages[index].kind == "sentence" and counterpart is not None and page.previous:
                    texts = (
                        _cut_excerpt(page.previous, page.passages[counterpart].text),
                        _cut_excerpt(page.document, page.passages[index].text),
                    )
                    yield replace(case, setting=replace(WIKI, name=SHORT.name), origin="prose-edits", page_texts=texts)

    def _get_page(self, document: Document, setting: Setting) -> PagePair:
        key = setting.name, document.page
        if key not in self._pages:
            previous = self._get_corpus(setting).get_revision(document, setting.gold_date)
            self._pages[key] = pair_revisions(document, previous, setting.gold_date)
        return self._pages[key]


def find_answer_passages(case: Case, page: PagePair) -> list[int]:
    """The current passages with the case's anchor; without an anchor, those that hold an accepted answer."""
    is_yes_no = case.question.answer_kind == "yes_no"
    if (
        not case.current_answers
        or (case.anchor and page.document.title != case.title)
        or (is_yes_no and not case.anchor)
    ):
        return []
    pattern = compile_answer_pattern(case.current_answers)
    return [
        index
        for index, passage in enumerate(page.passages[: page.current_count])
        if case.anchor.casefold() in passage.text.casefold() and (is_yes_no or pattern.search(passage.text))
    ]


def _is_fresh(document: Document, setting: Setting) -> bool:
    return bool(document.passages) and (setting.as_of - document.current_at.date()).days <= setting.max_evidence_age


def _cut_excerpt(document: Document, text: str) -> str:
    sentences = [passage.text for passage in document.passages if passage.kind == "sentence"]
    index = sentences.index(text)
    return " ".join(sentences[max(index - len(text) % 3, 0) : index + 3])


@cache
def _create_short_page(title: str, texts: tuple[str, str]) -> PagePair:
    old, new = (
        Document("corpus", title, title, split_page(text, "text", title), timestamp, timestamp)
        for text, timestamp in zip(texts, (_THEN, _NOW), strict=True)
    )
    return PagePair(new, old)
