"""Small multilayer perceptrons over named features."""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from regold.inference.engine import FloatArray

_load_weights = cache(load_file)


def compute_logits(weights_path: Path, name: str, features: FloatArray) -> FloatArray:
    """One log-odds for each row of `features`, from the network `name` in the file: linear plus one hidden layer."""
    weights = _load_weights(weights_path)
    hidden = np.maximum(features @ weights[f"{name}.hidden"] + weights[f"{name}.hidden_bias"], 0)
    logits: FloatArray = features @ weights[f"{name}.linear"] + hidden @ weights[f"{name}.output"]
    return logits + weights[f"{name}.bias"]  # type: ignore[no-any-return]
