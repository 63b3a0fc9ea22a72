"""Messages and progress for the commands. Both go to standard error, so results can be piped."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Shown on a terminal, for what takes more than a moment. Tell it the share done."""
    style = "{l_bar}{bar}| {remaining} left"
    with tqdm(total=1, desc=title, bar_format=style, delay=1, leave=False, disable=None) as bar:
        yield lambda share: bar.update(share - bar.n)
