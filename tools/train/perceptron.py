"""Fit the small networks that regold.inference.perceptron runs."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from regold.inference.engine import FloatArray


def fit_perceptron(
    name: str, features: FloatArray, labels: np.ndarray, *, penalty: float, linear_share: float, network_count: int
) -> dict[str, FloatArray]:
    """The mean log-odds of a logistic regression and several networks, as one network over the raw features."""
    mean, scale = features.mean(axis=0), np.maximum(features.std(axis=0), 0.2)
    inputs = (features - mean) / scale
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        linear = LogisticRegression(C=0.1, max_iter=500).fit(inputs, labels)
        networks = [
            MLPClassifier((32,), alpha=penalty, max_iter=50, learning_rate_init=0.003, random_state=seed).fit(
                inputs, labels
            )
            for seed in range(network_count)
        ]
    share = (1 - linear_share) / network_count
    hidden = np.hstack([network.coefs_[0] for network in networks]) / scale[:, None]
    linear_weights = linear_share * linear.coef_[0] / scale
    output_bias = share * sum(network.intercepts_[1] for network in networks)
    weights = {
        "hidden": hidden,
        "hidden_bias": np.concatenate([network.intercepts_[0] for network in networks]) - mean @ hidden,
        "output": share * np.concatenate([network.coefs_[1][:, 0] for network in networks]),
        "linear": linear_weights,
        "bias": linear_share * linear.intercept_ - mean @ linear_weights + output_bias,
    }
    return {f"{name}.{part}": np.ascontiguousarray(values, np.float32) for part, values in weights.items()}
