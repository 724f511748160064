"""One seed, from nothing to its record."""

import time

from broker.layout import case_path
from broker.messages import Examine, Examined, MoonBitWork, Subject
from broker.records import (
    Case,
    Files,
    GenerationFacts,
    ResultDigest,
    Sample,
    hashes,
    sha256,
    to_json,
)
from worker.context import Context
from worker.differential.evidence import gather, program_files
from worker.differential.execute import Runner
from worker.differential.judge import baseline_of, host_error
from worker.differential.signatures import provisional_symptoms
from worker.differential.subjects import subject_of
from worker.sources import generate
from worker.toolchains import MOON_PROJECT_FILES
from worker.toolchains.protocol import Rigour


def examine(job: Examine, work: MoonBitWork, context: Context) -> Examined:
    started = time.monotonic()
    runner = Runner(context, context.toolchain_for(work), work.plan)
    generated = generate(job.seed, work.generation)
    subject = subject_of(generated.program, generated.protocol, work.plan.equivalent_variants)
    results = runner.run_all(subject, Rigour.VERDICT)
    evidence = gather(runner, subject, results, "original")

    is_kept = job.keep_consistent or evidence.comparison.verdict != "consistent"
    files = _case_files(work, generated.facts, subject) | evidence.files if is_kept else {}
    case = case_path(job.index)
    sample = Sample(
        index=job.index,
        seed=job.seed,
        worker=context.worker,
        outcome=evidence.comparison.verdict,
        error=host_error(results),
        pair=evidence.comparison.pair,
        finding=evidence.finding,
        symptoms=provisional_symptoms(generated.program, results, subject),
        generation=generated.facts,
        baseline=baseline_of(results, work.plan.baseline),
        planned_results=len(results),
        valid_results=sum(result.status == "valid" for result in results),
        reference_sha256=_digest(subject.expected),
        results=tuple(ResultDigest(result.name, result.status, _digest(result.stdout)) for result in results),
        case=case if is_kept else None,
        evidence=f"{case}/{evidence.folder}" if is_kept else None,
        files=hashes({f"{case}/{path}": files[path] for path in ("case.json", evidence.record) if is_kept}),
        injected=work.plan.inject_fault is not None,
        elapsed_ms=round((time.monotonic() - started) * 1000, 1),
    )
    return Examined(sample=sample, files=files)


def _digest(text: str | None) -> str | None:
    return None if text is None else sha256(text)


def _case_files(work: MoonBitWork, facts: GenerationFacts, subject: Subject) -> Files:
    files = program_files("original.mbt", subject.sources[0], subject.expected)
    files |= {name: MOON_PROJECT_FILES[name] for name in ("moon.mod", "moon.pkg")}
    case = Case(
        generation=facts,
        result_protocol=subject.protocol,
        execution=work.plan,
        injected=work.plan.inject_fault is not None,
        files=hashes(files),
    )
    return files | {"case.json": to_json(case)}
