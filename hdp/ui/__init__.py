"""The screens' parts: a folder per page, the charts, and the reports."""
