import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regold.detection import classifier
from regold.detection.classifier import LocalDetector

TIME_SENSITIVE = [
    "Who is the prime minister of Portugal?",
    "who is the chief minister of kerala",
    "Who coaches the Denver Nuggets?",
    "who is the manager of aston villa",
    "Who owns the Dallas Mavericks?",
    "Who holds the world record in the long jump?",
    "how many countries are in the african union",
    "What is the population of Peru?",
    "What is the latest version of macOS?",
    "when was the last time the knicks won a championship",
    "is serbia a member of the european union",
    "Is Sundar Pichai the CEO of Google?",
    "have the browns ever been to a super bowl",
    "How old is Keanu Reeves?",
]
TIMELESS = [
    "Who was the prime minister of Portugal in 1990?",
    "who won the 2018 world cup",
    "Who wrote Middlemarch?",
    "when did the french revolution begin",
    "How many legs does an insect have?",
    "What is the boiling point of ethanol?",
    "who played gandalf in the lord of the rings",
    "is a dolphin a fish",
    "Did Napoleon invade Russia?",
    "Why is the sea salty?",
]
QUESTIONS = TIME_SENSITIVE + TIMELESS


@pytest.mark.parametrize("question", QUESTIONS)
def test_classifies_questions(question):
    assert LocalDetector().detect([question]) == [question in TIME_SENSITIVE]


@pytest.mark.parametrize(
    "typed",
    [
        "who is ireland's president",
        "WHO IS IRELAND'S PRESIDENT ?",
        "  Who is\u00a0Ireland’s\npresident. ",
        "\ufeffWho is Ireland's president？",
    ],
)
def test_the_way_a_question_is_typed_changes_nothing(typed):
    assert LocalDetector().compute_probabilities([typed]) == LocalDetector().compute_probabilities(
        ["Who is Ireland's president?"]
    )


def test_no_questions_and_blank_questions():
    assert LocalDetector().detect([]) == []
    assert LocalDetector().detect(["", " ?", TIME_SENSITIVE[0]]) == [False, False, True]


def test_a_long_question_is_truncated():
    opening = "Who is the prime minister of Portugal? " * 30
    long, longer = LocalDetector().compute_probabilities([opening, opening + "Who wrote Middlemarch? " * 5000])
    assert longer == pytest.approx(long, abs=1e-4)


def test_questions_keep_their_order_across_chunks_and_batches(monkeypatch):
    monkeypatch.setattr(classifier, "_CHUNK_SIZE", 7)
    monkeypatch.setattr(classifier, "_BATCH_TOKEN_COUNT", 20)
    assert LocalDetector().detect(QUESTIONS) == [question in TIME_SENSITIVE for question in QUESTIONS]


@settings(max_examples=15)
@given(st.lists(st.sampled_from(QUESTIONS) | st.text(max_size=30), min_size=2, max_size=8))
def test_a_question_score_does_not_depend_on_the_batch(questions):
    together = LocalDetector().compute_probabilities(questions)
    alone = [LocalDetector().compute_probabilities([question])[0] for question in questions]
    assert together == pytest.approx(alone, abs=1e-4)
    assert all(0 <= probability <= 1 for probability in together)
