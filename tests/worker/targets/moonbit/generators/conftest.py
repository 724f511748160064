import pytest

from tests.releases import FEBRUARY, MAY
from tests.worker.targets.moonbit.generators.probe_sources import runner_of
from worker.targets.moonbit.running.searching import SearchingCompiler


def searching(toolchain):
    return SearchingCompiler(runner_of(toolchain, "wasm-gc-debug", "js-release"))


@pytest.fixture(scope="session")
def compiler(npm):
    """The default release's real compiler."""
    return searching(npm)


@pytest.fixture(scope="session")
def may(toolchain_of):
    return searching(toolchain_of(MAY))


@pytest.fixture(scope="session")
def february(toolchain_of):
    return searching(toolchain_of(FEBRUARY))
