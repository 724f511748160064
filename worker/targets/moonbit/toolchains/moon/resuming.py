"""Tell a program that is already built where to start, so that it can go on past a trap.

The program asks `moonfarm_start()`, and each target has its own way to pass the answer in.
"""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from broker.model.programs import MAIN_FILE, Program

# The optimiser does not look into foreign code, so this constant reaches the module, where it is replaced.
_PLACEHOLDER = 0x5EEDF00D
_I32_CONST = b"\x41"
_IN_WASM = f'extern "wasm" fn moonfarm_start() -> Int = "(func (result i32) (i32.const {_PLACEHOLDER}))"\n'
_DECLARATIONS = {
    "wasm": _IN_WASM,
    "wasm-gc": _IN_WASM,
    "js": 'extern "js" fn moonfarm_start() -> Int = "() => Number(process.argv[2])"\n',
    "native": """\
extern "C" fn moonfarm_read() -> Int = "getchar"
fn moonfarm_start() -> Int { let mut n = 0; for _ in 0..<4 { n = n * 256 + moonfarm_read() }; n }
""",
}


@dataclass(frozen=True)
class Invocation:
    arguments: tuple[str, ...]
    """The artifact, and what follows it on the command line."""
    stdin: bytes = b""


def with_start_function(program: Program, target: str) -> Program:
    return replace(program, files=program.files | {MAIN_FILE: program.files[MAIN_FILE] + _DECLARATIONS[target]})


def invocation_of(folder: Path, artifact: str, target: str, start: int | None) -> Invocation:
    """Return how to run the artifact so that it starts at `start`. A wasm module is patched for that."""
    if start is None:
        return Invocation((artifact,))
    if target == "js":
        return Invocation((artifact, str(start)))
    if target == "native":
        return Invocation((artifact,), start.to_bytes(4, "big"))
    module = (folder / artifact).read_bytes()
    (folder / "started.wasm").write_bytes(module.replace(_constant(_PLACEHOLDER), _constant(start)))
    return Invocation(("./started.wasm",))


def _constant(number: int) -> bytes:
    """Encode `i32.const` with its operand in LEB128, padded to five bytes so that nothing after it moves."""
    return _I32_CONST + bytes((number >> 7 * at) & 0x7F | (0x80 if at < 4 else 0) for at in range(5))
