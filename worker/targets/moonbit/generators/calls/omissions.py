"""Why a public function of a person's module is not called. Each cause is one notice."""

from collections.abc import Mapping
from enum import Enum

from broker.model.records import Notice


class Omission(Enum):
    IMPURE = "functions that reach foreign code, files, the environment or the clock"
    ASYNC = "`async` functions"
    UNSAFE = "functions that are named or documented as unsafe"
    UNREADABLE = "declarations that the farm cannot read"
    NO_ARGUMENT = "functions with a parameter of a type that the farm cannot build"
    OTHER_TRAIT = "implementations of traits that the farm has no way to call"
    REFUSED = "functions whose calls the compiler refused on some backend"


def notices_of(omitted: Mapping[str, Omission], module: str) -> tuple[Notice, ...]:
    names = {cause: tuple(sorted(name for name in omitted if omitted[name] is cause)) for cause in Omission}
    effect = "which the hunt does not call"
    return tuple(Notice("skipped", cause.value, module, effect, own, "") for cause, own in names.items() if own)
