"""Read what `moon` and the compiler print when a build fails.

A log can quote any program, so no pattern here may scan the same text again from each of many starts.
"""

import re
import textwrap

import msgspec
from msgspec.structs import replace

from broker.model.observations import Diagnosis, Observation
from worker.targets.moonbit.toolchains.moon.engines import ended_by, without_colour

_CRASH_BANNER = "the compiler has encountered an unexpected situation"
_CRASH_CAUSE = re.compile(r"^Error: (.+)", re.MULTILINE)
_OCAML_EXCEPTION = re.compile(r"^Fatal error: exception (.+)", re.MULTILINE)
# `moon` prints only this line when the compiler dies of a signal.
_SIGNAL = re.compile(r"^signal (\d{1,9})$", re.MULTILINE)
# `#line` makes a C compiler name the MoonBit file.
_C_ERROR = re.compile(r"^[^│\n]*\.(?:[ch]|mbt)(?::\d+)+: (?:fatal )?error: (.+)", re.MULTILINE)
_LINKER_ERROR = re.compile(
    r"^[^│\n]*?((?:undefined reference to|multiple definition of|undefined symbol|duplicate symbol)[^;\n]+"
    r"|relocation truncated to fit.+|(?<=error: )(?:unknown|invalid) relocation.+)",
    re.MULTILINE,
)
_APPLE_LINKER_ERROR = re.compile(r'^Undefined symbols for architecture \w+:\s+"([^"\n]+)"', re.MULTILINE)
# A MoonBit error is drawn as a box, with the message at the end of an arrow; or else on one line.
_BOX = re.compile(r"^Error: \[\d+\] *$", re.MULTILINE)
_END_OF_ARROW = re.compile(r"╰─+ (?!╯)(.+(?:\n(?!─| +│).+)*)")
_PLAIN_ERROR = re.compile(
    r"(?<!\S)(?>\S*?\.mbt(?:\.md)?:\d+:\d)\S*+ (?:\[E\d+\] )?(?!Warning|\[E\d+\]|\])(.+(?:\n│ .*)*)"
)
_PLACELESS_ERROR = re.compile(r"^Error: \[\d+\] +(\S.*)", re.MULTILINE)
# `moon` finds these before it starts the compiler: a missing import, a cycle, a manifest that it cannot read.
# `moon check` gives them as the cause of another error.
_PROJECT_ERROR = re.compile(
    r"^(?:[Ee]rror| +\d+): Failed (?:to solve package relationship|when discovering packages)\s+(?:Caused by:\s+)?"
    r"(?:\d+: )?(?:Multiple errors .*\s+)?(?:Error \d+: )?(.+(?:\n {8,}\S.*)*)",
    re.MULTILINE,
)
_LINE_BREAK = re.compile(r"(?<!\s)\s*\n[│\s]*")
_WHERE_FROM = re.compile(r"@[\d.]+| \(local (?:(?! \(local )[^)])*+\)")
# Releases have said it in each of these three ways.
_FAILED_STEP = re.compile(
    r"^(?:failed|Compiler args): .*?(?<!\S)(?>\S*?moonc)\S*+ (?P<command>build-package|link-core|check)\b"
    r"|^[^│\n]*\bfailed to (?P<action>build|link|check) [\w.-]+/",
    re.MULTILINE,
)
# Not in a line of quoted source, which starts with its number and a bar.
_MACHINE_TROUBLE = re.compile(
    r"^(?!.*│).*(signal:? (1|2|9|15)\b|SIGKILL|\bKilled\b|[Oo]ut.of.memory|Cannot allocate memory|memory exhausted"
    r"|No space left on device|Disk quota exceeded|Too many open files)",
    re.MULTILINE,
)


class _Reported(msgspec.Struct):
    """A diagnostic as the compiler hands it to `moon`."""

    level: str
    path: str
    loc: str
    message: str
    error_code: int

    def order(self) -> tuple[str, list[int], str]:
        return self.path, [int(number) for number in re.findall(r"\d{1,9}", self.loc)], self.message

    def __str__(self) -> str:
        kind = f"[E{self.error_code:04}]" if self.level == "error" else "Warning"
        # The later lines of a message may quote the program.
        first, _, rest = self.message.strip().partition("\n")
        return f"{self.path}:{self.loc} {kind} {first}\n{textwrap.indent(rest, '│ ', bool)}".rstrip()


def readable(build: Observation) -> Observation:
    """Rewrite each diagnostic that is a line of JSON as `main.mbt:3:5-3:9 [E4021] ...`, in `moon`'s order."""

    def rendered(output: str) -> str:
        others, reported = [], []
        for line in output.splitlines(keepends=True):
            try:
                reported.append(msgspec.json.decode(line, type=_Reported))
            except (msgspec.DecodeError, RecursionError):
                others.append(line)
        return "".join([*(f"{each}\n" for each in sorted(reported, key=_Reported.order)), *others])

    return replace(build, stdout=rendered(build.stdout), stderr=rendered(build.stderr))


def diagnose_build(build: Observation, *, is_linking: bool = False) -> Diagnosis | None:
    """Return why a build failed, or None if it worked or the compiler is not to blame.

    `is_linking` says that every package was compiled, for a log that does not name the step that failed.
    """
    if build.status not in ("exited", "signalled") or build.succeeded or build.was_killed:
        return None
    text = without_colour(f"{build.stderr}\n{build.stdout}")
    if _MACHINE_TROUBLE.search(text):
        return None
    if mistake := _PROJECT_ERROR.search(text):
        return Diagnosis("rejected", _WHERE_FROM.sub("", " ".join(mistake[1].split())))
    step = _FAILED_STEP.search(text)
    phase = "link" if (step[step.lastgroup or 0].startswith("link") if step else is_linking) else "build"
    if build.status == "signalled":
        is_compiler = "-pkg-sources" in build.command
        return Diagnosis("compiler-crash", f"{phase}: {ended_by(build.code or 0)}") if is_compiler else None
    if _CRASH_BANNER in text:
        cause = _CRASH_CAUSE.search(text, text.index(_CRASH_BANNER))
        return Diagnosis("compiler-crash", f"{phase}: {cause[1].strip() if cause else _CRASH_BANNER}")
    if exception := _OCAML_EXCEPTION.search(text):
        return Diagnosis("compiler-crash", f"{phase}: {exception[1].strip()}")
    if died := _SIGNAL.search(text):
        return Diagnosis("compiler-crash", f"{phase}: {ended_by(int(died[1]))}")
    if c_error := _C_ERROR.search(text) or _LINKER_ERROR.search(text):
        return Diagnosis("invalid-artifact", c_error[1].strip())
    if undefined := _APPLE_LINKER_ERROR.search(text):
        return Diagnosis("invalid-artifact", f"undefined symbol: {undefined[1]}")
    boxed = (box := _BOX.search(text)) and _END_OF_ARROW.search(text, box.end())
    if error := boxed or _PLACELESS_ERROR.search(text) or _PLAIN_ERROR.search(text):
        return Diagnosis("rejected", _LINE_BREAK.sub(" ", error[1]).strip())
    if step:
        return Diagnosis("compiler-crash", f"{phase}: moonc failed without a diagnostic")
    return None
