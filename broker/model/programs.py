"""A MoonBit program, whoever wrote it. It travels in messages, and is saved as it is."""

import json
from pathlib import PurePosixPath
from typing import Any, Literal

from msgspec import Struct

MAIN_FILE = "main.mbt"
LINK_MARK = "// link: "

Protocol = Literal["moonbit-int32-line-v1", "moonbit-bool-line-v1", "text-v1"]
"""What its output must look like."""


class Known(Struct, frozen=True):
    """The judge concludes only what these allow."""

    is_valid: bool = False
    ends: bool = False
    """Without a trap."""
    is_deterministic: bool = False
    passes_its_tests: bool = False


EVERYTHING = Known(is_valid=True, ends=True, is_deterministic=True)


ImportKind = Literal["imports", "test_imports", "wbtest_imports"]


class ConditionalImport(Struct, frozen=True):
    """One that stands under `#cfg(...)`. Two for different targets may share an alias."""

    kind: ImportKind
    alias: str
    name: str
    targets: tuple[str, ...]


class Package(Struct, frozen=True, kw_only=True, omit_defaults=True):
    folder: str = ""
    """From the module's folder."""
    imports: dict[str, str] = {}
    """The full names of other packages, by their aliases here."""
    is_main: bool = False
    name: str | None = None
    """Its full name, where that is not the module's name and its folder, as for a dependency."""
    is_entered: bool = True
    """Whether its `main` and its tests are run. If not, it is only there to be imported."""
    test_imports: dict[str, str] = {}
    wbtest_imports: dict[str, str] = {}
    """What its black-box tests and its white-box tests import besides."""
    conditional_imports: tuple[ConditionalImport, ...] = ()
    opened: tuple[str, ...] = ()
    """The aliases that are imported with `*`, so that their names need no prefix."""
    targets: tuple[str, ...] | None = None
    """None if it supports them all."""
    only_in: dict[str, tuple[str, ...]] = {}
    """For each file that is not for every configuration, by its bare name, those that it is for."""
    options: dict[str, Any] = {}
    """The rest of its manifest, as `moon.pkg.json` spells it: `link`, `native-stub`, `pre-build` and so on."""


class Module(Struct, frozen=True, omit_defaults=True):
    name: str
    folder: str = ""
    """Where it is in the program."""
    source: str = ""
    """The folder in it that holds its packages, such as `src`. A program's paths leave that folder out."""


_MAIN_ALONE = (Package(is_main=True),)


class CallTest(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A test that the farm has written to show one fault of a person's module, and what its calls reach."""

    file: str
    """The path of the file that holds this test alone."""
    subject: str
    """What it blames: a function, or a type with the law that it breaks."""
    same_code: str = ""
    """A name for the suspect code that the subject reaches. Subjects that reach the same have one fault."""
    is_law: bool = False
    """Whether it must pass. Any other test shows a fault only if it passes somewhere."""
    target_code: tuple[str, ...] = ()
    """The module's declarations for single targets."""
    unchecked: tuple[str, ...] = ()
    """The module's uses of operations that check nothing, such as "`unsafe_get` in `peek`"."""
    kept_comparisons: tuple[str, ...] = ()
    """The module's declarations that may rely on the size of what `compare` returns."""
    library_functions: tuple[str, ...] = ()
    """Those that the standard library writes once for each backend."""


class Program(Struct, frozen=True, kw_only=True, omit_defaults=True):
    files: dict[str, str]
    """Source text, by its path from the module's folder."""
    module: str = "moonsmith/generated"
    packages: tuple[Package, ...] = _MAIN_ALONE
    """Each comes after those that it imports."""
    modules: tuple[Module, ...] = ()
    """Its dependencies, the members of its workspace, and its own module if that has a source folder."""
    unrun: dict[str, str] = {}
    """The tests that were left out as it was read, each with the reason."""
    expected: str | None = None
    steps: int | None = None
    """How many steps the evaluator took to work out `expected`. It is never saved, so a replay goes by the clock."""
    protocol: Protocol = "text-v1"
    known: Known = Known()
    member: str | None = None
    """Its name in a group of equivalent programs."""
    judged_after: Literal["run", "link", "check"] = "run"
    """After `link`, an engine must accept what was built, and what it then does is ignored. `check` builds nothing."""
    subjects: tuple[str, ...] = ()
    """The library function that it puts to the test and, if the fault needs one, the call that went before.

    Then, each after `same-code:`, the functions that have the same code.
    """
    outside_contract: str = ""
    """If the library's documentation does not allow that call, what is wrong with it, such as "a negative length"."""
    marked: str = ""
    """If it was made by rewriting another program, that one's text with a mark for each rewrite."""
    call_tests: tuple[CallTest, ...] = ()

    def call_test_named(self, test: str | None) -> CallTest | None:
        """Return what the farm knows of the test with that name, if it has written that test."""
        return next((each for each in self.call_tests if test and test.startswith(f"{each.file}: ")), None)

    @property
    def is_one_file(self) -> bool:
        return list(self.files) == [MAIN_FILE] and self.packages == _MAIN_ALONE

    @property
    def listing(self) -> str:
        """All of it as one text, for people to read."""
        if self.is_one_file:
            return self.files[MAIN_FILE]
        return "\n".join(f"// {path}\n{text}" for path, text in self.files.items())

    @property
    def link_comments(self) -> str:
        """A comment with each target's link options, which are part of what a bug needs."""
        links = (link for package in self.packages if isinstance(link := package.options.get("link"), dict))
        return "".join(f"\n{LINK_MARK}{json.dumps(each)}" for link in links for each in link.values())

    @property
    def linked_listing(self) -> str:
        return self.listing + self.link_comments

    def name_of(self, package: Package) -> str:
        return package.name or str(PurePosixPath(self.module, package.folder))

    def files_of(self, package: Package, configuration: str | None = None) -> dict[str, str]:
        """Return a package's `.mbt` files by their bare names: all of them, or those that a configuration takes."""
        paths = ((*path.rpartition("/")[::2], text) for path, text in self.files.items())
        own = {name: text for folder, name, text in paths if folder == package.folder and name.endswith(".mbt")}
        if configuration is None:
            return own
        return {name: text for name, text in own.items() if configuration in package.only_in.get(name, [configuration])}


Programs = tuple[Program, ...]
"""What one attempt puts through a plan: one program, or a group of equivalent ones."""


def one_file(text: str) -> Program:
    """Make a program of one text, of which nothing is known."""
    return Program(files={MAIN_FILE: text})
