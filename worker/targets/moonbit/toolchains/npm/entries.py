"""What must be built to run a program: each `main`, and each package's tests behind a driver of ours.

The web compiler has no test mode. So a test becomes a function, and a `main` asks the runner which one to call.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from broker.model.programs import Package, Program
from broker.model.settings import Configuration
from worker.targets.moonbit.project.doc_tests import as_written
from worker.targets.moonbit.project.modules import module_of, source_location
from worker.targets.moonbit.project.packages import LIBRARY, entered, has_main, needed_by, role_of
from worker.targets.moonbit.project.tests import DeclaredTest, tests_of
from worker.targets.moonbit.syntax.declarations import Declaration, declarations, located
from worker.targets.moonbit.syntax.references import items_of_using
from worker.targets.moonbit.syntax.rewriting import Replacement, blanked, replaced
from worker.targets.moonbit.syntax.tokens import may_mention, tokenize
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


def entries_of(program: Program, configuration: str, *, with_folders: bool = True) -> Iterator[EntryPoint]:
    """Yield what to build. `with_folders` says whether the compiler is told each file's path, or only its name."""
    for package in entered(program, configuration):
        yield from _Builder(program, package, configuration, with_folders).entries()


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
    with_folders: bool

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
        needed = needed_by(self.program, imports.values())
        imported = [self._unit(each, _without_main(self._files(each, "source"))) for each in needed]
        link = link_options(self.package, self.configuration) if is_main else LinkOptions()
        own = replace(
            self._unit(self.package, files), name=name, imports=imports, is_main=is_main or bool(tests), link=link
        )
        return EntryPoint([*imported, own], tests)

    def _unit(self, package: Package, files: dict[str, str]) -> PackageSource:
        """Return a package for the compiler, with each file named as `moon` has it in a `SourceLoc`."""
        module = module_of(self.program, package)
        paths = (source_location(module, package, name) if self.with_folders else as_written(name) for name in files)
        placed = list(zip(paths, files.values(), strict=True))
        return PackageSource(self.program.name_of(package), placed, package.imports, module=module.name)

    def _files(self, package: Package, role: str) -> dict[str, str]:
        files = self.program.files_of(package, self.configuration)
        return {name: text for name, text in files.items() if role_of(name) == role}


def _offered_by(declaration: Declaration) -> list[list[str]]:
    """Return the words of each item that a `using` could take from it. What is from the builtins is open already."""
    if declaration.kind == "using" and "@builtin" not in declaration.mentions:
        return items_of_using(declaration)
    return [[declaration.name]] if declaration.kind == "fn" and declaration.name and not declaration.owners else []


def _with_tests_as_functions(files: dict[str, str], tests: Sequence[DeclaredTest]) -> dict[str, str]:
    replacements: dict[str, list[Replacement]] = {name: [] for name in files}
    for at, test in enumerate(tests):
        replacements[test.file] += _as_function(test, f"moonfarm_test_{at}", files[test.file])
    return {name: replaced(text, replacements[name]) for name, text in files.items()}


def _as_function(test: DeclaredTest, name: str, text: str) -> list[Replacement]:
    """Turn a test into a function, and leave its code in its place, which messages name.

    A function's heading is longer than a test's. So if code follows on that line, the heading goes on the line above.
    """
    start, body = test.start + test.declaration.keyword_start, test.start + test.declaration.body_start + 1
    heading, line_end = f"fn {name}() -> Unit raise {{", text.rfind("\n", 0, start)
    line_start = text.rfind("\n", 0, max(line_end, 0)) + 1
    if line_end >= 0 and text[body : body + 1] != "\n" and not text[line_end:start].strip():
        above = [token for token in tokenize(text[line_start:line_end]) if not token.is_layout]
        in_place = Replacement(start, body, blanked(text[start:body]))
        if not above:
            return [Replacement(line_start, line_end, heading), in_place]
        if above[-1].text == "}":
            return [Replacement(line_start + above[-1].end, line_end, f"; {heading}"), in_place]
    return [Replacement(start, body, heading)]


def _without_main(files: dict[str, str]) -> dict[str, str]:
    """Blank out `main`, to make room for the driver's. It is checked and built by an entry point of its own."""

    def blanks(text: str) -> Iterator[Replacement]:
        for start, each in located(text) if may_mention(text, "main") else ():
            if each.is_main:
                yield Replacement(start, start + len(each.text), blanked(each.text))

    return {name: replaced(text, blanks(text)) for name, text in files.items()}
