"""Replay whole modules, with an order for each package. Each answer is saved as it comes, so a run can be resumed."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from broker import folder
from broker.config.load import assemble, flag_values
from broker.errors import FarmError
from broker.model.campaign import ExecutionSettings
from broker.model.judgements import BUILD
from broker.model.layout import new_id
from broker.model.messages import Checkpoint, PackageReplayed, ReplayPackage
from broker.model.observations import Compiler
from broker.model.programs import Program
from broker.model.records import to_json
from broker.model.routing import Needs, Offer
from broker.model.settings import Plan
from broker.text import command_line, one_line, plural
from broker.transport.link import CampaignStatus
from farm.campaign import lock
from farm.cluster import Cluster, open_cluster
from farm.cluster.dispatcher import Dispatcher, JobUpdate
from farm.cluster.location import RunLocation
from farm.report.console import say, waiting
from farm.report.junit import cases_of_modules, write_junit
from farm.report.replays import compiler_lines, markdown_report
from farm.report.steps import StepDisplay
from farm.store import replays
from farm.store.replay_summary import ReplaySummary, summarise, unknown
from farm.store.replays import ListedModule, ListedPackage, ModuleSource, PackageId, PackageRecord, ReplayRun
from farm.workflows.replay import OnCluster
from worker.planning.recording import no_such_test, refusal


class ModuleReader(Protocol):
    """What a replay of modules asks of their language."""

    def settings(self, overrides: Sequence[str], *, has_baseline: bool) -> ExecutionSettings: ...

    def settle(
        self, settings: ExecutionSettings, baseline: str | None, offers: Sequence[Offer]
    ) -> tuple[Plan, str | None]:
        """Return the plan, and the baseline's full name."""

    def read(self, path: Path, *, should_pass: bool) -> Program: ...

    def packages(self, path: Path, program: Program, test: str | None) -> dict[str, Path]:
        """Return the folder of each package to run, by its name."""

    def piece(self, program: Program, package: str) -> Program:
        """Return one package, with all that it needs."""


@dataclass(frozen=True, kw_only=True)
class ModulesRequest:
    paths: Sequence[Path]
    baseline: str | None
    overrides: Sequence[str]
    should_pass: bool
    test: str | None
    junit: Path | None
    worker: str | None
    moon: Path | None

    @property
    def flags_for_reduce(self) -> tuple[str, ...]:
        settings = (each for each in self.overrides if each.lstrip().startswith("execution"))
        moon = ("--moon", str(self.moon)) if self.moon else ()
        return (*(word for each in settings for word in ("--set", each)), *moon, *["--should-pass"] * self.should_pass)


def replay_modules(request: ModulesRequest, location: RunLocation, reader: ModuleReader) -> ReplaySummary:
    settings = reader.settings(request.overrides, has_baseline=request.baseline is not None)
    output = {name: value for name, value in flag_values(request.overrides).items() if name.startswith("output.")}
    root = Path(assemble(output).output.directory, f"replay-{new_id()}")
    with ExitStack() as stack:
        display = stack.enter_context(StepDisplay())
        with folder.whole_folder(root) as draft:
            modules = _read_all(request, reader, draft, display)
            toolchains = tuple(filter(None, (settings.toolchain, request.baseline)))
            cluster = stack.enter_context(open_cluster(location, toolchains))
            cluster.wait_for_offers()
            plan, baseline = reader.settle(settings, request.baseline, OnCluster(cluster, request.worker).offers(None))
            found = _ask_for_compilers(cluster, plan, baseline, request.worker)
            run = ReplayRun(
                plan=plan,
                compiler=found.compiler,
                baseline=baseline,
                baseline_compiler=found.baseline_compiler,
                test=request.test,
                modules=modules,
                flags=request.flags_for_reduce,
                junit=str(request.junit.absolute()) if request.junit else None,
            )
            folder.save(draft / replays.RUN_FILE, to_json(run))
        stack.enter_context(lock.holding(root))
        pending = [package for package, _ in run.packages()]
        _PackageOrders(root, run, reader, display).run(cluster, pending, request.worker)
        return _conclude(root, run)


