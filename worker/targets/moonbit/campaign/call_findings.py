"""Describe a finding in a person's module: by its `test` block, and not by the module's source."""

from dataclasses import replace

from broker.model.programs import Program
from broker.model.records import Result
from worker.planning.recording import Behaviour, Description
from worker.targets.moonbit.generators.subjects import package_under_test
from worker.targets.moonbit.identity.ownership import ownership_of
from worker.targets.moonbit.project.portability import differs_by_mode
from worker.targets.moonbit.running.views import views_of

_LONGEST_MESSAGE = 300


def as_test_block(general: Description, program: Program, source: str, results: tuple[Result, ...]) -> Description:
    """Return the description of the test that has this source. Any other failure keeps the general one."""
    test = next((each for each in program.call_tests if program.files[each.file] == source), None)
    views = next(
        (own for name, own in views_of(results).items() if test and program.call_test_named(name) == test), None
    )
    if test is None or views is None:
        return general
    alike: dict[str | None, list[str]] = {}
    for each in views:
        alike.setdefault(_trouble(each), []).append(each.configuration)
    failing = tuple(each.configuration for each in views if each.status != "valid")
    package = package_under_test(program)
    ownership = ownership_of(test, views, has_files_for_one_mode=differs_by_mode(program))
    imports = [f'"{name}"' for alias, name in package.test_imports.items() if f"@{alias}." in source]
    target, _, mode = (failing or general.failing)[0].rpartition("-")
    return replace(
        general,
        source=source,
        behaviours=tuple(
            Behaviour(
                tuple(where),
                "",
                trouble,
                unrun=None if trouble else "passes",
                tally=None if trouble else "tests: 1 passed",
            )
            for trouble, where in alike.items()
        ),
        notes=(
            f"It is {ownership.words}. {ownership.why}",
            *([f"The package's tests must import {' and '.join(imports)}."] if imports else []),
            f"To see it, paste the test into a _test.mbt file of {program.name_of(package)}, and run:",
        ),
        recipe=(f"moon test --target {target.partition('+')[0]} --{mode}",),
        reduction_note="shrunk as it was found",
        addressee=None,
        failing=failing,
        ownership=ownership,
        test_file=test.file if len(program.call_tests) > 1 else None,
    )


def _trouble(view: Result) -> str | None:
    if view.status == "valid":
        return None
    if view.status == "runtime-crash" and view.diagnosis:
        return f"the test traps: {view.diagnosis.message[:_LONGEST_MESSAGE]}"
    return "the test fails" if view.status == "failing-tests" else view.status
