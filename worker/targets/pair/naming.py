"""An AOT/JIT finding's identity, from what is left of its case. Pure."""

from msgspec.structs import replace

from broker.model.pairs import Specimen, Suite
from broker.model.records import Signature
from worker.pipeline.unfinished import is_unfinished
from worker.pipeline.words import OPERATION, PASS, WORD, names_in, operators_in
from worker.targets.pair import mlir
from worker.targets.pair.judge import BOTH_WRONG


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


def _codes(specimen: Specimen, suite: Suite) -> tuple[str, ...]:
    text = specimen.source or ""
    if suite.generator:
        found = {OPERATION + name for name in names_in(text) - mlir.SCAFFOLDING if "." in name}
    else:
        found = {WORD + word for word in names_in(text) | operators_in(text)}
    return tuple(sorted(found | {PASS + each for each in specimen.passes})) if found else ()
