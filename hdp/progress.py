"""Long work tells a callback how it is going, and prints nothing itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Progress(NamedTuple):
    """A step with `done` of its `total` parts finished or, where `total` is 0, a plain message."""

    text: str
    done: int = 0
    total: int = 0


OnProgress = Callable[[Progress], None]

_listener: ContextVar[OnProgress | None] = ContextVar("listener", default=None)


@contextmanager
def sent_to(on_progress: OnProgress | None) -> Iterator[None]:
    """Within the block, and in this thread only, `say` calls `on_progress`."""
    token = _listener.set(on_progress or _listener.get())
    try:
        yield
    finally:
        _listener.reset(token)


def say(text: str, done: int = 0, total: int = 0) -> None:
    if listener := _listener.get():
        listener(Progress(text, done, total))
