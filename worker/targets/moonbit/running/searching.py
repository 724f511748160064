"""A campaign's compiler, as a source sees it."""

import time
from collections.abc import Sequence
from dataclasses import replace as changed
from pathlib import Path

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.programs import Program
from broker.model.records import Result, Signature, Symptom
from worker.targets.moonbit.generators.protocol import Generated
from worker.targets.moonbit.identity import of_function, with_constructs_of
from worker.targets.moonbit.running.call_tests import blaming
from worker.targets.moonbit.running.runner import Runner
from worker.targets.moonbit.running.symptoms import as_hang, symptoms_of
from worker.targets.moonbit.toolchains.protocol import Strictness


class SearchingCompiler:
    """It takes every shortcut, since whatever a source hands in is then judged afresh."""

    def __init__(self, runner: Runner, seconds: float | None = None, baseline: Runner | None = None) -> None:
        # Its clock starts now, and its turn comes second.
        self.baseline = SearchingCompiler(baseline, seconds and 2 * seconds) if baseline else None
        self._runner = changed(runner, plan=replace(runner.plan, inject_fault=None))
        self.configurations = runner.plan.configurations
        self._seconds, self._started = seconds, time.monotonic()
        self.toolchain = runner.toolchain.compiler.toolchain

    @property
    def library(self) -> Path:
        folder = self._runner.toolchain.library
        if not (folder / "builtin").is_dir():
            raise FarmError(
                f"the source of the standard library is not in {folder}",
                "set MOON_CORE_OVERRIDE to its folder on that worker, or use --set generation.generator=swarm",
            )
        return folder

    def is_late(self, share: float = 1.0) -> bool:
        return self._seconds is not None and time.monotonic() - self._started >= share * self._seconds

    def check(self, program: Program, configuration: str) -> Result:
        return self._runner.run_one(program, configuration, Strictness.CHECK)

    def run(self, program: Program, configuration: str, start: int | None = None) -> Result:
        strictness = Strictness.AGAIN if start else Strictness.SEARCH
        is_hasty = bool(start or program.steps)
        return self._runner.run_one(program, configuration, strictness, start=start, is_hasty=is_hasty)

    def failures(self, made: Generated, configurations: Sequence[str]) -> list[Signature]:
        results = [as_hang(self.run(made.programs[0], name)) for name in configurations]
        return [symptom.signature for symptom in symptoms_seen(made, results)]


def symptoms_seen(made: Generated, results: Sequence[Result]) -> tuple[Symptom, ...]:
    """Return a sample's symptoms, each with the constructs of the part that fails."""

    def with_constructs(symptom: Symptom) -> Symptom:
        if call_test := made.programs[0].call_test_named(symptom.test):
            return replace(symptom, signature=replace(blaming(call_test, symptom.signature), essence=()))
        if subjects := made.programs[0].subjects:
            return replace(symptom, signature=replace(of_function(symptom.signature, subjects), essence=()))
        whole = made.programs[0].linked_listing
        text = made.probe_text(symptom.probe) if made.probe_text and symptom.probe else whole
        return replace(symptom, signature=with_constructs_of(symptom.signature, text))

    return tuple(map(with_constructs, symptoms_of(results, made.programs[0])))