def resume_modules(root: Path, location: RunLocation, reader: ModuleReader, *, retries_errors: bool) -> ReplaySummary:
    """Run the packages that have no record. With `retries_errors`, also those of which something is unknown."""
    run = folder.load(root / replays.RUN_FILE, ReplayRun)

    def is_pending(package: PackageId) -> bool:
        record = replays.saved_record(root, package)
        return record is None or (retries_errors and any(each.conclusion == "unknown" for each in record.judgements))

    with lock.holding(root):
        if pending := [package for package, _ in run.packages() if is_pending(package)]:
            (root / replays.SUMMARY_FILE).unlink(missing_ok=True)
            toolchains = tuple(filter(None, (run.plan.toolchain, run.baseline)))
            with StepDisplay() as display, open_cluster(location, toolchains) as cluster:
                _PackageOrders(root, run, reader, display).run(cluster, pending, None)
        return _conclude(root, run)


def _read_all(
    request: ModulesRequest, reader: ModuleReader, root: Path, display: StepDisplay
) -> tuple[ListedModule, ...]:
    """Read each module and save its source. One that cannot be read costs only itself, unless none can."""
    paths = list({path.resolve(): path for path in request.paths}.values())
    modules, errors = [], []
    for number, path in enumerate(paths):
        display.step = f"reading {path} ({number + 1} of {len(paths)})"
        try:
            program, packages = _read(path, request, reader)
        except FarmError as error:
            errors.append(error)
            problem = f"it could not be read: {error.cause}; {' '.join(error.cure.split())}"
            modules.append(ListedModule(path=_as_text(path), problem=_as_text(problem)))
        else:
            folder.save(replays.source_path(root, number), to_json(ModuleSource(program=program)))
            listed = tuple(ListedPackage(name, _as_text(place)) for name, place in packages.items())
            unrun = {name: why for name, why in program.unrun.items() if (request.test or "") in name}
            modules.append(ListedModule(path=_as_text(path), packages=listed, unrun=unrun))
    display.step = ""
    if not any(module.packages or module.unrun for module in modules):
        raise errors[0] if errors else no_such_test(request.test or "")
    return tuple(modules)


def _read(path: Path, request: ModulesRequest, reader: ModuleReader) -> tuple[Program, dict[str, Path]]:
    try:
        program = reader.read(path, should_pass=request.should_pass)
        return program, reader.packages(path, program, request.test)
    except OSError as error:
        raise FarmError(f"cannot read {error.filename or path}: {error.strerror}", "check its permissions") from None


def _as_text(name: object) -> str:
    """A file's name need not be Unicode, and a record must be."""
    return str(name).encode(errors="backslashreplace").decode()


def _needs(plan: Plan, worker: str | None, compiler: Compiler | None = None) -> Needs:
    return Needs(toolchain=plan.toolchain, configurations=plan.configurations, worker=worker, compiler=compiler)


def _ask_for_compilers(cluster: Cluster, plan: Plan, baseline: str | None, worker: str | None) -> PackageReplayed:
    """Learn one worker's compilers. Every later order names them, so that a run never mixes two of one name."""
    job = ReplayPackage(plan=replace(plan, configurations=()), program=Program(files={}), baseline=baseline)
    with Dispatcher(cluster, "replay", _needs(plan, worker).with_baseline(baseline)) as dispatcher:
        answer = dispatcher.ask(job)
    if not isinstance(answer, PackageReplayed):
        raise refusal(answer)
    return answer


