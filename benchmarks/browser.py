"""What a user waits for in Chromium: beside the release, on the other screens, and ten at once."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd
import psutil
from playwright.sync_api import BrowserContext, sync_playwright

import hdp
from benchmarks.common import duration, faster_by, simulated_intervals, simulated_patients, table
from benchmarks.driving import User, free_port, serving
from benchmarks.release import Checkout, release, today
from hdp.wording import percent

Waits = dict[str, float]  # seconds, by what was waited for

_TYPING = 4  # seconds that a user takes over a history
_COMPARED = "Models that agree may still be wrong"
_PAGES = {
    "Benchmark": "A rank is no proof",
    "Papers": "The studies ran",
    "Rhythm": "Poincaré plot",
    "Data": "Licence",
    "Train": "Any table with",
}


def _csv(patients: pd.DataFrame) -> bytes:
    return patients.to_csv(index=False).encode()


class App:
    """One version, and a browser window that keeps its scripts as a returning user's does."""

    def __init__(self, checkout: Checkout, window: BrowserContext, port: int) -> None:
        self.checkout, self.window, self.port = checkout, window, port

    @contextmanager
    def started(self) -> Iterator[tuple[User, psutil.Process]]:
        """A new server, with one user at its form."""
        with self.window.new_page() as page, serving(self.checkout, self.port) as server:
            (user := User(page)).open()
            yield user, server


def _consultation(app: App) -> Waits:
    began = time.perf_counter()
    with app.started() as (user, _):
        waits = {"Start to form": time.perf_counter() - began}
        time.sleep(_TYPING)
        waits["First patient to waterfall"] = user.example()
        changes = pd.Series([user.change_age(age) for age in range(50, 57)])
        waits["A changed box to the new waterfall, 13 fields"] = changes.median()
        waits["Compare's first visit, every model"] = user.go("Compare", _COMPARED)
        user.go("Cohort", "Try the sample")
        cohort = _csv(simulated_patients(1000))
        waits["Upload to risks, 1,000 rows"] = user.upload(cohort, "1,000 rows scored")
        waits["What drives the risks, 1,000 rows"] = user.tab("What drives", "Shapley values of")
    began = time.perf_counter()
    with app.started() as (user, _):
        user.example()
        waits["Start to waterfall, with no pause"] = time.perf_counter() - began
        waits["Compare's first visit, with no pause"] = user.go("Compare", _COMPARED)
    return waits


def _beside_release(old: App, new: App, repeats: int) -> str:
    for app in (old, new):  # compiles the source, and fills both caches
        app.checkout.python("-m", "hdp", "prepare", "--task", "heart")
        with app.started() as (user, _):
            user.example()
            user.go("Compare", _COMPARED)
    rounds = [(_consultation(old), _consultation(new)) for _ in range(repeats)]
    before, now = (pd.DataFrame(waits).median() for waits in zip(*rounds, strict=True))
    return table(
        ["Work", "Version 0.1.0", "Today", "Faster by"],
        [
            (work, duration(was), duration(now[work]), faster_by(now[work], was))
            for work, was in before.items()
        ],
    )


def _patient(user: User) -> Waits:
    user.example()
    tabs = {
        "What if": "It is not the effect",
        "Next test": "The dotted lines",
        "Inside the model": "A diamond marks",
        "Report": "For a letter",
    }
    waits = {f"Patient: {name}": user.tab(name, text) for name, text in tabs.items()}
    user.go("Compare", _COMPARED)
    return waits | {"Compare: three models side by side": user.tab("Side by side", "CNN’s support")}


def _cohort(user: User, rows: int) -> Waits:
    patients = simulated_patients(rows)
    patients["Old score"] = patients["age"] // 10 + (patients["sex"] == "male")
    waits = {
        "upload to risks": user.upload(_csv(patients), f"{rows:,} rows scored"),
        "validation": user.tab("Validation", "Save as a setting"),
        "comparison with a score": user.pick("Compare with", "Old score", "Decision curves"),
    }
    user.page.keyboard.press("Escape")
    user.tab("Risks", "Tick a row")
    user.page.get_by_role("button", name="Another file").click()
    user.press("Close this file", "Try the sample")
    return {f"Cohort of {rows:,} rows: {work}": waited for work, waited in waits.items()}


