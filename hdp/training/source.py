"""A hash of the code behind a result, so that a change reruns what it can affect and no more."""

import hashlib
import re
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^ *from (hdp\.methods[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_LISTS_ONLY = "hdp.methods.registry"  # a new entry changes no other method


@cache
def source_hash(*modules: str) -> str:
    """Of these modules, and of every module in `hdp.methods` that they import, however deep."""
    texts, waiting = dict[str, str](), list(modules)
    while waiting:
        module = waiting.pop()
        path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
        if module in (*texts, _LISTS_ONLY) or not path.exists():  # or it is a name in a module
            continue
        texts[module] = path.read_text(encoding="utf-8")
        for package, names in _IMPORT.findall(texts[module]):
            waiting += [package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return hashlib.sha256(repr(sorted(texts.items())).encode()).hexdigest()
