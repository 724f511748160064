"""What must be built to run a program: each `main`, and each package's tests behind a driver of ours.

The web compiler has no test mode. So a test becomes a function, and a `main` asks the runner which one to call.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec

from broker.model.programs import Package, Program
from broker.model.settings import Configuration
from worker.targets.moonbit.project.packages import LIBRARY, entered, has_main, needed_by, role_of
from worker.targets.moonbit.project.tests import DeclaredTest, tests_of
from worker.targets.moonbit.syntax.declarations import Declaration, declarations, located
from worker.targets.moonbit.syntax.references import items_of_using
from worker.targets.moonbit.syntax.rewriting import Replacement, as_function, blanked, replaced
from worker.targets.moonbit.syntax.tokens import may_mention
from worker.targets.moonbit.toolchains.npm.compiler_process import LinkOptions, PackageSource

FAILURE_MARK = "\x01failed\x01"
"""The driver prints this, and then what the test raised."""

_BUILTIN = f"{LIBRARY}/builtin"
_DRIVER = """
fn moonfarm_chosen() -> Int = "moonfarm" "chosen"
fn moonfarm_words(error : Error) -> String = "%error.to_string"
fn main {{
  try {{
    match moonfarm_chosen() {{
{arms}      _ => ()
    }}
  }} catch {{
    {builtin}Failure::Failure(words) | {builtin}InspectError::InspectError(words) => {builtin}println({mark} + words)
    error => {builtin}println({mark} + moonfarm_words(error))
  }}
}}
"""


@dataclass(frozen=True)
class EntryPoint:
    units: list[PackageSource]
    """The packages to build, each after its imports. They are linked if the last is a main package."""
    tests: Sequence[DeclaredTest] = ()
    """The driver knows each by its place here."""


def entries_of(program: Program, configuration: str) -> Iterator[EntryPoint]:
    for package in entered(program, configuration):
        yield from _Builder(program, package, configuration).entries()


def is_runnable(test: DeclaredTest) -> bool:
    return not (test.why_skipped or test.needs)


def link_options(package: Package, configuration: str) -> LinkOptions:
    """Read the options for linking its `main`. What `moon` would refuse counts as no options."""
    try:
        return msgspec.convert(package.options["link"][Configuration.named(configuration).target], LinkOptions)
    except (KeyError, TypeError, msgspec.ValidationError):
        return LinkOptions()


@dataclass(frozen=True)
class _Builder:
    program: Program
    package: Package
    configuration: str

    def entries(self) -> Iterator[EntryPoint]:
        name, package = self.program.name_of(self.package), self.package
        tests = [test for test in tests_of(self.program, package, self.configuration) if is_runnable(test)]
        inside = [test for test in tests if role_of(test.file) != "test"]
        outside = [test for test in tests if role_of(test.file) == "test"]
        sources, white, black = (self._files(package, role) for role in ("source", "wbtest", "test"))
        if has_main(self.program, package):
            yield self._entry(name, sources, package.imports, is_main=True)
        elif not (inside or white or black):
            yield self._entry(name, sources, package.imports)
        if inside or white:
            yield self._entry(name, _without_main(sources) | white, package.imports | package.wbtest_imports, inside)
        if black:
            imports = package.imports | {name.rpartition("/")[2]: name} | package.test_imports
            yield self._entry(f"{name}_blackbox_test", black | self._prelude(black, sources), imports, outside)

    def _prelude(self, tests: dict[str, str], sources: dict[str, str]) -> dict[str, str]:
        """Return a file that imports the prelude's names, since the web compiler opens none for the library's tests."""
        if self.program.module != LIBRARY or not (found := needed_by(self.program, [f"{LIBRARY}/prelude"])):
            return {}
        defined = {each.name for text in (tests | sources).values() for each in declarations(text) if not each.owners}
        offered = (each for text in self._files(found[-1], "source").values() for each in declarations(text))
        items = [" ".join(item) for each in offered for item in _offered_by(each) if item[-1] not in defined]
        return {"moonfarm_prelude.mbt": f"using @prelude {{{', '.join(items)}}}\n"} if items else {}

    def _entry(
        self,
        name: str,
        files: dict[str, str],
        imports: dict[str, str],
        tests: Sequence[DeclaredTest] = (),
        is_main: bool = False,
    ) -> EntryPoint:
        if tests:
            builtin = "" if name == _BUILTIN else "@builtin."
            if builtin and self.program.module == LIBRARY:
                imports = imports | {"builtin": _BUILTIN}
            arms = "".join(f"      {at} => moonfarm_test_{at}()\n" for at in range(len(tests)))
            driver = _DRIVER.format(arms=arms, builtin=builtin, mark='"\\u{1}failed\\u{1}"')
            files = _with_tests_as_functions(files, tests) | {"moonfarm_driver.mbt": driver}
        imported = [
            PackageSource(
                self.program.name_of(each), list(_without_main(self._files(each, "source")).items()), each.imports
            )
            for each in needed_by(self.program, imports.values())
        ]
        link = link_options(self.package, self.configuration) if is_main else LinkOptions()
        own = PackageSource(name, list(files.items()), imports, is_main or bool(tests), link)
        return EntryPoint([*imported, own], tests)

    def _files(self, package: Package, role: str) -> dict[str, str]:
        files = self.program.files_of(package, self.configuration)
        return {name: text for name, text in files.items() if role_of(name) == role}


def _offered_by(declaration: Declaration) -> list[list[str]]:
    """Return the words of each item that a `using` could take from it. What is from the builtins is open already."""
    if declaration.kind == "using" and "@builtin" not in declaration.mentions:
        return items_of_using(declaration)
    return [[declaration.name]] if declaration.kind == "fn" and declaration.name and not declaration.owners else []


def _with_tests_as_functions(files: dict[str, str], tests: Sequence[DeclaredTest]) -> dict[str, str]:
    """Turn each test into a numbered function. Its attributes stay, so that the lines that messages name stay too."""
    replacements: dict[str, list[Replacement]] = {name: [] for name in files}
    for at, test in enumerate(tests):
        attributes = test.declaration.text[: test.declaration.keyword_start]
        function = as_function(test.declaration, f"moonfarm_test_{at}")
        replacements[test.file].append(test.replaced_by(attributes + function))
    return {name: replaced(text, replacements[name]) for name, text in files.items()}


def _without_main(files: dict[str, str]) -> dict[str, str]:
    """Blank out `main`, to make room for the driver's. It is checked and built by an entry point of its own."""

    def blanks(text: str) -> Iterator[Replacement]:
        for start, each in located(text) if may_mention(text, "main") else ():
            if each.is_main:
                yield Replacement(start, start + len(each.text), blanked(each.text))

    return {name: replaced(text, blanks(text)) for name, text in files.items()}
