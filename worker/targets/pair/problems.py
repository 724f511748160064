"""The error codes, each with what to change."""

from broker.errors import FarmError
from broker.model.pairs import Problem

HINTS = {
    "AOT_EXE_NOT_FOUND": "build it first, and set `aotExe` to its path from `workDir`, at the top or in every case",
    "JIT_CMD_NOT_FOUND": "set `jitSpec.cmd` to a program on PATH, or to its path from `workDir`",
    "JIT_CMD_SHELL_WRAPPER": "no shell is used: name the program that the script starts, and put the rest in `args`",
    "NO_CASES": 'add one to `cases`, such as {"name": "smoke"}',
    "TOO_MANY_CASES": "raise `maxCases` (up to 1000), split the request, or run it as a campaign",
    "INVALID_CASE": "correct that field; docs/reference.md lists them all",
    "WORKDIR_NOT_FOUND": "create that folder, or correct `workDir` or `cwd`",
    "SPAWN_FAILED": "check that the program is executable, and built for this system",
    "TIMEOUT": "raise `timeoutMs`, or look for an endless loop or a wait for input",
    "OUTPUT_TRUNCATED": "raise `maxOutputBytes`, or make the case print less",
    "SIDE_EFFECT_ESCAPE": "use a relative path inside the folder, with no `..` and no link that leads out",
    "SIDE_EFFECT_TOO_LARGE": "raise `maxSideEffectBytes`, or name fewer `paths` or `seed` files",
    "SIDE_EFFECT_COPY_FAILED": "check that each `seed` exists in `workDir`, and that `workDir` can be written to",
    "COMMAND_NOT_FOUND": "install it, or name it by its path from `workDir`",
}
MISSING_DLL = "0xc0000135 means that a DLL is missing: put it beside the executable, or its folder on PATH"


class Refusal(FarmError):
    def __init__(self, code: str, message: str, hint: str | None = None) -> None:
        self.problem = problem(code, message, hint)
        super().__init__(f"{code}: {message}", self.problem.hint)


def problem(code: str, message: str, hint: str | None = None) -> Problem:
    return Problem(code=code, message=message, hint=hint or HINTS[code])
