"""One thread for each call into BLAS or OpenMP, in the app and the commands.

Their matrices are small, so more threads gain little, and on a busy computer those threads spend
their time waiting for one another: a tenth of a second becomes seven. We share out whole batches
and jobs instead.
"""

import os
from functools import cache

from threadpoolctl import threadpool_limits


@cache
def limit_native_threads() -> None:
    """For the rest of the process, unless the user has set a number."""
    if "OMP_NUM_THREADS" not in os.environ:
        os.environ["OMP_NUM_THREADS"] = "1"  # for libraries not yet loaded
        threadpool_limits(1)
