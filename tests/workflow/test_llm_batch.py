"""`refresh --llm-batch`, answered by posting each line of the input file to the mock chat server."""

import httpx2

from regold.snapshots.store import Store
from support.chat import build_batch_line, read_batch_input, start_chat_server, write_batch_output
from support.companies import COMPANIES, start_wiki_proxy
from support.live import build_arguments, get_expected_outcomes, get_outcomes, get_questions
from support.predictions import run_cli


def run_batch(directory, server):
    base_url = server.url.removesuffix("/v1")
    lines = [
        build_batch_line(request, httpx2.post(base_url + request["url"], json=request["body"]).json())
        for request in read_batch_input(directory)
    ]
    write_batch_output(directory, lines)
    return len(lines)


def test_the_same_command_continues_until_the_snapshot_is_written(tmp_path):
    companies, directory, request_counts = COMPANIES[:4], tmp_path / "batch", []
    with start_wiki_proxy() as wiki, start_chat_server() as chat:
        options = ["--wiki", wiki.url, "--llm", "m", "--llm-url", chat.url, "--llm-batch", directory]
        roles = ["--llm-role", "detector", "--llm-role", "reader"]
        command = build_arguments(tmp_path, get_questions(companies), *options, *roles)
        while (result := run_cli(*command)).exit_code == 75:
            assert f"{directory}/output.jsonl" in result.stderr and "Error" not in result.stderr
            assert not Store().list_names() and len(request_counts) < 8
            request_counts.append(run_batch(directory, chat))
    assert result.exit_code == 0 and request_counts[0] >= len(companies)
    assert len(chat.requests) == sum(request_counts)
    assert get_outcomes(Store().load_snapshot("companies")) == get_expected_outcomes(companies)
