"""A rule rewrites one piece of code so that its meaning cannot change."""

from collections.abc import Callable
from dataclasses import dataclass, field

from worker.targets.moonbit.generators.rewrite.code import Code


@dataclass(frozen=True)
class Draft:
    """New code with holes in it.

    A hole, such as `$then`, is one of `parts`, a helper of `helpers.mbt`, or else a variable with a new name.
    """

    template: str
    parts: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class RewriteRule:
    name: str
    draft: Callable[[Code], Draft | None]
    """Gives None unless the code alone shows that the rewrite is safe. It may still be ill typed."""
    tags: frozenset[str] = frozenset()
    """Hints on where the compiler will accept it, which `wrappers.mbt` explains. No rewrite's safety rests on them."""
    spelling: str = ""
    """The gist of the code that it writes, which tells whether it is in a focus."""
