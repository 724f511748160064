"""Read what `moon` and the engines print when they fail."""

import re
import signal

from broker.observations import Diagnosis, Observation

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_CRASH_BANNER = "the compiler has encountered an unexpected situation"
_CRASH_CAUSE = re.compile(r"^Error: (.+)", re.MULTILINE)
_OCAML_EXCEPTION = re.compile(r"^Fatal error: exception (.+)", re.MULTILINE)
# `moon` prints only this line when the compiler dies of a signal.
_SIGNAL = re.compile(r"^signal (\d+)$", re.MULTILINE)
# `#line` makes a C compiler name the MoonBit file.
_C_ERROR = re.compile(r"^[^│\n]*\.(?:[ch]|mbt)(?::\d+)+: (?:fatal )?error: (.+)", re.MULTILINE)
_LINKER_ERROR = re.compile(
    r"^[^│\n]*?((?:undefined reference to|multiple definition of|undefined symbol|duplicate symbol)[^;\n]+"
    r"|relocation truncated to fit.+|(?<=error: )(?:unknown|invalid) relocation.+)",
    re.MULTILINE,
)
_APPLE_LINKER_ERROR = re.compile(r'^Undefined symbols for architecture \w+:\s+"([^"\n]+)"', re.MULTILINE)
# A MoonBit error is drawn as a box, with the message at the end of an arrow; or else on one line.
_BOXED_ERROR = re.compile(r"^Error: \[\d+\] *$.*?╰─+ (?!╯)([^\n]+)", re.MULTILINE | re.DOTALL)
_PLAIN_ERROR = re.compile(r"\.mbt:\d+:\d+\S* (?:\[E\d+\] )?(?!Warning|\[E\d+\]|\])(.+)")
_PLACELESS_ERROR = re.compile(r"^Error: \[\d+\] +(\S.*)", re.MULTILINE)
# Releases before June 2026 have the first form.
_FAILED_STEP = re.compile(r"^(?:failed|Compiler args): .*?moonc\S* (build-package|link-core|check)\b", re.MULTILINE)
# Not in a line of quoted source, which starts with its number and a bar.
_MACHINE_TROUBLE = re.compile(
    r"^(?!.*│).*(signal:? (1|2|9|15)\b|SIGKILL|\bKilled\b|[Oo]ut.of.memory|Cannot allocate memory|memory exhausted"
    r"|No space left on device|Disk quota exceeded|Too many open files)",
    re.MULTILINE,
)
_REFUSAL = re.compile(r"\b((?:CompileError|LinkError|SyntaxError): .+)")
_THROW = re.compile(r"^(?:Uncaught )?([\w$]*(?:Error|error)\b.*)", re.MULTILINE)


def diagnose_build(build: Observation) -> Diagnosis | None:
    """None if the build worked, or failed in a way that cannot be laid at the compiler's door."""
    if build.status != "exited" or build.succeeded:
        return None
    text = _COLOUR.sub("", f"{build.stderr}\n{build.stdout}")
    if _MACHINE_TROUBLE.search(text):
        return None
    step = _FAILED_STEP.search(text)
    phase = "link" if step and step[1] == "link-core" else "build"
    if _CRASH_BANNER in text:
        cause = _CRASH_CAUSE.search(text, text.index(_CRASH_BANNER))
        return Diagnosis("compiler-crash", f"{phase}: {cause[1].strip() if cause else _CRASH_BANNER}")
    if exception := _OCAML_EXCEPTION.search(text):
        return Diagnosis("compiler-crash", f"{phase}: {exception[1].strip()}")
    if died := _SIGNAL.search(text):
        return Diagnosis("compiler-crash", f"{phase}: {_ended_by(int(died[1]))}")
    if c_error := _C_ERROR.search(text) or _LINKER_ERROR.search(text):
        return Diagnosis("invalid-artifact", c_error[1].strip())
    if undefined := _APPLE_LINKER_ERROR.search(text):
        return Diagnosis("invalid-artifact", f"undefined symbol: {undefined[1]}")
    if error := _BOXED_ERROR.search(text) or _PLACELESS_ERROR.search(text) or _PLAIN_ERROR.search(text):
        return Diagnosis("rejected", error[1].strip())
    if step:
        return Diagnosis("compiler-crash", f"{phase}: moonc failed without a diagnostic")
    return None


def diagnose_run(run: Observation) -> Diagnosis | None:
    if run.status not in ("exited", "signalled") or run.succeeded or run.was_killed:
        return None
    text = _COLOUR.sub("", run.stderr)
    if refusal := _REFUSAL.search(text):
        return Diagnosis("invalid-artifact", refusal[1].strip())
    if throw := _THROW.search(text):
        return Diagnosis("runtime-crash", throw[1].strip())
    if run.status == "signalled":
        return Diagnosis("runtime-crash", _ended_by(run.code or 0))
    return Diagnosis("runtime-crash", text.strip().partition("\n")[0] or f"exited with status {run.code}")


def _ended_by(number: int) -> str:
    names = {known.value: known.name for known in signal.Signals}
    return f"ended by {names.get(number, f'signal {number}')}"
