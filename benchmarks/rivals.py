"""Speed against the usual way of doing the same work. Usage: python -m benchmarks.rivals NAME [PEER_PYTHON]

NAME is cities (the peer has statsforecast), tournament (PyCaret), lstm or convlstm. All data is simulated.
"""

import resource
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import ParameterGrid

from benchmarks.common import peer, show, timed
from climops.core.history import History
from climops.core.panel import Panel
from climops.core.periods import Month
from climops.models.papers import deforestation
from climops.models.papers.networks import batched, convlstm, trainer
from climops.models.papers.tournament import search
from climops.models.papers.transforms import PREPARATIONS
from climops.products.cities.spec import SPEC
from climops.sample.world import World
from climops.skill.hindcast import Hindcast

WORLD = World(1, 2025)
ARIMA_SAMPLE = 200


def _panel(monthly: np.ndarray, variable: str, names: list[str], start: int) -> Panel:
    monthly = monthly.T.reshape(len(names), -1, 12)
    annual = monthly.mean(axis=2)
    return Panel(
        pd.DataFrame({"series": names, "variable": variable, "provider": "table"}), start, annual, annual, monthly
    )


def cities(python: Path) -> None:
    """Ours is the whole published forecast, with the 45 past origins that set its weights and widths."""
    drivers = {
        "gistemp": (WORLD.anomaly, "anomaly", "World"),
        "co2": (WORLD.co2, "ppm", "Mauna Loa"),
        "enso": (WORLD.enso, "index", "Pacific"),
    }
    panels = {
        name: _panel(values[12 * 109 :], variable, [series], 1959)
        for name, (values, variable, series) in drivers.items()
    }
    for count in (1000, 10_000):
        local = _panel(
            WORLD.local("cities", np.linspace(-50, 65, count), 1950), "tmean", list(map(str, range(count))), 1950
        )
        loop = Hindcast(SPEC, History(Month.december(2025), panels | {"cities": local}), SPEC.cheap_members())
        seconds, _ = timed(lambda loop=loop: loop.latest(2035))
        print(
            f"{count:,} cities: {seconds:.1f} s, peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB"
        )
        if count == 1000:
            rival = (
                peer(python, "statsforecast", "AutoARIMA", local.annual[:: count // ARIMA_SAMPLE].tolist(), 10)[0]
                * count
                / ARIMA_SAMPLE
            )
            print(f"AutoARIMA, one origin, scaled up from {ARIMA_SAMPLE}: {rival:.1f} s; {rival / seconds:.1f}x")


def tournament(python: Path) -> None:
    """The paper's five representative algorithms: the same grid, 20 draws, three folds, one core each."""
    values, rows = WORLD.anomaly.reshape(-1, 12).mean(axis=1)[30:171], {}
    for code, name in {
        "ARI": "arima",
        "LIN": "lr_cds_dt",
        "KNN": "knn_cds_dt",
        "DTR": "dt_cds_dt",
        "ADA": "ada_cds_dt",
    }.items():
        space = {key: list(each) for key, each in search.ALGORITHMS["time series", code].space.items()}
        if code == "ARI":
            grid = {
                "order": [(each["p"], each["d"], each["q"]) for each in ParameterGrid(space)],
                "seasonal_order": [(0, 0, 0, 0)],
            }
        else:
            grid = {
                {"window": "window_length", "degree": "degree"}.get(key, f"regressor__{key}"): each
                for key, each in space.items()
            }
        draws, job = min(20, len(ParameterGrid(space))), ("time series", code, PREPARATIONS[0])
        search.contest(values, [121], 5, 1, job)  # imports, which the peer's time leaves out too
        ours, _ = timed(lambda draws=draws, job=job: search.contest(values, [121, 126, 131], 5, draws, job))
        rows[code] = {"ours": ours, "PyCaret": peer(python, "pycaret", name, values.tolist(), 5, 3, grid, draws)}
    table = pd.DataFrame(rows).T
    table.loc["all"] = table.sum()
    show("Seconds", table.assign(ratio=table.PyCaret / table.ours))


def lstm() -> None:
    """Sixty networks of the city paper, on 144 municipalities and 20 years."""
    keras, rng = trainer.tensorflow().keras, np.random.default_rng(0)
    samples = [(rng.normal(size=(20, 144)), rng.normal(size=20)) for _ in range(60)]

    def plain(x: np.ndarray, y: np.ndarray) -> None:
        model = keras.Sequential(
            [keras.Input((1, 144)), keras.layers.LSTM(64), keras.layers.Dense(64, "relu"), keras.layers.Dense(1)]
        )
        model.compile("adam", "mse")
        model.fit(x[:, None], y, epochs=deforestation.EPOCHS, verbose=0)

    ours, _ = timed(
        lambda: batched.fit([batched.OneStepLstm()], samples, epochs=deforestation.EPOCHS, rate=deforestation.RATE)
    )
    rival = 20 * timed(lambda: [plain(*sample) for sample in samples[:3]])[0]
    print(f"Batched: {ours:.1f} s. Separate Keras fits, scaled up from three: {rival:.0f} s; {rival / ours:.0f}x")


def convlstm_speed(epochs: int = 20) -> None:
    """From the same start, on the same windows, to the same validation losses."""
    keras, network = trainer.tensorflow().keras, convlstm.Network()
    frames = WORLD.local("grid", np.repeat(np.linspace(-85, 85, 19), 36), 2016).reshape(-1, 19, 36)
    (x, y, _), (check_x, check_y, _) = network.windows(frames)

    class Plain(keras.Model):
        def __init__(self) -> None:
            super().__init__()
            self.layer = keras.layers.ConvLSTM2D(16, 3, padding="same", dropout=0.4, return_state=True)
            self.head = keras.Sequential(
                [keras.layers.Dense(units, keras.layers.LeakyReLU()) for units in convlstm.DENSE]
            )

        def call(self, inputs: Any, training: bool = False) -> Any:
            output, *state = self.layer(inputs, training=training)
            outputs = [self.head(output)]
            for _ in range(convlstm.STEPS_OUT - 1):
                output, *state = self.layer(outputs[-1][:, None], initial_state=state, training=training)
                outputs.append(self.head(output))
            return keras.ops.stack(outputs, 1)

    model, start, marks = Plain(), convlstm.initial(), []
    model(x[:1, ..., None])
    start["shift2"] += y.mean()
    model.set_weights([start["kernel"][:, :, :1], start["kernel"][:, :, 1:], *list(start.values())[1:]])
    model.compile(keras.optimizers.RMSprop(convlstm.RATE), "binary_crossentropy")
    for epoch in range(epochs):
        seconds, log = timed(
            lambda epoch=epoch: model.fit(
                x[..., None],
                y[..., None],
                1,
                epoch + 1,
                0,
                initial_epoch=epoch,
                validation_data=(check_x[..., None], check_y[..., None]),
            )
        )
        marks.append((seconds, log.history["val_loss"][0]))
    convlstm.EPOCHS = epochs
    logs = {
        "Keras": np.array(marks),
        "ours": np.array([(each.seconds, each.validation_loss) for each in network.train(frames).log]),
    }
    lowest = max(log[:, 1].min() for log in logs.values())
    # The losses are noisy, so every one that both reach serves as a target.
    targets = sorted({loss for log in logs.values() for loss in np.minimum.accumulate(log[:, 1]) if loss >= lowest})
    table = pd.DataFrame(
        {name: [log[: np.argmax(log[:, 1] <= loss) + 1, 0].sum() for loss in targets] for name, log in logs.items()},
        targets,
    ).assign(ratio=lambda t: t.Keras / t.ours)
    show("Seconds to each validation loss", table)
    print(f"Median ratio: {table.ratio.median():.1f}")
    print("Median epoch:", *(f"{name} {np.median(log[:, 0]):.1f} s" for name, log in logs.items()))


if __name__ == "__main__":
    {"cities": cities, "tournament": tournament, "lstm": lstm, "convlstm": convlstm_speed}[sys.argv[1]](
        *map(Path, sys.argv[2:])
    )
