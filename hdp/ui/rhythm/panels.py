"""The Rhythm page's choice of recording, and its table of accuracy."""

from pathlib import PurePath

import pandas as pd
import streamlit as st

from hdp.rhythm import store
from hdp.rhythm.analysis import Analysis, analyse
from hdp.rhythm.examples import EXAMPLES, simulate
from hdp.rhythm.reader import read
from hdp.ui.widgets import table

_UPLOAD = "Your file"
_TEST_SETS = {
    "afdb": "Patients with AF (MIT-BIH afdb)",
    "mitdb": "Many ectopic beats (MIT-BIH mitdb)",
    "nsrdb": "Healthy people (half of MIT-BIH nsrdb)",
}


def pick_recording() -> None:
    """The uploader and the examples. An upload stays in the session when the page is left."""
    row = st.container(key="recording", horizontal=True)
    row.file_uploader(
        "Your RR intervals",
        accept_multiple_files=True,
        key="rhythm upload",
        on_change=_keep_upload,
        help="One column of intervals in milliseconds or seconds, a table with an RR column, or "
        "WFDB annotations (.atr or .qrs) together with their .hea file.",
    )
    choices = [_UPLOAD] * bool(st.session_state.get("rhythm files")) + list(EXAMPLES)
    row.radio("Show", choices, key="rhythm choice", persist_state="session")


def _keep_upload() -> None:
    state = st.session_state
    # The uploader piles files up, so keep the newest, with any others of its WFDB record.
    uploads = state["rhythm upload"]
    records = [PurePath(file.name).stem for file in uploads]
    state["rhythm files"] = {
        file.name: file.getvalue()
        for file, record in zip(uploads, records, strict=True)
        if record == records[-1]
    }
    state["rhythm choice"] = _UPLOAD if state["rhythm files"] else next(iter(EXAMPLES))
    state.pop("rhythm analysis", None)


def current_analysis() -> Analysis:
    state = st.session_state
    choice = state["rhythm choice"]
    if state.get("rhythm analysis", (None,))[0] != choice:
        with st.spinner("Looking for AF"):
            files = state["rhythm files"] if choice == _UPLOAD else None
            analysis = analyse(read(files) if files else simulate(EXAMPLES[choice]))
        state["rhythm analysis"] = choice, analysis
        state.pop("rhythm span", None)
    return state["rhythm analysis"][1]


def accuracy() -> None:
    """Every model compared, on one test set."""
    chosen = st.segmented_control(
        "Test set",
        list(_TEST_SETS),
        default="afdb",
        required=True,
        format_func=_TEST_SETS.__getitem__,
        label_visibility="collapsed",
    )
    results = store.results()
    rows = results[results["set"] == chosen]
    st.caption(
        f"{rows['records'].iloc[0]:.0f} recordings, {rows['hours'].iloc[0]:.0f} hours, used for no "
        "training or tuning. Burden error is the mean absolute error of a recording's burden, in "
        "percentage points. This page uses AMCCNet."
    )
    shown = {
        "Model": rows["model"].map(store.MODELS),
        "Burden error": rows["mae"],
        "95% range": [f"{row.mae_low:.2f} to {row.mae_high:.2f}" for row in rows.itertuples()],
        "RMSE": rows["rmse"],
        "SMAPE": rows["smape"],
        "Sensitivity": rows["sensitivity"],
        "Specificity": rows["specificity"],
        "F1": rows["f1"],
    }
    formats = {"Burden error": "%.2f", "RMSE": "%.2f", "SMAPE": "%.0f%%"}
    table(pd.DataFrame(shown).dropna(axis=1, how="all"), f"af_accuracy_{chosen}", formats)
