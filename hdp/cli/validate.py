"""`hdp validate`: a model's risks against a file's own outcomes."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hdp.cli.console import Command, check_html, say, write
from hdp.cli.options import OUTPUT, cohort_options
from hdp.errors import InputError

if TYPE_CHECKING:
    from hdp.validation.validation import Validation


@click.command(cls=Command)
@cohort_options
@click.option("--compare", metavar="COLUMN", multiple=True, help="Another score of each patient.")
@click.option("--by", metavar="COLUMN", multiple=True, help="Also give figures by its values.")
@click.option("--threshold", type=float, metavar="P", multiple=True, help="A risk to act from.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@click.option("--save", metavar="NAME", help="Save a recalibration under this name.")
@click.option("--method", type=click.Choice(["intercept", "slope"]), help="Default: as advised.")
@click.option("--replace", is_flag=True, help="Replace a recalibration of the same name.")
@click.option("-o", "--out", type=OUTPUT, help="Write an HTML report here.")
def validate(
    compare: tuple[str, ...],
    by: tuple[str, ...],
    threshold: tuple[float, ...],
    as_json: bool,
    save: str | None,
    method: str | None,
    replace: bool,
    out: Path | None,
    **options: Any,
) -> None:
    """Compare the risks with a file's own outcomes, and recalibrate."""
    import hdp
    from hdp.cli.inputs import estimate, open_inputs
    from hdp.validation.eligibility import check_outcomes
    from hdp.validation.recalibration import check_name

    check_html(out)
    cohort, model = open_inputs(out, **options)
    check_outcomes(cohort)
    if save is not None:
        check_name(model, save, replace=replace)
    elif method:
        raise InputError("--method chooses what --save NAME saves. Add that, or leave it out.")
    risk = estimate(cohort, model)["risk"]
    validation = hdp.validate(
        model, cohort, compare=compare, by=by, thresholds=threshold, risk=risk
    )
    if as_json:
        print(json.dumps(validation.to_dict(), indent=2))
    else:
        _print(validation)
    if save is not None:
        path = validation.save(save, method, replace=replace)
        say(f"Saved {path}. Use it with: hdp score FILE --recalibration {shlex.quote(save)}")
    if out:
        from hdp.cohort.scoring import explain_sample
        from hdp.ui.report.cohort import report

        reasons = explain_sample(cohort, model)
        write([report(options["file"].name, cohort, model, risk, reasons, validation)], out)


def _print(validation: "Validation") -> None:
    from hdp.evaluation.metrics import METRICS
    from hdp.validation import wording

    print(wording.summary(validation), *wording.cautions(validation), sep="\n")
    if not validation.enough:
        return
    print()
    for name, row in validation.headline.iterrows():
        print(f"{METRICS[name].label:22} {wording.ranged(row, 3)}")
    tables = wording.threshold_table, wording.comparison_table, wording.subgroup_table
    for table in (make(validation) for make in (*tables, wording.recalibration_table)):
        if len(table):
            print("", table.to_string(index=False), sep="\n")
    ending = (
        wording.best_fit(validation),
        wording.advice(validation),
        "Brackets hold 95% intervals.",
    )
    print("", " ".join(filter(None, ending)), sep="\n")
