"""Inside the model: a method's exhibits for one patient."""

import numpy as np
import pandas as pd
import streamlit as st

from hdp.risk.model import RiskModel
from hdp.ui.charts import terms
from hdp.ui.charts.exhibits import exhibit_chart
from hdp.ui.frame import chart, escape_markdown


def show_exhibits(
    model: RiskModel, patient: pd.DataFrame, key: str, *, narrow: bool = False
) -> None:
    exhibits = model.exhibits(patient)
    if not exhibits:
        st.caption(f"{model.label} has no maps, votes or weights to show.")
    codes = model.task.encode(patient)[0]
    not_done = np.isnan(codes)
    for exhibit in exhibits:
        st.markdown(f"**{exhibit.title}**")
        if exhibit.flat:
            st.caption(escape_markdown(exhibit.note))
            continue
        if exhibit.kind == "curves":
            drawn = terms.curves(exhibit.table, model.task, codes, 2 if narrow else 3)
        elif exhibit.kind == "odds_ratios":
            drawn = terms.odds_ratios(exhibit.table)
        else:
            drawn = exhibit_chart(exhibit, model.task, not_done)
        chart(drawn, key=f"{key} {exhibit.title}")
        notes = [exhibit.note]
        if exhibit.kind in ("fields", "pairs") and not_done.any():
            notes.append("Grey fields were not done.")
        if exhibit.usual is not None and not exhibit.usual.sum(axis=1).all():
            notes.append("A field that is empty for the average patient too was not selected.")
        st.caption(escape_markdown(" ".join(notes)))
