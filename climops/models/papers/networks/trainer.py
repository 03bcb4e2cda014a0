"""The one training loop: epochs, early stopping, a falling learning rate, a deadline and resumption."""

import functools
import os
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from climops.core.progress import bar
from climops.models.model import Fit

Weights = Mapping[str, Any]
STOP_PATIENCE, SLOW_PATIENCE, SLOW_FACTOR = 10, 5, 0.3


@functools.cache
def tensorflow() -> Any:
    """TensorFlow, without the notices that its C++ core prints as it loads."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    terminal = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
            import tensorflow as tf
    finally:
        os.dup2(terminal, 2)
        os.close(terminal)
    tf.get_logger().setLevel("ERROR")
    # In TensorFlow 2.22 this graph rewrite changes the BiLSTM's results; the tests compare it with Keras.
    tf.config.optimizer.set_experimental_options({"arithmetic_optimization": False})
    return tf


def glorot(rng: np.random.Generator, *shape: int) -> np.ndarray:
    limit = np.sqrt(6 / (np.prod(shape[:-2]) * (shape[-2] + shape[-1])))
    return rng.uniform(-limit, limit, shape).astype("float32")


def orthogonal(rng: np.random.Generator, *shape: int) -> np.ndarray:
    rows, columns = int(np.prod(shape[:-1])), shape[-1]
    q = np.linalg.qr(rng.standard_normal((max(rows, columns), min(rows, columns))))[0]
    return (q if rows >= columns else q.T).reshape(shape).astype("float32")


def gate_bias(units: int) -> np.ndarray:
    """As in Keras: input, forget, cell and output, with the forget gate open."""
    return np.repeat(np.array([0, 1, 0, 0], "float32"), units)


def lstm_step(gates: Any, cell: Any) -> tuple[Any, Any]:
    """The output and the new cell state. A `cell` of None is an empty one."""
    tf = tensorflow()
    enter, keep, candidate, leave = tf.split(gates, 4, axis=-1)
    fresh = tf.sigmoid(enter) * tf.tanh(candidate)
    cell = fresh if cell is None else tf.sigmoid(keep) * cell + fresh
    return tf.sigmoid(leave) * tf.tanh(cell), cell


@dataclass(frozen=True)
class Plan:
    """`optimizer` is a Keras name. With `validation`, training stops early and keeps its best weights."""

    optimizer: str
    rate: float
    epochs: int
    batches: Callable[[int], Iterable[tuple[Any, ...]]]
    validation: Callable[[Weights], float] | None = None
    deadline: float = float("inf")
    label: str = "Training"


class Epoch(NamedTuple):
    seconds: float
    rate: float
    validation_loss: float


@dataclass(frozen=True)
class NetworkFit(Fit):
    """A trained network.

    Attributes:
        weights: The best so far.
        paused: If training ran out of time, the latest weights and the optimiser's state, end to end.
    """

    weights: Mapping[str, np.ndarray]
    log: tuple[Epoch, ...] = ()
    paused: np.ndarray | None = None

    @property
    def finished(self) -> bool:
        return self.paused is None

    def to_arrays(self) -> dict[str, np.ndarray]:
        paused = {} if self.paused is None else {"paused": self.paused}
        return {**self.weights, **paused, "log": np.array(self.log), "unfinished": np.array(not self.finished)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        weights = {name: array for name, array in arrays.items() if name not in ("log", "unfinished", "paused")}
        return cls(weights, tuple(Epoch(*row) for row in arrays["log"]), arrays.get("paused"))


def train(start: NetworkFit, loss: Callable[..., Any], plan: Plan) -> NetworkFit:
    """Minimise `loss(weights, *batch)`. Given its own unfinished result as `start`, it carries on exactly."""
    tf = tensorflow()
    weights = {name: tf.Variable(value) for name, value in start.weights.items()}
    optimizer = tf.keras.optimizers.get({"class_name": plan.optimizer, "config": {"learning_rate": plan.rate}})
    optimizer.build(list(weights.values()))
    state = [*weights.values(), *optimizer.variables]
    best, log = start.weights, []
    if start.paused is not None:
        _restore(state, start.paused)
        log = list(start.log)

    @tf.function(autograph=False)
    def step(*batch: Any) -> None:
        with tf.GradientTape() as tape:
            value = loss(weights, *batch)
        optimizer.apply(tape.gradient(value, list(weights.values())), list(weights.values()))

    def latest() -> dict[str, np.ndarray]:
        return {name: value.numpy() for name, value in weights.items()}

    for epoch in bar(range(len(log), plan.epochs), plan.label):
        began = time.monotonic()
        for batch in plan.batches(epoch):
            step(*batch)
        if plan.validation is None:
            continue
        losses = [*(earlier.validation_loss for earlier in log), plan.validation(weights)]
        epochs_since_best = epoch - int(np.argmin(np.nan_to_num(losses, nan=np.inf)))
        if epochs_since_best == 0:
            best = latest()
        elif epochs_since_best % SLOW_PATIENCE == 0:
            optimizer.learning_rate.assign(optimizer.learning_rate * SLOW_FACTOR)
        log.append(Epoch(time.monotonic() - began, float(optimizer.learning_rate.numpy()), losses[-1]))
        if epochs_since_best >= STOP_PATIENCE:
            break
        if time.monotonic() > plan.deadline and epoch + 1 < plan.epochs:
            return NetworkFit(best, tuple(log), np.concatenate([np.ravel(variable.numpy()) for variable in state]))
    return NetworkFit(best if plan.validation else latest(), tuple(log))


def _restore(variables: list[Any], paused: np.ndarray) -> None:
    ends = np.cumsum([np.size(variable.numpy()) for variable in variables])
    for variable, values in zip(variables, np.split(paused, ends[:-1]), strict=True):
        variable.assign(values.reshape(variable.shape).astype(variable.numpy().dtype))
