"""Run artifacts in warm processes, where a program can harm nothing that cannot be replaced."""

import sys
import time
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import msgspec

from broker.model.observations import Diagnosis, Observation, Status
from worker.sandbox import Confinement, ProcessEnded, WarmProcess, installations_of, minimal_environment, search_paths
from worker.targets.moonbit.toolchains.npm.compiler_process import NODE_SCRIPTS
from worker.targets.moonbit.toolchains.protocol import LITTLE_MEMORY_MB, OUTPUT_LIMIT, process_memory
from worker.targets.moonbit.toolchains.readiness import NodeJs

FULL_HEAP = "JavaScript heap out of memory"
# The first is wasmtime's own. The second is twice the stack of `moonrun`, whose frames are not the same size.
_LITTLE_STACK, _STACK_AS_UNDER_MOON = 512 << 10, 2 << 20
# A runner stops a late program itself, which keeps its output. This covers starting and compiling.
_BACKSTOP_MS = 15_000


class _Reply(msgspec.Struct):
    outcome: Literal["finished", "refused", "trapped", "timed-out", "unsupported", "fault"]
    stdout: bytes = b""
    message: str = ""
    detail: str = ""
    spent: bool = False


class Engine:
    """One runner, `wasm_runner.py` or `node/runner.cjs`. Each program gets a new store or context."""

    def __init__(
        self, shown: tuple[str, ...], command: tuple[str, ...], code: Iterable[Path], memory_mb: int | None
    ) -> None:
        """Prepare a runner. `code` is what it loads besides its interpreter, and so may read."""
        readable = (*installations_of([Path(command[0])]), *search_paths(), *code)
        self._shown = shown
        self._is_for_generated_programs = memory_mb is None
        self._service = WarmProcess(command, minimal_environment(), process_memory(memory_mb), Confinement(readable))
        self._loaded: bytes | None = None
        self._is_counting = False

    def run(
        self,
        artifact: bytes,
        timeout_ms: int,
        *,
        chosen: int = 0,
        output_limit: int = OUTPUT_LIMIT,
        instructions: int | None = None,
        may_retry: bool = True,
    ) -> tuple[Observation, Diagnosis | None]:
        """Run an artifact. `chosen` is the test to run, if it holds tests, or else where `main` starts.

        Only wasmtime counts `instructions`.
        """
        started = time.monotonic()

        def seen(status: Status, code: int | None = None, stdout: bytes = b"", stderr: str = "") -> Observation:
            return Observation(
                command=self._shown,
                timeout_ms=timeout_ms,
                output_limit=output_limit,
                status=status,
                code=code,
                stdout=stdout[:output_limit].decode(errors="replace"),
                stderr=stderr.encode()[:OUTPUT_LIMIT].decode(errors="ignore"),
                duration_ms=(time.monotonic() - started) * 1000,
            )

        # A runner keeps the last artifact compiled, since a package may have a thousand tests.
        is_counting = instructions is not None
        sent = None if artifact is self._loaded and is_counting == self._is_counting else artifact
        self._loaded, self._is_counting = None, is_counting
        request = {
            "artifact": sent,
            "chosen": chosen,
            "timeout_ms": timeout_ms,
            "output_limit": output_limit,
            "instructions": instructions,
        }
        try:
            line = self._service.ask(msgspec.json.encode(request), timeout_ms + _BACKSTOP_MS)
            reply = msgspec.json.decode(line, type=_Reply)
        except ProcessEnded as ended:
            if is_counting and not ended.killed_from_outside:
                # Counted code is compiled in a quicker way, which may be what wasmtime failed at.
                return self.run(artifact, timeout_ms, chosen=chosen, output_limit=output_limit)
            if ended.timed_out:
                return seen("host-error", stderr=f"the {self._shown[0]} runner stalled"), None
            if FULL_HEAP in ended.stderr and not self._is_for_generated_programs:
                return seen("exited", 1, stderr=FULL_HEAP), Diagnosis("runtime-crash", "out of memory")
            if ended.killed_from_outside and may_retry:
                return self.run(artifact, timeout_ms, chosen=chosen, output_limit=output_limit, may_retry=False)
            return seen("host-error", stderr=f"the {self._shown[0]} runner {ended}"), None
        except (OSError, msgspec.DecodeError) as error:
            self.close()
            return seen("host-error", stderr=f"cannot talk to the {self._shown[0]} runner: {error}"), None

        self._loaded = None if reply.outcome in ("refused", "fault") else artifact
        if reply.spent:
            self.close()
        if len(reply.stdout) > output_limit:
            return seen("output-limit", stdout=reply.stdout), None
        match reply.outcome:
            case "finished":
                return seen("exited", 0, reply.stdout), None
            case "refused":
                return seen("exited", 1, stderr=reply.detail), Diagnosis("invalid-artifact", reply.message)
            case "trapped":
                return seen("exited", 1, reply.stdout, reply.detail), Diagnosis("runtime-crash", reply.message)
            case "timed-out":
                return seen("timed-out", stdout=reply.stdout, stderr=reply.detail), None
            case "unsupported":
                return seen("exited", 1, reply.stdout, reply.detail), Diagnosis("unsupported", reply.message)
            case "fault":
                return seen("host-error", stdout=reply.stdout, stderr=reply.detail), None

    @property
    def counts_instructions(self) -> bool:
        return self._shown[0] == "wasmtime"

    def close(self) -> None:
        self._loaded = None
        self._service.stop()


def _permissions(node: NodeJs) -> tuple[str, ...]:
    """Return the flags that let the runner read its own scripts, write nothing and start nothing."""
    is_stable = tuple(map(int, node.version.removeprefix("v").split(".")[:2])) >= (23, 5)
    switch = "--permission" if is_stable else "--experimental-permission"
    return switch, f"--allow-fs-read={NODE_SCRIPTS.resolve()}", "--no-warnings"


def _homes_of(*packages: str) -> list[Path]:
    """Return the folders from which these Python packages are imported."""
    return [Path(spec.origin).parents[1] for spec in map(find_spec, packages) if spec and spec.origin]


class Engines:
    """A runner for each kind of artifact. Neither starts before it is needed."""

    def __init__(self, node: NodeJs, memory_mb: int | None = None) -> None:
        wasm_runner, js_runner = Path(__file__).with_name("wasm_runner.py"), NODE_SCRIPTS.resolve() / "runner.cjs"
        heap = f"--max-old-space-size={memory_mb or LITTLE_MEMORY_MB}"
        stack = _STACK_AS_UNDER_MOON if memory_mb else _LITTLE_STACK
        python = (sys.executable, "-P", str(wasm_runner), str((memory_mb or LITTLE_MEMORY_MB) << 20), str(stack))
        own_code = (wasm_runner, wasm_runner.with_name("js_strings.wat"))
        self._wasm = Engine(
            ("wasmtime", "main.wasm"), python, [*own_code, *_homes_of("msgspec", "wasmtime")], memory_mb
        )
        command = (
            node.path,
            heap,
            "--experimental-vm-modules",
            *_permissions(node),
            str(js_runner),
            "users" if memory_mb else "generated",
        )
        self._js = Engine(("node", "main.js"), command, [NODE_SCRIPTS], memory_mb)

    def of(self, target: str) -> Engine:
        return self._js if target == "js" else self._wasm

    def close(self) -> None:
        self._wasm.close()
        self._js.close()
