"""Reduce one symptom of a sample, identify it, confirm it, and try it on a gate's baseline."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from broker.errors import stop_if_spoiled
from broker.model.messages import Reduce, Reduced
from broker.model.records import REFERENCE, OnBaseline, Signature, hashes, split_name
from broker.model.reductions import Confirmation, Reduction
from broker.model.triage import triage_by_kind
from worker.pipeline.baseline import verdict_of
from worker.pipeline.examine import observe_baseline
from worker.pipeline.observe import observe
from worker.pipeline.shrinker import SearchRules, Shrinker
from worker.pipeline.target import Evidence, P, S, Target
from worker.pipeline.unfinished import unfinished


def reduce(job: Reduce, target: Target[Any, P, S]) -> Reduced:
    started = time.monotonic()
    shrinker = target.shrinker(job, _search_rules(job, target, started))
    cost_before = shrinker.search.cost
    shrinker.run(job.known)
    stop_if_spoiled(target.runs(shrinker.best, "best", symptom=job.symptom).trouble(shrinker.seen))
    best = target.record(shrinker.best, shrinker.seen, "best")
    found = target.identify(job.symptom, shrinker, best)
    text, is_minimal = best.files[found.reproducer], shrinker.stop_reason == "minimal"
    # Most of an unfinished program has nothing to do with its bug, and what else it shows may be another.
    signature = found.signature if is_minimal else unfinished(found.signature, text)

    looks_known = is_minimal and any(target.identity.is_same_bug(known, signature) for known in job.known)
    is_known = looks_known and shrinker.is_confirmed_by(shrinker.seen)
    confirmation, again = (None, None) if is_known else _confirm(shrinker, target)
    verdict, old = _try_baseline(shrinker, signature, target)
    if verdict == "passes" and confirmation and not confirmation.confirmed:
        verdict = "unknown"

    attempts = [best, again] if again else [best]
    files = {path: content for attempt in attempts for path, content in attempt.files.items()}
    reduction = Reduction(
        target=job.symptom,
        worker=target.context.worker,
        cost_model=shrinker.candidates.cost_model,
        cost_before=cost_before,
        cost_after=shrinker.search.cost,
        limit=job.limit,
        trials=tuple(shrinker.search.trials),
        stop_reason="already-known" if is_known else shrinker.stop_reason,
        elapsed_ms=round((time.monotonic() - started) * 1000, 1),
        best=best.folder,
        confirmation=confirmation,
        signature=signature,
        aliases=found.aliases if is_minimal else (),
        trigger=found.trigger if is_minimal else (),
        title=found.title,
        reproducer=found.reproducer,
        reproducer_bytes=len(text.encode()),
        expected=found.expected,
        injected=job.symptom.injected,
        files=hashes({attempt.record: files[attempt.record] for attempt in attempts}),
        on_baseline=verdict,
        baseline_results=target.baseline_results(old),
        source=found.generator,
        is_unvalidated=found.is_unvalidated,
        is_off_focus=found.is_off_focus,
        ownership=found.ownership,
        triage=found.triage or triage_by_kind(signature.kind),
    )
    return Reduced(reduction=reduction, files=files)


def _search_rules(job: Reduce, target: Target[Any, P, S], started: float) -> SearchRules[P]:
    return SearchRules(
        limit=job.limit,
        earlier=job.trials,
        is_late=lambda: job.seconds is not None and time.monotonic() > started + job.seconds,
        on_improvement=target.context.save_checkpoint,
        extra_check=partial(_is_still_new, job, target),
    )


def _is_still_new(job: Reduce, target: Target[Any, P, S], program: P) -> bool:
    """Return whether a candidate is still worse than on a gate's baseline, and has not slid to an old bug."""
    if (baseline := target.baseline()) is None:
        return True
    symptom = job.symptom
    witnesses = [split_name(name)[1] for name in (symptom.result, symptom.against) if name and name != REFERENCE]
    # The witnesses usually settle it. An old bug that has spread is new only on some other configuration.
    for only in dict.fromkeys((tuple(witnesses), symptom.signature.configurations)):
        new, old = (each.runs(program, "search", only).first() for each in (target, baseline))
        if verdict_of(target.faults(program, symptom, new, old)) in ("passes", job.on_baseline):
            return True
    return False


def _confirm(shrinker: Shrinker[Any, P, S], target: Target[Any, P, S]) -> tuple[Confirmation, Evidence]:
    runs = target.runs(shrinker.best, "confirmation", symptom=shrinker.symptom)
    seen = observe(runs)
    stop_if_spoiled(runs.trouble(seen))
    evidence = target.record(shrinker.best, seen, "confirmation")
    return Confirmation(evidence.folder, shrinker.is_confirmed_by(seen)), evidence


def _try_baseline(
    shrinker: Shrinker[Any, P, S], signature: Signature, target: Target[Any, P, S]
) -> tuple[OnBaseline | None, Sequence[S]]:
    if (baseline := target.baseline()) is None:
        return None, ()
    # The reduced program may fail on other configurations than the sample did.
    where = replace(shrinker.symptom.signature, configurations=signature.configurations)
    symptom = replace(shrinker.symptom, signature=where)
    old = observe_baseline(shrinker.best, [symptom], baseline)
    return verdict_of(target.faults(shrinker.best, symptom, shrinker.seen, old)), old
