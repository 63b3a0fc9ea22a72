"""Files as devices and people write them give the same intervals, or a message with the cause."""

import io
import struct
import sys

import numpy as np
import pandas as pd
import pytest

from hdp.errors import InputError
from hdp.rhythm.files.options import OptionNeeded, Options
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


def intervals_of(text, **options):
    content = text if isinstance(text, bytes) else text.encode()
    return read({"rr.csv": content}, Options(**options)).intervals


def annotation_file(samples, code=1):
    """The MIT format: six bits of code and ten of time since the last mark, then a zero word."""
    return b"".join(struct.pack("<H", code << 10 | step) for step in samples) + b"\0\0"


COMMAS = [str(value / 1000).replace(".", ",") for value in MS]
# Each second's beats, as a chest strap sends them.
SECONDS = pd.Series(MS).groupby(ELAPSED // 1500).agg(list)
KUBIOS = """Kubios HRV Standard
Analysis results of: night.txt
RESULTS FOR A SINGLE SAMPLE
  Mean RR  (ms):;   950.1234;
  Mean HR (beats/min):;   63.1;

RR INTERVAL DATA and SPECTRUM ESTIMATES
;   SAMPLE 1;
;   RR Data;   ;   FFT spectrum;   ;
;   Time;   RR interval;   Frequency;   PSD;
;   (s);   (s);   (Hz);   (ms^2/Hz);"""


def in_cells(join):
    return lines(1.5 * SECONDS.index, map(join, SECONDS), header="time,rr")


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
    "Kubios report": lines(
        [""] * 300,
        ELAPSED / 1000,
        MS / 1000,
        np.arange(300) / 600,
        MS[::-1],
        [""] * 300,
        header=KUBIOS,
        separator=";  ",
    ),
    "Polar hrm": lines(MS, header="[Params]\nInterval=238\n\n[HRZones]\n190\n\n[HRData]"),
    "Polar hrm, old Mac": lines(MS, header="[HRZones]\n190\n[HRData]").replace("\n", "\r"),
    "long, with a first value missing": lines(
        ["IBI"] * 301, ["NA", *MS], [0, *ELAPSED], header="event,value,time"
    ),
    "one patient and a total": lines(["A"] * 300 + ["Total"], [*MS, MS.sum()], header="patient,rr"),
    "parts of one recording": lines(np.arange(300) // 100, MS, header="segment id,rr"),
    "names parted by spaces": lines(ELAPSED / 1000, MS, header="Time (s) RR (ms)", separator=" "),
    "lists in cells": in_cells(lambda beats: f'"{beats}"'),
    "bars in cells": in_cells(lambda beats: "|".join(map(str, beats))),
    "commas in cells": in_cells(lambda beats: '"' + ",".join(map(str, beats)) + '"'),
    "cells that run on": in_cells(lambda beats: ",".join(map(str, beats))),
    "long": lines(["HR", "RR"] * 300, np.c_[60_000 // MS, MS].ravel(), header="type,value"),
    "sparse, with zeros": lines([70] * 900, np.c_[MS, 0 * MS, 0 * MS].ravel(), header="hr,rr"),
    "a rate in the header": lines(2 * MS, header="RR (samples at 2000 Hz)"),
    "beside other intervals": lines(MS // 2, MS, header="QT interval,RR interval"),
    "a row number called id": lines(range(300), MS, header="id,rr"),
    "an unknown name that a clock bears out": lines(ELAPSED, MS, header="Zeit,Dauer"),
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


def test_beat_times_in_any_form_give_their_differences():
    seconds = ELAPSED / 1000
    for text in (
        lines(seconds),
        lines(seconds[::-1], header="R peak (s)"),
        lines(ELAPSED, header="beat time (ms)"),
        lines(iso(STAMPS), header="timestamp"),
        lines(range(300), seconds, ["N"] * 300, header="n,time,label"),
        lines([*seconds, 999], ["N"] * 300 + ["~"], separator="\t"),
    ):
        np.testing.assert_allclose(intervals_of(text), MS[1:] / 1000, atol=1e-5)


ASKED = {
    "two RR columns": (lines(MS[::-1], MS, header="rr raw,rr corrected"), "column", "rr corrected"),
    "two unnamed columns": (lines(MS[::-1], MS, separator=";"), "column", "column 2"),
    "an unknown name": (lines(MS, header="LDH"), "column", "LDH"),
    "an unknown name in a table": (lines(range(300), MS, header="n,LDH"), "column", "LDH"),
    "another time": (lines(MS, header="Reaction time (ms)"), "column", "Reaction time (ms)"),
    "another interval": (lines(MS, header="Breath interval"), "column", "Breath interval"),
    "measures of many ECGs": (lines(MS // 5, MS // 2, MS, header="PR,QT,RR"), "column", "RR"),
    "patients 1 and 2": (
        lines([1] * 300 + [2] * 300, [*MS, *MS], header="subject,rr"),
        "patient",
        "2",
    ),
    "samples": (lines(2 * MS, header="RR_samples"), "rate", 2000),
    "beat times in samples": (lines([0, *2 * ELAPSED]), "rate", 2000),
    "patients in turn": (
        lines("ab" * 300, np.c_[MS, MS // 2].ravel(), header="ID,RR"),
        "patient",
        "a",
    ),
}


@pytest.mark.parametrize("case", ASKED)
def test_what_a_file_leaves_open_is_asked(case):
    text, option, answer = ASKED[case]
    with pytest.raises(OptionNeeded, match=f"--{option}"):
        intervals_of(text)
    np.testing.assert_allclose(intervals_of(text, **{option: answer}), MS / 1000)


def test_a_sheet_of_notes_needs_no_question():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"Age": [71]}).to_excel(writer, sheet_name="Notes", index=False)
        pd.DataFrame({"RR": MS}).to_excel(writer, sheet_name="Beats", index=False)
    np.testing.assert_allclose(intervals_of(book.getvalue()), MS / 1000)


def test_a_paced_heart_is_not_taken_for_repeated_beats():
    paced = np.random.default_rng(0).choice([852, 859, 859, 867], 300)
    paced[::25], paced[1::25] = 560, 1150
    np.testing.assert_allclose(intervals_of(lines(paced)), paced / 1000)


TRACE = 960 + 250 * np.exp(-(((np.arange(3000) % 290 - 100) / 4) ** 2))
REFUSED = {
    "empty": ("", "empty"),
    "prose": ("Dear colleague\nthank you for the referral\n", "no column of numbers"),
    "heart rates": (lines(60_000 // MS), "like heart rates"),
    "row numbers": (lines(range(300)), "only rise"),
    "beat times in whole seconds": (lines(STAMPS.strftime("%X")), "too coarse"),
    "the times of heart rates": (lines(iso(STAMPS), 60_000 // MS, header="time,hr"), "name it RR"),
    "each beat twice": (lines(np.repeat(MS, 2)), "more than once"),
    "QT intervals": (lines(MS // 2, header="QT interval"), "not RR intervals"),
    "a laboratory value": (lines(MS, header="Ferritin (ng/mL)"), "not RR intervals"),
    "means": (lines(MS, header="Mean RR"), "not RR intervals"),
    "one RR for each patient": (lines(range(300), MS, header="SubjectID,RR"), "for each patient"),
    "one RR for each age": (lines(MS // 15, MS, header="age,RR"), "for each patient"),
    "Polar heart rates": ("[Params]\nInterval=5\n[HRData]\n70\n71\n", "heart rates"),
    "constant": (lines([800] * 300), "the same"),
    "microseconds": (lines(MS * 1000), "too large or too small"),
    "ECG samples": (lines(TRACE.round()), "ECG trace"),
    "named ECG": (lines(MS, header="ECG (uV)"), "name it RR"),
    "a cohort": (lines(MS // 15, MS / 1000, header="age,oldpeak"), "for each patient"),
    "an image": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither a text table"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_other_data_is_refused_with_its_cause(case):
    text, cause = REFUSED[case]
    with pytest.raises(InputError, match=cause):
        intervals_of(text)


def test_wfdb_beats_are_found_beside_a_file_of_rhythm_labels(tmp_path):
    (tmp_path / "7.hea").write_text("# a comment\n7 2 250 9000 9:30:00 31/01/2003\n")
    (tmp_path / "7.atr").write_bytes(annotation_file([10], code=28))
    (tmp_path / "7.qrs").write_bytes(annotation_file(MS // 4))
    recording = read_file(tmp_path / "7.atr")
    np.testing.assert_allclose(recording.intervals, MS[1:] // 4 / 250)
    assert recording.start.after(0).isoformat() == "2003-01-31T09:30:01"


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
        ({"7.atr": annotation_file(MS // 4), "7.hea": b"7 1\n7.dat 212 200 11\n"}, "--rate"),
        ({"7.atr": annotation_file(MS // 4), "7.csv": b"800"}, "one recording at a time"),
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
