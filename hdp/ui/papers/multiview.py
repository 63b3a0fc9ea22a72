"""The studies of the multi-view autoencoder."""

from functools import partial

import pandas as pd
import streamlit as st

from hdp.results.wording import METRIC_LABELS, label
from hdp.studies import claims, store
from hdp.studies.datasets import TITLES
from hdp.studies.papers import MULTIVIEW_COMPARATORS, MULTIVIEW_STAGES, Paper
from hdp.ui.charts import papers as papers_charts
from hdp.ui.frame import chart
from hdp.ui.papers.panels import Panels, by_model, differences, explained, measure, side_by_side
from hdp.ui.widgets import table


def comparators(_paper: Paper) -> None:
    metric, names = measure(["accuracy", "f1", "auc"], "comparators"), list(MULTIVIEW_COMPARATORS)
    reproduced = store.table("multiview_systems").set_index("model")
    shown = pd.DataFrame(
        {
            "Claimed": [MULTIVIEW_COMPARATORS[name][metric] for name in names],
            "Reproduced": reproduced.loc[names, metric],
            "Leak-free": [claims.leak_free("heart", name, metric)[0] for name in names],
        }
    )
    note = (
        f"The paper’s Table 3. Reproduced is one untuned 10-fold cross-validation of "
        f"“{TITLES[reproduced['data'].iloc[0]]}”, whose repeated rows reward a model that learns "
        f"them by heart. Leak-free is the benchmark’s, on “{TITLES['heart']}”."
    )
    figure = papers_charts.three_figures(shown.rename(index=label), metric)
    side_by_side(figure, by_model(shown), "comparators", note, Claimed="%.4g")


def stages(paper: Paper) -> None:
    claimed = pd.DataFrame(MULTIVIEW_STAGES).T
    reproduced = store.table("multiview_systems").set_index("model")
    rows = {
        (label(name), kind): figures.loc[name, claimed.columns]
        for name in claimed.index
        for kind, figures in (("Claimed", claimed), ("Reproduced", reproduced))
    }
    shown = pd.DataFrame(rows, dtype=float).T.rename(columns=METRIC_LABELS)
    left, right = st.columns([2, 3], gap="large")
    with left:
        bands = store.table("roc", paper=paper.name)
        chart(papers_charts.roc(bands))
    with right:
        st.caption(
            f"The paper’s Table 2 and Figure 3, on ten folds of “{TITLES[bands['data'][0]]}”. "
            "Either stage alone is read by a linear classifier. The band is one standard deviation "
            "of the folds."
        )
        table(shown.reset_index(names=["Model", "Figure"]), "stages")


_ABLATION = "Ten folds of the 918 patients, untuned. Another seed shows what chance alone does."
_SHAP = "The paper’s leading fields are chest pain, vessels, ST shift, heart rate and angina."

PANELS: Panels = {
    "Comparators": comparators,
    "Each stage alone": stages,
    "Ablations and tests": partial(differences, ["accuracy", "auc", "log_loss"], _ABLATION),
    "SHAP": partial(explained, _SHAP),
}
