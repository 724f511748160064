"""The orders of an AOT/JIT campaign. Each carries its own case, so a worker needs no copy of the suite."""

import dataclasses
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath

from msgspec.structs import replace

from broker import folder
from broker.errors import FarmError
from broker.model.campaign import Campaign
from broker.model.layout import case_path
from broker.model.messages import Examine, PairWork, Reduce
from broker.model.pair_records import PairAttempt, PairCase
from broker.model.pairs import CaseSpec, Specimen, Suite
from broker.model.records import Sample
from broker.model.routing import Needs, Offer, why_none_fits
from broker.model.task import Task
from broker.text import clipped, one_line
from worker.planning.export import Entry, Exported
from worker.planning.planner import Planner
from worker.planning.progress import CampaignProgress
from worker.planning.recording import Executor, ReplayResult, SavedProgram
from worker.targets.pair import mlir
from worker.targets.pair.campaign import export, values
from worker.targets.pair.campaign.audit import PairAudit
from worker.targets.pair.campaign.names import pair_name
from worker.targets.pair.campaign.saved import PairRecording, SavedPair, with_source
from worker.targets.pair.campaign.suite import (
    check_suite,
    check_toolchain,
    find_sources,
    needs_of,
    with_one_seed_for_each,
)
from worker.targets.pair.target import PairTarget


class PairPlanner(Planner[PairWork]):
    target = PairTarget
    attempt = PairAttempt
    recording = PairRecording
    audit = PairAudit
    label = "an AOT/JIT"
    replay_section = "aotjit"

    def prepare(
        self, campaign: Campaign, file: Path | None, base_of: Callable[[str], Path]
    ) -> tuple[Campaign, dict[str, Path]]:
        campaign = replace(campaign, aotjit=values.naming_its_file(campaign.aotjit, file))
        check_suite(campaign.aotjit)
        if campaign.baseline:
            check_toolchain(campaign.aotjit, campaign.baseline)
        sources = find_sources(campaign.aotjit, base_of("aotjit.sources"))
        count = len(sources or campaign.aotjit.cases)
        return with_one_seed_for_each(campaign, count) if count else campaign, sources

    def suite_name(self, campaign: Campaign, work: PairWork) -> str:
        return pair_name(campaign.name, work.suite)

    def work_for(self, campaign: Campaign, offers: Sequence[Offer], *, is_local: bool) -> PairWork:
        suite = campaign.aotjit
        if reasons := why_none_fits(offers, needs_of(suite)):
            cure = "start a worker there with `farm worker --allow DIR_OR_PROGRAM`"
            raise FarmError(
                f"no worker can run this campaign: {reasons}",
                cure + ", or add --set aotjit.platform=any" * (suite.platform != "any"),
            )
        if is_local:  # So that a replay, or effective.toml, means the same from any folder.
            suite = replace(suite, work_dir=str(Path(suite.work_dir or "").absolute()))
        # The survey needs only the programs and the variables of the cases.
        distinct = {(case.aot_exe, *case.env.items()): case for case in suite.cases}.values()
        cases = tuple(CaseSpec(name="survey", aot_exe=case.aot_exe, env=case.env) for case in distinct)
        aot_exe = suite.aot_exe or ("{exe}" if suite.build else None)
        return PairWork(suite=replace(suite, aot_exe=aot_exe, cases=cases, sources=()), baseline=campaign.baseline)

    def needs_of(self, work: PairWork) -> Needs:
        return needs_of(work.suite)

    def in_force(self, campaign: Campaign, work: PairWork) -> Campaign:
        sources = ("sources/*/*",) if campaign.aotjit.sources else ()
        return replace(campaign, aotjit=replace(work.suite, cases=campaign.aotjit.cases, sources=sources))

    def to_examine(self, job: Examine, work: PairWork, root: Path, task: Task, progress: CampaignProgress) -> Examine:
        specimen = _fresh(job, root, task)
        return replace(job, work=_for_one(work, specimen, task), specimen=specimen)

    def to_reduce(self, job: Reduce, work: PairWork, root: Path, task: Task, sample: Sample) -> Reduce:
        case = root / case_path(job.index)
        specimen = _saved_specimen(case, folder.load(case / "case.json", PairCase))
        if listed := task.campaign.aotjit.cases:
            specimen = replace(specimen, case=listed[job.index])
        return replace(job, work=_for_one(work, specimen, task), specimen=specimen)

    def file_to_save(self, file: Path) -> bytes:
        return text.encode() if (text := values.file_without_values(file)) else folder.read_bytes(file)

    def task_to_save(self, task: Task) -> Task:
        return _with_suites(task, Suite.withheld)

    def task_to_resume(self, saved: Task) -> Task:
        return _with_suites(saved, values.restored)

    def failing_source(self, root: Path, sample: Sample, ordinal: int) -> str:
        return folder.load(root / str(sample.case) / "case.json", PairCase).subject

    def open_saved(self, case: Path, record: Path | None) -> SavedProgram:
        folder.verified_texts(case, folder.load(case / "case.json", PairCase).files)
        for path in [record] if record else sorted(case.glob("attempts/*/attempt.json")):
            attempt = folder.load(path, PairAttempt)
            if record or attempt.purpose == "original":
                saved = SavedPair.of(attempt, _saved_specimen(path.parent, attempt))
                return dataclasses.replace(saved, case=case, versions=attempt.versions)
        raise FarmError(f"{case} has lost its original attempt", "the folder is damaged: copy it again")

    def exported(self, entry: Entry, recording: PairRecording, executor: Executor) -> Exported:
        return export.exported(entry, recording)

    def rerun_exported(self, root: Path, entry: Entry, overrides: Sequence[str], executor: Executor) -> ReplayResult:
        return export.rerun(root / entry.folder, overrides, executor)

    def runs_with(self, work: PairWork, version: str) -> str:
        return one_line(f"programs: {clipped(', '.join(map(work.suite.spelled, work.programs)), 200)} ({version})")


def _with_suites(task: Task, change: Callable[[Suite], Suite]) -> Task:
    assert isinstance(task.work, PairWork)
    campaign = replace(task.campaign, aotjit=change(task.campaign.aotjit))
    return replace(task, campaign=campaign, work=replace(task.work, suite=change(task.work.suite)))


def _for_one(work: PairWork, specimen: Specimen, task: Task) -> PairWork:
    """Narrow the work to the programs that one listed case needs."""
    if not task.campaign.aotjit.cases:
        return work
    own = (work.suite.jit_spec.cmd, specimen.case.aot_exe or work.suite.aot_exe or "")
    return replace(work, programs={name: work.programs[name] for name in own if name in work.programs})


def _saved_specimen(base: Path, record: PairCase | PairAttempt) -> Specimen:
    digest = record.files.get(record.subject) if folder.is_evidence_path(record.subject) else None
    return with_source(record.specimen, folder.verified_text(base, record.subject, digest))


def _fresh(job: Examine, root: Path, task: Task) -> Specimen:
    suite = task.campaign.aotjit
    if suite.cases:
        return Specimen(case=suite.cases[job.index], seed=job.seed)
    if not task.sources:
        name = suite.source or (mlir.FILE_NAME if suite.generator else "case")
        return Specimen(case=CaseSpec(name=f"seed {job.seed}"), file_name=name, seed=job.seed)
    name, path = task.sources[job.index]
    text = folder.verified_text(root, path, task.files.get(path))
    return Specimen(case=CaseSpec(name=name), source=text, file_name=suite.source or PurePath(path).name, seed=job.seed)


PLANNER = PairPlanner()
