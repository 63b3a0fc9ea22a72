"""`hdp models`: a task's models."""

import click

from hdp.cli.console import Command
from hdp.cli.options import task_option
from hdp.methods.registry import METHODS


@click.command(cls=Command)
@task_option
def models(task: str) -> None:
    """List a task's models, with their held-out AUC and log loss."""
    from hdp.results.benchmark import held_out_estimates
    from hdp.tasks import get_dataset

    for name, row in held_out_estimates(get_dataset(task)).iterrows():
        figures = f"AUC {row['auc']:.3f}  log loss {row['log_loss']:.3f}"
        click.echo(f"{name:18} {figures}  {METHODS[name].label}")
