"""Whether a toolchain works with the farm: on each configuration, and with all that the generator writes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from broker.messages import MoonBitWork
from broker.programs import one_file
from broker.records import Notice, Result
from broker.settings import Generation, Plan
from worker.context import Context
from worker.differential.execute import Runner
from worker.differential.judge import last_step
from worker.differential.survey import survey
from worker.differential.symptoms import finding_of
from worker.sources import source_named
from worker.toolchains.protocol import Strictness

_SAMPLES = 3
_TESTS = 'test "right" {\n  assert_eq(1, 1)\n}\n\ntest "wrong" {\n  assert_eq(1, 2)\n}\n'
_CHECKS: dict[str, tuple[str, Callable[[Result], bool]]] = {
    "prints": ('fn main {\n  println("hé")\n}\n', lambda result: (result.status, result.stdout) == ("valid", "hé\n")),
    "rejects": ("fn main {\n  println(absent)\n}\n", lambda result: result.status == "rejected"),
    "traps": ("fn main {\n  panic()\n}\n", lambda result: result.status == "runtime-crash"),
    "tests": (_TESTS, lambda result: [test.outcome for test in result.tests] == ["passed", "failed"]),
}


@dataclass(frozen=True)
class Checked:
    configuration: str
    check: str
    problem: str | None


@dataclass(frozen=True)
class SelfTest:
    toolchain: str
    versions: dict[str, str | None]
    checks: tuple[Checked, ...]
    dialect: tuple[str, ...]
    notices: tuple[Notice, ...]
    samples: dict[int, str]
    """By seed: `consistent`, the kind of bug that it shows, or `incomplete`."""


def self_test(name: str, context: Context) -> SelfTest:
    toolchain = context.toolchain(name)
    plan = Plan(toolchain=name, configurations=toolchain.configurations, build_timeout_ms=120_000, run_timeout_ms=5_000)
    checks = tuple(_checks(Runner(context, toolchain, plan)))
    working = tuple(each.configuration for each in checks if each.check == "prints" and not each.problem)
    if not working:
        return SelfTest(name, toolchain.versions(), checks, (), (), {})
    plan = Plan(toolchain=name, configurations=working, build_timeout_ms=120_000)
    surveyed = survey(MoonBitWork(generation=Generation(generator="swarm"), plan=plan), context)
    assert isinstance(surveyed.work, MoonBitWork)
    generation, samples = surveyed.work.generation, dict[int, str]()
    for seed in range(_SAMPLES):
        programs = source_named(generation.generator).make(seed, generation).programs
        results = Runner(context, toolchain, plan).run_all(programs, Strictness.VERDICT)
        is_whole = all(result.status == "valid" for result in results)
        samples[seed] = finding_of(results, programs[0]) or ("consistent" if is_whole else "incomplete")
    return SelfTest(name, toolchain.versions(), checks, generation.dialect, surveyed.notices, samples)


def _checks(runner: Runner) -> Iterator[Checked]:
    for configuration in runner.plan.configurations:
        for check, (source, is_right) in _CHECKS.items():
            result = runner.run_one(one_file(source), configuration, Strictness.VERDICT)
            step = last_step(result)
            said = result.diagnosis.message if result.diagnosis else (step.stderr or step.stdout).strip()[:300]
            yield Checked(configuration, check, None if is_right(result) else f"{result.status}: {said}")
