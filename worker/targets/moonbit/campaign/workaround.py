"""What an author needs to get round a bug today: the lines that set it off, and where their code does work.

It names the person's own files, so none of it goes into the text for a tracker.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.judgements import BUILD, MAIN
from broker.model.messages import Replay
from broker.model.origins import Origin
from broker.model.programs import Program
from broker.model.records import Attempt, Result, Symptom
from broker.model.routing import offered_as
from broker.text import clipped, compiler_words, one_line, plural
from worker.pipeline.excerpts import excerpts
from worker.planning.recording import Executor
from worker.targets.moonbit.campaign.given import Failure, Request, entered_names
from worker.targets.moonbit.running.endings import Ending, ending_of, endings_of
from worker.targets.moonbit.toolchains import inventory

_MOST_LINES_QUOTED = 8
_LONGEST_LINE, _LONGEST_VERDICT = 120, 200
_WORKS = "works"


@dataclass(frozen=True)
class ReleaseTrial:
    """The person's own code on one toolchain."""

    toolchain: str
    attempt: Attempt | None
    trouble: str = ""
    """Why it has no attempt."""


def origin_lines(origins: Sequence[Origin], program: Program, paths: Mapping[str, Path]) -> Iterator[str]:
    """Name and quote the lines of the person's program that the reproducer came from."""
    if not origins:
        yield "Too little of your code is left in the reproducer to say which lines it came from."
        return
    yield "The reproducer came from these lines of your code:"
    for origin in origins:
        lines = program.files[origin.file].split("\n")
        yield one_line(f"  {paths.get(origin.file, origin.file)}:{_ranges(origin.lines)}, in {origin.declaration}")
        for number in origin.lines[:_MOST_LINES_QUOTED]:
            mark = "?" if number in origin.guessed else "|"
            yield f"  {number:>6} {mark} {one_line(clipped(lines[number - 1].expandtabs(2), _LONGEST_LINE))}"
        if unquoted := origin.lines[_MOST_LINES_QUOTED:]:
            guessed = [number for number in unquoted if number in origin.guessed]
            yield f"         and {plural(len(unquoted), 'more line')}" + f" (? {_ranges(guessed)})" * bool(guessed)
    if any(origin.guessed for origin in origins):
        yield "A line that is marked `?` is a guess: other lines of your code would fit as well."


def _ranges(numbers: Sequence[int]) -> str:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def installed_releases() -> list[str]:
    """Return the toolchains that this machine can open without fetching anything."""
    return [each.name for each in inventory() if not each.problem]


def offered_releases(cluster: Executor) -> list[str]:
    """Return a cluster's releases of `moon`. A worker does not say which of `npm`'s it has, and would fetch any."""
    return sorted({name for offer in cluster.offers("auto") for name in offer.toolchains} - {"npm"})


def trials_of(failure: Failure, others: Sequence[str], request: Request) -> Iterator[ReleaseTrial]:
    """Run the code that failed on its own toolchain, on the baseline, and on the others."""
    job = failure.job
    for name in dict.fromkeys(filter(None, (job.plan.toolchain, job.baseline, *others))):
        if name == job.plan.toolchain and failure.attempt:
            yield ReleaseTrial(name, failure.attempt)
            continue
        try:
            yield ReleaseTrial(name, _attempt_on(name, failure, request))
        except FarmError as error:
            yield ReleaseTrial(name, None, error.cause)


def _attempt_on(toolchain: str, failure: Failure, request: Request) -> Attempt:
    plan, key = failure.job.plan, offered_as(toolchain)
    offered = (offer.toolchains[key] for offer in request.executor.offers(toolchain) if key in offer.toolchains)
    available = {name for each in offered for name in each.configurations}
    if not (configurations := tuple(name for name in plan.configurations if name in available)):
        raise FarmError("it has none of these configurations", "choose others")
    plan = replace(plan, toolchain=toolchain, configurations=configurations, inject_fault=None)
    job = Replay(plan=plan, programs=(failure.job.program,), is_strict=False, test=request.test)
    request.announce(f"trying your code on {toolchain}")
    return request.replay(job).attempts[0]


def trial_lines(failure: Failure, trials: Sequence[ReleaseTrial], only_test: str | None) -> Iterator[str]:
    """Say what the person's own code did on each toolchain and configuration."""
    program, symptom = failure.job.program, failure.job.symptom
    subject = "Your program" if program.is_one_file else f"Your code in {entered_names(program)}"
    tests = f", with only the tests named `{one_line(only_test)}`" if only_test else ""
    yield f"{subject} was run as it is{tests}:"
    seen = [result for trial in trials if trial.attempt for result in trial.attempt.results]
    outputs = list(dict.fromkeys(_ending(program, symptom, result).stdout for result in seen if result.run))
    is_left_to_the_person = symptom.status == "valid" and (program.expected is None or symptom.test is not None)
    quoted = dict(zip(outputs, excerpts(outputs), strict=True))
    for trial in trials:
        if trial.attempt is None:
            yield one_line(f"  {trial.toolchain} could not be tried: {trial.trouble}")
            continue
        yield one_line(f"  {compiler_words(trial.toolchain, trial.attempt.compiler.version)}")
        places: dict[str, list[str]] = {}
        for result in trial.attempt.results:
            verdict = _verdict(program, symptom, result, quoted, is_left_to_the_person=is_left_to_the_person)
            places.setdefault(verdict, []).append(result.configuration)
        for verdict in sorted(places, key=lambda each: not each.startswith(_WORKS)):
            yield f"    {', '.join(places[verdict])}: {one_line(clipped(verdict, _LONGEST_VERDICT))}"
    if is_left_to_the_person:
        yield "The farm does not know which of these outputs is right."


def _ending(program: Program, symptom: Symptom, result: Result) -> Ending:
    endings = endings_of(program, result)
    return ending_of(symptom.test or (MAIN if MAIN in endings else BUILD), endings)


def _verdict(
    program: Program, symptom: Symptom, result: Result, quoted: Mapping[str, str], *, is_left_to_the_person: bool
) -> str:
    """Say `works` only if everything that was run went well."""
    own = _ending(program, symptom, result)
    if own.kind != "works":
        return own.words
    is_wrong = program.expected is not None and symptom.test is None and own.stdout != program.expected
    if is_left_to_the_person or is_wrong:
        return f"prints {quoted.get(own.stdout, 'nothing')}"
    endings = endings_of(program, result)
    if troubled := [name for name, each in endings.items() if each.kind not in ("works", "skipped")]:
        more = f" and {len(troubled) - 1} more" * (len(troubled) > 1)
        return f"gets past this bug, but has trouble with {troubled[0]}{more}"
    skipped = sum(each.kind == "skipped" for each in endings.values())
    return _WORKS + f" ({plural(skipped, 'test')} not run)" * bool(skipped)
