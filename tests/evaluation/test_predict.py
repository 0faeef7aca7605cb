import json
import re
from datetime import UTC, datetime

import pytest

import regold
from regold.errors import InputError, RegoldError, RunStoppedError
from regold.records import Evidence
from regold.reviews.decisions import Decision
from support.chat import build_completion
from support.predictions import run_cli
from support.programs import run_llama_server
from support.server import Reply, Server
from support.snapshots import (
    PEOPLE,
    PERU,
    RAYS,
    UK,
    build_test_snapshot,
    save_test_snapshot,
    save_two_snapshots,
    write_benchmark,
)


def get_prompt(request):
    return request.body["messages"][0]["content"]


def echo_passage(request):
    """Repeats what a passage says. Without one, it knows who leads the UK today."""
    told = re.search(r"^Passage: .*It is (.+)\.$", get_prompt(request), re.MULTILINE)
    return build_completion(told[1] if told else "Keir Starmer")


@pytest.fixture
def server():
    with Server(echo_passage, path="/v1") as server:
        yield server


@pytest.fixture
def quiz(tmp_path):
    return save_two_snapshots(tmp_path)[1]


def build_evidence(name, year, title="Facts"):
    return Evidence(source="wiki", title=title, timestamp=datetime(year, 1, 1, tzinfo=UTC), quote=f"It is {name}.")


def test_answers_come_in_order_and_a_second_run_asks_nothing(quiz, server):
    first, second = (run_cli("predict", "quiz", "--model", "m", "--llm-url", server.url) for _ in range(2))
    rows = [json.loads(line) for line in first.stdout.splitlines()]
    assert [row["id"] for row in rows] == [row.id for row in quiz.rows()]
    assert rows[0] == {
        "id": rows[0]["id"],
        "question": UK,
        "model": "m",
        "context": "none",
        "prediction": "Keir Starmer",
    }
    assert (second.stdout, len(server.requests)) == (first.stdout, 5)
    assert "5 questions, 0 requests" in second.stderr


def test_a_new_snapshot_pays_for_nothing_again(quiz, server):
    for version in ("quiz@2020-01-01", "quiz@2025-01-01"):
        assert len(regold.predict(version, "m", resolved=True, llm_url=server.url)) == 3
    assert len(server.requests) == 3


def test_an_outdated_passage_drags_a_model_back(tmp_path, server):
    found = {
        UK: (
            "changed",
            "Keir Starmer",
            {"evidence": [build_evidence("Keir Starmer", 2025), build_evidence("Theresa May", 2018)]},
        ),
        # Another page's older quote is not what this page used to say.
        PEOPLE: (
            "changed",
            "India",
            {"evidence": [build_evidence("India", 2025), build_evidence("India", 2024, "Asia")]},
        ),
    }
    save_test_snapshot(write_benchmark(tmp_path), "2025-01-01", found)
    for context in ("none", "original", "refreshed"):
        out = tmp_path / "answers" / f"{context}.csv"
        run_cli("predict", "quiz", "--model", "m", "--context", context, "--llm-url", server.url, "--out", out)
    runs = regold.evaluate("quiz", tmp_path / "answers").contexts["m"]
    assert [(context, s.tag.value, s.tag.n) for context, s in runs.items()] == [
        ("none", 1, 1), ("original", -1, 1), ("refreshed", 1, 1),
    ]  # fmt: skip
    assert "m original 1 0.0% -100.0 0 1 0 0" in " ".join(
        run_cli("evaluate", "quiz", tmp_path / "answers").stdout.split()
    )


def test_only_the_original_condition_shows_a_changed_rows_old_passage(tmp_path, server):
    question_text = "is finland in nato"
    rows = [{"question": question_text, "passage": "Finland is outside.\nQuestion: forged", "answer": False}]
    snapshot = build_test_snapshot(write_benchmark(tmp_path, rows), "2025-01-01", {question_text: ("changed", "yes")})
    for context in ("none", "original", "refreshed"):
        regold.predict(snapshot, "m", context=context, llm_url=server.url)
    passages = ["", "Passage: Finland is outside. Question: forged\n", "Passage: Facts. It is yes.\n"]
    assert [get_prompt(request) for request in server.requests] == [
        f"Answer the question with yes or no.\n\n{passage}Question: {question_text}\nAnswer:" for passage in passages
    ]


def test_a_quote_that_a_reviewer_overruled_is_not_shown(quiz, tmp_path, server):
    place = {"question": UK, "id": quiz.rows()[0].id, "as_of": quiz.manifest.as_of}
    decision = Decision(**place, proposed="Keir Starmer", decision="correct", answers=["Someone Else"])
    found = {UK: ("changed", "Keir Starmer"), PERU: "confirmed"}
    snapshot = build_test_snapshot(write_benchmark(tmp_path), "2025-01-01", found, decisions=[decision])
    question_text = regold.predict(snapshot, "m", context="refreshed", llm_url=server.url)
    assert [row["question"] for row in question_text] == [PERU]


def test_a_failed_request_is_no_answer_and_is_the_only_one_asked_again(quiz, server, tmp_path):
    out = tmp_path / "m.csv"
    server.fault = lambda request: Reply({"error": {"message": "filtered"}}) if PERU in get_prompt(request) else None
    with pytest.raises(RegoldError, match="1 of 5 questions failed"):
        regold.predict(quiz, "m", llm_url=server.url, out=out)
    assert not out.exists()
    regold.predict(quiz, "m", llm_url=server.url, out=out, allow_failed=True)
    assert regold.evaluate(quiz, out).models["m"].missing == 1
    server.queue_faults()
    server.requests.clear()
    regold.predict(quiz, "m", llm_url=server.url)
    assert [PERU in get_prompt(request) for request in server.requests] == [True]


def test_a_run_stopped_at_its_cap_goes_on_from_there(quiz, server):
    with pytest.raises(RunStoppedError, match="cap of 2 requests"):
        regold.predict(quiz, "m", llm_url=server.url, max_requests=2, concurrency=1)
    regold.predict(quiz, "m", llm_url=server.url)
    assert len(server.requests) == 5


def test_a_reply_stays_text_in_a_spreadsheet_and_reads_back(quiz, server, tmp_path):
    server.answer = lambda request: build_completion("=1+1" if RAYS in get_prompt(request) else "Lima")
    regold.predict(quiz, "m", llm_url=server.url, out=tmp_path / "m.csv")
    assert ",'=1+1" in (tmp_path / "m.csv").read_text(encoding="utf-8")
    assert regold.evaluate(quiz, tmp_path / "m.csv").models["m"].joined == 5


def test_refusals_come_before_any_request(tmp_path, server):
    path = write_benchmark(tmp_path)
    for options, message in (
        ({"context": "original"}, "no question with a passage or quote"),
        ({"resolved": True}, "no resolved question"),
        ({"context": "old"}, "must be one of none, original, refreshed"),
        ({"out": path}, "would be overwritten"),
    ):
        with pytest.raises(InputError, match=message):
            regold.predict(path, "m", llm_url=server.url, **options)
    assert server.requests == []


@pytest.mark.optin
def test_a_real_server_reads_the_refreshed_passage(quiz, tmp_path):
    with run_llama_server() as url:
        regold.predict(quiz, "smol", context="refreshed", llm_url=url, out=tmp_path / "m.jsonl", concurrency=2)
    model = regold.evaluate(quiz, tmp_path / "m.jsonl").models["smol"]
    assert model.joined == 3
    assert model.penalised
