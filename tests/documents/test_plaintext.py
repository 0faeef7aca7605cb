import pytest

from regold.documents.passages import split_page


def extract_texts(text):
    return [passage.text for passage in split_page(text, "text")]


@pytest.mark.parametrize(
    "text",
    [
        "Chair: ~~Ann Lee~~ Bo Chen",
        "Chair: <del>Ann Lee</del> <ins>Bo Chen</ins>",
        "Chair: <s>Ann Lee</s>Bo Chen",
        "Chair: A\u0336n\u0336n\u0336 Bo Chen",
        "Chair: Bo Chen <!-- Ann Lee from May -->",
        "<!--\nChair: Ann Lee\n\n-->\nChair: Bo Chen",
        "[//]: # (Chair: Ann Lee)\nChair: Bo Chen",
        "- ~~Chair: Ann\n  Lee~~\n- Chair: Bo Chen",
        "**Chair:** [Bo Chen](https://example.org/bo_(chen))",
        "Chair: `Bo Chen`",
        "Chair: \x1b[32mBo Chen\x1b[0m",
    ],
)
def test_comments_struck_out_text_and_inline_markup_are_removed(text):
    assert extract_texts(text) == ["Chair: Bo Chen"]


def test_code_spans_and_approximations_are_not_markup():
    text = "Start it with `<!--` or `~~a~~`.\nIt takes ~5 to ~9 days."
    assert extract_texts(text) == ["Start it with <!-- or ~~a~~.", "It takes ~5 to ~9 days."]


def test_markdown_headings_nest():
    text = "Plans\n=====\n## Free ##\nNone\n```sh\n# install\n```\n### Sources\nCount: 1\n"
    text += "## Pro\nCount: 9\n# Staff\nAnn Lee"
    assert [(passage.section, passage.text) for passage in split_page(text, "text")] == [
        ("Plans > Free", "None"),
        ("Plans > Free > Sources", "Count: 1"),
        ("Plans > Pro", "Count: 9"),
        ("Staff", "Ann Lee"),
    ]


def test_short_lines_are_headings_only_above_content():
    passages = split_page("Board\nChair: Ann Lee\nMembers\nBo Chen\nCy Diaz", "text")
    assert [passage.text for passage in passages] == ["Chair: Ann Lee", "Members", "Bo Chen", "Cy Diaz"]
    assert passages[0].section == "Board"


def test_hard_wrapped_paragraph_is_joined():
    text = "The company was founded in Elm, and its chief executive is Bo\nChen. It makes anvils."
    assert extract_texts(text)[0] == "The company was founded in Elm, and its chief executive is Bo Chen."


def test_table_without_outer_bars_and_with_empty_cells():
    text = "Plan | Seats | Price\n--- | --- | ---\nFree | | ~~$1~~ $0\n| | 9 | a \\| b |"
    assert extract_texts(text) == ["Plan: Free | Price: $0", "Seats: 9 | Price: a | b"]


def test_truncated_passage_is_incomplete():
    [passage] = split_page("Members: " + "Ann Lee, " * 200, "text")
    assert passage.is_incomplete
