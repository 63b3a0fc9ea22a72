"""Values that we hold, and that widgets only show.

A widget's own state cannot be trusted to last: the browser and the server each drop it at
different times. So a widget starts from our value and reports changes to it, and whatever else
changes the value gives the widget a new key.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")


def held(name: str, make: Callable[[], T]) -> T:
    """The session's one object of this name."""
    if name not in st.session_state:
        st.session_state[name] = make()
    return st.session_state[name]


def kept(done: dict[str, tuple[object, Any]], stage: str, key: object, work: Callable[[], T]) -> T:
    """Work that is done again when its key changes. One result per stage, so memory stays level."""
    if stage not in done or done[stage][0] != key:
        done.pop(stage, None)
        done[stage] = key, work()
    return done[stage][1]


def bound(draw: Callable[..., Any], key: str, shown: T, change: Callable[[T], object]) -> T:
    """Draw a widget that starts at `shown`, and pass on what the user makes of it."""
    # The callback serves a user who leaves the page at once, and the result one whose next
    # action cut the callbacks short.
    value = draw(key=key, on_change=lambda: change(st.session_state[key]))
    if value != shown:
        change(value)
    return value
