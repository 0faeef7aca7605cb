"""BERT and RoBERTa encoders in int8, with a low-rank adapter."""

import shutil
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import ctranslate2
import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from regold.inference.engine import FloatArray, get_engine_options, to_array
from regold.inference.hub import get_converted_model
from regold.inference.models import TunedModel
lazy from regold.inference.conversion import convert_encoder

_load_lock = threading.Lock()


class Encoder:
    """Thread-safe. Each call keeps one core busy."""

    def __init__(self, model: TunedModel) -> None:
        def convert_model(source: Path, target: Path) -> None:
            convert_encoder(source, target, model.adapter_path)
            shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")

        directory = get_converted_model(model.base, convert_model, model.adapter_id)
        tokenizer = Tokenizer.from_file(directory / "tokenizer.json")
        tokenizer.padding = tokenizer.truncation = None
        self.tokenizer = tokenizer.compile()
        self._head_weights: dict[str, FloatArray] = load_file(directory / "head.safetensors")
        self._engine = ctranslate2.Encoder(str(directory), **get_engine_options())

    def compute_states(self, token_ids: Sequence[list[int]], type_ids: Sequence[list[int]] = ()) -> FloatArray:
        """The last hidden states as [text, token, width], padded to the longest text."""
        type_ids = type_ids or [[0] * len(ids) for ids in token_ids]
        return to_array(self._engine.forward_batch(token_ids, token_type_ids=type_ids).last_hidden_state)

    def apply_linear(self, name: str, inputs: FloatArray) -> FloatArray:
        """Apply a layer outside the encoder stack, such as `pooler.dense` or `classifier`."""
        return np.asarray(inputs @ self._head_weights[f"{name}.weight"].T + self._head_weights[f"{name}.bias"])


_create_encoder = cache(Encoder)


def load_encoder(model: TunedModel) -> Encoder:
    """Each model loads once per process."""
    with _load_lock:
        return _create_encoder(model)
