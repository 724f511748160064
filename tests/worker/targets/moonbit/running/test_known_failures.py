"""Which failed builds are repeated with the whole library, on the real compiler."""

from broker.model.programs import one_file
from broker.model.settings import Plan
from tests.worker.targets.moonbit.running.altered import CRASHING, context_of
from worker.targets.moonbit.running.known_failures import KnownFailures
from worker.targets.moonbit.running.runner import Runner
from worker.targets.moonbit.toolchains import DEFAULT_NPM
from worker.targets.moonbit.toolchains.protocol import Strictness


def test_a_failure_is_known_only_once_the_whole_library_has_shown_it(npm):
    context = context_of(npm)
    runner = Runner(context, npm, Plan(toolchain=DEFAULT_NPM, configurations=()), context.kept(KnownFailures))
    program = one_file(f"{CRASHING}fn main {{\n}}\n")
    tries = (Strictness.SEARCH, Strictness.VERDICT, Strictness.VERDICT)
    results = [runner.run_one(program, "js-debug", strictness) for strictness in tries]
    assert [result.build.command[-1].partition("=")[2] for result in results] == ["pruned", "decoded", "pruned"]
    assert {result.status for result in results} == {"compiler-crash"}
