"""What a model may say besides a value."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from worker.targets.moonbit.semantics.models.shapes import Undecided as Undecided
from worker.targets.moonbit.semantics.models.shapes import Value

Models = dict[str, Callable[..., Value]]
"""By a function's name, or by `Type::name` where one type differs. Labelled arguments arrive by their labels."""


LONGEST_COLLECTION = 300_000
_MOST_ITEMS_IN_ALL = 1_000_000


class Breach(Enum):
    """A way in which a call is outside its function's contract."""

    NEGATIVE = "a negative length, count or capacity"
    NOT_POSITIVE = "a size or step that is not positive"
    ABSURD = "a length that no memory could hold"
    INDEX = "an index or offset outside the collection"
    RANGE = "a range that is backwards, or outside the collection"
    RADIX = "a radix outside 2 to 36"
    TORN = "an offset inside a surrogate pair"
    ABSENT = "a request for an element that is not there"
    MALFORMED = "text that is not a number"


class OutsideContract(Undecided):
    """The call breaks a precondition of the model, so no answer is promised."""

    def __init__(self, breach: Breach) -> None:
        self.breach = breach


class BackendsMayDiffer(Exception):
    """Backends may rightly differ, so the call is not made."""


class MustRaise(Exception):
    """The call must raise an error."""


class ModelFailed(Exception):
    """A model raised something else than these. Its one argument is the function's name."""


class Near(NamedTuple):
    value: float
    tolerance: float


def known_if(condition: object, value: Value = None) -> Value:
    """Return the value if the condition holds. If not, the model does not know the answer, and raises Undecided."""
    if not condition:
        raise Undecided
    return value


def required(condition: object, breach: Breach, value: Value = None) -> Value:
    """Return the value if the caller has met this condition, and raise OutsideContract if not."""
    if not condition:
        raise OutsideContract(breach)
    return value


def natural(count: int) -> int:
    required(count >= 0, Breach.NEGATIVE)
    return count


def positive(count: int) -> int:
    required(natural(count), Breach.NOT_POSITIVE)
    return count


def non_empty(items: Sequence[Value]) -> Value:
    return required(items, Breach.ABSENT, items)


def valid_radix(radix: int) -> int:
    required(2 <= radix <= 36, Breach.RADIX)
    return radix


def index(items: Sequence[Value], at: int) -> int:
    required(0 <= at < len(items), Breach.INDEX)
    return at


def span(items: Sequence[Value], start: int = 0, end: int | None = None) -> slice:
    end = len(items) if end is None else end
    required(0 <= start <= end <= len(items), Breach.RANGE)
    return slice(start, end)


def clamped(items: Sequence[Value], start: int = 0, end: int | None = None) -> slice:
    start, end = (max(0, min(each, len(items))) for each in (start, len(items) if end is None else end))
    return slice(start, max(start, end))


def size(count: int, most: int = 5000) -> int:
    required(natural(count) < 2**28, Breach.ABSURD)
    known_if(count <= most)
    return count


def bounded(parts: Iterable[Sequence[Value]]) -> list[Value]:
    """Collect the parts of an answer whose size is a product of its arguments' sizes.

    Raises BackendsMayDiffer as soon as they hold too much, since such a call would fill the memory and the output.
    """
    collected, total = [], 0
    for part in parts:
        if (total := total + len(part)) > _MOST_ITEMS_IN_ALL:
            raise BackendsMayDiffer
        collected.append(part)
    return collected


def sign(left: Value, right: Value) -> int:
    return 0 if left == right else -1 if left < right else 1


def with_aliases(models: Models, **others: str) -> Models:
    """Return the models under more names too. Each keyword is a model, and its value lists the other names."""
    return models | {name: models[original] for original, names in others.items() for name in names.split()}
