"""The cohort and the model that `hdp score` and `hdp validate` start from."""

import sys
from pathlib import Path
from typing import Any

import pandas as pd

from hdp.cli.console import check_output, progress_bar, say
from hdp.cli.options import reading_choices
from hdp.cohort import scoring
from hdp.cohort.reader import Cohort, read_cohort
from hdp.cohort.remarks import read_as, remarks, setting_remarks
from hdp.errors import InputError
from hdp.risk.loading import load
from hdp.risk.model import RiskModel
from hdp.risk.setting import TRAINING, Setting, at_prevalence, get_setting
from hdp.tables.questions import option
from hdp.training.store import open_artifacts
from hdp.validation.recalibration import load_setting


def open_inputs(
    out: Path | None,
    *,
    file: Path,
    model: str | None,
    setting: str | None,
    prevalence: float | None,
    recalibration: str | None,
    **reading: Any,
) -> tuple[Cohort, RiskModel]:
    """All that can be refused quickly is refused first."""
    check_output(file, out)
    if prevalence is not None and recalibration:
        raise InputError("Give --prevalence or --recalibration, not both: each is a setting.")
    if prevalence is not None and setting not in (None, TRAINING):
        raise InputError(f"--prevalence acts on the model as trained, and not on {setting}.")
    cohort = _open_cohort(file, **reading)
    task, seen = cohort.task, cohort.training.seen
    name = model or open_artifacts(task).default_model
    open_artifacts(task).entry(name)
    chosen: Setting | None = get_setting(task, seen, setting) if setting else None
    if prevalence is not None:
        chosen = at_prevalence(seen, prevalence)
    elif recalibration:
        chosen = load_setting(task, recalibration, name)
        if setting not in (None, chosen.base):
            raise InputError(
                f"{recalibration!r} was fitted on the {chosen.base} setting. Leave --setting out."
            )
    served = scoring.model_for(cohort, load(task.name, name, chosen))
    for remark in setting_remarks(cohort, served):
        say(f"{remark.topic}: {remark.text}")
    say(f"Model: {served.label}, version {served.version}. Setting: {served.setting.name}.")
    if task.caution:
        say(task.caution)
    return cohort, served


def _open_cohort(file: Path, task: str, *, save_mapping: str | None, **options: Any) -> Cohort:
    """Read a file by the command's options, and say how it was read."""
    source = sys.stdin.buffer if str(file) == "-" else file
    cohort = read_cohort(source, task, **reading_choices(**options))
    for remark in remarks(cohort):
        say(f"{remark.topic}: {remark.text}")
        if remark.topic == "Coding" and (cohort.public_copy or cohort.coding):
            for name in cohort.task.names:
                if (found := cohort.columns.get(name)) and found.field.levels:
                    say(f"  {name}: {read_as(found)}")
    if save_mapping is not None:
        # A mapping that was loaded may be saved again with more answers.
        path = cohort.save_mapping(save_mapping, replace=save_mapping == options["mapping"])
        say(f"Saved {path}. Use it with: {option('--mapping', save_mapping)}")
    return cohort


def estimate(cohort: Cohort, model: RiskModel) -> pd.DataFrame:
    with progress_bar("Scoring") as progress:
        return scoring.estimate(cohort, model, progress)
