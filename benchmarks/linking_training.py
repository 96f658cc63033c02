"""Gradient descent for the linking networks, in numpy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from hrmatch.taxonomy.semantic_network import Network

_BATCH = 128


class Examples(NamedTuple):
    """Shortlists: the first axis is the text and the second the candidate."""

    features: np.ndarray
    right: np.ndarray
    judged: np.ndarray  # False where the set's labels cannot say whether the candidate is right
    chance: np.ndarray  # by text: its share of the batches
    calibrates: np.ndarray  # by text: the weight of each link's own log loss, beside that of the order
    any_will_do: np.ndarray  # by text: one of the right candidates is enough


class Adam:
    """Kingma and Ba's optimiser, with a rate that falls to zero."""

    def __init__(self, parameters: Sequence[np.ndarray], rate: float, steps: int) -> None:
        self._state = [(values, np.zeros_like(values), np.zeros_like(values)) for values in parameters]
        self._first_rate, self._steps, self._done = rate, steps, 0

    @property
    def rate(self) -> float:
        return self._first_rate * (1 - self._done / self._steps)

    def step(self, gradients: Sequence[np.ndarray]) -> None:
        self._done += 1
        for (values, mean, square), gradient in zip(self._state, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            spread = np.sqrt(square / (1 - 0.99**self._done)) + 1e-8
            values -= self.rate * mean / (1 - 0.9**self._done) / spread


def train(
    sets: Sequence[Examples], members: int = 4, units: int = 24, steps: int = 1000, decay: float = 0.01
) -> Network:
    """The mean of several networks' log odds, as one network that reads unscaled features."""
    examples = Examples(*map(np.concatenate, zip(*sets, strict=True)))
    centre, spread = examples.features.mean(axis=(0, 1)), examples.features.std(axis=(0, 1)) + 0.01
    scaled = examples._replace(features=(examples.features - centre) / spread)
    trained = [_descend(scaled, units, steps, decay, seed) for seed in range(members)]
    hidden, bias, output, output_bias = (np.concatenate(parts, axis=-1) for parts in zip(*trained, strict=True))
    return Network(hidden / spread[:, None], bias - centre / spread @ hidden, output / members, output_bias.mean())


def anchored(network: Network, sets: Sequence[Examples], column: int, weight: float) -> Network:
    """`network` plus a multiple of one feature, which must exceed -2, calibrated afresh."""
    examples = Examples(*map(np.concatenate, zip(*sets, strict=True)))
    hidden = np.column_stack([network.hidden, np.eye(len(network.hidden))[column]])
    bias, output = np.append(network.hidden_bias, 2), np.append(network.output, weight)
    log_odds = np.maximum(examples.features @ hidden + bias, 0) @ output
    weights = examples.judged * (examples.chance * examples.calibrates)[:, None]
    line = LogisticRegression(C=1e4, tol=1e-8).fit(
        log_odds.reshape(-1, 1) - log_odds.mean(), examples.right.ravel(), weights.ravel()
    )
    slope = line.coef_[0, 0]
    return Network(hidden, bias, slope * output, line.intercept_[0] - slope * log_odds.mean())


def _descend(examples: Examples, units: int, steps: int, decay: float, seed: int) -> list[np.ndarray]:
    random, width = np.random.default_rng(seed), examples.features.shape[2]
    start = (random.normal(0, 0.5 / width**0.5, (width, units)), np.zeros(units), random.normal(0, 0.2, units), [-3])
    hidden, bias, output, output_bias = parameters = [np.array(values, np.float32) for values in start]
    optimiser = Adam(parameters, 0.01, steps)
    for batch in random.choice(len(examples.chance), (steps, _BATCH), p=examples.chance / examples.chance.sum()):
        features = examples.features[batch].reshape(-1, width)
        active = np.maximum(features @ hidden + bias, 0)
        error = _error((active @ output + output_bias).reshape(_BATCH, -1), examples, batch).ravel() / _BATCH
        back = np.outer(error, output) * (active > 0)
        optimiser.step(
            [features.T @ back + decay * hidden, back.sum(axis=0), active.T @ error + decay * output, error.sum()]
        )
    return parameters


def _error(log_odds: np.ndarray, examples: Examples, batch: np.ndarray) -> np.ndarray:
    """The gradient of a softmax loss over each shortlist, plus that of each link's log loss."""
    right, judged = examples.right[batch], examples.judged[batch]
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True)) * judged
    wanted = np.where(examples.any_will_do[batch, None], odds, 1) * right
    order = _shares(odds) * right.any(axis=1, keepdims=True) - _shares(wanted)
    return (order + examples.calibrates[batch, None] * (expit(log_odds) - right) * judged).astype(np.float32)


def _shares(rows: np.ndarray) -> np.ndarray:
    return rows / (rows.sum(axis=1, keepdims=True) + 1e-30)
