"""The one recording that the Rhythm page holds: an upload or an example, and its questions."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from hdp.rhythm.analysis import Analysis, analyse
from hdp.rhythm.examples import EXAMPLES, simulate
from hdp.rhythm.files.options import OptionNeeded, Options
from hdp.rhythm.reader import one_record, read
from hdp.ui import state
from hdp.ui.frame import escape_markdown
from hdp.ui.visit import on_next_patient

_UPLOAD = "Your file"


@dataclass
class _Held:
    """Kept in the session, because the uploader loses its files when the page is left."""

    files: dict[str, bytes] = field(default_factory=dict)
    uploads: int = 0
    questions: dict[Options, OptionNeeded] = field(default_factory=dict)
    analysed: tuple[str, Analysis] | None = None  # with the key of what was analysed


def _held() -> _Held:
    return state.held("rhythm held", _Held)


def _forget() -> None:
    st.session_state["rhythm held"] = _Held(uploads=_held().uploads + 1)


def pick_recording() -> None:
    on_next_patient(_forget)
    held, row = _held(), st.container(key="recording", horizontal=True)
    # A new key empties the uploader, which would otherwise pile files up.
    key = f"rhythm upload {held.uploads}"
    row.file_uploader(
        "Your RR intervals",
        accept_multiple_files=True,
        key=key,
        on_change=_keep_upload,
        args=(key,),
        help="Intervals or beat times as text or Excel, an export from Polar, Kubios, Empatica or "
        "HRV Logger, or WFDB annotations (.atr or .qrs) with their .hea file. A new upload "
        "replaces the last.",
    )
    choices = [_UPLOAD] * bool(held.files) + list(EXAMPLES)
    captions = [escape_markdown(", ".join(held.files))] if held.files else None
    row.radio("Show", choices, captions=captions, key="rhythm choice", persist_state="session")


def _keep_upload(key: str) -> None:
    held, session = _held(), st.session_state
    if not (files := {file.name: file.getvalue() for file in session[key]}):
        return
    # A WFDB record's header may come after its annotations.
    if one_record([*held.files, *files]) and held.files.keys().isdisjoint(files):
        files = held.files | files
    session["rhythm held"] = _Held(files, held.uploads + 1)
    session["rhythm choice"] = _UPLOAD


def current_analysis() -> tuple[str, Analysis]:
    """The analysis, after any questions, and a key that changes whenever it does."""
    held, choice, options = _held(), st.session_state["rhythm choice"], Options()
    while True:
        key = f"{held.uploads} {choice} {options}"
        if choice == _UPLOAD and (question := held.questions.get(options)):
            options = replace(options, **{question.option: _ask(question, key)})
        elif held.analysed and held.analysed[0] == key:
            return held.analysed
        else:
            try:
                with st.spinner("Looking for AF"):
                    example = EXAMPLES.get(choice)
                    recording = simulate(example) if example else read(held.files, options)
                    held.analysed = key, analyse(recording)
            except OptionNeeded as question:
                held.questions[options] = question


def _ask(question: OptionNeeded, key: str) -> Any:
    """The page ends here until there is an answer, which then stays in view to be changed."""
    label = escape_markdown(question.text)
    shared: dict[str, Any] = {"key": f"answer {key}", "persist_state": "session", "width": 520}
    answer: str | float | None
    if question.answers:
        answer = st.selectbox(label, question.answers, None, placeholder="Choose", **shared)
    else:
        answer = st.number_input(
            label, value=None, format="%g", placeholder="Such as 250", **shared
        )
    if answer is None:
        st.stop()
    return answer
