import pandas as pd
import pytest

import regold
from regold.errors import InputError
from regold.snapshots.store import Store
from regold.tables import write_rows
from support.reviews import get_verdict, load_row
from support.snapshots import PEOPLE, PERU, QUIZ, RAYS, TALLEST, UK, get_row, save_test_snapshot, write_benchmark

EU = "Is the UK in the EU?"


@pytest.fixture
def snapshot(tmp_path):
    golds = QUIZ | {EU: ["yes"]}
    rows = [
        {"id": f"q{index}", "question": question, "answers": golds[question]} for index, question in enumerate(golds)
    ]
    return save_test_snapshot(write_benchmark(tmp_path, rows), "2025-01-01", dict.fromkeys(golds, "unverified"))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl", ".parquet"])
def test_plain_table_selects_rows_by_question_or_id_and_lists_the_others(snapshot, tmp_path, cli, capsys, suffix):
    rows = [
        {"question": UK.upper(), "answer": "Keir Starmer | Starmer", "source": "gov.example", "note": "Since 2024."},
        {"id": get_row(snapshot, PEOPLE).id, "answer": "India"},
        {"id": "q2", "answer": "lima."},
        {"question": RAYS, "answer": "Tesla", "decision": "Erratum"},
        {"question": TALLEST, "decision": "drop"},
        {"question": EU, "answer": ""},
        {"question": "Who is the prime minister of Iraq?", "answer": "Ann Lee"},
    ]
    write_rows(path := tmp_path / f"answers{suffix}", rows)
    result = regold.review("quiz", sheet=path, reviewer="QA")
    assert [(row.status, row.answers, row.review and row.review.decision) for row in result.snapshot.rows()] == [
        ("changed", ["Keir Starmer", "Starmer"], "correct"),
        ("changed", ["India"], "correct"),
        ("confirmed", ["Lima"], "confirm"),
        ("confirmed", ["Tesla"], "erratum"),
        ("unverified", ["Burj Khalifa"], "drop"),
        ("unverified", ["yes"], None),
    ]
    review = load_row(UK).review
    assert (review.source, review.note, review.reviewer) == ("gov.example", "Since 2024.", "QA")
    (unmatched,) = result.unmatched
    assert "Iraq" in unmatched and unmatched in capsys.readouterr().err
    content = result.file.read_bytes()
    assert "1 of the table's rows" in cli("review", "quiz", "--from", path, "--reviewer", "QA")
    assert result.file.read_bytes() == content


def test_newer_edition_is_matched_by_question_although_its_ids_moved(snapshot, tmp_path):
    path = tmp_path / "edition.csv"
    path.write_text(
        "Do not train on this file,,,,\n\nid,split,question,answer_0,answer_1\n"
        "q1,TEST,Who is the current prime minister of the UK?,Keir Starmer,Starmer\n"
        f"q0,TEST,{PEOPLE},India,\nq9,TEST,{PERU},Ciudad de los Reyes,Lima\nq3,TEST,{EU},It left in 2020.,\n"
    )
    (unmatched,) = regold.review("quiz", sheet=path).unmatched
    assert "row 7" in unmatched and "yes or no" in unmatched
    assert [get_verdict(question) for question in (UK, PEOPLE, PERU, RAYS)] == [
        ("changed", ["Keir Starmer", "Starmer"]),
        ("changed", ["India"]),
        ("confirmed", ["Lima"]),
        ("unverified", ["Röntgen"]),
    ]


@pytest.mark.parametrize("question", ["Who is the youngest prime minister of the UK?", UK.replace(" is ", " was ")])
def test_similar_question_is_suggested_and_not_applied(snapshot, question):
    rows = [{"question": question, "answer": "William Pitt"}, {"question": PERU, "answer": "Lima"}]
    (unmatched,) = regold.review("quiz", sheet=rows).unmatched
    assert f"give the id {load_row(UK).id}" in unmatched and load_row(UK).review is None


def test_table_in_memory_keeps_its_types(snapshot):
    regold.review("quiz", sheet=pd.DataFrame({"question": [EU, PERU, UK], "answer": [False, 1987, None]}))
    assert (get_verdict(EU), get_verdict(PERU)) == (("changed", ["no"]), ("changed", ["1987"]))
    assert load_row(UK).review is None


def test_repeated_question_needs_its_passage(tmp_path):
    rows = [{"question": "Who leads it?", "passage": passage, "answer": "Ann"} for passage in ("Elm", "Oak")]
    save_test_snapshot(write_benchmark(tmp_path, rows), "2025-01-01")
    with pytest.raises(InputError, match="matches several rows; give an id"):
        regold.review("quiz", sheet=[{"question": "Who leads it?", "answer": "Bo"}])
    snapshot = regold.review("quiz", sheet=[rows[1] | {"answer": "Bo"}]).snapshot
    assert [row.answers for row in snapshot.rows()] == [["Ann"], ["Bo"]]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([{"question": UK, "answer": "Ann"}, {"id": "q0", "answer": "Bo"}], "row 2 contradicts .*row 1"),
        ([{"question": PERU, "answer": "Cusco"}, {"question": UK, "decision": "maybe"}], "row 2: the decision 'maybe'"),
        ([{"question": UK, "decision": "accept"}], "row 1: no answer was proposed"),
        ([{"question": "Who wrote Emma?", "answer": "Austen"}], "no row applies to quiz@"),
        ([{"question": UK}], "needs a `question` or `id` column, and an `answer` or `decision` column"),
        ([{"question": UK, "answer": ""}], "no decision or answer is filled in"),
    ],
)
def test_invalid_table_records_nothing(snapshot, rows, expected):
    with pytest.raises(InputError, match=expected):
        regold.review("quiz", sheet=rows)
    assert not Store().get_reviews_path("quiz").exists()
