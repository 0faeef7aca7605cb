from dataclasses import replace

import ctranslate2
import pytest

from regold.errors import RegoldError
from regold.inference import engine
from regold.inference.encoder import Encoder
from regold.inference.models import RERANKER, HubModel


def test_a_model_that_cannot_be_downloaded_is_named(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(RegoldError, match="cannot download the model example/none"):
        Encoder(replace(RERANKER, base=HubModel("example/none", "0" * 40)))


@pytest.mark.parametrize("file_name", ["tokenizer.json", "model.bin"])
def test_a_corrupt_converted_model_is_rebuilt(tmp_path, monkeypatch, file_name):
    monkeypatch.setenv("REGOLD_MODELS", str(tmp_path))
    expected = Encoder(RERANKER).compute_states([[101, 2040, 102]])
    [path] = tmp_path.glob(f"*/{file_name}")
    path.write_bytes(path.read_bytes()[:1000])
    assert (Encoder(RERANKER).compute_states([[101, 2040, 102]]) == expected).all()


def test_a_gpu_without_cublas_is_not_selected(monkeypatch):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(engine, "_CUBLAS_LIBRARY", "libcublas-absent.so")
    assert engine.select_device.__wrapped__() == "cpu"
