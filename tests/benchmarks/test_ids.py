from hypothesis import given
from hypothesis import strategies as st

from regold.benchmarks.ids import compute_question_id, suffix_duplicate_ids
from regold.text.normalization import normalise_question


def test_id_is_stable_across_releases():
    """Reviews and stored snapshots are keyed on it. This is the start of SHA-256 of `who is it`."""
    assert compute_question_id("Who is it?") == "22dabca48aad838a"


def test_id_ignores_encoding_case_and_whitespace():
    assert compute_question_id("Who’s the  “Café” CEO ?") == compute_question_id('who\'s\u00a0the "Cafe\u0301" ceo\r\n')


def test_different_question_or_passage_changes_id():
    inputs = [("What is C?",), ("What is C++?",), ("What is C#?",), ("What is C?", "A."), ("What is C?", "B.")]
    assert len({compute_question_id(*parts) for parts in inputs}) == len(inputs)


@given(st.text())
def test_normalisation_is_idempotent(text):
    assert normalise_question(normalise_question(text)) == normalise_question(text)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.lists(st.sampled_from("xy"), max_size=2))), st.randoms())
def test_ids_are_unique_and_order_independent(rows, random):
    def get_answers_by_id(rows):
        ids = suffix_duplicate_ids([id_ for id_, _ in rows], [answers for _, answers in rows])
        return {id_: answers for id_, (_, answers) in zip(ids, rows, strict=True)}

    assert len(get_answers_by_id(rows)) == len(rows)
    assert get_answers_by_id(random.sample(rows, len(rows))) == get_answers_by_id(rows)
