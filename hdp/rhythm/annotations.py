"""WFDB annotation files, the format of PhysioNet's beat and rhythm labels."""

import re
from dataclasses import dataclass

import numpy as np

from hdp.errors import InputError

_NORMAL_BEAT = 1
_RHYTHM_CHANGE = 28
_VENTRICULAR_FLUTTER_WAVE = 31
_END_OF_FILE = b"\0\0"
# A header's record line: name, number of signals, then samples per second.
_RECORD_LINE = re.compile(rb"^[ \t]*[^#\s]\S*[ \t]+\d+[ \t]+(\d+\.?\d*)", re.MULTILINE)
_TIME_RESOLUTION = re.compile(r"## time resolution: (\d+\.?\d*)")


@dataclass(frozen=True)
class Annotations:
    """Times are in seconds from the start of the record."""

    beats: np.ndarray
    ectopic: np.ndarray  # per beat: labelled as anything but normal
    changes: np.ndarray  # when each rhythm begins
    rhythms: np.ndarray  # per change: "(N", "(AFIB", ...

    def rhythm_at(self, times: np.ndarray) -> np.ndarray:
        """The rhythm in force at each time; an empty string before the first label."""
        return np.append("", self.rhythms)[np.searchsorted(self.changes, times, side="right")]


def decode(content: bytes, header: bytes | None) -> Annotations:
    """Decode an annotation file in memory. `header` is the record's .hea file."""
    try:
        from wfdb.io import annotation
    except ImportError:
        raise InputError(
            "Reading WFDB annotations needs the wfdb extra: pip install '.[wfdb]'."
        ) from None

    damaged = InputError("This is not a WFDB annotation file, or it is cut short.")
    if len(content) % 2 or not content.endswith(_END_OF_FILE):
        raise damaged
    # wfdb's `read_annotations` takes only a path, and an upload must not touch the disk.
    pairs = np.frombuffer(content, dtype=np.uint8).reshape(-1, 2)
    try:
        samples, codes, *_, notes = annotation.proc_ann_bytes(pairs, None)
    except Exception:  # wfdb's error for a damaged file is of a private type
        raise damaged from None

    times = np.array(samples) / _frequency(notes[0] if notes else "", header)
    is_beat = np.isin(codes, np.flatnonzero(annotation.is_qrs))
    is_beat &= np.not_equal(codes, _VENTRICULAR_FLUTTER_WAVE)
    changes = np.flatnonzero(np.equal(codes, _RHYTHM_CHANGE))
    return Annotations(
        beats=times[is_beat],
        ectopic=np.not_equal(codes, _NORMAL_BEAT)[is_beat],
        changes=times[changes],
        rhythms=np.array([notes[index].strip("\0 ") for index in changes], dtype=str),
    )


def _frequency(first_note: str, header: bytes | None) -> float:
    found = _TIME_RESOLUTION.match(first_note) or _RECORD_LINE.search(header or b"")
    if found and float(found[1]) > 0:
        return float(found[1])
    raise InputError(
        "These annotations count time in samples and do not say how many make a second. "
        "Supply the record's .hea file with them."
    )
