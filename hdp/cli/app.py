"""`hdp app`: the dashboard."""

import click

from hdp import home
from hdp.cli.console import Command


@click.command(cls=Command)
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 8501, or the next free one.")
def app(port: int | None) -> None:
    """Open the dashboard, on this computer only."""
    from streamlit.web import cli

    cli.main(["run", str(home.ROOT / "app.py"), *([f"--server.port={port}"] if port else [])])
