"""A subject is one package of a person's module, with all that it imports. Only that package is entered."""

from msgspec.structs import replace

from broker.model.programs import Package, Program
from worker.targets.moonbit.project.packages import imported_by, role_of


def subject_for(module: Program, name: str, *, with_tests: bool) -> Program:
    """Cut the package of that full name out of the module."""
    every = {module.name_of(package): package for package in module.packages}
    taken = {name: every[name] if with_tests else _without_tests(every[name])}
    pending = imported_by(taken[name])
    while pending:
        if (other := pending.pop()) in every and other not in taken:
            taken[other] = replace(_without_tests(every[other]), is_entered=False)
            pending += imported_by(taken[other])
    folders = {package.folder for package in taken.values()}
    tested = taken[name].folder if with_tests else None
    files = {
        path: text
        for path, text in module.files.items()
        if (folder := path.rpartition("/")[0]) in folders and (folder == tested or _is_source(path))
    }
    return replace(module, files=files, packages=tuple(taken[each] for each in every if each in taken))


def package_under_test(subject: Program) -> Package:
    return next(package for package in subject.packages if package.is_entered)


def _is_source(path: str) -> bool:
    return role_of(path) == "source" and not path.endswith(".md")


def _without_tests(package: Package) -> Package:
    of_source = tuple(each for each in package.conditional_imports if each.kind == "imports")
    return replace(package, test_imports={}, wbtest_imports={}, conditional_imports=of_source)
