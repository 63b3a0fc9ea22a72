"""A training run from start to finish: say what it costs, guard what is there, run, store."""

from collections.abc import Callable, Sequence
from pathlib import Path

from hdp import home, progress
from hdp.errors import InputError
from hdp.methods.budget import BUDGETS, Budget
from hdp.methods.registry import ALL, FIRST_METHODS, METHODS, usual_methods, with_members
from hdp.tasks import Dataset
from hdp.training import cache, model_file, nested, protocol, store
from hdp.training.store import protect_fuller_run

Finish = Callable[[Dataset, Path], None]  # adds files to a task's folder before it is put in place

# Seconds of one core for one method on one split of a small table, as a rough mean.
_SECONDS = {"quick": 1.0, "standard": 4.5, "paper": 60.0}
_FIRST_SHARE = 0.1  # of that, for the ensemble's members and logistic regression


def _chosen(dataset: Dataset, models: Sequence[str]) -> list[str]:
    usual = usual_methods(dataset.task.more_methods) if ALL in models else []
    named = [name for name in models if name != ALL]
    return [method.name for method in with_members(usual + named)]


def announce(
    datasets: Sequence[Dataset], models: Sequence[str], budget: Budget, cores: int
) -> None:
    seconds = sum(_work(dataset, models) for dataset in datasets) * _SECONDS[budget.name] / cores
    taken = f"{round(seconds / 60)} min" if seconds > 55 else f"{5 + 5 * (seconds // 5):.0f} s"
    progress.say(
        f"Training {', '.join(one.name for one in datasets)} on the {budget.name} budget takes "
        f"roughly {taken} on {cores} cores. For less, use --budget quick, --task or "
        "--models. You can stop at any time: the same command resumes."
    )


def _work(dataset: Dataset, models: Sequence[str]) -> float:
    """In units of `_SECONDS`."""
    first = with_members(FIRST_METHODS)
    fitted = [method for method in with_members(_chosen(dataset, models)) if not method.members]
    methods = sum(_FIRST_SHARE if method in first else 1 for method in fitted)
    size = max(1.0, len(dataset.outcomes) / 1000) ** 0.6
    return len(protocol.splits(dataset, 0)) * size * methods


def _folder(dataset: Dataset, out: Path | None) -> Path:
    return out / dataset.name if out else store.output_folder(dataset.task)


def check_replacing(
    dataset: Dataset, models: Sequence[str], budget: Budget, out: Path | None
) -> None:
    folder = home.recovered(out / dataset.name) if out else store.served_folder(dataset.task)
    protect_fuller_run(folder, store.FORMAT, budget.name, _chosen(dataset, models))


def train_each(
    datasets: Sequence[Dataset],
    models: Sequence[str],
    budget: Budget,
    seed: int,
    *,
    cores: int,
    out: Path | None,
    replace: bool,
    finish: Finish | None = None,
) -> list[Path]:
    """Whatever would be refused is refused before any of the tasks is trained."""
    for dataset in datasets:
        dataset.check_has_rows()
        home.check_ours(_folder(dataset, out))
        if not replace:
            check_replacing(dataset, models, budget, out)
    announce(datasets, models, budget, cores)
    return [
        train_task(dataset, models, budget, seed, out=out, replace=replace, finish=finish)
        for dataset in datasets
    ]


def train_task(
    dataset: Dataset,
    models: Sequence[str] = (ALL,),
    budget: Budget = BUDGETS["standard"],
    seed: int = 42,
    *,
    out: Path | None = None,
    replace: bool = False,
    finish: Finish | None = None,
) -> Path:
    """Train and store one task, all at once. The caller holds its folder's lock."""
    cache.forget_other_patients(dataset)
    run = nested.cross_validate(dataset, _chosen(dataset, models), budget, seed)
    for name, reason in run.failures.items():
        progress.say(f"{dataset.name}: {name} failed and is left out. {reason}")
    if not run.results:
        raise InputError(f"No method could be trained on {dataset.name}.")
    if not replace:
        check_replacing(dataset, list(run.results), budget, out)
    folder, tables = _folder(dataset, out), nested.tables(run)
    with store.saving(folder, nested.manifest(run), tables) as draft:
        artifacts = store.open_artifacts(dataset.task, draft)
        for name, results in run.results.items():
            predictor, held_out = results[store.SERVED].predictor, tables["predictions"][name]
            fitted = model_file.finish(predictor, dataset, held_out.to_numpy())
            file = model_file.ModelFile.of(fitted, name, artifacts.version(name))
            artifacts.model_path(name).write_bytes(file.to_bytes())
            if file.needs_refit and not METHODS[name].members:
                path = cache.model_path(dataset, name, file.header["settings"], seed)
                cache.save(path, predictor.estimator)
        if finish:
            finish(dataset, draft)
    progress.say(f"{dataset.name}: {len(run.results)} models written to {folder}")
    return folder
