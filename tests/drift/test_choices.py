import pytest
from hypothesis import given
from hypothesis import strategies as st

from regold.drift.choices import get_review_reason, has_dependent_options, update_choices, update_incorrect_answers

COUNTRIES = ["China", "India", "Peru", "Chad"]


@pytest.mark.parametrize(
    ("choices", "new_answer", "expected"),
    [
        (COUNTRIES, "india.", "India"),
        (["27", "28", "30"], "twenty-eight", "28"),
        (["Lima", "Montréal", "Oslo"], "Montreal", "Montréal"),
        (["True", "False"], "no", "False"),
        (["China has the most people.", "India has the most people."], "India", "India has the most people."),
    ],
)
def test_key_moves_to_matching_option(choices, new_answer, expected):
    assert update_choices(choices, choices[:1], [new_answer], "id") == (choices, [expected])
    assert get_review_reason(choices, choices[:1], new_answer) is None


@given(st.text(max_size=16), st.sampled_from(COUNTRIES))
def test_new_answer_replaces_one_distractor_and_gold_stays(seed, gold):
    choices, answers = update_choices(COUNTRIES, [gold], ["Nigeria", "NGA"], seed)
    assert answers == ["Nigeria"]
    assert [new for old, new in zip(COUNTRIES, choices, strict=True) if old != new] == ["Nigeria"]
    assert choices.index(gold) == COUNTRIES.index(gold)
    assert update_choices(COUNTRIES, [gold], ["Brazil"], seed).choices.index("Brazil") == choices.index("Nigeria")


def test_replaced_index_is_spread_over_distractors():
    indexes = {update_choices(COUNTRIES, ["India"], ["Mali"], str(seed)).choices.index("Mali") for seed in range(30)}
    assert indexes == {0, 2, 3}


def test_overlapping_distractor_is_replaced_first():
    choices = ["Ann Lee", "Cy Diaz", "Bo Chen and Di Roy", "Ed Fox"]
    assert update_choices(choices, ["Ann Lee"], ["Bo Chen"], "id").choices == [
        "Ann Lee",
        "Cy Diaz",
        "Bo Chen",
        "Ed Fox",
    ]


def test_similar_names_and_numbers_are_different_options():
    assert update_choices(["iPhone 13", "iPhone 14"], ["iPhone 13"], ["iPhone 15"], "id").answers == ["iPhone 15"]
    assert update_choices(["1,200", "1,300"], ["1,200"], ["1,310"], "id").answers == ["1,310"]


@pytest.mark.parametrize(
    "option",
    ["All of the above", "None of these.", "none of the other options", "Both A and B", "A, B and C", "(a) & (c)",
     "I and III only", "II only", "Neither", "Both China and India", "True, False", "Not listed", "Options 1 and 2"],
)  # fmt: skip
def test_dependent_option_requires_review(option):
    assert get_review_reason(["China", "India", option], ["China"], "India") == "dependent_options"


@pytest.mark.parametrize(
    "option", ["All Saints", "None", "Vitamin A", "A", "Trinidad and Tobago", "Both Sides Now", "II"]
)
def test_ordinary_option_is_independent(option):
    assert not has_dependent_options(["China", option])


@pytest.mark.parametrize(
    ("choices", "golds", "new_answer", "reason"),
    [
        (COUNTRIES, ["China", "Peru"], "India", "several_correct_options"),
        (["Ann Lee", "Bo Chen and Di Roy", "Ed Fox"], ["Ann Lee"], "Bo Chen", "ambiguous_option"),
        (["10 to 20", "21 to 30", "more than 30"], ["10 to 20"], "25", "ambiguous_option"),
        (["Yes", "No"], ["Yes"], "Brexit", "ambiguous_option"),
    ],
)
def test_unsafe_update_requires_review(choices, golds, new_answer, reason):
    assert get_review_reason(choices, golds, new_answer) == reason


def test_outdated_answers_become_incorrect_but_abstention_does_not():
    golds = ["I have no comment", "China", "China has the most people"]
    assert update_incorrect_answers(["India has the most", "Peru"], golds, ["India"]) == ["Peru", *golds[1:]]


def test_outdated_answer_that_overlaps_new_answer_becomes_incorrect():
    assert update_incorrect_answers([], ["Sudan"], ["South Sudan"]) == ["Sudan"]
