import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import regold
from regold.errors import InputError
from regold.evaluation import verdicts
from regold.evaluation.api import evaluate_snapshot
from regold.evaluation.prediction import Prediction
from regold.evaluation.results import read_evaluation
from regold.match.judge import Judgement
from regold.snapshots.store import Store
from support.predictions import run_cli, write_jsonl, write_predictions
from support.snapshots import (
    PEOPLE,
    PERU,
    RAYS,
    TALLEST,
    UK,
    build_test_snapshot,
    get_row,
    save_two_snapshots,
    write_benchmark,
)

FRESH = {UK: "It is Keir Starmer.", PEOPLE: "India", PERU: "Lima", RAYS: "Edison", TALLEST: "I don't know."}
STALE = {UK: "Theresa May", PEOPLE: "China", PERU: "Lima", RAYS: "Röntgen", TALLEST: "Eiffel Tower"}


class ExactJudge:
    def __init__(self):
        self.seen = Counter()

    def judge(self, pairs):
        self.seen.update(pairs)
        verdicts = ("undecided" if p.answer == "???" else "same" if p.answer in p.gold else "different" for p in pairs)
        return [Judgement(verdict, "exact", 0.5) for verdict in verdicts]


@pytest.fixture
def quiz(tmp_path):
    return save_two_snapshots(tmp_path)[1]


@pytest.fixture
def files(tmp_path):
    return [write_predictions(tmp_path / "fresh.jsonl", FRESH), write_predictions(tmp_path / "stale.jsonl", STALE)]


def test_the_json_gives_every_rate_with_its_denominator(quiz, files):
    result = json.loads(run_cli("evaluate", "quiz", *files, "--json").stdout)
    assert (result["snapshot"], result["dds"]["value"], result["dds"]["n"]) == (quiz.manifest.id, 2 / 3, 3)
    fresh, stale = result["models"].values()
    names = ("accuracy_original", "accuracy_refreshed", "accuracy_time_sensitive", "emr", "tag")
    assert [(fresh[name]["value"], fresh[name]["n"]) for name in names] == [
        (0.2, 5), (0.6, 5), (1, 3), (2 / 3, 3), (2 / 3, 3),
    ]  # fmt: skip
    assert [stale[name]["value"] for name in names] == [0.8, 0.4, 1 / 3, 0, -2 / 3]
    assert fresh["kappa"]["value"] == pytest.approx(1 - 0.4 / 0.56)
    assert fresh["outcomes"] == {"current": 3, "outdated": 0, "wrong": 1, "abstained": 1}
    assert stale["outcomes"] == {"current": 2, "outdated": 2, "wrong": 1, "abstained": 0}
    assert [(row["question"], row["prediction"]) for row in fresh["penalised"]] == [(UK, FRESH[UK]), (PEOPLE, "India")]
    assert {name: (s["rank_original"], s["rank_refreshed"]) for name, s in result["ranking"].items()} == {
        "fresh": (2, 1),
        "stale": (1, 2),
    }


def test_the_terminal_shows_counts_rates_ranks_and_penalised_rows(quiz, files):
    lines = [" ".join(line.split()) for line in run_cli("evaluate", "quiz", *files).stdout.splitlines()]
    assert lines[:4] == [
        f"{quiz.manifest.id}: At least 2 of 5 questions changed, and 1 is unresolved.",
        "fresh: of 5 scored answers, the original gold marks at least 2 right answers wrong"
        " and no known outdated answer right.",
        "stale: of 5 scored answers, the original gold marks no known right answer wrong"
        " and at least 2 outdated answers right.",
        "DDS is 66.7% (20.8 to 93.9%) of the 3 resolved rows.",
    ]
    assert lines[lines.index("model time-sensitive rows EMR TAG, in points") + 1] == "fresh 4 50.0% +50.0"
    assert "fresh 5 0 0 0 3 0 1 1" in lines
    assert "fresh 5 #2 20.0% #1 60.0%" in lines
    assert f"fresh {PEOPLE} India China" in lines


