"""A subject is one package of a person's module, with all that it imports. Only that package is entered."""

from msgspec.structs import replace

from broker.model.programs import Package, Program
from worker.targets.moonbit.project.modules import module_of
from worker.targets.moonbit.project.pieces import with_only, without_test_files


def subject_for(module: Program, name: str, *, with_tests: bool) -> Program:
    """Cut the package of that full name out of the module."""
    subject = with_only(module, [name]) if with_tests else without_test_files(with_only(module, [name]))
    used = {module_of(subject, package) for package in subject.packages}
    return replace(subject, modules=tuple(each for each in subject.modules if each in used), unrun={})


def package_under_test(subject: Program) -> Package:
    return next(package for package in subject.packages if package.is_entered)
