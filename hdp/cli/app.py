"""`hdp app`: the dashboard."""

import importlib
import threading
import time

import click

from hdp import home
from hdp.cli.console import Command


@click.command(cls=Command)
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 8501, or the next free one.")
def app(port: int | None) -> None:
    """Open the dashboard, on this computer only."""
    from streamlit.web import cli

    threading.Thread(target=_import_ahead, daemon=True).start()
    cli.main(["run", str(home.ROOT / "app.py"), *([f"--server.port={port}"] if port else [])])


def _import_ahead() -> None:
    """What every page needs, in the time that the browser takes to load and ask for one."""
    from streamlit import runtime

    # Any sooner would hold up the server's own start, and with it the browser.
    while not runtime.exists() or runtime.get_instance().state == runtime.RuntimeState.INITIAL:
        time.sleep(0.02)
    for name in ("pandas", "scipy.special"):
        importlib.import_module(name)
