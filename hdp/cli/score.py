"""`hdp score`: a risk for every row of a file."""

from pathlib import Path
from typing import Any

import click

from hdp.cli.console import Command, progress_bar, say, write
from hdp.cli.options import (
    OUTPUT,
    cohort_options,
)
from hdp.errors import InputError


@click.command(cls=Command)
@cohort_options
@click.option("--explain", is_flag=True, help="Add each field's Shapley value.")
@click.option("-o", "--out", type=OUTPUT, help="A CSV or .xlsx file. Default: standard output.")
def score(explain: bool, out: Path | None, **options: Any) -> None:
    """Add a risk to every row of a CSV, TSV or Excel file."""
    from hdp.cli.inputs import estimate, open_inputs
    from hdp.cohort import scoring
    from hdp.cohort.summary import reading_sheets
    from hdp.tables.export import csv_chunks, excel_obstacle, to_excel

    cohort, model = open_inputs(out, **options)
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
