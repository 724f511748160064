"""Read a file that is in no project: a `.mbt` file, a `.mbtx` script or a `.mbt.md` document."""

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.programs import MAIN_FILE, Package, Program, one_file
from broker.text_files import read_text
from worker.targets.moonbit.project.doc_tests import MARKDOWN, with_doc_tests_apart
from worker.targets.moonbit.project.manifests import library_imports
from worker.targets.moonbit.project.notation import read_notation, split_script
from worker.targets.moonbit.project.packages import is_in_library
from worker.targets.moonbit.project.reading import package_of, supported_targets
from worker.targets.moonbit.syntax.documentation import front_matter

# These are the three things that a document's front matter can say. It is YAML.
_IMPORT = re.compile(r"""^ *- +(?:path: *)?["']?([\w./@-]+/[\w./@-]+)["']? *(?:\s*alias: *["']?(\w+))?""", re.MULTILINE)
_DEPENDENCY = re.compile(r"""^ +["']?([\w.-]+/[\w./-]+)["']?:""", re.MULTILINE)
_BACKEND = re.compile(r"""^ +backend:\s*["']?([\w-]+)""", re.MULTILINE)


def read_lone_file(path: Path) -> Program:
    text = read_text(path)
    if path.suffix == ".mbtx":
        return _read_script(path, text)
    if path.name.endswith(MARKDOWN):
        return _read_document(path, text)
    files = with_doc_tests_apart(MAIN_FILE, text)
    if len(files) == 1:
        return one_file(text)
    imports = library_imports("".join(files.values()))
    return Program(files=files, packages=(Package(is_main=True, imports=imports),))


def _read_script(path: Path, text: str) -> Program:
    imports, code = split_script(text)
    try:
        package = replace(package_of("", read_notation(imports), ()), is_main=True)
    except ValueError as error:
        raise FarmError(f"cannot read the imports of {path}: {error}", "mend them, as `moon run` would ask") from None
    _refuse_dependencies(path, "script", package.imports.values())
    return Program(files={MAIN_FILE: code}, packages=(package,))


def _read_document(path: Path, text: str) -> Program:
    if not (files := with_doc_tests_apart(path.name, text)):
        raise FarmError(f"{path} has no code to run", "start each block of tests with ```mbt check")
    settings = front_matter(text)
    named = {alias or name.rpartition("/")[2]: name for name, alias in _IMPORT.findall(settings)}
    _refuse_dependencies(path, "document", [*named.values(), *_DEPENDENCY.findall(settings)])
    backend = _BACKEND.search(settings)
    imports = library_imports("".join(files.values())) | named
    return Program(files=files, packages=(Package(imports=imports, targets=supported_targets(backend and backend[1])),))


def _refuse_dependencies(path: Path, kind: str, imported: Iterable[str]) -> None:
    if missing := next((name for name in imported if not is_in_library(name)), None):
        raise FarmError(
            f"{path} imports {missing}, and the farm fetches no dependencies",
            f"put the {kind} in a module whose .mooncakes folder has it, and name that module's folder",
        )
