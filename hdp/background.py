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


@dataclass(frozen=True)
class Run:
    name: str
    adding: bool  # the other methods, to a task that can be used meanwhile
    state: Literal["running", "done", "stopped", "failed"] = "running"
    share: float = 0.0
    problem: str = ""


def start(proposal: "Proposal", name: str, budget: str) -> None:
    """Train a new task's ensemble. Refuses a name that is taken."""
    from hdp.intake.staging import claimed

    with claimed(name, None, replace=False):
        _check_idle(name)
    _launch(name, "new", data=proposal, name=name, budget=budget)


def add_methods(name: str) -> None:
    """With the task's own budget and seed, so that the models that it has stay as they are."""
    from hdp.tasks import get_task
    from hdp.training.store import open_artifacts

    _check_idle(name)
    run = open_artifacts(get_task(name)).manifest
    jobs = max(1, (os.cpu_count() or 1) - 1)  # it takes minutes, so a core is left for the pages
    _launch(name, "adding", task=name, budget=run["budget"], seed=run["seed"], jobs=jobs)


def _check_idle(name: str) -> None:
    if _is_alive(name):
        raise InputError(f"{name} is being trained. Wait for that to end.")


def _launch(name: str, kind: str, /, **options: Any) -> None:
    """`options` are those of `hdp.train`."""
    _path(name, "stop").unlink(missing_ok=True)
    words = [sys.executable, "-m", __name__, name, kind]
    process = subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    )
    assert process.stdin and process.stdout
    with process.stdin, process.stdout:
        process.stdout.readline()  # it now holds its lock
        process.stdin.write(pickle.dumps(pickle.dumps(options)))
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
    """A task that was there stays as it was. Of a new one, nothing stays."""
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


def _work(run: Run) -> None:
    name = run.name

    def note(**changes: Any) -> None:
        nonlocal run
        run = replace(run, **changes)
        home.write_text(_path(name, "json"), json.dumps(asdict(run)))

    def show(step: Progress) -> None:
        if step.total:
            with suppress(PermissionError):  # on Windows, while a page is reading the file
                note(share=step.done / step.total)

    note()
    os.write(sys.stdout.fileno(), b"started\n")
    threading.Thread(target=_stop_when_asked, args=(name,), daemon=True).start()
    try:
        # Wrapped twice, so that the sender need not wait for the libraries to load.
        hdp.train(**pickle.loads(pickle.load(sys.stdin.buffer)), on_progress=show)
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
        _work(Run(sys.argv[1], adding=sys.argv[2] == "adding"))
