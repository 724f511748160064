"""A program's results in a few words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from broker.model.observations import Tested
from broker.model.programs import Program
from broker.model.records import Result
from broker.model.settings import TARGETS, Configuration
from broker.text import clipped, one_line, plural
from worker.pipeline.excerpts import excerpts
from worker.planning.recording import Behaviour
from worker.targets.moonbit.project.packages import entered
from worker.targets.moonbit.running.endings import placed_complaint
from worker.targets.moonbit.running.judge import last_step
from worker.targets.moonbit.toolchains.outcomes import limit_advice

_MOST_TESTS_SHOWN = 30
_OUTCOMES = {"varies": "varying", "timed-out": "timed out", "unsupported": "not runnable here"}


def behaviour(result: Result, where: Sequence[str], program: Program) -> Behaviour:
    counts = Counter(_OUTCOMES.get(test.outcome, test.outcome) for test in result.tests)
    tally = f"tests: {', '.join(f'{count} {outcome}' for outcome, count in counts.items())}" if counts else None
    return Behaviour(
        tuple(where), result.stdout or "", _trouble(result), result.injected, tally=tally, unrun=_unrun(result, program)
    )


def _unrun(result: Result, program: Program) -> str | None:
    if result.run is None or not result.run.is_nothing:
        return None
    return "passes the type check" if program.judged_after == "check" else "builds"


def grouped(results: Sequence[Result], program: Program) -> tuple[Behaviour, ...]:
    alike: dict[tuple[object, ...], list[Result]] = {}
    # A hang is proved on one configuration only, which comes first.
    for result in results:
        told = result.stdout, result.diagnosis, _unrun(result, program), tuple(test.outcome for test in result.tests)
        status = "hang" if result.status == "timed-out" and ("hang", *told) in alike else result.status
        alike.setdefault((status, *told), []).append(result)
    return tuple(behaviour(group[0], [result.configuration for result in group], program) for group in alike.values())


def _trouble(result: Result) -> str | None:
    """Say in one line what went wrong with the build or with `main`."""
    step = last_step(result)
    if result.status == "valid" or (result.tests and result.status in ("failing-tests", "incomplete-tests")):
        return None
    if result.repeat:
        first, again = excerpts([step.stdout, result.repeat.stdout])
        return f"output varies between runs: {first}, and then {again}"
    if result.diagnosis:
        return f"{result.status}: {placed_complaint(result)}"
    if step.status == "timed-out":
        action = "run" if result.run else "build"
        said = f"{result.status}: the {action} took over {step.timeout_ms} ms"
        return said if result.status == "hang" else f"{said}, {limit_advice(f'{action}_timeout_ms')}"
    if result.run and step.status == "output-limit":
        return f"{result.status}: it prints over {step.output_limit // 1024} KiB, {limit_advice('output_limit_kb')}"
    return (
        step.stdout.strip()
        if result.status == "failing-tests"
        else f"{result.status}: {step.stderr.strip()}".removesuffix(": ")
    )


def test_lines(results: Sequence[Result]) -> Iterator[str]:
    """Describe each test that did not pass alike everywhere, starting with those that differ."""
    by_name: dict[str, dict[Tested, list[str]]] = {}
    for result in results:
        for test in result.tests:
            by_name.setdefault(test.name, {}).setdefault(test, []).append(result.name)
    odd = [(name, seen) for name, seen in by_name.items() if [test.outcome for test in seen] != ["passed"]]
    odd.sort(key=lambda each: (len(each[1]) == 1, all(test.outcome == "skipped" for test in each[1])))
    for name, seen in odd[:_MOST_TESTS_SHOWN]:
        yield f"test {one_line(name)}"
        for (test, where), said in zip(seen.items(), _said_by(list(seen)), strict=True):
            places = "every configuration" if len(where) == len(results) else ", ".join(where)
            outcome = _OUTCOMES.get(test.outcome, test.outcome)
            yield f"  {outcome} on {places}: {one_line(said)}".removesuffix(": ")
    if len(odd) > _MOST_TESTS_SHOWN:
        yield f"and {plural(len(odd) - _MOST_TESTS_SHOWN, 'more test')}, which --json lists"


def _said_by(runs: Sequence[Tested]) -> list[str]:
    """Return the message of each run of one test, or else what it printed where that differs from the others."""
    outputs = [test.stdout for test in runs if not test.message]
    quoted = dict(zip(outputs, excerpts(outputs), strict=True))
    return [clipped(test.message, 500) or (f"it prints {quoted[test.stdout]}" if test.stdout else "") for test in runs]


def omissions(program: Program, results: Sequence[Result]) -> list[str]:
    unsupported = [target for target in TARGETS if not entered(program, f"{target}-debug")]
    planned = {Configuration.named(result.configuration).target for result in results}
    said = [
        *(
            f"{target} was left out, since the program does not support it"
            for target in unsupported
            if target not in planned
        ),
        *(line for result in results for line in result.skipped),
    ]
    return [f"skipped: {one_line(line)}" for line in dict.fromkeys(said)]


def extras(program: Program, results: Sequence[Result]) -> dict[str, object]:
    """Return the fields that `--json` adds for tests, and for what was skipped."""
    tests = [
        {"name": test.name, "configuration": result.name, "outcome": test.outcome, "message": test.message}
        for result in results
        for test in result.tests
    ]
    skipped = [line.removeprefix("skipped: ") for line in omissions(program, results)]
    return {name: value for name, value in (("tests", tests), ("skipped", skipped)) if value}
