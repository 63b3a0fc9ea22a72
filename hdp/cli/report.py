"""`hdp report`: how a task's models were developed."""

from pathlib import Path

import click

from hdp.cli.console import Command, write
from hdp.cli.options import OUTPUT, task_option
from hdp.errors import InputError


@click.command(cls=Command)
@task_option
@click.option("-o", "--out", type=OUTPUT, required=True, help="An HTML file.")
def report(task: str, out: Path) -> None:
    """Write how a task's models were developed, as TRIPOD+AI asks."""
    from hdp.ui.report.development import development_report

    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is HTML, so it cannot be {out.name!r}. End it with .html.")
    write([development_report(task)], out)
