"""Move a function, and all that it uses, to a package of its own."""

import re

from broker.model.programs import MAIN_FILE, Package, Program, one_file
from worker.targets.moonbit.generators.rewrite.marks import MOVE_MARK
from worker.targets.moonbit.project.manifests import library_imports
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS, Declaration, declarations
from worker.targets.moonbit.syntax.reach import reached

FOLDER = "moved"

_VISIBILITY = re.compile(r"\b(?:pub(?:\(\w+\))?|priv) ")
_WIDEST = {"struct": "pub(all) ", "enum": "pub(all) ", "suberror": "pub(all) ", "trait": "pub(open) "}
_IMPORTED_AS = {"trait": "trait "} | dict.fromkeys(("struct", "enum", "suberror", "type", "extenum"), "type ")


def as_program(text: str) -> Program:
    """Return a text as a program: of two packages if a function is marked to move and safely can, or else of one."""
    plain = text.replace(f"{MOVE_MARK}\n", "").replace(MOVE_MARK, "")
    every = declarations(text) if plain != text else ()
    chosen = _with_their_methods(every, [at for at, each in enumerate(every) if MOVE_MARK in each.attributes])
    moved = [each for at, each in enumerate(every) if at in chosen]
    if not moved or not _can_move(moved, every):
        return one_file(plain)
    names = [_IMPORTED_AS.get(each.kind, "") + each.name for each in moved if each.name and not each.owners]
    staying = "".join(f"{each.text}\n" for at, each in enumerate(every) if at not in chosen)
    away = "".join(f"{_public(each)}\n" for each in moved).replace(f"{MOVE_MARK}\n", "")
    files = {f"{FOLDER}/{FOLDER}.mbt": away, MAIN_FILE: f"using @{FOLDER} {{{', '.join(names)}}}\n{staying}"}
    main = Package(is_main=True, imports=library_imports(staying) | {FOLDER: f"{one_file('').module}/{FOLDER}"})
    return Program(
        files=files, packages=(Package(folder=FOLDER, is_entered=False, imports=library_imports(away)), main)
    )


def _with_their_methods(every: tuple[Declaration, ...], roots: list[int]) -> set[int]:
    """Return what the roots use. A type's methods must be in its package, so they go with it."""
    chosen: set[int] = set()
    while not chosen.issuperset(roots):
        chosen = reached(every, roots)
        types = {every[at].name for at in chosen if every[at].kind in TYPE_KINDS}
        roots = [*chosen, *(at for at, each in enumerate(every) if types.intersection(each.owners))]
    return chosen


def _can_move(moved: list[Declaration], every: tuple[Declaration, ...]) -> bool:
    """Return whether the move keeps the order of effects. The other package's globals would get their values first."""
    acting = {name for each in every if each.kind == "fn" for name in each.names} | {"println"}
    acting |= {owner for each in every if each.kind == "impl" for owner in each.owners}
    has_effects = any(each.name == "init" or (each.kind == "let" and each.mentions & acting) for each in moved)
    return not has_effects and not any(each.is_main or each.kind in ("test", "using") for each in moved)


def _public(declaration: Declaration) -> str:
    above, code = declaration.text[: declaration.keyword_start], declaration.text[declaration.keyword_start :]
    attributes, line_end, modifiers = _VISIBILITY.sub("", above).rpartition("\n")
    return f"{attributes}{line_end}{_WIDEST.get(declaration.kind, 'pub ')}{modifiers}{code}"
