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

if sys.version_info < (3, 11):  # noqa: UP036
    raise ImportError("hdp needs Python 3.11 or later, and this is " + sys.version.split()[0])
if sys.platform == "darwin":  # where torch's and XGBoost's OpenMP runtimes crash side by side
    os.environ.setdefault("OMP_NUM_THREADS", "1")

if TYPE_CHECKING:
    from hdp.api import train
    from hdp.cohort.reader import read_cohort
    from hdp.intake.proposal import propose
    from hdp.rhythm.reader import analyse_rhythm
    from hdp.risk.loading import load
    from hdp.risk.setting import Setting
    from hdp.sharing import export_model, import_model, remove_task
    from hdp.validation.validation import validate

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "Setting",
    "analyse_rhythm",
    "export_model",
    "import_model",
    "load",
    "propose",
    "read_cohort",
    "remove_task",
    "train",
    "validate",
]

# Loaded on first use, so that `import hdp` and `hdp --help` take no time.
_MODULES = {
    "Setting": "risk.setting",
    "analyse_rhythm": "rhythm.reader",
    "export_model": "sharing",
    "import_model": "sharing",
    "load": "risk.loading",
    "propose": "intake.proposal",
    "read_cohort": "cohort.reader",
    "remove_task": "sharing",
    "train": "api",
    "validate": "validation.validation",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'hdp' has no attribute {name!r}")
    return pkgutil.resolve_name(f"hdp.{_MODULES[name]}:{name}")
