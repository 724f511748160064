"""Probes of types with more constructors or fields than a narrow tag, mask or header can count."""

from collections.abc import Sequence
from itertools import product
from string import ascii_lowercase, ascii_uppercase

from worker.targets.moonbit.generators.routes.choices import Choices
from worker.targets.moonbit.generators.routes.probes import Draft
from worker.targets.moonbit.generators.routes.tables import filled

_SIZES = ("2", "33", "65", "129", "257", "257")
_CONSTRUCTORS = [upper + lower for upper, lower in product(ascii_uppercase, ascii_lowercase)]
_ENUMS = {
    "with a payload": "enum $N { $v; Z(Int) }",
    "value": "#valtype\nenum $N { $v; Z(Int) }",
    "wide value": "#valtype\nenum $N { $v; Z(Double, Int) }",
    "constant": "enum $N { $v }",
}
_HOLDERS = ("$v", "[$v][0]", "Ref::{ val: $v }.val", "[Some($v)][0].unwrap()", "[($v, 1)][0].0", "[() => $v][0]()")
_LAST_FIELDS = {"1": "7", "[1]": "[7]", "1L": "7L", '""': '"7"'}
"""For each field that only takes up room, another value of its type."""


def wide_type(choices: Choices, draft: Draft) -> tuple[str, Sequence[str]]:
    size, holder = int(choices.pick("size", _SIZES)), choices.pick("holder", _HOLDERS)
    if choices.chance("tuple", 0.25):
        filler = choices.pick("field", tuple(_LAST_FIELDS))
        whole = f"({f'{filler},' * (size - 1)}{_LAST_FIELDS[filler]})"
        return f"println({draft.opaque(filled(holder, {'$v': whole}))}.{size - 1} == {_LAST_FIELDS[filler]})", ["true"]
    name, constructors = draft.new_names()["$N"], _CONSTRUCTORS[:size]
    enum = _ENUMS[choices.pick("enum", tuple(_ENUMS))]
    draft.declarations.append(filled(enum, {"$N": name, "$v": ";".join(constructors)}))
    last = f"{name}::{constructors[-1]}"
    held = filled(holder, {"$v": last})
    return f"println({draft.opaque(held) if choices.chance('opaque', 0.5) else held} is {last})", ["true"]
