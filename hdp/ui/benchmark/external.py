"""The Benchmark page's tab for patients from elsewhere."""

import pandas as pd
import streamlit as st

from hdp.results.benchmark import Benchmark
from hdp.results.external import ABOUT, PUBLISHED, external_validation
from hdp.results.wording import wide
from hdp.risk.setting import named_settings
from hdp.ui.charts.curves import interval_dots
from hdp.ui.frame import chart
from hdp.ui.palette import MUTED, model_colour
from hdp.ui.widgets import choose, table


def external(bench: Benchmark) -> None:
    task = bench.dataset.task
    if (found := external_validation(task)) is None:
        return
    names = {one.key: one.name for one in named_settings(task, bench.dataset.seen)}
    settings = [key for key in names if key in set(found["setting"])]
    st.write(ABOUT)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        setting = choose("Setting", settings, "external setting", names)
        found = found[found["setting"].isin([setting, PUBLISHED])]
        ranked = found[found["metric"] == "auc"].sort_values("estimate", ascending=False)
        published = ranked["setting"] == PUBLISHED
        colours = ranked["model"].map(model_colour).mask(published, MUTED)
        chart(interval_dots(ranked, "AUC, with its 95% interval", colours=colours.tolist()))
    with right:
        leading = ranked[published | (ranked["model"] == bench.artifacts.default_model)]
        figures = [f"{row.label} **{row.estimate:.3f}**" for row in leading.itertuples()]
        st.markdown(f"AUC: {' · '.join(figures)}")
        counts = {"Patients": ranked["patients"], "Mean risk": 100 * ranked["predicted"]}
        scores = wide(found, "label").loc[ranked["label"]]
        shown = scores.join(pd.DataFrame(counts).set_axis(ranked["label"]))
        table(shown.reset_index(names="Model"), "external", {"Mean risk": "%.0f%%"}, rows=13)
        st.caption(
            "Published scores are grey, and each is judged on the patients whom it covers. An "
            "intercept above 0 means that the risks were too low for these patients. That also "
            "raises the Brier score, but does not touch the AUC."
        )
