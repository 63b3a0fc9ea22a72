"""Where things are stored, and how they are written without ever being half there."""

import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the screens and artifacts inside the package; a checkout has them beside it.
ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parent
ARTIFACTS = ROOT / "artifacts"


def data_dir() -> Path:
    """What the user trained or saved. Nothing here can be rebuilt."""
    return Path(os.environ.get("HDP_HOME") or platformdirs.user_data_dir("hdp")).expanduser()


def cache_dir() -> Path:
    """Fitted models and finished training jobs. Safe to delete."""
    if os.environ.get("HDP_HOME"):
        return data_dir() / "cache"
    return platformdirs.user_cache_path("hdp")


def private_dir(path: Path) -> Path:
    """Create a folder that only its owner can open."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which replaces `path` only if the block ends without an error."""
    path = path.resolve()  # write through a link, not over it
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}-{path.name}")
    try:
        if path.exists():
            draft.touch(mode=stat.S_IMODE(path.stat().st_mode))  # a private file stays private
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")
