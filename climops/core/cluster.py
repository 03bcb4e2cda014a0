"""Spreading work with Dask: over this machine's cores, or over the cluster that a setting names."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import islice
from typing import Any

import joblib

from climops.core.errors import ClimopsError

MAX_THREADS = 4  # each holds a chunk in memory


def spread[T](
    function: Callable[[Any], T], jobs: Iterable[Any], scheduler: str | None, *, processes: bool = False
) -> Iterator[T]:
    """The results in order. Only a few jobs are drawn at a time, and each travels with its own data.

    Args:
        processes: On one machine, use processes: for work that holds Python's lock.
    """
    import dask

    with ExitStack() as stack:
        runner: Any = "threads"
        options: dict[str, Any] = {}
        size = min(joblib.cpu_count(), MAX_THREADS)
        if scheduler:
            from distributed import Client

            stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}))
            try:
                runner = stack.enter_context(Client(scheduler, set_as_default=False))
                runner.wait_for_workers(1, timeout=60)
            except OSError, TimeoutError:
                raise ClimopsError(f"No Dask scheduler with workers answers at {scheduler}") from None
            size = 2 * sum(runner.nthreads().values())
        elif processes:
            from joblib.externals.loky import ProcessPoolExecutor

            runner = stack.enter_context(
                ProcessPoolExecutor(joblib.cpu_count(), env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})
            )
            size = 6 * joblib.cpu_count()
            options = {"chunksize": 1}  # jobs differ widely in length, so hand them out singly
        remaining = iter(jobs)
        while batch := list(islice(remaining, size)):
            work = [dask.delayed(partial(function, job), pure=False)() for job in batch]
            yield from dask.compute(*work, scheduler=runner, **options)
