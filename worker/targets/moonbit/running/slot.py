"""The warm compilers of one slot of a worker."""

from broker.errors import FarmError, Unfit
from broker.model.observations import Compiler, Execution
from broker.model.programs import Programs
from broker.model.routing import names_a_path
from worker.context import Context
from worker.targets.moonbit.generators.own_foreign_code import is_own_foreign_code
from worker.targets.moonbit.project.portability import foreign_part
from worker.targets.moonbit.toolchains.protocol import Toolchain
from worker.targets.moonbit.toolchains.stages import open_at_any_stage


class WarmToolchains:
    def __init__(self, _context: Context) -> None:
        self.by_name: dict[str, Toolchain] = {}
        self.trivial_runs: dict[tuple[Compiler, str], Execution] = {}
        """How a program that only prints last ran, by compiler and configuration. Time limits grow with it."""

    def close(self) -> None:
        while self.by_name:
            self.by_name.popitem()[1].close()


def warm_toolchain(
    context: Context, name: str, compiler: Compiler | None = None, beside: str | None = None
) -> Toolchain:
    """Open a toolchain, which must be that `compiler` if one is given. Only the one `beside` it stays open too."""
    if names_a_path(name) and context.allowed is not None:
        raise FarmError(
            f"worker {context.worker} runs no compiler that is named by a path",
            "name it on that machine, with `farm toolchains install moon@NAME --from PATH`",
        )
    warm = context.kept(WarmToolchains).by_name
    if name not in warm:
        # A warm compiler takes a gigabyte, so a slot keeps only those of one job.
        for other in warm.keys() - {beside}:
            warm.pop(other).close()
        warm[name] = open_at_any_stage(name, context.moon_path)
    if compiler and compiler.sha256 != warm[name].compiler.sha256:
        raise Unfit(
            "has another compiler than the campaign began with",
            "restart the worker, so that it announces the one that it has now",
        )
    return warm[name]


def refuse_foreign_code(context: Context, programs: Programs) -> None:
    built = (each for each in programs if not (each.judged_after == "check" and each.is_one_file))
    parts = (foreign_part(each, is_own_foreign_code) for each in built)
    if not context.allows_foreign_code and (part := next(filter(None, parts), None)):
        raise FarmError(
            f"worker {context.worker} runs only MoonBit, and this program has {part}",
            "run it on your own machine, without --on; or ask the worker's operator for --allow-foreign-code",
        )
