"""Reduce a mismatch: a source as text, or a listed case's stdin and arguments."""

import dataclasses
import time
from collections.abc import Iterator

from msgspec.structs import replace

from broker.aotjit import Specimen
from broker.errors import stop_if_spoiled
from broker.messages import Checkpoint, Reduce, Reduced
from broker.records import Confirmation, Outcome, Reduction, hashes, sha256
from worker.aotjit import evidence, judge
from worker.aotjit.bench import Bench, Ran
from worker.aotjit.problems import Refusal
from worker.identity import is_same_bug
from worker.reduce import text
from worker.reduce.search import Pass, Search, Space

# Cutting code makes many endless loops, and each would cost the campaign's whole timeout.
_SLOWER_AT_MOST = 10
_LEAST_TRIAL_MS = 500
_TRIAL_REPEATS = 3


def shrink(job: Reduce, bench: Bench, specimen: Specimen, programs: dict[str, str]) -> Reduced:
    started, target = time.monotonic(), job.symptom.signature

    def shows(ran: Ran, candidate: Specimen) -> bool:
        found = judge.failure(ran.builds, ran.row)
        return found is not None and judge.signature(*found, candidate, ran.row).message == target.message

    hasty = _hasty(bench, bench.run(specimen))

    def observe(candidate: Specimen) -> Ran:
        ran = hasty.run(candidate)
        return hasty.repeated(candidate, ran, _TRIAL_REPEATS) if shows(ran, candidate) else ran

    def test(candidate: Specimen) -> Outcome:
        try:
            if (ran := observe(candidate)).error:
                # If the best still runs, the trouble has passed or is the candidate's own.
                stop_if_spoiled(bench.run(search.best).error)
                ran = observe(candidate)
            if ran.error:
                return "undetermined"
            # Validation goes last: it may run the candidate, and only `hasty` gives up early on an endless loop.
            return "kept" if not ran.variation and shows(ran, candidate) and bench.is_legal(candidate) else "lost"
        except Refusal:
            return "undetermined"

    def save(search: Search[Specimen]) -> None:
        name, content = evidence.subject_file("main", search.best, bench.suite)
        bench.context.save_checkpoint(Checkpoint({name: content}, tuple(search.trials)))

    search = Search(
        specimen,
        _space(specimen),
        test,
        limit=job.limit,
        earlier=job.trials,
        is_late=lambda: job.seconds is not None and time.monotonic() > started + job.seconds,
        on_improvement=save,
    )
    cost_before, stop_reason = search.cost, search.run()
    best = evidence.attempt(bench, search.best, programs, "best")
    stop_if_spoiled(best.attempt.error)
    kept = target.message.removeprefix(f"{specimen.case.name}: ") if specimen.source is None else target.message
    digest = judge.signature(target.kind, kept, search.best, best.attempt.row).constructs
    signature = replace(target, constructs=digest, essence=digest)
    attempts, confirmation = [best], None
    if any(is_same_bug(known, signature) for known in job.known):
        stop_reason = "already-known"
    else:
        attempts.append(again := evidence.attempt(bench, search.best, programs, "confirmation"))
        stop_if_spoiled(again.attempt.error)
        ran = Ran(again.attempt.builds, again.attempt.row)
        is_shown = again.attempt.finding == target.kind and shows(ran, search.best) and bench.is_legal(search.best)
        confirmation = Confirmation(again.folder, is_shown)
    files = {path: content for seen in attempts for path, content in seen.files.items()}
    reduction = Reduction(
        target=job.symptom,
        worker=bench.context.worker,
        cost_model=text.COST_MODEL,
        cost_before=cost_before,
        cost_after=search.cost,
        limit=job.limit,
        trials=tuple(search.trials),
        stop_reason=stop_reason,
        elapsed_ms=round((time.monotonic() - started) * 1000, 1),
        best=best.folder,
        confirmation=confirmation,
        signature=signature,
        title=target.message if specimen.source is None else f"{specimen.case.name}: {target.message}",
        reproducer=best.reproducer,
        reproducer_bytes=len(files[best.reproducer].encode()),
        expected=None,
        injected=False,
        files=hashes({seen.record: files[seen.record] for seen in attempts}),
    )
    return Reduced(reduction=reduction, files=files)


def _hasty(bench: Bench, original: Ran) -> Bench:
    finished = [side for side in (original.row.aot, original.row.jit) if not side.timed_out] if original.row else []
    enough = max([_LEAST_TRIAL_MS, *(_SLOWER_AT_MOST * side.duration_ms for side in finished)])
    suite = replace(bench.suite, timeout_ms=min(bench.suite.timeout_ms, enough), grace_ms=0)
    return dataclasses.replace(bench, suite=suite)


def _text_of(specimen: Specimen) -> str:
    return specimen.case.stdin if specimen.source is None else specimen.source


def _with_text(specimen: Specimen, new: str) -> Specimen:
    if specimen.source is None:
        return replace(specimen, case=replace(specimen.case, stdin=new))
    return replace(specimen, source=new)


def _drop_arguments(specimen: Specimen, position: int) -> Iterator[tuple[int, Specimen]]:
    """Two at once as well, for an option with its value."""
    args = specimen.case.args
    for at in range(position, len(args)):
        for count in (len(args), 2, 1):
            yield at, replace(specimen, case=replace(specimen.case, args=args[:at] + args[at + count :]))


def _space(original: Specimen) -> Space[Specimen]:
    texts = text.space_around(_text_of(original))

    def lifted(shrink_text: Pass[str]) -> Pass[Specimen]:
        return lambda specimen, position: (
            (at, _with_text(specimen, new)) for at, new in shrink_text(_text_of(specimen), position)
        )

    def whole(specimen: Specimen) -> str:
        return "".join(f"{argument}\0" for argument in specimen.case.args) + _text_of(specimen)

    return Space(
        [(_drop_arguments,), *([lifted(each) for each in stage] for stage in texts.stages)],
        lambda specimen: text.cost(whole(specimen)),
        lambda specimen: texts.admit(_text_of(specimen)) and sha256(whole(specimen))[:16],
    )