def _other_pages(user: User) -> Waits:
    waits = {f"To {name}": user.go(name, text) for name, text in _PAGES.items()}
    user.upload(_csv(simulated_patients(1000)), "Leave out")
    waits["Train on 1,000 rows: outcome to fields"] = user.pick("Outcome", "disease", "parameters")
    waits["Train on 1,000 rows: to held-out figures"] = user.press("Train", "held-out AUC")
    user.go("Benchmark", _PAGES["Benchmark"])
    waits["Benchmark: Significance"] = user.tab("Significance", "Holm’s correction")
    waits["Benchmark: ROC and precision"] = user.tab("ROC and precision", "The band is")
    user.go("Papers", _PAGES["Papers"])
    waits["Papers: one paper's claim"] = user.tab("Adaptive deep SVM", "Each dot is one repeat")
    user.go("Rhythm", _PAGES["Rhythm"])
    waits["Rhythm: upload to AF burden, 168 hours"] = user.upload(simulated_intervals(7), "168 h")
    return waits


def _other_screens(app: App, cohorts: tuple[int, ...]) -> list[tuple[str, str]]:
    """Each is the first of its kind in the server's life."""
    with app.started() as (user, _):
        time.sleep(_TYPING)
        waits = _patient(user)
        user.go("Cohort", "Try the sample")
        for rows in cohorts:
            waits |= _cohort(user, rows)
        waits |= _other_pages(user)
    return [(work, duration(waited)) for work, waited in waits.items()]


def _many_users(app: App, count: int, rounds: int = 3) -> tuple[str, str]:
    """Each enters their own patient and uploads their own file, and must see their own results."""
    model, memory = hdp.load("heart"), []
    example = model.task.examples["Man, 64, full work-up"]
    with app.started() as (first, server):
        users = [first, *(User(app.window.new_page()) for _ in range(count - 1))]
        for user in users:
            user.open()
            user.example()
        for turn in range(rounds):
            ages = {user: 35 + rounds * place + turn for place, user in enumerate(users)}
            files = {user: simulated_patients(2000 + age, seed=age) for user, age in ages.items()}
            for user, age in ages.items():
                user.type_age(age)
            for user, age in ages.items():
                user.sees(f"Age: {age} years")
                risk = model.consult({**example, "age": age}).risk
                assert user.page.locator(".answer .risk").inner_text() == percent(risk)
                user.page.get_by_role("link", name="Cohort", exact=True).click()
            for user, patients in files.items():
                if turn:
                    user.page.get_by_role("button", name="Another file").click()
                user.choose_file(_csv(patients))
            for user, patients in files.items():
                user.sees(f"{len(patients):,} rows scored")
                with user.page.expect_download() as download:
                    user.page.get_by_role("button", name="CSV").first.click()
                risks = pd.read_csv(download.value.path())["risk"]
                assert (risks - model.risk(patients)).abs().max() < 1e-5
                user.go("Patient", "This patient")
            memory.append(f"{server.memory_info().rss / 1e6:.0f}")
    return f"{count} sessions: server memory after each round", f"{', '.join(memory)} MB"


def measure(repeats: int = 3, cohorts: tuple[int, ...] = (1000, 100_000), users: int = 10) -> str:
    with sync_playwright() as playwright, release() as before, today() as now:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def app(checkout: Checkout) -> App:
            port = free_port()
            return App(checkout, browser.new_context(base_url=f"http://127.0.0.1:{port}"), port)

        new = app(now)
        beside = _beside_release(app(before), new, repeats)
        alone = [*_other_screens(new, cohorts), _many_users(new, users)]
    return f"{beside}\n\n{table(['Work', 'Today'], alone)}"
