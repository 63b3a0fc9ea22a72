"""Which model is better, and whether the difference is real."""

import streamlit as st

from hdp.studies.benchmark import open_benchmark
from hdp.ui import benchmark_model, benchmark_panels
from hdp.ui.frame import open_page
from hdp.ui.widgets import lazy_tabs

task = open_page("Benchmark")
bench = open_benchmark(task)
run = bench.artifacts.manifest

panels = {
    "Leaderboard": benchmark_panels.leaderboard,
    "Significance": benchmark_panels.significance,
    "ROC and precision": benchmark_panels.discrimination,
    "Calibration": benchmark_panels.calibration,
    "Decision curves": benchmark_panels.decisions,
    "Threshold": benchmark_model.threshold,
    "Subgroups": benchmark_model.subgroups,
    "Tests not done": benchmark_panels.not_done,
    "Worst errors": benchmark_model.errors,
    "Size and speed": benchmark_panels.costs,
}
if len(bench.models) == 1:
    del panels["Significance"]
if not bench.factors:
    del panels["Subgroups"]
if bench.shifts.empty:
    del panels["Tests not done"]
lazy_tabs(panels, "benchmark tab", bench)

st.caption(
    f"Each of the {len(bench.risks):,} rows was scored by models that never saw it, in nested "
    f"cross-validation on the {run['budget']} budget with seed {run['seed']}."
)
