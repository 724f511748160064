"""Comparisons, options and results."""

import builtins

from worker.sources.library.models.contract import Models, also, given
from worker.sources.library.models.sequences import ordered

MODELS: Models = also(
    {
        "equal": lambda a, b: a == b,
        "compare": ordered,
        "min": lambda a, b: min(a, b),
        "max": lambda a, b: max(a, b),
        "minmax": lambda a, b: tuple(sorted((a, b))),
        "clamp": lambda a, min, max: given(min <= max, builtins.max(min, builtins.min(a, max))),
        "maximum_by_key": lambda a, b, f: given(f(a) != f(b), max(a, b, key=f)),
        "minimum_by_key": lambda a, b, f: given(f(a) != f(b), min(a, b, key=f)),
        "zip_with": lambda a, b, f: [f(*pair) for pair in zip(a, b, strict=False)],
    },
    min="minimum",
    max="maximum",
)

OF_TYPES: Models = {
    **{f"Bool::to_{name}": lambda a: int(a) for name in ("int", "uint", "int64", "uint64", "int16", "uint16")},
    **{f"{name}::equal": MODELS["equal"] for name in ("Bool", "Option", "Result")},
    "Option::unwrap": lambda a: given(a is not None, a),
    "Option::unwrap_or": lambda a, default: default if a is None else a,
    "Option::unwrap_or_else": lambda a, f: f() if a is None else a,
    "Option::iter": lambda a: [] if a is None else [a],
    "Option::map": lambda a, f: None if a is None else f(a),
    "Option::bind": lambda a, f: None if a is None else f(a),
    "Option::map_or": lambda a, default, f: default if a is None else f(a),
    "Option::filter": lambda a, f: a if a is not None and f(a) else None,
    "Result::map": lambda a, f: ("Ok", f(a[1])) if a[0] == "Ok" else a,
    "Result::map_err": lambda a, f: ("Err", f(a[1])) if a[0] == "Err" else a,
    "Result::unwrap": lambda a: given(a[0] == "Ok", a[1]),
    "Result::unwrap_err": lambda a: given(a[0] == "Err", a[1]),
    "Result::unwrap_or": lambda a, default: a[1] if a[0] == "Ok" else default,
    "Result::to_option": lambda a: a[1] if a[0] == "Ok" else None,
}
