"""Find the answer on which several models agree with each other and not with the gold."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from regold.match.cascade import LocalJudge
from regold.match.judge import Pair
from regold.match.phrase import parse_phrase
from regold.match.stance import is_refusal
from regold.records import Candidate
from regold.reviews.answers import MODEL_CONSENSUS, contains_answer
from regold.snapshots.format import Row

_MAX_ANSWER_LENGTH = 200


def find_consensus(rows: Sequence[Row], answers_by_model: Mapping[str, Mapping[int, str]]) -> dict[str, Candidate]:
    """`answers_by_model` maps each model's row indices to its answers. The result is keyed by row id.

    A candidate's `confidence` is the share of the models that agree, and its `title` names them.
    """
    by_row: dict[int, dict[str, str]] = defaultdict(dict)
    for model, answers in answers_by_model.items():
        for index, answer in answers.items():
            by_row[index][model] = answer.strip()
    judge, consensus = LocalJudge(neural=False), {}
    for index, answers_of_row in by_row.items():
        row = rows[index]
        if len(answers_of_row) > 1 and (found := _find_largest_group(row, answers_of_row, judge)):
            answer, models = found
            consensus[row.id] = Candidate(
                answer=answer,
                confidence=len(models) / len(answers_of_row),
                quote="",
                title=f"{len(models)} of {len(answers_of_row)} models ({', '.join(models)})",
                reason=MODEL_CONSENSUS,
            )
    return consensus


def _find_largest_group(row: Row, answers: Mapping[str, str], judge: LocalJudge) -> tuple[str, list[str]] | None:
    texts = [text for text in dict.fromkeys(answers.values()) if text and not is_refusal(parse_phrase(text))]
    if row.original_answers:
        judgements = judge.judge([Pair(row.question, tuple(row.original_answers), text) for text in texts])
        texts = [text for text, judgement in zip(texts, judgements, strict=True) if judgement.verdict == "different"]
    if sum(text in texts for text in answers.values()) < 2:
        return None
    question_words = parse_phrase(row.question).vocabulary
    words = {text: parse_phrase(text).vocabulary - question_words for text in texts}
    # The shortest form comes first, so that "Bo Chen" represents "It is Bo Chen."
    anchors = sorted((text for text in texts if len(text) <= _MAX_ANSWER_LENGTH), key=lambda text: (len(text), text))
    pairs = [Pair(row.question, (one,), other) for one in anchors for other in texts if words[one] & words[other]]
    judgements = judge.judge(pairs)
    same = {(pair.gold[0], pair.answer) for pair, one in zip(pairs, judgements, strict=True) if one.verdict == "same"}
    groups = {
        anchor: [
            model
            for model, text in answers.items()
            if text in words and ((anchor, text) in same or contains_answer([anchor], text, row.question))
        ]
        for anchor in anchors
    }
    best = max(groups, key=lambda anchor: len(groups[anchor]), default=None)
    if best is None or len(groups[best]) < 2:
        return None
    return best.removesuffix(".") if best.count(".") == 1 else best, groups[best]
