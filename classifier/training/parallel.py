"""Spreading work over this machine's cores, or over a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from joblib import Parallel, parallel_config

from classifier.errors import InputError

Progress = Callable[[str, int, int], None]
"""Called with a step's name, the work done and the work in all."""


def no_progress(step: str, done: int, total: int) -> None:
    return


def processes(n_jobs: int | None, large: bool) -> int:
    """None means every core for a large job, and none for one that is done before processes could start."""
    return n_jobs or (-1 if large else 1)


def run_tasks(tasks: Iterable[Any], n_jobs: int | None, large: bool) -> Iterator[Any]:
    """The results of joblib's delayed calls, in order, as they come."""
    results: Iterator[Any] = Parallel(processes(n_jobs, large), return_as="generator")(tasks)
    return results


@contextmanager
def workers(n_jobs: int | None, dask: str | None) -> Iterator[int | None]:
    """Inside, joblib's tasks go to the Dask scheduler at that address, if any. Yields the `n_jobs` to use."""
    if not dask:
        yield n_jobs
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("Dask is not installed; pip install 'dask[distributed]'") from error
    try:
        client = Client(dask, timeout=10)  # type: ignore[no-untyped-call, unused-ignore]
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {dask}: {error}") from error
    with client, parallel_config(backend="dask"):
        yield -1
