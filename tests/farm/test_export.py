"""`moon test` in an export must not pass when it has run no finding."""

import pytest

from broker.model.programs import Package, Program
from worker.planning.export import Entry
from worker.targets.moonbit.campaign.export import reminder
from worker.targets.moonbit.toolchains.protocol import Limits, Strictness


def entries(*folders):
    return [Entry(id="a", title="", kind="hang", folder=folder, should_pass=True) for folder in folders]


@pytest.mark.parametrize(("folders", "outcome"), [(["apart/a"], "failed"), (["apart/a", "finding_b"], "passed")])
def test_a_test_tells_of_the_findings_that_are_apart(npm, folders, outcome):
    program = Program(files=reminder(entries(*folders)), packages=(Package(folder="not_run"),))
    (test,) = npm.execute(program, "js-debug", Limits(120_000, 20_000), Strictness.SEARCH).tests
    assert (test.outcome, "farm replay" in test.message + test.stdout) == (outcome, True)


def test_with_none_apart_there_is_no_such_test():
    assert reminder(entries("finding_a", "pairs/b")) == {}
