"""The Benchmark page of a task that was imported, and so has no patients to resample."""

import pandas as pd
import streamlit as st

from hdp.evaluation.metrics import METRICS
from hdp.results.benchmark import held_out_figures
from hdp.results.wording import label
from hdp.tasks import Dataset
from hdp.training.store import open_artifacts
from hdp.ui.frame import link
from hdp.ui.widgets import table


def senders_figures(dataset: Dataset) -> None:
    model = open_artifacts(dataset.task).default_model
    st.subheader(f"{label(model)}, as cross-validated by its sender")
    st.info(
        "Curves and subgroups need the training patients, and this task was imported without "
        "them. These figures came with the file, and may not hold for your patients."
    )
    rows = [
        (METRICS[name].label, *figures, METRICS[name].meaning)
        for name, figures in held_out_figures(dataset, model).items()
        if name in METRICS
    ]
    titles = ["Measure", "Estimate", "95% from", "95% to", "Meaning"]
    table(pd.DataFrame(rows, columns=titles), "held_out")
    link("Cohort", "Validate it on your own patients", icon=":material/arrow_forward:")
