"""A server, and a user at it in Chromium. The same steps drive today's app and the release."""

import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil
from playwright.sync_api import FilePayload, Page

from benchmarks.release import Checkout

# Seconds from the last key, click or upload until the run has ended, the text is shown and every
# chart is drawn. The page keeps the clock, since driving a browser is slower than a quick answer.
_CLOCK = """
for (const name of ["keydown", "pointerdown", "change"])
  addEventListener(name, () => window.acted = performance.now(), true);
window.waitFor = text => window.waited = new Promise(resolve => {
  const has = selector => document.querySelector(selector);
  const shown = () => document.body.textContent.includes(text);
  let begun = !shown();
  const watch = new MutationObserver(() => {
    if (!has("[data-test-script-state=notRunning]")) return begun = true;
    if (has("[data-testid=stSkeleton], .stPlotlyChart:not(:has(.main-svg))")) return;
    if (!begun || !shown()) return;
    watch.disconnect();
    requestAnimationFrame(() => resolve((performance.now() - window.acted) / 1000));
  });
  const attributeFilter = ["data-test-script-state"];
  watch.observe(document.body, {subtree: true, childList: true, attributeFilter});
  setTimeout(() => resolve(null), 180000);
});"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(checkout: Checkout, port: int) -> Iterator[psutil.Process]:
    process = subprocess.Popen(
        [sys.executable, "-m", "hdp", "app", f"--port={port}"],
        cwd=checkout.folder,
        env=checkout.environment | {"STREAMLIT_SERVER_HEADLESS": "true"},
        stdout=subprocess.DEVNULL,
    )
    try:
        while process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.02)
        yield psutil.Process(process.pid)
    finally:
        process.terminate()
        process.wait()


class User:
    """The methods that take a `text` give the seconds until it is shown."""

    def __init__(self, page: Page) -> None:
        self.page = page
        page.set_default_timeout(180_000)
        page.add_init_script(_CLOCK)

    def open(self) -> None:
        self.page.goto("/", wait_until="commit")
        self.page.wait_for_function("() => document.querySelector('input[aria-label^=Age]')")

    def sees(self, text: str) -> None:
        self.page.wait_for_function("text => document.body.textContent.includes(text)", arg=text)

    def timed(self, action: Callable[[], object], text: str) -> float:
        self.page.evaluate("text => void waitFor(text)", text)
        action()
        if (waited := self.page.evaluate("waited")) is None:
            raise TimeoutError(f"The page never showed {text!r}.")
        return waited

    def pick(self, label: str, option: str, text: str) -> float:
        self.page.get_by_role("combobox", name=label).click()
        return self.timed(self.page.get_by_role("option", name=option).first.click, text)

    def example(self) -> float:
        return self.pick("Made-up example", "full work-up", "This patient")

    def type_age(self, age: int) -> None:
        box = self.page.get_by_role("textbox", name="Age")
        box.fill(str(age))
        box.press("Enter")

    def change_age(self, age: int) -> float:
        return self.timed(lambda: self.type_age(age), f"Age: {age} years")

    def go(self, name: str, text: str) -> float:
        return self.timed(self.page.get_by_role("link", name=name, exact=True).click, text)

    def tab(self, name: str, text: str) -> float:
        return self.timed(self.page.get_by_role("tab", name=name).first.click, text)

    def press(self, name: str, text: str) -> float:
        return self.timed(self.page.get_by_role("button", name=name, exact=True).click, text)

    def choose_file(self, content: bytes) -> None:
        upload = FilePayload(name="upload.csv", mimeType="text/csv", buffer=content)
        self.page.locator("input[type=file]").first.set_input_files(upload)

    def upload(self, content: bytes, text: str) -> float:
        return self.timed(lambda: self.choose_file(content), text)
