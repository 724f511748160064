"""Reduce one symptom of a generated program, and confirm the result."""

import time
from collections.abc import Iterator

from msgspec.structs import replace

from broker.messages import Checkpoint, MoonBitWork, Reduce, Reduced, Subject
from broker.records import (
    Confirmation,
    Outcome,
    Reduction,
    Result,
    Symptom,
    hashes,
    sha256,
)
from broker.signatures import is_same_bug
from worker.context import Context
from worker.differential.evidence import gather, program_files
from worker.differential.execute import Runner
from worker.differential.outputs import fits
from worker.differential.signatures import failing_part, final_signatures
from worker.differential.subjects import members, subject_of
from worker.differential.target import outcome, still_shows, with_one_control
from worker.differential.titles import title
from worker.moonbit.constructs import trigger
from worker.moonbit.render import render
from worker.moonbit.shrink import COST_MODEL, STAGES, cost, right_output
from worker.moonbit.syntax import Program
from worker.reduce.search import Search, Space
from worker.sources import Generated, generate
from worker.toolchains.protocol import Rigour


def try_candidate(runner: Runner, symptom: Symptom, subject: Subject) -> Outcome:
    sources = {source.member or "": source for source in subject.sources}

    def observe(name: str) -> Result:
        member, _, configuration = name.rpartition("/")
        return runner.run_one(subject, sources[member], configuration, Rigour.SEARCH)

    return outcome(symptom, subject.expected, observe)


def reduce_case(job: Reduce, work: MoonBitWork, context: Context) -> Reduced:
    started = time.monotonic()
    runner = Runner(context, context.toolchain_for(work), work.plan)
    generated = generate(job.seed, work.generation)
    search = _search(replace(job, symptom=with_one_control(job.symptom)), runner, generated, started)
    cost_before, stop_reason, trials = search.cost, search.run(), search.trials
    subject = subject_of(search.best, generated.protocol, work.plan.equivalent_variants)
    results = runner.run_all(subject, Rigour.VERDICT)
    if still_shows(with_one_control(job.symptom), subject, results) != still_shows(job.symptom, subject, results):
        # It broke a control that the search did not watch, so search again and watch them all.
        lost = tuple(trial for trial in trials if trial.outcome != "kept")
        search = _search(replace(job, limit=job.limit - len(trials), trials=lost), runner, generated, started)
        stop_reason, trials = search.run(), trials + search.trials
        subject = subject_of(search.best, generated.protocol, work.plan.equivalent_variants)
        results = runner.run_all(subject, Rigour.VERDICT)
    best = gather(runner, subject, results, "best")
    signature, *aliases = final_signatures(job.symptom, search.best, results, subject)
    if stop_reason != "minimal":
        aliases = []  # What else an unfinished program shows may be another bug.
    files, records, confirmation = best.files, [best.record], None
    if still_shows(job.symptom, subject, results) and any(is_same_bug(known, signature) for known in job.known):
        stop_reason = "already-known"
    else:
        strict_results = runner.run_all(subject, Rigour.STRICT)
        strict = gather(runner, subject, strict_results, "confirmation")
        confirmation = Confirmation(strict.folder, still_shows(job.symptom, subject, strict_results))
        files, records = files | strict.files, [*records, strict.record]

    member = job.symptom.result.rpartition("/")[0] or None
    shown = next(at for at, source in enumerate(subject.sources) if source.member == member)
    attempt = list(best.attempts)[shown]
    reduction = Reduction(
        target=job.symptom,
        worker=context.worker,
        cost_model=COST_MODEL,
        cost_before=cost_before,
        cost_after=search.cost,
        limit=job.limit,
        trials=tuple(trials),
        stop_reason=stop_reason,
        elapsed_ms=round((time.monotonic() - started) * 1000, 1),
        best=best.folder,
        confirmation=confirmation,
        signature=signature,
        aliases=tuple(aliases),
        trigger=trigger(search.best),
        title=title((signature, *aliases), results),
        reproducer=f"{attempt}/main.mbt",
        reproducer_bytes=len(subject.sources[shown].text.encode()),
        expected=f"{attempt}/expected.out",
        injected=job.symptom.injected,
        files=hashes({path: files[path] for path in records}),
    )
    return Reduced(reduction=reduction, files=files)


def _search(job: Reduce, runner: Runner, generated: Generated, started: float) -> Search[Program]:
    program, protocol, as_group = generated.program, generated.protocol, runner.plan.equivalent_variants
    deadline = None if job.seconds is None else started + job.seconds

    def group_cost(candidate: Program) -> tuple[int, ...]:
        return tuple(map(sum, zip(*map(cost, members(candidate, as_group).values()), strict=True)))

    def admit(candidate: Program) -> str | None:
        expected = right_output(candidate)
        return sha256(render(candidate))[:16] if expected is not None and fits(expected, protocol) else None

    def save(search: Search[Program]) -> None:
        subject = subject_of(search.best, protocol, with_equivalents=False)
        best = program_files("main.mbt", subject.sources[0], subject.expected)
        runner.context.save_checkpoint(Checkpoint(best, tuple(search.trials)))

    def keep_failing_probe(current: Program, _position: int) -> Iterator[tuple[int, Program]]:
        if current is program:
            yield 0, failing_part(program, job.symptom)

    return Search(
        program,
        Space(((keep_failing_probe,), *STAGES), group_cost, admit),
        lambda candidate: try_candidate(runner, job.symptom, subject_of(candidate, protocol, as_group)),
        limit=job.limit,
        earlier=job.trials,
        is_late=lambda: deadline is not None and time.monotonic() > deadline,
        on_improvement=save,
    )
