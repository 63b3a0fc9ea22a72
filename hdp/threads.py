"""One thread for each call into BLAS or OpenMP, in the app and the commands.

Their matrices are small, so more threads gain little, and on a busy computer those threads spend
their time waiting for one another: a tenth of a second becomes seven. We share out whole batches
and jobs instead.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

from threadpoolctl import ThreadpoolController, threadpool_limits


@cache
def limit_native_threads() -> None:
    """For the rest of the process, unless the user has set a number."""
    if "OMP_NUM_THREADS" not in os.environ:
        os.environ["OMP_NUM_THREADS"] = "1"  # for libraries not yet loaded
        threadpool_limits(1)


class _OneThread:
    """BLAS has one limit for the whole process, so the last caller to leave restores it."""

    def __init__(self) -> None:
        self._lock, self._callers = threading.Lock(), 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._callers:
                self._limit = _libraries(len(sys.modules)).limit(limits=1, user_api="blas")
            self._callers += 1
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if not self._callers:
                    self._limit.restore_original_limits()


@lru_cache(maxsize=1)
def _libraries(_modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


one_thread = _OneThread()  # for the API, which must leave its caller's threads as they were