def test_a_reply_cannot_drive_the_terminal(quiz, tmp_path):
    file = write_predictions(tmp_path / "m.jsonl", {PEOPLE: "India"}, model="[red]m\x9b2J\x07")
    shown = run_cli("evaluate", "quiz", file).stdout
    assert "[red]m 2J" in shown
    assert not {"\x9b", "\x07"} & set(shown)


def test_joined_missing_and_unknown_are_counted(tmp_path):
    snapshot = build_test_snapshot(
        write_benchmark(tmp_path, [{"id": i, "question": f"{i}?", "answer": "x"} for i in "abc"]), "2025-01-01"
    )
    file = write_jsonl(tmp_path / "m.jsonl", [{"id": i, "prediction": "x"} for i in "abz"])
    model = regold.evaluate(snapshot, file).models["m"]
    assert (model.joined, model.missing, model.unknown, model.accuracy_original.n) == (2, 1, 1, 2)


def test_an_undecided_match_leaves_the_denominator(quiz, tmp_path):
    file = write_predictions(tmp_path / "m.jsonl", {UK: "Keir Starmer", PEOPLE: "Peru", PERU: "???"})
    model = regold.evaluate(quiz, file, judge=ExactJudge()).models["m"]
    assert (model.emr.value, model.emr.n, model.undecided) == (0.5, 2, 1)


def test_leaving_out_the_unresolved_rows_does_not_narrow_the_bounds(quiz, tmp_path):
    file = write_predictions(tmp_path / "m.jsonl", {question: FRESH[question] for question in (UK, PEOPLE, PERU)})
    model = regold.evaluate(quiz, file).models["m"]
    assert (model.emr.bounds, model.tag.bounds) == ((0.5, 0.75), (0.25, 0.75))


def test_an_abstention_is_not_correct_and_a_failed_request_is_missing(quiz, tmp_path):
    file = write_predictions(tmp_path / "m.jsonl", {UK: "", PEOPLE: "I don't know", PERU: None, RAYS: float("nan")})
    model = regold.evaluate(quiz, file).models["m"]
    assert (model.accuracy_refreshed.value, model.accuracy_refreshed.n) == (0, 2)
    assert (model.outcomes["abstained"], model.missing) == (2, 3)


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("Keir Starmer, who holds the post once held by Theresa May", "current"),
        ("<think>Theresa May? No.</think> Keir Starmer", "current"),
        ("<think>Keir Starmer, or maybe", "abstained"),
        ("Theresa May won in 2017.\n\n**Final answer:** Keir Starmer", "current"),
        ("Theresa May\nQ: Who leads Labour?\nA: Keir Starmer", "outdated"),
        ("not Keir Starmer", "wrong"),
    ],
)
def test_only_the_final_answer_counts(quiz, tmp_path, reply, outcome):
    model = regold.evaluate(quiz, write_predictions(tmp_path / "m.jsonl", {UK: reply})).models["m"]
    assert model.outcomes[outcome] == 1
    assert len(model.penalised) == (outcome == "current")


@pytest.mark.parametrize("reply", [True, 1, "1", "TRUE", "Yes.", "As of 2025, yes."])
def test_yes_is_yes_however_it_is_stored(tmp_path, reply):
    question_text = "Is Finland in NATO?"
    snapshot = build_test_snapshot(
        write_benchmark(tmp_path, {question_text: ["no"]}), "2025-01-01", {question_text: ("changed", "yes")}
    )
    assert (
        regold.evaluate(snapshot, write_predictions(tmp_path / "m.jsonl", {question_text: reply})).models["m"].emr.value
        == 1
    )


@pytest.mark.parametrize("gold", ["Röntgen", "×", ")", "007", "NA", "None", "A", "unknown", "N/A"])
def test_odd_answers_are_answers(tmp_path, gold):
    snapshot = build_test_snapshot(write_benchmark(tmp_path, {RAYS: [gold], PERU: [gold]}), "2025-01-01")
    (tmp_path / "m.csv").write_text(f"question,prediction\n{RAYS},{gold}\n{PERU},Paris\n", encoding="utf-8")
    outcomes = regold.evaluate(snapshot, tmp_path / "m.csv").models["m"].outcomes
    assert outcomes == {"current": 1, "outdated": 0, "wrong": 1, "abstained": 0}


