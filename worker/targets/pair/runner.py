"""Build and run one specimen of a campaign, in a private folder if it has a source."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock
from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.observations import Observation
from broker.model.pairs import Row, Specimen, Suite
from broker.model.records import MACHINE_TROUBLE, VARIES, FindingKind, sha256
from worker import sandbox
from worker.context import Context
from worker.pipeline.observe import patient_limit
from worker.settings import cache_folder
from worker.targets.pair import confining, judge, programs, trouble
from worker.targets.pair.case import Pair, isolation_root, new_run_id, prepare, run_pair
from worker.targets.pair.diffs import with_wrong_sides
from worker.targets.pair.hashing import PLACEHOLDER
from worker.targets.pair.masking import secrets_of
from worker.targets.pair.permission import Permission
from worker.targets.pair.problems import Refusal

MAX_SOURCE_BYTES = 2**20
_BUILD_OUTPUT_BYTES = 64 * 1024


@dataclass(frozen=True)
class PairRun:
    """There is no row unless every build succeeded."""

    builds: tuple[Observation, ...]
    row: Row | None
    error: str | None = None
    """The machine's trouble."""
    variation: str | None = None
    """How a side differed from itself, when it ran again."""
    patient_retry: Row | None = None
    """The second try, if a side was late in that too."""
    is_slow: bool = False
    """It finished only in its second try."""

    @property
    def doubt(self) -> str | None:
        """Why it shows nothing, whatever its row says."""
        if self.error or self.variation:
            return MACHINE_TROUBLE if self.error else VARIES
        return trouble.MAY_NOT_HAVE_STARTED if self.row and trouble.may_not_have_started(self.row) else None

    @property
    def is_right(self) -> bool:
        return self.row is not None and self.row.verdict == "consistent" and not self.doubt

    @property
    def finding(self) -> FindingKind | None:
        return None if self.doubt else judge.finding(self.builds, self.row, self.patient_retry)

    @property
    def has_one_late_side(self) -> bool:
        row = self.row
        return not self.error and row is not None and not row.error and row.aot.timed_out != row.jit.timed_out


@dataclass(frozen=True)
class PairRunner:
    context: Context
    suite: Suite
    index: int

    def generated(self, specimen: Specimen) -> str:
        """Run the `generate` command, and return what it prints. Its folder is empty, so its files get full paths."""
        name, *words = self.suite.generate or ()
        arguments = [programs.argument(word, self._work_dir) for word in words]
        with self._private_folder(specimen) as folder:
            seen = self._tool((name, *arguments), specimen, folder, prints_source=True)
        if not seen.succeeded:
            ending = f"printed over {MAX_SOURCE_BYTES} bytes" if seen.status == "output-limit" else seen.status
            said = f"{ending} {'' if seen.code is None else seen.code} {seen.stderr.strip()[:300]}".strip()
            cure = f"run that command by hand, with this seed. If it works there: {confining.CURE}"
            missing = [word for word in arguments if programs.is_relative_file_name(word) and word in seen.stderr]
            if missing and not confining.denial_of_tool(seen, specimen) and "no such file" in seen.stderr.lower():
                cure = f"there is no `{missing[0]}` in {self._work_dir}: give its full path, or set `aotjit.workDir`"
            raise FarmError(f"`aotjit.generate` failed: {said}", cure)
        return seen.stdout.replace("\r\n", "\n")

    def on(self, toolchain: str) -> "PairRunner":
        return PairRunner(self.context, replace(self.suite, toolchain=toolchain), self.index)

    def patient(self) -> "PairRunner":
        """Return a runner whose time limit is long enough to prove a hang."""
        timeout_ms = patient_limit(self.suite.timeout_ms)
        return PairRunner(self.context, replace(self.suite, timeout_ms=timeout_ms), self.index)

    def invalidity(self, specimen: Specimen) -> str | None:
        """Return the complaint of the first `validate` command that refuses the source, if one does."""
        if not self.suite.validators or specimen.source is None:
            return None
        with self._private_folder(specimen) as folder:
            checks = (self._tool(command, specimen, folder) for command in self.suite.validators)
            failed = next((each for each in checks if not each.succeeded), None)
        if failed and (denial := confining.denial_of_tool(failed, specimen)):
            raise FarmError(f"`aotjit.validate` could not judge the source: {denial}", "then run the campaign again")
        return judge.build_failure((failed,)) if failed else None

    def run(self, specimen: Specimen) -> PairRun:
        if specimen.source is None:
            return _checked((), self._run_listed(specimen), specimen, self._work_dir)
        builds: list[Observation] = []
        with self._private_folder(specimen) as folder:
            for command in self.suite.build:
                builds.append(self._tool(command, specimen, folder))
                if not builds[-1].succeeded:
                    return _checked(tuple(builds), None, specimen)
            row = with_wrong_sides(self._run_built(specimen, folder), specimen.expected, self.suite)
            return _checked(tuple(builds), row, specimen)

    @property
    def _work_dir(self) -> Path:
        return programs.folder(self.suite.work_dir, Path.cwd())

    @property
    def _permission(self) -> Permission:
        return Permission(self.context.allowed)

    @property
    def _confiner(self) -> confining.Confiner:
        return confining.Confiner(self.context, self.suite, self._work_dir)

    def _run_listed(self, specimen: Specimen) -> Row:
        work_dir, watched = self._work_dir, self.suite.side_effects
        suite = _with_sides(self.suite, partial(self.suite.words, passes=()))
        is_private = self.suite.parallel or (watched and watched.isolate)
        with sandbox.scratch_folder() as temporary:
            pair = prepare(suite, specimen.case, work_dir, work_dir, confining.environment_in(temporary))
            pair = self._confiner.for_sides(pair.masking(secrets_of(self.suite, specimen)), [temporary])
            with _one_at_a_time([] if is_private else [pair.aot.cwd, pair.jit.cwd]):
                return self._run_pair(pair, self._permission, work_dir)

    def _run_built(self, specimen: Specimen, folder: Path) -> Row:
        suite = _with_sides(self.suite, partial(_filled, self.suite, specimen, folder))
        pair = prepare(suite, specimen.case, self._work_dir, folder, confining.environment_in(folder))
        pair = self._confiner.for_sides(pair.masking(secrets_of(self.suite, specimen)), [folder])
        return self._run_pair(pair, self._permission.with_folder(folder), folder)

    def _run_pair(self, pair: Pair, permission: Permission, base: Path) -> Row:
        self.context.stop_if_abandoned()
        for launch in (pair.aot, pair.jit):
            permission.check_program(Path(launch.command[0]))
        with isolation_root(base, f"{new_run_id()}-{os.urandom(4).hex()}", is_shared=True) as root:
            return run_pair(pair, self.index + 1, self.suite, self._work_dir, root, self.suite.max_memory_bytes or None)

    def _tool(
        self, command: Sequence[str], specimen: Specimen, folder: Path, *, prints_source: bool = False
    ) -> Observation:
        self.context.stop_if_abandoned()
        name, *arguments = _filled(self.suite, specimen, folder, command)
        program = programs.command(name, self._work_dir, "COMMAND_NOT_FOUND")
        self._permission.with_folder(folder).check_program(program)
        if prints_source:
            confinement = self._confiner.for_generator(program, arguments, folder)
        else:
            confinement = self._confiner.for_tool(program, folder)
        return sandbox.observe(
            (str(program), *arguments),
            timeout_ms=self.suite.build_timeout_ms,
            output_limit=MAX_SOURCE_BYTES if prints_source else _BUILD_OUTPUT_BYTES,
            # A compiler may warn at any length, but a source that is cut short is no source.
            kill_on_overflow=prints_source,
            env=confining.environment_in(folder),
            cwd=folder,
            confinement=confinement,
        )

    @contextmanager
    def _private_folder(self, specimen: Specimen) -> Iterator[Path]:
        with sandbox.scratch_folder() as folder:
            if specimen.source is not None:
                (folder / str(specimen.file_name)).write_bytes(specimen.source.encode())
            yield folder


