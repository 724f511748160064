"""Reduce a program that a person brought: find its failure, and order the work."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from broker.errors import FarmError
from broker.model.messages import Checkpoint, GivenReduced, ReduceGiven, Replay, Replayed
from broker.model.origins import Origin
from broker.model.programs import Program
from broker.model.records import Attempt, Files, Result
from broker.model.reductions import StopReason
from broker.text import one_line, plural
from worker.planning.recording import Executor, OnProgress, ReplayResult, no_such_test, refusal
from worker.targets.moonbit.campaign.plan import plan_needs
from worker.targets.moonbit.campaign.saved import SavedMoonBit, left_out_lines
from worker.targets.moonbit.project.pieces import packages_to_run, with_only
from worker.targets.moonbit.running.judge import host_error
from worker.targets.moonbit.running.saving import module_files
from worker.targets.moonbit.running.steadiness import without_noise
from worker.targets.moonbit.running.symptoms import symptoms_of

SECTIONS = ("execution", "reduction")
"""The settings that mean something to a reduction."""


@dataclass(frozen=True)
class Request:
    """What a person has asked to have reduced, where that runs, and how to tell them of it."""

    given: SavedMoonBit
    overrides: Sequence[str]
    limit: int
    test: str | None
    executor: Executor
    say: Callable[[str], None]
    announce: Callable[[str], None]
    """Says that a piece of work begins."""

    def parts(self) -> Iterator[Program]:
        """Yield each package that may have the failure, with its imports. The imported ones come first."""
        program = self.given.programs[0]
        if not (packages := packages_to_run(program, self.test)):
            raise no_such_test(self.test or "")
        # The right output is that of every `main` together.
        if len(program.packages) == 1 or program.expected is not None:
            self.announce("looking for a failure")
            yield program
            return
        for number, name in enumerate(map(program.name_of, packages), 1):
            self.announce(f"looking for a failure in {name} ({number} of {len(packages)})")
            yield with_only(program, [name])

    def replay(self, job: Replay) -> Replayed:
        answer = self.executor.perform(job, plan_needs(job.plan))
        if not isinstance(answer, Replayed):
            raise refusal(answer)
        return answer


@dataclass(frozen=True)
class Failure:
    """A failure of the person's own code."""

    job: ReduceGiven
    words: str
    attempt: Attempt | None = None
    """That code's run on every configuration, if the search for the failure made a whole one."""


@dataclass(frozen=True)
class Shrunk:
    files: Files
    """A module that `moon` can build."""
    rerun: ReplayResult
    is_confirmed: bool
    stop_reason: StopReason
    candidates: int
    origins: tuple[Origin, ...]
    on_baseline: ReplayResult | None


def first_failure(request: Request) -> Failure:
    """Return the gravest failure of the first package that has one. Raise FarmError if none has."""
    tried: list[tuple[Program, Sequence[Result]]] = []
    said: set[str] = set()
    for program in request.parts():
        saved = replace(request.given, programs=(program,), is_strict=False)
        job = structs.replace(saved.order(request.overrides, request.executor, SECTIONS), test=request.test)
        answer = request.replay(job)
        for line in sorted(set(left_out_lines(answer)) - said):
            request.say(line)
            said.add(line)
        if failure := _gravest(program, answer.attempts[0], request):
            return failure
        tried.append((program, answer.attempts[0].results))
    raise _nothing_in_any(tried, request.test)


def _gravest(program: Program, attempt: Attempt, request: Request) -> Failure | None:
    plan, results = attempt.execution, attempt.results
    symptoms = symptoms_of(without_noise(results) or results, program)
    symptom = next((each for each in symptoms if request.test is None or request.test in (each.test or "")), None)
    if symptom is None:
        return None
    # A configuration that cannot run the program is no witness, and its failure must not pass for the result's.
    unsupported = {result.configuration for result in results if result.status == "unsupported"}
    if len(working := tuple(name for name in plan.configurations if name not in unsupported)) > 1:
        plan = structs.replace(plan, configurations=working)
    is_noisy = any(result.repeat for result in results)
    job = ReduceGiven(plan=plan, program=program, symptom=symptom, limit=request.limit, is_noisy=is_noisy)
    detail = "".join(f": {one_line(each)}" for each in (symptom.test, symptom.signature.message) if each)
    return Failure(job, f"{symptom.signature.kind} on {', '.join(symptom.signature.configurations)}{detail}", attempt)


