"""What happens when a test is not done, from training's `predictions` and `not_done` tables."""

from collections.abc import Sequence

import pandas as pd


def shifts(
    predictions: pd.DataFrame, not_done: pd.DataFrame, models: Sequence[str]
) -> pd.DataFrame:
    """`hidden`, `name`, `patients`, `model` and `shift`: the change in mean risk when one field, or
    all after one stage, is blanked for the patients who have it. Ideally it is zero."""
    intact = predictions.set_index("row").loc[not_done["row"], list(models)]
    change = not_done[list(models)].astype(float) - intact.to_numpy()
    blanked = change.groupby([not_done["hidden"], not_done["name"]], sort=False)
    means = blanked.mean().set_index(blanked.size().rename("patients"), append=True)
    return means.melt(var_name="model", value_name="shift", ignore_index=False).reset_index()


def worst_shifts(table: pd.DataFrame) -> pd.DataFrame:
    """The not-done shift: each model's row of `shifts` that is furthest from zero."""
    worst = table["shift"].abs().groupby(table["model"], sort=False).idxmax()
    return table.loc[worst].reset_index(drop=True)


def at_stage(predictions: pd.DataFrame, not_done: pd.DataFrame, stage: str) -> pd.DataFrame:
    """`predictions` as they were with nothing after this stage known.

    It holds the patients who were asked again with any test hidden, so the same at every stage.
    """
    asked = predictions[predictions["row"].isin(not_done["row"])].set_index("row")
    cut_short = not_done[(not_done["hidden"] == "after") & (not_done["name"].astype(str) == stage)]
    asked.update(cut_short.drop(columns=["hidden", "name"]).set_index("row"))
    return asked.reset_index()
