"""What a function's code reaches: things that backends need not do alike, and code that could explain a fault.

It goes by names, and so may find too much.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from broker.model.records import sha256
from worker.targets.moonbit.generators.calls.reading import Interface
from worker.targets.moonbit.generators.calls.traits import OPERATORS
from worker.targets.moonbit.generators.interfaces.effects import implemented_method
from worker.targets.moonbit.generators.interfaces.foreign import foreign_body
from worker.targets.moonbit.project.packages import role_of
from worker.targets.moonbit.syntax.declarations import Declaration, declarations
from worker.targets.moonbit.syntax.reach import reached

_CALLED_UNNAMED = ("Eq", "Compare", "Show", "Neg", "Shl", "Shr", *OPERATORS)
_NOT_ALIKE = re.compile(
    r"\.hash\(\)|\bHash::hash\b|\bHasher\b|\bphysical_equal\b|\.size_hint\(\)"
    r"|@math\.(?!PI\b|floor|ceil|round|trunc|scalbn)|@(double|float)\.pow|(Double|Float)::pow"
)
_HASH_ORDER = re.compile(r"@\w*hash(map|set)\b|\bHash(Map|Set)\b")
_LOOP = re.compile(r"\bfor\b.*\bin\b|\.(iter2?|eachi?|keys|values|to_array|fold|to_json)\(")
_FLOAT_BITS = re.compile(r"reinterpret_as_u?int|write_(double|float)|to_[bl]e_bytes")
_ADMITS_OVERFLOW = re.compile(
    r"(n't|not|never) check\w* (for )?overflow|overflow is(n't| not) checked"
    r"|(may|can) overflow|wraps? (around )?on overflow",
    re.IGNORECASE,
)
_UNCHECKED = re.compile(r"unsafe_(?!to_char)\w+|\w+_unchecked|unchecked_\w+|UninitializedArray")
_KEPT_COMPARISON = re.compile(r"^(?!\s*//).*\bcompare\((?!.*(?:[<>]|[<>=!]=) 0\b)", re.MULTILINE)
_FOR_ONE_BACKEND = re.compile(r"_(js|nonjs|wasm|native|wide|default)(_\w+)?\.mbt$")
_PUBLIC_FUNCTION = r"^pub (?:extern \S+ )?fn(?:\[[^\]]*\])? (?:(\w+)::)?(\w+)\("
_CONDITIONAL = rf"^#cfg\(.*\n(?:#.*\n)*{_PUBLIC_FUNCTION}"
# Nearly every function uses these, so that they are written for each backend says nothing.
_EVERYDAY = ("Array", "FixedArray", "ArrayView", "StringBuilder", "UninitializedArray", "Hasher", "Int")


class Reach:
    def __init__(self, interface: Interface) -> None:
        self._interface = interface
        self._entries = [each for entries in interface.packages.entries.values() for each in entries]
        self._places = {entry: at for at, entry in enumerate(self._entries)}
        self._own_names = {each.declaration.name for each in self._entries}
        self._reached = cache(self._find_reached)
        self.is_alike = cache(self._is_alike)
        self.shows_float_bits = cache(self._shows_float_bits)

    def _is_alike(self, function: str) -> bool:
        """Return whether every backend must give the same result: it shows no hash, capacity or last digit."""
        if not self._not_alike and not self._in_hash_order:
            return True
        found = self._reached(function, with_operators=True)
        loops = any(_LOOP.search(self._entries[at].declaration.text) for at in found)
        return found.isdisjoint(self._not_alike) and not (loops and found & self._in_hash_order)

    def _shows_float_bits(self, function: str) -> bool:
        found = self._reached(function, with_operators=True)
        return any(_FLOAT_BITS.search(self._entries[at].declaration.text) for at in found)

    @cached_property
    def admits_overflow(self) -> bool:
        """Whether the package's documentation says that its arithmetic may overflow."""
        own = self._interface.packages.entries[self._interface.package]
        return any(_ADMITS_OVERFLOW.search(entry.documentation) for entry in own)

    def target_code(self, functions: Iterable[str], *, with_operators: bool = False) -> tuple[str, ...]:
        """Name the declarations for single targets that the functions reach."""
        found = self._declarations(functions, with_operators)
        return tuple(sorted({_label(each) for each in found if each.is_conditional or each in self._in_target_files}))

    def unchecked(self, functions: Iterable[str], *, with_operators: bool = False) -> tuple[str, ...]:
        """Describe each use of an operation that checks nothing, among all that the functions reach."""
        found = set(self._declarations(functions, with_operators))
        uses = {
            f"`{name}` in `{_label(each)}`"
            for each in found
            for name in each.mentions
            if _UNCHECKED.fullmatch(name) and name not in self._own_names
        }
        functions_found = (
            each for each in self._entries if each.declaration in found and each.declaration.kind == "fn"
        )
        casts = (each for each in functions_found if '"%' in each.declaration.text and foreign_body(each))
        return tuple(sorted(uses | {f"the intrinsic `{_label(each.declaration)}`" for each in casts}))

    def suspect_code(self, function: str) -> str:
        """Return a short name for all the target-specific and unchecked code that it reaches, if there is any."""
        places = (*self.target_code([function]), *self.unchecked([function]))
        return short_code((self._interface.package, places)) if places else ""

    def library_functions(self, functions: Iterable[str], library: Path) -> tuple[str, ...]:
        """Name the functions that they may call, and that the standard library writes once for each backend."""
        mentioned = {name for each in self._declarations(functions, with_operators=True) for name in each.mentions}
        used = (each for each in _written_for_each_backend(library) if mentioned.issuperset(each))
        return tuple(sorted(f"{owner}{'.' if owner.startswith('@') else '::'}{name}" for owner, name in used))

    def kept_comparisons(self, functions: Iterable[str], library: Path) -> tuple[str, ...]:
        """Name the code that keeps a result of `compare`, for a type that each backend compares in its own way."""
        found = set(self._declarations(functions, with_operators=True))
        if all(each.mentions.isdisjoint(_compared_by_each_backend(library)) for each in found):
            return ()
        # An order of the module's own may pass the result on, since it too promises only a sign.
        keeping = (each for each in found if "Compare" not in each.owners and _KEPT_COMPARISON.search(each.text))
        return tuple(sorted(set(map(_label, keeping))))

    def _declarations(self, functions: Iterable[str], with_operators: bool) -> Iterator[Declaration]:
        places = {at for name in functions for at in self._reached(name, with_operators=with_operators)}
        return (self._entries[at].declaration for at in places)

    def _find_reached(self, function: str, *, with_operators: bool) -> set[int]:
        """Return the places of all that it reaches. An operator or an interpolation calls a method unnamed."""
        roots = [self._places[entry] for entry in self._interface.sources[function]]
        return reached(self._by_operator if with_operators else self._by_name, roots)

    @cached_property
    def _by_name(self) -> list[Declaration]:
        """The declarations, with each implementation under its method's name."""
        return [
            replace(each.declaration, name=next(iter(implemented_method(each)), "impl"), kind="fn")
            if each.declaration.name is None
            else each.declaration
            for each in self._entries
        ]

    @cached_property
    def _by_operator(self) -> list[Declaration]:
        return [
            entry.declaration if entry.declaration.kind == "impl" and named.owners[0] in _CALLED_UNNAMED else named
            for entry, named in zip(self._entries, self._by_name, strict=True)
        ]

    @cached_property
    def _not_alike(self) -> set[int]:
        def shows_a_difference(each: Declaration) -> bool:
            shows_capacity = ".capacity()" in each.text and (
                each.name == "capacity" or "capacity" not in self._own_names
            )
            calls_hash = re.search(r"(?<![\w.:])hash\(", each.text) and "hash" not in self._own_names
            raises_a_float = ".pow(" in each.text and not {"Double", "Float", "to_double"}.isdisjoint(each.mentions)
            return bool(_NOT_ALIKE.search(each.text) or shows_capacity or calls_hash or raises_a_float)

        return {at for at, each in enumerate(self._entries) if shows_a_difference(each.declaration)}

    @cached_property
    def _in_hash_order(self) -> set[int]:
        return {at for at, each in enumerate(self._entries) if _HASH_ORDER.search(each.declaration.text)}

    @cached_property
    def _in_target_files(self) -> set[Declaration]:
        subject = self._interface.subject
        files = (
            pair
            for package in subject.packages
            for pair in subject.files_of(package).items()
            if pair[0] in package.only_in
        )
        return {each for name, text in files if role_of(name) == "source" for each in declarations(text)}


