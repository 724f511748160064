"""Say in which part of the compiler, or in which package of the library, a failure's fault lies."""

from typing import NamedTuple

from worker.targets.moonbit.identity.crashes import crash_of
from worker.targets.moonbit.identity.facts import FailureFacts, modes_of, targets_of
from worker.targets.moonbit.identity.library_calls import LibraryCall, derives_the_call, package_of, suspect_call
from worker.targets.moonbit.identity.places import places

_BOTH_WASM_BACKENDS = {"wasm", "wasm-gc"}
_FOLDERS_OF_BACKENDS = {
    "js_backend": "js", "wasm_gc": "wasm-gc", "clam_gc": "wasm-gc", "wasm_linear": "wasm", "clam_linear": "wasm",
    "wasm_util": "wasm-common", "c_backend": "native", "machine": "native",
}  # fmt: skip


class Suspect(NamedTuple):
    component: str
    why: str
    is_guess: bool = False


def suspect_of(facts: FailureFacts) -> Suspect:
    """Weigh the evidence, the strongest first."""
    if facts.ownership and facts.ownership.owner == "module":
        return Suspect("module", facts.ownership.why, is_guess=True)
    if facts.ownership and facts.ownership.owner == "library" and facts.call_test:
        return Suspect(f"core/{package_of(facts.call_test.library_functions[0])}", facts.ownership.why, is_guess=True)
    if not facts.call_test and (found := suspect_call(facts)):
        return _in_the_library(found, facts)
    if facts.own.kind == "rejected-valid-program":
        is_everywhere = facts.failing == facts.tried
        return Suspect("type-checker", "The compiler refuses it with an ordinary error.", is_guess=not is_everywhere)
    if facts.own.kind == "compiler-crash" and facts.showing and (named := _by_crash(facts)):
        return named
    if facts.own.kind == "wrong-output" and facts.failing == facts.tried:
        if derives_the_call(facts):
            return Suspect("type-checker", "The code that `derive` writes is wrong on every backend.", is_guess=True)
        if facts.is_of_a_test and not facts.text:
            return Suspect("module", "The test fails alike everywhere, so it may be the test that is wrong.", True)
    return _by_configurations(facts)


def _in_the_library(found: LibraryCall, facts: FailureFacts) -> Suspect:
    component = f"core/{found.package}"
    if facts.own.kind == "outside-contract":
        return Suspect(component, f"The documentation of `{found.function}` promises nothing for this call.")
    is_everywhere = facts.failing == facts.tried
    what = "tests" if found.is_certain else "does little but call"
    where = (
        "fails alike everywhere"
        if is_everywhere
        else "the backends differ. The library has code for single backends, but a backend may be at fault too"
    )
    is_named = found.is_certain or found.function.startswith("@")
    return Suspect(component, f"The program {what} `{found.function}`, and {where}.", not (is_everywhere and is_named))


def _by_crash(facts: FailureFacts) -> Suspect | None:
    """Go by the file that the compiler names, unless only some builds get there."""
    crash, by_place = crash_of(facts.showing[0]), _by_configurations(facts)
    if crash.is_in_the_checker:
        return Suspect("type-checker", f"The compiler crashes in {crash.file}, while it reads or checks the program.")
    if crash.step in ("build", "check") and not crash.file and facts.failing == facts.tried:
        why = "Every build crashes before it is linked. The message names no file, and most of that step is checking."
        return Suspect("type-checker", why, is_guess=True)
    if not crash.file:
        return None
    why = f"The compiler crashes in {crash.file}. {by_place.why}"
    of_file = _FOLDERS_OF_BACKENDS.get(crash.folder, "middle" if crash.folder else None)
    if of_file == "middle" and facts.failing == facts.tried:
        return Suspect("middle", why)
    is_confirmed = of_file == by_place.component or (of_file, by_place.component) == ("middle", "optimiser")
    return Suspect(by_place.component, why, by_place.is_guess and not is_confirmed)


def _by_configurations(facts: FailureFacts) -> Suspect:
    failing = facts.failing
    if not failing:
        return Suspect("unknown", "Nothing says which configuration is wrong.", is_guess=True)
    targets, is_release_only = targets_of(failing), modes_of(failing) == {"release"} and facts.differs_by_mode
    works_elsewhere = bool(targets_of({each.configuration for each in facts.results if each.build.succeeded}) - targets)
    where = places(failing, facts.tried)
    if facts.is_disagreement:
        said = f"The result on {where} differs from the rest, and nothing says which is right"
    else:
        said = "It fails on every configuration that was tried" if failing == facts.tried else f"It fails on {where}"
    is_guess = facts.is_disagreement
    if is_release_only and len(targets) > 1:
        is_everywhere = targets == targets_of(facts.tried)
        return Suspect("optimiser", f"{said}, and the debug builds work.", is_guess or not is_everywhere)
    if len(targets) == 1:
        (target,) = targets
        if is_release_only:
            return Suspect(target, f"{said}. Its debug build works, so the shared optimiser may be at fault.", True)
        doubt = "" if works_elsewhere else " No other backend has built it."
        return Suspect(target, f"{said}.{doubt}", is_guess or not works_elsewhere)
    if targets == _BOTH_WASM_BACKENDS:
        return Suspect("wasm-common", f"{said}. The two wasm backends share code.", is_guess or not works_elsewhere)
    # The type checker, or a library function that the program only uses, would fail everywhere too.
    return Suspect("middle", f"{said}, so the fault is probably in code that the backends share.", is_guess=True)
