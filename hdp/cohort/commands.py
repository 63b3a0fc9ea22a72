"""The bodies of `hdp score` and `hdp validate`. Messages go to standard error."""

import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from hdp import home
from hdp.cohort import scoring
from hdp.cohort.eligibility import check_outcomes
from hdp.cohort.export import csv_chunks, excel_obstacle, to_excel
from hdp.cohort.reader import Cohort, read_cohort
from hdp.cohort.reading import read_as, remarks
from hdp.cohort.recalibration import check_name, load_setting
from hdp.cohort.sheet import MAX_BYTES
from hdp.cohort.summary import reading_sheets
from hdp.cohort.validation import Validation, ranged, validate
from hdp.console import progress_bar, say
from hdp.errors import InputError
from hdp.evaluation.metrics import METRICS
from hdp.methods.registry import METHODS
from hdp.risk.model import RiskModel, load
from hdp.risk.setting import at_prevalence, training_setting
from hdp.training.store import open_artifacts


def open_inputs(
    out: Path | None,
    *,
    file: Path,
    model: str | None,
    prevalence: float | None,
    recalibration: str | None,
    **reading: Any,
) -> tuple[Cohort, RiskModel]:
    """What both commands start from. All that can be refused quickly is refused first."""
    _check_output(file, out)
    if prevalence is not None and recalibration:
        raise InputError("Give --prevalence or --recalibration, not both: each is a setting.")
    cohort = open_cohort(file, **reading)
    task = cohort.task
    name, setting = model or open_artifacts(task).default_model, training_setting(task)
    open_artifacts(task).entry(name)
    if prevalence is not None:
        setting = at_prevalence(task, prevalence)
    elif recalibration:
        setting = load_setting(task, recalibration, name)
    served = load(
        task, name, on_fit=lambda m: say(f"Fitting {METHODS[m].label} for its first use.")
    )
    say(f"Model: {served.label}, version {served.version}. Setting: {setting.name}.")
    if task.caution:
        say(task.caution)
    return cohort, served.in_setting(setting)


def open_cohort(
    file: Path,
    task: str,
    *,
    coding: str | None,
    column: Sequence[str],
    unit: Sequence[str],
    value: Sequence[str],
    sheet: str | None,
) -> Cohort:
    """Read a file by the command's options, and say how it was read."""
    values: dict[str, dict[str, str | None]] = {}
    for left, level in _pairs(value, "--value", "sex:1=male").items():
        name, colon, word = left.partition(":")
        if not colon:
            raise InputError("Write --value as in: --value sex:1=male")
        values.setdefault(name, {})[word] = level
    cohort = read_cohort(
        sys.stdin.buffer.read(MAX_BYTES + 1) if str(file) == "-" else file,
        task,
        coding=coding,
        columns=_pairs(column, "--column", "Alter=age"),
        units=_pairs(unit, "--unit", "troponin=ng/L"),
        values=values,
        sheet=sheet,
    )
    for remark in remarks(cohort):
        say(f"{remark.topic}: {remark.text}")
        if remark.topic == "Coding" and (cohort.public_copy or cohort.coding):
            for name in cohort.task.names:
                if (found := cohort.columns.get(name)) and found.field.levels:
                    say(f"  {name}: {read_as(found)}")
    return cohort


def _pairs(options: Sequence[str], flag: str, example: str) -> dict[str, str]:
    if not all("=" in option for option in options):
        raise InputError(f"Write {flag} as in: {flag} {example}")
    return {left: right.strip() for left, _, right in (o.rpartition("=") for o in options)}


def _check_output(file: Path, out: Path | None) -> None:
    if out and not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent} to write {out.name} in.")
    if out and out.exists() and file.exists() and out.samefile(file):
        raise InputError("The output would replace the input file. Give it another name.")


def estimate(cohort: Cohort, model: RiskModel) -> pd.DataFrame:
    with progress_bar("Scoring") as progress:
        return scoring.estimate(cohort, model, progress)


def score(cohort: Cohort, model: RiskModel, *, explain: bool, out: Path | None) -> None:
    excel = out is not None and out.suffix.lower() == ".xlsx"
    if excel and (obstacle := excel_obstacle(cohort.cells)):
        raise InputError(obstacle)
    estimates, explanation = estimate(cohort, model), None
    if explain:
        with progress_bar("Explaining") as progress:
            explanation = model.explain(cohort.patients, progress=progress)
        if not explanation.exact.all():
            say("Shapley values are estimates for so many rows. Each row's still sum to its risk.")
    table = scoring.scored_table(cohort, estimates, explanation)
    if excel:
        write([to_excel({"Risks": table, **reading_sheets(cohort, model)})], out)
    else:
        write(csv_chunks(table), out)


def write(chunks: Iterable[bytes], out: Path | None) -> None:
    if out is None or str(out) == "-":
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.flush()
    elif out.exists() and not out.is_file():  # a pipe or a device cannot be replaced
        with out.open("wb") as stream:
            stream.writelines(chunks)
    else:
        try:
            with home.atomic(out) as draft, draft.open("wb") as file:
                file.writelines(chunks)
        except OSError as error:
            raise InputError(f"{out} was not written: {error.strerror}.") from None
        say(f"Wrote {out}")


def validate_cohort(
    cohort: Cohort, model: RiskModel, *, save: str | None, method: str | None, replace: bool
) -> tuple[pd.Series, Validation]:
    """Print the figures, and save a recalibration if one is named. Gives what a report needs."""
    check_outcomes(cohort)
    if save is not None:
        check_name(model, save, replace=replace)
    elif method:
        raise InputError("--method chooses what --save NAME saves. Add that, or leave it out.")
    risk = estimate(cohort, model)["risk"]
    validation = validate(cohort, model, risk)
    _print(validation)
    if save is not None:
        path = validation.save(save, method, replace=replace)
        say(f"Saved {path}. Use it with: hdp score FILE --recalibration {shlex.quote(save)}")
    return risk, validation


def _print(validation: Validation) -> None:
    print(validation.summary, *validation.cautions, sep="\n")
    if not validation.enough:
        return
    print()
    for name, row in validation.headline.iterrows():
        print(f"{METRICS[name].label:22} {ranged(row, 3)}")
    for table in (validation.subgroups, validation.recalibrations):
        if len(table):
            print("", table.to_string(index=False), sep="\n")
    print("", f"{validation.advice} Brackets hold 95% intervals.", sep="\n")
