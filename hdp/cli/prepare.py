"""`hdp prepare`: fit the served models ahead of their first use."""

import click

from hdp.cli.console import Command, say


@click.command(cls=Command)
@click.option("--task", help="Default: every task.")
def prepare(task: str | None) -> None:
    """Fit the served models now instead of at first use."""
    from hdp.risk.loading import load
    from hdp.tasks import get_task, task_names
    from hdp.training.store import open_artifacts

    for chosen in map(get_task, [task] if task else task_names()):
        names = open_artifacts(chosen).models
        for name in names:
            load(chosen, name)
        say(f"{chosen.name}: {len(names)} models are ready.")
