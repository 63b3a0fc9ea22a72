"""Where things are stored, and how they are written without ever being half there."""

import glob
import hashlib
import json
import os
import re
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock, Timeout

from hdp.errors import InputError

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the screens and artifacts inside the package; a checkout has them beside it.
ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parent
ARTIFACTS = ROOT / "artifacts"
MANIFEST = "manifest.json"
_ASIDE = ".previous-"
_DRAFTS = "." + "[0-9a-f]" * 12 + "-"  # as a pattern
_MANIFEST_KEYS = (b'"format"', b'"budget"', b'"seed"')
_SAVED_NAME = re.compile(r"\w[\w ,.'’()-]{0,59}")


def saved_file(name: str, kind: str, example: str) -> str:
    """The file's name for something that a user saves under a name of their own."""
    if not _SAVED_NAME.fullmatch(name.strip()):
        raise InputError(
            f"A {kind}'s name is up to 60 letters, digits, spaces and simple punctuation, such as: "
            + example
        )
    return f"{name.strip().casefold()}.json"


def data_dir() -> Path:
    """What the user trained or saved. Nothing here can be rebuilt."""
    return Path(os.environ.get("HDP_HOME") or platformdirs.user_data_dir("hdp")).expanduser()


def cache_dir() -> Path:
    """Fitted models and finished training jobs. Safe to delete."""
    if os.environ.get("HDP_HOME"):
        return data_dir() / "cache"
    return platformdirs.user_cache_path("hdp")


def trained_dir(name: str) -> Path:
    """Where training writes: artifacts/ in a checkout, else among the user's own files."""
    in_checkout = (ROOT / "pyproject.toml").exists() and not os.environ.get("HDP_HOME")
    return (ARTIFACTS if in_checkout else data_dir() / "artifacts") / name


def served_dir(name: str) -> Path:
    """The user's own training if there is one, and otherwise what is shipped."""
    trained = recovered(trained_dir(name))
    return trained if (trained / MANIFEST).exists() else ARTIFACTS / name


def private_dir(path: Path) -> Path:
    """Create a folder that only its owner can open."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which replaces `path` only if the block ends without an error.

    Until then only its owner can read it, in case the process is killed.
    """
    path = path.resolve()  # write through a link, not over it
    draft = _draft(path)
    try:
        draft.touch()
        mode = stat.S_IMODE((path if path.exists() else draft).stat().st_mode)
        draft.chmod(0o600)
        yield draft
        draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


@contextmanager
def atomic_folder(folder: Path) -> Iterator[Path]:
    """As `atomic`, for a folder of hdp's own. Readers go through `recovered`.

    The draft starts as a copy, so that whatever else the user keeps there stays.
    """
    folder = check_ours(folder.resolve())
    draft = _draft(folder)
    draft.mkdir(parents=True)
    try:
        if folder.exists():
            shutil.copytree(folder, draft, symlinks=True, dirs_exist_ok=True)
        yield draft
        shutil.rmtree(_previous(folder), ignore_errors=True)
        if folder.exists():
            folder.rename(_previous(folder))
        draft.rename(folder)
        shutil.rmtree(_previous(folder), ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def sweep(parent: Path) -> None:
    """Clear the drafts that killed writers left of any folder here."""
    for left in (*parent.glob(_DRAFTS + "*"), *parent.glob(_ASIDE + "*")):
        with suppress(InputError), locked(parent / left.name.partition("-")[2]):
            pass


def remove_folder(folder: Path) -> None:
    """Under its lock. A killed removal leaves it whole, or else a draft that is swept up."""
    if folder.exists():
        shutil.rmtree(folder.rename(_draft(folder)))


def check_ours(folder: Path) -> Path:
    """Refuse to write into a folder that holds files and that hdp did not make."""
    if any(recovered(folder).glob("*")) and not _is_ours(folder):
        raise InputError(f"{folder} holds files that hdp did not make. Choose another folder.")
    return folder


def _is_ours(folder: Path) -> bool:
    if folder.resolve().is_relative_to(data_dir().resolve() / "tasks"):  # even if it is damaged
        return True
    manifest = folder / MANIFEST
    return manifest.is_file() and all(key in manifest.read_bytes() for key in _MANIFEST_KEYS)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the only writer of a folder, and sweep up what a killed one left beside it."""
    folder = folder.resolve()
    name = hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]
    lock = FileLock(private_dir(private_dir(data_dir()) / "locks") / name, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"{folder.name} is being trained, imported or removed. Wait for that to end."
        ) from None
    try:
        recovered(folder)
        for left in (_previous(folder), *folder.parent.glob(_DRAFTS + glob.escape(folder.name))):
            shutil.rmtree(left, ignore_errors=True)
        for left in folder.rglob(_DRAFTS + "*.safetensors"):
            left.unlink()
        yield
    finally:
        lock.release()


def recovered(folder: Path) -> Path:
    """The folder, put back first if a process was killed between the two renames of a swap."""
    if not folder.exists() and _previous(folder).exists():
        _previous(folder).rename(folder)
    return folder


def swapped_name(name: str) -> str:
    """A folder's own name, even while it is set aside in a swap."""
    return name.removeprefix(_ASIDE)


def _draft(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex[:12]}-{path.name}")


def _previous(folder: Path) -> Path:
    return folder.with_name(_ASIDE + folder.name)


def read_json(path: Path, newest: int, remedy: str) -> dict[str, Any]:
    """Something that hdp stored, in a format that this release reads."""
    try:
        stored = json.loads(path.read_bytes())
    except ValueError:
        raise InputError(f"{path} is damaged. {remedy}") from None
    check_format(stored, newest, path)
    return stored


def check_format(stored: object, newest: int, path: Path) -> None:
    """Refuse what a later release stored, by name, before any of it is misread."""
    version = stored.get("format") if isinstance(stored, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{path} has no format version, so hdp did not write it.")
    if version > newest:
        raise InputError(
            f"{path} has format version {version}, and this hdp reads up to {newest}. Upgrade hdp."
        )
