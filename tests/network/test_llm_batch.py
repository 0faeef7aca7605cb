import json
from datetime import UTC, date, datetime

import pytest

from regold.errors import BatchPendingError, InputError, RunStoppedError, ServiceError
from regold.network import llm_batch
from regold.network.chat import MAX_BATCH_FAILURES, Chat
from regold.network.concurrency import map_concurrently
from regold.network.http import RateLimiter
from regold.network.llm_batch import LlmBatch, collect_requests, get_default_date
from regold.network.usage import UsageTracker
from regold.records import Record
from support.chat import build_batch_line, build_completion, read_batch_input, write_batch_output
from support.programs import find_free_url

DAY = date(2024, 1, 1)
URL = find_free_url()


class Double(Record):
    value: int


def run_step(directory, numbers=(1, 2, 3), depth=1, **caps):
    """Double each number `depth` times, with one dependent request per doubling."""
    usage, batch = UsageTracker(**caps), LlmBatch(directory)
    chat = Chat("model", URL, rate_limiter=RateLimiter(usage), batch=batch)

    def double_number(number):
        for _ in range(depth):
            reply = chat.complete_structured(Double, "Double it.", number)
            number = reply and reply.value
        return number

    with collect_requests(batch, DAY, usage):
        return map_concurrently(double_number, numbers, "Doubling", 2, usage)


def expect_pending(directory, **options):
    with pytest.raises(BatchPendingError, match=r"output\.jsonl, and run this command again") as pending:
        run_step(directory, **options)
    return read_batch_input(directory), str(pending.value)


def answer_request(request):
    return build_batch_line(request, build_completion({"value": 2 * int(request["body"]["messages"][-1]["content"])}))


def test_dependent_requests_take_one_round_each_and_earlier_outputs_are_kept(tmp_path, monkeypatch):
    for round_number in range(3):
        monkeypatch.setenv("REGOLD_CACHE", str(tmp_path / f"cache-{round_number}"))
        requests, _ = expect_pending(tmp_path, numbers=(1, 3, 3), depth=3)
        assert [(request["method"], request["url"]) for request in requests] == [("POST", "/v1/chat/completions")] * 2
        write_batch_output(tmp_path, map(answer_request, reversed(requests)))
    assert run_step(tmp_path, numbers=(1, 3, 3), depth=3) == [8, 24, 24]
    assert not (tmp_path / "input.jsonl").exists()


def test_a_rerun_without_output_writes_the_same_input(tmp_path):
    assert expect_pending(tmp_path) == expect_pending(tmp_path)


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda request: {}, id="missing"),
        pytest.param(lambda request: build_batch_line(request, build_completion({"value": 0}, "length")), id="cut off"),
        pytest.param(lambda request: build_batch_line(request, build_completion(None)), id="empty"),
        pytest.param(lambda request: build_batch_line(request, build_completion("???")), id="invalid"),
        pytest.param(lambda request: build_batch_line(request, {"choices": []}), id="malformed"),
        pytest.param(lambda request: build_batch_line(request, {"error": {"message": "No"}}, 500), id="status 500"),
        pytest.param(lambda request: request | {"response": None, "error": {"code": "batch_expired"}}, id="expired"),
    ],
)
def test_only_a_failed_line_is_requested_again(tmp_path, spoil):
    (failed, *others), _ = expect_pending(tmp_path)
    write_batch_output(tmp_path, [spoil(failed), *map(answer_request, others)])
    assert expect_pending(tmp_path)[0] == [failed]
    write_batch_output(tmp_path, [answer_request(failed)])
    assert run_step(tmp_path) == [2, 4, 6]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_output_is_read_under_any_name_and_up_to_a_truncated_line(tmp_path, encoding):
    requests, _ = expect_pending(tmp_path)
    text = "\r\n\r\n".join(json.dumps(answer_request(request)) for request in requests)
    (tmp_path / "batch_abc_output.jsonl").write_bytes(text[:-20].encode(encoding))
    assert expect_pending(tmp_path)[0] == requests[-1:]


def test_a_rejected_default_field_is_omitted_from_the_next_round(tmp_path):
    requests, _ = expect_pending(tmp_path)
    error = {"error": {"message": "Unsupported value: 'temperature' does not support 0 with this model."}}
    write_batch_output(tmp_path, [build_batch_line(request, error, 400) for request in requests])
    repeated, message = expect_pending(tmp_path)
    assert "temperature" in requests[0]["body"] and "temperature" not in repeated[0]["body"]
    assert "Unsupported value" in message


def test_a_request_that_keeps_failing_becomes_a_service_error(tmp_path):
    for _ in range(MAX_BATCH_FAILURES):
        (request,), _ = expect_pending(tmp_path, numbers=[1])
        write_batch_output(tmp_path, [build_batch_line(request, build_completion(None, "content_filter"))])
    with pytest.raises(ServiceError, match="failed 3 times: the server refused"):
        run_step(tmp_path, numbers=[1])


def test_requests_over_a_limit_or_a_cap_wait_for_a_later_round(tmp_path, monkeypatch):
    assert len(expect_pending(tmp_path, max_requests=2)[0]) == 2
    assert len(expect_pending(tmp_path, max_tokens=20_000)[0]) == 1
    with pytest.raises(RunStoppedError, match="--max-tokens"):
        run_step(tmp_path, max_tokens=100)
    monkeypatch.setattr(llm_batch, "MAX_REQUEST_COUNT", 1)
    requests, message = expect_pending(tmp_path)
    assert len(requests) == 1 and "2 more follow" in message


def test_the_default_date_is_that_of_the_pending_batch(tmp_path):
    requests, _ = expect_pending(tmp_path)
    assert run_step(tmp_path, numbers=[]) == []
    assert get_default_date(tmp_path) == DAY
    write_batch_output(tmp_path, map(answer_request, requests))
    run_step(tmp_path)
    assert get_default_date(tmp_path) == get_default_date(None) == datetime.now(UTC).date()


def test_a_foreign_input_file_is_not_overwritten(tmp_path):
    (tmp_path / "input.jsonl").write_text('{"question": "Mine?"}\n')
    with pytest.raises(InputError, match="would be overwritten"):
        run_step(tmp_path)
