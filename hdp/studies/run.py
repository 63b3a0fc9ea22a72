"""Run every study, resumably, and store the tables all at once."""

import json
from pathlib import Path

from hdp import home
from hdp.methods.budget import Budget
from hdp.progress import say
from hdp.results import files
from hdp.results.files import FORMAT, write_table
from hdp.results.importance import store_importance
from hdp.studies import ad_svm, ehad, modular, multiview, rfe_hybrid
from hdp.studies.trials import Plan, Tables, joined
from hdp.tasks import BUILT_IN
from hdp.training import cache
from hdp.training.store import MANIFEST, protect_fuller_run, served_folder

STUDIES = {
    "multiview": multiview.run,
    "rfe_hybrid": rfe_hybrid.run,
    "ad_svm": ad_svm.run,
    "ehad": ehad.run,
    "modular": modular.run,
}
_TAKES = {"quick": "about 10 minutes", "standard": "about 35 minutes", "paper": "a day or more"}


def run_studies(budget: Budget, seed: int, out: Path | None, *, replace: bool = False) -> Path:
    """Write `studies/` under `out`, or beside the tasks' artifacts. The SHAP tables are of the
    models under `out` where it has any, and otherwise of the served ones."""
    folder = home.recovered(out / files.STUDIES if out else home.trained_dir(files.STUDIES))
    if not replace:
        protect_fuller_run(folder, FORMAT, budget.name)
    say(
        f"The studies take {_TAKES[budget.name]} of one core on the {budget.name} budget. "
        "You can stop at any time: the same command resumes."
    )
    tables = joined(_of_paper(name, run(Plan(budget, seed))) for name, run in STUDIES.items())
    about = {"format": FORMAT, "seed": seed, "budget": budget.name}
    with home.atomic_folder(folder) as draft:
        for name, table in tables.items():
            write_table(draft, name, table)
        for name, dataset in BUILT_IN.items():
            say(f"Explaining the default model of {name}")
            trained = (
                out / name
                if out and (out / name / MANIFEST).exists()
                else served_folder(dataset.task)
            )
            store_importance(dataset, trained, draft / name)
        manifest = json.dumps(about | {"libraries": cache.libraries()}, indent=1)
        home.write_text(draft / MANIFEST, manifest + "\n")
    say(f"{len(tables)} tables of the studies written to {folder}")
    return folder


def _of_paper(paper: str, tables: Tables) -> Tables:
    return {name: table.assign(paper=paper)[["paper", *table]] for name, table in tables.items()}