def _checked(builds: tuple[Observation, ...], row: Row | None, specimen: Specimen, *folders: Path) -> PairRun:
    """Look for the machine's trouble while the private folder, which may be what fills the disk, is still there."""
    if row and trouble.went_well(row):
        return PairRun(builds, row, confining.denial_of_sides(row, specimen, agree=True))
    if row:
        denial, said = confining.denial_of_sides(row, specimen, agree=False), trouble.of_row(row)
    else:
        denial, said = (
            confining.denial_of_tool(builds[-1], specimen),
            trouble.of_build(builds[-1], specimen.source or ""),
        )
    # The dynamic loader may say of a library that it cannot read only that there is none.
    if said and (denial or "error while loading shared" in said):
        said += f"; if the file is sound: {confining.CURE}"
    used = (Path(tempfile.gettempdir()), *folders, *(Path(side.cwd) for side in ((row.aot, row.jit) if row else ())))
    return PairRun(builds, row, said or denial or trouble.of_folders(used))


def _with_sides(suite: Suite, fill: Callable[[Sequence[str]], tuple[str, ...]]) -> Suite:
    aot, jit = map(fill, suite.commands[-2:])
    jit_spec = replace(suite.jit_spec, cmd=jit[0], args=jit[1:])
    return replace(suite, aot_exe=aot[0] or None, aot_args=aot[1:], jit_spec=jit_spec)


def _filled(suite: Suite, specimen: Specimen, folder: Path, command: Sequence[str]) -> tuple[str, ...]:
    values = {
        "seed": str(specimen.seed),
        "source": str(folder / str(specimen.file_name)),
        "exe": str(folder / ("aot.exe" if os.name == "nt" else "aot")),
        "dir": str(folder),
    }
    return tuple(
        PLACEHOLDER.sub(lambda found: values[found[1]], word) for word in suite.words(command, specimen.passes)
    )


@contextmanager
def _one_at_a_time(folders: Sequence[Path]) -> Iterator[None]:
    """Lock these folders against this user's other workers, in one order, so that two cases cannot deadlock."""
    with ExitStack() as held:
        for name in sorted({os.path.normcase(os.path.realpath(folder)) for folder in folders}):
            lock = cache_folder() / "locks" / sha256(ascii(name))[:16]
            try:
                held.enter_context(FileLock(lock, poll_interval=0.005))
            except OSError as error:
                raise Refusal("SPAWN_FAILED", f"cannot lock {lock}: {error}", "make that folder writable") from None
        yield
