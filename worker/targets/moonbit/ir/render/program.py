"""How a whole program is written: as one file, or as `main` and the packages that it uses."""

from collections.abc import Iterator, Sequence

from broker.model.programs import MAIN_FILE, Package, Program, one_file
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.definitions import Definitions, name_of
from worker.targets.moonbit.ir.render.declarations import code, extension, type_definition
from worker.targets.moonbit.ir.render.dialect import Dialect
from worker.targets.moonbit.ir.render.expressions import Renderer
from worker.targets.moonbit.ir.render.packages import PACKAGES, split
from worker.targets.moonbit.ir.render.runtime import DECLARES_RUN_ASYNC, PAUSE, RUN_ASYNC, RUN_TASK, scheduler
from worker.targets.moonbit.ir.traversal import mentions
from worker.targets.moonbit.project.manifests import library_imports

_MODULE = one_file("").module


def render(program: ast.ProgramTree, dialect: Dialect = ()) -> str:
    return as_program(program, dialect).listing


def as_program(program: ast.ProgramTree, dialect: Dialect = ()) -> Program:
    packages = split(program.definitions)
    used = _used_by_each(packages, program.main)
    texts = _texts(packages, program.main, used, dialect)
    has_scheduler = any(f"{name}(" in text for text in texts for name in (PAUSE, RUN_TASK))
    if has_scheduler:
        texts[-1] = scheduler(is_public=len(texts) > 1) + texts[-1]
    texts = [DECLARES_RUN_ASYNC * (f"{RUN_ASYNC}(" in text) + text for text in texts]
    if len(texts) == 1:
        return one_file(texts[0])

    files, manifests = {}, []
    for number in reversed(range(len(texts))):
        folder, text = PACKAGES[number], texts[number]
        further = [each for own in packages[number + 1 :] for each in own]
        if further:
            names = [*_imported(further, used[number]), *(PAUSE, RUN_TASK) * has_scheduler]
            text = f"{'pub ' * bool(number)}using @{PACKAGES[number + 1]} {{{', '.join(names)}}}\n{text}"
        files[f"{folder}/{folder}.mbt" if number else MAIN_FILE] = text
        imports = {
            alias: f"{_MODULE}/{alias}" if alias in PACKAGES else path for alias, path in library_imports(text).items()
        }
        manifests.append(Package(folder=folder, is_main=not number, imports=imports))
    return Program(files=files, packages=tuple(manifests))


def _used_by_each(packages: Sequence[Sequence[ast.Definition]], main: ast.Expression) -> list[set[str]]:
    """Return for each package the names that it, or one nearer to `main`, uses. The last one imports none."""
    used: list[set[str]] = []
    for number, own in enumerate(packages[:-1]):
        added = [variant for _, variants in _extensions(packages, number) for variant in variants]
        used.append({name for node in (*own, *added) for name in mentions(node)})
        used[-1] |= used[-2] if number else set(mentions(main))
    return used


def _extensions(
    packages: Sequence[Sequence[ast.Definition]], package: int
) -> Iterator[tuple[ast.TypeDefinition, list[ast.Variant]]]:
    """Yield each extensible enum to which this package adds variants, and those variants."""
    for each in (each for own in packages[package:] for each in own):
        if isinstance(each, ast.TypeDefinition) and each.form == "extenum":
            added = [variant for variant in each.variants if variant.is_extension and variant.package == package]
            yield from [(each, added)] if added else []


def _texts(
    packages: Sequence[Sequence[ast.Definition]], main: ast.Expression, used: Sequence[set[str]], dialect: Dialect
) -> list[str]:
    """Write each package's own declarations. All the code comes first, since it says which fields are `mut`."""
    everything, assigned_fields = [each for own in packages for each in own], set[tuple[str, int]]()
    lines: list[list[str]] = []
    for number, own in enumerate(packages):
        renderer = Renderer(Definitions(everything, number), dialect)
        lines.append(
            [
                code(each, renderer, dialect, is_public=number > 0 and _is_public(each, used[number - 1]))
                for each in own
                if not isinstance(each, ast.TypeDefinition)
            ]
        )
        lines[-1] += [] if number else [f"fn main {renderer.block(main)}"]
        assigned_fields |= renderer.assigned_fields
    for number, own in enumerate(packages):
        types = (each for each in own if isinstance(each, ast.TypeDefinition))
        lines[number][:0] = [
            *(type_definition(each, assigned_fields, dialect) for each in types),
            *(extension(each, added) for each, added in _extensions(packages, number)),
        ]
    return ["".join(f"{line}\n" for line in own) for own in lines]


def _is_public(definition: ast.Definition, used: set[str]) -> bool:
    """Return whether it needs `pub`. A function or a global that only its own package uses stays private."""
    return not isinstance(definition, ast.Function | ast.Global) or definition.name in used


def _imported(library: Sequence[ast.Definition], used: set[str]) -> Iterator[str]:
    for each in library:
        if (
            isinstance(each, ast.Named)
            and name_of(each) in used
            and not (isinstance(each, ast.Function) and each.owner)
        ):
            yield (
                "type " * isinstance(each, ast.TypeDefinition) + "trait " * isinstance(each, ast.Trait) + name_of(each)
            )
