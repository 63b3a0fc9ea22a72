"""The `hdp` command. Each command imports what it needs, so that the others start at once."""

from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path
from typing import Any

import click

from hdp import home
from hdp.errors import InputError
from hdp.methods.registry import BUDGETS, METHODS, with_members
from hdp.threads import limit_native_threads

Decorator = Callable[[Any], Any]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
STREAM = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
task_option = click.option("--task", default="heart", show_default=True, help="What is predicted.")


class Refusal(click.ClickException):
    exit_code = 2


class Command(click.Command):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except InputError as error:
            raise Refusal(str(error)) from None
        except BrokenPipeError:
            raise  # click ends quietly, as `hdp score FILE | head` should
        except OSError as error:
            raise Refusal(f"{error.filename or 'A file'}: {error.strerror or error}") from None


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hdp")
def main() -> None:
    """Calibrated, explained heart disease risk. For research and teaching; not a medical device."""
    limit_native_threads()


main.command_class = Command


@main.command()
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 8501, or the next free one.")
def app(port: int | None) -> None:
    """Open the dashboard, on this computer only."""
    from streamlit.web import cli

    cli.main(["run", str(home.ROOT / "app.py"), *([f"--server.port={port}"] if port else [])])


@main.command()
@click.option("--task", help="Default: every task.")
def prepare(task: str | None) -> None:
    """Fit the served models now instead of at first use."""
    from tqdm import tqdm

    from hdp.risk.model import load
    from hdp.tasks import get_task, task_names
    from hdp.training.store import open_artifacts

    for chosen in map(get_task, [task] if task else task_names()):
        for name in tqdm(open_artifacts(chosen).models, chosen.name, unit="model"):
            load(chosen, name).warm_up()


@main.command()
@task_option
def models(task: str) -> None:
    """List a task's models, with their held-out AUC and log loss."""
    from sklearn.metrics import log_loss, roc_auc_score

    from hdp.tasks import get_task
    from hdp.training.store import open_artifacts

    artifacts = open_artifacts(get_task(task))
    held_out = artifacts.table("predictions")
    for name in artifacts.models:
        auc, loss = (one(held_out["outcome"], held_out[name]) for one in (roc_auc_score, log_loss))
        click.echo(f"{name:18} AUC {auc:.3f}  log loss {loss:.3f}  {METHODS[name].label}")


def several(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), options[::-1], command)


reading_options = several(
    click.option("--coding", metavar="NAME", help="uci, codebook, kaggle or zero-based."),
    click.option("--column", metavar="HEADER=FIELD", multiple=True, help="Map a column by hand."),
    click.option("--value", metavar="FIELD:CELL=LEVEL", multiple=True, help="Map a value by hand."),
    click.option("--unit", metavar="FIELD=UNIT", multiple=True, help="The unit of a column."),
    click.option("--sheet", metavar="NAME", help="Of a workbook."),
)
cohort_options = several(
    click.argument("file", type=STREAM),
    task_option,
    click.option("--model", help="Default: the ensemble. `hdp models` lists the others."),
    reading_options,
    click.option("--prevalence", type=float, metavar="P", help="Shift to this share, as 0.088."),
    click.option("--recalibration", metavar="NAME", help="Saved by `hdp validate --save`."),
)


@main.command()
@cohort_options
@click.option("--explain", is_flag=True, help="Add each field's Shapley value.")
@click.option("-o", "--out", type=OUTPUT, help="A CSV or .xlsx file. Default: standard output.")
def score(explain: bool, out: Path | None, **options: Any) -> None:
    """Add a risk to every row of a CSV, TSV or Excel file."""
    from hdp.cohort import commands

    commands.score(*commands.open_inputs(out, **options), explain=explain, out=out)


@main.command()
@cohort_options
@click.option("--save", metavar="NAME", help="Save a recalibration under this name.")
@click.option("--method", type=click.Choice(["intercept", "slope"]), help="Default: as advised.")
@click.option("--replace", is_flag=True, help="Replace a recalibration of the same name.")
@click.option("-o", "--out", type=OUTPUT, help="Write an HTML report here.")
def validate(
    save: str | None, method: str | None, replace: bool, out: Path | None, **options: Any
) -> None:
    """Compare the risks with a file's own outcomes, and recalibrate."""
    from hdp.cohort import commands

    cohort, model = commands.open_inputs(out, **options)
    risk, found = commands.validate_cohort(cohort, model, save=save, method=method, replace=replace)
    if out:
        from hdp.cohort.scoring import explain_sample
        from hdp.ui.cohort_report import report

        reasons = explain_sample(cohort, model)
        commands.write([report(options["file"].name, cohort, model, risk, reasons, found)], out)


@main.command()
@click.argument("file", type=FILE)
@click.option("--json", "as_json", is_flag=True, help="Print JSON; `burden` is from 0 to 1.")
def af(file: Path, as_json: bool) -> None:
    """Atrial fibrillation burden from RR intervals or WFDB annotations."""
    from hdp.rhythm.report import report

    click.echo(report(file, as_json=as_json))


@main.command()
@click.option("--task", help="A task, or `af` for the rhythm model. Default: the five built in.")
@click.option("--models", default="", metavar="A,B", help="Default: all.")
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
@click.option("--keep", metavar="COLUMN", multiple=True, help="Use a column that looks unfit.")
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
        return

    from hdp.own.command import own_task
    from hdp.studies.importance import store_importance
    from hdp.studies.run import run_studies
    from hdp.tasks import BUILT_IN, get_task
    from hdp.training.command import train_tasks
    from hdp.training.jobs import workers

    effort, names = BUDGETS[budget], models.replace(",", " ").split()
    names = [method.name for method in with_members(names or METHODS)]
    with workers(jobs or -1, scheduler) as cores:
        if studies:
            run_studies(effort, seed, out, replace=replace)
            return
        run = partial(
            train_tasks,
            models=names,
            budget=effort,
            seed=seed,
            cores=cores,
            out=out,
            replace=replace,
        )
        if data:
            with own_task(data, task, out, replace=replace, **table) as (own, files):
                store_importance(own, *run([own], own_files=files))
            return
        tasks = [get_task(name) for name in ([task] if task else BUILT_IN)]
        for one, folder in zip(tasks, run(tasks), strict=True):
            if one.folder:
                store_importance(one, folder)
