"""What a gate's baseline toolchain makes of a failure. Only a right result lays the blame on the new compiler."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from broker.errors import FarmError
from broker.programs import Program, Programs
from broker.records import OnBaseline, Result, Symptom, result_name
from worker.differential.execute import Runner
from worker.differential.judge import host_error
from worker.differential.symptoms import symptoms_of
from worker.identity import is_same_failure
from worker.moonbit.probes import outputs_by_probe
from worker.toolchains.protocol import Strictness


def run_on_baseline(
    baseline: Runner, programs: Programs, symptoms: Iterable[Symptom], strictness: Strictness
) -> list[Result]:
    """Only the configurations that failed. The machine's trouble is raised, or a gate would pass for want of it."""
    members = {program.member: program for program in programs}
    wanted = dict.fromkeys((each.member, name) for each in symptoms for name in each.signature.configurations)
    results = [baseline.run_one(members[member], name, strictness) for member, name in wanted]
    if error := host_error(results):
        raise FarmError(f"the baseline could not be run: {error}", "run `farm doctor` on the worker's machine")
    return results


def on_baseline(symptom: Symptom, program: Program, results: Sequence[Result]) -> OnBaseline:
    """It is unknown if the baseline fails in some other way, which may hide this one."""
    names = {result_name(symptom.member, name) for name in symptom.signature.configurations}
    own = [result for result in results if result.name in names]
    expected = outputs_by_probe(program.expected or "")
    probe = symptom.probe if symptom.probe in expected else None
    agree = program.expected is not None or len({result.stdout for result in own}) == 1
    if own and agree and all(_is_right(result, program, probe) for result in own):
        return "passes"
    # There is no time to prove a hang twice.
    there = symptoms_of([replace(r, status="hang") if r.status == "timed-out" else r for r in own], program)
    alike = (each for each in there if each.probe == probe and is_same_failure(symptom.signature, each.signature))
    return "fails" if any(alike) else "unknown"


def _is_right(result: Result, program: Program, probe: str | None) -> bool:
    """Another probe may meet a bug of the baseline's own."""
    if program.judged_after != "run":
        return result.status in ("valid", "rejected")
    if probe is None:
        return result.status == "valid" and program.expected in (None, result.stdout)
    printed = outputs_by_probe(result.stdout or "")
    has_ended = result.status == "valid" or probe != list(printed)[-1]
    return has_ended and printed.get(probe) == outputs_by_probe(program.expected or "")[probe]
