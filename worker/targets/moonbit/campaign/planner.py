"""Plan a MoonBit campaign's orders, and open what it has saved."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from broker import folder
from broker.config.load import FIELDS
from broker.config.schema import check_value
from broker.errors import FarmError
from broker.model.campaign import Campaign
from broker.model.messages import Examine, MoonBitWork, Reduce
from broker.model.programs import MAIN_FILE
from broker.model.records import Attempt, Files, Group, Notice, Sample
from broker.model.routing import Needs, Offer
from broker.model.task import Task
from worker.planning.export import Entry, Exported
from worker.planning.planner import CodeUnderTest, Planner
from worker.planning.progress import CampaignProgress, Experience
from worker.planning.recording import Executor, ReplayResult, SavedProgram
from worker.targets.moonbit.campaign import export
from worker.targets.moonbit.campaign.audit import ProgramAudit
from worker.targets.moonbit.campaign.corpus import found_folders, some_files
from worker.targets.moonbit.campaign.early import on_js_alone, searched_early
from worker.targets.moonbit.campaign.material import least_met, some_kept, some_reproducers
from worker.targets.moonbit.campaign.module import found_module, read_module, saved_module
from worker.targets.moonbit.campaign.plan import (
    check_configurations,
    check_generation,
    for_generator,
    plan_needs,
    settings_of,
    settle,
    settle_gate,
)
from worker.targets.moonbit.campaign.project import is_project
from worker.targets.moonbit.campaign.saved import ProgramRecording, open_evidence, open_program, open_saved
from worker.targets.moonbit.campaign.sharing import early_source, next_source
from worker.targets.moonbit.campaign.steering import steered
from worker.targets.moonbit.generators import source_named
from worker.targets.moonbit.running.saving import listing_name
from worker.targets.moonbit.running.target import MoonBitTarget


class MoonBitPlanner(Planner[MoonBitWork]):
    target = MoonBitTarget
    attempt = Attempt
    recording = ProgramRecording
    audit = ProgramAudit
    label = "a MoonBit"

    def check_fields(self, campaign: Campaign) -> None:
        check_generation(campaign.generation, campaign.execution)
        if campaign.baseline and campaign.generation.module:
            raise FarmError(
                "a hunt in a module takes no baseline",
                "to compare two compilers on it, run `farm replay PATH --baseline TOOLCHAIN`",
            )
        if campaign.baseline:
            check_value("baseline", campaign.baseline, FIELDS["execution.toolchain"], "--baseline")
        check_configurations(campaign.execution)

    def prepare(
        self, campaign: Campaign, file: Path | None, base_of: Callable[[str], Path]
    ) -> tuple[Campaign, dict[str, Path]]:
        folders = found_folders(campaign.generation.corpus, base_of("generation.corpus"))
        module = campaign.generation.module and found_module(campaign.generation.module, base_of("generation.module"))
        return replace(campaign, generation=replace(campaign.generation, corpus=folders, module=module)), {}

    def code_under_test(self, campaign: Campaign) -> CodeUnderTest | None:
        generation = campaign.generation
        return read_module(Path(generation.module), generation.generator) if generation.module else None

    def suite_name(self, campaign: Campaign, work: MoonBitWork) -> str | None:
        """Keep each module's findings apart. All other campaigns test the same compiler, and share theirs."""
        return work.subject_name and f"module {work.subject_name}"

    def toolchains(self, campaign: Campaign) -> tuple[str, ...]:
        return tuple(filter(None, (campaign.execution.toolchain, campaign.baseline)))

    def work_for(self, campaign: Campaign, offers: Sequence[Offer], *, is_local: bool) -> MoonBitWork:
        if campaign.baseline is None:
            plan, baseline = settle(campaign.execution, offers), None
        else:
            plan, baseline = settle_gate(campaign.execution, campaign.baseline, offers)
        return MoonBitWork(
            generation=campaign.generation,
            plan=for_generator(plan, campaign.generation),
            baseline=baseline,
            may_leave_out=campaign.execution.configurations == "all",
        )

    def early_work(self, campaign: Campaign, work: MoonBitWork) -> MoonBitWork | None:
        return on_js_alone(work) if campaign.duration and campaign.reduction.candidate_limit else None

    def needs_of(self, work: MoonBitWork) -> Needs:
        own = replace(plan_needs(work.plan), compiler=work.compiler)
        return own.with_baseline(work.baseline, work.baseline_compiler)

    def in_force(self, campaign: Campaign, work: MoonBitWork) -> Campaign:
        execution = settings_of(work.plan)
        return replace(campaign, baseline=work.baseline, generation=work.generation, execution=execution)

    def check_something_is_left(self, work: MoonBitWork, root: Path, notices: Sequence[Notice]) -> None:
        if work.generation.module:
            saved_module(root).check_something_is_left(notices)

    def to_examine(
        self, job: Examine, work: MoonBitWork, root: Path, task: Task, progress: CampaignProgress
    ) -> Examine:
        """Choose the sample's source. With `adapt`, also tell it what has been learnt so far."""
        if searched := searched_early(root, job.index):
            return replace(job, source=searched.facts.settings.generator, searched=searched)
        generation, module = work.generation, saved_module(root) if work.generation.module else None
        idle = module.idle_sources(progress.turns, progress.left_out) if module else ()
        name = next_source(generation, job.seed, progress.yields, work.build_seconds, idle)
        name = early_source(job.index) if work.is_early else name
        source = source_named(name)
        job = replace(
            job, source=name, corpus=some_files(generation.corpus, job.seed) if source.builds_on_programs else ()
        )
        confirmed = [signature for bug in progress.bugs for signature in bug.seen_signatures]
        known = tuple(dict.fromkeys((*confirmed, *progress.sighted)))
        if module:
            job = replace(
                job, subject=module.subject(name, progress.turns.get(name, 0), progress.left_out), known=known
            )
        if not generation.adapt:
            return job
        experience = progress.experience.get(name, Experience())
        if source.builds_on_programs:
            reproducers = some_reproducers(progress.bug_programs, job.seed)
            job = replace(job, reproducers=reproducers, kept=some_kept(experience, job.seed))
        topics = [topic for topic in source.topics() if topic not in generation.avoid]
        favouring = replace(generation, favour=generation.favour or least_met(topics, experience, job.seed))
        return replace(
            job,
            work=steered(replace(work, generation=favouring), job.seed, progress.bugs),
            known=known,
            suspects=progress.suspects if name == "library" else (),
        )

    def to_reduce(self, job: Reduce, work: MoonBitWork, root: Path, task: Task, sample: Sample) -> Reduce:
        saved = open_evidence(root / str(sample.case), root / str(sample.evidence))
        if facts := sample.generation:
            work = replace(work, generation=facts.settings, revision=facts.revision)
        return replace(job, work=work, programs=saved.programs)

    def failing_source(self, root: Path, sample: Sample, ordinal: int) -> str:
        if member := sample.symptoms[ordinal].member:
            return f"{folder.load(root / str(sample.evidence) / 'group.json', Group).members[member]}/{MAIN_FILE}"
        program = folder.load(root / str(sample.evidence) / "attempt.json", Attempt).program
        if call_test := program.call_test_named(sample.symptoms[ordinal].test):
            return f"{str(sample.evidence).removeprefix(f'{sample.case}/')}/{call_test.file}"
        return listing_name(program, "original")

    def open_saved(self, case: Path, record: Path | None) -> SavedProgram:
        return open_saved(case, record)

    def open_own_program(self, path: Path, expect: Path | None, should_pass: bool) -> SavedProgram | None:
        return open_program(path, expect, should_pass) if not path.is_dir() or is_project(path) else None

    def exported(self, entry: Entry, recording: ProgramRecording, executor: Executor) -> Exported:
        return export.exported(entry, recording, executor)

    def shared_export_files(self, entries: Sequence[Entry]) -> Files:
        return export.reminder(entries)

    def rerun_exported(self, root: Path, entry: Entry, overrides: Sequence[str], executor: Executor) -> ReplayResult:
        return export.rerun(root, entry, overrides, executor)

    def runs_with(self, work: MoonBitWork, version: str) -> str:
        return f"toolchain: {work.plan.toolchain} ({version}) on {', '.join(work.plan.configurations)}"


PLANNER = MoonBitPlanner()
