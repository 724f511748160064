"""Cut a few tests of a person's package, with the code that they reach, out of it as one program.

The program stands alone. It has no foreign function, and uses only packages that reach nothing outside it.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from broker.model.programs import MAIN_FILE, Package, Program
from worker.dice import Dice
from worker.targets.moonbit.generators.rewrite.excerpts import excerpt, is_runnable, usable
from worker.targets.moonbit.generators.rewrite.respelling import respelled
from worker.targets.moonbit.generators.subjects import package_under_test
from worker.targets.moonbit.project.packages import for_target, role_of
from worker.targets.moonbit.reduce.merging import joined
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS, Declaration, declarations
from worker.targets.moonbit.syntax.tokens import may_mention

# A small excerpt is quick to build and to reduce, but many tests reach most of their package.
_SIZES = (2_500, 10_000, 40_000, 100_000)
_BLACK_BOX = ".tests"
# Where a module has code for each target, this one's is the likeliest to be plain MoonBit.
_TARGET, _CONFIGURATION = "wasm-gc", "wasm-gc-debug"
_BOUND_TO_A_STRING = re.compile(r'=\s*"[^{}]*"$')


def excerpts_of(subject: Program, dice: Dice) -> Iterator[str | None]:
    """Yield a program for each draw, or None if a draw gives none. The compiler may refuse parts of one."""
    every = _usable_in(msgspec.json.encode(subject))
    entries = list(filter(is_runnable, every))
    while entries:
        tries = (excerpt(entries, every, size, dice) for size in _SIZES[dice.below(len(_SIZES) - 1) :])
        yield next(filter(None, tries), None)


@lru_cache(maxsize=64)
def _usable_in(encoded: bytes) -> Sequence[Declaration]:
    """Return the declarations that an excerpt may have, as they must read in one file."""
    subject = for_target(msgspec.json.decode(encoded, type=Program), _TARGET)
    program = _with_black_box_apart(subject)
    text = respelled(joined(program, program.packages, _CONFIGURATION)[0], _TARGET)
    kept = [each for each in usable(text) if not _has_no_moonbit_body(each)]
    names = _standalone_names(declarations(text))
    while lost := names - _standalone_names(kept):
        if len(fewer := [each for each in kept if lost.isdisjoint(each.mentions)]) == len(kept):
            break
        kept = fewer
    return list(map(_excusing_unused_mut, kept))


def _with_black_box_apart(program: Program) -> Program:
    """Give the black-box tests a package of their own, since they have their own names."""
    package = package_under_test(program)
    own, name = program.files_of(package, _CONFIGURATION), program.name_of(package)
    black_box = {posixpath.join(package.folder, file): text for file, text in own.items() if role_of(file) == "test"}
    tests = "\n".join(black_box.values())
    imports = {name.rpartition("/")[2]: name} | package.imports | package.test_imports
    outer = Package(folder=posixpath.join(package.folder, _BLACK_BOX), imports=imports)
    files = {path: text for path, text in program.files.items() if path not in black_box}
    return replace(program, files=files | {f"{outer.folder}/{MAIN_FILE}": tests}, packages=(*program.packages, outer))


def _excusing_unused_mut(declaration: Declaration) -> Declaration:
    """Let a type keep its `mut` fields. The compiler refuses one that the excerpt does not assign to."""
    has_mutable_fields = declaration.kind in TYPE_KINDS and may_mention(declaration.text, "mut")
    return declarations(f'#warnings("-unused_mut")\n{declaration.text}')[0] if has_mutable_fields else declaration


def _has_no_moonbit_body(declaration: Declaration) -> bool:
    is_code = declaration.kind not in ("let", "const")
    return "extern" in declaration.modifiers or (is_code and bool(_BOUND_TO_A_STRING.search(declaration.text)))


def _standalone_names(every: Sequence[Declaration]) -> set[str]:
    """Return the names of types, globals and functions. Only the compiler can tell whose method a name means."""
    return {each.name for each in every if each.name and not each.owners and each.kind != "test"} - {"main", "init"}
