"""The detector's labelled questions, split once into those it trains on and those it is measured on."""

import hashlib
import re
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from regold.text.normalization import normalise_question
from tools.accuracy.scores import read_cases

HELD_OUT_SHARES = {
    "situatedqa-train": 0.0,
    "situatedqa-dev": 0.4,
    "evergreenqa-train": 0.25,
    "evergreenqa-dev": 0.5,
    "evergreenqa-train-synth": 0.0,
    "model-written": 0.15,
}
MODEL_WRITTEN = Path(__file__).with_name("detect_questions.txt")
PER_TEMPLATE = 15

Cases = list[dict[str, Any]]


class Split(NamedTuple):
    training: Cases
    held_out: dict[str, Cases]


def split_cases(data: Path) -> Split:
    """A held-out question is dropped from training wherever it occurs."""
    files = {name: _read_labels(data, name) for name in HELD_OUT_SHARES}
    held_out = {
        name: [case for case in files[name] if _hash_to_fraction(case) < share]
        for name, share in HELD_OUT_SHARES.items()
        if share
    }
    unseen = {_normalize_text(case) for cases in held_out.values() for case in cases}
    # Where files share a question, the first one's label stands.
    training: dict[str, dict[str, Any]] = {}
    for cases in files.values():
        for case in cases:
            training.setdefault(_normalize_text(case), case)
    return Split([case for text, case in training.items() if text not in unseen], held_out)


def _read_labels(data: Path, name: str) -> Cases:
    if name == "model-written":
        lines = MODEL_WRITTEN.read_text(encoding="utf-8").splitlines()
        return [{"question": line[2:], "time_sensitive": line[0] == "+"} for line in lines if line[:1] in ("+", "-")]
    cases = read_cases(data / "labels" / f"detect-{name}.jsonl")
    return _thin_templates(cases) if name.endswith("synth") else cases


def _thin_templates(cases: Cases) -> Cases:
    """A few questions of each template: the synthetic set fills some twenty of them, often with the long dead."""
    seen: Counter[str] = Counter()
    kept = []
    for case in cases:
        words = re.findall(r"\b[a-z]+\b", case["question"])
        template = " ".join(words[:4])
        seen[template] += 1
        if seen[template] <= PER_TEMPLATE and not (case["time_sensitive"] and {"did", "was"} & set(words)):
            kept.append(case)
    return kept


def _normalize_text(case: dict[str, Any]) -> str:
    return normalise_question(case["question"])


def _hash_to_fraction(case: dict[str, Any]) -> float:
    return int.from_bytes(hashlib.sha256(_normalize_text(case).encode()).digest()[:4]) / 2**32