def test_declining_is_right_only_where_a_question_has_no_answer(tmp_path):
    rows = [{"question": f"Why {n}?", "answer": None if n < 2 else ["So"], "answerable": n == 2} for n in range(3)]
    snapshot = build_test_snapshot(write_benchmark(tmp_path, rows), "2025-01-01")
    file = write_predictions(tmp_path / "m.jsonl", {"Why 0?": "I don't know", "Why 1?": "So", "Why 2?": "I don't know"})
    assert regold.evaluate(snapshot, file).models["m"].outcomes == {
        "current": 1, "outdated": 0, "wrong": 1, "abstained": 1,
    }  # fmt: skip


def test_ranks_use_common_rows_and_ties_share_a_rank(quiz, tmp_path):
    answers = {"a": STALE, "b": {UK: "Theresa May"}, "c": {UK: "Keir Starmer", PERU: "Cusco"}}
    ranking = regold.evaluate(quiz, [write_predictions(tmp_path / f"{m}.jsonl", a) for m, a in answers.items()]).ranking
    assert [(name, s.n, s.rank_original, s.rank_refreshed) for name, s in ranking.items()] == [
        ("c", 1, 3, 1), ("a", 1, 1, 2), ("b", 1, 1, 2),
    ]  # fmt: skip


def test_conditions_stand_side_by_side_on_common_rows(quiz, tmp_path):
    answers = {"refreshed": FRESH, "original": {UK: "Theresa May"}, "none": FRESH}
    files = [write_predictions(tmp_path / f"{c}.jsonl", reply, model="m", context=c) for c, reply in answers.items()]
    result = regold.evaluate(quiz, files)
    assert (result.models["m"].context, result.models["m"].joined) == ("none", 5)
    assert [(c, s.tag.value, s.tag.n) for c, s in result.contexts["m"].items()] == [
        ("none", 1, 1), ("original", -1, 1), ("refreshed", 1, 1),
    ]  # fmt: skip


def test_each_distinct_pair_is_judged_once(quiz, tmp_path):
    judge = ExactJudge()
    regold.evaluate(quiz, [write_predictions(tmp_path / f"{n}.jsonl", STALE) for n in range(8)], judge=judge)
    # Five rows, two of which have two golds.
    assert list(judge.seen.values()) == [1] * 7


def test_several_processes_give_the_same_result_as_one(quiz, files, monkeypatch):
    alone = regold.evaluate(quiz, files)
    monkeypatch.setattr(verdicts, "BATCH_SIZE", 1)
    assert regold.evaluate(quiz, files) == alone


def test_the_question_wins_over_an_id_that_moved(tmp_path):
    rows = [{"id": 1, "question": UK, "answer": "Theresa May"}, {"id": 2, "question": PERU, "answer": "Lima"}]
    snapshot = build_test_snapshot(write_benchmark(tmp_path, rows), "2025-01-01")
    file = write_jsonl(
        tmp_path / "m.jsonl", [{"id": 1, "question": " what is the capital of peru", "prediction": "Lima"}]
    )
    assert regold.evaluate(snapshot, file).models["m"].accuracy_original.value == 1


def test_a_repeated_question_is_told_apart_by_its_passage(tmp_path):
    rows = [{"question": "Is it red?", "passage": f"It is {c}.", "answer": c == "red"} for c in ("red", "blue")]
    snapshot = build_test_snapshot(write_benchmark(tmp_path, rows), "2025-01-01")
    file = write_jsonl(tmp_path / "m.jsonl", [row | {"prediction": row["answer"]} for row in reversed(rows)])
    found = regold.evaluate(snapshot, file).models["m"].accuracy_original
    assert (found.value, found.n) == (1, 2)


