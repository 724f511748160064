#!/usr/bin/env python3
"""Print a Lua program for one seed, and then its right output. Python's floats are the same doubles as Lua's."""

import math
import operator
import random
import sys

VALUES = (0.0, 1.0, -1.0, 2.0, -3.0, 0.25, -0.75, 7.0, 2147483647.0, -2147483648.0, 4294967296.0, 1e300)
OPERATIONS = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} / {})": operator.truediv,
    "(- {})": operator.neg,
    "({} % {})": lambda a, b: a - math.copysign(math.floor(a / b), a / b) * b,
    "math.abs({})": abs,
    "math.sqrt({})": math.sqrt,
    "math.ceil({})": lambda x: math.copysign(math.ceil(x), x),
    "math.floor({})": lambda x: math.copysign(math.floor(x), x),
}


def expression(variables: dict[str, float], depth: int) -> tuple[str, float]:
    if depth == 0:
        value = random.choice(VALUES)
        return random.choice([(f"{value:.17g}", value), *variables.items()])
    form = random.choice(list(OPERATIONS))
    texts, values = zip(*(expression(variables, random.randrange(depth)) for _ in range(form.count("{}"))), strict=True)
    return form.format(*texts), OPERATIONS[form](*values)


random.seed(sys.argv[1])
right = []
while len(right) < 20:
    a, b, last = *random.choices(VALUES, k=2), random.choice((0.0, 1.0, -1.0, 2147483647.0))
    try:
        # The loop is long enough for the JIT to compile it.
        text, value = expression({"a": a, "b": b, "i": last}, 3)
    except (ArithmeticError, ValueError):
        continue
    if math.isfinite(value):
        print(
            f"do local a, b, r = {a:.17g}, {b:.17g} for i = {last - 99:.0f}, {last:.0f} do r = {text} end print(r) end"
        )
        right.append(f"{value:.14g}")
print("=== right output ===", *right, sep="\n")
