"""Comparisons, options, results, lazy values, ranges and edit distances."""

import builtins
from collections.abc import Sequence

from worker.targets.moonbit.semantics.models.contract import Breach, Models, known_if, required, with_aliases
from worker.targets.moonbit.semantics.models.integers import until
from worker.targets.moonbit.semantics.models.sequences import ordered
from worker.targets.moonbit.semantics.models.shapes import Value

_MOST_CELLS = 20_000


def _edit_distance(a: Sequence[Value], b: Sequence[Value]) -> int:
    known_if(len(a) * len(b) <= _MOST_CELLS)
    row = list(range(len(b) + 1))
    for x in a:
        above, row = row, [row[0] + 1]
        for at, y in enumerate(b):
            row.append(min(row[-1] + 1, above[at + 1] + 1, above[at] + (x != y)))
    return row[-1]


def _edit_distance_within(a: Sequence[Value], b: Sequence[Value], max_distance: int) -> int | None:
    return distance if (distance := _edit_distance(a, b)) <= max_distance else None


def _range(to: int, step: int = 1, inclusive: bool = False, **labelled: int) -> list[int]:
    """Model `@range.iter`. Its label `from` arrives in `labelled`, since Python reserves that word."""
    if step == 0:
        return [to] * (inclusive and labelled["from"] == to)
    return until(labelled["from"], to, step, inclusive)


MODELS: Models = with_aliases(
    {
        "equal": lambda a, b: a == b,
        "compare": ordered,
        "min": lambda a, b: min(a, b),
        "max": lambda a, b: max(a, b),
        "minmax": lambda a, b: tuple(sorted((a, b))),
        "clamp": lambda a, min, max: required(min <= max, Breach.RANGE, builtins.max(min, builtins.min(a, max))),
        "maximum_by_key": lambda a, b, f: max(b, a, key=f),
        "minimum_by_key": lambda a, b, f: min(a, b, key=f),
        "minmax_by_key": lambda a, b, f: tuple(sorted((a, b), key=f)),
        "zip_with": lambda a, b, f: [f(*pair) for pair in zip(a, b, strict=False)],
    },
    min="minimum",
    max="maximum",
)

OF_TYPES: Models = {
    **{f"Bool::to_{name}": lambda a: int(a) for name in ("int", "uint", "int64", "uint64", "int16", "uint16")},
    **{f"{name}::equal": MODELS["equal"] for name in ("Bool", "Option", "Result")},
    **{f"@diff.edit_distance{kind}": _edit_distance for kind in ("", "_str")},
    **{f"@diff.edit_distance{kind}_within": _edit_distance_within for kind in ("", "_str")},
    "@range.iter": _range,
    "Bool::compare": ordered,
    "Bool::to_string": lambda a: str(a).lower(),
    "Option::compare": lambda a, b: ordered(*(() if each is None else (each,) for each in (a, b))),
    "Result::compare": lambda a, b: ordered(*((side == "Err", each) for side, each in (a, b))),
    "Result::is_ok": lambda a: a[0] == "Ok",
    "Result::is_err": lambda a: a[0] == "Err",
    "Result::fold": lambda a, ok, err: (ok if a[0] == "Ok" else err)(a[1]),
    "Result::unwrap_or_else": lambda a, f: a[1] if a[0] == "Ok" else f(),
    # A lazy value is what it gives, and whether it has been forced.
    "Lazy::Lazy": lambda f: (f(), False),
    "Lazy::ready": lambda x: (x, True),
    "Lazy::force": lambda a: a[0],
    "Lazy::peek": lambda a: a[0] if a[1] else None,
    "Option::unwrap": lambda a: required(a is not None, Breach.ABSENT, a),
    "Option::unwrap_or": lambda a, default: default if a is None else a,
    "Option::unwrap_or_else": lambda a, f: f() if a is None else a,
    "Option::is_some": lambda a: a is not None,
    "Option::is_none": lambda a: a is None,
    "Option::map_or_else": lambda a, default, f: default() if a is None else f(a),
    "Option::iter": lambda a: [] if a is None else [a],
    "Option::map": lambda a, f: None if a is None else f(a),
    "Option::bind": lambda a, f: None if a is None else f(a),
    "Option::map_or": lambda a, default, f: default if a is None else f(a),
    "Option::filter": lambda a, f: a if a is not None and f(a) else None,
    "Result::map": lambda a, f: ("Ok", f(a[1])) if a[0] == "Ok" else a,
    "Result::map_err": lambda a, f: ("Err", f(a[1])) if a[0] == "Err" else a,
    "Result::bind": lambda a, f: f(a[1]) if a[0] == "Ok" else a,
    "Result::unwrap": lambda a: required(a[0] == "Ok", Breach.ABSENT, a[1]),
    "Result::unwrap_err": lambda a: required(a[0] == "Err", Breach.ABSENT, a[1]),
    "Result::unwrap_or": lambda a, default: a[1] if a[0] == "Ok" else default,
    "Result::to_option": lambda a: a[1] if a[0] == "Ok" else None,
}
