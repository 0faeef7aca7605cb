import json

import pandas as pd
import pytest
from datasets import ClassLabel, Dataset
from hypothesis import given
from hypothesis import strategies as st

from regold.benchmarks.choices import find_options
from regold.benchmarks.load import load_benchmark
from regold.errors import InputError
from regold.tables import write_rows
from support.layouts import CHOICE_LAYOUTS, CHOICE_QUESTIONS, build_choice_rows

EXPECTED = [(options, [options[key]]) for _, options, key in CHOICE_QUESTIONS]
NAMES = ["Ann", "Bo", "Cy"]


def load_choices(source, **options):
    if isinstance(source, list):
        source = [{"question": f"Question {index}?"} | row for index, row in enumerate(source)]
    return [(question.choices, question.answers) for question in load_benchmark(source, **options).questions]


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet"])
@pytest.mark.parametrize("layout", CHOICE_LAYOUTS)
def test_layout_gives_option_texts(tmp_path, layout, suffix):
    write_rows(path := tmp_path / f"quiz{suffix}", build_choice_rows(layout))
    assert load_choices(path) == EXPECTED


@pytest.mark.parametrize("layout", ["list, 0-based", "ARC", "TruthfulQA", "flagged objects"])
def test_numpy_representation_in_csv_is_parsed(tmp_path, layout):
    Dataset.from_list(build_choice_rows(layout)).to_pandas().to_csv(path := tmp_path / "quiz.csv", index=False)
    assert load_choices(path) == EXPECTED


def test_options_nested_in_question_are_parsed():
    choices = [{"text": text, "label": label} for text, label in zip(NAMES, "ABC", strict=True)]
    (question,) = load_benchmark([{"question": {"stem": "Who?", "choices": choices}, "answerKey": "C"}]).questions
    assert (question.question, question.choices, question.answers) == ("Who?", NAMES, ["Cy"])


def test_csv_without_header_keeps_its_first_row(tmp_path):
    (path := tmp_path / "metals.csv").write_text("Which is a noble metal?,gold,iron,tin,A\nWho is it?,Ann,Bo,Cy,C\n")
    assert load_choices(path) == [(["gold", "iron", "tin"], ["gold"]), (NAMES, ["Cy"])]


def test_ambiguous_base_needs_key_format():
    rows = [{"choices": NAMES, "answer": 1}, {"choices": NAMES, "answer": 2}]
    with pytest.raises(InputError, match=r"row 1: .*'Bo' \(0-based\) or 'Ann' \(1-based\); pass --key-format 0-based"):
        load_choices(rows)
    assert [answers for _, answers in load_choices(rows, key_format="0-based")] == [["Bo"], ["Cy"]]
    assert [answers for _, answers in load_choices(rows, key_format="1-based")] == [["Ann"], ["Bo"]]


def test_class_label_key_is_zero_based():
    dataset = Dataset.from_list([{"question": "Who?", "choices": NAMES, "answer": 1}])
    assert load_choices(dataset.cast_column("answer", ClassLabel(names=list("ABC")))) == [(NAMES, ["Bo"])]


def test_class_label_without_options_gives_class_name():
    dataset = Dataset.from_list([{"question": "Is it so?", "label": 0}, {"question": "Is it not?", "label": 1}])
    assert load_choices(dataset.cast_column("label", ClassLabel(names=["yes", "no"]))) == [
        (None, ["yes"]),
        (None, ["no"]),
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([{"choices": NAMES, "answer": "A, C"}, {"choices": NAMES, "answer": "BC"}], [["Ann", "Cy"], ["Bo", "Cy"]]),
        ([{"choices": NAMES, "answer": 0}, {"choices": NAMES, "answer": -1}], [["Ann"], []]),
        ([{"choices": NAMES, "answer": ""}], [[]]),
        ([{"choices": NAMES, "answer": "B"}, {"choices": [], "answer": "Lima"}], [["Bo"], ["Lima"]]),
        ([{"A": "Ann", "B": "Bo", "C": None, "answer": "B"}], [["Bo"]]),
        ([{"choices": ["A. Lincoln", "J. Adams"], "answer": "A"}], [["A. Lincoln"]]),
        ([{"choices": ["5", "3", "1"], "answer": 0}, {"choices": ["2", "4", "8"], "answer": 2}], [["5"], ["8"]]),
        ([{"choices": ["Yes", "No"], "answer": "B"}], [["No"]]),
        ([{"choices": NAMES, "answer": 1, "answer_text": "Ann"}], [["Ann"]]),
    ],
)
def test_key_selects_options(rows, expected):
    assert [answers for _, answers in load_choices(rows)] == expected


