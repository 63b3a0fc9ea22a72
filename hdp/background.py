"""Training in a process of its own, which outlives the page that started it.

The table reaches the process through a pipe. It reports through a small file that holds no patient.
"""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from filelock import FileLock, Timeout

import hdp
from hdp import home
from hdp.errors import InputError
from hdp.progress import Progress

if TYPE_CHECKING:
    from hdp.intake.proposal import Proposal

FIRST_MODELS = ("ensemble", "logistic")  # all that the form and the report need


@dataclass(frozen=True)
class Run:
    name: str
    state: Literal["running", "done", "stopped", "failed"] = "running"
    usable: bool = False  # the task exists, with its ensemble
    share: float = 0.0  # of the present step
    problem: str = ""


def start(proposal: "Proposal", name: str, budget: str, *, every_method: bool) -> None:
    """Refuses a name that is taken. The ensemble is stored first, and any other methods follow."""
    from hdp.intake.staging import claimed

    with claimed(name, None, replace=False):
        if _is_alive(name):
            raise InputError(f"{name} is being trained. Wait for that to end.")
        _path(name, "stop").unlink(missing_ok=True)
    words = [sys.executable, "-m", __name__, name]
    process = subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    )
    assert process.stdin and process.stdout
    with process.stdin, process.stdout:
        process.stdout.readline()  # it now holds its lock
        process.stdin.write(pickle.dumps(pickle.dumps((proposal, budget, every_method))))
    threading.Thread(target=process.wait, daemon=True).start()


def runs() -> list[Run]:
    """Those under way, and those that have ended and were not dismissed."""
    found = []
    for path in sorted(_path("", "json").parent.glob("[!.]*.json")):
        alive = _is_alive(path.stem)  # first, so that a run that just ended is not taken for killed
        with suppress(OSError, ValueError, TypeError):
            run = Run(**json.loads(path.read_bytes()))
            found.append(run if alive or run.state != "running" else replace(run, state="stopped"))
    return found


def stop(name: str) -> None:
    """The task stays if its ensemble was ready, and otherwise nothing does."""
    _path(name, "stop").touch()
    with suppress(Timeout), FileLock(_path(name, "lock"), timeout=60):
        _clear_if_unfinished(name)


def dismiss(name: str) -> None:
    if not _is_alive(name):
        _clear_if_unfinished(name)
        for kind in ("json", "stop", "lock"):
            _path(name, kind).unlink(missing_ok=True)


def _clear_if_unfinished(name: str) -> None:
    from hdp.tasks import task_names

    if name not in task_names():
        with suppress(InputError):
            hdp.remove_task(name)


def _path(name: str, kind: str) -> Path:
    return home.private_dir(home.data_dir() / "runs") / f"{name}.{kind}"


def _is_alive(name: str) -> bool:
    try:
        with FileLock(_path(name, "lock"), timeout=0.05):  # another page may be asking too
            return False
    except Timeout:
        return True


def _work(name: str) -> None:
    run = Run(name)

    def note(**changes: Any) -> None:
        nonlocal run
        run = replace(run, **changes)
        home.write_text(_path(name, "json"), json.dumps(asdict(run)))

    def show(step: Progress) -> None:
        if step.total:
            note(share=step.done / step.total)

    note()
    os.write(sys.stdout.fileno(), b"started\n")
    threading.Thread(target=_stop_when_asked, args=(name,), daemon=True).start()
    try:
        # Wrapped twice, so that the sender need not wait for the libraries to load.
        proposal, budget, every_method = pickle.loads(pickle.load(sys.stdin.buffer))
        jobs = max(1, (os.cpu_count() or 1) - 1)  # a core is left for the pages
        options: dict[str, Any] = {"budget": budget, "jobs": jobs, "on_progress": show}
        hdp.train(proposal, name=name, models=FIRST_MODELS, **options)
        note(usable=True, share=0.0)
        if every_method:
            hdp.train(task=name, **options)
        note(state="done")
    except Exception as error:  # whose own text could hold a patient's value
        _clear_if_unfinished(name)
        note(
            state="failed",
            problem=str(error) if isinstance(error, InputError) else type(error).__name__,
        )


def _stop_when_asked(name: str) -> None:
    while not _path(name, "stop").exists():
        time.sleep(0.2)
    if hasattr(os, "killpg"):  # with its workers
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


if __name__ == "__main__":
    from hdp.threads import limit_native_threads

    limit_native_threads()
    with FileLock(_path(sys.argv[1], "lock"), timeout=5):
        _work(sys.argv[1])
