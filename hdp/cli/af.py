"""`hdp af`: atrial fibrillation in a recording."""

import json
from pathlib import Path

import click

import hdp
from hdp.cli.console import Command
from hdp.cli.options import (
    FILE,
)


@click.command(cls=Command)
@click.argument("file", type=FILE)
@click.option("--json", "as_json", is_flag=True, help="Print JSON; `burden` is from 0 to 1.")
def af(file: Path, as_json: bool) -> None:
    """Atrial fibrillation burden from RR intervals or WFDB annotations."""
    from hdp.rhythm import wording
    from hdp.rhythm.analysis import LIMITS

    analysis = hdp.analyse_rhythm(file)
    if as_json:
        click.echo(json.dumps(analysis.to_dict(), indent=2))
        return
    episodes = wording.episode_table(analysis)
    lines = [
        f"AF burden   {wording.percent(analysis.burden)}. {wording.time_in_af(analysis)}",
        f"Episodes    {len(episodes)}. {wording.longest_episode(analysis)}",
        f"Heart rate  {analysis.heart_rate():.0f} per minute. {wording.heart_rates(analysis)}",
        f"Intervals   {len(analysis.intervals):,}. {wording.left_out(analysis)}",
        analysis.source,
    ]
    listing = [episodes.to_string(index=False)] if len(episodes) else []
    click.echo("\n\n".join(["\n".join(lines), *listing, LIMITS]))
