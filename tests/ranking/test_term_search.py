from hypothesis import example, given
from hypothesis import strategies as st

from regold.ranking.term_search import measure_mention


@given(st.from_regex(r"[A-Za-z]{1,14}(ement|ization|ies|ingly)?( \d{1,5})?", fullmatch=True))
@example("Oaktree Capital Management")
def test_a_text_mentions_its_own_words(name):
    assert measure_mention([name], f"owner: {name} (99.6%)") == 1


def test_a_number_is_not_found_inside_another():
    assert measure_mention(["20"], "120 GiB or 20.5 GiB") == 0
