"""What a user waits for in Chromium, and what ten users at once do to one server."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import pandas as pd
import psutil
from playwright.sync_api import FilePayload, Page, sync_playwright

import hdp
from benchmarks.common import duration, seconds, simulated_intervals, simulated_patients, table
from hdp.ui.frame import PAGES
from hdp.wording import percent

_PORT = 8598
_IDLE = '[data-test-script-state="notRunning"]'


@contextmanager
def _server() -> Iterator[psutil.Process]:
    words = ["-m", "streamlit", "run", "app.py", f"--server.port={_PORT}", "--server.headless=true"]
    process = subprocess.Popen([sys.executable, *words], stdout=subprocess.DEVNULL)
    try:
        while process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", _PORT)):
                break
            time.sleep(0.02)
        yield psutil.Process(process.pid)
    finally:
        process.terminate()
        process.wait()


def _open(page: Page) -> None:
    page.set_default_timeout(40_000)
    page.goto(f"http://127.0.0.1:{_PORT}")
    page.get_by_role("button", name="Next patient").wait_for()


def _enter_age(page: Page, age: int) -> None:
    page.get_by_role("textbox", name="Age").fill(str(age))
    page.get_by_role("textbox", name="Age").press("Enter")


def _shown(page: Page, text: str) -> None:
    page.wait_for_function("text => document.body.textContent.includes(text)", arg=text)


def _example(page: Page) -> None:
    page.wait_for_selector(_IDLE)
    page.get_by_role("combobox", name="Made-up example").click()
    page.get_by_role("option", name="full work-up").click()
    _shown(page, "This patient")


def _visit(page: Page, name: str) -> None:
    page.get_by_role("link", name=name, exact=True).click()
    page.locator(".st-key-here").get_by_text(name).wait_for()
    page.wait_for_selector(_IDLE)


def _one_user(page: Page) -> list[tuple[str, str]]:
    _example(page)
    ages = iter(range(50, 60))

    def estimate() -> None:
        _enter_age(page, age := next(ages))
        _shown(page, f"Age: {age} years")

    rows = [("Enter to waterfall, 13 fields", duration(seconds(estimate)))]
    names = [*list(PAGES)[1:], "Patient"]
    first, again = (
        {name: seconds(partial(_visit, page, name), 1) for name in names} for _ in range(2)
    )
    return rows + [
        (f"To {name}: first time, then again", f"{duration(first[name])}, {duration(again[name])}")
        for name in names
    ]


def _tab(page: Page, name: str, text: str) -> float:
    def opened() -> None:
        page.get_by_role("tab", name=name).first.click()
        _shown(page, text)
        page.wait_for_selector(_IDLE)

    return seconds(opened, 1)


def _upload(page: Page, content: bytes, text: str) -> float:
    def uploaded() -> None:
        upload = FilePayload(name="upload.csv", mimeType="text/csv", buffer=content)
        page.locator("input[type=file]").set_input_files(upload)
        _shown(page, text)
        page.wait_for_selector(_IDLE)

    return seconds(uploaded, 1)


def _details(page: Page) -> list[tuple[str, str]]:
    """Each is the first of its kind in the server's life."""
    tabs = {
        "What if": "Vary one",
        "Next test": "The dotted lines",
        "Inside": "as trained",
        "Report": "a letter",
    }
    work = {"Patient, slowest other tab": max(_tab(page, *tab) for tab in tabs.items())}
    _visit(page, "Compare")
    work["Compare, three models side by side"] = _tab(page, "Side by side", "Grad-CAM")
    _visit(page, "Cohort")
    for rows in (1000, 100_000):
        content, size = simulated_patients(rows).to_csv(index=False).encode(), f"{rows:,} rows"
        work[f"Upload to risks, {size}"] = _upload(page, content, f"{size} scored")
        work[f"What drives the risks, {size}"] = _tab(page, "What drives", "Shapley values of")
        work[f"Validation, {size}"] = _tab(page, "Validation", "Save as a setting")
        _tab(page, "Risks", "Tick a row")
        page.get_by_role("button", name="Another file").click()
    page.keyboard.press("Escape")
    _visit(page, "Rhythm")
    work["Upload to AF burden, 168 hours"] = _upload(page, simulated_intervals(7), "168 h")
    return [(name, duration(taken)) for name, taken in work.items()]


def _ten_users(pages: list[Page], server: psutil.Process) -> list[tuple[str, str]]:
    """Each enters their own patient and uploads their own file, and must see their own results."""
    model, memory = hdp.load("heart"), []
    example = model.task.examples["Man, 64, full work-up"]
    for page in pages:
        _open(page)
        _example(page)
    for turn in range(4):
        ages = [35 + 4 * user + turn for user in range(len(pages))]
        for page, age in zip(pages, ages, strict=True):
            _enter_age(page, age)
        for page, age in zip(pages, ages, strict=True):
            _shown(page, f"Age: {age} years")
            risk = model.risk(pd.DataFrame([{**example, "age": age}]))[0]
            assert page.locator(".answer .risk").inner_text() == percent(risk)
            page.get_by_role("link", name="Cohort", exact=True).click()
        files = [simulated_patients(2000 + age, seed=age) for age in ages]
        for page, patients in zip(pages, files, strict=True):
            content = patients.to_csv(index=False).encode()
            upload = FilePayload(name="cohort.csv", mimeType="text/csv", buffer=content)
            if turn:
                page.get_by_role("button", name="Another file").click()
            page.locator("input[type=file]").set_input_files(upload)
        for page, patients in zip(pages, files, strict=True):
            _shown(page, f"{len(patients):,} rows scored")
            page.wait_for_selector(_IDLE)
            with page.expect_download() as download:
                page.get_by_role("button", name="CSV").first.click()
            risks = pd.read_csv(download.value.path())["risk"]
            assert (risks - model.risk(patients)).abs().max() < 1e-5
            _visit(page, "Patient")
        memory.append(f"{server.memory_info().rss / 1e6:.0f}")
    return [("Ten sessions, four rounds: server memory after each", f"{', '.join(memory)} MB")]


def measure() -> str:
    subprocess.run([sys.executable, "-m", "hdp", "prepare", "--task", "heart"], check=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, started = browser.new_page(), time.perf_counter()
        with _server() as server:
            _open(page)
            rows = [("Start to form", duration(time.perf_counter() - started)), *_one_user(page)]
            rows += _details(page)
            page.close()
        with _server() as server:
            rows += _ten_users([browser.new_page() for _ in range(10)], server)
    return table(["Work", "Measured"], rows)
