"""Find the tests of a file or a package, and give each a name of its own."""

import posixpath
import re
from dataclasses import dataclass

from broker.model.programs import Package, Program
from broker.model.settings import Configuration
from worker.targets.moonbit.project.doc_tests import as_written, holds_doc_tests
from worker.targets.moonbit.syntax.conditions import is_for
from worker.targets.moonbit.syntax.declarations import Declaration, located
from worker.targets.moonbit.syntax.rewriting import Replacement
from worker.targets.moonbit.syntax.tokens import may_mention

_TAKES_A_TIMER = re.compile(r"@bench\.\w+\s*,?\s*\)$")


@dataclass(frozen=True)
class DeclaredTest:
    name: str
    file: str
    index: int
    """Its number among the tests of its file."""
    start: int
    """Where it is in its file's text."""
    declaration: Declaration

    @property
    def must_panic(self) -> bool:
        return (self.declaration.name or "").startswith('"panic')

    @property
    def is_benchmark(self) -> bool:
        """Return whether it is for `moon bench`. `moon test` does not count it."""
        return _TAKES_A_TIMER.search(self.declaration.heading) is not None

    @property
    def why_skipped(self) -> str | None:
        return "it is marked `#skip`" if any(mark.startswith("#skip") for mark in self.declaration.attributes) else None

    @property
    def needs(self) -> str | None:
        """Return what it needs that only `moon` can give it, if anything."""
        if "async" in self.declaration.modifiers:
            return "an event loop"
        return "a snapshot" if self.declaration.has_parameters else None

    def replaced_by(self, new: str) -> Replacement:
        return Replacement(self.start, self.start + len(self.declaration.text), new)


def tests_in(path: str, text: str) -> list[DeclaredTest]:
    """Return all the tests of one file."""
    found = [each for each in located(text) if each[1].kind == "test"] if may_mention(text, "test") else []
    tests: dict[str, DeclaredTest] = {}
    for index, (start, declaration) in enumerate(found):
        title = declaration.name or f"#{index}"
        name = f"{path}: {title}"
        if holds_doc_tests(path):
            # A condition was put above it when it was taken out of its comment.
            line = text.count("\n", 0, start) + 1 + declaration.is_conditional
            name = f"{as_written(path)}:{line} ({title})"
        name = f"{name} #{index}" if name in tests else name
        tests[name] = DeclaredTest(name, posixpath.basename(path), index, start, declaration)
    return list(tests.values())


def tests_of(program: Program, package: Package, configuration: str) -> list[DeclaredTest]:
    """Return the package's tests that are compiled in this configuration, without its benchmarks."""
    return [
        test
        for name, text in program.files_of(package, configuration).items()
        for test in tests_in(posixpath.join(package.folder, name), text)
        if not test.is_benchmark
        if is_for(test.declaration.attributes, Configuration.named(configuration).target)
    ]
