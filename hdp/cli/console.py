"""What the commands share. Messages and progress go to standard error, so results can be piped."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from hdp import home, progress
from hdp.errors import InputError
from hdp.threads import limit_native_threads


class Refusal(click.ClickException):
    exit_code = 2


class Command(click.Command):
    """Shows the library's progress, and turns its refusals into a message and exit status 2."""

    def invoke(self, context: click.Context) -> Any:
        limit_native_threads()
        gc.set_threshold(50_000)  # imports leave little garbage, and each search for it takes long
        atexit.register(gc.freeze)  # nor is a last search of any use
        try:
            with progress.sent_to(_Steps()):
                return super().invoke(context)
        except InputError as error:
            raise Refusal(str(error)) from None
        except BrokenPipeError:
            raise  # click ends quietly, as `hdp score FILE | head` should
        except OSError as error:
            raise Refusal(f"{error.filename or 'A file'}: {error.strerror or error}") from None


class _Steps:
    """Prints a message, and draws a bar for a step of many parts."""

    def __init__(self) -> None:
        self._bar: tqdm | None = None

    def __call__(self, step: progress.Progress) -> None:
        if not step.total:
            say(step.text)
            return
        if self._bar is None:
            self._bar = tqdm(
                desc=step.text,
                total=step.total,
                initial=step.done,
                unit="job",
                smoothing=0,
                mininterval=0.2 if sys.stderr.isatty() else 30,
            )
        self._bar.update(step.done - self._bar.n)
        if step.done == step.total:
            self._bar.close()
            self._bar = None


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Shown on a terminal, for what takes more than a moment. Tell it the share done."""
    style = "{l_bar}{bar}| {remaining} left"
    with tqdm(total=1, desc=title, bar_format=style, delay=1, leave=False, disable=None) as bar:
        yield lambda share: bar.update(share - bar.n)


def check_html(out: Path | None) -> None:
    if out and out.suffix.lower() not in ("", ".html", ".htm"):
        raise InputError(f"The report is HTML, so it cannot be {out.name!r}. End it with .html.")


def check_output(file: Path, out: Path | None) -> None:
    if out and not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent} to write {out.name} in.")
    if out and out.exists() and _is_input(file, out):
        raise InputError("The output would replace the input file. Give it another name.")


def _is_input(file: Path, out: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(0) if str(file) == "-" else file.stat(), out.stat())
    except OSError:
        return False


def write(chunks: Iterable[bytes], out: Path | None) -> None:
    if out is None or str(out) == "-":
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.flush()
    elif out.exists() and not out.is_file():  # a pipe or a device cannot be replaced
        with out.open("wb") as stream:
            stream.writelines(chunks)
    else:
        try:
            with home.atomic(out) as draft, draft.open("wb") as file:
                file.writelines(chunks)
        except OSError as error:
            raise InputError(f"{out} was not written: {error.strerror}.") from None
        say(f"Wrote {out}")
