"""`hdp export`, `hdp import` and `hdp remove`: a model handed over, and a task deleted."""

from pathlib import Path

import click

import hdp
from hdp.cli.console import Command, say
from hdp.cli.options import FILE, OUTPUT, task_option
from hdp.errors import InputError


@click.command(cls=Command)
@task_option
@click.option("--model", help="Default: the ensemble.")
@click.option("--setting", type=click.Choice(["clinic", "training"]), help="Default: the task's.")
@click.option("--recalibration", metavar="NAME", help="Saved by `hdp validate --save`.")
@click.option("-o", "--out", type=OUTPUT, required=True, help="A file whose name ends in .hdp.")
def export(
    task: str, model: str | None, setting: str | None, recalibration: str | None, out: Path
) -> None:
    """Write a model to one file that holds no patient."""
    from hdp.validation.recalibration import load_setting

    if setting and recalibration:
        raise InputError("Give --setting or --recalibration, not both: each is a setting.")
    served = hdp.load(task, model, setting)
    if recalibration:
        served = served.in_setting(load_setting(served.task, recalibration, served))
    hdp.export_model(served, out)
    say(f"Wrote {out}: {served.label}, version {served.version}. Setting: {served.setting.name}.")


@click.command("import", cls=Command)
@click.argument("file", type=FILE)
@click.option("--name", help="Of the new task. Default: the name that it was exported under.")
@click.option("--replace", is_flag=True, help="Replace a task of the same name.")
def import_(file: Path, name: str | None, replace: bool) -> None:
    """Make an exported model a task."""
    name = hdp.import_model(file, name, replace=replace)
    say(f"Imported {name}. Use it in the app, or with: hdp score FILE --task {name}")


@click.command(cls=Command)
@click.argument("name")
def remove(name: str) -> None:
    """Delete a task of your own, with its table, recalibrations and cache."""
    hdp.remove_task(name)
    say(f"Removed {name}.")
