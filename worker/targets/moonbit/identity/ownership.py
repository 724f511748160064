"""Say whose fault a finding in a person's module probably is, and title one that the farm's own test shows."""

import re
from collections.abc import Sequence

from broker.model.programs import CallTest, Program
from broker.model.records import BUILD_FAILURES, Result, Symptom
from broker.model.reductions import Ownership
from broker.model.settings import backend_of
from broker.text import first_few
from worker.targets.moonbit.identity.places import contrasted, places

_UNDEFINED_DIVISION = re.compile(
    r"(divi\w+|remainder|modulo) by zero|integer overflow|divide result unrepresentable", re.I
)


def is_undefined_division(trap: str) -> bool:
    """Return whether an engine's words are those for a division by zero, or of the smallest integer by -1."""
    return _UNDEFINED_DIVISION.search(trap) is not None


def short_name(subject: str) -> str:
    """Return a test's subject with only the last part of each package's name."""
    return re.sub(r"@[^\s@]*/", "@", subject)


def ownership_of_build(symptom: Symptom) -> Ownership | None:
    if symptom.status not in BUILD_FAILURES:
        return None
    return Ownership("compiler", "It fails while it is built or loaded, before any of the module's code has run.")


def ownership_of_rewrite(program: Program) -> Ownership | None:
    if not program.marked:
        return None
    return Ownership("compiler", "Two spellings of the same code give different results on one configuration.")


def ownership_of(test: CallTest, views: Sequence[Result], *, has_files_for_one_mode: bool) -> Ownership:
    """Weigh the evidence, the strongest first. `views` are the test's results."""
    passed, failed = _sides(views)
    if not passed:
        return Ownership(
            "module", "Every configuration that ran the test breaks the law alike, so no backend is at fault."
        )
    split = f"The test fails on {places(failed, passed | failed)}, and passes on {places(passed, passed | failed)}."
    differs_by_mode = not set(map(backend_of, passed)).isdisjoint(map(backend_of, failed))
    traps = (each.diagnosis.message for each in views if each.status == "runtime-crash" and each.diagnosis)
    if any(map(is_undefined_division, traps)):
        division = "It divides an integer by zero, or the smallest integer by -1, which only some backends trap on."
        return Ownership("module", f"{split} {division}")
    if test.target_code and (has_files_for_one_mode or not differs_by_mode):
        code = first_few([f"`{name}`" for name in test.target_code])
        return Ownership("module", f"{split} Its calls reach code that the module writes for some builds only: {code}.")
    if test.unchecked:
        unchecked = "Its calls reach operations that check nothing, so that each backend goes its own way"
        return Ownership("module", f"{split} {unchecked}: {first_few(test.unchecked)}.")
    if differs_by_mode:
        return Ownership(
            "compiler", f"{split} One backend's debug and release builds differ, though they have the same source."
        )
    if test.kept_comparisons:
        code = first_few([f"`{name}`" for name in test.kept_comparisons])
        promise = "The library's `compare` promises only a sign, and its size differs by backend"
        return Ownership("module", f"{split} {promise}. Its calls reach code that may rely on the size: {code}.")
    portable = "Its calls reach no target-specific or unchecked code of the module"
    if test.library_functions:
        used = first_few([f"`{name}`" for name in test.library_functions])
        return Ownership(
            "library", f"{split} {portable}, but may use what the library writes once for each backend: {used}."
        )
    return Ownership("compiler", f"{split} {portable}, and no function that the library writes once for each backend.")


def title_of(test: CallTest, views: Sequence[Result]) -> str:
    """Return a title such as "js disagrees with wasm on `@text.width`". A comparison blames no side."""
    passed, failed = _sides(views)
    name, _, law = short_name(test.subject).partition(" (")
    where = f"{places(failed, passed | failed)}: " * bool(passed and failed)
    if law:
        return f"{where}`{name}` breaks the law that {law.removesuffix(')')}"
    if trapped := {each.configuration for each in views if each.status == "runtime-crash"}:
        every = passed | failed
        contrast = f", but not on {places(every - trapped, every)}" if every - trapped else ""
        return f"{places(trapped, every)}: `{name}` traps{contrast}"
    return f"{contrasted(failed, passed)} on `{name}`"


def _sides(views: Sequence[Result]) -> tuple[set[str], set[str]]:
    passed = {each.configuration for each in views if each.status == "valid"}
    return passed, {each.configuration for each in views if each.status in ("failing-tests", "runtime-crash")}
