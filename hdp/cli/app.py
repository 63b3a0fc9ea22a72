"""`hdp app`: the dashboard."""

import gc
import importlib
import threading
import time

import click

from hdp import home
from hdp.cli.console import Command

_START_SECONDS = 3


@click.command(cls=Command)
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 8501, or the next free one.")
def app(port: int | None) -> None:
    """Open the dashboard, on this computer only."""
    gc.disable()  # a search for garbage would hold up the first page
    from streamlit.web import cli

    for work in (_import_ahead, _collect_once_started):
        threading.Thread(target=work, daemon=True).start()
    cli.main(["run", str(home.ROOT / "app.py"), *([f"--server.port={port}"] if port else [])])


def _collect_once_started() -> None:
    time.sleep(_START_SECONDS)
    gc.enable()


def _import_ahead() -> None:
    """What every page needs, in the time that the browser takes to load and ask for one."""
    from streamlit import runtime

    # Any sooner would hold up the server's own start, and with it the browser.
    while not runtime.exists() or runtime.get_instance().state == runtime.RuntimeState.INITIAL:
        time.sleep(0.02)
    for name in ("pandas", "scipy.special"):
        importlib.import_module(name)
