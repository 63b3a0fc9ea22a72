"""Exports that keep their intervals in one section of a longer file."""

import datetime
import re

import numpy as np

from hdp.errors import InputError
from hdp.rhythm.files.plausibility import check_intervals
from hdp.rhythm.recording import Recording, Start

_POLAR_DATA = re.compile(rb"\[HRData\]([^\[]*)")
_POLAR_EVERY_BEAT = b"238"  # any other `Interval` is the seconds between heart rates
_KUBIOS_DATA = re.compile(rb"RR INTERVAL DATA and SPECTRUM[^\r\n]*")


def read_polar(name: str, content: bytes) -> Recording | None:
    """None if this is no Polar .hrm file."""
    if not (section := _POLAR_DATA.search(content)):
        return None
    settings = dict(re.findall(rb"(\w+)=([\w:]+)", content[: section.start()]))
    if settings.get(b"Interval", _POLAR_EVERY_BEAT) != _POLAR_EVERY_BEAT:
        raise InputError(
            "This Polar file holds heart rates, which are averaged over beats and hide AF. "
            "Record with R-R data switched on."
        )
    intervals = np.array(re.findall(rb"[\r\n][ \t]*(\d+)", section[1]), dtype=float) / 1000
    check_intervals(intervals)
    written = (settings.get(b"Date", b"") + settings.get(b"StartTime", b"")).decode()
    try:
        start = Start(datetime.datetime.strptime(written, "%Y%m%d%H:%M:%S"), dated=True)
    except ValueError:
        start = None
    return Recording(intervals, f"{name}: intervals in milliseconds, from [HRData].", start=start)


def without_kubios_results(content: bytes) -> bytes:
    """A Kubios report ends with a table of its intervals. Any other file is returned whole."""
    section = _KUBIOS_DATA.search(content)
    return content[section.end() :] if section else content
