"""How bad a finding is, and where its fault lies. These are stored: add fields with defaults, and change none."""

from typing import Literal

from msgspec import Struct

Severity = Literal["critical", "high", "medium", "low", "trivial"]
SEVERITIES: dict[Severity, str] = {
    "critical": "a silent wrong result",
    "high": "a valid program traps, hangs or becomes invalid code",
    "medium": "a valid program crashes the compiler or is refused",
    "low": "an ill-formed program crashes the compiler",
    "trivial": "a call outside a contract",
}
"""Each severity with its meaning, from the worst."""
COMPONENTS = (
    "type-checker",
    "middle",
    "optimiser",
    "js",
    "wasm",
    "wasm-gc",
    "wasm-common",
    "native",
    "module",
    "aot",
    "jit",
    "core",
    "unknown",
)
"""The components that the farm knows, apart from the library's packages."""
SEVERITY_IS_A_GUESS = "The severity is a guess"
"""A `why` has these words at the start of its last sentence, if they are true."""


class Triage(Struct, frozen=True, kw_only=True):
    severity: Severity
    is_ordinary: bool = False
    """Whether the program uses only what people write every day."""
    component: str = "unknown"
    """Such as `type-checker`, `middle`, `optimiser`, `js` or `core/json`."""
    is_guess: bool = True
    """Whether the component is only the likeliest of several."""
    why: str = ""
    """The evidence for the component, in whole sentences. The last one says so if the severity is a guess."""

    @property
    def is_in_the_library(self) -> bool:
        return self.component.startswith("core/")

    def rank(self, *, is_regression: bool) -> tuple[int, bool, bool]:
        """Return a key that sorts what should be fixed first to the front."""
        return list(SEVERITIES).index(self.severity), not is_regression, not self.is_ordinary


def triage_by_kind(kind: str) -> Triage:
    """Return all that a finding's kind alone says."""
    severities: dict[str, Severity] = {
        "compiler-crash": "medium",
        "rejected-valid-program": "medium",
        "invalid-artifact": "high",
        "runtime-crash": "high",
        "memory-fault": "high",
        "hang": "high",
        "outside-contract": "trivial",
    }
    return Triage(severity=severities.get(kind, "critical"))
