"""The one clear answer at the top of the Patient page."""

from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hdp.risk.consultation import Consultation
from hdp.risk.guideline import WHY_THEY_DIFFER, published_scores
from hdp.risk.setting import Setting
from hdp.tasks import Task, get_task
from hdp.tasks.entry import Reading
from hdp.ui.frame import escape_markdown
from hdp.ui.visit import current_visit
from hdp.wording import in_sentence, percent

_RANGE_HELP = (
    "How well the training patients pin down this estimate. It covers neither tests not done nor "
    "a change of population, nor any published figure that the estimate builds on."
)


def show_no_answer(task: Task, reading: Reading, setting: Setting | None) -> None:
    if setting is None:
        st.error("**Nothing is scored.** Correct the prevalence.")
    elif not show_refusal(task, reading):
        st.subheader(escape_markdown(f"{task.outcome_label}: how likely, and why"))
        st.write("Enter a patient, or choose an example. Leave blank any test that was not done.")
    if not reading.problems:
        st.caption(f"**Intended use.** {escape_markdown(task.card.intended_use)}")
        st.caption(f"**Trained on** {escape_markdown(task.card.population)}")


def show_refusal(task: Task, reading: Reading) -> bool:
    """Say why a patient who has been begun is not scored, if there is one."""
    if reading.problems:
        field = task.extended.field
        reasons = [f"{field(name).label}: {why}" for name, why in reading.problems.items()]
        st.error("  \n".join(["**Nothing is scored.**", *map(escape_markdown, reasons)]))
    elif reading.findings:
        needed = ", ".join(in_sentence(task.field(name).label) for name in reading.missing)
        st.info(f"**Still needed:** {escape_markdown(needed)}.")
    return bool(reading.problems or reading.findings)


def show_answer(answer: Consultation, pinned: DeltaGenerator) -> None:
    """The card goes in `pinned`, which stays in view, and the remarks beneath it."""
    task, filled = answer.model.task, round(100 * answer.risk)
    people = '<i class="ill"></i>' * filled + "<i></i>" * (100 - filled)
    zone = answer.zone and f" · {escape(in_sentence(answer.zone).rstrip('.'))}"
    advice = answer.advice and f'<p class="advice">{escape(answer.advice)}</p>'
    pinned.html(
        f"""<div class="answer" role="status">
          <div>
            <div class="outcome">{escape(task.outcome_label)}{zone}</div>
            <span class="risk">{escape(percent(answer.risk))}</span>
            {_range(answer)}
            <p>{escape(answer.sentence)}</p>{advice}
          </div>
          <div class="people" role="img" aria-label="{filled} of 100 people marked">{people}</div>
        </div>"""
    )
    if answer.as_trained:
        st.caption(
            "  \n".join(map(escape_markdown, filter(None, [answer.guideline, answer.as_trained])))
        )
    elif answer.guideline:
        applies = any(score.covers(answer.patient)[0] for score in published_scores(task))
        why = f" {WHY_THEY_DIFFER}" * applies
        st.caption(f"**{escape_markdown(answer.guideline)}**{why}")
    if cautions := " ".join([*answer.cautions, _of_other_tasks(task)]).strip():
        st.warning(escape_markdown(cautions))


def _range(answer: Consultation) -> str:
    if not answer.interval:
        return ""
    name = escape(answer.interval_name)
    words = f"{escape(answer.interval)} <small>{name}</small>"
    if answer.interval == percent(answer.risk):  # or it would read "2% 2%"
        words = f"<small>at both ends of the {name}</small>"
    return f'<span class="range" title="{_RANGE_HELP}">{words}</span>'


def _of_other_tasks(task: Task) -> str:
    """Tasks can share a patient and yet not all of the fields."""
    typed = current_visit().entries(task).typed
    shared = get_task(task.layout).extended.fields if task.layout else ()
    names = [f.label for f in shared if typed.get(f.name) and f.name not in task.extended.names]
    return f"Not used in this task: {', '.join(map(in_sentence, names))}." * bool(names)
