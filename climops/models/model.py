"""What a model declares. A cheap one is fitted afresh at every origin, and a costly one applies a stored fit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import numpy as np

from climops.core.forecast import Forecast
from climops.core.periods import Month
from climops.models.request import Request


@dataclass(frozen=True)
class Fit:
    """What a costly model learnt at one origin. A subclass's fields are stored as arrays under their names."""

    @property
    def finished(self) -> bool:
        """False if training ran out of time, and should be resumed."""
        return True

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {each.name: np.asarray(getattr(self, each.name)) for each in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(**{name: array.item() if array.ndim == 0 else array for name, array in arrays.items()})


# An origin has None where there was too little data, and is absent where there was no time to train.
type FitsByOrigin[FitT: Fit] = Mapping[Month, FitT | None]
type Fits = Mapping[str, FitsByOrigin[Any]]  # by the model's name


@dataclass(frozen=True)
class TrainingTerms[FitT: Fit]:
    """The terms of one training.

    Attributes:
        deadline: When to stop, by `time.monotonic`.
        earlier: Fits to resume or to start from.
        scheduler: The address of a Dask cluster.
        cache: A folder for results that a later training can use again.
    """

    deadline: float = float("inf")
    earlier: FitsByOrigin[FitT] = field(default_factory=dict)
    scheduler: str | None = None
    cache: Path | None = None


def active_values(request: Request) -> list[np.ndarray]:
    return [request.values[request.active, : request.last.max() + 1 - request.start]]


@dataclass(frozen=True, eq=False)
class CheapModel[RequestT: Request, ForecastT: Forecast = Forecast]:
    """`predict` returns None when it has too little to go on.

    Attributes:
        needs: The sources that it cannot do without, beyond the product's own.
        paper: The paper that it comes from.
    """

    name: str
    summary: str
    predict: Callable[[RequestT], ForecastT | None]
    needs: tuple[str, ...] = ()
    paper: str | None = None


@dataclass(frozen=True, eq=False)
class CostlyModel[RequestT: Request, FitT: Fit, ForecastT: Forecast = Forecast]:
    """`predict` gets the newest fit that is not from a later origin.

    Attributes:
        train: Makes the fits of many origins together.
        learns_from: The arrays that a fit depends on. While they are the same, nothing is trained.
        trains_in_run: Whether `run` trains it, as well as `retrain`.
        version: Raise it when a change makes stored fits unusable.
        origin_step: The years between the past origins at which it is trained.
    """

    name: str
    summary: str
    predict: Callable[[RequestT, FitT], ForecastT | None]
    train: Callable[[list[RequestT], TrainingTerms[FitT]], FitsByOrigin[FitT]]
    fit_type: type[FitT]
    learns_from: Callable[[RequestT], list[np.ndarray]] = active_values
    needs: tuple[str, ...] = ()
    paper: str | None = None
    trains_in_run: bool = False
    version: int = 1
    origin_step: int = 1


type Model[RequestT: Request, ForecastT: Forecast = Forecast] = (
    CheapModel[RequestT, ForecastT] | CostlyModel[RequestT, Any, ForecastT]
)
type AnyModel = Model[Any, Any]
