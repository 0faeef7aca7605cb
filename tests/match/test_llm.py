from datetime import date

import pytest

from regold.match.judge import Judgement, Pair
from regold.match.llm import LlmJudge
from regold.network.chat import Chat
from support.chat import get_request_data, start_chat_server


class UndecidedJudge:
    """Of all but identical answers."""

    def judge(self, pairs):
        return [Judgement("same" if pair.answer in pair.gold else "undecided", "first", 1.0) for pair in pairs]


def get_verdicts(server, *answers, today=date(2024, 1, 1)):
    pairs = [Pair("Who wrote it?", ("Mark Twain",), answer) for answer in answers]
    return [
        judgement.verdict for judgement in LlmJudge(Chat("model", server.url), UndecidedJudge(), today).judge(pairs)
    ]


def judge_by_surname(pairs):
    same = {pair["number"]: "Clemens" in pair["answer"] for pair in pairs}
    return {"verdicts": [{"number": number, "verdict": "same" if same[number] else "different"} for number in same]}


def test_only_unsure_pairs_are_asked_about_and_only_once():
    answers = ("Mark Twain", "Samuel Clemens", "Bret Harte", "Samuel Clemens")
    with start_chat_server(VerdictList=judge_by_surname) as server:
        for today in (date(2024, 1, 1), date(2025, 1, 1)):
            assert get_verdicts(server, *answers, today=today) == ["same", "same", "different", "same"]
    (request,) = server.requests
    assert [pair["answer"] for pair in get_request_data(request)] == ["Samuel Clemens", "Bret Harte"]


@pytest.mark.parametrize(
    "reply",
    [
        "???",
        {"verdicts": [{"number": 1, "verdict": "INCORRECT"}]},
        {"verdicts": [{"number": 2, "verdict": "same"}]},
        {"verdicts": [{"number": 1, "verdict": "same"}, {"number": 1, "verdict": "different"}]},
    ],
)
def test_an_unreadable_reply_is_undecided(reply):
    with start_chat_server(VerdictList=lambda pairs: reply) as server:
        assert get_verdicts(server, "Samuel Clemens") == ["undecided"]
