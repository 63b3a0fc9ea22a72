"""`hdp af`: atrial fibrillation in a recording."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import hdp
from hdp.cli.console import Command, check_output, write
from hdp.cli.options import FILE, OUTPUT

if TYPE_CHECKING:
    from hdp.rhythm.analysis import Analysis

_MOST_CHECKS = 20  # a noisy day can have thousands of long intervals


@click.command(cls=Command)
@click.argument("file", type=FILE)
@click.option("--json", "as_json", is_flag=True, help="Print JSON; `burden` is from 0 to 1.")
@click.option("--pdf", type=OUTPUT, metavar="FILE", help="Also write a one-page report.")
@click.option("--sheet", metavar="NAME", help="Of a workbook with several recordings.")
@click.option("--patient", metavar="ID", help="Of a table with several recordings.")
@click.option("--column", metavar="HEADER", help="The column that holds the intervals.")
@click.option("--rate", type=float, metavar="HZ", help="Samples a second, if values count them.")
def af(file: Path, as_json: bool, pdf: Path | None, **options: Any) -> None:
    """Atrial fibrillation burden from RR intervals, beat times or WFDB annotations."""
    if pdf and str(pdf) == "-":
        raise click.UsageError("Give --pdf the name of a file.")
    check_output(file, pdf)
    analysis = hdp.analyse_rhythm(file, **options)
    if pdf:
        from hdp.ui.report.rhythm import rhythm_pdf

        write([rhythm_pdf(analysis)], pdf)
    click.echo(json.dumps(analysis.to_dict(), indent=2) if as_json else summary(analysis))


def summary(analysis: "Analysis") -> str:
    from hdp.rhythm import wording
    from hdp.rhythm.analysis import LIMITS

    episodes, checks = wording.episode_table(analysis), wording.check_table(analysis)
    lines = [
        f"{label:12}{value.replace('/min', 'per minute')}. {detail}"
        for label, value, detail in wording.headline(analysis)
    ]
    parts = ["\n".join([*lines, wording.how_read(analysis)])]
    if len(episodes):
        parts.append(episodes.to_string(index=False))
    if len(checks):
        parts.append(checks.head(_MOST_CHECKS).to_string(index=False))
        if len(checks) > _MOST_CHECKS:
            parts[-1] += f"\n{len(checks) - _MOST_CHECKS:,} more are listed by --json."
        if any(check.kind in ("pause", "regular_near_150") for check in analysis.checks):
            parts.append(wording.ABOUT_CHECKS)
    return "\n\n".join([*parts, LIMITS])
