"""A mock OpenAI-compatible server, built from the documented responses."""

import json
import re

from support.server import Reply, Server

_CHIEF = re.compile(r"(?:people: |officer:? (?:is )?|CEO of [\w ]+ is )([A-Z]\w+ [A-Z]\w+)")


def build_completion(content, finish_reason="stop"):
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    return {
        "object": "chat.completion",
        "choices": [{"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": text}}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


def get_schema_name(request):
    """The name of the schema that a request binds its reply to."""
    return request.body["response_format"]["json_schema"]["name"]


def get_request_data(request):
    return json.loads(request.body["messages"][-1]["content"])


def _verify_context(data):
    reply = {"reasoning": "", "change_passage_id": None, "probability": 0.95}
    for passage in data["passages"]:
        if passage["state"] != "old" and (hit := _CHIEF.search(passage["text"])):
            relation = "same" if hit[1] in data["gold"] else "superseded"
            return reply | {"answer": hit[1], "passage_id": passage["id"], "relation": relation}
    return reply | {"answer": None, "passage_id": None, "relation": "no_evidence"}


ROLES = {
    "Verdict": _verify_context,
    "Vote": lambda data: {"reason": "Posts change hands.", "time_sensitive": "CEO" in data["question"]},
    "Plan": lambda data: {"searches": [] if "searched" in data else [data["question"]]},
    "VerdictList": lambda pairs: {"verdicts": [{"number": pair["number"], "verdict": "different"} for pair in pairs]},
}
"""The default handler for each schema name. They answer questions about CEOs, and trust any passage."""


def start_chat_server(**roles):
    """Each keyword is a schema name, with a function from the request's data to the response's content."""

    def handle_request(request):
        if (request.method, request.path) != ("POST", "/v1/chat/completions"):
            return Reply({"error": {"message": "Unknown request URL", "type": "invalid_request_error"}}, 404)
        return build_completion((ROLES | roles)[get_schema_name(request)](get_request_data(request)))

    return Server(handle_request, path="/v1")


def read_batch_input(directory):
    return [json.loads(line) for line in (directory / "input.jsonl").read_text().splitlines()]


def build_batch_line(request, body, status=200):
    response = {"status_code": status, "request_id": "req_1", "body": body}
    return {"id": "batch_req_1", "custom_id": request["custom_id"], "response": response, "error": None}


def write_batch_output(directory, lines):
    (directory / "output.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
