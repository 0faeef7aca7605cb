import pytest
from hypothesis import given
from hypothesis import strategies as st

from regold.documents.marked_text import MARKERS, MAX_PASSAGE_LENGTH
from regold.documents.passages import split_page


def extract_texts(page, page_format="wikitext", title="Acme"):
    return [passage.text for passage in split_page(page, page_format, title)]


@pytest.mark.parametrize(
    ("parameters", "fields"),
    [
        ("| logo = Acme.svg\n| num_employees = 1,200<ref>Report</ref>", ["number of employees: 1,200"]),
        ("| num_employees = 90\n| num_employees_year = 2024", ["number of employees: 90 (2024)"]),
        (
            "| key_people = {{ubl|[[Ann Lee]] (CEO)|Bo Chen (chair)}}",
            ["key people: Ann Lee (CEO)", "key people: Bo Chen (chair)"],
        ),
        (
            "| key_people = {{ubl|Ann Lee|(CEO)|Bo Chen|(chair)}}",
            ["key people: Ann Lee (CEO)", "key people: Bo Chen (chair)"],
        ),
        (
            "| key_people = Ann Lee<br />(CEO)<br>Bo Chen (chair)",
            ["key people: Ann Lee (CEO)", "key people: Bo Chen (chair)"],
        ),
        ("| owners = {{plainlist|\n* Ann Lee\n* Bo Chen\n}}", ["owners: Ann Lee; Bo Chen"]),
        ("| leader_title2 = Secretary General\n| leader_name2 = [[Ann Lee]]", ["Secretary General: Ann Lee"]),
        ("| founded = {{Start date and age|1999|4|1}}", ["founded: 1 April 1999"]),
        ("| team = Elm ({{NFL Year|2005|2022}})", ["team: Elm (2005–2022)"]),
        ("| coach = Ann Lee <!-- Do not change to Bo Chen -->", ["coach: Ann Lee"]),
        (
            "| office = 3rd [[Mayor of Elm]]\n| term_start = 1 May 2020\n| term_end = 2 May 2024\n"
            "| successor = [[Bo Chen]]",
            ["Mayor of Elm: Acme (1 May 2020 – 2 May 2024), successor Bo Chen"],
        ),
    ],
)
def test_infobox_fields(parameters, fields):
    assert extract_texts(f"{{{{Infobox company\n{parameters}\n}}}}") == fields


def test_sentences_that_lost_the_space_between_them_are_parted():
    page = "It was a contest.The winner is Ann Lee. See Amazon.com or the U.S.Army list."
    assert extract_texts(page, "text") == [
        "It was a contest.",
        "The winner is Ann Lee.",
        "See Amazon.com or the U.S.Army list.",
    ]


def test_rows_carry_their_columns_and_spanning_cells():
    page = """== Winners ==
{| class="wikitable"
! Year !! Winner
|-
| 2023 || rowspan="2" | [[Elm F.C.|Elm]]
|-
| 2024
|}"""
    first, second = split_page(page, "wikitext")
    assert (first.text, second.text) == ("Year: 2023 | Winner: Elm", "Year: 2024 | Winner: Elm")
    assert (second.kind, second.section, second.links) == ("row", "Winners", (("Elm", "Elm F.C."),))


def test_prose_is_split_into_sentences_that_know_their_section():
    page = """'''Acme''' is run by Dr. J. R. Lee.[[File:A.jpg|thumb|The [[old]] site]] It makes anvils.{{cn}}
== History ==
=== Early years ===
* Founded in [[Elm]]
== References ==
* A book"""
    assert [(passage.kind, passage.section, passage.text) for passage in split_page(page, "wikitext")] == [
        ("sentence", "", "Acme is run by Dr. J. R. Lee."),
        ("sentence", "", "It makes anvils."),
        ("item", "History > Early years", "Founded in Elm"),
    ]


def test_plain_text_has_fields_rows_and_items():
    page = "# Board\nChair: Ann Lee (since 2020)\n\n| Site | Head |\n|---|---|\n| Elm | Bo Chen |\n"
    page += "- One thing\nIt grew. It sold."
    assert [(passage.kind, passage.text) for passage in split_page(page, "text")] == [
        ("field", "Chair: Ann Lee (since 2020)"),
        ("row", "Site: Elm | Head: Bo Chen"),
        ("item", "One thing"),
        ("sentence", "It grew."),
        ("sentence", "It sold."),
    ]


def test_a_redirect_states_nothing():
    assert extract_texts("#REDIRECT [[Acme Corporation]]") == []


@pytest.mark.parametrize("opener", ["{{", "[[", "<ref>", "<!--", "{|\n", "{{Infobox a|b=", "[//", "(", "{{ubl|"])
def test_unclosed_markup_leaves_what_came_before(opener):
    assert extract_texts("Acme makes anvils.\n" + opener * 20_000)[0] == "Acme makes anvils."


TOKENS = [
    "{{", "}}", "[[", "]]", "|", "=", "\n", "{|", "|}", "|-", "!", "<ref>", "</ref>", "<br>", "<!--", "-->", "==", "*",
    "Infobox x", "ubl", "start date", "convert", "nbay", "marriage", "office", "term_start", "colspan=3", "rowspan=2",
    "Ann Lee", "2024", "13", "(", ")", ". ", ": ", "\x01", "&#1;", "²", " ",
]  # fmt: skip


@given(st.lists(st.sampled_from(TOKENS), max_size=60).map("".join), st.sampled_from(["text", "wikitext"]))
def test_any_markup_gives_clean_passages(page, page_format):
    for passage in split_page(page, page_format, "Acme"):
        assert len(passage.text) <= MAX_PASSAGE_LENGTH
        assert "\n" not in passage.text
        assert not MARKERS.search(passage.text + passage.label + passage.section)


HTML_TOKENS = [
    "<p>", "<table>", "<tr>", "<td>", "<th>", "<td rowspan=9 colspan=3>", "<ul>", "<li>", "<dl>", "<dt>", "<dd>",
    "<h1>", "<h2>", "<sup>", "<br>", "<pre>", "<details>", "<summary>", "\n", "\n\n", "- ", "# ", "|",
    "Ann Lee", "10", ": ", ". ",
]  # fmt: skip


@given(
    st.lists(st.sampled_from(HTML_TOKENS), max_size=30),
    st.integers(0, 30),
    st.sampled_from(["html", "text", "wikitext"]),
)
def test_comment_or_struck_out_text_is_never_in_a_passage(tokens, index, page_format):
    before, after = "".join(tokens[:index]), "".join(tokens[index:])
    for markup in ("<!-- Mallory -->", "<del>Mallory</del>"):
        assert "Mallory" not in repr(split_page(before + markup + after, page_format))
