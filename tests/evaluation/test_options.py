import pytest

import regold
from regold.evaluation.options import find_selected_options, parse_options
from regold.text.replies import extract_answer
from support.chat import build_completion
from support.predictions import write_jsonl
from support.server import Server
from support.snapshots import PEOPLE, UK, build_test_snapshot, write_benchmark

COUNTRIES = ["China", "Peru", "India", "Chad"]
LEADERS = ["Theresa May", "Tony Blair", "John Major"]


@pytest.fixture
def snapshot(tmp_path):
    """The key of one row moves to another option. In the other row, the new answer replaces a distractor."""
    rows = [{"question": q, "choices": options, "answer": "A"} for q, options in ((PEOPLE, COUNTRIES), (UK, LEADERS))]
    changes = {PEOPLE: ("changed", "India"), UK: ("changed", "Keir Starmer")}
    return build_test_snapshot(write_benchmark(tmp_path, rows), "2025-01-01", changes)


def build_prompt(question, options):
    return "\n".join(
        [question, *(f"{letter}. {text}" for letter, text in zip("ABCD", options, strict=False)), "Answer:"]
    )


@pytest.mark.parametrize(
    "reply",
    [
        *(
            "C",
            "(c)",
            "**C**",
            "**C.** India",
            "C) India",
            "$\\boxed{\\text{C}}$",
            "\\(\\mathbf{C}\\)",
            "Option C",
            "india",
        ),
        *("A is outdated.\nANSWER: $C$", "A country overtook China, so the answer is **(C)**.", "I would choose C."),
        "A. China: no longer.\nB. Peru: too small.\nC is correct.",
    ],
)
def test_a_letter_selects_its_option(reply):
    assert find_selected_options(extract_answer(reply).text, COUNTRIES) == [2]


@pytest.mark.parametrize("reply", ["A or C", "E", "A large country", "I don't know", "The answer is A or C"])
def test_other_replies_select_nothing(reply):
    assert find_selected_options(extract_answer(reply).text, COUNTRIES) == []


def test_only_the_last_questions_options_count():
    assert parse_options(f"{build_prompt(PEOPLE, COUNTRIES)} A\n\n{build_prompt(UK, LEADERS)}") == LEADERS


@pytest.mark.parametrize("source", ["prompt", "choices", "neither"])
def test_a_choice_among_options_without_the_current_answer_is_left_out_and_counted(snapshot, source):
    rows = [
        {"prediction": letter}
        | {
            "prompt": {"prompt": build_prompt(question, options)},
            "choices": {"question": question, "choices": options},
            "neither": {"question": question},
        }[source]
        for question, options, letter in ((PEOPLE, COUNTRIES, "C"), (UK, LEADERS, "A"))
    ]
    result = regold.evaluate(snapshot, rows)
    model = result.models["model"]
    assert (model.joined, model.outdated_options, model.emr.value, model.emr.n) == (2, 1, 1, 1)
    assert [(one["answer"], one["outcome"]) for one in result.answers] == [
        ("India", "current"), ("Theresa May", "outdated_options"),
    ]  # fmt: skip


def test_a_distractor_that_resembles_the_gold_is_wrong(tmp_path):
    rows = [{"question": "Which is it?", "choices": ["Lake Tarn", "Lake Tarn and its outlet"], "answer": "A"}]
    snapshot = build_test_snapshot(write_benchmark(tmp_path, rows), "2025-01-01")
    path = write_jsonl(tmp_path / "m.jsonl", [{"question": "Which is it?", "prediction": "B"}])
    assert regold.evaluate(snapshot, path).models["m"].outcomes["wrong"] == 1


def test_predict_lists_the_current_options_and_writes_no_truncated_reply(snapshot, tmp_path):
    def reply(request):
        prompt = request.body["messages"][0]["content"]
        return build_completion("<think>A? No.</think>**C**" if "C. India" in prompt else "<think>It may be A, or")

    with Server(reply, path="/v1") as server:
        rows = regold.predict(snapshot, "m", llm_url=server.url, out=tmp_path / "m.csv")
    assert [row["prediction"] for row in rows] == ["India", None]
    assert any("Keir Starmer" in request.body["messages"][0]["content"] for request in server.requests)
    model = regold.evaluate(snapshot, tmp_path / "m.csv").models["m"]
    assert (model.outcomes["current"], model.missing) == (1, 1)
