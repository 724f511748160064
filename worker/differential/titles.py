"""Say what is wrong and where, as the first line of a bug report would."""

from collections.abc import Sequence

from broker.records import Result, Signature
from broker.settings import TARGETS
from worker.differential.wording import WASM_OFFSET, normalise

_MOST_CONSTRUCTS = 3


def title(signatures: Sequence[Signature], results: Sequence[Result]) -> str:
    own = signatures[0]
    failing = {name for signature in signatures for name in signature.configurations}
    where = places(failing, {result.configuration for result in results})
    cause = f" with {_listed(own.essence[:_MOST_CONSTRUCTS])}" if own.essence else ""
    match own.kind:
        case "compiler-crash":
            return f"The compiler crashes for {where}{cause}: {own.message}"
        case "invalid-artifact":
            return f"Invalid code for {where}{cause}: {_as_worded(own, results)}"
        case "rejected-valid-program":
            return f"A valid program{cause} is rejected for {where}: {_as_worded(own, results)}"
        case "runtime-crash":
            return f"A program{cause} crashes on {where}: {_as_worded(own, results)}"
        case "hang":
            return f"{'Compiling a' if own.message == 'build' else 'A'} program{cause} never ends on {where}"
        case "wrong-output":
            wrong = next(result for result in results if result.configuration in own.configurations)
            what = own.message.capitalize() or ("Endless output" if wrong.status == "output-limit" else "Wrong result")
            return f"{what}{cause} on {where}"


def _as_worded(signature: Signature, results: Sequence[Result]) -> str:
    """The message itself, since the signature's has lost its names and types."""
    told = (r.diagnosis.message for r in results if r.diagnosis and r.configuration in signature.configurations)
    return WASM_OFFSET.sub("", next((text for text in told if normalise(text) == signature.message), signature.message))


def places(failing: set[str], planned: set[str]) -> str:
    """Such as `wasm-gc and js-release`."""
    if failing == planned and len({name.rpartition("-")[0] for name in planned}) > 2:
        return "every backend"
    for mode in ("debug", "release"):
        if len(failing) > 1 and failing == {name for name in planned if name.endswith(mode)}:
            return f"every {mode} build"
    names = []
    for target in TARGETS:
        own = sorted(failing & {f"{target}-debug", f"{target}-release"})
        names += [target] if len(own) == 2 else own
    return _listed(names)


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
