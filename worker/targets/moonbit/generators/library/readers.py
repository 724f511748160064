"""Laws that read a collection back in each way that it offers, and hold that against what `iter` gives."""

from collections.abc import Iterator

from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction, LibraryParameter
from worker.targets.moonbit.generators.library.signatures import Signatures
from worker.targets.moonbit.ir.types import BOOL, is_function
from worker.targets.moonbit.semantics.models.shapes import bare, family, is_unordered

_ITEMS = "{0}.iter().to_array()"
_COLLECTED = "{{ let all = []; {0}.METHOD(ITEM => all.push(ITEM)); all == ITEMS }}"
_FOLDED = "{0}.METHOD(init=[], (all, x) => {{ all.push(x); all }})"
_OF_ALL = {"is_empty": "{0}.is_empty() == ({0}.iter().count() == 0)"}
_OF_ORDERED = {"to_array": "{0}.to_array() == ITEMS", "each": _COLLECTED}
_OF_FAMILY = {
    "sequence": {
        "get": "{0}.iter().mapi((i, x) => {0}.get(i) == Some(x)).all(x => x) && {0}.get({0}.iter().count()) is None",
        "at": "{0}.iter().mapi((i, x) => {0}[i] == x).all(x => x)",
        "rev_iter": "{0}.rev_iter().to_array().rev() == ITEMS",
        "iter2": "{0}.iter2().to_array() == {0}.iter().mapi((i, x) => (i, x)).to_array()",
        "contains": "{0}.iter().take(40).all(x => {0}.contains(x))",
        "fold": f"{_FOLDED} == ITEMS",
        "rev_fold": f"{_FOLDED}.rev() == ITEMS",
        "last": "{0}.last() == {0}.iter().last()",
        "back": "{0}.back() == {0}.iter().last()",
        "front": "{0}.front() == {0}.iter().head()",
        "as_views": "{0}.as_views().0.iter().concat({0}.as_views().1.iter()).to_array() == ITEMS",
    },
    "set": {"contains": "{0}.iter().all(x => {0}.contains(x))"},
    "map": {
        "get": "{0}.iter().all(x => {0}.get(x.0) == Some(x.1))",
        "contains": "{0}.iter().all(x => {0}.contains(x.0))",
        "keys": "{0}.keys().iter().count() == {0}.iter().count() && {0}.keys().iter().all(x => {0}.contains(x))",
    },
    "heap": {"peek": "{0}.peek() == {0}.iter().head()"},
}
_POPPED = "{{ let q = {0}.copy(); {0}.iter().all(x => q.pop() == Some(x)) }}"
_POPPED_UNCHANGED = (
    "{{ let mut q = {0}; {0}.iter().all(x => {{ let top = q.peek(); q = q.pop().unwrap(); top == Some(x) }}) }}"
)
_REBUILT = {
    "equal": "{0} == OWNER::from_iter({0}.iter())",
    "hash": "Hash::hash({0}) == Hash::hash(OWNER::from_iter({0}.iter()))",
}
READING_LAWS = tuple(
    f"{name}_law"
    for name in dict.fromkeys(
        (*_OF_ALL, *_OF_ORDERED, *(n for each in _OF_FAMILY.values() for n in each), "pop", *_REBUILT)
    )
)


def reading_laws(signatures: Signatures) -> Iterator[LibraryFunction]:
    for function in signatures.functions.values():
        is_read_once = bare(function.owner) in ("Iter", "Iter2")
        if function.name.endswith("::iter") and family(function.owner) and not is_read_once:
            for method, template in _templates(function, signatures).items():
                item = "(k, v)" if family(function.owner) == "map" else "x"
                words = {"ITEMS": _ITEMS, "ITEM": item, "METHOD": method, "OWNER": function.owner}
                for word, meant in words.items():
                    template = template.replace(word, meant)
                receiver = LibraryParameter("self", function.parameters[0].type)
                name = f"{function.owner}::{method}_law"
                yield LibraryFunction(name, (receiver,), BOOL, wraps=frozenset([method]), template=template)


def _templates(iterator: LibraryFunction, signatures: Signatures) -> dict[str, str]:
    """Return the laws for those of the type's methods that this library has."""
    owner, type_ = iterator.owner, iterator.parameters[0].type
    laws = _OF_ALL | _OF_FAMILY[str(family(owner))] | ({} if is_unordered(type_) else _OF_ORDERED)
    if family(owner) == "heap":
        laws["pop"] = _POPPED_UNCHANGED if "immut" in owner else _POPPED
    offered = {name: law for name, law in laws.items() if _is_plain(signatures.functions.get(f"{owner}::{name}"))}
    traits = {trait for trait, own in signatures.implementations if own.name == owner}
    if f"{owner}::from_iter" in signatures.functions and "Eq" in traits:
        offered |= {name: law for name, law in _REBUILT.items() if name == "equal" or "Hash" in traits}
    return offered


def _is_plain(method: LibraryFunction | None) -> bool:
    """Return whether the method exists, and takes a callback only where its law passes one."""
    if method is None:
        return False
    takes_a_callback = any(is_function(each.type) for each in method.parameters)
    return takes_a_callback == (method.bare_name in ("each", "fold", "rev_fold"))
