"""`hdp report`: how a task's models were developed."""

from pathlib import Path

import click

from hdp.cli.console import Command, check_html, write
from hdp.cli.options import OUTPUT, task_option


@click.command(cls=Command)
@task_option
@click.option("-o", "--out", type=OUTPUT, required=True, help="An HTML file.")
def report(task: str, out: Path) -> None:
    """Write how a task's models were developed, as TRIPOD+AI asks."""
    from hdp.ui.report.development import development_report

    check_html(out)
    write([development_report(task)], out)
