"""`hdp score`: a risk for every row of a file."""

from pathlib import Path
from typing import Any

import click

from hdp.cli.console import Command, progress_bar, say, write
from hdp.cli.options import OUTPUT, cohort_options
from hdp.errors import InputError

_SUFFIXES = ".csv, .tsv, .csv.gz, .tsv.gz, .xlsx or .parquet"


@click.command(cls=Command)
@cohort_options
@click.option("--explain", is_flag=True, help="Add each field's Shapley value.")
@click.option("-o", "--out", type=OUTPUT, help=f"{_SUFFIXES}. Default: CSV on standard output.")
def score(explain: bool, out: Path | None, **options: Any) -> None:
    """Add a risk to every row of a table: CSV, Excel, Parquet, SPSS, Stata or SAS."""
    from hdp.cli.inputs import estimate, open_inputs
    from hdp.cohort import scoring
    from hdp.cohort.summary import reading_sheets
    from hdp.tables import excel, export

    suffix, zipped = _format(out)
    cohort, model = open_inputs(out, **options)
    if suffix == ".xlsx" and (obstacle := excel.excel_obstacle(cohort.cells)):
        raise InputError(obstacle)
    estimates, explanation = estimate(cohort, model), None
    if explain:
        with progress_bar("Explaining") as progress:
            explanation = model.explain(cohort.patients, progress=progress)
        if not explanation.exact.all():
            say("Shapley values are estimates for so many rows. Each row's still sum to its risk.")
    table = scoring.scored_table(cohort, model, estimates, explanation)
    if suffix == ".xlsx":
        write([excel.to_excel({"Risks": table, **reading_sheets(cohort, model)})], out)
    elif suffix == ".parquet":
        write([export.to_parquet(table)], out)
    else:
        chunks = export.csv_chunks(table, "\t") if suffix == ".tsv" else export.csv_chunks(table)
        write(export.gzipped(chunks) if zipped else chunks, out)


def _format(out: Path | None) -> tuple[str, bool]:
    """The suffix that names the format, and whether it is gzipped. No suffix means CSV."""
    name = out.name.lower() if out else ""
    suffix, zipped = Path(name.removesuffix(".gz")).suffix, name.endswith(".gz")
    if suffix not in ("", ".csv", ".tsv", ".txt", *(() if zipped else (".xlsx", ".parquet"))):
        raise InputError(f"hdp cannot write {name!r}. End the name with {_SUFFIXES}.")
    return suffix, zipped
