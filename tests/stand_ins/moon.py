"""A stand-in for `moon`, `moonc` and `moonrun`, with their files, flags and wording.

It builds and runs the program with the npm compiler, then leaves an artifact that acts that run out again.
Native borrows wasm-gc's behaviour and goes through the real C compiler.
"""

import json
import os
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

VERSIONS = {
    "moon": "0.1.20261126 (0000000 2026-11-26)",
    "moonc": "v1.0.0-rc1+stand-in (2026-11-26)",
    "moonrun": "0.1.20261126 (0000000 2026-11-26)",
}
FAILED = 255
ENDING = "Failed with 0 warnings, {errors} errors.\nerror: failed when build project"
CRASH = """Oops, the compiler has encountered an unexpected situation.
This is a bug in the compiler.

Error: {cause}

Compiler args: moonc {step} ./main.mbt

moonc version: v1.0.0-rc1+stand-in
""" + ENDING.format(errors=0)
REJECTION = """Error: [4021]
   ╭─[ {folder}/main.mbt:{number}:1 ]
   │
 {number} │ {line}
   │ ┬
   │ ╰── {message}
───╯
""" + ENDING.format(errors=1)


def complain(text: str, status: int = FAILED) -> int:
    print(text, file=sys.stderr)
    return status


def read_module():
    # Imported here, because moonrun must start well within a run's timeout.
    from farm.kinds.moonbit.project import read_program

    return read_program(Path())


def on_npm(program, target: str, mode: str, strictness: str = "SEARCH", tests=frozenset()):
    from worker.toolchains import DEFAULT_NPM, open_toolchain
    from worker.toolchains.protocol import Limits, Strictness

    borrowed = "wasm-gc" if target == "native" else target
    with closing(open_toolchain(DEFAULT_NPM)) as npm:
        return npm.execute(program, f"{borrowed}-{mode}", Limits(600_000, 1000, tests), Strictness[strictness])


def complain_of(execution, program) -> int:
    kind, message = (execution.diagnosis.kind, execution.diagnosis.message) if execution.diagnosis else ("", "")
    if kind == "rejected":
        place = re.search(r"\.mbt:(\d+):", execution.build.stderr)
        number = int(place[1]) if place and program.is_one_file else 1
        line = [*program.listing.split("\n"), ""][number - 1]
        return complain(REJECTION.format(folder=Path.cwd(), number=number, line=line, message=message))
    if kind == "compiler-crash":
        phase, _, cause = message.partition(": ")
        return complain(CRASH.format(cause=cause, step="link-core" if phase == "link" else "build-package"))
    return 0 if execution.build.succeeded else complain(execution.build.stderr)


def check(target: str, mode: str) -> int:
    program = read_module()
    return complain_of(on_npm(program, target, mode, "CHECK"), program)


def build_tests(target: str, mode: str) -> int:
    from worker.projects.listing import tests_of

    program = read_module()
    execution = on_npm(program, target, mode, tests=None)
    outcomes = {test.name: (test.outcome, test.message, test.stdout) for test in execution.tests}
    script = {
        f"{Path(package.folder, test.file)} {test.index}": outcomes.get(test.name)
        for package in program.packages
        for test in tests_of(program, package, f"{target}-{mode}")
    }
    Path("tests.json").write_text(json.dumps(script))
    return complain_of(execution, program)


def act_out_test(target: str, path: str, index: str) -> int:
    outcome, message, stdout = json.loads(Path("tests.json").read_text())[f"{Path(path)} {index}"]
    print(stdout, end="", flush=True)
    while outcome == "timed-out":
        pass
    if outcome == "trapped" and target == "native":
        return complain(
            "Error: Failed to run the test: main.internal_test.exe\nThe test executable exited with signal: 6"
        )
    if outcome != "passed":
        said = "RuntimeError: unreachable\n    at main" if outcome == "trapped" else message
        failure = {"package": "main", "filename": Path(path).name, "index": index, "test_name": "", "message": said}
        print(json.dumps(failure, separators=(",", ":")))
    print(f"Total tests: 1, passed: {int(outcome == 'passed')}, failed: {int(outcome != 'passed')}.")
    return 0 if outcome == "passed" else 2


