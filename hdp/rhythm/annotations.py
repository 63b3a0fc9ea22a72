"""WFDB annotation files, the format of PhysioNet's beat and rhythm labels."""

import datetime
import re
from dataclasses import dataclass

import numpy as np

from hdp.errors import InputError
from hdp.rhythm.files.options import OptionNeeded
from hdp.rhythm.recording import Start

_NORMAL_BEAT = 1
_RHYTHM_CHANGE = 28
_VENTRICULAR_FLUTTER_WAVE = 31
_END_OF_FILE = b"\0\0"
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


def decode(content: bytes, header: bytes | None, rate: float | None = None) -> Annotations:
    """Decode an annotation file in memory. `header` is the record's .hea file."""
    try:
        from wfdb.io import annotation
    except ImportError:
        raise InputError(
            'Reading WFDB annotations needs the wfdb extra: pip install ".[wfdb]".'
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

    times = np.array(samples) / (rate or _frequency(notes[0] if notes else "", header))
    is_beat = np.isin(codes, np.flatnonzero(annotation.is_qrs))
    is_beat &= np.not_equal(codes, _VENTRICULAR_FLUTTER_WAVE)
    changes = np.flatnonzero(np.equal(codes, _RHYTHM_CHANGE))
    return Annotations(
        beats=times[is_beat],
        ectopic=np.not_equal(codes, _NORMAL_BEAT)[is_beat],
        changes=times[changes],
        rhythms=np.array([notes[index].strip("\0 ") for index in changes], dtype=str),
    )


def clock_at(seconds: float, header: bytes | None) -> Start | None:
    """The time of day so far into the record, if its header says when it began."""
    fields = _record_line(header)[4:6]
    form = "%H:%M:%S %d/%m/%Y" if len(fields) == 2 else "%H:%M:%S"
    try:
        base = datetime.datetime.strptime(re.sub(r"\.\d+", "", " ".join(fields)), form)
    except ValueError:
        return None
    return Start(base + datetime.timedelta(seconds=seconds), dated=len(fields) == 2)


def _record_line(header: bytes | None) -> list[str]:
    """Name, number of signals, samples per second, length, time and date; the last four optional.

    The lines after it describe signals, and their third field is a gain.
    """
    lines = (line.split() for line in (header or b"").decode("utf-8-sig", "replace").splitlines())
    return next((fields for fields in lines if fields and not fields[0].startswith("#")), [])


def _frequency(first_note: str, header: bytes | None) -> float:
    stated = "".join(_record_line(header)[2:3])
    found = _TIME_RESOLUTION.match(first_note) or re.match(r"(\d+\.?\d*)", stated)
    if found and float(found[1]) > 0:
        return float(found[1])
    where = "its .hea file gives no rate" if header else "it came without its .hea file"
    raise OptionNeeded(
        f"This record counts time in samples, and {where}. How many make a second?", "rate"
    )
