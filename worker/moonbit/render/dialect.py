"""How one compiler spells what others spell differently. The defaults suit the default compiler."""

from typing import NamedTuple


class Dialect(NamedTuple):
    has_try_question: bool = True
    """`try? e`. Without it, `try Ok(e) catch { e => Err(e) }`."""
    has_dotted_trait_calls: bool = True
    """`x.m()` for a trait's method. Without it, `Trait::m(x)`."""


DEFAULT_DIALECT = Dialect()
