"""Bound the steps that a mutant can make the engines and the linker take."""

import re
from collections.abc import Iterator, Sequence

from worker.targets.moonbit.generators.mutate.programs import in_each_package
from worker.targets.moonbit.syntax import Bracketed, Item
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS, Declaration, declarations
from worker.targets.moonbit.syntax.rewriting import Replacement, replaced
from worker.targets.moonbit.syntax.statements import Run, levels, parse, statements, tokens_in, word, words

OUT_OF_FUEL = "out of fuel"
_BURN = "burn_fuel()"
_DECLARATIONS = f"""let fuel : Ref[Int] = {{ val: 300 }}
fn burn_fuel() -> Unit {{
  fuel.val -= 1
  if fuel.val < 0 {{ println("{OUT_OF_FUEL}"); panic() }}
}}"""
_BEFORE_BRACES_OF_A_VALUE = ("::", "for", "while", "loop", "is", "in", ",", "=")
_GENERIC = re.compile(r"(?:fn|impl) ?\[|\w+ \w+\[")
_METHOD_OF_AN_IMPL = re.compile(r"\bwith (?:fn(?:\[.*?\])? ?)?(\w+)")


def with_fuel(text: str) -> str:
    """Make each round of a loop, and each call of a function that calls itself, burn fuel. With none left, it traps.

    The count is in the source, so every configuration stops at the same step.
    """
    runs = (run for level in levels(parse(text)) for run in statements(level))
    burns = [burn for run in runs for burn in (*_in_loops(run), *_in_recursion(run))]
    return in_each_package(replaced(text, burns), _DECLARATIONS) if burns else text


def _in_loops(run: Run) -> Iterator[Replacement]:
    texts = words(run)
    for at, keyword in enumerate(texts):
        if keyword not in ("for", "while", "loop") or "impl" in texts[:at]:
            continue
        for before, item in zip(texts[at:], run[at + 1 :], strict=False):
            if word(item) == "=>":
                yield from _after_arrow(run)
                break
            if isinstance(item, Bracketed) and word(item) == "{}" and before not in _BEFORE_BRACES_OF_A_VALUE:
                arms = statements(item.items) if keyword == "loop" else []
                yield from [burn for arm in arms for burn in _after_arrow(arm)] or [_at_start_of(item)]
                break


def _after_arrow(run: Run) -> Iterator[Replacement]:
    """Burn before the value of an arm or of a comprehension, which runs to the end."""
    texts = words(run)
    value = run[texts.index("=>") + 1 : -1 if texts[-1] == "|" else None] if "=>" in texts else []
    if value:
        yield Replacement(value[0].start, value[0].start, f"{{ {_BURN}; ")
        yield Replacement(value[-1].end, value[-1].end, " }")


def _in_recursion(run: Run) -> Iterator[Replacement]:
    texts, body = words(run), run[-1]
    is_function = texts[-1] == "{}" and "()" in texts and {"fn", "impl"} & set(texts)
    if is_function and isinstance(body, Bracketed) and _mentions(body.items, texts[texts.index("()") - 1]):
        yield _at_start_of(body)


def _mentions(items: Sequence[Item], name: str) -> bool:
    return any(token.kind == "name" and token.text == name for token in tokens_in(items))


def _at_start_of(block: Bracketed) -> Replacement:
    return Replacement(block.opener.end, block.opener.end, f" {_BURN};")


def may_instantiate_forever(text: str, parent: str) -> bool:
    """Return whether an edit has changed a generic declaration that is recursive.

    If `f[T]` now calls `f[Array[T]]`, the linker makes instances without end, and to wait for that costs seconds.
    """
    generic = [each for each in declarations(text) if _GENERIC.match(each.text, each.keyword_start)]
    return any(_is_recursive(each, generic) for each in generic if each.text not in parent)


def _is_recursive(declaration: Declaration, generic: Sequence[Declaration]) -> bool:
    """Return whether it names itself, or another generic declaration that names it."""
    name = _name_of(declaration)
    mentions = re.findall(rf"\b{re.escape(name)}\b", declaration.text)
    names_itself = len(mentions) > 1 or (declaration.kind in TYPE_KINDS and "Self" in declaration.mentions)
    others = (each for each in generic if each is not declaration and _name_of(each) in declaration.mentions)
    return names_itself or any(name in each.mentions for each in others)


def _name_of(declaration: Declaration) -> str:
    method = _METHOD_OF_AN_IMPL.search(declaration.text)
    return declaration.name or (method[1] if method else "impl")