def without_tests(program):
    from msgspec.structs import replace

    from worker.projects.listing import tests_in
    from worker.projects.packages import role_of

    files = {path: text for path, text in program.files.items() if role_of(path) == "source"}
    for path, text in files.items():
        for test in tests_in(path, text):
            files[path] = files[path].replace(test.declaration.text, "")
    return replace(program, files=files)


def build(target: str, mode: str) -> int:
    from worker.projects.packages import has_main

    if "members" not in Path("moon.work").read_text():
        return complain("error: moon.work lacks members")
    program = without_tests(read_module())
    # Words in a program stand for what the npm compiler cannot be made to do.
    if "stand-in: segfault" in program.listing:
        return complain(f"signal 11\n{ENDING.format(errors=0)}")
    if "stand-in: talk" in program.listing:
        complain("Warning: [0002] Unused variable\n" * 100_000)
    print("MOONBIT_NEW_NATIVE", os.environ.get("MOONBIT_NEW_NATIVE"), "in", Path.cwd())
    execution = on_npm(program, target, mode)
    mains = [package for package in program.packages if has_main(program, package)]
    if not mains:
        return complain_of(execution, program)
    (main,) = mains
    stem = Path(f"_build/{target}/{mode}/build", main.folder, Path(program.name_of(main)).name)
    stem.parent.mkdir(parents=True, exist_ok=True)
    kind, message = (execution.diagnosis.kind, execution.diagnosis.message) if execution.diagnosis else ("", "")

    if target == "native" and (constructor := re.search(r"_M\d+L\d+constrS\d+", message)):
        return compile_c(stem, f"return {constructor[0]};")
    if execution.run is None:
        return complain_of(execution, program)

    stdout = execution.run.stdout + ("more" if execution.run.status == "output-limit" else "")
    hangs = execution.run.status == "timed-out"
    if target == "native":
        text = "".join(f"\\{byte:03o}" for byte in stdout.encode())
        ending = "for (;;);" if hangs else "abort();" if kind else ""
        return compile_c(stem, f'fputs("{text}", stdout); fflush(stdout); {ending}')
    if target == "js":
        endings = {"invalid-artifact": "{ a: 1, b: 2 };", "runtime-crash": "throw new Error('panic');"}
        ending = "for (;;);" if hangs else endings.get(kind, "")
        stem.with_suffix(".js").write_text(f"require('fs').writeFileSync(1, {json.dumps(stdout)});\n{ending}")
    else:
        errors = {
            "invalid-artifact": f"CompileError: {message}",
            "runtime-crash": "RuntimeError: unreachable",
        }
        stem.with_suffix(".wasm").write_text(json.dumps([stdout, hangs, errors.get(kind)]))
    return 0


def compile_c(stem: Path, body: str) -> int:
    source = stem.with_suffix(".c").absolute()
    source.write_text(f"#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{ {body} }}\n")
    compiled = subprocess.run(["cc", source, "-o", stem.with_suffix(".exe")], check=False)
    return FAILED if compiled.returncode else 0


def act_out(artifact: Path) -> int:
    stdout, hangs, error = json.loads(artifact.read_text())
    sys.stdout.buffer.write(stdout.encode())
    sys.stdout.buffer.flush()
    while hangs:
        pass
    return complain(error, 1) if error else 0


def main(tool: str, path: str, *arguments: str) -> int:
    match (tool, *arguments):
        case ("moon", "version", "--all"):
            for name, version in VERSIONS.items():
                print(name, version, os.environ.get(f"{name.upper()}_OVERRIDE") or Path(path).with_name(name))
            return 0
        case ("moon", "-C", library, "bundle", "--warn-list", "-a", *_):
            Path(library, "bundled").touch()
            return 0
        case (_, "--version"):
            print(tool, VERSIONS[tool])
            return 0
        case ("moon", action, "--target", target, "--debug" | "--release" as mode, "--warn-list", "-a", *more):
            match (action, *more):
                case ("build",):
                    return build(target, mode.removeprefix("--"))
                case ("check",):
                    return check(target, mode.removeprefix("--"))
                case ("test", "--build-only"):
                    return build_tests(target, mode.removeprefix("--"))
                case ("test", "--frozen", "--test-failure-json", "--index", index, file):
                    return act_out_test(target, file, index)
        case ("moonrun", artifact):
            return act_out(Path(artifact))
    return complain(f"error: unexpected arguments {arguments}", 2)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
