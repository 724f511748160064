"""Sources that a compiler accepts if it knows a feature."""

from collections.abc import Iterable

from worker.moonbit import syntax as s
from worker.moonbit.build import NOTHING, plain_function
from worker.moonbit.library import OVERLOADS, Overload
from worker.moonbit.render import render
from worker.moonbit.types import ERROR, INT, substitute, variables_in
from worker.sources.swarm.builder import use
from worker.sources.swarm.features import FEATURES


def canary(features: Iterable[str]) -> str:
    known = {str(name): about.canary for name, about in FEATURES.items()}
    features = list(features)
    rows = list(enumerate(row for overloads in OVERLOADS.values() for row in overloads))
    callers = tuple(_caller(f"canary_{at}", row) for name in features for at, row in rows if row.feature == name)
    return "".join(f"{known[name]}\n" for name in features) + render(s.Program(callers, NOTHING))


def _caller(name: str, row: Overload) -> s.Function:
    concrete = dict.fromkeys(variables_in(row.result, *row.parameters), INT)
    result, *types = (substitute(type_, concrete) for type_ in (row.result, *row.parameters))
    binders = [s.Bind(type_, f"a{at}") for at, type_ in enumerate(types)]
    call = s.Primitive(result, row.operation, tuple(map(use, binders)))
    return plain_function(name, binders, call, ERROR if row.raises else None)
