"""A task's schema: what is predicted, and from which fields. Its patients are in a `Dataset`."""

import dataclasses
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.tasks.fields import SHAPING, Field, FileForms
from hdp.tasks.frame_columns import frame_columns
from hdp.wording import quoted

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


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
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
    outcome_aliases: tuple[str, ...] = ()
    files: FileForms = dataclasses.field(default_factory=FileForms)
    layout: str = ""  # the built-in task whose fields these are, if any
    benchmark: bool = False  # for research only, even by this project's standard
    caution: str = ""  # said beside every risk
    group: str | None = None  # a column of subjects, whose rows never cross a split
    noun: str = "patient"  # what one row is
    site: str | None = None  # a column of hospitals, each left out of training in turn
    examples: Mapping[str, Findings] = dataclasses.field(default_factory=dict)  # all made up
    setting: Mapping[str, Any] | None = None  # the fields of the one that it was handed over in
    derive: Callable[[Values], list[Derived]] = no_derived
    min_features: int = 1  # the fewest that feature elimination may keep
    # For the `clinic` setting, which a task with such fields has as its default.
    clinic_fields: tuple[Field, ...] = ()
    clinic_examples: Mapping[str, Findings] = dataclasses.field(default_factory=dict)
    more_methods: tuple[str, ...] = ()  # trained beside the usual ones
    rule: Rule | None = None
    scores: tuple[str, ...] = ()  # the published scores of this outcome, in `risk.guideline`
    next_pages: Mapping[str, str] = dataclasses.field(default_factory=dict)  # page: its link's text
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

    @cached_property
    def extended(self) -> "Task":
        """With the `clinic_fields` after its own: all that a form or a file may hold."""
        if set(self.clinic_fields) <= set(self.fields):
            return self
        fields, examples = (
            self.fields + self.clinic_fields,
            {**self.examples, **self.clinic_examples},
        )
        return dataclasses.replace(self, fields=fields, examples=examples)

    def shaped(self, shapes: Sequence[Mapping[str, Any]]) -> "Task":
        """With each field as a stored `Field.shape` says that it was in training."""
        if [(one["name"], tuple(one["level_names"])) for one in shapes] != [
            (field.name, field.level_names) for field in self.fields
        ]:
            raise InputError(
                f"The fields or levels of {self.name} have changed since it was trained. Undo "
                f"that, or run: hdp train --task {self.name}"
            )
        fields = tuple(
            dataclasses.replace(field, **{name: _hashable(shape[name]) for name in SHAPING})
            for field, shape in zip(self.fields, shapes, strict=True)
        )
        return self if fields == self.fields else dataclasses.replace(self, fields=fields)

    def field(self, name: str) -> Field:
        return self.fields[self.names.index(name)]

    def worded(self, text: str) -> str:
        """Our own words about patients, for a task whose rows may be something else."""
        return text.replace("patient", self.noun).replace("Patient", self.noun.capitalize())

    def later_than(self, stage: str) -> np.ndarray:
        """Which optional fields are not yet known when the work-up has reached this stage."""
        order = self.stages.index
        return self.optional & [order(field.stage) > order(stage) for field in self.fields]

    def encode(self, patients: pd.DataFrame) -> np.ndarray:
        """Check patients and give models their input: a number per field, NaN for not done.

        A category becomes its level's position. Columns are known by the names that files use,
        and those that are plainly no field are ignored.
        """
        headers = patients.columns.tolist()
        found, unrecognised = frame_columns(self, tuple(map(str, headers)))
        if unrecognised:
            warnings.warn(
                f"Tests are missing, and may be in {quoted(unrecognised)} (not recognised). "
                "Rename or drop those columns.",
                stacklevel=2,
            )
        codes = np.full((len(self.fields), len(patients)), np.nan).T
        for index, field in enumerate(self.fields):
            if field.name in found:
                place, factor = found[field.name]
                codes[:, index] = encode_column(field, patients[headers[place]], factor)
            if field.required and np.isnan(codes[:, index]).any():
                raise InputError(f"{field.name} is required for every patient.")
        return np.ascontiguousarray(codes)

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

    def __repr__(self) -> str:
        return f"<Task {self.name}: {len(self.fields)} fields>"


def _hashable(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def encode_column(field: Field, column: pd.Series | pd.DataFrame, factor: float = 1) -> np.ndarray:
    if isinstance(column, pd.DataFrame):
        raise InputError(f"There are {column.shape[1]} columns named {field.name}.")
    if field.levels:  # each distinct value is looked up once
        places, values = column.array.factorize()
        levels = _levels(field)
        codes = np.array([*(levels.get(value, np.inf) for value in values), np.nan])[places]
    elif column.dtype == float:
        codes = column.to_numpy() * factor
    else:
        codes = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan) * factor
        codes[np.isnan(codes) & ~pd.isna(column.array)] = np.inf
    wrong = field.impossible(codes)
    if wrong.any():  # the value itself is left out, because errors can reach a log
        raise InputError(f"{field.name} must be {field.allowed} (patient {wrong.argmax() + 1}).")
    return codes


def _levels(field: Field) -> dict[Any, int]:
    """Each level's position. A DataFrame may hold no, yes or a name that is a code as a number."""
    named: dict[Any, int] = {name: place for place, name in enumerate(field.level_names)}
    if field.level_names == ("no", "yes"):
        return named | {0: 0, 1: 1}
    return named | {int(name): place for name, place in named.items() if name.isdecimal()}
