"""What would make a table's cross-validation meaningless, found before any training."""

import pandas as pd
from scipy.special import pdtr

from hdp.cohort.subjects import Subjects
from hdp.errors import InputError
from hdp.evaluation.metrics import auc
from hdp.tables.heading import words_of
from hdp.tables.questions import Answer, Choices, Question

MIN_EVENTS = 20
MIN_SUBJECTS = 7  # of each class, so that every inner fold still has one
MAX_FIELDS = 100
_GIVES_AWAY = 0.995
_TIME = {"time", "days", "day", "weeks", "months", "mos", "years", "yrs", "duration", "length"}
_TIME |= {"period", "t", "d"}
_UNTIL = {"follow", "followup", "followed", "fu", "fup", "survival", "surv", "observation", "os"}
_UNTIL |= {"pfs", "dfs", "censor", "censored", "censoring", "death", "event", "outcome", "stay"}
_FOLLOW_UP = {"time", "days", "months", "followup", "fu", "futime", "survtime", "survival", "tte"}
_FOLLOW_UP |= {"los", "lenfol", "followuptime", "survivaltime"}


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
    measured = values.dtype == float and values.nunique() > 20  # codes need not be in order
    scores = values if measured else outcomes.groupby(values).transform("mean")
    enough = outcomes[known].value_counts().reindex([0, 1], fill_value=0).min() >= MIN_EVENTS / 2
    how = {"gaps": auc(outcomes, known)}
    if enough:
        how["values"] = auc(outcomes[known], scores[known])
    for part, area in how.items():
        if (area := max(area, 1 - area)) >= _GIVES_AWAY:
            how_much = f"its {part} alone have an AUC of {area:.3f}"
            return _ask_when_known(str(values.name), f"gives the outcome away: {how_much}")
    return None


def follow_up(values: pd.Series) -> Question | None:
    """Ask about a time that ends with the outcome. Its values cannot show that; its name can."""
    name = str(values.name)
    words = set(words_of(name))
    alone = "".join(words_of(name)) in _FOLLOW_UP or (words <= _TIME | {"in"} and "time" in words)
    until = words & _TIME and words & _UNTIL and not words & {"since", "prior", "previous", "age"}
    if values.dtype == float and (alone or until):
        return _ask_when_known(
            name, "looks like follow-up time, which is not known when the risk is wanted"
        )
    return None


def _ask_when_known(name: str, why: str) -> Question:
    answers = [
        Answer(f"--drop {name!r}", "It is recorded after the outcome", Choices(drop=[name])),
        Answer(f"--keep {name!r}", "It is truly known before", Choices(keep=[name])),
    ]
    return Question(f"Column {name!r} {why}.", answers)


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
    rare = by_chance < 1e-4
    # Among many rows, even a rare coincidence is bound to happen now and then.
    expected = 10 * by_chance[rare].sum() / 2
    fewer_by_chance = pdtr((again & rare).sum() - 1, expected)  # Poisson's distribution
    return again & rare & (fewer_by_chance >= 0.999)


def ask_about_repeats(lines: pd.Index) -> Question:
    return Question(
        f"{len(lines):,} rows repeat an earlier patient (the first is line {lines[0]}). A patient "
        "on both sides of a split makes a model look better than it is. Drop the repeats, or name "
        "the column of patients with --group COLUMN.",
        [Answer("--drop-repeats", "Keep the first of each", Choices(drop_repeats=True))],
    )


def ask_about_subjects(subjects: Subjects, groups: pd.Series | None) -> Question | None:
    """Unless the user's `groups` already keep each one's rows together."""
    header, keys = subjects.header, subjects.keys.dropna()
    people = pd.DataFrame(
        {"id": keys, "group": keys.index if groups is None else groups[keys.index]}
    )
    crossing = people.drop_duplicates()["id"].duplicated()
    if not crossing.any() or (groups is not None and subjects.may_be_measured):
        return None
    otherwise = Answer(
        f"--drop {header!r}", "It does not identify patients", Choices(drop=[header])
    )
    if subjects.may_be_measured:
        otherwise = Answer(f"--keep {header!r}", "It is a measurement", Choices(keep=[header]))
    return Question(
        f"{'A part of ' * subjects.within}{header!r} repeats (first on line {crossing.idxmax()}): "
        f"it has {keys.nunique():,} values in {len(keys):,} rows, so one patient could be on both "
        "sides of a split.",
        [
            Answer(f"--group {header!r}", "Keep each one's rows together", Choices(group=header)),
            otherwise,
        ],
    )
