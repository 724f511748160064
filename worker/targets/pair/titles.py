"""An AOT/JIT finding's title, from what is left of its case. Pure."""

import re

from broker.model.pairs import SIDES, Row, Specimen
from broker.model.records import Signature
from broker.text import listed
from worker.pipeline.words import OPERATION, WORD, names_in, operators_in
from worker.targets.pair.mlir.describe import printed_operation
from worker.targets.pair.triage import ends_with_an_error

_MOST_WORDS, _LONGEST_VALUE, _LONGEST_OPERATION = 4, 20, 90
_EFFECTS = {"wrong-output": "gives a wrong result", "runtime-crash": "crashes at run time", "hang": "never ends"}
_IMPORT = re.compile(r"^[ \t]*(#[ \t]*include|import|from|use|using)\b[^;\n]*", re.MULTILINE)


def title(signature: Signature, specimen: Specimen, row: Row | None) -> str:
    words = [code.partition(":")[2] for code in signature.essence if code.startswith((OPERATION, WORD))]
    if not words:
        return signature.message if specimen.source is None else f"{specimen.case.name}: {signature.message}"
    only_imported = _words_only_in_imports(specimen.source or "")
    if not (words := [word for word in words if word not in only_imported]):
        return _by_outputs(signature, row) or f"{specimen.case.name}: {signature.message}"
    # A name says more than an operator does.
    telling = sorted(words, key=lambda word: (not word[0].isalpha(), word))
    named = [f"`{word}`" for word in telling[:_MOST_WORDS]]
    cause = f"code that combines {listed(named)}" if len(named) > 1 else named[0]
    effect = _effect(signature, row)
    if any(code.startswith(OPERATION) for code in signature.essence):
        operation = printed_operation(specimen.source or "")
        cause = operation if operation and len(operation) <= _LONGEST_OPERATION else cause
        return f"{_part_of_mlir(signature, specimen)}: {cause} {effect}{_values(signature, specimen, row)}"
    passes = f" after {' '.join(specimen.passes)}" if specimen.passes else ""
    if signature.kind == "compiler-crash":
        return f"{cause}{passes} {effect}"
    if signature.configurations == SIDES and specimen.expected is None and signature.kind == "wrong-output":
        return f"AOT and JIT disagree on {cause}{passes}"
    return f"{' and '.join(side.upper() for side in signature.configurations)}: {cause}{passes} {effect}"


def _words_only_in_imports(source: str) -> set[str]:
    """Find words such as `stdio.h`, which say nothing of a bug. They stay in its signature, so that its id does."""
    rest = _IMPORT.sub("", source)
    return (names_in(source) | operators_in(source)) - (names_in(rest) | operators_in(rest))


def _by_outputs(signature: Signature, row: Row | None) -> str | None:
    if row is None or signature.kind != "wrong-output":
        return None
    aot, jit = row.aot.stdout.strip(), row.jit.stdout.strip()
    return f"AOT prints `{aot}` where JIT prints `{jit}`" if _are_short_and_unlike(aot, jit) else None


def _are_short_and_unlike(one: str, other: str) -> bool:
    return one != other and all(0 < len(each) <= _LONGEST_VALUE and each.isprintable() for each in (one, other))


def _effect(signature: Signature, row: Row | None) -> str:
    if signature.kind == "compiler-crash":
        said = signature.message.partition(": ")[2]
        return "crashes the compiler" + f": {said}" * (bool(said) and "PLEASE submit" not in said)
    is_aloud = signature.kind == "wrong-output" and ends_with_an_error(row)
    return "ends with an error" if is_aloud else _EFFECTS[signature.kind]


def _part_of_mlir(signature: Signature, specimen: Specimen) -> str:
    """Return how the title starts. The JIT runs the program without the passes."""
    if signature.configurations == ("jit",):
        return "MLIR's JIT runner"
    if specimen.passes:
        return f"MLIR with {' '.join(specimen.passes)}"
    is_only_aot = signature.configurations == ("aot",) and signature.kind != "compiler-crash"
    return "MLIR, compiled ahead of time" if is_only_aot else "MLIR"


def _values(signature: Signature, specimen: Specimen, row: Row | None) -> str:
    if row is None or signature.kind != "wrong-output" or ends_with_an_error(row):
        return ""
    side = row.jit if signature.configurations == ("jit",) else row.aot
    wrong, right = (side.stdout or "").strip(), (specimen.expected or "").strip()
    return f" ({wrong} instead of {right})" if _are_short_and_unlike(wrong, right) else ""
