"""Calibrated, explained heart disease risk.

>>> model = hdp.load("heart", "ensemble")
>>> cohort = hdp.read_cohort("clinic.csv", task="heart")
>>> model.risk(cohort.patients)
"""

import os
import pkgutil
import sys
from typing import TYPE_CHECKING, Any

from hdp.errors import InputError

if sys.platform == "darwin":  # where torch's and XGBoost's OpenMP runtimes crash side by side
    os.environ.setdefault("OMP_NUM_THREADS", "1")

if TYPE_CHECKING:
    from hdp.cohort import read_cohort
    from hdp.risk.model import load
    from hdp.risk.setting import Setting

__all__ = ["InputError", "Setting", "load", "read_cohort"]

# Loaded on first use, so that `import hdp` and `hdp --help` take no time.
_MODULES = {"load": "risk.model", "Setting": "risk.setting", "read_cohort": "cohort"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'hdp' has no attribute {name!r}")
    return pkgutil.resolve_name(f"hdp.{_MODULES[name]}:{name}")
