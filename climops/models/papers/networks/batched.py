"""Many small, independent networks trained in one graph: every weight has a leading axis of networks.

The loss is the sum of the networks' own, and Adam works weight by weight, so none can affect another.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any, Protocol

import numpy as np

from climops.models.papers.networks import trainer
from climops.models.papers.networks.trainer import Weights

WEIGHTS_PER_GRAPH = 4 * 10**6


class Architecture(Protocol):
    def initial(self, rng: np.random.Generator, inputs: int) -> dict[str, np.ndarray]: ...

    def forward(self, weights: Weights, x: Any) -> Any:
        """`[network, sample]` from `[network, sample, inputs]`."""


@dataclass(frozen=True)
class OneStepLstm:
    """The city paper's: LSTM, dense, dense. With a window of one the state is zero, so no recurrent weight acts."""

    units: int = 64
    dense: int = 64

    def initial(self, rng: np.random.Generator, inputs: int) -> dict[str, np.ndarray]:
        return {
            "kernel": trainer.glorot(rng, inputs, 4 * self.units),
            "bias": trainer.gate_bias(self.units)[None],
            "hidden": trainer.glorot(rng, self.units, self.dense),
            "hidden_bias": np.zeros((1, self.dense), "float32"),
            "out": trainer.glorot(rng, self.dense, 1),
            "out_bias": np.zeros((1, 1), "float32"),
        }

    def forward(self, weights: Weights, x: Any) -> Any:
        state, _ = trainer.lstm_step(x @ weights["kernel"] + weights["bias"], None)
        hidden = trainer.tensorflow().nn.relu(state @ weights["hidden"] + weights["hidden_bias"])
        return (hidden @ weights["out"] + weights["out_bias"])[..., 0]


@dataclass(frozen=True)
class BiLstm:
    """The warning paper's three bidirectional layers. The inputs are a window of one series.

    Units beyond `alive` start with no weights in or out, and so never learn. That lets narrower networks share
    a graph with wider ones.
    """

    widths: tuple[int, ...] = (10, 10, 10)
    alive: tuple[int, ...] = ()

    def initial(self, rng: np.random.Generator, inputs: int) -> dict[str, np.ndarray]:
        weights: dict[str, np.ndarray] = {}
        size, fed = 1, np.ones(1, "float32")
        for layer, units in enumerate(self.widths):
            alive = (np.arange(units) < (self.alive or self.widths)[layer]).astype("float32")
            both = [
                np.r_[trainer.glorot(rng, size, 4 * units), trainer.orthogonal(rng, units, 4 * units)] for _ in range(2)
            ]
            weights |= {
                f"kernel{layer}": np.stack(both) * np.outer(np.r_[fed, alive], np.tile(alive, 4)),
                f"bias{layer}": np.tile(trainer.gate_bias(units), (2, 1, 1)),
            }
            size, fed = 2 * units, np.tile(alive, 2)
        return weights | {"out": trainer.glorot(rng, size, 1) * fed[:, None], "out_bias": np.zeros((1, 1), "float32")}

    def forward(self, weights: Weights, x: Any) -> Any:
        tf = trainer.tensorflow()
        sequence = tf.unstack(x[..., None], axis=2)
        for layer, units in enumerate(self.widths):
            state, cell, states = tf.zeros((x.shape[0], 2, x.shape[1], units)), None, []
            for pair in zip(sequence, sequence[::-1], strict=True):  # both directions at once
                joined = tf.concat([tf.stack(pair, axis=1), state], axis=-1)
                state, cell = trainer.lstm_step(joined @ weights[f"kernel{layer}"] + weights[f"bias{layer}"], cell)
                states.append(tf.unstack(state, axis=1))
            sequence = [
                tf.concat([ahead[0], back[1]], axis=-1) for ahead, back in zip(states, states[::-1], strict=True)
            ]
        return (tf.concat(states[-1], axis=-1) @ weights["out"] + weights["out_bias"])[..., 0]


def fit(
    architectures: Sequence[Architecture],
    samples: Sequence[tuple[np.ndarray, np.ndarray]],
    *,
    epochs: int,
    rate: float,
    seeds: Sequence[int] | None = None,
) -> Callable[[np.ndarray], np.ndarray]:
    """Train a network on each `(x, y)` by mean squared error, on all its samples at once.

    `architectures` is one for all, or one each of the same shape.
    Returns the function from `[network, sample, inputs]` to `[network, sample]`.
    """
    tf, inputs = trainer.tensorflow(), samples[0][0].shape[1]
    architecture = architectures[0]
    kinds = list(zip(cycle(architectures), seeds or [0] * len(samples)))
    starts = {(each, seed): each.initial(np.random.default_rng(seed), inputs) for each, seed in set(kinds)}
    size = max(1, WEIGHTS_PER_GRAPH // sum(weight.size for weight in starts[kinds[0]].values()))
    parts = [slice(at, at + size) for at in range(0, len(samples), size)]

    def loss(weights: Weights, x: Any, y: Any, share: Any) -> Any:
        return tf.reduce_sum(share * (architecture.forward(weights, x) - y) ** 2)

    def trained(part: slice) -> Weights:
        longest = max(len(y) for _, y in samples[part])
        x = np.zeros((len(samples[part]), longest, inputs), "float32")
        y = np.zeros(x.shape[:2], "float32")
        share = np.zeros_like(y)  # of each sample in its network's loss; padding has none
        for at, (own_x, own_y) in enumerate(samples[part]):
            x[at, : len(own_y)] = own_x
            y[at, : len(own_y)] = own_y
            share[at, : len(own_y)] = 1 / len(own_y)
        start = {name: np.stack([starts[kind][name] for kind in kinds[part]]) for name in starts[kinds[0]]}
        batch = [tuple(map(tf.constant, (x, y, share)))]
        plan = trainer.Plan("Adam", rate, epochs, lambda epoch: batch, label=f"{len(x)} networks")
        result = trainer.train(trainer.NetworkFit(start), loss, plan)
        return {name: tf.constant(value) for name, value in result.weights.items()}

    graphs = [trained(part) for part in parts]
    forward = tf.function(architecture.forward, autograph=False)
    return lambda x: np.concatenate(
        [forward(weights, tf.constant(x[part], "float32")) for weights, part in zip(graphs, parts, strict=True)]
    ).astype(float)
