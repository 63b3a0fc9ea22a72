"""Simulated files that imitate real exports, each with its right result from `hdp af`."""

import json
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"


@pytest.fixture
def run(command):
    def hdp_af(line, *more):
        name, *options = line.split(" ", 2)
        return command("af", CASES / name, *options, *more)

    return hdp_af


READ = {
    "gap_hhmmss.csv": {"gaps": 1, "gap_seconds": 1800, "burden": 0.2},
    "unnamed_clock.csv": {"gaps": 4, "gap_seconds": 480, "burden": 0, "intervals": 300},
    "several_rr_in_cell.csv": {"burden": 0.2, "intervals": 1844, "gaps": 0},
    "rr_in_samples_500hz.csv --rate 500": {"burden": 0.2, "intervals": 1844},
    "two_patients.csv --patient A": {"burden": 0, "intervals": 733},
    "two_patients.csv --patient B": {"burden": 1, "intervals": 995},
    "two_sheets.xlsx --sheet Day 1": {"burden": 0, "intervals": 733},
    "two_sheets.xlsx --sheet Day 2": {"burden": 1, "intervals": 995},
    "two_columns.txt": {"intervals": 800, "burden": 0},
    "polar.hrm": {"intervals": 300, "burden": 0},
    "long_format.csv": {"intervals": 300, "burden": 0, "artefacts": 0},
    "sparse_rr_column.csv": {"intervals": 150, "burden": 0, "artefacts": 0},
    "beat_times.txt": {"intervals": 199, "pauses": 0},
}
REFUSED = {
    "sinus_fragments.csv": "No stretch is long enough",
    "short_episodes.csv": "No stretch is long enough",
    "repeated_beats.csv": "written more than once",
    "resampled_4hz.csv": "outlast the clock",
    "rr_in_samples_500hz.csv": "--rate",
    "two_patients.csv": "--patient: 'A', 'B'",
    "two_patients.csv --patient C": "--patient: 'A', 'B'",
    "two_sheets.xlsx": "--sheet: 'Day 1', 'Day 2'",
    "creatinine.csv": "not RR intervals",
    "ecg_measures.csv": "not RR intervals",
}


def test_every_case_is_tried():
    assert {line.split()[0] for line in READ | REFUSED} == {path.name for path in CASES.iterdir()}


@pytest.mark.parametrize("line", READ)
def test_case_is_read(run, line):
    found = json.loads(run(line, "--json").stdout)
    assert {name: found[name] for name in READ[line]} == pytest.approx(READ[line], abs=0.005)


@pytest.mark.parametrize("line", REFUSED)
def test_case_is_refused_with_its_cause(run, line):
    result = run(line)
    assert result.exit_code == 2
    assert REFUSED[line] in result.stderr


def test_an_episode_after_a_gap_has_its_time_from_the_start_and_by_the_clock(run):
    """The first interval of AF runs from 10:33:59.87 to 10:34:00.30."""
    [episode] = json.loads(run("gap_hhmmss.csv", "--json").stdout)["episodes"]
    assert episode["start"] == pytest.approx(33 * 60 + 59.87, abs=1)
    assert episode["start_clock"] in ("10:33:59", "10:34:00")
    assert episode["start_clock"] in run("gap_hhmmss.csv").stdout


def test_samples_give_the_true_heart_rate(run):
    assert "74 per minute" in run("rr_in_samples_500hz.csv --rate 500").stdout


def test_no_gaps_is_said_only_with_a_clock(run):
    assert "No gaps" in run("two_columns.txt").stdout
    assert "No gaps" not in run("polar.hrm").stdout
