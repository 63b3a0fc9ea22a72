"""Writes the manual's figures from the artifacts: `python -m hdp.studies.report`."""

import re
from pathlib import Path

import pandas as pd

from hdp import home
from hdp.evaluation.not_done import worst_shifts
from hdp.evaluation.paired import LEVEL
from hdp.results import external
from hdp.results.benchmark import Benchmark, open_benchmark
from hdp.results.wording import DEFINITIONS, label, subgroup_table, wide
from hdp.studies import claims, store
from hdp.studies.rhythm_tables import rhythm_tables
from hdp.tasks import BUILT_IN
from hdp.wording import percent, points

_OPENING = """\
# Results

`python -m hdp.studies.report` writes this page from `artifacts/`. Do not edit it.
The Benchmark and Papers pages have every other metric and study, and
[presenting.md](presenting.md) says how each is made.

Every row was scored by models that never saw it, in nested five-fold cross-validation. Brackets
hold 95% bootstrap intervals, by subject for Parkinson’s. Our design choices saw these same
patients, so expect somewhat less on new ones."""
_DEFAULT = """\
## The default model

Another model is *clearly* better or worse if a paired bootstrap of log loss says so, after Holm’s
correction. The *not-done shift* shows how far the risk moves merely because a test is missing. We
hide one field, or every field after one stage, in the patients who have it, and give the worst
change in their mean risk. Ideally it is zero."""


def pages() -> dict[Path, str]:
    """Each page that holds stored figures, as it should read."""
    benches = [open_benchmark(dataset) for dataset in BUILT_IN.values()]
    readme, rhythm = home.ROOT / "README.md", home.ROOT / "docs/rhythm-model.md"
    return {
        home.ROOT / "docs/results.md": _results(benches),
        readme: _with_tables(readme, {"headline": pd.DataFrame(map(_headline, benches))}),
        rhythm: _with_tables(rhythm, rhythm_tables()),
    }


def _with_tables(page: Path, tables: dict[str, pd.DataFrame]) -> str:
    """The page's own prose, with each table put between the two comments that name it."""
    text = page.read_text(encoding="utf-8")
    for name, table in tables.items():
        start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
        before, _, after = re.split(f"{start}|{end}", text)
        text = f"{before}{start}\n{_markdown(table)}\n{end}{after}"
    return text


def _headline(bench: Benchmark) -> dict[str, object]:
    scores = bench.scores(bench.artifacts.default_model)["estimate"]
    return {
        "Task": f"`{bench.dataset.name}`",
        "Rows": f"{len(bench.risks):,}",
        "AUC (higher is better)": f"{scores['auc']:.3f}",
        "Log loss (lower is better)": f"{scores['log_loss']:.3f}",
    }


def _results(benches: list[Benchmark]) -> str:
    found, made = claims.findings(), store.manifest()
    table = claims.claims_table(found)
    parts = [
        _OPENING,
        _DEFAULT,
        _markdown(pd.DataFrame(map(_default_model, benches))),
        "## The papers’ claims",
        "\n".join(f"- **{term}** {meaning}" for term, meaning in DEFINITIONS.items()),
        f"The studies ran on the {made['budget']} budget, with seed {made['seed']}.",
        _markdown(table.assign(**{"Also measured": [" ".join(one.measured) for one in found]})),
        "\n".join(dict.fromkeys(map(_source, found))),
        *_external(benches[0]),
        "## Heart, by subgroup",
        f"The model is {label(benches[0].artifacts.default_model)}. An intercept above 0 means "
        "that its risks were too low.",
        _markdown(subgroup_table(benches[0], benches[0].artifacts.default_model)),
        "## Every model",
        "Sorted by log loss. Accuracy is at Youden’s threshold, chosen inside each training fold.",
    ]
    for bench in benches:
        run = bench.artifacts.manifest
        parts += [
            f"### {bench.dataset.task.title} (`{bench.dataset.name}`)",
            f"{len(bench.risks):,} rows; {run['budget']} budget, seed {run['seed']}.",
            _markdown(_leaderboard(bench)),
        ]
    return "\n\n".join(parts) + "\n"


def _default_model(bench: Benchmark) -> dict[str, object]:
    name = bench.artifacts.default_model
    tests = bench.against(name).query("metric == 'log_loss'")
    clear = tests[tests["p_holm"] < LEVEL]
    shift = "no test is optional"
    for worst in worst_shifts(bench.shifts[bench.shifts["model"] == name]).itertuples():
        shift = f"{points(worst.shift)} points ({worst.blanked})"
    return {
        "Task": f"`{bench.dataset.name}`",
        "Model": label(name),
        "Clearly better than it": ", ".join(map(label, clear.query("difference < 0")["model"]))
        or "none",
        "Clearly worse": f"{(clear['difference'] > 0).sum()} of {len(tests)}",
        "Not-done shift": shift,
    }


def _external(bench: Benchmark) -> list[str]:
    if (found := external.external_validation(bench.dataset.task)) is None:
        return []
    found = found[
        (found["model"] == bench.artifacts.default_model) | (found["setting"] == external.PUBLISHED)
    ]
    found = found.assign(row=found["label"] + " (" + found["setting"] + ")")
    table, first = wide(found, "row", intervals=True), found.groupby("row").first()
    table.insert(0, "Mean risk", first["predicted"].map(percent))
    table.insert(0, "Patients", first["patients"])
    return [
        "## External validation",
        f"{external.ABOUT} The Benchmark page has every model. To make it again, run "
        "`python -m hdp.studies.tehran FILE`.",
        _markdown(table.reset_index(names="Risk")),
    ]


def _source(found: claims.Finding) -> str:
    notes = dict.fromkeys(claim.note for claim in found.paper.claims if claim.note)
    return " ".join([f"- {found.paper.title}: doi:{found.paper.doi}.", *notes])


def _leaderboard(bench: Benchmark) -> pd.DataFrame:
    order = wide(bench.leaderboard).sort_values("Log loss", kind="stable").index
    shown = wide(bench.leaderboard, intervals=True).loc[order]
    columns = ["AUC", "Log loss", "Calibration slope", "Accuracy"]
    return shown[columns].rename(index="`{}`".format).reset_index(names="Model")


def _markdown(table: pd.DataFrame) -> str:
    rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


if __name__ == "__main__":
    for path, content in pages().items():
        home.write_text(path, content)
