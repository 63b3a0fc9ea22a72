"""The two things that Streamlit's widgets cannot do, in a few lines of JavaScript each."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st

# A list forgets what was typed into it unless Enter follows, so leaving it presses Enter.
_MEND_LISTS = """<script>
if (!window.hdpLists) {
  window.hdpLists = true;
  let typedIn = null;
  const accept = () => {
    const box = typedIn;
    typedIn = null;
    if (box?.value && box.ariaExpanded === "true")
      box.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}));
  };
  const on = (name, act) => document.addEventListener(name, act, true);
  on("input", ({target}) => typedIn = target.closest(".stSelectbox") && target);
  on("keydown", ({key}) => key === "Tab" && accept());
  on("pointerdown", ({target}) =>
    target.closest("[data-testid=stSelectboxVirtualDropdown]") ? typedIn = null : accept());
}
</script>"""

# `data` is one line of JSON, then the file. Runs send it again until they hear `saved`.
_SAVE = """
export default function ({data, setStateValue}) {
  const end = data.indexOf(10), saved = (window.hdpSaved ??= new Set());
  const {name, token} = JSON.parse(new TextDecoder().decode(data.subarray(0, end)));
  if (!saved.has(token)) {
    saved.add(token);
    const file = new Blob([data.subarray(end + 1)], {type: "application/octet-stream"});
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), {href, download: name}).click();
    setTimeout(() => URL.revokeObjectURL(href), 600000);
    setStateValue("saved", true);
  }
}"""


@dataclass(frozen=True)
class File:
    name: str
    data: bytes
    token: str = field(default_factory=lambda: uuid4().hex)


def mend_lists() -> None:
    st.container(key="unseen-lists").html(_MEND_LISTS, unsafe_allow_javascript=True)


def save(file: File, on_saved: Callable[[], None]) -> None:
    """Send a file over this session's own connection, and have the browser save it once."""
    header = json.dumps({"name": file.name, "token": file.token}).encode()
    with st.container(key=f"unseen-{file.token}"):
        mount = st.components.v2.component("hdp_save", js=_SAVE)
        mount(key=file.token, data=header + b"\n" + file.data, on_saved_change=on_saved)
