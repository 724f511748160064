"""Files that appear whole or not at all. One is overwritten only if the caller asks."""

import ctypes
import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from broker.errors import FarmError
from broker.model.records import DEFAULT_KIND, FORMAT_VERSION, Hashes, Record

R = TypeVar("R", bound=Record)

_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}"
# An attempt may hold a person's module, with its dependencies and its own names for files.
_INNER_NAME = r"(?:\.mooncakes|\w[\w .+@-]{0,199})"
_EVIDENCE_PATH = re.compile(rf"(attempts|groups)/{_NAME}(/{_INNER_NAME}){{1,15}}|(?!(attempts|groups)\Z){_NAME}")
_INNER_PATH = re.compile(rf"{_INNER_NAME}(/{_INNER_NAME})*")
_DRAFT = ".draft"
_MOST_FLUSHED_SINGLY = 16
DRAFTS = f".*{_DRAFT}"
_COPY_AGAIN = "the folder is damaged: copy it again from where it was made"


def is_evidence_path(path: str) -> bool:
    """Return whether a path from a worker, or from a copied record, stays inside its case folder."""
    return _EVIDENCE_PATH.fullmatch(path) is not None


@contextmanager
def saving(path: Path) -> Iterator[None]:
    """Turn an OSError in the block into a FarmError that says that this path cannot be saved."""
    try:
        yield
    except OSError as error:
        raise FarmError(
            f"cannot save {path}: {error.strerror}",
            "free some space there, or check the path and its permissions",
        ) from None


def save(path: Path, content: str | bytes, *, replace: bool = False) -> None:
    save_all(path.parent, {path.name: content}, replace=replace)


def save_all(folder: Path, files: Mapping[str, str | bytes], *, replace: bool = False) -> None:
    batch = Batch()
    for name, content in files.items():
        batch.add(folder / name, content, replace=replace)
    batch.commit()


class Batch:
    """Files that reach the disk together, and then appear in the order in which they were added."""

    def __init__(self) -> None:
        self._drafts: dict[Path, Path] = {}
        self._written: list[str] = []

    def add(self, path: Path, content: str | bytes, *, replace: bool = False) -> None:
        with self._undone_on_failure(path):
            if not replace and path.exists():
                raise FileExistsError(0, "it exists already")
            draft = self._drafts[path] = _draft_of(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            self._write(str(draft), content)

    def add_folder(self, path: Path, files: Mapping[str, str]) -> None:
        """Add a new folder, which will appear with one rename."""
        with self._undone_on_failure(path):
            draft = self._drafts[path] = _draft_of(path)
            for inner in sorted({name.rpartition("/")[0] for name in files}):
                os.makedirs(f"{draft}/{inner}", exist_ok=True)
            for name, content in files.items():
                self._write(f"{draft}/{name}", content)

    def _write(self, path: str, content: str | bytes) -> None:
        """Write a draft. The path is text, since making a `Path` takes as long as writing a small file."""
        with open(path, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
        self._written.append(path)

    def commit(self) -> None:
        if not self._drafts:
            return
        with self._undone_on_failure(next(reversed(self._drafts))):
            _flush(self._written)
            for path, draft in self._drafts.items():
                draft.replace(path)
        self._drafts.clear()
        self._written.clear()

    @contextmanager
    def _undone_on_failure(self, path: Path) -> Iterator[None]:
        try:
            with saving(path):
                yield
        except BaseException:
            self._written.clear()
            while self._drafts:
                with suppress(OSError):
                    discard(self._drafts.popitem()[1])
            raise


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}{_DRAFT}")


def discard(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft)
    else:
        draft.unlink(missing_ok=True)


def _flush(files: list[str]) -> None:
    """Force the files to disk. For many, one flush of their whole file system is far cheaper than one each."""
    if sys.platform == "linux" and len(files) > _MOST_FLUSHED_SINGLY:
        with open(files[0], "rb") as file:
            if ctypes.CDLL(None, use_errno=True).syncfs(file.fileno()):
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return
    for path in files:
        with open(path, "r+b") as file:
            os.fsync(file.fileno())


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder to fill, which becomes `path` when the block ends."""
    draft = _draft_of(path)
    try:
        with saving(path):
            draft.mkdir(parents=True)
            yield draft
            draft.rename(path)
    finally:
        remove(draft)


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise FarmError(f"cannot read {path}: {error.strerror}", _COPY_AGAIN) from None


def verified_text(base: Path, name: str, digest: str | None) -> str:
    """Return a file's text, or raise if it does not have this SHA-256."""
    content = read_bytes(base / name) if digest else b""
    if hashlib.sha256(content).hexdigest() != digest:
        raise FarmError(f"{base / name} has changed since it was saved", "restore it; to try an edit, use a copy of it")
    return content.decode(errors="replace")


def verified_texts(base: Path, hashes: Hashes) -> dict[str, str]:
    """Return the text of each file that a record lists, or raise if one has changed or lies outside `base`."""
    for name in hashes:
        if not _INNER_PATH.fullmatch(name):
            raise FarmError(f"a record in {base} names a file outside its folder: {name}", _COPY_AGAIN)
    return {name: verified_text(base, name, digest) for name, digest in hashes.items()}


def text_of(path: Path) -> str:
    return read_bytes(path).decode(errors="replace")


def decode(path: Path, shape: type[R]) -> R:
    try:
        return msgspec.json.decode(read_bytes(path), type=shape)
    except (ValueError, RecursionError) as error:
        raise FarmError(f"{path} is not a sound record: {error}", _COPY_AGAIN) from None


def load(path: Path, shape: type[R]) -> R:
    """Read a record, and refuse one of an unknown format version."""
    if (version := decode(path, Record).format_version) != FORMAT_VERSION:
        raise FarmError(f"{path} has the unknown format version {version}", "use the release that wrote it")
    return decode(path, shape)


class _KindAndPurpose(Record, frozen=True, kw_only=True):
    kind: str = DEFAULT_KIND
    purpose: str | None = None


def purpose_of(record: Path) -> str | None:
    return decode(record, _KindAndPurpose).purpose


def kind_of(record: Path) -> str:
    return decode(record, _KindAndPurpose).kind
