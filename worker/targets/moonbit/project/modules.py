"""Which module holds each of a program's packages, and where a file is in that module."""

from broker.model.programs import Module, Package, Program
from worker.targets.moonbit.project.doc_tests import as_written

DEPENDENCIES = ".mooncakes"


def module_of(program: Program, package: Package) -> Module:
    return _module_around(program, package.folder)


def modules_of(program: Program) -> list[Module]:
    """Return the program's own module, and then the others that have a package in it."""
    used = {module_of(program, package) for package in program.packages}
    own = _module_around(program, "")
    return [own, *sorted(used - {own}, key=lambda each: each.name)]


def with_source_folder(program: Program, path: str) -> str:
    """Return a path of the program as it is on disk, where a module's packages may be in a folder such as `src`."""
    module = _module_around(program, path)
    return _joined(module.folder, module.source, path.removeprefix(module.folder)) if module.source else path


def source_location(module: Module, package: Package, file_name: str) -> str:
    """Return the path that a `SourceLoc` gives for a file. It starts from the folder of the file's own module."""
    return _joined(module.source, package.folder.removeprefix(module.folder), as_written(file_name))


def _joined(*parts: str) -> str:
    return "/".join(part.strip("/") for part in parts if part)


def _module_around(program: Program, path: str) -> Module:
    around = (each for each in program.modules if each.folder and f"{path}/".startswith(f"{each.folder}/"))
    if innermost := max(around, key=lambda each: len(each.folder), default=None):
        return innermost
    if path.startswith(f"{DEPENDENCIES}/"):
        name = "/".join(path.split("/")[1:3])
        return Module(name, f"{DEPENDENCIES}/{name}")
    return next((each for each in program.modules if not each.folder), Module(program.module))
