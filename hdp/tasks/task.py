"""A task: what is predicted, from which fields, on which patients."""

import dataclasses
import hashlib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.tasks.fields import Field, FileForms

DATA = Path(__file__).parent / "data"
Values = Mapping[str, np.ndarray]
Findings = Mapping[str, float | str | None]


class Derived(NamedTuple):
    """A feature computed from other fields, onto which a network's maps fold it back."""

    name: str
    sources: tuple[str, ...]
    values: np.ndarray


class Rule(NamedTuple):
    """A plain rule that nearly describes the outcome, shown beside the model."""

    text: str
    holds: Callable[[Values], np.ndarray]


@dataclass(frozen=True, kw_only=True)
class Card:
    source: str
    credit: str
    licence: str
    population: str
    limits: str
    intended_use: str


def no_derived(_values: Values) -> list[Derived]:
    return []


@dataclass(frozen=True, kw_only=True, eq=False)
class Task:
    name: str
    title: str
    fields: tuple[Field, ...]
    outcome: str  # the column of 0 and 1
    outcome_label: str
    # These two complete "Of 100 patients like this <population>, about 62 <event>."
    population: str
    event: str
    card: Card
    read: Callable[[], pd.DataFrame]
    outcome_aliases: tuple[str, ...] = ()
    files: FileForms = dataclasses.field(default_factory=FileForms)
    layout: str = ""  # the built-in task whose fields these are, if any
    benchmark: bool = False  # for research only, even by this project's standard
    caution: str = ""  # said beside every risk
    group: str | None = None  # a column of subjects, whose rows never cross a split
    site: str | None = None  # a column of hospitals, each left out of training in turn
    examples: Mapping[str, Findings] = dataclasses.field(default_factory=dict)  # all made up
    settings: Mapping[str, float] = dataclasses.field(default_factory=dict)  # name: prevalence
    derive: Callable[[Values], list[Derived]] = no_derived
    min_features: int = 1  # the fewest that feature elimination may keep
    rule: Rule | None = None
    folder: Path | None = None  # where a task of the user's own is stored

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    @property
    def stages(self) -> list[str]:
        return list(dict.fromkeys(field.stage for field in self.fields))

    @property
    def optional(self) -> np.ndarray:
        return np.array([not field.required for field in self.fields])

    def field(self, name: str) -> Field:
        return self.fields[self.names.index(name)]

    def later_than(self, stage: str) -> np.ndarray:
        """Which optional fields are not yet known when the work-up has reached this stage."""
        order = self.stages.index
        return self.optional & [order(field.stage) > order(stage) for field in self.fields]

    @cached_property
    def table(self) -> pd.DataFrame:
        """The training patients, in their stored order. Shared: do not change it."""
        return self.read()

    @cached_property
    def codes(self) -> np.ndarray:
        """Training keeps a patient who lacks a required field, as five Pima women do."""
        return np.column_stack([_encode(field, self.table[field.name]) for field in self.fields])

    @property
    def outcomes(self) -> np.ndarray:
        return self.table[self.outcome].to_numpy(dtype=int)

    @property
    def groups(self) -> np.ndarray | None:
        return pd.factorize(self.table[self.group])[0] if self.group else None

    @cached_property
    def seen_range(self) -> tuple[np.ndarray, np.ndarray]:
        return np.nanmin(self.codes, axis=0), np.nanmax(self.codes, axis=0)

    def unfamiliar(self, codes: np.ndarray) -> np.ndarray:
        """Which values lie outside what training saw. They are scored, and flagged."""
        return (codes < self.seen_range[0]) | (codes > self.seen_range[1])

    @cached_property
    def data_hash(self) -> str:
        """Of the patients' values, so that it is the same whatever a file's line endings are."""
        columns = [np.nan_to_num(self.codes, nan=-1e9).round(9), self.outcomes]
        columns += [] if self.groups is None else [self.groups]
        return hashlib.sha256(np.column_stack(columns).astype("<f8").tobytes()).hexdigest()[:16]

    @cached_property
    def signature(self) -> str:
        """All of this task that a fitted model depends on: labels and aliases are left out."""
        shape = [
            (
                f.name,
                f.level_names,
                f.ordered,
                f.apart,
                f.skewed,
                f.required,
                f.stage,
                f.view,
                f.trend,
            )
            for f in self.fields
        ]
        return repr((self.data_hash, shape, inspect.getsource(self.derive), self.min_features))

    def encode(self, patients: pd.DataFrame) -> np.ndarray:
        """Check patients and give models their input: a number per field, NaN for not done.

        A category becomes its level's position. Columns that are not fields are ignored.
        """
        codes = np.full((len(patients), len(self.fields)), np.nan)
        for index, field in enumerate(self.fields):
            if field.name in patients:
                codes[:, index] = _encode(field, patients[field.name])
            elif other := _near_miss(field, patients.columns):
                raise InputError(
                    f"Column {other!r} looks like {field.name!r}. Rename it, or read the file "
                    "with hdp.read_cohort, which also decodes its values."
                )
            if field.required and np.isnan(codes[:, index]).any():
                raise InputError(f"{field.name} is required for every patient.")
        return codes

    def decode(self, codes: np.ndarray) -> pd.DataFrame:
        """The inverse of `encode`."""
        columns = {}
        for field, column in zip(self.fields, codes.T, strict=True):
            words = np.array([*field.level_names, None], dtype=object)
            positions = np.nan_to_num(column, nan=-1).astype(int) if field.levels else None
            columns[field.name] = column if positions is None else words[positions]
        return pd.DataFrame(columns)

    def __deepcopy__(self, memo: dict) -> "Task":
        return self  # immutable, and scikit-learn copies an estimator's parameters freely

    def __getstate__(self) -> dict:
        """Without the cached patients, which would otherwise ride along in every fitted model."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def __setstate__(self, state: dict) -> None:
        Task.__init__(self, **state)  # one cached by an earlier release gains any new defaults


def read_table(path: Path, fields: tuple[Field, ...]) -> pd.DataFrame:
    """Read a tidy table of ours. Only an empty cell is a gap: "none" is a kind of chest pain."""
    words = {field.name: str for field in fields if field.levels}
    return pd.read_csv(path, dtype=words, keep_default_na=False, na_values=[""])


def _encode(field: Field, column: pd.Series | pd.DataFrame) -> np.ndarray:
    if isinstance(column, pd.DataFrame):
        raise InputError(f"There are {column.shape[1]} columns named {field.name}.")
    if field.levels:
        positions = pd.Index(field.level_names, dtype=object).get_indexer(column.astype(object))
        codes = np.where(positions < 0, np.nan, positions)
    else:
        codes = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    wrong = field.impossible(codes) | (np.isnan(codes) & column.notna().to_numpy())
    if wrong.any():  # the value itself is left out, because errors can reach a log
        raise InputError(f"{field.name} must be {field.allowed} (patient {wrong.argmax() + 1}).")
    return codes


def _near_miss(field: Field, columns: pd.Index) -> str | None:
    spellings = {name.casefold() for name in (field.name, field.label, *field.aliases)}
    return next((name for name in columns if str(name).strip().casefold() in spellings), None)
