"""A MoonBit program, whoever wrote it. It travels in messages, and is saved as it is."""

from pathlib import PurePosixPath
from typing import Literal

from msgspec import Struct

MAIN_FILE = "main.mbt"

Protocol = Literal["moonbit-int32-line-v1", "moonbit-bool-line-v1", "text-v1"]
"""What its output must look like."""


class Known(Struct, frozen=True):
    """The judge concludes only what these allow."""

    is_valid: bool = False
    ends: bool = False
    """Without a trap."""
    is_deterministic: bool = False


EVERYTHING = Known(is_valid=True, ends=True, is_deterministic=True)


class Package(Struct, frozen=True, kw_only=True, omit_defaults=True):
    folder: str = ""
    """From the module's folder."""
    imports: dict[str, str] = {}
    """The full names of other packages, by their aliases here."""
    is_main: bool = False


_MAIN_ALONE = (Package(is_main=True),)


class Program(Struct, frozen=True, kw_only=True, omit_defaults=True):
    files: dict[str, str]
    """Source text, by its path from the module's folder."""
    module: str = "moonsmith/generated"
    packages: tuple[Package, ...] = _MAIN_ALONE
    """Each comes after those that it imports."""
    expected: str | None = None
    protocol: Protocol = "text-v1"
    known: Known = Known()
    member: str | None = None
    """Its name in a group of equivalent programs."""

    @property
    def is_one_file(self) -> bool:
        return list(self.files) == [MAIN_FILE] and self.packages == _MAIN_ALONE

    @property
    def listing(self) -> str:
        """All of it as one text, for people to read."""
        if self.is_one_file:
            return self.files[MAIN_FILE]
        return "\n".join(f"// {path}\n{text}" for path, text in self.files.items())

    def name_of(self, package: Package) -> str:
        return str(PurePosixPath(self.module, package.folder))

    def files_of(self, package: Package) -> dict[str, str]:
        """By their bare names."""
        paths = ((PurePosixPath(path), text) for path, text in self.files.items())
        return {path.name: text for path, text in paths if path.parent == PurePosixPath(package.folder)}


Programs = tuple[Program, ...]
"""What one attempt puts through a plan: one program, or a group of equivalent ones."""


def one_file(text: str) -> Program:
    """Nothing is known of it."""
    return Program(files={MAIN_FILE: text})
