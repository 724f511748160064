"""An AOT/JIT finding's identity and title, from what is left of its case. Pure."""

from msgspec.structs import replace

from broker.model.pairs import SIDES, Row, Specimen, Suite
from broker.model.records import Signature
from worker.pipeline.unfinished import is_unfinished
from worker.pipeline.words import OPERATION, PASS, WORD, names_in, operators_in
from worker.targets.pair import mlir
from worker.targets.pair.judge import BOTH_WRONG
from worker.targets.pair.triage import ends_with_an_error

_MOST_WORDS = 4
_EFFECTS = {"wrong-output": "gives a wrong result", "runtime-crash": "crashes at run time", "hang": "never ends"}


def with_operations(signature: Signature, specimen: Specimen, suite: Suite) -> Signature:
    """Add the operations of a shipped generator's program. They are few, so a known bug can be told unreduced."""
    return replace(signature, constructs=_codes(specimen, suite)) if suite.generator else signature


def reduced(signature: Signature, specimen: Specimen, suite: Suite) -> Signature:
    """Add the words of a reduced source. With no word to go by, it is known by its digest."""
    if is_unfinished(signature):
        return signature
    if signature.message.startswith(BOTH_WRONG) and not suite.generator:
        return replace(signature, essence=(BOTH_WRONG,))  # Its text could not be cut, so its words say nothing.
    codes = _codes(specimen, suite) or signature.constructs
    # Any other source keeps its digest, so that no later failure is taken for it without a reduction.
    return replace(signature, constructs=codes if suite.generator else signature.constructs, essence=codes)


def title(signature: Signature, specimen: Specimen, row: Row | None) -> str:
    words = [code.partition(":")[2] for code in signature.essence if code.startswith((OPERATION, WORD))]
    # A name says more than an operator does.
    telling = sorted(words, key=lambda word: (not word[0].isalpha(), word))
    if not words:
        return signature.message if specimen.source is None else f"{specimen.case.name}: {signature.message}"
    first, *others = [f"`{word}`" for word in telling[:_MOST_WORDS]]
    cause = f"{first} with {', '.join(others)}" if others else first
    passes = f" after {' '.join(specimen.passes)}" if specimen.passes else ""
    if signature.kind == "compiler-crash":
        said = signature.message.partition(": ")[2]
        return f"{cause}{passes} crashes the build" + f": {said}" * ("PLEASE submit" not in said)
    if signature.configurations == SIDES and specimen.expected is None and signature.kind == "wrong-output":
        return f"AOT and JIT disagree on {cause}{passes}"
    sides = " and ".join(side.upper() for side in signature.configurations)
    is_aloud = signature.kind == "wrong-output" and ends_with_an_error(row)
    return f"{sides}: {cause}{passes} {'ends with an error' if is_aloud else _EFFECTS[signature.kind]}"


def _codes(specimen: Specimen, suite: Suite) -> tuple[str, ...]:
    text = specimen.source or ""
    if suite.generator:
        found = {OPERATION + name for name in names_in(text) - mlir.SCAFFOLDING if "." in name}
    else:
        found = {WORD + word for word in names_in(text) | operators_in(text)}
    return tuple(sorted(found | {PASS + each for each in specimen.passes})) if found else ()
