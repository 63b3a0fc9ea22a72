"""The Next test tab: what a test not yet done could change."""

from functools import partial

import streamlit as st

from hdp.evaluation.threshold import MEASURES
from hdp.risk.consultation import Consultation
from hdp.risk.decision import DecisionPoints, held_out_performance
from hdp.risk.next_test import prospects
from hdp.ui.charts.next_test import prospect_ranges
from hdp.ui.frame import chart
from hdp.ui.state import bound
from hdp.ui.visit import decision_points


def next_test(answer: Consultation) -> None:
    if answer.model.patients is None:
        st.info("This tab draws on the training patients, and the model was imported without them.")
        if not answer.model.clinic:
            _move_points(answer)
        return
    if found := prospects(answer.model, answer.patient, answer.points):
        chart(prospect_ranges(found, answer.risk, answer.points), key="next test")
        dots = "Dots are a test’s possible results, weighed by published figures. "
        bars = (
            "Bars are the results of similar training patients: dark for the middle half, light "
            "for nine in ten. Crossing means passing a dotted line."
        )
        few = [bool(one.results) for one in found]
        st.caption(dots * any(few) + bars * (not all(few)))
    else:
        st.caption("Every test that this model knows has been done.")
    if answer.model.clinic:
        st.caption(
            "The dotted lines divide the bands of ESC 2024. No predictive values are shown, as we "
            "have no patients from a present-day clinic to measure them on."
        )
    else:
        _move_points(answer)
        _performance(answer)


def _move_points(answer: Consultation) -> None:
    task = answer.model.task

    def move(percents: tuple[int, ...]) -> None:
        decision_points()[task.name] = DecisionPoints(*(one / 100 for one in percents))

    ends = tuple(round(100 * point) for point in answer.points)
    slider = partial(st.slider, "Decision points", 1, 99, ends, format="%d%%")
    bound(slider, f"decision points {task.name}", ends, move)


def _performance(answer: Consultation) -> None:
    task = answer.model.task
    table = held_out_performance(answer.model, answer.points).dropna()
    table["shown"] = [
        f"{row.estimate:.0%} ({100 * row.low:.0f} to {100 * row.high:.0f})"
        for row in table.itertuples()
    ]
    table["point"] = table["point"].map("Positive from {:.0%}".format)
    wide = table.pivot_table("shown", "measure", "point", aggfunc="first", sort=False)
    wide = wide.rename(index=MEASURES).rename_axis(f"Held-out {task.noun}s")
    st.dataframe(wide.fillna(f"no {task.noun}s"))
