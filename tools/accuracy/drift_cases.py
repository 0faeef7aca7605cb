"""Labelled drift cases, the runs that they stand for, and their split by page."""

import gzip
import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import Literal

from regold.records import Question
from tools.accuracy.scores import read_cases

type Split = Literal["training", "calibration", "test"]

WRITTEN_DIRECTORY = Path(__file__).parents[1] / "train" / "cases"
_EXPECTED_BY_LABEL = {"c": "changed", "u": "unchanged", "w": "wrong_gold", "n": "no_evidence"}
_CALIBRATION_SHARE = {"wiki": 0.0, "published": 0.05, "short": 0.15}
_TEST_SHARE = {"wiki": 0.0, "published": 0.0, "short": 0.08}


@dataclass(frozen=True)
class Setting:
    name: str
    gold_date: date
    as_of: date
    max_evidence_age: int = 365
    corpus: tuple[str, ...] = ()

    def get_corpus_paths(self, data: Path) -> list[Path]:
        return [data / "evidence" / name for name in self.corpus]


_WIKITEXT = ("wikipedia-2023-01-01.jsonl.gz", "wikipedia-2025-01-01.jsonl.gz")
WIKI = Setting("wiki", date(2023, 1, 1), date(2025, 1, 1), 365, _WIKITEXT)
PUBLISHED = Setting("published", date(2018, 6, 1), date(2026, 2, 1), 1200, ("",))
SHORT = Setting("short", date(2020, 1, 1), date(2025, 1, 1))
"""Each case brings its own short page, then and now."""


@dataclass(frozen=True)
class Case:
    setting: Setting
    origin: str
    """The set that it belongs to."""
    expected: str
    text: str
    answers: tuple[str, ...]
    current_answers: tuple[str, ...]
    title: str
    anchor: str = ""
    """A few words of the passage that answers the question."""
    page_texts: tuple[str, str] | None = None

    @property
    def question(self) -> Question:
        return Question(
            id=hashlib.sha256(repr(self).encode()).hexdigest()[:16],
            question=self.text,
            answers=list(self.answers),
            answer_kind="yes_no" if self.answers[0] in ("yes", "no") else "text",
            gold_kind="aliases",
            gold_date=self.setting.gold_date,
        )

    def to_labels(self) -> dict[str, object]:
        labels = {"expected": self.expected, "current_answers": self.current_answers}
        return {"question": self.text, "answers": list(self.answers), **labels}


def load_cases(data: Path) -> dict[Split, list[Case]]:
    """Split by page. The reader trains on one part, its calibration is fitted on another, and nothing on the third."""
    held_out = [
        case
        for setting in (WIKI, PUBLISHED)
        for case in _read_written(Path(__file__).with_name(f"drift_held_out_{setting.name}.txt"), setting, "held-out")
    ]
    shared = [case for setting in (WIKI, PUBLISHED) for case in _read_shared(data, setting)]
    written = [
        case
        for setting in (WIKI, PUBLISHED)
        for path in sorted(WRITTEN_DIRECTORY.glob(f"{setting.name}*.txt"))
        for case in _read_written(path, setting, path.stem)
    ]
    test_titles, calibration_titles = ({case.title for case in cases} - {""} for cases in (held_out, shared))
    splits: dict[Split, list[Case]] = {"training": [], "calibration": shared, "test": held_out}
    for case in [*written, *_read_short()]:
        draw = int.from_bytes(hashlib.sha256(case.title.encode()).digest()[:4]) / 2**32
        if case.title in test_titles or draw < _TEST_SHARE[case.setting.name]:
            splits["test"].append(case)
        elif case.title in calibration_titles or draw > 1 - _CALIBRATION_SHARE[case.setting.name]:
            splits["calibration"].append(case)
        else:
            splits["training"].append(case)
    return splits


def sample_cases(cases: Sequence[Case], max_count_by_origin: Mapping[str, int]) -> list[Case]:
    """A seeded sample, which bounds the time that a run takes."""
    by_origin = defaultdict(list)
    for case in cases:
        by_origin[case.origin].append(case)
    return [
        case
        for origin, group in by_origin.items()
        for case in random.Random(0).sample(group, len(group))[: max_count_by_origin.get(origin)]
    ]


def _read_written(path: Path, setting: Setting, origin: str) -> Iterator[Case]:
    """Lines of `label | question | gold | answers now | anchor`, under a line `@ page title`."""
    title = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("@"):
            title = line[1:].strip()
        elif line and not line.startswith("#"):
            label, text, gold, answers, anchor = (field.strip() for field in line.split("|"))
            current_answers = tuple(filter(None, answers.split("; ")))
            yield Case(setting, origin, _EXPECTED_BY_LABEL[label], text, (gold,), current_answers, title, anchor)


def _read_short() -> Iterator[Case]:
    for line in (WRITTEN_DIRECTORY / "short.jsonl").read_text(encoding="utf-8").splitlines():
        label, text, gold, answers, anchor, title, old, new = json.loads(line)
        yield Case(SHORT, "short", _EXPECTED_BY_LABEL[label], text, (gold,), tuple(answers), title, anchor, (old, new))


def _read_shared(data: Path, setting: Setting) -> Iterator[Case]:
    for row in read_cases(data / "labels" / f"drift-{setting.name}.jsonl"):
        page = row["page"] or ""
        title = _read_factbook_titles(data).get(page, page.removeprefix("enwiki:"))
        answers, current_answers = tuple(row["answers"]), tuple(row["current_answers"])
        yield Case(setting, f"drift-{setting.name}", row["expected"], row["question"], answers, current_answers, title)


@cache
def _read_factbook_titles(data: Path) -> dict[str, str]:
    with gzip.open(max((data / "evidence").glob("factbook-*"))) as lines:
        return {row["page"]: row["title"] for row in map(json.loads, lines)}
