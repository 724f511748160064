"""Our typed reducer beside Shrink Ray, from the same unreduced source and with the same predicate.

The predicate sees only text, so the failures are crashes, invalid artifacts and backends that disagree.
"""

import itertools
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import click
from msgspec.structs import replace

from benchmarks.peer import run_shrink_ray
from broker.errors import FarmError
from broker.model.programs import Programs, one_file
from broker.model.records import Signature, Symptom
from broker.model.reductions import Outcome
from broker.model.settings import Generation, Plan
from farm.report.console import say
from worker.context import Context
from worker.reduce.search import Search
from worker.reduce.text import solid_bytes
from worker.targets.moonbit.generators import source_named
from worker.targets.moonbit.running.preserving import outcome
from worker.targets.moonbit.running.runner import Runner
from worker.targets.moonbit.running.runs import run_all
from worker.targets.moonbit.running.slot import warm_toolchain
from worker.targets.moonbit.running.symptoms import symptoms_of
from worker.targets.moonbit.toolchains import DEFAULT_NPM, NPM_CONFIGURATIONS
from worker.targets.moonbit.toolchains.protocol import Strictness

PLAN = Plan(toolchain=DEFAULT_NPM, configurations=NPM_CONFIGURATIONS)
SOURCE, SETTINGS = source_named("swarm"), Generation(generator="swarm")
PEER_ALLOWANCE = 5
# A hang makes each call slow, and a rejection is too easy to imitate with text that is simply wrong.
SKIPPED = ("hang", "rejected-valid-program")
ROW = "{:>10} {:>6} {:>6} {:>6} {:>6} {:>6} {:>9} {:>7}  {}"


@dataclass(frozen=True)
class Failure:
    seed: int
    programs: Programs
    symptom: Symptom


@dataclass
class Predicate:
    """A call is a text that it has not seen before. The original is free."""

    runner: Runner
    symptom: Symptom
    original: str
    seen: dict[str, Outcome] = field(default_factory=dict)

    def outcome(self, text: str) -> Outcome:
        # The original really runs each time, since Shrink Ray sets its timeout by how long that takes.
        if text == self.original:
            return try_text(self.runner, self.symptom, text)
        if text not in self.seen:
            self.seen[text] = try_text(self.runner, self.symptom, text)
        return self.seen[text]

    @property
    def calls(self) -> int:
        return len(self.seen)

    @property
    def smallest(self) -> str:
        """Of all that failed, whether or not the reducer would call it its best."""
        return min([self.original, *(text for text in self.seen if self.seen[text] == "kept")], key=solid_bytes)


def try_text(runner: Runner, symptom: Symptom, text: str) -> Outcome:
    return outcome(symptom, one_file(text), lambda name: runner.run_one(one_file(text), name, Strictness.SEARCH))


def failures(runner: Runner, seed_start: int) -> Iterator[Failure]:
    """At most one from a seed, and each with a signature of its own."""
    known: set[Signature] = set()
    for seed in itertools.count(seed_start):
        programs = SOURCE.make(seed, SETTINGS).programs
        source = programs[0].listing
        for found in symptoms_of(run_all(runner, (one_file(source),), Strictness.VERDICT), one_file(source)):
            # One message on other backends is most likely the same bug.
            signature = replace(found.signature, configurations=()) if found.signature.message else found.signature
            symptom = replace(found, controls=found.controls[:1])
            if signature.kind in SKIPPED or signature in known:
                continue
            if try_text(runner, symptom, source) == "kept":
                known.add(signature)
                yield Failure(seed, programs, symptom)
                break


def reduce_typed(failure: Failure, predicate: Predicate, limit: int) -> None:
    form = SOURCE.form(failure.programs, failure.seed, SETTINGS, failure.symptom.probe)
    assert form is not None
    Search(form.start, form.space, lambda tree: predicate.outcome(form.programs(tree)[0].listing), limit=limit).run()


def compare(runner: Runner, failure: Failure, command: str, limit: int) -> tuple[Predicate, Predicate]:
    source = failure.programs[0].listing
    ours, peer = (Predicate(runner, failure.symptom, source) for _ in range(2))
    reduce_typed(failure, ours, limit)
    cap = PEER_ALLOWANCE * ours.calls
    if missed := run_shrink_ray(command, source, lambda text: peer.outcome(text) == "kept", lambda: peer.calls >= cap):
        say(f"note: on seed {failure.seed}, Shrink Ray did not wait for {missed} of its answers")
    return ours, peer


def row(failure: Failure, ours: Predicate, peer: Predicate, seconds: float) -> str:
    start, our_size, peer_size = map(solid_bytes, (ours.original, ours.smallest, peer.smallest))
    signature = failure.symptom.signature
    what = f"{signature.kind} on {', '.join(signature.configurations)} {signature.message[:60]}"
    ratio = f"{peer_size / our_size:.2f}"
    return ROW.format(failure.seed, start, our_size, ours.calls, peer_size, peer.calls, ratio, round(seconds), what)


@click.command(context_settings={"show_default": True})
@click.option("--failures", "count", type=click.IntRange(1), default=5, help="How many to reduce.")
@click.option("--seed-start", type=int, default=0, help="Where the scan for failures starts.")
@click.option("--limit", type=click.IntRange(1), default=2000, help="Our calls at most, for each failure.")
@click.option("--shrinkray", default="shrinkray", help="The peer's command.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="A folder for both reducers' results.")
def main(count: int, seed_start: int, limit: int, shrinkray: str, keep: Path | None) -> None:
    """Sizes are in bytes that are not white space. Shrink Ray gets five times the calls that we used."""
    if (command := shutil.which(shrinkray)) is None:
        sys.exit(f"error: no `{shrinkray}`\n  with Python 3.12 or newer: pip install --only-binary=:all: shrinkray")
    click.echo(ROW.format("seed", "start", "ours", "calls", "peer", "calls", "peer/ours", "seconds", "failure"))
    try:
        with closing(Context("benchmark")) as context:
            runner = Runner(context, warm_toolchain(context, PLAN.toolchain), PLAN)
            for failure in itertools.islice(failures(runner, seed_start), count):
                started = time.monotonic()
                ours, peer = compare(runner, failure, str(Path(command).absolute()), limit)
                click.echo(row(failure, ours, peer, time.monotonic() - started))
                if keep:
                    keep.mkdir(parents=True, exist_ok=True)
                    (keep / f"{failure.seed}-ours.mbt").write_bytes(ours.smallest.encode())
                    (keep / f"{failure.seed}-peer.mbt").write_bytes(peer.smallest.encode())
    except FarmError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
