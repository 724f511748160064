"""Say whether a call is outside its function's contract, by the model's preconditions and the documentation."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction
from worker.targets.moonbit.generators.library.arguments import NO_ANSWER
from worker.targets.moonbit.generators.library.signatures import read_signatures
from worker.targets.moonbit.generators.library.terms import CallState, CallTerm, Term, apply, calls_in, evaluate
from worker.targets.moonbit.ir.types import INT
from worker.targets.moonbit.semantics.models.contract import Breach, OutsideContract, Undecided
from worker.targets.moonbit.semantics.models.shapes import Value

_SENTENCE_END = re.compile(r"\.\s|\n\s*\n|\n\s*[-*] ")
_SIZE = re.compile(r"(\w+_)?(len|length|size|capacity|count|times|width|depth|indent)|size_hint|n")
_PLACE = re.compile(r"(\w+_)?(index|idx|offset|start|end|begin|pos)")
_FORBIDS = re.compile(r"(?<!never )(?<!not )\b(panic|abort|undefined|unspecified|must\b)", re.IGNORECASE)
_DEFINES = re.compile(r"no effect|does nothing|clamp|treated as|`None`|returns? (an|the) empty", re.IGNORECASE)
_OUT_OF_BOUNDS = r"negative|out.of.(bounds|range)"
_TOPICS = {Breach.NEGATIVE: "negative", Breach.INDEX: _OUT_OF_BOUNDS, Breach.RANGE: _OUT_OF_BOUNDS}


def breach_in(term: Term, library: Path) -> str:
    """Return what is wrong with the first of its calls that the library does not allow, or else nothing."""
    for call in calls_in(term):
        sentences = _documentation(call.function, library)
        for breach in _breaches(call, sentences):
            about = (each for each in sentences if breach in _TOPICS and re.search(_TOPICS[breach], each, re.I))
            if not any(_DEFINES.search(each) and not _FORBIDS.search(each) for each in about):
                return breach.value
    return ""


def _breaches(call: CallTerm, sentences: Sequence[str]) -> Iterator[Breach]:
    args = [_value_of(each) for each in call.args]
    try:
        if Undecided not in args:
            apply(call.function, args)
            return
    except OutsideContract as outside:
        yield outside.breach
        return
    except NO_ANSWER:
        pass
    # No model speaks for this call, so its parameters' names and its documentation must.
    length = len(args[0]) if args and isinstance(args[0], str | list) else None
    places = []
    for parameter, arg in zip(call.function.parameters, args, strict=True):
        if parameter.type != INT or parameter.is_generic or not isinstance(arg, int):
            continue
        said = (each for each in sentences if f"`{parameter.name}`" in each and "negative" in each)
        if parameter.name in ("radix", "base") and not 2 <= arg <= 36:
            yield Breach.RADIX
        elif _PLACE.fullmatch(parameter.name) and length is not None:
            places.append(arg)
            yield from [Breach.INDEX] * (not 0 <= arg <= length)
        elif arg < 0 and (_SIZE.fullmatch(parameter.name) or any(map(_FORBIDS.search, said))):
            yield Breach.NEGATIVE
    if places != sorted(places) and any(each.name.startswith("end") for each in call.function.parameters):
        yield Breach.RANGE


def _value_of(term: Term) -> Value:
    with suppress(*NO_ANSWER):
        return evaluate(term, CallState())
    return Undecided


def _documentation(function: LibraryFunction, library: Path) -> list[str]:
    """Return the sentences of its documentation."""
    entries = read_signatures(library).sources.get(function.names[0], ())
    return [" ".join(each.split()) for entry in entries for each in _SENTENCE_END.split(entry.documentation)]
