"""`hdp train`: a task, the studies or the rhythm model."""

from pathlib import Path
from typing import Any

import click

import hdp
from hdp.cli.console import Command
from hdp.cli.options import (
    FOLDER,
    reading_choices,
    reading_options,
)
from hdp.errors import InputError
from hdp.methods.budget import BUDGETS


@click.command(cls=Command)
@click.option("--task", help="A task, or `af` for the rhythm model. Default: the five built in.")
@click.option(
    "--models",
    default="",
    metavar="A,B",
    help="Default: `all`, or with --data the ensemble and `logistic`.",
)
@click.option("--budget", type=click.Choice(list(BUDGETS)), default="standard", show_default=True)
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=42, show_default=True)
@click.option("--out", type=FOLDER, help="Write here, and leave the served models as they are.")
@click.option("--replace", is_flag=True, help="Replace a fuller run, or a task of the same name.")
@click.option("--jobs", type=click.IntRange(1), help="Cores to use. Default: all.")
@click.option("--scheduler", metavar="ADDRESS", help="A Dask cluster. The table is sent to it.")
@click.option("--studies", is_flag=True, help="Run the papers' protocols and ablations instead.")
@click.option("--data", type=click.Path(exists=True, path_type=Path), help="Your own table.")
@click.option("--name", help="Of the task that --data makes.")
@click.option("--target", metavar="COLUMN", help="The outcome, for a table of any fields.")
@click.option("--positive", metavar="VALUE", help="The target's value to predict.")
@click.option("--group", metavar="COLUMN", help="Rows that share it stay in one fold.")
@click.option("--drop", metavar="COLUMN", multiple=True, help="Leave a column out.")
@click.option("--drop-repeats", is_flag=True, help="Keep the first of rows that repeat.")
@reading_options
def train(
    task: str | None,
    models: str,
    budget: str,
    seed: int,
    out: Path | None,
    replace: bool,
    jobs: int | None,
    scheduler: str | None,
    studies: bool,
    data: Path | None,
    **table: Any,
) -> None:
    """Train and cross-validate. An interrupted run resumes."""
    if (not data or task == "af") and (given := [name for name in table if table[name]]):
        raise InputError(f"--{given[0].replace('_', '-')} is for a table given with --data FILE.")
    if studies and (task or models or data):
        raise InputError("--studies runs every study, and takes no --task, --models or --data.")
    if task == "af":
        from hdp.rhythm.training import train as train_rhythm

        if not data:
            raise InputError("Give the folder of PhysioNet's databases with --data DIR.")
        train_rhythm(data, budget=budget, seed=seed, out=out, replace=replace)
    elif studies:
        from hdp.studies.run import run_studies
        from hdp.training.jobs import workers

        with workers(jobs or -1, scheduler):
            run_studies(BUDGETS[budget], seed, out, replace=replace)
    else:
        hdp.train(
            data,
            task=task,
            models=models.replace(",", " ").split(),
            budget=budget,
            seed=seed,
            out=out,
            replace=replace,
            jobs=jobs,
            scheduler=scheduler,
            **reading_choices(**table),
        )
