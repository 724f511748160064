"""The values of `values.mbt`: a simple one, wrapped in a few containers."""

from dataclasses import dataclass
from functools import cache

from worker.targets.moonbit.generators.routes.choices import Choices
from worker.targets.moonbit.generators.routes.probes import Draft
from worker.targets.moonbit.generators.routes.tables import cells, declarations_in, filled, rows
from worker.targets.moonbit.ir.types import INTEGERS, NUMBERS

_ONE = "Int ¦ 1 ¦ x == 1"
_NEED_NO_TYPE = ("Int", "Bool", "Unit", "String")
_NUMBERS, _INTEGERS = ({each.name for each in types} for types in (NUMBERS, INTEGERS))
_DECOYS = {
    **dict.fromkeys(_NUMBERS, "7"), "Char": "'z'", "String": '"z"', "Bytes": 'b"z"', "StringView": '"z"',
    "Int?": "Some(7)", "Json": "7", "&Show": "7", "Error": 'Failure("z")',
}  # fmt: skip
_MOST_WRAPPERS = 3


@dataclass(frozen=True)
class Value:
    type: str
    literal: str
    decoy_literal: str
    """Another value of its type, if the tables know one. A mix-up of the two then shows."""
    test: str = ""
    """The function that says whether a value is this one."""
    variable: str = ""
    """A place that holds it for now, and that an operand should read."""

    @classmethod
    def of(cls, type_: str, literal: str) -> "Value":
        opposite = {"true": "false", "false": "true"}.get(literal)
        return cls(type_, literal, opposite or _DECOYS.get(type_, literal))

    @property
    def text(self) -> str:
        return self.literal if self.type in _NEED_NO_TYPE or not self.type else f"({self.literal} : {self.type})"

    @property
    def decoy(self) -> "Value":
        return Value(self.type, self.decoy_literal, self.literal)

    @property
    def placeholders(self) -> dict[str, str]:
        return {"$T": self.type, "$v": self.text, "$w": self.decoy.text, "$ok": self.test}

    @property
    def qualities(self) -> frozenset[str]:
        """What a form may need of the value that it gives."""
        sorts = [sort for sort, names in (("number", _NUMBERS), ("integer", _INTEGERS)) if self.type in names]
        return frozenset([self.type, *sorts, *[self.literal] * (self.type in ("Int", "Bool"))])


@cache
def simple_rows() -> tuple[str, ...]:
    return (_ONE, *(row for row in rows("values") if "$T" not in row))


@cache
def wrapper_rows() -> tuple[str, ...]:
    return tuple(row for row in rows("values") if "$T" in row)


def some_value(choices: Choices, draft: Draft) -> Value:
    """Choose a value, and declare its types and its tests."""
    value = _value_of(choices.pick("value", simple_rows(), plain=0.4), Value("", "", ""), draft)
    for _ in range(_MOST_WRAPPERS):
        choices = choices.part("wrapped", "wrapper")
        if not (wrapper := choices.pick("wrapper", ("", *wrapper_rows()), plain=0.7)):
            break
        value = _value_of(wrapper, value, draft)
    return value


def _value_of(row: str, inner: Value, draft: Draft) -> Value:
    names = draft.new_names()
    type_, literal, test, *needs = cells(filled(row, inner.placeholders | names))
    draft.declarations += [each for cell in needs for each in declarations_in(cell)]
    tester = f"ok_{names['$n']}"
    draft.declarations.append(f"fn {tester}(x : {type_}) -> Bool {{ {test} }}")
    if inner.type:
        decoy = cells(filled(row, inner.decoy.placeholders | names))[1]
    else:
        decoy = Value.of(type_, literal).decoy_literal
    return Value(f"({type_})" if "->" in type_ else type_, literal, decoy, tester)
