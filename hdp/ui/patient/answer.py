"""The one clear answer at the top of the Patient page."""

from html import escape

import streamlit as st

from hdp.risk.consultation import Consultation
from hdp.risk.guideline import WHY_THEY_DIFFER, published_scores
from hdp.ui.frame import escape_markdown
from hdp.wording import in_sentence, percent

_RANGE_HELP = (
    "How well held-out patients pin down scores like this one. It covers neither tests not done "
    "nor a change of population."
)


def show_answer(visit: Consultation) -> None:
    task, filled = visit.model.task, round(100 * visit.risk)
    people = '<i class="ill"></i>' * filled + "<i></i>" * (100 - filled)
    zone = visit.zone and f" · {escape(in_sentence(visit.zone).rstrip('.'))}"
    st.html(
        f"""<div class="answer" role="status">
          <div>
            <div class="outcome">{escape(task.outcome_label)}{zone}</div>
            <span class="risk">{escape(percent(visit.risk))}</span>
            <span class="range" title="{_RANGE_HELP}">{escape(visit.interval)}
              <small>95% calibration range</small></span>
            <p>{escape(visit.sentence)}</p>
          </div>
          <div class="people" role="img" aria-label="{filled} of 100 people marked">{people}</div>
        </div>"""
    )
    if visit.guideline:
        applies = any(score.covers(visit.patient)[0] for score in published_scores(task))
        why = f" {WHY_THEY_DIFFER}" * applies
        st.caption(f"**{escape_markdown(visit.guideline)}**{why}")
    if visit.cautions:
        st.warning(escape_markdown(" ".join(visit.cautions)))
