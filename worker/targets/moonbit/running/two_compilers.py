"""Compare what one program did on a baseline and on the compiler under test. Pure.

Only what worked on the baseline can regress, with one exception: a crash of the compiler is a regression even where
the baseline gave an error.
"""

from collections.abc import Sequence
from dataclasses import replace

from broker.model.judgements import Conclusion, Judgement, merged
from broker.model.programs import Program
from broker.model.records import Result
from worker.pipeline.excerpts import excerpts
from worker.targets.moonbit.running.causes import is_vague
from worker.targets.moonbit.running.endings import Ending, ending_of, endings_of

_TOO_SLOW = "it is too slow to compare; raise `execution.run_timeout_ms` or `execution.build_timeout_ms`"
_UNSTEADY = "its runs differ"


def compare_compilers(program: Program, before: Sequence[Result], now: Sequence[Result]) -> tuple[Judgement, ...]:
    """Judge the build, `main` and each test, on each configuration that both have. The gravest comes first.

    This takes each result at its word. Whoever reports a regression repeats the runs first.
    """
    earlier = {result.configuration: endings_of(program, result) for result in before}
    pairs = [(each, earlier[each.configuration]) for each in now if each.configuration in earlier]
    return merged(
        judge_change(subject, result.configuration, [ending_of(subject, old)], [ending_of(subject, new)])
        for result, old in pairs
        for new in [endings_of(program, result)]
        for subject in old | new
    )


def regressions(program: Program, before: Sequence[Result], now: Sequence[Result]) -> list[Judgement]:
    return [each for each in compare_compilers(program, before, now) if each.conclusion == "regression"]


def judge_change(subject: str, configuration: str, before: Sequence[Ending], now: Sequence[Ending]) -> Judgement:
    """Judge one subject, from each of its runs on the baseline and on the compiler under test."""
    conclusion, cause, old, new = _conclude(before, now)
    return Judgement(
        conclusion=conclusion,
        cause=cause,
        is_vague=is_vague(cause),
        status=new.status,
        now=new.words,
        before=old.words,
        subjects=(subject,),
        configurations=(configuration,),
    )


def as_too_slow(ending: Ending) -> Ending:
    return replace(ending, kind="unknown", words=_TOO_SLOW, cause=_TOO_SLOW)


def _conclude(before: Sequence[Ending], now: Sequence[Ending]) -> tuple[Conclusion, str, Ending, Ending]:
    old, new = _overall(before), _overall(now)
    match old.kind, new.kind:
        case "skipped", "skipped":
            return "skipped", new.cause, old, new
        case _, "unknown" | "skipped":
            return "unknown", new.cause, old, new
        case "unknown" | "skipped", _:
            return "unknown", old.cause, old, new
        case ("hangs", "hangs" | "fails") | ("fails", "hangs"):
            # Only a run that works on the other compiler shows that it should have ended by now.
            old, new = (as_too_slow(each) if each.kind == "hangs" else each for each in (old, new))
            return "unknown", _TOO_SLOW, old, new
        case ("works", "varies") | ("varies", "fails" | "hangs") if not new.is_of_build:
            # It got worse, but so does a flaky test now and then.
            return "unknown", _UNSTEADY, old, new
        case "works", "works":
            return _by_output(before, now)
        case "works" | "varies", "fails" | "hangs":
            return "regression", new.cause, old, new
        case "fails" | "hangs", "works":
            return "mended", old.cause, old, new
        case "fails", "fails":
            is_new_crash = (old.status, new.status) == ("rejected", "compiler-crash")
            return "regression" if is_new_crash else "fails", new.cause, old, new
        case _:
            return "varies", _UNSTEADY, old, new


def _overall(runs: Sequence[Ending]) -> Ending:
    """Return one ending for all the runs on one compiler."""
    if unknown := next((each for each in runs if each.kind == "unknown"), None):
        return unknown
    if len({each.kind == "works" for each in runs}) == 1:
        return runs[0]
    good = sum(each.kind == "works" for each in runs)
    bad = next(each for each in runs if each.kind != "works")
    words = f"works in {good} of {len(runs)} runs, and otherwise {bad.words}"
    return Ending("unknown" if bad.is_of_build else "varies", "varies", words, _UNSTEADY)


def _by_output(before: Sequence[Ending], now: Sequence[Ending]) -> tuple[Conclusion, str, Ending, Ending]:
    """Compare what worked on both. A line that varies by itself, such as the time, must not hide the others."""
    old, new = before[0], now[0]
    if len({each.stdout for each in (*before, *now)}) == 1:
        return "passes", "", old, new
    steady = _steady_outputs([[each.stdout for each in side] for side in (before, now)])
    if steady is None or steady[0] == steady[1]:
        words = "its output varies between runs"
        return "varies", words, replace(old, words=words), replace(new, words=words)
    was, has_become = excerpts(steady)
    cause = f"prints {has_become}, not {was}"
    return "regression", cause, replace(old, words=f"prints {was}"), replace(new, words=f"prints {has_become}")


def _steady_outputs(sides: Sequence[Sequence[str]]) -> list[str] | None:
    """Return each side's output, with the lines blanked that vary on either. Return None if more varies than that."""
    runs = [[output.split("\n") for output in side] for side in sides]
    if any(len({len(lines) for lines in side}) > 1 for side in runs):
        return None
    noisy = {at for side in runs for at, seen in enumerate(zip(*side, strict=True)) if len(set(seen)) > 1}
    return ["\n".join("(varies)" if at in noisy else line for at, line in enumerate(side[0])) for side in runs]
