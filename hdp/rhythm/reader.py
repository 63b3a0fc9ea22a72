"""A user's file to a recording: a column of intervals, a table with one, or WFDB annotations."""

import os
from collections.abc import Mapping
from pathlib import Path, PurePath

import numpy as np
from numpy.typing import ArrayLike

from hdp.errors import InputError
from hdp.rhythm import annotations
from hdp.rhythm.analysis import Analysis, Recording, analyse
from hdp.rhythm.plausibility import check_intervals
from hdp.rhythm.rr_table import read_rr_table
from hdp.tables.sheet import read_bytes

_MOST_ANNOTATION_MB = 10
_ANNOTATORS = (".qrs", ".qrsc", ".atr", ".ann", ".ecg", ".wqrs", ".gqrs", ".sqrs")
_HEADER, _SIGNAL = ".hea", ".dat"


def read_file(path: Path) -> Recording:
    """Read a file. For WFDB annotations, the record's .hea and .qrs are sought beside it."""
    paths = [path]
    if path.suffix.lower() in _ANNOTATORS:
        paths += filter(Path.is_file, map(path.with_suffix, (_HEADER, ".qrs")))
    return read({each.name: read_bytes(each) for each in paths})


def read(files: Mapping[str, bytes]) -> Recording:
    """Read one table, or the files of one WFDB record, given by name."""
    by_suffix = {PurePath(name).suffix.lower(): name for name in files}
    annotated = [name for suffix, name in by_suffix.items() if suffix in _ANNOTATORS]
    records = {PurePath(name).stem for name in files}
    if len(records) > 1 or (len(files) > 1 and not annotated):
        raise InputError("Give one recording at a time: one table, or the files of one record.")
    if annotated:
        header = files[by_suffix[_HEADER]] if _HEADER in by_suffix else None
        return _read_annotations({name: files[name] for name in annotated}, header)
    [(name, content)] = files.items()
    if _HEADER in by_suffix or (_SIGNAL in by_suffix and b"\0" in content):
        raise InputError(f"{name} holds no beat times. Give the record's .atr or .qrs file.")
    return read_rr_table(name, content)


def _read_annotations(files: Mapping[str, bytes], header: bytes | None) -> Recording:
    """Only the times of the beats are used, never their labels or the rhythm's."""
    for name, content in files.items():
        if len(content) > _MOST_ANNOTATION_MB << 20:
            raise InputError(f"{name} is larger than the limit of {_MOST_ANNOTATION_MB} MB.")
        beats = annotations.decode(content, header).beats
        if len(beats):
            intervals = np.diff(beats).clip(min=0)
            check_intervals(intervals)
            return Recording(intervals, f"{name}: the beat times of WFDB annotations.")
    raise InputError("These annotations mark no beats. Give the record's .qrs file too.")


def analyse_rhythm(source: str | os.PathLike[str] | ArrayLike) -> Analysis:
    """Find atrial fibrillation in a file, or in RR intervals given in seconds."""
    if isinstance(source, str | os.PathLike):
        return analyse(read_file(Path(source)))
    intervals = np.nan_to_num(np.asarray(source, dtype=float).ravel(), posinf=0).clip(min=0)
    check_intervals(intervals)
    return analyse(Recording(intervals, "Intervals given in seconds."))
