"""The judge on questions that it was not trained on, against rapidfuzz alone."""

from pathlib import Path

from rapidfuzz import fuzz, utils

from regold.match.cascade import LocalJudge
from regold.match.judge import Pair
from tools.accuracy import scores
from tools.train.match_labels import Case, is_other_answer, load_cases

SHORT_WORDS = 15
CUTOFF = 80


def run(data: Path) -> list[tuple[str, str, str]]:
    held_out = [case for case in load_cases(data) if not case.fold]

    def select_cases(source: str) -> list[Case]:
        return [case for case in held_out if case.source == source]

    short = [
        c for c in select_cases("evouna-nq") if len(c.pair.answer.split()) <= SHORT_WORDS and not is_other_answer(c)
    ]
    measures = [
        ("EVOUNA NQ: agreement with people", select_cases("evouna-nq"), "accuracy"),
        ("EVOUNA TriviaQA: agreement", select_cases("evouna-tq"), "accuracy"),
        ("EVOUNA NQ's short answers, less those accepted with no word of a gold: agreement", short, "accuracy"),
        ("EfficientQA, less the same: agreement", select_cases("efficientqa"), "accuracy"),
        ("an answer against its successor: called same", select_cases("successors"), "false_same"),
    ]
    table = []
    for title, cases, score in measures:
        pairs = [case.pair for case in cases]
        verdicts = [[judgement.verdict for judgement in LocalJudge(neural).judge(pairs)] for neural in (True, False)]
        full, plain, fuzzy = (
            _compute_score(cases, found, score) for found in (*verdicts, list(map(_judge_with_rapidfuzz, pairs)))
        )
        what = f"Match, {title} ({len(cases):,} held out)"
        table.append((what, f"{full:.1%} ({plain:.1%} with --no-neural)", f"rapidfuzz {fuzzy:.1%}"))
    return table


def _judge_with_rapidfuzz(pair: Pair) -> str:
    ratios = (fuzz.token_set_ratio(gold, pair.answer, processor=utils.default_process) for gold in pair.gold)
    return "same" if max(ratios) >= CUTOFF else "different"


def _compute_score(cases: list[Case], verdicts: list[str], name: str) -> float:
    return scores.match([{"same": case.same} for case in cases], [{"verdict": verdict} for verdict in verdicts])[name]