def short_code(places: object) -> str:
    return f"code {sha256(repr(places))[:10]}"


def _label(declaration: Declaration) -> str:
    if declaration.kind == "impl":
        return f"impl {' for '.join(declaration.owners)}"
    return "::".join((*declaration.owners, str(declaration.name)))


@cache
def _written_for_each_backend(library: Path) -> frozenset[tuple[str, str]]:
    """Return the type or package, and the name, of each public function that the library has several bodies for."""
    found = set()
    for path in library.rglob("*.mbt"):
        if role_of(path.name) == "source" and not {"_build", "internal"} & set(path.relative_to(library).parts):
            pattern = _PUBLIC_FUNCTION if _FOR_ONE_BACKEND.search(path.name) else _CONDITIONAL
            named = re.findall(pattern, path.read_text(encoding="utf-8", errors="replace"), re.MULTILINE)
            found |= {(owner or f"@{path.parent.name}", name) for owner, name in named if owner not in _EVERYDAY}
    return frozenset(found)


@cache
def _compared_by_each_backend(library: Path) -> frozenset[str]:
    """Return the types whose `Compare` the library writes once for each backend."""
    files = (path for path in library.rglob("*.mbt") if _FOR_ONE_BACKEND.search(path.name))
    texts = (path.read_text(encoding="utf-8", errors="replace") for path in files)
    types = {name for text in texts for name in re.findall(r"^pub impl Compare for (\w+)", text, re.MULTILINE)}
    return frozenset(types.difference(_EVERYDAY))
