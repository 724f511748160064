"""A script that runs wasm and wasm-gc modules on wasmtime: a line of JSON in, a line of JSON out."""

import re
import sys
import threading
import time
from functools import cache, cached_property, partial
from pathlib import Path

import msgspec
import wasmtime

Extern = wasmtime.Func | wasmtime.Table | wasmtime.Memory | wasmtime.SharedMemory | wasmtime.Global | wasmtime.Tag

# `print_char` is itself wasm, because a call into Python for each character would cost more than the run.
# It stores UTF-16 units, and traps when there are more than `room`.
_PRINTER = """
(module
  (memory (export "units") 1)
  (global $count (export "count") (mut i32) (i32.const 0))
  (global $room (export "room") (mut i32) (i32.const 0))
  (func $put (param $unit i32)
    (i32.store16 (i32.shl (global.get $count) (i32.const 1)) (local.get $unit))
    (global.set $count (i32.add (global.get $count) (i32.const 1)))
    (if (i32.gt_u (global.get $count) (global.get $room)) (then unreachable)))
  (func (export "print_char") (param $char i32)
    (if (i32.le_u (local.get $char) (i32.const 0xFFFF))
      (then (return (call $put (local.get $char)))))
    (call $put (i32.add (i32.shr_u (local.get $char) (i32.const 10)) (i32.const 0xD7C0)))
    (call $put (i32.or (i32.and (local.get $char) (i32.const 0x3FF)) (i32.const 0xDC00)))))
"""
_CONSTANTS = "_"
_PAGE = 1 << 16
_STRING_FUNCTIONS = ("wasm:js-string.", "console.log")
_RUNS_BEFORE_RESTART = 5000
IF_GROWING_FAILS = bytes.fromhex("4000 4100 48 0440")  # memory.grow, i32.const 0, i32.lt_s, if


class RunRequest(msgspec.Struct):
    artifact: bytes | None
    """None for the last one again."""
    chosen: int
    timeout_ms: int
    output_limit: int
    instructions: int | None = None
    """If it is given, the program is stopped after about so many."""


class _MissingImport(Exception):
    """An import that only another host has."""


