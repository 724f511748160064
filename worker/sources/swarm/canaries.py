"""Sources that a compiler accepts if it knows a feature."""

from collections.abc import Iterable
from functools import cache

from worker.moonbit import syntax as s
from worker.moonbit.build import NOTHING
from worker.moonbit.library import OVERLOADS
from worker.moonbit.render import render
from worker.moonbit.types import ERROR, INT, T, U, substitute
from worker.sources.swarm.features import FEATURES


def canary(features: Iterable[str]) -> str:
    features = list(features)
    callers = tuple(caller for feature in features for caller in _library_callers(feature))
    return "".join(f"{FEATURES[name].canary}\n" for name in features) + render(s.Program(callers, NOTHING))


@cache
def _library_callers(feature: str) -> list[s.Function]:
    callers = []
    for number, overload in enumerate(overload for overloads in OVERLOADS.values() for overload in overloads):
        if overload.feature == feature:
            result, *types = (substitute(type_, {T: INT, U: INT}) for type_ in (overload.result, *overload.parameters))
            parameters = tuple(s.Parameter(s.Bind(type_, f"a{at}")) for at, type_ in enumerate(types))
            args = tuple(s.Variable(parameter.binder.type, parameter.binder.name) for parameter in parameters)
            callers.append(
                s.Function(
                    f"canary_{number}",
                    parameters,
                    result,
                    s.Primitive(result, overload.operation, args),
                    ERROR if overload.raises else None,
                )
            )
    return callers
