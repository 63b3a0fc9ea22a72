"""A file's fields beside the training data's, which shows a wrong unit or code at a glance."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hdp.cohort.reader import Cohort
from hdp.cohort.remarks import read_as, remarks
from hdp.tasks import Field
from hdp.wording import quartiles

if TYPE_CHECKING:
    from hdp.risk.model import RiskModel


def field_table(cohort: Cohort) -> pd.DataFrame:
    """A row per field: its column, how that was read, and its values beside the training data's."""
    task, rows = cohort.task, []
    for field, here, there in zip(
        task.fields, cohort.codes.T, cohort.training.codes.T, strict=True
    ):
        column = cohort.columns.get(field.name)
        if not (column or field.learned):
            continue
        rows.append(
            {
                "Field": field.label,
                "Column": column.header if column else "",
                "Read as": read_as(column) if column else "not in the file",
                "Not done": f"{np.isnan(here).mean():.0%}",
                "Your file": _spread(field, here),
                "Training": _spread(field, there),
            }
        )
    return pd.DataFrame(rows)


def reading_sheets(cohort: Cohort, model: "RiskModel") -> dict[str, pd.DataFrame]:
    """What goes with the risks into a workbook."""
    rows = [(remark.topic, remark.text) for remark in remarks(cohort, model)]
    rows += [("Model", f"{model.label}, version {model.version}"), ("Setting", model.setting.name)]
    about = pd.DataFrame(rows, columns=["Topic", "Remark"])
    return {"How it was read": about, "Fields": field_table(cohort)}


def _spread(field: Field, codes: np.ndarray) -> str:
    """The median and quartiles, or the share of a category's commonest values."""
    known = codes[~np.isnan(codes)]
    if not (field.levels and len(known)):
        return quartiles(known)
    shares = np.bincount(known.astype(int), minlength=len(field.levels)) / len(known)
    shown = [1] if len(shares) == 2 else np.argsort(-shares, kind="stable")[:2].tolist()
    return ", ".join(f"{field.level_names[level]} {shares[level]:.0%}" for level in shown)


def distributions(cohort: Cohort) -> dict[str, pd.DataFrame]:
    """For each field that has values, their shares in the `file` and in `training`, `at` each
    level or at the middle of each band."""
    task, found = cohort.task, {}
    for field, *sides in zip(task.fields, cohort.codes.T, cohort.training.codes.T, strict=True):
        here, there = (codes[~np.isnan(codes)] for codes in sides)
        if not (len(here) and len(there)):
            continue
        low = min(np.quantile(codes, 0.01) for codes in (here, there))
        high = max(np.quantile(codes, 0.99) for codes in (here, there))
        if field.levels:
            edges = np.arange(len(field.levels) + 1) - 0.5
        elif field.count and high - low < 20:
            edges = np.arange(np.floor(low), np.ceil(high) + 2) - 0.5
        else:
            edges = np.histogram_bin_edges([low, high], 12)
        file, training = (
            np.histogram(codes.clip(edges[0], edges[-1]), edges)[0] / len(codes)
            for codes in (here, there)
        )
        at = field.level_names or (edges[1:] + edges[:-1]) / 2
        found[field.name] = pd.DataFrame({"at": at, "file": file, "training": training})
    return found
