from hypothesis import given
from hypothesis import strategies as st

from regold.ranking.model_input import Segment, format_reader_input

TEXTS = st.text("ab 0129–é€\N{ROCKET}.", min_size=1, max_size=700)
SEGMENTS = st.builds(
    Segment,
    title=st.sampled_from(["Elm", "Oak 2020"]),
    year=st.integers(1995, 2090),
    section=st.sampled_from(["", "History"]),
    position=st.integers(0, 9),
    state=st.sampled_from(["new", "same", "now"]),
    text=TEXTS,
    previous_text=TEXTS,
    score=st.floats(-5, 5),
)


@given(st.lists(SEGMENTS, min_size=1, max_size=12))
def test_each_region_is_its_passage_or_title_at_the_same_offsets_in_both_bodies(segments):
    reader_input = format_reader_input("Who?", "Ann", 2020, segments)
    assert len(reader_input.body) == len(reader_input.original_body)
    for region in reader_input.regions:
        segment, text = segments[region.segment_index], reader_input.original_body[region.start : region.end]
        assert text == segment.title or all(part in segment.text for part in text.split(" … "))


def test_the_input_is_the_same_in_any_decade():
    def format_input(offset):
        text = f"It won in {2023 + offset}–{24 + offset} with 2,019 points."
        return format_reader_input(
            "When?", str(2019 + offset), 2020 + offset, [Segment("Elm", 2024 + offset, "", 0, "now", text)]
        )

    assert format_input(10)[:2] == format_input(0)[:2]
