"""Say what is unusual about a program's functions: `async`, `letrec`, raising, foreign, exported or derived ones."""

import re
from collections.abc import Iterator

from broker.text import listed
from worker.targets.moonbit.identity.titles.outline import Outline, Site
from worker.targets.moonbit.identity.titles.types import words_for_type

_RESULT = r"\) -> (?P<result>[^{}\n=]+?)"
_ASYNC = re.compile(rf"\basync fn(?P<generic>\[.*?\])? ?(?P<name>\w*)\(.*?{_RESULT}(?: (?:no)?raise\b[^{{\n]*)? \{{")
_RAISING = re.compile(rf"{_RESULT} raise\b[^{{\n]*\{{")
_RAISING_DEFAULT = re.compile(r"\w\? : (?P<type>[^=\n]+) = (?:fail\(|raise\b)")
_OPTION = re.compile(r'\w+ ?= ?"[^"`]*"')


def unusual_functions(outline: Outline) -> Iterator[str]:
    if found := _RAISING_DEFAULT.search(outline.text):
        type_ = words_for_type(found["type"], outline, depth=0)
        yield f"a default argument that raises an error (its type is {type_})"
    yield from _recursive_closures(outline)
    yield from _async_functions(outline)
    for found in _RAISING.finditer(outline.text):
        if (result := outline.type_named(found["result"])) and "#valtype" in result.attributes:
            yield f"a function that may raise and returns {words_for_type(found['result'], outline)}"
    yield from _foreign_functions(outline)
    yield from _methods_of_errors(outline)
    yield from _derived_methods(outline)
    if outline.has(r"[(,] ?mut \w+~") and (assigned := re.search(r"(=>.*)?\.\w+ [-+*/]?= ", outline.text)):
        yield f"{'a closure that assigns' if assigned[1] else 'assigning'} to a `mut` field of an enum's constructor"


def inline_constants(outline: Outline) -> Iterator[str]:
    for constant in re.findall(r'extern "wasm" .*\(result \w+\) \(?(\w+\.const [\w.+-]+)\)+"', outline.text):
        yield f"the constant `{constant}` in inline WebAssembly"


def _recursive_closures(outline: Outline) -> Iterator[str]:
    for site in outline.sites:
        if site.first_word != "letrec" or "and" not in site.node.words:
            continue
        earlier = site.declaration.text[: site.node.start]
        awaited = [each["name"] for each in _ASYNC.finditer(outline.text)]
        if _mentions(site.text, awaited):
            yield "an `async` call in mutually recursive closures (`letrec`)"
        captures = _mentions(site.text, re.findall(r"\blet (?:mut )?([a-z]\w*)", earlier))
        yield "a `letrec` of mutually recursive closures" + " that capture a local variable" * captures


def _async_functions(outline: Outline) -> Iterator[str]:
    functions = list(_ASYNC.finditer(outline.text))
    names = {each["name"] for each in functions} - {""}
    telling = next((each for each in functions if each["result"] != "Unit"), None)
    function = "an `async fn`"
    if telling:
        function = "a generic `async fn`" if telling["generic"] else function
        if f"[{telling['result']}]" != telling["generic"]:
            function += f" that returns {words_for_type(telling['result'], outline, depth=1)}"
    for call in (site for site in outline.sites if site.callee in names):
        if place := _place_of(call, names):
            yield f"calling {function} {place}"
    if telling:
        yield f"passing a trait object to {function}" if telling["generic"] and outline.has(" as &") else function


def _place_of(call: Site, async_names: set[str]) -> str:
    if call.parent and call.parent.callee in async_names:
        return "as the argument of another `async` call"
    if call.parent and call.parent.node.kind == "operation" and "is" in call.parent.node.words:
        return "and matching its result"
    for outer in call.ancestors:
        if operator := next((each for each in outer.node.words if each in ("&&", "||")), None):
            return f"in an operand of `{operator}`"
        if outer.first_word in ("for", "while", "defer"):
            return f"inside a `{outer.first_word}`"
    return ""


def _foreign_functions(outline: Outline) -> Iterator[str]:
    if outline.has(r'"exports".*(\\u|[^\x00-\x7f])'):
        yield "exporting a function under a name that is not ASCII"
    for function in (each for each in outline.declarations if each.is_foreign):
        if "pub" in function.modifiers and outline.has('"exports"'):
            yield "exporting a foreign function"
        takes, _, gives = function.heading.rpartition(") -> FuncRef")
        verbs = [verb for verb, does in (("takes", ": FuncRef" in takes + gives), ("returns", takes)) if does]
        if verbs:
            language = "inline WebAssembly" if '"wasm"' in function.modifiers else "foreign"
            yield f"{'an' if language[0] == 'i' else 'a'} {language} function that {listed(verbs)} a `FuncRef`"


def _methods_of_errors(outline: Outline) -> Iterator[str]:
    errors, globals_ = ({each.name for each in outline.of_kind(kind)} for kind in ("suberror", "let"))
    for method in outline.of_kind("impl"):
        if len(method.owners) == 2 and method.owners[1] in errors and outline.has(r": Error\)"):
            own = f"a `suberror`'s custom `{method.owners[0]}`"
            if method.mentions & globals_:
                yield f"initialising a global by calling {own}, which uses another global,"
            if "Error" in method.mentions:
                yield f"{own} that uses the `{method.owners[0]}` of another `Error`"
            yield f"{own}, when called on a value of type `Error`,"


def _derived_methods(outline: Outline) -> Iterator[str]:
    aliases = {each.name for each in outline.of_kind("type") if each.name}
    for declared in outline.of_kind("struct", "enum"):
        if derived := re.search(r"derive\((\w+)(.*)", declared.text):
            if options := _OPTION.findall(derived[2]):
                yield f"`derive({derived[1]})` with {listed([f'`{each}`' for each in options])}"
            for alias in sorted(declared.mentions & aliases):
                yield f"`derive({derived[1]})` for a field whose type is {words_for_type(alias, outline)}"


def _mentions(code: str, names: list[str]) -> bool:
    return not set(re.findall(r"\w+", code)).isdisjoint(names)
