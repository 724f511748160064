"""Before a campaign: pin the compilers and the generator, and leave out what they do not know."""

import dataclasses
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.messages import Checkpoint, MoonBitWork, Surveyed
from broker.model.records import Notice, NoticeKind, Result, ResultStatus
from worker.context import Context
from worker.targets.moonbit.generators import source_named
from worker.targets.moonbit.generators.canaries import Canary, CanaryFailure, combined_program
from worker.targets.moonbit.generators.splitting import halves, refused_lines
from worker.targets.moonbit.ir.probes import outputs_by_probe
from worker.targets.moonbit.running.fitness import self_tested
from worker.targets.moonbit.running.judge import complaint_of
from worker.targets.moonbit.running.pace import seconds_taken
from worker.targets.moonbit.running.remembered import Remembered
from worker.targets.moonbit.running.runner import Runner, runners_for
from worker.targets.moonbit.running.searching import SearchingCompiler
from worker.targets.moonbit.toolchains.protocol import Strictness
from worker.targets.moonbit.toolchains.stages import install_last_stage

_AT_ONCE = 250


class CanaryAnswer(NamedTuple):
    status: ResultStatus
    said: str
    """What it printed if it is valid, and otherwise the complaint."""


def open_campaign(work: MoonBitWork, context: Context, cache: Path | None = None) -> Surveyed:
    """Self-test the toolchains, survey them on the configurations that work, and measure their pace."""
    runner, baseline = runners_for(work, context)
    if work.is_early:
        # Its sources need no canaries.
        revision = source_named(work.generation.generator).revision
        pinned = replace(work, compiler=runner.toolchain.compiler, revision=revision)
        return Surveyed(work=pinned, versions=runner.toolchain.versions())
    install_last_stage(work.plan.toolchain, partial(_report_progress, context))
    context.save_checkpoint(Checkpoint({}, (), "checking what the compiler accepts"))
    unusable = self_tested(runner.unhurried(), baseline and baseline.unhurried(), may_leave_out=work.may_leave_out)
    left_out = tuple(name for notice in unusable if not notice.regression for name in notice.left_out)
    broken = tuple(name for notice in unusable if notice.regression for name in notice.left_out)
    working = tuple(name for name in work.plan.configurations if name not in left_out)
    if work.plan.inject_fault in left_out:
        raise FarmError(
            f"`execution.inject_fault` cannot work: {unusable[0].words}", f"name one of {', '.join(working)}"
        )
    work = replace(work, plan=replace(work.plan, configurations=working), broken=broken)
    surveyed = survey(work, context, cache, unusable=left_out)
    build_seconds = max(seconds_taken(each.trivial(working[0])) for each in (runner, baseline) if each)
    paced = replace(surveyed.work, build_seconds=build_seconds)
    return replace(surveyed, work=paced, notices=(*unusable, *surveyed.notices))


def _report_progress(context: Context, step: str, done: int, total: int) -> None:
    context.stop_if_abandoned()
    share = f" ({done / total:.0%})" if done else ""
    context.save_checkpoint(Checkpoint({}, (), f"{step[:1].lower()}{step[1:]}{share}"))


def survey(work: MoonBitWork, context: Context, cache: Path | None = None, unusable: Sequence[str] = ()) -> Surveyed:
    """Find what the compilers accept. With no `cache`, every canary is run."""
    runner, baseline = runners_for(work, context)
    canary_runners = [CanaryRunner(each.unhurried(), cache, unusable) for each in (runner, baseline) if each]

    def attempt(canaries: Sequence[Canary]) -> list[CanaryFailure]:
        new, *old = (
            {each.canary.name: each for each in canary_runner.failures(canaries)} for canary_runner in canary_runners
        )
        return _against_baseline(new, old[0]) if old else list(new.values())

    source = source_named(work.generation.generator)
    generation, notices = source.settle(work.generation, attempt)
    with suppress(FarmError):  # If the library's source is missing, each sample that needs it says so.
        notices += source.gaps(generation, SearchingCompiler(runner, baseline=baseline))
    work = replace(work, generation=generation, compiler=runner.toolchain.compiler, revision=source.revision)
    refused = (name for notice in notices if notice.kind == "refused" for name in notice.left_out)
    return Surveyed(
        work=replace(work, baseline_compiler=baseline.toolchain.compiler) if baseline else work,
        versions=runner.toolchain.versions(),
        rejected_features=tuple(name for name in refused if name in source.features),
        notices=(*_toolchain_notices(runner, baseline), *notices),
    )


