"""What a specimen's builds and row mean. Pure."""

import re

from broker.aotjit import SIDES, Row, Specimen, is_crash_code
from broker.observations import Observation
from broker.records import FindingKind, Signature, Verdict, sha256
from worker.differential.wording import normalise

_CRASH_REPORT = re.compile(
    r"(internal compiler error|Assertion .* failed|UNREACHABLE executed|LLVM ERROR|PLEASE submit a bug report).*", re.I
)
_TOKEN = re.compile(r"\w+|\S")
_NUMBERED_NAME = re.compile(r"[^\W\d]\w*_\d+")


def verdict(row: Row | None) -> Verdict:
    return row.verdict if row else "incomplete"


def failure(builds: tuple[Observation, ...], row: Row | None) -> tuple[FindingKind, str] | None:
    """Its kind, and what a reduction must keep. A `hang` here is still to be proved."""
    if row is None:
        crash = _build_crash(builds[-1])
        return ("compiler-crash", crash) if crash else None
    endings = f"AOT {row.aot.ending}, JIT {row.jit.ending}"
    if row.verdict == "difference":
        field = next(diff.field for diff in row.diffs if diff.kind != "truncated")
        is_crash = field == "exit" and (row.aot.has_crashed or row.jit.has_crashed)
        return "runtime-crash" if is_crash else "wrong-output", f"{field} differs ({endings})"
    if row.aot.timed_out != row.jit.timed_out and not row.error:
        return "hang", f"one side never ends ({endings})"
    return None


def finding(builds: tuple[Observation, ...], row: Row | None, patient_retry: Row | None) -> FindingKind | None:
    found = failure(builds, row)
    if found and found[0] == "hang" and (patient_retry is None or failure((), patient_retry) != found):
        return None
    return found[0] if found else None


def signature(kind: FindingKind, message: str, specimen: Specimen, row: Row | None) -> Signature:
    if specimen.source is None:
        message = f"{specimen.case.name}: {message}"
    digest = sha256("\n".join((kind, message, canonical(specimen.source or ""))))[:16]
    return Signature(kind, _culprits(kind, row), message, constructs=(digest,))


def canonical(source: str) -> str:
    """Without its layout, and with a generator's names, such as `g_12`, numbered as they appear."""
    names: dict[str, str] = {}
    tokens = _TOKEN.findall(source)
    return " ".join(names.setdefault(t, f"name_{len(names)}") if _NUMBERED_NAME.fullmatch(t) else t for t in tokens)


def _culprits(kind: FindingKind, row: Row | None) -> tuple[str, ...]:
    if row is None:
        return ("aot",)
    sides = zip(SIDES, (row.aot, row.jit), strict=True)
    return tuple(name for name, side in sides if kind == "wrong-output" or side.has_crashed or side.timed_out)


def _build_crash(build: Observation) -> str | None:
    """A build that only refuses the source is no crash."""
    if build.status not in ("exited", "signalled"):
        return None
    if report := _CRASH_REPORT.search(build.stderr):
        return f"the build crashes: {normalise(report[0])}"
    # SIGINT, SIGKILL and SIGTERM come from outside, as when memory runs out.
    if build.status == "signalled" and build.code not in (2, 9, 15):
        return f"the build crashes: signal {build.code}"
    return f"the build crashes: exit {build.code:#x}" if build.code and is_crash_code(build.code) else None
