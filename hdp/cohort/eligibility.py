"""Which of a cohort's rows a validation counts. No patient is judged by a model that saw them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit

from hdp.cohort.headers import letters
from hdp.cohort.reader import Cohort
from hdp.errors import InputError
from hdp.evaluation.subgroups import age_bands
from hdp.methods.calibration import to_log_odds
from hdp.risk.wording import counted

if TYPE_CHECKING:
    from hdp.risk.model import RiskModel

_SITES = ("hospital", "site", "centre", "center", "clinic", "dataset")
_MOST_SITES = 12


@dataclass(frozen=True, eq=False)
class Eligible:
    outcomes: np.ndarray
    risk: np.ndarray  # in the model's setting
    people: np.ndarray  # each row's subject, numbered from 0
    factors: dict[str, pd.Series]
    who: list[str]  # sentences on which rows count


def check_outcomes(cohort: Cohort) -> pd.Series:
    if cohort.outcome_question:
        raise cohort.outcome_question
    if cohort.outcomes is None:
        raise InputError(
            f"Validation needs outcomes. Fill a column named {cohort.task.outcome}, or map the "
            "column that has them."
        )
    return cohort.outcomes


def eligible(cohort: Cohort, model: "RiskModel", risk: pd.Series) -> Eligible:
    """Training patients are left out or, if nearly all the file, get their held-out risks."""
    outcomes = check_outcomes(cohort)
    seen = cohort.training_row >= 0
    internal = (seen | cohort.unplaced).mean() > 0.9
    again = cohort.repeated | (seen & cohort.training_row.duplicated())
    reasons = {
        "with no outcome": outcomes.isna(),
        "of training patients": seen & (not internal),
        "that may be training patients with gaps filled in": cohort.unplaced,
        "repeating an earlier one": again,
    }
    kept, left_out = pd.Series(True, risk.index), []
    if rejected := len(cohort.checks) - len(kept):
        left_out.append(f"{counted(rejected, 'row')} rejected")
    for reason, rows in reasons.items():
        if count := (kept & rows).sum():
            left_out.append(f"{counted(count, 'row')} {reason}")
        kept &= ~rows

    who = [f"Left out: {'; '.join(left_out)}."] if left_out else []
    if internal:
        held_out = model.artifacts.table("predictions")[model.name].to_numpy()[cohort.training_row]
        risk = risk.mask(seen, expit(model.setting(to_log_odds(held_out))))
        who.append(
            f"{(kept & seen).sum():,} are training patients, judged by the risks that their own "
            "records got when held out in cross-validation. This is no external validation."
        )
    factors = {name: values[kept] for name, values in _factors(cohort)}
    people = pd.factorize(_people(cohort)[kept])[0]
    return Eligible(outcomes[kept].to_numpy(int), risk[kept].to_numpy(), people, factors, who)


def _carried(cohort: Cohort, *names: str | None) -> pd.Series | None:
    """The patients' cells in the first unused column that has one of these names."""
    wanted = {letters(name) for name in names if name}
    for place, header in enumerate(cohort.cells.columns):
        if header in cohort.carried and letters(header) in wanted:
            return cohort.cells.iloc[cohort.patients.index, place].str.strip().replace("", np.nan)
    return None


def _people(cohort: Cohort) -> pd.Series:
    """A number per subject. A row whose subject is unknown stands alone."""
    task, rows = cohort.task, cohort.training_row
    people = pd.Series(np.arange(len(rows)), rows.index)
    if (named := _carried(cohort, task.group)) is not None:
        return people.mask(named.notna(), -1 - pd.factorize(named)[0])
    return people if task.groups is None else people.mask(rows >= 0, -1 - task.groups[rows])


def _factors(cohort: Cohort) -> Iterator[tuple[str, pd.Series]]:
    patients = cohort.patients
    for field in cohort.task.fields:
        values = patients[field.name]
        if field.levels and letters(field.name) in ("sex", "gender"):
            yield field.label, values
        elif not field.levels and letters(field.name) == "age" and values.notna().any():
            yield field.label, pd.Series(age_bands(values), patients.index)
    sites = _carried(cohort, cohort.task.site, *_SITES)
    if sites is not None and 1 < sites.nunique() <= _MOST_SITES:
        yield "Site", sites
