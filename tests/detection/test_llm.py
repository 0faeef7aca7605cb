from datetime import date

import pytest

from regold.detection.llm import LlmDetector
from regold.network.chat import Chat
from support.chat import start_chat_server


@pytest.mark.parametrize(
    ("votes", "decision"),
    [
        ([True, True], True),
        ([False, False], False),
        ([True, False, False], False),
        ([False, True, True], True),
        ([None, False, None], False),
        ([None, None, None], True),
    ],
)
def test_the_majority_of_three_decides_and_a_new_date_does_not_vote_again(votes, decision):
    waiting = ["???" if vote is None else {"reason": "", "time_sensitive": vote} for vote in votes]
    with start_chat_server(Vote=lambda data: waiting.pop(0)) as server:
        # An invalid vote is not cached, so a second run would ask for it again.
        for today in (date(2024, 1, 1), date(2025, 1, 1))[: 1 if None in votes else 2]:
            assert LlmDetector(Chat("model", server.url), today, 4).detect(["Who runs Acme?"]) == [decision]
    assert len(server.requests) == len(votes)
    assert all("n" not in request.body and request.body["temperature"] == 1 for request in server.requests)
