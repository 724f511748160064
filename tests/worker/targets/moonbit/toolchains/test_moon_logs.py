"""What the farm makes of `moon`'s output. The real `moon` printed the logs in tests/logs/moon/ for our own programs."""

from pathlib import Path

import pytest

from broker.model.observations import Diagnosis, Observation
from tests.stand_ins.moon import CRASH
from worker.targets.moonbit.toolchains.moon.diagnostics import diagnose_build, readable
from worker.targets.moonbit.toolchains.moon.engines import diagnose_run

LOGS = Path(__file__).parents[4] / "logs/moon"


def failed(stderr):
    return Observation(command=(), timeout_ms=1, output_limit=1, status="exited", code=255, stderr=stderr)


@pytest.mark.parametrize(
    ("name", "kind", "start"),
    [
        ("unbound", "rejected", "The value identifier absent is unbound."),
        ("mismatch", "rejected", "Expr Type Mismatch has type : S wanted   : Array[FixedArray[Int64]]"),
        ("missing-import", "rejected", "Cannot find import 'moonbitlang/core/nosuch' in moonsmith/generated"),
        ("import-loop", "rejected", "Import loop detected: moonsmith/generated/a ->"),
        ("bad-manifest", "rejected", "Unable to read `moon.pkg` for module 'moonsmith/generated' package"),
        ("check-missing-import", "rejected", "Cannot find import 'moonbitlang/core/ascii' in moonsmith/generated"),
        ("check-import-loop", "rejected", "Import loop detected: moonsmith/generated/a ->"),
        ("check-bad-manifest", "rejected", "Unable to read `moon.pkg` for module 'moonsmith/generated' package"),
        ("exception", "compiler-crash", "build: "),
    ],
)
def test_a_real_log_of_a_build(name, kind, start):
    diagnosis = diagnose_build(failed((LOGS / f"{name}.log").read_text()))
    assert (diagnosis.kind, diagnosis.message[: len(start)]) == (kind, start)
    assert "\n" not in diagnosis.message


@pytest.mark.parametrize(
    ("name", "kind", "message"),
    [
        ("invalid-wasm", "invalid-artifact", "type error in fallthru[1] (expected i32, got i64)"),
        ("invalid-js", "invalid-artifact", "SyntaxError: Unexpected token ':'"),
        ("panic", "runtime-crash", "wasm trap: wasm `unreachable` instruction executed"),
        ("division", "runtime-crash", "wasm trap: integer divide by zero"),
        ("huge-array", "runtime-crash", "wasm trap: allocation size too large"),
        ("recursion", "runtime-crash", "RangeError: Maximum call stack size exceeded"),
    ],
)
def test_a_real_log_of_a_run(name, kind, message):
    diagnosis = diagnose_run(failed((LOGS / f"{name}.log").read_text()))
    assert diagnosis == Diagnosis(kind, message)
    assert diagnosis.is_exhaustion == (name in ("huge-array", "recursion"))


def test_the_compilers_json_reads_as_moon_would_show_it():
    lines = (
        '{"level":"error","error_code":4021,"path":"main.mbt","loc":"10:1-10:2","message":"Later","context":"Killed"}\n'
        '{"level":"error","error_code":4014,"path":"main.mbt","loc":"9:1-9:2","message":"Mismatch\\n  has : Killed"}\n'
    )
    assert diagnose_build(readable(failed(lines))) == Diagnosis("rejected", "Mismatch has : Killed")


@pytest.mark.parametrize(
    ("stderr", "expected"),
    [
        (
            "/p/generated.c:9:3: error: use of undeclared identifier '_M0L6constrS7'",
            Diagnosis("invalid-artifact", "use of undeclared identifier '_M0L6constrS7'"),
        ),
        ("Fatal error: exception Not_found", Diagnosis("compiler-crash", "build: Not_found")),
        ("signal 11\nFailed with 0 warnings, 0 errors.", Diagnosis("compiler-crash", "build: ended by SIGSEGV")),
        ("signal 9\nFailed with 0 warnings, 0 errors.", None),
        (
            CRASH.format(cause="Moonc.Basic_hashf.Make(Key).Key_not_found(_)", step="link-core"),
            Diagnosis("compiler-crash", "link: Moonc.Basic_hashf.Make(Key).Key_not_found(_)"),
        ),
        ("Error: [4049] Missing main function.\n", Diagnosis("rejected", "Missing main function.")),
        ("/p/main.mbt:3:5: error: expected expression", Diagnosis("invalid-artifact", "expected expression")),
        (
            "ld: main.o: in function `main':\n(.text+0x9): undefined reference to `_M0FP4main1f'",
            Diagnosis("invalid-artifact", "undefined reference to `_M0FP4main1f'"),
        ),
        (
            'Undefined symbols for architecture arm64:\n  "__M0FP4main1f", referenced from:',
            Diagnosis("invalid-artifact", "undefined symbol: __M0FP4main1f"),
        ),
        ("Error: failed to link me/app (js)", Diagnosis("compiler-crash", "link: moonc failed without a diagnostic")),
        ("ld: cannot find -lm\nError: failed to make executable me/app (native)", None),
        ("Error: failed to build a build plan for the modules", None),
        ("ld: cannot find -lm", None),
        ("error: No space left on device", None),
        ("failed: moonc link-core ./main.mbt\nsignal 9", None),
        ("Fatal error: exception Out_of_memory\nfailed: moonc build-package ./main.mbt", None),
        ("cc: fatal error: Killed signal terminated program cc1\nfailed: moonc link-core", None),
        (' 1 │ println("Killed")\nFatal error: exception Not_found', Diagnosis("compiler-crash", "build: Not_found")),
    ],
)
def test_other_wordings_of_a_failed_build(stderr, expected):
    assert diagnose_build(failed(stderr)) == expected
