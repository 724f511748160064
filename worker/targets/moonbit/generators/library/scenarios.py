"""Laws that need the user's own code to take part: a callback, an order, or an iterator of the user's own.

Each law is written for every type that has the method. Those types often share a design, and so a fault. So a law's
failures are blamed on one aspect, whichever type shows them.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction, LibraryParameter
from worker.targets.moonbit.generators.library.signatures import Signatures
from worker.targets.moonbit.ir.render.types import spelled
from worker.targets.moonbit.ir.types import BOOL, INT, UINT, Type, is_function, of
from worker.targets.moonbit.semantics.models.shapes import bare, family, is_mutable

_HOLE = re.compile(r"\{\{(\d)\}\}")

# A hash table's seed may differ from run to run. So a law on tables tries enough keys to fail with any seed.
_MEMOISED = (
    "{ let m : TYPE = Default::default(); fn f(n : Int) -> Int { if n > 0 { STEP } else { 0 } }; "
    "ignore(f(99)); m.length() == 99 && m.keys().filter(k => m.contains(k)).count() == 99 }"
)
_MEMO_STEPS = {
    "get_or_init": "m.get_or_init({0} + n, () => f(n - 1))",
    "update": "m.update({0} + n, _ => Some(f(n - 1))); n",
}
_ASKED_ONCE = (
    "(0).until(400).all(n => { let c = OWNER::from_iter(n.until(n + n % 14)ENTRIES); let mut calls = 0; "
    "ignore(c.METHOD(ITEM => { calls += 1; (x % 2 == 0) == {0} })); calls <= n % 14 })"
)
_FILTERS = ("retain", "filter", "extract_if")
_HINTED = (
    "{ let r = (0).until({0}); let it = Iter::new(() => r.next(), size_hint={0}); "
    "it.CALL.take(2).to_array() == (0).until({0}).CALL.take(2).to_array() }"
)
_ADAPTERS = {"concat": "[1].iter()", "intersperse": "1", "drop": "1", "zip": "[1].iter()", "map": "x => x"}
_HOLDERS = {
    "Option": "Some(ITEM)",
    "Array": "[ITEM]",
    "@cmp.Reverse": "@cmp.Reverse(ITEM)",
    "@list.List": "@list.singleton(ITEM)",
    "@deque.Deque": "@deque.from_array([ITEM])",
}
# The heavier choice comes up at least every other time, so 99 samples have it.
_HEAVIER_IS_CHOSEN = (
    "{0} > {1} || {1} == 0 || "
    "@quickcheck.frequency([({0}, @quickcheck.pure(0)), ({1}, @quickcheck.pure(1))]).samples(count=99).contains(1)"
)


def scenarios(signatures: Signatures) -> Iterator[LibraryFunction]:
    """Yield the laws for the methods that this library has."""
    for function in signatures.functions.values():
        if function.parameters and function.parameters[0].type.name == function.owner:
            yield from _of_collection(function, signatures)
            yield from _of_iterator(function, signatures)
    yield from _of_orders(signatures)
    if "@quickcheck.frequency" in signatures.functions:
        yield _law("@quickcheck.frequency", "@quickcheck.frequency (weights)", [UINT, UINT], _HEAVIER_IS_CHOSEN)


def _of_collection(method: LibraryFunction, signatures: Signatures) -> Iterator[LibraryFunction]:
    owner, name, kind = method.owner, method.bare_name, family(method.owner)
    if not kind or bare(owner) == "Iter" or f"{owner}::from_iter" not in signatures.functions:
        return
    entries = ".map(k => (k, k))" if kind == "map" else ""
    if kind == "map" and name in _MEMO_STEPS and is_mutable(Type(owner)):
        code = _filled(_MEMOISED, TYPE=spelled(of(owner, INT, INT)), STEP=_MEMO_STEPS[name])
        law = _law(f"{method.name}_memo", "maps (a callback that adds keys)", [INT], code)
        yield replace(law, breach="a callback that changes the map")
    if name in _FILTERS and is_function(test := method.parameters[-1].type):
        item = "x" if len(test.parameters) == 1 else "(x, _)"
        code = _filled(_ASKED_ONCE, OWNER=owner, ENTRIES=entries, METHOD=name, ITEM=item)
        yield _law(f"{method.name}_once", f"{name} (one call for each element)", [BOOL], code)


def _of_iterator(method: LibraryFunction, signatures: Signatures) -> Iterator[LibraryFunction]:
    name = method.bare_name
    if name == "until":
        code = "({0}).until({0}, inclusive=true).take(2).count() < 2"
        yield _law(f"{method.name}_itself", "until (a range of one number)", [method.parameters[0].type], code)
    if method.owner == "Iter" and name in _ADAPTERS and "Iter::size_hint" in signatures.functions:
        code = _filled(_HINTED, CALL=f"{name}({_ADAPTERS[name]})")
        yield _law(f"{method.name}_hint", "Iter (size hints)", [INT], code)


def _of_orders(signatures: Signatures) -> Iterator[LibraryFunction]:
    """Yield laws that compare values of `Extreme`, whose `compare` gives the smallest or the largest Int."""
    comparable = {type_.name for trait, type_ in signatures.implementations if trait == "Compare"}
    for owner in sorted(comparable & _HOLDERS.keys()):
        left, right = (_filled(_HOLDERS[owner], ITEM=f"Extreme::Extreme({{{at}}})") for at in (0, 1))
        code = f"({left} < {right}) == ({{0}} {'>' if bare(owner) == 'Reverse' else '<'} {{1}})"
        yield _law(f"{owner}::extreme_order", f"{owner}::compare (extreme results)", [INT, INT], code)


def _filled(code: str, **words: str) -> str:
    return re.sub("|".join(words), lambda found: words[found[0]], code)


def _law(stem: str, aspect: str, types: list[Type], code: str) -> LibraryFunction:
    """Return a function that must give `true`. In its code, `{0}` stands for the first argument."""
    template = _HOLE.sub(r"{\1}", code.replace("{", "{{").replace("}", "}}"))
    parameters = tuple(LibraryParameter("other", each) for each in types)
    return LibraryFunction(f"{stem}_law", parameters, BOOL, template=template, model_name=f"{stem}_law", aspect=aspect)
