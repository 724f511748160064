"""The orders of an AOT/JIT campaign. Each carries its own case, so a worker needs no copy of the suite."""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import TypeVar

from msgspec.structs import replace

from broker.aotjit import CaseSpec, Specimen, Suite
from broker.errors import FarmError
from broker.layout import case_path
from broker.messages import Examine, PairWork, Reduce
from broker.records import PairCase
from broker.routing import Needs, Offer, why_none_fits
from farm.collector import folder
from farm.collector.task import Task
from farm.config.campaign import Campaign

SampleJob = TypeVar("SampleJob", Examine, Reduce)


def work_for(campaign: Campaign, offers: Sequence[Offer]) -> PairWork:
    suite = campaign.aotjit
    if reasons := why_none_fits(offers, needs_of(suite)):
        cure = "start a worker there with `farm worker --allow DIR_OR_PROGRAM`"
        raise FarmError(
            f"no worker can run this campaign: {reasons}",
            cure + ", or add --set aotjit.platform=any" * (suite.platform != "any"),
        )
    # The survey needs only the programs and the variables of the cases.
    distinct = {(case.aot_exe, *case.env.items()): case for case in suite.cases}.values()
    cases = tuple(CaseSpec(name="survey", aot_exe=case.aot_exe, env=case.env) for case in distinct)
    aot_exe = suite.aot_exe or ("{exe}" if suite.build else None)
    return PairWork(suite=replace(suite, aot_exe=aot_exe, cases=cases, sources=()))


def needs_of(suite: Suite) -> Needs:
    return Needs(platform=suite.platform, runs_programs=True)


def in_force(campaign: Campaign, work: PairWork) -> Campaign:
    sources = ("sources/*/*",) if campaign.aotjit.sources else ()
    return replace(campaign, aotjit=replace(work.suite, cases=campaign.aotjit.cases, sources=sources))


def completed(job: SampleJob, work: PairWork, root: Path, task: Task) -> SampleJob:
    specimen = _saved(root / case_path(job.index)) if isinstance(job, Reduce) else _fresh(job, root, task)
    programs, suite = work.programs, work.suite
    if task.campaign.aotjit.cases:
        own = (suite.jit_spec.cmd, specimen.case.aot_exe or suite.aot_exe or "")
        programs = {name: programs[name] for name in own if name in programs}
    return replace(job, work=replace(work, programs=programs), specimen=specimen)


def _fresh(job: Examine, root: Path, task: Task) -> Specimen:
    suite = task.campaign.aotjit
    if suite.cases:
        return Specimen(case=suite.cases[job.index], seed=job.seed)
    if not task.sources:
        return Specimen(case=CaseSpec(name=f"seed {job.seed}"), file_name=suite.source or "case", seed=job.seed)
    name, path = task.sources[job.index]
    source = folder.verified_text(root, path, task.files.get(path))
    return Specimen(
        case=CaseSpec(name=name), source=source, file_name=suite.source or PurePath(path).name, seed=job.seed
    )


def _saved(case: Path) -> Specimen:
    record = folder.load(case / "case.json", PairCase)
    return with_saved_source(record.specimen, case, record.subject, record.files.get(record.subject))


def with_saved_source(specimen: Specimen, base: Path, subject: str, digest: str | None) -> Specimen:
    text = folder.verified_text(base, subject, digest if folder.is_evidence_path(subject) else None)
    return replace(specimen, source=text) if specimen.file_name else specimen
