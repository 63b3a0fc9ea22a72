"""The four PhysioNet databases, and their division by record into fit, development and test."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hdp.errors import InputError
from hdp.rhythm import windows
from hdp.rhythm.annotations import decode
from hdp.rhythm.files.options import OptionNeeded

DATABASES = ("ltafdb", "nsrdb", "afdb", "mitdb")
TEST_SETS = ("afdb", "mitdb", "nsrdb")
_LONGEST_UNLABELLED_START = 3600.0  # seconds


@dataclass(frozen=True)
class Record:
    """A labelled recording. Each array has one entry per interval, gaps and artefacts included."""

    name: str
    intervals: np.ndarray
    af: np.ndarray
    ectopic: np.ndarray

    @property
    def kept(self) -> np.ndarray:
        return windows.usable(self.intervals)

    @property
    def series(self) -> np.ndarray:
        """The usable intervals, with the gaps closed up."""
        return self.intervals[self.kept]

    @property
    def labels(self) -> np.ndarray:
        """Whether each of `series` is AF."""
        return self.af[self.kept]


def annotation_files(folder: Path, database: str) -> list[Path]:
    files = sorted((folder / database).glob("*.atr"))
    if len(files) < 2:
        raise InputError(
            f"{folder / database} should hold the .atr and .hea files of PhysioNet's {database}. "
            "docs/rhythm-model.md says how to download them."
        )
    return files


def read_record(path: Path) -> Record:
    """Flutter and every other rhythm count as not AF, and so does a record with no labels."""
    try:
        header = path.with_suffix(".hea").read_bytes()
        labels = decode(path.read_bytes(), header)
        # In afdb the .atr file holds only the rhythm.
        source = (
            labels if len(labels.beats) else decode(path.with_suffix(".qrs").read_bytes(), header)
        )
    except FileNotFoundError as error:
        raise InputError(f"{error.filename} is missing.") from None
    except OptionNeeded as error:
        raise InputError(f"{path}: {error.text}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    ends = source.beats[1:]
    late_labels = len(labels.changes) and labels.changes[0] > _LONGEST_UNLABELLED_START
    known = ends >= (labels.changes[0] if late_labels else 0)
    return Record(
        name=f"{path.parent.name}/{path.stem}",
        intervals=np.diff(source.beats)[known],
        af=(labels.rhythm_at(ends) == "(AFIB")[known],
        ectopic=source.ectopic[1:][known],
    )


def training_records(folder: Path) -> tuple[list[Record], list[Record]]:
    """The records to fit on, and the development records that settle every other choice.

    Ours: development records are drawn mostly from those that could be mistaken for AF. Ranked by
    their ectopic beats outside AF, they are every third of ltafdb's upper half and every seventh
    of its lower half; ranked by sinus arrhythmia, every third of nsrdb's first half.
    """
    patients = [read_record(path) for path in annotation_files(folder, "ltafdb")]
    healthy = [read_record(path) for path in _halves(annotation_files(folder, "nsrdb"))[0]]
    patients.sort(key=lambda record: -np.sum(record.ectopic & ~record.af))
    healthy.sort(key=lambda record: -np.median(np.abs(np.diff(record.intervals))))
    upper, lower = _halves(patients)
    development = upper[1::3] + lower[1::7] + healthy[1::3]
    held_out = {record.name for record in development}
    return [record for record in patients + healthy if record.name not in held_out], development


def scoring_records(folder: Path, database: str) -> list[Record]:
    """One of the test sets."""
    files = annotation_files(folder, database)
    return [read_record(path) for path in (_halves(files)[1] if database == "nsrdb" else files)]


def _halves(items: list) -> tuple[list, list]:
    return items[: len(items) // 2], items[len(items) // 2 :]
