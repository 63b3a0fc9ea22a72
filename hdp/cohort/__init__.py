"""A user's file: read, decode, check, score, validate, export."""

import pkgutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hdp.cohort.reader import Cohort, read_cohort

__all__ = ["Cohort", "read_cohort"]


def __getattr__(name: str) -> Any:
    """On first use: a page that only exports a table should not wait for the reader."""
    if name not in __all__:
        raise AttributeError(f"module 'hdp.cohort' has no attribute {name!r}")
    return pkgutil.resolve_name(f"hdp.cohort.reader:{name}")
