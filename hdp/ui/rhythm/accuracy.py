"""The Accuracy tab: what the served model's training measured."""

from typing import Any

import pandas as pd
import streamlit as st

from hdp.rhythm import store
from hdp.ui.charts.rhythm import comparison
from hdp.ui.frame import chart
from hdp.ui.widgets import choose, download_csv, table

_TEST_SETS = {
    "afdb": "Patients with AF (afdb)",
    "mitdb": "Many ectopic beats (mitdb)",
    "nsrdb": "Healthy people (nsrdb)",
}
_ERRORS = {"mae": "Burden error", "mpe": "MPE", "smape": "SMAPE"}


def accuracy(*_recording: object) -> None:
    """A model from a short or an older training has only some of the tables."""
    views = {
        "Burden": _burden,
        "Episodes": _episodes,
        "By training share": _shares,
        "Optimisers": _optimisers,
    }
    files = {
        "Episodes": "episodes",
        "By training share": "training_share",
        "Optimisers": "optimisers",
    }
    tables = {"Burden": store.results()}
    for view, file in files.items():
        if (rows := store.further_results(file)) is not None:
            tables[view] = rows
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = choose("Measure", list(tables), "rhythm accuracy")
        rows = tables[view]
        if "set" in rows:
            sets = [name for name in _TEST_SETS if name in set(rows["set"])]
            rows = rows[
                rows["set"] == choose("Test set", sets, f"rhythm set {len(sets)}", _TEST_SETS)
            ]
    views[view](rows)


def _burden(rows: pd.DataFrame) -> None:
    first = rows.iloc[0]
    st.caption(
        f"{first['records']:.0f} MIT-BIH recordings, {first['hours']:.0f} hours, used for no "
        "training or tuning, though scored before. Burden error is the mean absolute error of a "
        "recording's burden, in percentage points; MPE is that error as a share of a true burden "
        f"of 1% or more. This page uses {store.MODELS[first['model']]}."
    )
    shown = {
        "Model": rows["model"].map(store.MODELS),
        "Burden error": rows["mae"],
        "95% range": [f"{row.mae_low:.2f} to {row.mae_high:.2f}" for row in rows.itertuples()],
        "RMSE": rows["rmse"],
        "MPE": rows.get("mpe"),
        "SMAPE": rows["smape"],
        "Sensitivity": rows["sensitivity"],
        "Specificity": rows["specificity"],
        "F1": rows["f1"],
    }
    formats = {"Burden error": "%.2f", "RMSE": "%.2f", "MPE": "%.0f%%", "SMAPE": "%.0f%%"}
    table(pd.DataFrame(shown).dropna(axis=1, how="all"), f"af_accuracy_{first['set']}", formats)


def _episodes(rows: pd.DataFrame) -> None:
    st.caption(
        "A found episode matches an annotated one of 30 s or more if they overlap by at least half "
        "of their joint length. Episode sensitivity is the share of annotated episodes matched, "
        "and episode precision the share of those found. A false episode touches no annotated AF, "
        "and a missed one touches nothing that was found. This page uses the first model."
    )
    shown = {
        "Model": rows["model"].map(store.MODELS),
        "Annotated": rows["annotated"],
        "Found": rows["found"],
        "Missed": rows["missed"],
        "Episode sensitivity": 100 * rows["sensitivity"],
        "Episode precision": 100 * rows["precision"],
        "False episodes a day": rows["false_per_day"],
    }
    name, formats = f"af_episode_accuracy_{rows['set'].iloc[0]}", {"False episodes a day": "%.1f"}
    table(pd.DataFrame(shown).dropna(axis=1, how="all"), name, formats, digits="%.0f%%")


def _shares(rows: pd.DataFrame) -> None:
    st.caption(
        "Figures 7 and 8 of Netra et al.: each network learns from a share of the training "
        f"records, once, on {_windows('share_effort')} windows. One short fit is noisy, so read no "
        "ranking into lines that lie close."
    )
    error = choose("Error", list(_ERRORS), "rhythm error", _ERRORS)
    lines = rows.pivot(index="share", columns="model", values=error)[rows["model"].unique()]
    title = f"{_ERRORS[error]} ({'points' if error == 'mae' else '%'})"
    chart(
        comparison(lines.rename(columns=store.MODELS), "Share of the training records (%)", title)
    )
    download_csv(rows, "af_training_share")


def _optimisers(rows: pd.DataFrame) -> None:
    st.caption(
        "Figure 9 of Netra et al.: each optimiser tunes AMCCNet once, from the same "
        f"{_plan()['population']} first settings. A trial learns from {_windows('trial_effort')} "
        "windows and is scored on development records. So few trials cannot rank the optimisers."
    )
    lines = rows.pivot(index="trial", columns="optimiser", values="rmse")
    chart(comparison(lines[rows["optimiser"].unique()], "Trials", "Least RMSE so far", steps=True))
    download_csv(rows, "af_optimisers")


def _plan() -> dict[str, Any]:
    return store.manifest(store.served_folder())["experiments"]


def _windows(effort: str) -> str:
    plan = _plan()[effort]
    return f"{plan['epochs'] * plan['per_epoch']:,}"