def _toolchain_notices(runner: Runner, baseline: Runner | None) -> Iterator[Notice]:
    """Yield the toolchain's own notices. In a gate, a package that no longer builds is a regression."""
    refused_before = {notice.subject for notice in baseline.toolchain.notices()} if baseline else set()
    for notice in runner.toolchain.notices():
        is_regression = baseline is not None and notice.kind == "refused" and notice.subject not in refused_before
        yield replace(notice, regression=f"refused: {notice.subject}") if is_regression else notice


def _against_baseline(new: dict[str, CanaryFailure], old: dict[str, CanaryFailure]) -> list[CanaryFailure]:
    """Mark the new failures, and add what the baseline lacks. A mere bug of the baseline's leaves nothing out."""
    unusable = {name: each for name, each in old.items() if each.kind != "fails"}
    own = {name: dataclasses.replace(each, is_regression=name not in old) for name, each in new.items()}
    return list((own | unusable).values())


@dataclass(frozen=True)
class CanaryRunner:
    """Puts canaries to one compiler, many in one program."""

    runner: Runner
    cache: Path | None
    unusable: Sequence[str] = ()
    """The configurations that build nothing."""

    def failures(self, canaries: Sequence[Canary]) -> Iterator[CanaryFailure]:
        """Run all the canaries on one configuration, and those that fail there on every other."""
        plan, toolchain = self.runner.plan, self.runner.toolchain
        first = plan.baseline or plan.configurations[0]
        remembered = Remembered(self.cache, toolchain, first)
        untried = remembered.untried(canaries)
        at_first = {each: seen for each, seen in self.run(untried, first) if seen != CanaryAnswer("valid", each.prints)}
        remembered.add(each for each in untried if each not in at_first)
        changed = [each for each, seen in at_first.items() if seen.status in ("valid", "runtime-crash")]
        for configuration in (name for name in toolchain.configurations if name not in (first, *self.unusable)):
            changed = [each for each, seen in self.run(changed, configuration) if _are_alike(seen, at_first[each])]
        for canary, seen in at_first.items():
            kind: NoticeKind = "refused" if seen.status == "rejected" else "changed" if canary in changed else "fails"
            detail = f"on {first}, {complaint(canary, seen)}" if kind == "fails" else complaint(canary, seen)
            yield CanaryFailure(canary, kind, toolchain.compiler.toolchain, detail)

    def run(self, canaries: Sequence[Canary], configuration: str) -> Iterator[tuple[Canary, CanaryAnswer]]:
        """Run the canaries together, and split a program that fails until no failure hides another."""
        pending = [canaries[at : at + _AT_ONCE] for at in range(0, len(canaries), _AT_ONCE)]
        while pending:
            program, starts = combined_program(group := pending.pop(0))
            result = self.runner.run_one(
                program, configuration, Strictness.SEARCH if len(group) > 1 else Strictness.VERDICT
            )
            if result.status == "host-error" or result.build.status == "timed-out":
                raise FarmError(
                    f"the test programs that show what the compiler accepts could not be run: {complaint_of(result)}",
                    "run `farm doctor` on the worker's machine",
                )
            if result.status == "valid":
                printed = outputs_by_probe(result.stdout or "")
                yield from (
                    (each, CanaryAnswer("valid", printed.get(f"probe_{at}", ""))) for at, each in enumerate(group)
                )
            elif len(group) == 1:
                yield group[0], CanaryAnswer(result.status, complaint_of(result))
            else:
                pending += _split(group, starts, result)


def complaint(canary: Canary, seen: CanaryAnswer) -> str:
    if seen.status != "valid":
        return seen.said if seen.status == "rejected" else f"{seen.status}: {seen.said}"
    pairs = zip_longest(seen.said.split("\n"), canary.prints.split("\n"), fillvalue="")
    printed, right = next((pair for pair in pairs if pair[0] != pair[1]), (seen.said, canary.prints))
    return f"it prints `{printed[:80]}` where `{right[:80]}` was expected"


def _are_alike(one: CanaryAnswer, other: CanaryAnswer) -> bool:
    """Return whether two backends did the same. Each engine has its own words for a trap."""
    return one == other or one.status == other.status == "runtime-crash"


def _split(group: Sequence[Canary], starts: Sequence[int], result: Result) -> list[Sequence[Canary]]:
    """Split a group of canaries. Those that the errors point to go alone, and with no errors it is halved."""
    if blamed := sorted({bisect(starts, max(line, 1)) - 1 for line in refused_lines(result)}):
        rest = [each for at, each in enumerate(group) if at not in blamed]
        return [*([group[at]] for at in blamed), *filter(None, [rest])]
    return halves(group)