@pytest.mark.parametrize(
    ("row", "answers"),
    [
        ({"answer": "3", "answers": ["3", "three", "III"]}, ["3", "three", "III"]),
        ({"answer_0": "Ann", "answer_1": "Ann Lee"}, ["Ann", "Ann Lee"]),
        ({"answer": "Lima", "options": ["verbose", "strict"]}, ["Lima"]),
        ({"answer": "C"}, ["C"]),
    ],
)
def test_free_text_row_has_no_choices(row, answers):
    assert load_choices([row]) == [(None, answers)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"choices": NAMES, "answer": "A"}, {"choices": NAMES, "answer": "E"}], "row 2: 'E' .* not a valid label key"),
        ([{"choices": NAMES, "answer": 0}, {"choices": NAMES, "answer": 3}], "not a valid .-based key"),
        ([{"choices": NAMES, "answer": name} for name in ("Ann", "Bo", "Di")], "row 3: 'Di'"),
        ([{"choices": ["B", "A", "O"], "answer": "A"}], "--key-format label or --key-format text"),
        ([{"choices": NAMES, "answer": "1E+00"}], "not a valid"),
        ([{"choices": NAMES, "answer": "The answer is B"}], "not a valid"),
        ([{"choices": NAMES, "answer": 0}, {"answer": 2}], "row 2: the key '2' has no options"),
        (
            [{"answers": [{"text": "Ann", "correct": flag}]} for flag in (True, "maybe")],
            "row 2: the options do not say",
        ),
        ([{"A": "Ann", "B": "Bo"}], "but no key"),
        ([{"options": "Ann, Bo, Cy", "answer": 1}], "options were not found"),
        ([{"possibilities": NAMES, "answer": 1}], "--choice-columns"),
        ([{"first": "Ann", "second": "Bo", "answer": key} for key in "AB"], "--choice-columns"),
        ([{"question": "Who? A) Ann B) Bo", "answer": "B"}], "move the options"),
        ([{"answer": "Ann", "correct": True}, {"answer": "Bo", "correct": False}], "row 2: 'correct' marks"),
        ([{"answer_1": "Ann", "answer_2": "Bo", "correct": 5}], "not a valid"),
    ],
)
def test_unusable_key_is_rejected(rows, message):
    with pytest.raises(InputError, match=message):
        load_choices(rows)


def test_options_override_detection():
    rows = [{"first": "Ann", "second": "Bo", "answer": key} for key in "AB"]
    assert load_choices(rows, choice_columns="first,second") == [(["Ann", "Bo"], ["Ann"]), (["Ann", "Bo"], ["Bo"])]
    assert load_choices(rows, key_format="none") == [(None, ["A"]), (None, ["B"])]
    with pytest.raises(InputError, match="not a valid 0-based key"):
        load_choices(rows, choice_columns=["first", "second"], key_format="0-based")


def test_dataframe_with_missing_keys_has_float_keys():
    frame = pd.DataFrame({"question": ["A?", "B?", "C?"], "choices": [NAMES] * 3, "answer": [0, None, 2]})
    assert [answers for _, answers in load_choices(frame)] == [["Ann"], [], ["Cy"]]


def test_find_options_reads_one_row():
    assert find_options(build_choice_rows("ARC")[0]) == EXPECTED[0][0]
    assert find_options({"question": "Who?", "answers": NAMES}) is None


COLUMN_NAMES = st.sampled_from([
    "answer", "answers", "choices", "options", "A", "B", "option_1", "option_2", "answer_1", "answer_2", "correct",
    "label", "labels", "text", "mc1_targets", "mention", "annotations", "qaPairs", "stem", "value",
])  # fmt: skip
CELLS = st.recursive(
    st.sampled_from(
        [None, True, False, 0, 1, 2, 1.5, "", "A", "B", "AB", "1", "Ann", "A) x B) y", "[1 2]", "{'A': 1}"]
    ),
    lambda cells: st.lists(cells, max_size=3) | st.dictionaries(COLUMN_NAMES, cells, max_size=3),
    max_leaves=8,
)


@given(st.lists(st.dictionaries(COLUMN_NAMES, CELLS, min_size=1, max_size=4), min_size=1, max_size=3))
def test_any_table_is_rejected_or_has_answers_among_its_choices(rows):
    try:
        questions = load_benchmark([{"question": "Who?"} | row for row in rows]).questions
    except InputError:
        return
    for question, row in zip(questions, rows, strict=True):
        assert set(question.answers) <= set(question.choices or question.answers)
        assert json.loads(question.original) == {"question": "Who?"} | row
