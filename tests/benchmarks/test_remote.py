"""The real clients, against mock servers on loopback."""

import io
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from huggingface_hub import constants

from regold.benchmarks.load import load_benchmark
from regold.benchmarks.presets import load_presets
from regold.errors import InputError, RegoldError
from support.hub import Repo, run_mock_hub
from support.server import Reply, Server


def build_parquet(*answers):
    pq.write_table(pa.table({"question": ["is it so"], "passage": ["It is."], "answer": answers}), file := io.BytesIO())
    return file.getvalue()


@pytest.fixture
def boolq(tmp_path):
    with run_mock_hub(tmp_path) as hub:
        repo = hub.repos["google/boolq"] = Repo(private=False)
        files = {"data/train-00000-of-00001.parquet": False, "data/validation-00000-of-00001.parquet": True}
        repo.create_commit({name: build_parquet(answer) for name, answer in files.items()})
        yield repo


def test_preset_loads_split_and_records_commit(boolq, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    benchmark = load_benchmark("BoolQ")
    (question,) = benchmark.questions
    assert (question.answers, question.passage, question.gold_date) == (["yes"], "It is.", date(2018, 6, 1))
    assert (benchmark.info.name, benchmark.info.source) == ("boolq", f"google/boolq/validation@{boolq.head}")


def test_split_is_part_of_name(boolq):
    benchmark = load_benchmark("google/boolq", split="train")
    assert (benchmark.info.name, benchmark.questions[0].answers) == ("boolq-train", ["no"])
    with pytest.raises(InputError, match="has the splits train, validation; name one with --split"):
        load_benchmark("google/boolq", split="test")


def test_missing_revision_is_not_served_from_cache(boolq):
    load_benchmark("google/boolq")
    with pytest.raises(RegoldError, match="did not load as a Hub dataset"):
        load_benchmark("google/boolq", revision="v2")


def test_preset_download_is_cached_and_failure_is_not(monkeypatch):
    rows = {"example": [{"question": "Who?", "answer": ["Ann"], "answerable": True}]}
    with Server(lambda request: rows) as host:
        local = load_presets()["selfaware"].model_copy(update={"source": f"{host.url}/SelfAware.json"})
        monkeypatch.setitem(load_presets(), "selfaware", local)
        for reply in (Reply("Gone", 404), Reply("<p>Sign in", headers={"Content-Type": "text/html"})):
            host.queue_faults(reply)
            with pytest.raises(RegoldError, match="fetch the file yourself"):
                load_benchmark("selfaware")
        assert [load_benchmark("selfaware").questions[0].answers for _ in range(2)] == [["Ann"], ["Ann"]]
        assert len(host.requests) == 3
