"""The one training loop: epochs, early stopping, a falling learning rate, a deadline and resumption."""

import functools
import os
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from climops.core.progress import bar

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


def train(start: Mapping[str, np.ndarray], loss: Callable[..., Any], plan: Plan) -> dict[str, np.ndarray]:
    """Minimise `loss(weights, *batch)`. Given its own unfinished result as `start`, it carries on exactly.

    The result holds the weights, and `log`: each epoch's seconds, learning rate and validation loss.
    """
    tf = tensorflow()
    log = list(start["log"]) if start.get("unfinished") else []
    best = {name: value for name, value in start.items() if name not in ("log", "unfinished", "paused")}
    weights = {name: tf.Variable(value) for name, value in best.items()}
    optimizer = tf.keras.optimizers.get({"class_name": plan.optimizer, "config": {"learning_rate": plan.rate}})
    optimizer.build(list(weights.values()))
    state = [*weights.values(), *optimizer.variables]
    if log:
        ends = np.cumsum([np.size(variable.numpy()) for variable in state])
        for variable, values in zip(state, np.split(start["paused"], ends[:-1]), strict=True):
            variable.assign(values.reshape(variable.shape).astype(variable.numpy().dtype))

    @tf.function(autograph=False)
    def step(*batch: Any) -> None:
        with tf.GradientTape() as tape:
            value = loss(weights, *batch)
        optimizer.apply(tape.gradient(value, list(weights.values())), list(weights.values()))

    unfinished = False
    for epoch in bar(range(len(log), plan.epochs), plan.label):
        began = time.monotonic()
        for batch in plan.batches(epoch):
            step(*batch)
        if plan.validation is None:
            continue
        checked = plan.validation(weights)
        waited = (
            0 if not log or checked < min(row[2] for row in log) else epoch - int(np.argmin([row[2] for row in log]))
        )
        if waited == 0:
            best = {name: value.numpy() for name, value in weights.items()}
        elif waited % SLOW_PATIENCE == 0:
            optimizer.learning_rate.assign(optimizer.learning_rate * SLOW_FACTOR)
        log.append((time.monotonic() - began, float(optimizer.learning_rate.numpy()), checked))
        if waited >= STOP_PATIENCE or (unfinished := time.monotonic() > plan.deadline and epoch + 1 < plan.epochs):
            break
    if plan.validation is None:
        best = {name: value.numpy() for name, value in weights.items()}
    if unfinished:
        best["paused"] = np.concatenate([np.ravel(variable.numpy()) for variable in state])
    return best | {"log": np.array(log), "unfinished": np.array(unfinished)}
