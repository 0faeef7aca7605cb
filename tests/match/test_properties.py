import math
from datetime import date

from hypothesis import assume, given
from hypothesis import strategies as st

from regold.match.cascade import LocalJudge
from regold.match.judge import Pair
from regold.text.normalization import clean_text
from regold.text.numbers import ESTIMATE_TOLERANCE, ROUNDING_TOLERANCE

JUDGE = LocalJudge(neural=False)
PIECES = """the a not no yes or and of in May march 2018 1,000 3.5 1/2 0 -5 million km % $ II X Sir Jr. J. St Paris
one hundred first dozen ( ) , . - + ' " ½ ² ٣ İ ß Ⅻ 東京 \\u00e9 \\ud83d 1e999 '90s 31/02/2018 century twice none"""
TEXTS = st.one_of(
    st.text(max_size=30),
    st.builds(str.join, st.sampled_from([" ", ""]), st.lists(st.sampled_from(PIECES.split()), max_size=14)),
)
PAIRS = st.builds(Pair, TEXTS, st.lists(TEXTS, max_size=3).map(tuple), TEXTS)
GIVEN = ["Ada", "Björn", "Chloé", "Dmitri", "Fatima", "Hiroshi", "Ngozi", "Sebastián"]
FAMILY = ["Okafor", "Lindqvist", "Núñez", "Tanaka", "Haddad", "Whitfield"]
NAMES = st.builds("{} {}".format, st.sampled_from(GIVEN), st.sampled_from(FAMILY))
DAYS = st.dates(date(1000, 1, 1), date(2100, 1, 1))
FORMATS = st.sampled_from(["{0:%Y-%m-%d}", "{0:%B} {0.day}, {0.year}", "{0.day} {0:%b} {0.year}", "on {0:%d %B %Y}"])


def get_verdict(gold, answer, question="what is it"):
    return JUDGE.judge([Pair(question, (gold,), answer)])[0].verdict


@given(st.lists(PAIRS, max_size=12))
def test_a_judgement_is_well_formed_and_does_not_depend_on_its_batch(pairs):
    judgements = JUDGE.judge(pairs)
    assert judgements == [JUDGE.judge([pair])[0] for pair in pairs]
    for judgement in judgements:
        low, high = {"same": (0.5, 1), "different": (0, 0.5), "undecided": (0.5, 0.5)}[judgement.verdict]
        assert low <= judgement.probability <= high


@given(TEXTS, TEXTS, st.lists(TEXTS, max_size=3))
def test_a_gold_is_the_same_as_itself_whatever_stands_beside_it(question, gold, others):
    assume(clean_text(gold))
    assert JUDGE.judge([Pair(question, (*others, gold), gold)])[0].verdict == "same"


@given(NAMES, st.sampled_from([str.upper, str.lower, " {}\n".format, "**{}**.".format, "It is {}.".format]))
def test_case_and_wrapping_do_not_matter_and_negation_does(name, written):
    assert get_verdict(name, written(name), "who is it") == "same"
    assert get_verdict(name, written(f"not {name}"), "who is it") == "different"


@given(NAMES, NAMES, st.sampled_from([str, str.upper, str.lower]))
def test_two_people_differ_even_in_one_family(one, other, written):
    assume(one != other)
    assert get_verdict(one, written(other), "who is it") == "different"


@given(DAYS, st.integers(-400, 400), FORMATS, FORMATS)
def test_days_are_the_same_only_when_equal(day, shift, one, other):
    later = date.fromordinal(max(day.toordinal() + shift, date(1000, 1, 1).toordinal()))
    assert get_verdict(one.format(day), other.format(day)) == "same"
    assert (get_verdict(one.format(day), other.format(later)) == "same") == (day == later)


@given(st.integers(0, 10**12), st.floats(0.8, 1.2))
def test_figures_are_the_same_only_within_the_tolerance(count, factor):
    other = round(count * factor)
    found = get_verdict(f"{count:,}", str(other), "how many are there")
    assert found == get_verdict(str(other), f"{count:,}", "how many are there")
    is_estimate = min(count, other) >= 100_000 and not (count % 1000 and other % 1000)
    if count == other or (is_estimate and math.isclose(count, other, rel_tol=ESTIMATE_TOLERANCE)):
        assert found == "same"
    elif max(count, other) < 10_000 or not math.isclose(count, other, rel_tol=ROUNDING_TOLERANCE):
        assert found == "different"
