"""Name a call of the library, with what is telling about its arguments."""

import re
from collections.abc import Iterator

from broker.text import listed
from worker.targets.moonbit.identity.library_calls import LibraryCall
from worker.targets.moonbit.identity.titles.outline import Outline, Site
from worker.targets.moonbit.identity.titles.quoting import outside_names, quoted

_OPTION = re.compile(r'\b[a-z_]+=(?:true|false|-?\d+|[A-Z]\w*+(?![(:])|\["[^\]\n]*"\])')
_EXTREME = re.compile(r"(?:\{|=>)\s+(-?\d{9,})\s*[;}\n]")
_MANY_ELEMENTS = 8


def name_of(found: LibraryCall) -> str:
    """Return the function's name with its package, and what of it a generator put to the test."""
    is_placed = found.function != found.name or found.package == "builtin"
    name = f"`{found.function}`" if is_placed else f"`{found.function}` of `@{found.package}`"
    return f"{name} ({found.aspect})" if found.aspect else name


def quoted_call(found: LibraryCall, body: str, outline: Outline) -> str:
    """Return the call with its receiver and its arguments, or "" if they need the rest of the program."""
    calls = _calls(found, Outline(f"fn main {{\n{body}\n}}"))
    return quoted(calls[0].text) if calls and not outside_names(calls[0].text, outline) else ""


def described_calls(found: LibraryCall, outline: Outline) -> Iterator[str]:
    """Yield words for a call that is too long to quote, the most telling first."""
    name = name_of(found)
    if len(options := list(dict.fromkeys(_OPTION.findall(outline.text)))) > 1:
        yield f"{name} with {listed(list(map(quoted, options)))}"
    if found.extreme_argument:
        yield f"{name} with `{found.extreme_argument}`"
    for call in _calls(found, outline)[:1]:
        sizes = [len(site.children) for site in call.walk() if site.node.words == ["[]"]]
        if max(sizes, default=0) >= _MANY_ELEMENTS:
            then = call.parent.callee if call.parent and call.node.role == "receiver" else ""
            yield f"{name} on {listed(list(map(str, sizes)))} elements" + f", and then `{then}`," * bool(then)
        for callback in (site for site in call.children if site.node.kind == "arm" and not found.aspect):
            if re.search(r" [-+*]?= ", callback.text):
                yield f"{name} with a callback that has a side effect"
            if any(f"fn {site.callee}(" in outer.text[:20] for site in callback.walk() for outer in call.ancestors):
                yield f"{name} with a callback that calls `{found.name}` again"
    for method in outline.of_kind("impl"):
        if method.owners and (extreme := _EXTREME.search(method.text)):
            yield f"{name} on a type whose own `{method.owners[0]}` returns {extreme[1]}"
    yield name


def _calls(found: LibraryCall, outline: Outline) -> list[Site]:
    return [site for site in outline.sites if site.callee == found.name]
