"""The grid paper's autoregressive ConvLSTM: 16 filters, then dense layers of 8, 4 and 1; 24 steps in, 12 out.

All four gates come from one convolution over input and state, where Keras runs eight. Applying a trained
network needs only NumPy.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from climops.models.papers.networks import trainer
from climops.models.papers.networks.trainer import NetworkFit, Weights

STEPS_IN, STEPS_OUT = 24, 12
FILTERS, DENSE = 16, (8, 4, 1)
DROPOUT, LEAK = 0.4, 0.3
EPOCHS, RATE = 300, 0.001  # the paper stops at 100 epochs, but short records are still improving then
VALIDATION_SHARE = 34 / 434  # the paper's
OFFSET, SPAN = 80, 160
KEEP_ALL = np.ones((STEPS_OUT, 1, 1, 1), "float32")


def initial(seed: int = 0) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    kernel = [trainer.glorot(rng, 3, 3, 1, 4 * FILTERS), trainer.orthogonal(rng, 3, 3, FILTERS, 4 * FILTERS)]
    weights = {"kernel": np.concatenate(kernel, axis=2), "bias": trainer.gate_bias(FILTERS)}
    for layer, shape in enumerate(zip((FILTERS, *DENSE), DENSE, strict=False)):
        weights |= {f"dense{layer}": trainer.glorot(rng, *shape), f"shift{layer}": np.zeros(shape[1], "float32")}
    return weights


def _dropout(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    return (rng.random((STEPS_OUT, *shape, 4), "float32") >= DROPOUT) / np.float32(1 - DROPOUT)


@dataclass(frozen=True)
class Network:
    """Frames are `[step, latitude, longitude]`, with NaN where nothing is known.

    The paper's network learns `(T + 80) / 160` by cross-entropy. With `anomalies`, frames are standardised
    anomalies, the loss is squared error, and `area` weights it. `wraps` joins the edges in longitude.
    """

    anomalies: bool = False
    wraps: bool = False
    area: Any = 1.0

    def scaled(self, frames: np.ndarray) -> np.ndarray:
        return np.asarray(frames if self.anomalies else (frames + OFFSET) / SPAN, "float32")

    def _filled(self, scaled: np.ndarray) -> np.ndarray:
        """A missing step repeats the one before; a masked cell takes the mean."""
        filled = scaled.copy()
        for step in range(1, len(filled)):
            filled[step] = np.where(np.isnan(filled[step]), filled[step - 1], filled[step])
        return np.nan_to_num(filled, nan=float(np.nanmean(scaled)))

    def unrolled(self, weights: Weights, inputs: Any, keep: Any = KEEP_ALL) -> Any:
        """`[batch, STEPS_OUT, ...]` from `[batch, STEPS_IN, latitude, longitude]`.

        `keep` is dropout as Keras draws it, `[output step, latitude, longitude, gate]`.
        """
        tf = trainer.tensorflow()
        frames, outputs = tf.unstack(inputs[..., None], axis=1), []
        state = cell = tf.zeros((*frames[0].shape[:-1], FILTERS))
        # The input comes in once for each mask, and reaches only that mask's gates.
        own_gate = np.repeat(np.eye(keep.shape[-1], dtype="float32"), 4 * FILTERS // keep.shape[-1], axis=1)
        kernel = tf.concat([weights["kernel"][:, :, :1] * own_gate, weights["kernel"][:, :, 1:]], axis=2)
        padding = [[0, 0], [1, 1], [0, 0] if self.wraps else [1, 1], [0, 0]]
        for step in range(STEPS_IN + STEPS_OUT - 1):
            joined = tf.concat([frames[step] * keep[max(0, step + 1 - STEPS_IN)], state], axis=-1)
            if self.wraps:
                joined = tf.concat([joined[:, :, -1:], joined, joined[:, :, :1]], axis=2)
            gates = tf.nn.bias_add(tf.nn.conv2d(joined, kernel, 1, padding), weights["bias"])
            state, cell = trainer.lstm_step(gates, cell)
            if step >= STEPS_IN - 1:
                value = tf.reshape(state, (-1, FILTERS))
                for layer in range(len(DENSE)):
                    value = tf.nn.leaky_relu(
                        value @ weights[f"dense{layer}"] + weights[f"shift{layer}"], self._leak(layer)
                    )
                frames.append(tf.reshape(value, frames[0].shape))
                outputs.append(frames[-1][..., 0])
        return tf.stack(outputs, axis=1)

    def _leak(self, layer: int) -> float:
        return 1.0 if self.anomalies and layer == len(DENSE) - 1 else LEAK

    def loss(self, weights: Weights, inputs: Any, keep: Any, targets: Any, counts: Any) -> Any:
        tf = trainer.tensorflow()
        outputs = self.unrolled(weights, inputs, keep)
        each = (outputs - targets) ** 2 if self.anomalies else tf.keras.ops.binary_crossentropy(targets, outputs)
        return tf.reduce_sum(each * counts) / (tf.reduce_sum(counts) + 1e-9)

    def windows(self, frames: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Inputs, targets and loss weights of the training windows, and of the later ones that validate."""
        scaled = self.scaled(frames)
        counts = (np.isfinite(scaled) * self.area).astype("float32")
        filled, counts = (
            np.moveaxis(np.lib.stride_tricks.sliding_window_view(each, STEPS_IN + STEPS_OUT, axis=0), -1, 1)
            for each in (self._filled(scaled), counts)
        )
        parts = filled[:, :STEPS_IN], filled[:, STEPS_IN:], counts[:, STEPS_IN:]
        split = -max(1, round(VALIDATION_SHARE * len(filled)))
        return [part[:split] for part in parts], [part[split:] for part in parts]

    def train(self, frames: np.ndarray, start: NetworkFit | None = None, deadline: float = np.inf) -> NetworkFit:
        tf = trainer.tensorflow()
        (inputs, targets, counts), (check_inputs, *check) = self.windows(frames)

        def batches(epoch: int) -> Iterator[tuple[np.ndarray, ...]]:
            rng = np.random.default_rng(epoch)
            for at in rng.permutation(len(inputs)):
                keep = KEEP_ALL if self.anomalies else _dropout(rng, frames.shape[1:])
                yield inputs[[at]], keep, targets[[at]], counts[[at]]

        checked = tf.function(
            lambda weights: self.loss(weights, tf.constant(check_inputs), KEEP_ALL, *map(tf.constant, check))
        )
        if start is None:
            weights = initial()
            # From zero, half of all starts give negative outputs, where the cross-entropy has no gradient.
            weights[f"shift{len(DENSE) - 1}"] += targets.mean()
            start = NetworkFit(weights)
        plan = trainer.Plan(
            "RMSprop", RATE, EPOCHS, batches, lambda weights: float(checked(weights)), deadline, label="ConvLSTM"
        )
        return trainer.train(start, self.loss, plan)

    def rollout(self, weights: Weights, frames: np.ndarray, steps: int) -> np.ndarray:
        """The next `steps` frames after the last 24, each fed back as the next input."""
        sequence = list(self._filled(self.scaled(frames[-2 * STEPS_IN :]))[-STEPS_IN:])
        rows, columns = frames.shape[1:]
        state = cell = np.zeros((rows, columns, FILTERS), "float32")
        padded = np.zeros((rows + 2, columns + 2, 1 + FILTERS), "float32")
        for step in range(STEPS_IN + steps - 1):
            padded[1:-1, 1:-1, 0] = sequence[step]
            padded[1:-1, 1:-1, 1:] = state
            if self.wraps:
                padded[:, 0], padded[:, -1] = padded[:, -2], padded[:, 1]
            patches = np.concatenate(
                [padded[i : i + rows, j : j + columns] for i in range(3) for j in range(3)], axis=-1
            )
            gates = patches.reshape(rows * columns, -1) @ weights["kernel"].reshape(-1, 4 * FILTERS) + weights["bias"]
            enter, keep, candidate, leave = np.split(gates.reshape(rows, columns, -1), 4, axis=-1)
            cell = expit(keep) * cell + expit(enter) * np.tanh(candidate)
            value = state = expit(leave) * np.tanh(cell)
            if step >= STEPS_IN - 1:
                for layer in range(len(DENSE)):
                    value = value @ weights[f"dense{layer}"] + weights[f"shift{layer}"]
                    value = np.maximum(value, self._leak(layer) * value)
                sequence.append(value[..., 0])
        outputs = np.array(sequence[STEPS_IN:], float)
        return outputs if self.anomalies else outputs * SPAN - OFFSET
