"""Yes/no examples from public sets, cloned into DATA: infotabs/infotabs and google-research/fool-me-twice.

Both are under Apache-2.0, and were labelled by their annotators (Gupta et al., 2020; Eisenschlos et al., 2021).
"""

import csv
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from regold.ranking.model_input import Segment
from tools.accuracy.scores import read_cases

_MAX_CLAIM_WORDS = 12
"""Longer claims in InfoTabS mostly need arithmetic."""
_INFOTABS_COUNT = 9000


def read_public_examples(data: Path) -> Iterator[dict[str, Any]]:
    with (data / "infotabs/data/maindata/infotabs_train.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["hypothesis"].count(" ") < _MAX_CLAIM_WORDS]
    for row in random.Random(0).sample(rows, _INFOTABS_COUNT):
        table = json.loads((data / f"infotabs/data/tables/json/{row['table_id']}.json").read_bytes())
        title = table.pop("title")[0].strip()
        passages = [("", f"{label.strip().lower()}: {'; '.join(values)}") for label, values in table.items()]
        answer = {"E": "yes", "C": "no"}.get(row["label"])
        yield _create_example("infotabs", row["hypothesis"], answer, title, passages, range(len(passages)))
    for row in (row for name in ("dev", "test") for row in read_cases(data / f"fool-me-twice/dataset/{name}.jsonl")):
        evidence = row["gold_evidence"] + row["retrieved_evidence"][:5]
        passages = list(dict.fromkeys((each["section_header"].replace("|", ">"), each["text"]) for each in evidence))
        answer = "yes" if row["label"] == "SUPPORTS" else "no"
        positives = range(len(row["gold_evidence"]))
        yield _create_example("fool-me-twice", row["text"], answer, row["wikipedia_page"], passages, positives)


def _create_example(
    origin: str, claim: str, answer: str | None, title: str, passages: list[tuple[str, str]], positives: range
) -> dict[str, Any]:
    generator = random.Random(claim)
    positions = generator.sample(range(len(passages)), len(passages))
    return {
        "split": "training",
        "origin": origin,
        "question": f"{generator.choice(['', 'Is it true that '])}{claim.strip().rstrip('.')}?",
        "gold": None,
        "gold_year": generator.randint(2016, 2023),
        "expected": "unchanged" if answer else "no_evidence",
        "answers": [answer] if answer else [],
        "segments": [
            Segment(title, 2024, section, position, "now", text)
            for position, (section, text) in zip(positions, passages, strict=True)
        ],
        "positives": list(positives) if answer else [],
        "mentions": [],
    }
