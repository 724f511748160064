"""A mutant is one text. A line such as `// lib/main.mbt` in it starts another package, as in a program's listing."""

import re
from functools import lru_cache
from posixpath import dirname, join

from msgspec.structs import replace

from broker.model.programs import MAIN_FILE, Package, Program, one_file
from worker.targets.moonbit.project.manifests import library_imports
from worker.targets.moonbit.reduce.hazards import INTRINSIC, hazards_in
from worker.targets.moonbit.syntax.declarations import Declaration, declarations

LARGEST_MUTANT = 2400
_STRING_AFTER_EQUALS = re.compile(r'=\s*["#/]')
_FILE_HEADING = re.compile(r"^// ((?:\w+/)?\w+\.mbt)\n", re.MULTILINE)


@lru_cache(maxsize=256)
def as_program(text: str) -> Program:
    """Return a mutant as a program. One with foreign code is only checked, since that code could do anything."""
    program = _of_packages(text) if has_packages(text) else one_file(text)
    may_be_foreign = "extern" in text or _STRING_AFTER_EQUALS.search(text)
    is_foreign = may_be_foreign and any(map(_is_foreign, declarations(text)))
    return replace(program, judged_after="check" if is_foreign else "link")


def _is_foreign(declaration: Declaration) -> bool:
    """Return whether it is foreign code. A function's or a method's body that is a string is inline WebAssembly."""
    body = declaration.text[declaration.body_start :]
    has_a_string_body = declaration.kind in ("fn", "impl") and body.startswith(('"', "#|")) and body != '"%async.run"'
    return declaration.is_foreign or has_a_string_body


def has_packages(text: str) -> bool:
    return any("/" in path for path in _FILE_HEADING.findall(text))


def is_fit_to_try(text: str) -> bool:
    """Return whether a mutant is small, and misuses no intrinsic. Foreign code may only be in a lone file."""
    misuses_an_intrinsic = ('"%' in text or "#intrinsic" in text) and INTRINSIC in hazards_in(text)
    hides_foreign_code = has_packages(text) and as_program(text).judged_after == "check"
    return len(text) <= LARGEST_MUTANT and not misuses_an_intrinsic and not hides_foreign_code


def in_each_package(text: str, added: str) -> str:
    """Add declarations to the end of each package."""
    if not has_packages(text):
        return f"{text}\n{added}\n"
    return "".join(f"// {path}\n{own}\n{added}\n" for path, own in _of_packages(text).files.items())


def _of_packages(text: str) -> Program:
    """Return the packages in the order of the text, but `main` last. Each imports those before it."""
    first, *rest = _FILE_HEADING.split(text)
    sources: dict[str, str] = {}
    for path, source in zip(rest[::2], rest[1::2], strict=True):
        sources[dirname(path)] = sources.get(dirname(path), "") + source
    sources[""] = first + sources.pop("", "")
    program = Program(files={join(folder, MAIN_FILE): source for folder, source in sources.items()})
    packages: list[Package] = []
    for folder, source in sources.items():
        imports = library_imports(source) | {each.folder: program.name_of(each) for each in packages}
        packages.append(Package(folder=folder, imports=imports, is_main=not folder, is_entered=not folder))
    return replace(program, packages=tuple(packages))
