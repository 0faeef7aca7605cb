"""The detector on questions that it was not trained on, against TF-IDF trained on the same labels."""

from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from regold.detection.classifier import LocalDetector
from tools.accuracy import scores
from tools.train.detect_labels import split_cases

# What is shown: the files whose held-out questions count, and the scores.
MEASURES = {
    "SituatedQA: F1 / recall": (["situatedqa-dev"], ["f1", "recall"]),
    "EverGreenQA: weighted F1": (["evergreenqa-train", "evergreenqa-dev"], ["weighted_f1"]),
    "model-labelled questions: F1 / recall": (["model-written"], ["f1", "recall"]),
}


def run(data: Path) -> list[tuple[str, str, str]]:
    training, held_out = split_cases(data)
    baseline = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        LogisticRegression(C=10, class_weight="balanced", max_iter=1000),
    ).fit([case["question"] for case in training], [case["time_sensitive"] for case in training])
    table = []
    for title, (files, names) in MEASURES.items():
        cases = [case for file in files for case in held_out[file]]
        questions = [case["question"] for case in cases]
        ours = _format_scores(cases, LocalDetector().detect(questions), names)
        theirs = _format_scores(cases, baseline.predict(questions).tolist(), names)
        table.append((f"Detect, {title} ({len(cases):,} held out)", ours, f"TF-IDF {theirs}"))
    return table


def _format_scores(cases: scores.Rows, decisions: list[bool], names: list[str]) -> str:
    found = scores.score_detection(cases, [{"time_sensitive": decision} for decision in decisions])
    return " / ".join(f"{found[name]:.3f}" for name in names)
