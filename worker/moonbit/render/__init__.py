"""From a well-typed tree to MoonBit source, as short as a person would write it."""

from worker.moonbit.render.dialect import Dialect
from worker.moonbit.render.program import as_program, render

__all__ = ["Dialect", "as_program", "render"]
