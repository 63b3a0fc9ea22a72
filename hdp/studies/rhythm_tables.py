"""The tables of docs/rhythm-model.md, from the shipped AF model's stored results."""

from typing import Any

import pandas as pd

from hdp import home
from hdp.rhythm.corpus import TEST_SETS
from hdp.rhythm.store import MODELS, SERVED

_WHO = {
    "afdb": "Patients with AF",
    "mitdb": "Patients with many ectopic beats",
    "nsrdb": "Healthy people, with no AF",
}


def rhythm_tables() -> dict[str, pd.DataFrame]:
    """By the name of each table's place on the page."""
    results = _stored("results")
    return {
        "sets": _sets(results),
        "episodes": _episodes(),
        **{name: _burden(results[results["set"] == name]) for name in TEST_SETS},
        "worst": _worst_records(),
        "shares": _shares(),
        "optimisers": _optimisers(),
    }


def _stored(name: str) -> pd.DataFrame:
    table = pd.read_csv(home.ARTIFACTS / "af" / f"{name}.csv")
    return table[table["set"].isin(TEST_SETS)] if "set" in table else table


def _shown(values: pd.Series, form: str) -> pd.Series:
    return values.map(form.format, na_action="ignore").astype(object).fillna("")


def _table(columns: dict[str, Any]) -> pd.DataFrame:
    """A measure that is undefined for every row gets no column."""
    table = pd.DataFrame(columns)
    return table.loc[:, (table != "").any()]


def _sets(results: pd.DataFrame) -> pd.DataFrame:
    rows = results[results["model"] == SERVED]
    return _table(
        {
            "Test set": rows["set"],
            "Who": rows["set"].map(_WHO),
            "Records": rows["records"],
            "Hours": _shown(rows["hours"], "{:.0f}"),
        }
    )


def _episodes() -> pd.DataFrame:
    rows = _stored("episodes").sort_values("set", kind="stable")
    brief = rows["brief_missed"].astype(str) + " of " + rows["brief"].astype(str)
    return _table(
        {
            "Set": rows["set"],
            "Model": rows["model"].map(MODELS),
            "Annotated": rows["annotated"],
            "Found": rows["found"],
            "Sensitivity": _shown(rows["sensitivity"], "{:.0%}"),
            "Precision": _shown(rows["precision"].where(rows["annotated"] > 0), "{:.0%}"),
            "Brief ones missed": brief.where(rows["brief"] > 0, ""),
            "False a day": _shown(rows["false_per_day"], "{:.1f}"),
        }
    )


def _burden(rows: pd.DataFrame) -> pd.DataFrame:
    errors = [f"{r.mae:.2f} ({r.mae_low:.2f} to {r.mae_high:.2f})" for r in rows.itertuples()]
    return _table(
        {
            "Model": rows["model"].map(MODELS),
            "MAE (95% interval)": errors,
            "RMSE": _shown(rows["rmse"], "{:.2f}"),
            "MPE": _shown(rows["mpe"], "{:.0f}%"),
            "SMAPE": _shown(rows["smape"], "{:.0f}%"),
            "Sensitivity": _shown(rows["sensitivity"], "{:.3f}"),
            "Specificity": _shown(rows["specificity"], "{:.3f}"),
            "F1": _shown(rows["f1"].where(rows["sensitivity"].notna()), "{:.3f}"),
        }
    )


def _worst_records() -> pd.DataFrame:
    rows = _stored("records").query("model == @SERVED")
    rows = rows.loc[(rows["estimate"] - rows["burden"]).abs().nlargest(3).index]
    return _table(
        {
            "Record": rows["record"],
            "True burden": _shown(rows["burden"], "{:.0f}%"),
            "Reported": _shown(rows["estimate"], "{:.0f}%"),
        }
    )


def _shares() -> pd.DataFrame:
    rows = _stored("training_share")
    errors = _shown(rows["mae"], "{:.2f}").groupby([rows["model"], rows["share"]]).agg(" / ".join)
    table = errors.unstack().loc[rows["model"].unique()]
    return table.rename(index=MODELS, columns="{}%".format).reset_index(names="Network")


def _optimisers() -> pd.DataFrame:
    least = _stored("optimisers").groupby("optimiser", sort=False)["rmse"].min()
    return _table({"Optimiser": least.index, "Least RMSE": _shown(least, "{:.3f}")})