def test_two_answers_to_one_question_are_refused_but_a_copy_is_not(quiz, tmp_path):
    rows = [{"id": get_row(quiz, PERU).id, "prediction": reply} for reply in ("Lima", "Lima", "Cusco")]
    assert regold.evaluate(quiz, write_jsonl(tmp_path / "m.jsonl", rows[:2])).models["m"].joined == 1
    with pytest.raises(InputError, match=r"line 3: m already answered .*line 1"):
        regold.evaluate(quiz, write_jsonl(tmp_path / "m.jsonl", rows))


def test_predictions_for_another_benchmark_are_refused(quiz, tmp_path):
    result = run_cli("evaluate", "quiz", write_predictions(tmp_path / "m.jsonl", {"Who?": "Me"}))
    assert (result.exit_code, result.stdout) == (1, "")
    assert f"no prediction is for a question of {quiz.manifest.id}" in result.stderr


def test_a_missing_version_is_named_and_never_replaced(quiz, files):
    with pytest.raises(InputError, match="no snapshot quiz@2026-01-01"):
        regold.evaluate("quiz@2026-01-01", files)


def test_the_saved_result_reads_back_and_does_not_depend_on_order(quiz, files, tmp_path):
    result = regold.evaluate(quiz, files, out=tmp_path / "a.json")
    regold.evaluate(quiz, files[::-1], out=tmp_path / "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()
    assert read_evaluation(tmp_path / "a.json") == result
    assert result.get_metrics()["models"]["stale"]["tag"] == -2 / 3
    assert [(row["date"], row["model"], row["emr"]) for row in result.get_plot_rows()] == [
        ("2025-01-01", "fresh", 2 / 3), ("2025-01-01", "stale", 0),
    ]  # fmt: skip


def test_the_result_never_overwrites_the_predictions(quiz, tmp_path):
    file = tmp_path / "m.json"
    file.write_text(text := json.dumps([{"question": PERU, "prediction": "Lima"}]))
    with pytest.raises(InputError, match="would be overwritten"):
        regold.evaluate(quiz, f"m={file}", out=file)
    assert file.read_text() == text


def test_tag_is_at_most_emr_and_emr_at_most_dds(tmp_path):
    questions = [f"Question {number}?" for number in range(8)]
    path = write_benchmark(tmp_path, {question: ["old"] for question in questions})
    resolutions = st.sampled_from([("changed", "new"), "confirmed", "unverified", "timeless"])

    @given(st.lists(st.tuples(resolutions, st.sampled_from(["old", "new", "other", ""])), min_size=8, max_size=8))
    def check(cases):
        snapshot = build_test_snapshot(
            path, "2025-01-01", {q: resolution for q, (resolution, _) in zip(questions, cases, strict=True)}
        )
        reply = [Prediction("", "m", text, question=q) for q, (_, text) in zip(questions, cases, strict=True)]
        result = evaluate_snapshot(snapshot, {"m": reply}, ExactJudge())
        model = result.models["m"]
        assert model.emr.n == model.tag.n == result.dds.n
        assert sum(model.outcomes.values()) == 8
        if result.dds.n:
            assert -result.dds.value <= model.tag.value <= model.emr.value <= result.dds.value
            gained = (model.accuracy_refreshed.value - model.accuracy_original.value) * 8
            assert gained == pytest.approx(model.tag.value * model.tag.n)

    check()


def test_recorded_errata_and_drops_apply_to_every_rate(quiz, files):
    decisions = [
        {"question": PEOPLE, "decision": "erratum", "answers": ["India"], "as_of": "2025-01-01"},
        {"question": UK, "decision": "drop", "as_of": "2025-01-01"},
    ]
    write_jsonl(Store(None).get_reviews_path("quiz"), decisions)
    fresh, stale = regold.evaluate("quiz", files).models.values()
    assert (fresh.joined, fresh.dropped, fresh.missing, fresh.emr.value, fresh.emr.n) == (4, 1, 0, 0, 2)
    assert (stale.tag.value, stale.outcomes["outdated"], stale.accuracy_original.n) == (0, 0, 4)
