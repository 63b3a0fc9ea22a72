"""The last release beside today's code, so that one run measures both."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

RELEASE = "0b05270"
ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Checkout:
    """A version of hdp: start Python in `folder`, with `environment`, to run it."""

    folder: Path
    home: Path

    @property
    def environment(self) -> dict[str, str]:
        return os.environ | {
            "PYTHONPATH": str(self.folder),
            "HDP_HOME": str(self.home),
            "PYTHONDONTWRITEBYTECODE": "",  # an installed package does not compile at each start
        }

    def python(self, *words: object) -> str:
        """Run this interpreter on that version, and give what it printed."""
        command = [sys.executable, *map(str, words)]
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, encoding="utf-8"
        )
        if done.returncode:
            raise RuntimeError(f"{' '.join(command)} failed in {self.folder}:\n{done.stderr}")
        return done.stdout


@contextmanager
def today() -> Iterator[Checkout]:
    """This checkout, with an empty home of its own."""
    with tempfile.TemporaryDirectory() as home:
        yield Checkout(ROOT, Path(home))


@contextmanager
def release() -> Iterator[Checkout]:
    """A temporary worktree of the release, with an empty home of its own.

    Its first run compiles the source and fills the cache, so leave that run out of any timing.
    """
    with tempfile.TemporaryDirectory() as scratch:
        checkout = Checkout(Path(scratch, "release"), Path(scratch, "home"))
        _worktree("add", "--detach", checkout.folder, RELEASE)
        try:
            yield checkout
        finally:
            _worktree("remove", "--force", checkout.folder)


def _worktree(*words: object) -> None:
    command = ["git", "-C", str(ROOT), "worktree", *map(str, words)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
