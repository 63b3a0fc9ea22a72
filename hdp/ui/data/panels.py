"""The Data page's tabs."""

from html import escape

import pandas as pd
import streamlit as st

from hdp.results import describe
from hdp.results.explained import stored_importance
from hdp.results.wording import label
from hdp.studies import chest_pain
from hdp.tasks import Dataset
from hdp.ui.charts import data as data_charts
from hdp.ui.charts import shap as shap_charts
from hdp.ui.frame import chart, escape_markdown
from hdp.ui.widgets import choose, table
from hdp.wording import percent


def card(dataset: Dataset) -> None:
    left, right = st.columns(2, gap="large")
    parts = {
        "Population": dataset.task.card.population,
        "Outcome": f"{dataset.task.outcome_label}, in {percent(dataset.seen.prevalence)}.",
        "Intended use": dataset.task.card.intended_use,
        "Limits": dataset.task.card.limits,
        "Source": dataset.task.card.source,
        "Credit": dataset.task.card.credit,
        "Licence": dataset.task.card.licence,
    }
    with left:
        st.subheader(escape_markdown(dataset.task.title))
        for title, text in parts.items():
            if text:
                st.markdown(f"**{title}**  \n{escape_markdown(text)}")
    with right:
        table(describe.fields(dataset), "fields")


def distributions(dataset: Dataset) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        field = dataset.task.field(
            st.selectbox(
                "Field",
                dataset.task.names,
                format_func=lambda n: dataset.task.field(n).label,
                key="field",
                persist_state="session",
            )
        )
        found = describe.distribution(dataset, field)
        chart(
            data_charts.distribution(found, field.title, log=describe.logarithmic(dataset, field))
        )
    with right:
        st.caption("Median and quartiles, or the count with that finding, among those measured.")
        table(describe.by_outcome(dataset), "findings_by_outcome", rows=16)


def gaps(dataset: Dataset) -> None:
    shares, patients = describe.gaps(dataset)
    if shares.empty:
        st.write(f"Every {dataset.task.noun} has every field.")
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        figure = data_charts.heatmap(shares, ".0%", centred=False)
        sites = [
            f"{escape(site).replace(' ', '<br>')}<br>({count:,})"
            for site, count in patients.items()
        ]
        chart(figure.update_xaxes(ticktext=sites, tickangle=0))
    with right:
        why = " Which tests were done can betray the hospital, and with it the outcome."
        why *= bool(dataset.task.site)
        st.write(
            f"The share of patients for whom each test was not done.{why} "
            "No model is told that a value was missing: a gap is filled from what is known."
        )
        table((100 * shares).reset_index(names="Field"), "gaps", digits="%.0f%%")


def correlations(dataset: Dataset) -> None:
    matrix = describe.correlations(dataset)
    left, right = st.columns([3, 1], gap="medium")
    with left:
        figure = data_charts.heatmap(matrix, "z.2f", centred=True, height=600)
        chart(figure.update_xaxes(tickangle=-35, side="bottom"))
    with right:
        thinned = len(dataset.outcomes) > describe.CORRELATED_ROWS
        st.caption(
            f"Spearman’s correlation, over the {dataset.task.noun}s with both values"
            + (f", in a sample of at most {describe.CORRELATED_ROWS:,}." if thinned else ".")
        )
        own = matrix.iloc[1:, 0].sort_values(key=abs, ascending=False).rename("With outcome")
        table(own.rename_axis("Finding").reset_index(), "correlations", rows=16, digits="%+.2f")


def importance(dataset: Dataset) -> None:
    if not (found := stored_importance(dataset.task)):
        words = f"--task {dataset.name}" if dataset.task.folder else "--studies"
        st.write(
            escape_markdown(f"The served model has no SHAP tables yet. Run: hdp train {words}")
        )
        return
    ranked, labels = (
        describe.importance(dataset, found.values),
        {f.name: f.label for f in dataset.task.fields},
    )
    views = ["Single fields", "Interactions"][: 1 + bool(len(found.interactions))]
    view = choose("Of", views, "shap view")
    left, right = st.columns([3, 2], gap="large")
    if view == "Single fields":
        figure = shap_charts.beeswarm(dataset.task, found.values, dataset.codes[found.values.index])
        shown = {
            "Field": ranked["field"].map(labels),
            f"All {dataset.task.noun}s": 100 * ranked["everyone"],
            "Those tested": 100 * ranked["tested"],
        }
        note = f"A test that was not done counts as zero among all {dataset.task.noun}s."
    else:
        pairs = found.interactions.assign(strength=100 * found.interactions["strength"])
        matrix = pairs.pivot_table("strength", "second", "first", sort=False)
        matrix = matrix.rename(index=labels, columns=labels)
        figure = data_charts.heatmap(matrix, ".1f", centred=True, height=460)
        figure.update_xaxes(side="bottom", tickangle=-35)
        pairs = pairs.sort_values("strength", ascending=False)
        shown = {
            "Field": pairs["first"].map(labels),
            "With": pairs["second"].map(labels),
            "Interaction": pairs["strength"],
        }
        note = "These are pairs of the leading fields. Two that tell one story interact too."
    with left:
        chart(figure)
    with right:
        table(pd.DataFrame(shown), "shap", rows=13, digits="%.1f")
        st.caption(
            f"Mean absolute SHAP values of {label(found.model)}, in points of risk, estimated on "
            f"up to {len(found.values)} training {dataset.task.noun}s. {note}"
        )


def chest_pain_codes(dataset: Dataset) -> None:
    counts, check = chest_pain.features(), chest_pain.outside_check()
    agreeing, records = counts.to_numpy().trace(), counts.to_numpy().sum()
    st.write(
        "The UCI code book makes having no pain the strongest sign of disease. The records say "
        "that its chest-pain codes run the other way, and hdp follows the records. This is our own "
        "analysis, not a correction by the publisher."
    )
    table(chest_pain.codes(), "chest_pain_codes")
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown(
            f"**The code is the number of features plus one in {agreeing} of {records} records**"
        )
        shown = counts.rename(columns=lambda count: f"{count} feature{'s' * (count != 1)}")
        table(shown.reset_index(names="Code"), "chest_pain_features")
        st.caption(
            "The full files of Hungary, Switzerland and Long Beach record whether pain was "
            "substernal, provoked by exertion and relieved by rest. Cleveland’s do not."
        )
    with right:
        st.markdown("**An outside score under each reading**")
        table(check, "chest_pain_check")
        st.caption(
            "The CAD Consortium score (doi:10.1136/bmj.e3485) uses age, sex and pain, and was "
            "fitted on other patients. Those without pain count as non-anginal."
        )
