"""Which of a cohort's rows a validation counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeGuard

import numpy as np
import pandas as pd
from scipy.special import expit

from hdp.cohort.reader import Cohort
from hdp.cohort.remarks import stricter_outcome
from hdp.cohort.subjects import Subjects, find_subjects
from hdp.errors import InputError
from hdp.evaluation.subgroups import age_bands
from hdp.methods.calibration import to_log_odds
from hdp.risk.model import RiskModel
from hdp.risk.setting import TRAINING
from hdp.risk.source import RiskSource
from hdp.tables.cells import is_gap, letters, parse_numbers, tidy
from hdp.tables.purpose import SITES

_MOST_SITES = 12


@dataclass(frozen=True, eq=False)
class Eligible:
    rows: pd.Index  # of `cohort.patients`
    outcomes: np.ndarray
    risk: np.ndarray  # in the model's setting
    people: np.ndarray  # each row's subject, numbered from 0
    factors: dict[str, pd.Series]
    left_out: dict[str, int]  # rows, by the reason
    held_out: int  # training patients, who are judged by their cross-validated risks
    seen_in_training: int  # those for whom the setting has no such risks
    grouped: bool  # whether one person may have several rows
    grouped_by: str  # the header of the column that showed it, if one did
    outcome_column: str
    outcome_caution: str


def check_outcomes(cohort: Cohort) -> pd.Series:
    if cohort.outcome_question:
        raise cohort.outcome_question
    if cohort.outcomes is None:
        raise InputError(
            f"Validation needs outcomes. Fill a column named {cohort.task.outcome}, or map the "
            "column that has them."
        )
    return cohort.outcomes


def _is_internal(cohort: Cohort) -> bool:
    return ((cohort.training_row >= 0) | cohort.maybe_training).mean() > 0.9


def _as_trained(source: RiskSource) -> TypeGuard[RiskModel]:
    """Cross-validation gave its risks for the training population only."""
    return isinstance(source, RiskModel) and source.setting.base == TRAINING


def as_judged(cohort: Cohort, source: RiskSource, risk: pd.Series) -> pd.Series:
    """In a file of nearly only training patients, they get their held-out risks."""
    if not (_as_trained(source) and _is_internal(cohort)):
        return risk
    held_out = source.training_patients.held_out[cohort.training_row]
    return risk.mask(cohort.training_row >= 0, expit(source.setting(to_log_odds(held_out))))


def eligible(
    cohort: Cohort, source: RiskSource, risk: pd.Series, by: Sequence[str] = ()
) -> Eligible:
    """Training patients are left out or, if nearly all the file, get their held-out risks."""
    outcomes = check_outcomes(cohort)
    seen = cohort.training_row >= 0
    learned = isinstance(source, RiskModel)  # a published score has seen none of them
    internal, as_trained = _is_internal(cohort), _as_trained(source)
    again = cohort.repeated | (seen & cohort.training_row.duplicated())
    reasons = {
        "with no outcome": outcomes.isna(),
        "that the score does not cover": risk.isna(),
        "of training patients": seen & (learned and not internal),
        "that may be training patients with gaps filled in": cohort.maybe_training & learned,
        "repeating an earlier one": again,
    }
    kept, left_out = pd.Series(True, risk.index), {"rejected": len(cohort.checks) - len(risk)}
    for reason, rows in reasons.items():
        left_out[reason] = int((kept & rows).sum())
        kept &= ~rows
    subjects = _subjects(cohort, outcomes)
    return Eligible(
        rows=risk.index[kept],
        outcomes=outcomes[kept].to_numpy(int),
        risk=as_judged(cohort, source, risk)[kept].to_numpy(),
        people=pd.factorize(_people(cohort, subjects)[kept])[0],
        factors={
            name: values[kept]
            for name, values in (*_factors(cohort), *(_factor(cohort, one) for one in by))
        },
        left_out={reason: count for reason, count in left_out.items() if count},
        held_out=int((kept & seen).sum()) if as_trained else 0,
        seen_in_training=int((kept & seen).sum()) if learned and not as_trained else 0,
        grouped=bool(cohort.task.group or subjects),
        grouped_by=subjects.header if subjects else "",
        outcome_column=cohort.columns[cohort.task.outcome].header,
        outcome_caution=stricter_outcome(cohort) if cohort.stricter_outcome else "",
    )


def _carried(cohort: Cohort, *names: str | None) -> pd.Series | None:
    """The patients' cells in the first unused column that has one of these names."""
    wanted = {letters(name) for name in names if name}
    for place, header in enumerate(cohort.cells.columns):
        if header in cohort.carried and letters(header) in wanted:
            return cohort.patients_cells(place).str.strip().replace("", np.nan)
    return None


def _subjects(cohort: Cohort, outcomes: pd.Series) -> Subjects | None:
    """The unused column by which one patient has several rows, if there is one."""
    unused = [place for place, verdict in enumerate(cohort.verdicts) if verdict.state == "unused"]
    if not unused:
        return None
    findings = pd.DataFrame(cohort.codes, outcomes.index)
    found = find_subjects(cohort.cells.iloc[outcomes.index, unused], findings, outcomes)
    return found[0] if found else None


def _people(cohort: Cohort, subjects: Subjects | None) -> pd.Series:
    """A number per subject. A row whose subject is unknown stands alone."""
    task, rows, groups = cohort.task, cohort.training_row, cohort.training.groups
    people = pd.Series(np.arange(len(rows)), rows.index)
    if (named := _carried(cohort, task.group)) is None and subjects:
        named = subjects.keys
    if named is not None:
        return people.mask(named.notna(), -1 - pd.factorize(named)[0])
    return people if groups is None else people.mask(rows >= 0, -1 - groups[rows])


def _factors(cohort: Cohort) -> Iterator[tuple[str, pd.Series]]:
    patients = cohort.patients
    for field in cohort.task.fields:
        values = patients[field.name]
        if field.levels and letters(field.name) in ("sex", "gender"):
            yield field.label, values
        elif not field.levels and letters(field.name) == "age" and values.notna().any():
            yield field.label, pd.Series(age_bands(values), patients.index)
    sites = _carried(cohort, cohort.task.site, *SITES)
    if sites is not None and 1 < sites.nunique() <= _MOST_SITES:
        yield "Site", sites


def _factor(cohort: Cohort, name: str) -> tuple[str, pd.Series]:
    """Any column, by its values or, if those are many numbers, by thirds."""
    place = cohort.table.position(name)
    header, cells = cohort.table.headers[place], tidy(cohort.patients_cells(place))
    for column in cohort.columns.values():  # as it was decoded
        if column.place == place and column.field.levels and column.field.name in cohort.patients:
            return column.field.label, cohort.patients[column.field.name]
    cells = cells.mask(is_gap(cells))
    if cells.nunique() <= _MOST_SITES:
        return header, cells
    numbers = pd.Series(parse_numbers(cells.fillna(""), cohort.table.decimal), cells.index)
    if numbers.count() < cells.count():
        raise InputError(f"{header!r} has over {_MOST_SITES} values, which is too many groups.")
    edges = np.unique(numbers.quantile([1 / 3, 2 / 3], interpolation="nearest"))
    labels = [
        f"Up to {edges[0]:g}",
        *(f"Over {a:g}, up to {b:g}" for a, b in pairwise(edges)),
        f"Over {edges[-1]:g}",
    ]
    return header, pd.cut(numbers, [-np.inf, *edges, np.inf], labels=labels)
