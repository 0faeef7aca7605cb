from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from regold.errors import InputError, RunStoppedError, ServiceError
from regold.network import http
from regold.network.http import Credential, RateLimiter, Service
from regold.network.usage import UsageTracker
from support.programs import find_free_url
from support.server import Reply, Server

KEY = "key-that-must-stay-secret"
TRANSIENT_FAULTS = {
    "429": Reply("Too many requests", 429),
    "500": Reply("<html>Oops</html>", 500),
    "503": Reply({"error": "busy"}, 503, {"Retry-After": "0"}),
    "cut-off body": Reply({"value": "half of this"}, truncated=True),
    "cut-off JSON": Reply('{"value": '),
}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(http, "BACKOFF_SECONDS", 0)
    monkeypatch.setenv("TEST_KEY", KEY)
    with Server(lambda request: {"value": 7}) as server:
        yield server


def create_client(url, rate_limiter=None, **options):
    service = Service("test", url, rate_limiter or RateLimiter(UsageTracker()), **options)
    return lambda _=None: service.send_request(lambda reply: reply["value"])


@pytest.mark.parametrize("fault", TRANSIENT_FAULTS.values(), ids=TRANSIENT_FAULTS)
def test_a_transient_fault_is_retried_and_a_persistent_one_fails(server, fault):
    server.queue_faults(fault, fault)
    assert create_client(server.url)() == 7
    server.fault = lambda request: fault
    with pytest.raises(ServiceError, match=f"test at {server.url}"):
        create_client(server.url)()
    assert len(server.requests) == 3 + http.MAX_ATTEMPTS


def test_a_timeout_is_retried_and_then_named(server, monkeypatch):
    monkeypatch.setattr(http, "TIMEOUT_SECONDS", 0.1)
    server.latency = 2
    with pytest.raises(ServiceError, match="Timeout"):
        create_client(server.url)()
    assert len(server.requests) > 1


@pytest.mark.parametrize("fault", [Reply("Forbidden", 403), Reply({}, 400), Reply({"other": 1}), Reply([])])
def test_a_client_error_or_a_malformed_response_is_not_retried(server, fault):
    server.queue_faults(fault)
    with pytest.raises(ServiceError):
        create_client(server.url)()
    assert len(server.requests) == 1


@pytest.mark.parametrize("header", [{"Retry-After": "0.3"}, {"X-RateLimit-Reset": "0.3, 86400"}])
def test_retry_after_is_respected(server, header):
    server.queue_faults(Reply("Slow down", 429, header))
    create_client(server.url)()
    assert server.requests[1].arrived - server.requests[0].arrived >= 0.3


def test_a_retry_after_of_hours_aborts_the_run(server):
    server.queue_faults(Reply("Slow down", 429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}))
    send_request = create_client(server.url)
    for _ in range(2):
        with pytest.raises(RunStoppedError, match="requests a delay"):
            send_request()
    assert len(server.requests) == 1


def test_threads_share_one_rate_limit(server):
    send_request = create_client(server.url, RateLimiter(UsageTracker(), per_minute=600, max_concurrency=1))
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(send_request, range(6)))
    assert server.max_concurrency == 1
    # Each request leaves after its predecessor arrived, and 0.1 s before its successor leaves.
    assert server.requests[-1].arrived - server.requests[0].arrived >= 0.4


def test_a_slow_request_is_followed_by_a_cooldown(server):
    server.queue_faults(Reply({"value": 7}, delay=1.05))
    send_request = create_client(server.url, RateLimiter(UsageTracker(), cooldown=0.3))
    send_request(), send_request()
    assert all(later.arrived - first.arrived >= 1.35 for first, later in pairwise(server.requests))


def test_an_unreachable_service_stops_the_run_with_its_cause(server):
    send_request = create_client(find_free_url())
    for _ in range(http.MAX_CONSECUTIVE_FAILURES - 1):
        with pytest.raises(ServiceError):
            send_request()
    with pytest.raises(RunStoppedError, match="refused"):
        send_request()


def test_minutes_of_failures_abort_the_run(server, monkeypatch):
    monkeypatch.setattr(http, "MAX_FAILURE_SECONDS", 0)
    server.fault = lambda request: Reply("", 502)
    send_request = create_client(server.url)
    with pytest.raises(ServiceError):
        send_request()
    with pytest.raises(RunStoppedError, match="HTTP 502"):
        send_request()


def test_a_bad_key_stops_the_run_and_is_not_repeated(server):
    server.queue_faults(Reply({"error": f"Incorrect API key provided: {KEY}"}, 401))
    send_request = create_client(server.url, credential=Credential("TEST_KEY", "X-Key"))
    for _ in range(2):
        with pytest.raises(RunStoppedError, match="Check the key in TEST_KEY") as stop:
            send_request()
        assert KEY not in str(stop.value)
    assert len(server.requests) == 1


def test_a_key_is_trimmed_and_an_invalid_one_is_not_shown(server, monkeypatch):
    monkeypatch.setenv("TEST_KEY", f" {KEY}\r\n")
    create_client(server.url, credential=Credential("TEST_KEY", "X-Key"))()
    assert server.requests[0].headers["X-Key"] == KEY
    monkeypatch.setenv("TEST_KEY", f"Bearer {KEY}")
    with pytest.raises(InputError, match="TEST_KEY contains whitespace") as error:
        create_client(server.url, credential=Credential("TEST_KEY", "X-Key"))
    assert KEY not in str(error.value)


def test_a_key_does_not_follow_a_redirect(server):
    with Server(lambda request: {"value": 8}) as other_server:
        server.queue_faults(Reply("", 307, {"Location": other_server.url}))
        with pytest.raises(ServiceError, match="HTTP 307"):
            create_client(server.url, credential=Credential("TEST_KEY", "X-Key"))()
        assert not other_server.requests


def test_an_error_is_one_line_without_control_characters(server):
    server.queue_faults(Reply("bad\n\x1b[2Jrequest", 400))
    with pytest.raises(ServiceError) as failure:
        create_client(server.url)()
    assert str(failure.value).isprintable()
