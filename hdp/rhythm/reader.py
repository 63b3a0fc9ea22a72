"""A user's file to a recording: a table, a device's export, or WFDB annotations."""

import os
from collections.abc import Mapping
from pathlib import Path, PurePath

import numpy as np
from numpy.typing import ArrayLike

from hdp.errors import InputError
from hdp.rhythm import annotations
from hdp.rhythm.analysis import Analysis, analyse
from hdp.rhythm.files.beat_times import from_beats
from hdp.rhythm.files.devices import read_polar, without_kubios_results
from hdp.rhythm.files.options import Options
from hdp.rhythm.files.plausibility import check_intervals, check_not_resampled
from hdp.rhythm.files.rr_table import read_rr_table
from hdp.rhythm.recording import Recording
from hdp.tables.sheet import read_bytes
from hdp.wording import quoted

_MOST_ANNOTATION_MB = 10
_ANNOTATORS = (".qrs", ".qrsc", ".atr", ".ann", ".ecg", ".wqrs", ".gqrs", ".sqrs")
_HEADER, _SIGNAL = ".hea", ".dat"
_NO_OPTIONS = Options()


def analyse_rhythm(
    source: str | os.PathLike[str] | ArrayLike,
    *,
    sheet: str | None = None,
    patient: str | None = None,
    column: str | None = None,
    rate: float | None = None,
) -> Analysis:
    """Find atrial fibrillation in a file, or in RR intervals given in seconds.

    The options answer what a file leaves open, as those of `hdp af` do.
    """
    if isinstance(source, str | os.PathLike):
        options = Options(sheet=sheet, patient=patient, column=column, rate=rate)
        return analyse(read_file(Path(source), options))
    intervals = np.nan_to_num(np.asarray(source, dtype=float).ravel(), posinf=0).clip(min=0)
    check_intervals(intervals)
    check_not_resampled(intervals)
    return analyse(Recording(intervals, "Intervals given in seconds."))


def read_file(path: Path, options: Options = _NO_OPTIONS) -> Recording:
    """Read a file. For WFDB annotations, the record's .hea and .qrs are sought beside it."""
    paths = [path]
    if path.suffix.lower() in _ANNOTATORS:
        paths += filter(Path.is_file, map(path.with_suffix, (_HEADER, ".qrs")))
    return read({each.name: read_bytes(each) for each in paths}, options)


def one_record(names: list[str]) -> bool:
    """Whether these can be the files of one WFDB record."""
    paths = list(map(PurePath, names))
    known = all(path.suffix.lower() in (*_ANNOTATORS, _HEADER, _SIGNAL) for path in paths)
    return known and len({path.stem for path in paths}) == 1


def read(files: Mapping[str, bytes], options: Options = _NO_OPTIONS) -> Recording:
    """Read one table, or the files of one WFDB record, given by name."""
    if len(files) > 1 and not one_record(list(files)):
        raise InputError(
            f"Give one recording at a time: one table, or the files of one WFDB record. These "
            f"came together: {quoted(list(files), 5)}."
        )
    by_suffix = {PurePath(name).suffix.lower(): name for name in files}
    if annotated := [name for suffix, name in by_suffix.items() if suffix in _ANNOTATORS]:
        header = files[by_suffix[_HEADER]] if _HEADER in by_suffix else None
        return _read_annotations({name: files[name] for name in annotated}, header, options.rate)
    name, content = next(iter(files.items()))
    if _HEADER in by_suffix or (_SIGNAL in by_suffix and b"\0" in content):
        raise InputError(f"{name} holds no beat times. Give the record's .atr or .qrs file.")
    return read_polar(name, content) or read_rr_table(
        name, without_kubios_results(content), options
    )


def _read_annotations(
    files: Mapping[str, bytes], header: bytes | None, rate: float | None
) -> Recording:
    """Only the times of the beats are used, never their labels or the rhythm's."""
    for name, content in files.items():
        if len(content) > _MOST_ANNOTATION_MB << 20:
            raise InputError(f"{name} is larger than the limit of {_MOST_ANNOTATION_MB} MB.")
        beats = annotations.decode(content, header, rate).beats
        if len(beats):
            source = f"{name}: the beat times of WFDB annotations."
            return from_beats(beats, source, annotations.clock_at(beats[0], header))
    raise InputError("These annotations mark no beats. Give the record's .qrs file too.")
