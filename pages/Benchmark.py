"""Which model is better, and whether the difference is real."""

import streamlit as st

from hdp.results.benchmark import open_benchmark
from hdp.results.external import external_validation
from hdp.tasks import get_dataset
from hdp.ui.benchmark import comparisons, one_model
from hdp.ui.benchmark.external import external
from hdp.ui.benchmark.imported import senders_figures
from hdp.ui.frame import open_page
from hdp.ui.widgets import lazy_tabs

task = open_page("Benchmark")
if (dataset := get_dataset(task)).summary:
    senders_figures(dataset)
    st.stop()
bench = open_benchmark(dataset)
run = bench.artifacts.manifest

panels = {
    "Leaderboard": comparisons.leaderboard,
    "Significance": comparisons.significance,
    "ROC and precision": comparisons.discrimination,
    "Calibration": comparisons.calibration,
    "Decision curves": comparisons.decisions,
    "Threshold": one_model.threshold,
    "Subgroups": one_model.subgroups,
    "External validation": external,
    "Tests not done": comparisons.not_done,
    "Worst errors": one_model.errors,
    "Size and speed": comparisons.costs,
}
if len(bench.models) == 1:
    del panels["Significance"]
if not bench.factors:
    del panels["Subgroups"]
if bench.shifts.empty:
    del panels["Tests not done"]
if external_validation(task) is None:
    del panels["External validation"]
lazy_tabs(panels, "benchmark tab", bench)

if st.session_state["benchmark tab"] != "External validation":
    st.caption(
        f"Each of the {len(bench.risks):,} rows was scored by models that never saw it, in nested "
        f"cross-validation on the {run['budget']} budget with seed {run['seed']}. The risks are "
        "those of the training population, whatever the setting on other pages."
    )
