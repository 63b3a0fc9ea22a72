"""Reports to keep, as PDF and HTML. Nothing here imports Streamlit."""

from hdp.ui.report.patient import pdf_report

__all__ = ["pdf_report"]
