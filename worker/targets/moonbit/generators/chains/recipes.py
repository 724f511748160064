"""A recipe says how to write one probe, what its answer is, and which simpler probes are like it."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from broker.model.programs import MAIN_FILE, Known, Package, Program
from broker.model.settings import TARGETS
from worker.targets.moonbit.project.manifests import library_imports

ALIKE_EVERYWHERE = Known(is_deterministic=True)
"""A probe is not promised to be valid, since another release may lack some of its syntax."""


class ProbeCode(NamedTuple):
    declarations: tuple[str, ...]
    statements: tuple[str, ...]
    result: str
    """The expression that follows the statements."""
    answer: str
    """How that expression prints."""

    def as_function(self, heading: str, call: str = "") -> str:
        """Return the declarations, and then the probe under that heading. It hands its result to `call`."""
        body = "".join(f"  {each}\n" for each in (*self.statements, f"{call}({self.result})"))
        return "".join(f"{each}\n" for each in (*self.declarations, f"{heading} {{\n{body}}}"))


class Linkage(NamedTuple):
    """What a probe needs of its package's manifest."""

    targets: tuple[str, ...] | None = None
    """None if its code is for every target."""
    exports: tuple[str, ...] = ()
    has_js_strings: bool = False

    def program(self, text: str, expected: str | None = None) -> Program:
        link: dict[str, dict[str, object]] = {}
        for target in (self.targets or TARGETS) if self.exports else ():
            link |= {} if target == "native" else {target: {"exports": list(self.exports)}}
        if self.has_js_strings:
            link.setdefault("wasm-gc", {})["use-js-builtin-string"] = True
        imports = library_imports(text) if link or self.targets else {}
        package = Package(is_main=True, imports=imports, targets=self.targets, options={"link": link} if link else {})
        return Program(files={MAIN_FILE: text}, packages=(package,), expected=expected, known=ALIKE_EVERYWHERE)


class ProbeRecipe(Protocol):
    @property
    def linkage(self) -> Linkage: ...

    def code(self, prefix: str = "") -> ProbeCode:
        """Write the probe. Probes with different prefixes can share a program."""

    def simpler(self) -> Iterator["ProbeRecipe"]: ...


def printing_program(recipe: ProbeRecipe) -> Program:
    """Return the program that runs the probe once, and prints its result."""
    code = recipe.code()
    return recipe.linkage.program(code.as_function("fn main", "println"), f"{code.answer}\n")
