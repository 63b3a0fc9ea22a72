"""The Cohort page's file and all that is worked out from it, in the session's memory only."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

import pandas as pd
import streamlit as st

from hdp.cohort import samples, scoring
from hdp.cohort.reader import Cohort, cohort_from_table, open_table
from hdp.risk.model import RiskModel
from hdp.risk.shapley import Explanation, OnShare
from hdp.tables.questions import Choices
from hdp.tables.table import Table
from hdp.tasks import Task, get_dataset
from hdp.ui.state import kept
from hdp.validation.validation import Validation, validate

T = TypeVar("T")
SAMPLE = "Sample cohort"


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes | None  # None for the sample, which follows the task
    digest: str = ""


def current_file() -> Upload | None:
    return st.session_state.get("cohort file")


def set_file(file: Upload | None) -> None:
    """Everything about the last file goes with it."""
    st.session_state["cohort file"] = file
    st.session_state["cohort work"] = {}
    st.session_state["cohort answers"] = {}
    st.session_state["cohort sheet"] = None
    st.session_state["cohort uploads"] = uploads() + 1


def uploads() -> int:
    """Part of the uploader's key: a new key empties it, and lets Streamlit drop its copy."""
    return st.session_state.get("cohort uploads", 0)


def keep_upload(key: str) -> None:
    """The uploader loses its file when the page is left, so the session keeps it."""
    if file := st.session_state[key]:
        data = file.getvalue()
        set_file(Upload(file.name, data, hashlib.sha256(data).hexdigest()))


def choices(task: Task) -> Choices:
    return st.session_state["cohort answers"].get(task.name, Choices())


def choose(task: Task, more: Choices | None) -> None:
    """Add to the user's answers about this file or, with None, forget them."""
    st.session_state["cohort answers"][task.name] = choices(task) | more if more else Choices()


def choose_sheet(name: str) -> None:
    st.session_state["cohort sheet"] = name
    st.session_state["cohort answers"] = {}


def _kept(stage: str, key: object, work: Callable[[], T]) -> T:
    return kept(st.session_state["cohort work"], stage, key, work)


@contextmanager
def progress_bar(text: str) -> Iterator[OnShare]:
    bar = st.progress(0.0, text)

    def show(share: float) -> None:
        bar.progress(share, text)

    yield show
    bar.empty()


def table_of(file: Upload, task: Task) -> Table:
    sheet = st.session_state["cohort sheet"], choices(task).encoding

    def read() -> Table:
        with st.spinner("Reading the file", show_time=True):
            return open_table(
                samples.sample(get_dataset(task)) if file.data is None else file.data, task, *sheet
            )

    return _kept("table", (file.digest, task.name, get_dataset(task).data_hash, sheet), read)


def cohort_of(table: Table, task: Task) -> Cohort:
    def read() -> Cohort:
        with st.spinner("Checking the rows", show_time=True):
            return cohort_from_table(table, get_dataset(task), choices(task))

    return _kept("cohort", (table, choices(task)), read)


@dataclass(eq=False)
class Scored:
    """A cohort under one model in one setting. The slower results wait until they are needed."""

    name: str
    cohort: Cohort
    model: RiskModel
    estimates: pd.DataFrame
    rows_key: str  # lasts as long as the cohort, so a ticked row is never another file's or task's
    asked: dict[str, Any]  # options of `validate`, which also last as long as the cohort
    _done: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def table(self) -> pd.DataFrame:
        return scoring.scored_table(self.cohort, self.model, self.estimates)

    def explanation(self, progress: OnShare | None = None) -> Explanation:
        explain = partial(scoring.explain_sample, self.cohort, self.model, progress)
        return kept(self._done, "explanation", None, explain)

    def validation(self) -> Validation:
        work = partial(validate, self.model, self.cohort, risk=self.estimates["risk"], **self.asked)
        return kept(self._done, "validation", dict(self.asked), work)


def scored(file: Upload, cohort: Cohort, model: RiskModel) -> Scored:
    def score() -> Scored:
        with progress_bar(f"Scoring {len(cohort.codes):,} {cohort.task.noun}s") as progress:
            estimates = scoring.estimate(cohort, model, progress)
        return Scored(
            file.name,
            cohort,
            model,
            estimates,
            _kept("rows", cohort, lambda: uuid4().hex),
            _kept("asked", cohort, dict),
        )

    return _kept("scored", (cohort, model.name, model.version, model.setting), score)
