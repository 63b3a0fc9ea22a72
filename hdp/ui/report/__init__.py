"""Reports to keep, as PDF and HTML. Nothing here imports Streamlit."""

import pkgutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hdp.ui.report.patient import pdf_report

__all__ = ["pdf_report"]


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that an HTML report does not wait for the PDF library."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name(f"{__name__}.patient:{name}")
