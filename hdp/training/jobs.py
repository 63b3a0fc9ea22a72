"""Run independent jobs side by side, here or on a Dask cluster, keeping each as it finishes."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import joblib

from hdp import progress
from hdp.errors import InputError
from hdp.threads import one_thread
from hdp.training import cache

Key = TypeVar("Key")


@dataclass(frozen=True)
class Job:
    path: Path  # in the cache: a job whose result is there is not run again
    run: Callable[[], Any]


@dataclass(frozen=True)
class Failure:
    reason: str


@contextmanager
def workers(count: int = -1, scheduler: str | None = None) -> Iterator[int]:
    """Choose where jobs run: on `count` cores (-1 for all), or on a cluster. Yields how many."""
    if scheduler is None:
        with joblib.parallel_config(n_jobs=count), warnings.catch_warnings():
            # A worker that grows by importing torch is taken for a leak and harmlessly restarted.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            yield joblib.effective_n_jobs(count)
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A cluster needs Dask. Run: pip install ".[cluster]"') from None
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {scheduler}.") from None
    with client, joblib.parallel_config(backend="dask", n_jobs=-1):
        yield max(1, sum(client.nthreads().values()))


def run_jobs(jobs: Mapping[Key, Job], title: str, together: int = 1) -> dict[Key, Any]:
    """Each job's result, or a `Failure`: one job's error does not cost the others.

    So many jobs in a row go `together` to one worker, unless that would leave workers idle.
    """
    kept = {key: cache.load(job.path) for key, job in jobs.items()}
    results = {key: boxed[0] for key, boxed in kept.items() if boxed is not None}
    if len(results) == len(jobs):
        return results
    calls = [joblib.delayed(_attempt)(key, jobs[key].run) for key in jobs if key not in results]
    batch = together if len(calls) >= 2 * together * joblib.effective_n_jobs(None) else 1
    finished = joblib.Parallel(
        return_as="generator_unordered", batch_size=batch, pre_dispatch=f"{2 * batch}*n_jobs"
    )(calls)
    progress.say(title, len(results), len(jobs))
    for key, result in finished:
        results[key] = result
        if not isinstance(result, Failure):
            cache.save(jobs[key].path, (result,))  # boxed, as a result may be None
        progress.say(title, len(results), len(jobs))
    return results


def _attempt(key: Key, run: Callable[[], Any]) -> tuple[Key, Any]:
    try:
        with one_thread():
            return key, run()
    except Exception as error:
        return key, Failure(f"{type(error).__name__}: {error}")
