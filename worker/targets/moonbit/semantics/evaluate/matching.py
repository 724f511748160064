"""Hold a value against a pattern."""

from collections.abc import Callable

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.definitions import Definitions
from worker.targets.moonbit.ir.types import ERROR
from worker.targets.moonbit.semantics.values import ArrayValue, Value, elements

Environment = dict[str, list[Value]]
"""Each variable is a cell of one value, which closures share."""


class Matcher:
    def __init__(self, definitions: Definitions, constant: Callable[[str], Value]) -> None:
        self._definitions = definitions
        self._constant = constant

    def tag(self, node: ast.Construction | ast.Destructure) -> int:
        return list(self._definitions.variants(node.type)).index(node.variant) if node.variant else 0

    def bind(self, pattern: ast.Pattern, value: Value, environment: Environment) -> Environment | None:
        found: Environment = {}
        return environment | found if self._matches(pattern, value, found) else None

    def _matches(self, pattern: ast.Pattern, value: Value, found: Environment) -> bool:
        match pattern:
            case ast.Bind():
                found[pattern.name] = [value]
                return True
            case ast.Wildcard() | ast.AnyVariant():
                return True
            case ast.Literal() | ast.Variable():
                return bool(value == self._value(pattern))
            case ast.Destructure():
                return value.tag == self.tag(pattern) and all(
                    self._matches(inner, field, found)
                    for inner, field in zip(pattern.fields, value.fields, strict=True)
                )
            case ast.Between(low=low, high=high):
                is_above = isinstance(low, ast.Wildcard) or self._value(low) <= value
                return is_above and (isinstance(high, ast.Wildcard) or value < self._value(high) + pattern.inclusive)
            case ast.Either():
                return self._matches(pattern.left, value, found) or self._matches(pattern.right, value, found)
            case ast.Alias():
                return self._matches(pattern.pattern, value, found) and self._matches(pattern.binder, value, found)
            case ast.Elements():
                if any(isinstance(item, ast.Bits) for item in pattern.items):
                    return self._matches_bits(pattern, value, found)
                return self._matches_elements(pattern, value, found)

    def _value(self, pattern: ast.Literal | ast.Variable) -> Value:
        return pattern.value if isinstance(pattern, ast.Literal) else self._constant(pattern.name)

    def _matches_elements(self, pattern: ast.Elements, sequence: Value, found: Environment) -> bool:
        ends: list[list[ast.Pattern]] = [[]]
        rest: ast.Pattern | None = None
        for item in pattern.items:
            assert not isinstance(item, ast.Bits)
            if not isinstance(item, ast.Rest):
                ends[-1].append(item)
            elif isinstance(item.pattern, ast.Literal):
                ends[-1] += [ast.Literal(pattern.type, code) for code in elements(item.pattern.value)]
            else:
                rest = item.pattern
                ends.append([])
        values, fixed = elements(sequence), [inner for end in ends for inner in end]
        if len(values) < len(fixed) or (rest is None and len(values) > len(fixed)):
            return False
        start, end = len(ends[0]), len(values) - len(fixed) + len(ends[0])
        pairs = zip(fixed, values[:start] + values[end:], strict=True)
        return all(self._matches(inner, value, found) for inner, value in pairs) and (
            not isinstance(rest, ast.Bind) or self._matches(rest, _slice(sequence, start, end), found)
        )

    def _matches_bits(self, pattern: ast.Elements, sequence: Value, found: Environment) -> bool:
        content = bytes(elements(sequence))
        whole, left = int.from_bytes(content), 8 * len(content)
        for item in pattern.items:
            if isinstance(item, ast.Rest):
                return self._matches(item.pattern, _slice(sequence, len(content) - left // 8, len(content)), found)
            assert isinstance(item, ast.Bits)
            if (left := left - item.width) < 0:
                return False
            field = whole >> left & (1 << item.width) - 1
            if item.endian == "le":
                field = int.from_bytes(field.to_bytes(item.width // 8), "little")
            if item.signed and field >> item.width - 1:
                field -= 1 << item.width
            if not self._matches(item.pattern, field, found):
                return False
        return left == 0


def for_errors_of(type_name: str, handler: ast.Pattern) -> ast.Pattern | None:
    """Return the part of a `catch` pattern that an error of this type could match."""
    if isinstance(handler, ast.Either) and handler.type == ERROR:
        left, right = (for_errors_of(type_name, side) for side in (handler.left, handler.right))
        return ast.Either(ERROR, left, right) if left and right else left or right
    return handler if handler.type.name in (type_name, ERROR.name) else None


def _slice(sequence: Value, start: int, end: int) -> Value:
    return sequence.view(start, end) if isinstance(sequence, ArrayValue) else sequence[start:end]
