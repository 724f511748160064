"""A stand-in for `moon`, `moonc` and `moonrun`, with their files, flags and wording.

It builds and runs the program with the npm compiler, then leaves an artifact that acts that run out again.
Native borrows wasm-gc's behaviour and goes through the real C compiler.
"""

import json
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

VERSIONS = {
    "moon": "0.1.20260821 (0000000 2026-08-21)",
    "moonc": "v0.0.0+stand-in (2026-08-21)",
    "moonrun": "0.1.20260821 (0000000 2026-08-21)",
}
FAILED = 255
CRASH = """Oops, the compiler has encountered an unexpected situation.
This is a bug in the compiler.

Error: {cause}

failed: moonc {step} ./main.mbt"""
REJECTION = """Error: [4021]
   ╭─[ {folder}/main.mbt:1:1 ]
   │
 1 │ {line}
   │ ┬
   │ ╰── {message}
───╯
failed: moonc build-package ./main.mbt"""


def complain(text: str, status: int = FAILED) -> int:
    print(text, file=sys.stderr)
    return status


def read_module():
    from broker.programs import Package, Program

    packages = [
        Package(
            folder=str(path.parent).removeprefix("."),
            imports={alias: name for name, alias in re.findall(r'"(.+)" @(\w+)', path.read_text())},
            is_main='"executable"' in path.read_text(),
        )
        for path in Path().rglob("moon.pkg")
    ]
    return Program(
        files={str(path): path.read_text() for path in Path().rglob("*.mbt")},
        module=re.search(r'name = "(.+)"', Path("moon.mod").read_text())[1],
        packages=tuple(sorted(packages, key=lambda package: (package.is_main, len(package.imports)))),
    )


def build(target: str, mode: str) -> int:
    # Imported here, because moonrun must start well within a run's timeout.
    from worker.toolchains import DEFAULT_NPM, open_toolchain
    from worker.toolchains.protocol import Limits, Rigour

    for name, needed in {"moon.mod": "name =", "moon.work": "members"}.items():
        if needed not in Path(name).read_text():
            return complain(f"error: {name} lacks {needed}")
    program = read_module()
    (main,) = (package for package in program.packages if package.is_main)
    source = program.listing
    borrowed = "wasm-gc" if target == "native" else target
    with closing(open_toolchain(DEFAULT_NPM)) as npm:
        execution = npm.execute(program, f"{borrowed}-{mode}", Limits(600_000, 1000), Rigour.SEARCH)
    stem = Path(f"_build/{target}/{mode}/build", main.folder, Path(program.name_of(main)).name)
    stem.parent.mkdir(parents=True, exist_ok=True)
    kind, message = (execution.diagnosis.kind, execution.diagnosis.message) if execution.diagnosis else ("", "")

    if kind == "rejected":
        return complain(REJECTION.format(folder=Path.cwd(), line=source.partition("\n")[0], message=message))
    if target == "native" and (constructor := re.search(r"_M\d+L\d+constrS\d+", message)):
        return compile_c(stem, f"return {constructor[0]};")
    if kind == "compiler-crash":
        phase, _, cause = message.partition(": ")
        return complain(CRASH.format(cause=cause, step="link-core" if phase == "link" else "build-package"))
    if execution.run is None:
        return complain(execution.build.stderr)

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
                print(name, version, Path(path).with_name(name))
            return 0
        case (_, "--version"):
            print(tool, VERSIONS[tool])
            return 0
        case ("moon", "build", "--target", target, "--debug" | "--release" as mode):
            return build(target, mode.removeprefix("--"))
        case ("moonrun", artifact):
            return act_out(Path(artifact))
    return complain(f"error: unexpected arguments {arguments}", 2)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