def shrink(request: Request, job: ReduceGiven, on_progress: OnProgress) -> Shrunk:
    on_progress(Checkpoint(module_files(job.program), ()))
    answer = request.executor.perform(job, plan_needs(job.plan).with_baseline(job.baseline), on_progress)
    if not isinstance(answer, GivenReduced):
        raise refusal(answer)
    result = replace(request.given, programs=(answer.program,))
    return Shrunk(
        files=module_files(answer.program),
        rerun=result.shown(answer.replayed),
        is_confirmed=answer.is_confirmed,
        stop_reason=answer.stop_reason,
        candidates=answer.candidates,
        origins=answer.origins,
        on_baseline=result.shown(answer.on_baseline) if answer.on_baseline else None,
    )


def as_text(files: Files) -> str:
    """Join a module's files into one text. A program that needs no manifest is just its one file."""
    code = {name: text for name, text in files.items() if name != "expected.out"}
    is_plain = set(code) == {"main.mbt", "moon.mod", "moon.pkg"} and "import" not in code["moon.pkg"]
    return code["main.mbt"] if is_plain else "\n".join(f"// {name}\n{text}" for name, text in code.items())


def entered_names(program: Program) -> str:
    return ", ".join(one_line(program.name_of(each)) for each in program.packages if each.is_entered)


def _nothing_in_any(tried: Sequence[tuple[Program, Sequence[Result]]], test: str | None) -> FarmError:
    """Explain why there is nothing to reduce, by a package that did not simply work if there is one."""
    showing = [each.test or "(no test)" for program, results in tried for each in symptoms_of(results, program)]
    if test is not None and showing:
        names = "; ".join(dict.fromkeys(showing))
        return FarmError(f"--test: no test that shows a bug has `{test}` in its name", f"these show one: {names[:500]}")
    odd = [(program, results) for program, results in tried if any(each.status != "valid" for each in results)]
    program, results = min(odd or tried, key=lambda each: not host_error(each[1]))
    why = _nothing_to_reduce(results)
    if len(tried) == 1:
        return why
    if not odd:
        return FarmError(f"{why.cause}, in each of {len(tried)} packages", why.cure)
    others = f"Of {plural(len(tried), 'package')}, {len(tried) - len(odd)} worked everywhere, and none shows a bug"
    return FarmError(f"{entered_names(program)}: {why.cause}. {others}", why.cure)


def _nothing_to_reduce(results: Sequence[Result]) -> FarmError:
    statuses = {result.status for result in results}
    if any(result.repeat for result in results):
        return FarmError(
            "nothing to reduce: its output varies between runs", "take out what prints the time or random values"
        )
    if error := host_error(results):
        return FarmError(f"the program could not be run: {error}", "run `farm doctor`")
    if statuses == {"valid"}:
        return FarmError(
            "nothing to reduce: every configuration prints the same",
            "if that output is wrong, give the right one with --expect",
        )
    if statuses == {"failing-tests"}:
        return FarmError(
            "nothing to reduce: its tests fail on every configuration, so they may be wrong themselves",
            "`farm replay` shows them; if they are right, add --should-pass",
        )
    if statuses == {"rejected"} and results[0].diagnosis:
        return FarmError(
            f"nothing to reduce: every configuration rejects the program: {results[0].diagnosis.message}",
            "mend it, or choose the compiler that it is written for with --moon or --set execution.toolchain",
        )
    listed = ", ".join(f"{result.name}: {result.status}" for result in results)
    return FarmError(
        f"nothing to reduce: no failure is clearly the compiler's ({listed})",
        "run `farm replay` on it to see what each says; a hang or a trap is a bug only if some backend gets past it",
    )