class WasmRunner:
    def __init__(self, memory_limit: int, stack_limit: int = 512 << 10, *, counts_instructions: bool = False) -> None:
        config = wasmtime.Config()
        config.max_wasm_stack = stack_limit
        config.wasm_gc = True
        config.wasm_function_references = True
        config.epoch_interruption = True
        config.parallel_compilation = False  # the other cores have workers of their own
        config.cranelift_opt_level = "none"  # a program runs for far less time than it takes to compile
        config.native_unwind_info = False  # a trap's backtrace needs none
        if counts_instructions:
            # Counting adds a sixth to the time to compile. Such a program is brief, so slow code wins back far more.
            config.consume_fuel = True
            config.cranelift_flag_set("regalloc_algorithm", "single_pass")
        self._engine = wasmtime.Engine(config)
        self._printer = wasmtime.Module(self._engine, _PRINTER)
        self._memory_limit = memory_limit
        self._artifact, self._module = b"", self._printer

    def run(self, request: RunRequest) -> dict[str, object]:
        if request.artifact is not None:
            try:
                self._artifact, self._module = request.artifact, wasmtime.Module(self._engine, request.artifact)
            except wasmtime.WasmtimeError as error:
                return _failure("refused", error)
        with wasmtime.Store(self._engine) as store:
            store.set_limits(memory_size=self._memory_limit)
            store.set_epoch_deadline(1)
            if request.instructions is not None:
                store.set_fuel(request.instructions)
            printer = wasmtime.Instance(store, self._printer, []).exports(store)
            units, count, room = printer["units"], printer["count"], printer["room"]
            assert isinstance(units, wasmtime.Memory)
            assert isinstance(count, wasmtime.Global) and isinstance(room, wasmtime.Global)
            units.grow(store, 2 * request.output_limit // _PAGE + 1)
            room.set_value(store, request.output_limit)
            timer = threading.Timer(request.timeout_ms / 1000, self._engine.increment_epoch)
            timer.start()
            try:
                given = {"spectest.print_char": printer["print_char"]}
                given |= self._strings(store, printer["print_char"])
                imports = [_provide(store, each, given, request.chosen) for each in self._module.imports]
                reply = _start(store, wasmtime.Instance(store, self._module, imports))
            except _MissingImport as lacking:
                reply = {"outcome": "unsupported", "message": f"the program needs {lacking}, which this runner lacks"}
            except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
                reply = self._stopped_by(error, request)
            finally:
                timer.cancel()
                timer.join()
            printed = units.read(store, 0, 2 * count.value(store)).decode("utf-16-le", errors="replace")
        return reply | {"stdout": printed.encode()}

    def _stopped_by(self, error: Exception, request: RunRequest) -> dict[str, object]:
        if isinstance(error, wasmtime.Trap):
            if error.trap_code == wasmtime.TrapCode.INTERRUPT:
                return {"outcome": "timed-out"}
            if error.trap_code == wasmtime.TrapCode.OUT_OF_FUEL:
                return {"outcome": "timed-out", "detail": f"stopped after {request.instructions:,} instructions"}
            if _follows_memory_grow(error, self._artifact):
                return _failure("trapped", error) | {"message": "wasm trap: out of memory"}
        return _failure("trapped", error)

    def _strings(self, store: wasmtime.Store, print_char: Extern) -> dict[str, Extern]:
        """Return the imports that stand for JavaScript's strings, if the module is linked to use those."""
        needed = self._module.imports
        constants = [each.name or "" for each in needed if each.module == _CONSTANTS]
        if not (constants or any(f"{each.module}.{each.name}".startswith(_STRING_FUNCTIONS) for each in needed)):
            return {}
        functions = wasmtime.Instance(store, self._string_functions, [print_char])
        strings = wasmtime.Instance(store, wasmtime.Module(self._engine, _holding(constants)), [])
        return {**functions.exports(store), **strings.exports(store)}

    @cached_property
    def _string_functions(self) -> wasmtime.Module:
        return wasmtime.Module(self._engine, Path(__file__).with_name("js_strings.wat").read_text(encoding="utf-8"))


def _holding(constants: list[str]) -> str:
    """Return a module that exports each string as a global, under its own text."""
    lines = []
    for text in dict.fromkeys(constants):
        units = memoryview(text.encode("utf-16")).cast("H")[1:]
        array = f"(array.new_fixed $string {len(units)} {''.join(f'(i32.const {unit})' for unit in units)})"
        name = "".join(f"\\{byte:02x}" for byte in f"{_CONSTANTS}.{text}".encode())
        lines.append(f'(global (export "{name}") (ref extern) (extern.convert_any {array}))')
    return f"(module (type $string (array (mut i16))) {''.join(lines)})"


def _provide(store: wasmtime.Store, needed: wasmtime.ImportType, given: dict[str, Extern], chosen: int) -> Extern:
    """Return one import. A function that we lack stops the program only when it is called, so other tests can run."""
    name = f"{needed.module}.{needed.name}"
    if name in given:
        return given[name]
    if not isinstance(needed.type, wasmtime.FuncType):
        raise _MissingImport(f"the import `{name}`")

    def answer(*_: object) -> int:
        if name == "moonfarm.chosen":
            return chosen
        if name == "__moonbit_time_unstable.now":
            return time.time_ns() // 1_000_000
        raise _MissingImport(f"the import `{name}`")

    return wasmtime.Func(store, needed.type, answer)


def _start(store: wasmtime.Store, instance: wasmtime.Instance) -> dict[str, object]:
    entry = instance.exports(store).get("_start")
    if not isinstance(entry, wasmtime.Func):
        return _failure("refused", ValueError("the module exports no `_start`"))
    entry(store)
    return {"outcome": "finished"}


def _follows_memory_grow(trap: wasmtime.Trap, artifact: bytes) -> bool:
    """Return whether the trap is the allocator's. It traps just as a panic does, so only the place tells."""
    return bool(trap.frames) and artifact[: trap.frames[0].module_offset].endswith(IF_GROWING_FAILS)


def _failure(outcome: str, error: Exception) -> dict[str, object]:
    """Return a reply with the error's root cause, which wasmtime lists last, numbered if there are several."""
    detail = str(error).strip()
    causes = detail.rpartition("Caused by:")[2].strip()
    root = re.split(r"^[^\S\n]*\d+: ", causes, flags=re.MULTILINE)[-1]
    return {"outcome": outcome, "message": root.partition("\n")[0].strip(), "detail": detail}


def main() -> None:
    runner = cache(partial(WasmRunner, memory_limit=int(sys.argv[1]), stack_limit=int(sys.argv[2])))
    for runs, line in enumerate(sys.stdin.buffer, start=1):
        request = msgspec.json.decode(line, type=RunRequest)
        reply = runner(counts_instructions=request.instructions is not None).run(request)
        reply["spent"] = runs >= _RUNS_BEFORE_RESTART
        sys.stdout.buffer.write(msgspec.json.encode(reply) + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
