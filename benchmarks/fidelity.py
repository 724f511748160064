"""Whether the warm compiler's shortcuts change any result: each seed again in fresh processes, on the whole library."""

from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial

import click

from benchmarks.measure import show
from broker.observations import Execution
from broker.settings import Generation
from worker.differential.judge import status_of
from worker.identity import normalise
from worker.settings import default_jobs
from worker.sources import source_named
from worker.toolchains import DEFAULT_NPM, NPM_CONFIGURATIONS, open_toolchain
from worker.toolchains.protocol import Limits, Rigour

LIMITS = Limits(build_timeout_ms=120_000, run_timeout_ms=1000)


def _result(execution: Execution) -> tuple[str, str | None, str | None]:
    status, run, diagnosis = status_of(execution, "text-v1"), execution.run, execution.diagnosis
    stdout = run.stdout if run and status != "timed-out" else None
    return status, stdout, normalise(diagnosis.message) if diagnosis else None


def compare(seeds: range, each: int) -> list[tuple[str, bool, bool]]:
    """For each result: its name, whether both ways agree, and whether it is a failure."""
    results = []
    with closing(open_toolchain(DEFAULT_NPM)) as toolchain:
        for seed in seeds:
            generation = Generation(generator="swarm" if seed % 2 else "template-rules-v2")
            (program,) = source_named(generation.generator).make(seed, generation).programs
            fast = {name: toolchain.execute(program, name, LIMITS, Rigour.VERDICT) for name in NPM_CONFIGURATIONS}
            for turn in range(seed // 2, seed // 2 + each):
                name = NPM_CONFIGURATIONS[turn % len(NPM_CONFIGURATIONS)]
                fresh = _result(toolchain.execute(program, name, LIMITS, Rigour.STRICT))
                results.append((f"seed {seed} on {name}", _result(fast[name]) == fresh, fresh[0] != "valid"))
    return results


@click.command(context_settings={"show_default": True})
@click.option("--samples", type=click.IntRange(1), default=500, help="Odd seeds are of swarm, even ones of templates.")
@click.option("--each", type=click.IntRange(1, 6), default=6, help="Configurations checked for each, in rotation.")
@click.option("--jobs", type=click.IntRange(1), default=default_jobs())
def main(samples: int, each: int, jobs: int) -> None:
    """Exits 1 if any status, output or message differs."""
    share = -(-samples // jobs)
    shares = [range(samples)[first : first + share] for first in range(0, samples, share)]
    with ProcessPoolExecutor(jobs) as pool:
        results = [result for part in pool.map(partial(compare, each=each), shares) for result in part]
    changed = [name for name, agrees, _ in results if not agrees]
    failures = sum(is_failure for _, _, is_failure in results)
    show({"results": f"{len(results)} of {samples} samples, {failures} of them failures", "changed": changed or 0})
    if changed:
        raise click.ClickException("a shortcut changed a result")


if __name__ == "__main__":
    main()