class _PackageOrders:
    """Keeps the workers busy with a run's packages, and saves each answer."""

    def __init__(self, root: Path, run: ReplayRun, reader: ModuleReader, display: StepDisplay) -> None:
        self._root, self._run, self._reader, self._display = root, run, reader, display
        self._packages = dict(run.packages())
        self._open: dict[int, PackageId] = {}
        """By the identity of their jobs, since two modules may have the same code."""
        self._announced: set[str] = set()
        self._done = 0
        self._source = lru_cache(1)(lambda number: folder.load(replays.source_path(root, number), ModuleSource).program)

    def run(self, cluster: Cluster, pending: Sequence[PackageId], worker: str | None) -> None:
        run, total = self._run, len(self._packages)
        self._done = total - len(pending)
        for line in compiler_lines(run.compiler, run.baseline_compiler, run.plan.configurations):
            say(line)
        say(f"{plural(total, 'package')} of {plural(len(run.modules), 'module')}, saved in {one_line(str(self._root))}")
        if self._done:
            say(f"resuming after {plural(self._done, 'package')}")
        needs = _needs(run.plan, worker, run.compiler).with_baseline(run.baseline, run.baseline_compiler)
        try:
            with Dispatcher(cluster, self._root.resolve().name, needs) as dispatcher:
                dispatcher.status = lambda: CampaignStatus(
                    name="replay", done=self._done, planned=total, findings=len(self._announced)
                )
                self._serve(dispatcher, iter(pending))
        except KeyboardInterrupt:
            raise self._stopped("interrupted") from None
        except FarmError as error:
            raise self._stopped(error.cause, f"{error.cure}\n  ") from None

    def _serve(self, dispatcher: Dispatcher, pending: Iterator[PackageId]) -> None:
        while self._done < len(self._packages):
            if lock.is_cancelled(self._root):
                raise FarmError("the replay was cancelled", "no package that had finished is lost")
            while (dispatcher.room > 0 or dispatcher.is_idle) and (package := next(pending, None)):
                job = self._job_for(package)
                self._open[id(job)] = package
                dispatcher.submit(job, is_long=True)
            oldest = self._packages[next(iter(self._open.values()))].name
            self._display.step = f"{self._done} of {plural(len(self._packages), 'package')} done; running {oldest}"
            for update in dispatcher.poll():
                if not isinstance(update.body, Checkpoint):
                    self._save(self._open.pop(id(update.job)), update)
            if dispatcher.waiting_for:
                waiting(dispatcher.waiting_for)
        self._display.step = ""

    def _job_for(self, package: PackageId) -> ReplayPackage:
        run = self._run
        return ReplayPackage(
            plan=run.plan,
            program=self._reader.piece(self._source(package[0]), self._packages[package].name),
            test=run.test,
            baseline=run.baseline,
            compiler=run.compiler,
            baseline_compiler=run.baseline_compiler,
        )

    def _save(self, package: PackageId, update: JobUpdate) -> None:
        answer = update.body
        assert not isinstance(answer, Checkpoint)
        if isinstance(answer, PackageReplayed) and answer.judgements:
            record = PackageRecord(worker=update.worker, judgements=answer.judgements, skipped=answer.skipped)
        else:
            error = refusal(answer)
            record = PackageRecord(worker=update.worker, judgements=(unknown(f"{error.cause}; {error.cure}", BUILD),))
        folder.save(replays.record_path(self._root, package), to_json(record), replace=True)
        self._done += 1
        for each in record.judgements:
            if each.conclusion in ("regression", "difference") and each.cause not in self._announced:
                self._announced.add(each.cause)
                self._display.say(f"{each.conclusion} in {self._packages[package].name}")

    def _stopped(self, cause: str, cure: str = "") -> FarmError:
        """Write a report of what is done, and return the error that says how to go on."""
        summary = summarise(self._run, str(self._root), partial(replays.saved_record, self._root))
        folder.save(self._root / replays.REPORT_FILE, markdown_report(summary), replace=True)
        resume = command_line("farm", "resume", self._root)
        return FarmError(
            cause, f"{cure}{self._done} of {len(self._packages)} packages are saved; finish with: {resume}"
        )


def _conclude(root: Path, run: ReplayRun) -> ReplaySummary:
    record_of = partial(replays.saved_record, root)
    summary = summarise(run, _as_text(root), record_of)
    reports = {replays.REPORT_FILE: markdown_report(summary), replays.SUMMARY_FILE: to_json(summary)}
    folder.save_all(root, reports, replace=True)
    if run.junit:
        write_junit(Path(run.junit), cases_of_modules(run, record_of))
    return summary
