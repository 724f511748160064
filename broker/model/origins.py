"""Where a reproducer's code stood in the program that it was reduced from."""

from msgspec import Struct


class Origin(Struct, frozen=True, kw_only=True):
    """The lines of one declaration that a reproducer still has some of."""

    file: str
    """As the program names it."""
    declaration: str
    """Such as `fn Parser::next`."""
    lines: tuple[int, ...]
    guessed: tuple[int, ...] = ()
    """Those of `lines` for which other code would fit as well."""
