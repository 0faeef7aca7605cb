"""The judge against a BERT-base judge (BEM's size), both loaded beforehand. Needs `make train-environment`."""

import json
import random
import subprocess
import time
from pathlib import Path

from regold.match.cascade import LocalJudge
from regold.match.judge import Pair
from regold.match.phrase import parse_phrase
from tools.train.match_labels import load_cases

SETS = {"EVOUNA NQ": "evouna-nq", "EVOUNA TriviaQA": "evouna-tq", "EfficientQA": "efficientqa"}
BASELINE_SAMPLE_SIZE = 128
BASELINE_COMMAND = [Path(__file__).parents[2] / ".venv-train/bin/python", "-m", "tools.speed.match_baseline"]


def run(data: Path) -> list[tuple[str, str, str]]:
    cases = load_cases(data)
    LocalJudge().judge([cases[0].pair])
    table = []
    for name, source in SETS.items():
        pairs = list(dict.fromkeys(case.pair for case in cases if case.source == source and not case.fold))
        ours = _measure_milliseconds(pairs)
        sample = json.dumps(random.Random(0).sample(pairs, BASELINE_SAMPLE_SIZE))
        bert = float(subprocess.check_output(BASELINE_COMMAND, input=sample, text=True))
        baseline = f"BERT-base, sorted by length: {bert:.0f} ms ({bert / ours:.0f}×)"
        table.append((f"Match one of {len(pairs):,} held-out {name} pairs", f"{ours:.2f} ms", baseline))
    return table


def _measure_milliseconds(pairs: list[Pair]) -> float:
    parse_phrase.cache_clear()
    start = time.perf_counter()
    LocalJudge().judge(pairs)
    return 1000 * (time.perf_counter() - start) / len(pairs)
