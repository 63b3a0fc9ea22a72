"""What would make a table's cross-validation meaningless, found before any training."""

import pandas as pd
from sklearn.metrics import roc_auc_score

from hdp.errors import InputError
from hdp.intake.infer import MAX_LEVELS
from hdp.tables.cells import is_gap, tidy
from hdp.tables.questions import Answer, Choices, Question

MIN_EVENTS = 20
MIN_SUBJECTS = 7  # of each class, so that every inner fold still has one
MAX_FIELDS = 100
_GIVES_AWAY = 0.995


def check_events(outcomes: pd.Series, groups: pd.Series | None) -> None:
    for value, who in ((1, "have"), (0, "do not have")):
        count = int((outcomes == value).sum())
        if count == 0:
            raise InputError(f"There is one class only: no rows {who} the outcome.")
        if count < MIN_EVENTS:
            raise InputError(
                f"Too few events: only {count} rows {who} the outcome, and nested "
                f"cross-validation needs at least {MIN_EVENTS} of each class."
            )
        if groups is not None and (people := groups[outcomes == value].nunique()) < MIN_SUBJECTS:
            raise InputError(
                f"Too few events: only {people} groups {who} the outcome, and nested "
                f"cross-validation needs at least {MIN_SUBJECTS} of each class."
            )


def leak(values: pd.Series, outcomes: pd.Series) -> Question | None:
    """Ask about a column whose values, or whose gaps, all but spell out the outcome."""
    known = values.notna()
    scores = values if values.dtype == float else outcomes.groupby(values).transform("mean")
    if values.nunique() <= 20:  # numeric codes need not be in order
        scores = outcomes.groupby(values).transform("mean")
    enough = outcomes[known].value_counts().reindex([0, 1], fill_value=0).min() >= MIN_EVENTS / 2
    how = {"gaps": roc_auc_score(outcomes, known)}
    if enough:
        how["values"] = roc_auc_score(outcomes[known], scores[known])
    for part, auc in how.items():
        if max(auc, 1 - auc) >= _GIVES_AWAY:
            name = str(values.name)
            return Question(
                f"Column {name!r} gives the outcome away: its {part} alone have an AUC of "
                f"{max(auc, 1 - auc):.3f}.",
                [
                    Answer(
                        f"--drop {name!r}", "It is recorded after the outcome", Choices(drop=[name])
                    ),
                    Answer(f"--keep {name!r}", "It is truly known before", Choices(keep=[name])),
                ],
            )
    return None


def repeated_rows(patients: pd.DataFrame, groups: pd.Series | None) -> pd.Series:
    """Rows that repeat an earlier one, other than within a group, beyond what chance explains.

    In a table of a few categories many patients are alike, and that is no repeat.
    """
    hashes = pd.util.hash_pandas_object(patients, index=False)
    again = hashes.duplicated()
    if groups is not None:
        again &= groups != groups.groupby(hashes).transform("first")
    distinct = patients[~hashes.duplicated()]
    shares = (patients[name].map(distinct[name].value_counts(normalize=True)) for name in patients)
    # How many other patients would equal this row by chance. Correlated fields make it more, hence
    # the margin, and a gap is no evidence.
    by_chance = len(patients) * pd.concat(shares, axis=1).fillna(1).prod(axis=1)
    return again & (by_chance < 1e-4)


def ask_about_repeats(lines: pd.Index) -> Question:
    return Question(
        f"{len(lines):,} rows repeat an earlier patient (the first is line {lines[0]}). A patient "
        "on both sides of a split makes a model look better than it is. Drop the repeats, or name "
        "the column of patients with --group COLUMN.",
        [Answer("--drop-repeats", "Keep the first of each", Choices(drop_repeats=True))],
    )


def repeated_identifier(header: str, cells: pd.Series, groups: pd.Series | None) -> Question | None:
    ids = tidy(cells)[~is_gap(cells)]
    people = pd.DataFrame({"id": ids, "group": ids.index if groups is None else groups[ids.index]})
    crossing = people.drop_duplicates()["id"].duplicated()
    if not crossing.any() or ids.nunique() <= MAX_LEVELS:  # so few are wards or doctors
        return None
    return Question(
        f"{header!r} repeats (first on line {crossing.idxmax()}), so one patient could be on both "
        "sides of a split.",
        [
            Answer(f"--group {header!r}", "Keep each one's rows together", Choices(group=header)),
            Answer(f"--drop {header!r}", "It does not identify patients", Choices(drop=[header])),
        ],
    )
