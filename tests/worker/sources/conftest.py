from contextlib import closing

import pytest

from broker.messages import MoonBitWork
from broker.settings import Generation, Plan
from worker.context import Context
from worker.differential.execute import runners_for
from worker.differential.lab import RunnerLab
from worker.toolchains import DEFAULT_NPM


@pytest.fixture(scope="package")
def lab():
    """May's real compiler."""
    plan = Plan(toolchain=DEFAULT_NPM, configurations=("wasm-gc-debug", "js-release"), run_timeout_ms=20_000)
    with closing(Context("test")) as context:
        yield RunnerLab(runners_for(MoonBitWork(generation=Generation(), plan=plan), context)[0])
