"""A task's training patients."""

import hashlib
import inspect
import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.tasks.fields import Field
from hdp.tasks.task import Task, encode_column

DATA = Path(__file__).parent / "data"
SPREAD = ("low", "median", "high")


@dataclass(frozen=True, eq=False)
class Seen:
    """What a fitted model keeps of its training patients: no row, only these summaries."""

    prevalence: float
    low: np.ndarray  # of each field's codes
    median: np.ndarray
    high: np.ndarray

    def unfamiliar(self, codes: np.ndarray) -> np.ndarray:
        """Which values lie outside what training saw. They are scored, and flagged."""
        return (codes < self.low) | (codes > self.high)

    def widened(self, fields: int) -> "Seen":
        """For this many fields, of which training saw nothing of the further ones."""
        unseen = np.full(fields - len(self.low), np.nan)
        return Seen(self.prevalence, *(np.append(getattr(self, one), unseen) for one in SPREAD))


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    task: Task
    read: Callable[[], pd.DataFrame]
    summary: Seen | None = None  # in place of the rows, which an imported model comes without

    @property
    def name(self) -> str:
        return self.task.name

    @cached_property
    def table(self) -> pd.DataFrame:
        """The patients, in their stored order. Shared: do not change it."""
        return self.read()

    @cached_property
    def codes(self) -> np.ndarray:
        """Training keeps a patient who lacks a required field, as five Pima women do."""
        return np.column_stack([encode_column(f, self.table[f.name]) for f in self.task.fields])

    @property
    def outcomes(self) -> np.ndarray:
        return self.table[self.task.outcome].to_numpy(dtype=int)

    @property
    def groups(self) -> np.ndarray | None:
        return pd.factorize(self.table[self.task.group])[0] if self.task.group else None

    @cached_property
    def extended(self) -> "Dataset":
        """The same patients under `task.extended`, with none of its further fields done."""
        if self.task.extended is self.task:
            return self
        blank = dict.fromkeys((field.name for field in self.task.clinic_fields), np.nan)
        return Dataset(self.task.extended, self.table.assign(**blank).copy, self.summary)

    @cached_property
    def seen(self) -> Seen:
        if self.summary:
            return self.summary.widened(len(self.task.fields))
        return Seen(
            self.outcomes.mean(), *pd.DataFrame(self.codes).quantile([0, 0.5, 1]).to_numpy()
        )

    def check_has_rows(self) -> None:
        if self.summary:
            raise InputError(
                f"This needs the training patients, and {self.name} was imported without them."
            )

    @cached_property
    def data_hash(self) -> str:
        """Of the patients' values, so that it is the same whatever a file's line endings are."""
        columns = [np.nan_to_num(self.codes, nan=-1e9).round(9), self.outcomes]
        columns += [] if self.groups is None else [self.groups]
        return hashlib.sha256(np.column_stack(columns).astype("<f8").tobytes()).hexdigest()[:16]

    @cached_property
    def signature(self) -> str:
        """All that a model fitted to these patients depends on: labels and aliases are left out."""
        task = self.task
        shapes = [field.shape for field in task.fields]
        return repr((self.data_hash, shapes, inspect.getsource(task.derive), task.min_features))

    def __getstate__(self) -> dict:
        """Without the cached patients, which a worker reads for itself."""
        return {"task": self.task, "read": self.read, "summary": self.summary}

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {len(self.table):,} rows>"


def read_tidy_csv(path: Path | io.StringIO, fields: tuple[Field, ...]) -> pd.DataFrame:
    """Read a table of ours. Only an empty cell is a gap: "none" is a kind of chest pain."""
    words = {field.name: str for field in fields if field.levels}
    return pd.read_csv(path, dtype=words, keep_default_na=False, na_values=[""])
