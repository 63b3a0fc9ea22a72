"""A paper's method, and its claims beside what we measured."""

import streamlit as st

from hdp.evaluation.metrics import METRICS
from hdp.results.wording import DEFINITIONS, label
from hdp.studies import claims, store
from hdp.studies.datasets import TITLES
from hdp.studies.papers import Claim, Paper
from hdp.ui.charts import papers as papers_charts
from hdp.ui.frame import chart
from hdp.ui.widgets import Card, cards, choose, download_csv


def overview() -> None:
    for column, (term, meaning) in zip(
        st.columns(3, gap="large"), DEFINITIONS.items(), strict=True
    ):
        column.write(f"**{term}** {meaning}")
    found = claims.claims_table(claims.findings())
    st.table(found, border="horizontal", hide_index=True)  # which wraps, so no column is hidden
    download_csv(found, "claims")
    made = store.manifest()
    st.caption(f"The studies ran on the {made['budget']} budget, with seed {made['seed']}.")


def method(paper: Paper) -> None:
    halves = st.container(key="halves")
    words, picture = halves.columns([5, 6], gap="large", vertical_alignment="center")
    with words.container(gap="xxsmall"):
        st.write(paper.method)
        st.caption(f"{paper.authors}. doi:{paper.doi}")
    picture.html(papers_charts.diagram(paper))


def _option(claim: Claim, paper: Paper) -> str:
    """Its data, and whatever else tells it from the paper's other claims."""
    if len({one.metric for one in paper.claims}) > 1:
        return f"{TITLES[claim.data]}: {METRICS[claim.metric].label}"
    if len({one.protocol for one in paper.claims}) > 1:
        return f"{TITLES[claim.data]}: {claim.protocol.name}"
    return TITLES[claim.data]


def claim(paper: Paper) -> None:
    options = {_option(one, paper): one for one in paper.claims}
    chosen = options[choose("Claim", list(options), f"claim {paper.name}")]
    found, measure = claims.finding(paper, chosen), METRICS[chosen.metric].label
    figures = [
        Card(f"{measure} claimed by the paper", found.claimed, chosen.protocol.name),
        Card("Reproduced", found.figure(found.reproduced.mean()), found.spread),
        Card("Leak-free", found.figure(found.leak_free[0]), f"95% interval {found.interval}"),
    ]
    left, right = st.columns(2, gap="large")
    with left:
        cards(figures)
        st.write("\n".join(f"- {line}" for line in found.measured))
        st.caption(
            f"Reproduced on “{TITLES[chosen.data]}”. The leak-free figure is the benchmark’s "
            f"{label(chosen.model)} on “{TITLES[chosen.task]}”. {chosen.note}"
        )
    with right:
        chart(papers_charts.claim(found))
        st.caption(
            "Each dot is one repeat of the protocol, and each bar their mean.",
            text_alignment="right",
        )
