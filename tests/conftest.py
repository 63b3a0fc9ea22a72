"""Fixtures shared by all tests: a private home, the app without a browser, and the app in one."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
_NO_OTHER_HOST = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

# The committed networks were trained with AVX2. Wider instructions round differently, which changes
# a network as another seed would, so tests that refit them hold PyTorch to the same instructions.
if "X86_V4" in np.show_config(mode="dicts")["SIMD Extensions"].get("found", ()):
    os.environ.update(
        ATEN_CPU_CAPABILITY="avx2", ONEDNN_MAX_CPU_ISA="AVX2", MKL_ENABLE_INSTRUCTIONS="AVX2"
    )


@pytest.fixture(scope="session", autouse=True)
def hdp_home(tmp_path_factory):
    """Tests never touch the user's own files. Set HDP_HOME again for a home that is empty."""
    with pytest.MonkeyPatch.context() as patch:
        home = tmp_path_factory.mktemp("home")
        patch.setenv("HDP_HOME", str(home))
        yield home


@pytest.fixture(scope="module", autouse=True)
def _no_tasks_left(hdp_home):
    """Files run in any order, and a task that one left would show on the next one's pages."""
    yield
    shutil.rmtree(hdp_home / "tasks", ignore_errors=True)


@pytest.fixture(autouse=True)
def _main_module(monkeypatch):
    """An app test leaves its page as `__main__`, which any spawned process would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture
def command():
    """Run `hdp` in this process: command("score", path) has exit_code, stdout and stderr."""
    from click.testing import CliRunner

    from hdp.cli import main

    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def open_app():
    """Open a page as the first of a session: open_app("Benchmark", task="diabetes").

    The task, model and setting go in the URL, `patient` fills the form, and the rest is state.
    """
    from streamlit.testing.v1 import AppTest

    from hdp.tasks import get_task
    from hdp.ui.visit import Visit

    def opened(page="Patient", patient=None, **state):
        app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=180)
        if page != "Patient":
            app.switch_page(f"pages/{page}.py")
        if patient:
            state["visit"] = Visit.of(get_task(state.get("task", "heart")), patient)
        for key, value in state.items():
            in_url = key in ("task", "model", "setting")
            (app.query_params if in_url else app.session_state)[key] = value
        app.run()
        assert not app.exception, app.exception
        return app

    return opened


@contextmanager
def _serving(*program, cwd=ROOT):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    process = subprocess.Popen(
        [*map(str, program), "app", "--port", str(port)],
        cwd=cwd,
        env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"},
        stdout=subprocess.DEVNULL,
    )
    url = f"http://127.0.0.1:{port}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(600):
            try:
                direct.open(f"{url}/_stcore/health").close()
                break
            except OSError:
                assert process.poll() is None, "the app ended"
                time.sleep(0.1)
        yield url
    finally:
        process.terminate()
        process.wait()


@pytest.fixture(scope="session")
def serving():
    """Start `PROGRAM app` on a free port: with serving(program, cwd=folder) as url."""
    return _serving


@pytest.fixture(scope="session")
def server(hdp_home):
    with _serving(sys.executable, "-m", "hdp") as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    if not (path := next(filter(None, found), None)):
        assert not os.environ.get("CI"), "CI must have Chromium"
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_NO_OTHER_HOST)


@pytest.fixture(scope="session")
def _window(browser, server):
    """Shared, so that the app's scripts are fetched once. Each tab is a session of its own."""
    size = {"width": 1366, "height": 768}
    with browser.new_context(viewport=size, base_url=server, reduced_motion="reduce") as window:
        window.set_default_timeout(90_000)
        yield window


@pytest.fixture
def page(_window):
    """A laptop-sized tab on the app. Any request for another host is stopped and fails the test."""
    hosts = set()

    def note(request):
        hosts.add(urlsplit(request.url).hostname)

    _window.on("request", note)
    yield _window.new_page()
    for tab in _window.pages:
        tab.close()
    _window.remove_listener("request", note)
    assert hosts <= {None, "127.0.0.1"}
