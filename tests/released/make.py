"""Make `saved.tar.xz` and `expected.json` with the `farm` of commit 6a4c06c, and with no later one.

python -m tests.released.make CHECKOUT/.venv/bin/farm
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

import tomli_w

from tests.end_to_end.driver import flags, read_json, wait_until
from tests.released.saved import ARCHIVE, DATABASE, EXPECTED, FINISHED, HALF_FINISHED, replayable, task_of, unpack

HOME = Path("/tmp/fixture")
BUGS = Path(__file__).parents[2] / "docs" / "bugs"
TOOLCHAIN = "npm@0.1.202602255"


def plan(*configurations, **more):
    limits = {"run_timeout_ms": 30_000, "build_timeout_ms": 300_000}
    return {"toolchain": TOOLCHAIN, "configurations": configurations, **limits, **more}


CAMPAIGNS = {
    "swarm": {
        "seed_start": 297656248,
        "sample_count": 2,
        "generation": {"generator": "swarm"},
        "execution": plan("wasm-gc-debug", "wasm-release", "js-debug"),
    },
    "templates": {
        "seed_start": 10,
        "sample_count": 2,
        "execution": plan("wasm-gc-debug", "js-release", equivalent_variants=True, inject_fault="js-release"),
    },
    # Both sides copy their input, but the JIT gets a 7 wrong, and exits 3 on a 9.
    "aotjit": {
        "kind": "aotjit",
        "aotjit": {
            "workDir": "/",
            "aotExe": "/bin/cat",
            "jitSpec": {"cmd": "/bin/sed", "args": ["s/^7$/8/; /^9$/q3"]},
            "cases": [
                {"name": "same", "stdin": "1\n"},
                {"name": "seven", "stdin": "5\n6\n7\n8\n"},
                {"name": "nine", "stdin": "8\n9\n"},
            ],
        },
    },
    "half-templates": {"seed_start": 20, "sample_count": 8, "execution": plan("wasm-gc-debug", "js-release")},
    "half-swarm": {
        "seed_start": 297656242,
        "sample_count": 2,
        "generation": {"generator": "swarm", "adapt": True},
        "execution": plan("wasm-debug", "wasm-release"),
    },
}
# Each half-finished campaign is killed once it has all these files.
KILL_AT = {
    "half-templates": ("samples/2.json",),
    "half-swarm": ("cases/*/attempts/*/reduction*.json", "unfinished/**/trials.json"),
}


def farm(*arguments, home=HOME):
    ran = subprocess.run([sys.argv[1], *map(str, arguments)], cwd=home, stdout=subprocess.PIPE, text=True)
    assert ran.returncode != 1, arguments
    return {"status": ran.returncode, "json": json.loads(ran.stdout) if "--json" in arguments else None}


def submission(name):
    campaign = {"name": name, **CAMPAIGNS[name], "output": {"directory": name}}
    (HOME / f"{name}.toml").write_text(tomli_w.dumps(campaign))
    return "submit", f"{name}.toml", "--jobs", "1", "--db", DATABASE


def kill_midway(name):
    def is_midway():
        task = next(HOME.glob(f"{name}/task-*"), None)
        reduced = len(list(HOME.glob(f"{name}/task-*/cases/*/attempts/*/reduction*.json")))
        assert reduced < 2, "it got too far: try again"
        return task and all(any(task.glob(pattern)) for pattern in KILL_AT[name])

    with subprocess.Popen([sys.argv[1], *submission(name)], cwd=HOME, start_new_session=True) as process:
        try:
            wait_until(is_midway, f"{name} is midway", seconds=600)
        finally:
            os.kill(process.pid, signal.SIGKILL)


def listed():
    return farm("findings", "list", "--json", "--db", DATABASE)["json"]


def add(bug):
    before = {finding["id"] for finding in listed()}
    settings = flags(f"execution.toolchain={TOOLCHAIN}", 'execution.configurations=["wasm-gc-debug", "js-debug"]')
    source, expected = (shutil.copy(BUGS / f"{bug}.{suffix}", HOME) for suffix in ("mbt", "out"))
    farm("findings", "add", source, "--expect", expected, *settings, "--db", DATABASE)
    (added,) = {finding["id"] for finding in listed()} - before
    return added


def correct_by_hand():
    """Returns the id that the merge retires, and the one that it leads to."""
    findings = read_json(task_of(HOME, "swarm") / "summary.json")["findings"]
    by_first_configuration = {finding["configurations"][0]: finding["id"] for finding in findings}
    kept, retired = by_first_configuration["wasm-gc-debug"], add("unused-let-drops-effects")
    add("pipe-into-tuple-struct")
    for correction in (
        ("merge", kept, retired),
        ("mark", by_first_configuration["js-debug"], "--ignore", "told to the compiler's team"),
        ("mark", by_first_configuration["wasm-release"], "--upstream", "https://example.org/issues/1"),
    ):
        farm("findings", *correction, "--db", DATABASE)
    return {retired: kept}


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def observe(home):
    """What the release says of a moved copy. The commands that write come last."""
    tasks = {name: task_of(home, name) for name in CAMPAIGNS}
    return {
        "list": farm("findings", "list", "--json", "--db", DATABASE, home=home)["json"],
        "audit": {name: farm("audit", task, "--json", home=home) for name, task in tasks.items()},
        "replay": {name: farm("replay", replayable(tasks[name]), "--json", home=home) for name in FINISHED},
        "resume": {
            name: farm("resume", tasks[name], "--jobs", 1, "--json", "--db", DATABASE, home=home)
            for name in HALF_FINISHED
        },
    }


def main():
    HOME.mkdir()
    for name in FINISHED:
        farm(*submission(name))
    merged = correct_by_hand()
    for name in HALF_FINISHED:
        kill_midway(name)
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        for name in (*CAMPAIGNS, DATABASE):
            archive.add(HOME / name, name, filter=anonymous)
    shutil.rmtree(HOME)
    unpack(HOME / "moved")
    EXPECTED.write_text(json.dumps({"merged": merged, **observe(HOME / "moved")}, indent=1) + "\n")
    shutil.rmtree(HOME)


if __name__ == "__main__":
    main()
