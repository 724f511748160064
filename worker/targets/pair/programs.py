"""Find the programs and folders that a request names."""

import os
import re
import shutil
from pathlib import Path

from worker.targets.pair.problems import Refusal

# A word such as `small` or `{seed}` is a setting, even if some file happens to have that name.
_FILE_NAME = re.compile(r"(?!-)[^{}]*(?:[/\\][^{}]+|\.[^\W\d]\w*)")


def folder(name: str | None, base: Path) -> Path:
    path = Path(os.path.normpath(base / (name or "")))
    if not os.path.isdir(path):  # noqa: PTH112 (Path's raises on a name that is too long)
        raise Refusal("WORKDIR_NOT_FOUND", f"there is no folder {path.as_posix()}")
    return path


def aot_program(name: str | None, work_dir: Path) -> Path:
    if not name:
        raise Refusal("AOT_EXE_NOT_FOUND", "a case has no `aotExe`, and neither has the request")
    if (path := _file(work_dir / name)) is None:
        raise Refusal("AOT_EXE_NOT_FOUND", f"there is no file {(work_dir / name).as_posix()}")
    return _unless_wrapper(path)


def command(name: str, work_dir: Path, missing: str = "JIT_CMD_NOT_FOUND") -> Path:
    """Find a program from `work_dir`, or on our own PATH: a request's `env` does not choose it."""
    _unless_wrapper(Path(name))
    path = _file(work_dir / name)
    if path is None and Path(name).name == name and (on_path := shutil.which(name)):
        path = Path(on_path).absolute()
    if path is None:
        raise Refusal(missing, f"`{name}` is neither in {work_dir.as_posix()} nor on PATH")
    return _unless_wrapper(path)


def is_relative_file_name(word: str) -> bool:
    return _FILE_NAME.fullmatch(word) is not None and not Path(word).is_absolute()


def argument(word: str, work_dir: Path) -> str:
    """Return the full path of the file in `work_dir` that a word names, or else the word."""
    return str(path) if is_relative_file_name(word) and (path := _file(work_dir / word)) else word


def _file(path: Path) -> Path | None:
    names = (str(path), f"{path}.exe") if os.name == "nt" else (str(path),)
    return next((Path(name) for name in names if os.path.isfile(name)), None)  # noqa: PTH113


def _unless_wrapper(path: Path) -> Path:
    # Windows would hand these to cmd.exe, and it ignores a name's last dots and spaces.
    if path.name.rstrip(". ").lower().endswith((".cmd", ".bat")):
        raise Refusal("JIT_CMD_SHELL_WRAPPER", f"{path.as_posix()} is a batch file")
    return path
