"""Files as devices and people write them give the same intervals, or a message with the cause."""

import io
import struct
import sys

import numpy as np
import pandas as pd
import pytest

from hdp.errors import InputError
from hdp.rhythm.reader import read, read_file

MS = np.random.default_rng(0).integers(700, 1200, 300)
ELAPSED = np.cumsum(MS)
STAMPS = pd.Timestamp("2024-03-01 23:58") + pd.to_timedelta(ELAPSED, "ms")
POLAR = "Phone timestamp;RR-interval [ms]"


def lines(*parts, header=None, separator=","):
    rows = [separator.join(map(str, cells)) for cells in zip(*parts, strict=True)]
    return "\n".join(([header] if header else []) + rows) + "\n"


def iso(stamps):
    return [stamp.isoformat(timespec="milliseconds") for stamp in stamps]


def intervals_of(text):
    return read({"rr.csv": text if isinstance(text, bytes) else text.encode()}).intervals


def annotation_file(samples, code=1):
    """The MIT format: six bits of code and ten of time since the last mark, then a zero word."""
    return b"".join(struct.pack("<H", code << 10 | step) for step in samples) + b"\0\0"


COMMAS = [str(value / 1000).replace(".", ",") for value in MS]
LAYOUTS = {
    "milliseconds": lines(MS),
    "seconds": lines(MS / 1000),
    "header": lines(MS, header="RR"),
    "header of several words": lines(MS, header="RR interval (ms)"),
    "any header": lines(MS, header="Herzschlag Abstand"),
    "header with the wrong unit": lines(MS / 1000, header="rr_ms"),
    "titles": lines(MS, header="Holter export\nPatient: 17\n\nRR"),
    "decimal commas": lines(COMMAS),
    "decimal commas under a header": lines(COMMAS, header="RR (s)"),
    "thousands commas": lines([f"{value:,}" for value in MS]),
    "thousands points": lines([f"{value:,}".replace(",", ".") for value in MS]),
    "thousands spaces": lines([f"{value:_}".replace("_", " ") for value in MS]),
    "units in cells": lines([f"{value} ms" for value in MS], header="RR"),
    "one line": ", ".join(map(str, MS)),
    "trailing separators": lines(MS, [""] * len(MS)),
    "Polar": lines(iso(STAMPS), MS, header=POLAR, separator=";"),
    "dates with spaces": lines(STAMPS.strftime("%d %B %Y"), MS, header=POLAR, separator=";"),
    "a total": lines([*range(300), "Total"], [*MS, MS.sum()], header="beat,rr"),
    "one line with spaces": " ".join(map(str, MS)),
    "HRV Logger": lines(1709337480000 + ELAPSED, MS, ELAPSED, header="date,rr,since start"),
    "semicolons and decimal commas": lines(range(300), COMMAS, header="n;IBI", separator=";"),
    "time and interval, no header": lines(ELAPSED / 1000, MS / 1000, separator=" "),
    "row numbers, no header": lines(range(300), MS),
    "RR time beside RR": lines(ELAPSED, MS, header="RR time\tRR", separator="\t"),
    "a row of units": lines(ELAPSED / 1000, MS, header="Time,RR\ns,ms"),
    "a clock in whole minutes": lines(iso(STAMPS.floor("min")), MS, header="time,rr"),
    "UTF-16": lines(MS, header="RR").replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_give_the_same_intervals(layout):
    np.testing.assert_allclose(intervals_of(LAYOUTS[layout]), MS / 1000)


def test_workbook():
    book = io.BytesIO()
    pd.DataFrame({"Beat": range(300), "RR (ms)": MS}).to_excel(book, index=False)
    recording = read({"rr.xlsx": book.getvalue()})
    np.testing.assert_allclose(recording.intervals, MS / 1000)
    assert recording.source == "rr.xlsx: intervals in milliseconds, from column “RR (ms)”."


def test_unreadable_values_keep_their_place():
    values = [*MS[:100], "error", -1, "inf", 1e300, *MS[100:]]
    np.testing.assert_allclose(intervals_of(lines(values)), np.insert(MS / 1000, 100, [0] * 4))


def test_a_jump_of_the_clock_is_a_gap_but_a_late_delivery_is_not():
    delay = np.where(np.arange(300) >= 200, 90.0, 0)
    delay[50:58] = np.arange(8, 0, -1) * 0.7
    stamps = iso(STAMPS + pd.to_timedelta(delay, "s"))
    found = intervals_of(lines(stamps, MS, header=POLAR, separator=";"))
    np.testing.assert_allclose(found, np.insert(MS / 1000, 200, 90))


TRACE = 960 + 250 * np.exp(-(((np.arange(3000) % 290 - 100) / 4) ** 2))
REFUSED = {
    "empty": ("", "empty"),
    "prose": ("Dear colleague\nthank you for the referral\n", "no column of numbers"),
    "heart rates": (lines(60_000 // MS), "like heart rates"),
    "beat times": (lines(ELAPSED / 1000), "only rise"),
    "constant": (lines([800] * 300), "the same"),
    "microseconds": (lines(MS * 1000), "too large or too small"),
    "ECG samples": (lines(TRACE.round()), "ECG trace"),
    "named ECG": (lines(MS, header="ECG (uV)"), "name it RR"),
    "a cohort": (lines(MS // 15, MS / 1000, header="age,oldpeak"), "“age”, “oldpeak”"),
    "two RR columns": (lines(MS, MS[::-1], header="rr raw,rr corrected"), "Keep one"),
    "two unnamed columns": (lines(MS, MS[::-1], separator=";"), "Add a header"),
    "an image": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither a text table"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_other_data_is_refused_with_its_cause(case):
    text, cause = REFUSED[case]
    with pytest.raises(InputError, match=cause):
        intervals_of(text)


def test_wfdb_beats_are_found_beside_a_file_of_rhythm_labels(tmp_path):
    (tmp_path / "7.hea").write_text("# a comment\n7 2 250 9000\n")
    (tmp_path / "7.atr").write_bytes(annotation_file([10], code=28))
    (tmp_path / "7.qrs").write_bytes(annotation_file(MS // 4))
    np.testing.assert_allclose(read_file(tmp_path / "7.atr").intervals, MS[1:] // 4 / 250)


def test_wfdb_file_with_its_own_frequency_and_other_marks(tmp_path):
    import wfdb

    symbols = ["N", "~", "V"] * 100
    wfdb.wrann("7", "atr", ELAPSED, symbols, fs=2000, write_dir=str(tmp_path))
    beats = ELAPSED[np.array(symbols) != "~"]
    np.testing.assert_allclose(read_file(tmp_path / "7.atr").intervals, np.diff(beats) / 2000)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"7.atr": annotation_file(MS // 4)}, r"\.hea file"),
        ({"7.atr": annotation_file(MS // 4)[:-3], "7.hea": b"7 2 250"}, "cut short"),
        ({"7.atr": annotation_file([10], code=28), "7.hea": b"7 2 250"}, r"\.qrs file"),
        ({"7.hea": b"7 2 250"}, "no beat times"),
        ({"a.csv": b"800", "b.csv": b"800"}, "one recording at a time"),
    ],
)
def test_incomplete_uploads_say_what_is_missing(files, cause):
    with pytest.raises(InputError, match=cause):
        read(files)


def test_without_wfdb_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "wfdb.io", None)
    with pytest.raises(InputError, match=r"\.\[wfdb\]"):
        read({"7.atr": annotation_file(MS // 4)})
