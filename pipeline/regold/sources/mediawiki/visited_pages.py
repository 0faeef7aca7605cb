"""Records the pages read for each question, so that a run for a new date can check them in batches."""

from collections.abc import Callable, Sequence
from datetime import date

from regold.records import Question
from regold.sources.mediawiki.api import WikiApi


class VisitedPages:
    def __init__(self, api: WikiApi) -> None:
        self._url, self._cache = api.url, api.cache

    def get_pages(self, question: Question) -> list[str]:
        return list(self._cache.get((self._url, "trail", question.id), []))

    def add_page(self, question: Question, page: str) -> None:
        if page not in (pages := self.get_pages(question)):
            self._cache.set((self._url, "trail", question.id), [*pages, page])

    def prefetch_once(
        self, questions: Sequence[Question], day: date, prefetch: Callable[[list[str], date], None]
    ) -> None:
        """Call `prefetch` once per question and `day`, so that a repeated run makes no request."""
        key = (self._url, "checked", day.isoformat())
        checked_ids = set(self._cache.get(key, []))
        unchecked = [question for question in questions if question.id not in checked_ids]
        if unchecked:
            prefetch(sorted({page for question in unchecked for page in self.get_pages(question)}), day)
            self._cache.set(key, sorted(checked_ids.union(question.id for question in unchecked)))
