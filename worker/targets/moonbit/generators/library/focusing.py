"""Say which functions serve a `generation.focus`, by their names and their signatures."""

from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction
from worker.targets.moonbit.generators.library.checked_signatures import listed_signatures, required_signature


def is_function_in_focus(function: LibraryFunction, focus: tuple[str, ...]) -> bool:
    return bool(focus) and _is_in_focus(function.name, required_signature(function), focus)


def has_functions_in(focus: tuple[str, ...]) -> bool:
    """Return whether a pinned release has a function in the focus. The coordinator has no library to ask."""
    return any(_is_in_focus(name, signature, focus) for name, signature in listed_signatures())


def _is_in_focus(name: str, signature: str, focus: tuple[str, ...]) -> bool:
    as_called = name.replace("::", ".").replace("json_", "json ").replace("=~", "Regex")
    return is_in_focus(as_called + signature, focus)
