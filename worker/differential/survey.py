"""Before a campaign: pin the compiler and the generator, and leave out what this compiler does not know."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from broker.errors import FarmError
from broker.messages import MoonBitWork, Surveyed
from broker.observations import Execution
from worker.context import Context
from worker.sources import source_named
from worker.toolchains.protocol import Limits, Rigour

# The campaign's own limit is for one sample on a warm compiler.
_LEAST_BUILD_MS = 120_000


def survey(work: MoonBitWork, context: Context) -> Surveyed:
    toolchain, plan, avoid = context.toolchain_for(work), work.plan, work.generation.avoid
    source = source_named(work.generation.generator)

    def compile_canary(features: Sequence[str]) -> Execution:
        context.stop_if_abandoned()
        limits = Limits(max(plan.build_timeout_ms, _LEAST_BUILD_MS), plan.run_timeout_ms)
        configuration = plan.baseline or plan.configurations[0]
        return toolchain.execute(source.canary(features), configuration, limits, Rigour.VERDICT)

    wanted = [name for name in source.features if name not in avoid]
    unknown = rejected_features(wanted, compile_canary) if wanted else ()
    generation = replace(work.generation, avoid=avoid + unknown)
    work = replace(work, generation=generation, compiler=toolchain.compiler, revision=source.revision)
    return Surveyed(work=work, versions=toolchain.versions(), rejected_features=unknown)


def rejected_features(features: Sequence[str], compile_canary: Callable[[Sequence[str]], Execution]) -> tuple[str, ...]:
    if not _is_rejected(compile_canary(features)):
        return ()
    if _is_rejected(empty := compile_canary(())):
        raise FarmError(
            f"the compiler rejects even an empty program: {_complaint(empty)}",
            "check it with `farm doctor`, or choose another `execution.toolchain`",
        )
    return tuple(name for name in features if _is_rejected(compile_canary((name,))))


def _is_rejected(execution: Execution) -> bool:
    """A crash is no rejection: it is a bug, and the campaign should find it."""
    if not execution.build.succeeded and execution.diagnosis is None:
        raise FarmError(
            f"the canary of the generator's features could not be built: {_complaint(execution)}",
            "run `farm doctor` on the worker's machine",
        )
    return execution.diagnosis is not None and execution.diagnosis.kind == "rejected"


def _complaint(execution: Execution) -> str:
    if execution.diagnosis:
        return execution.diagnosis.message
    return f"{execution.build.status} {execution.build.stderr.strip()[:300]}".strip()
