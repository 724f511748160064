"""Type each guide's commands into a shell, in their order, as a reader would.

One rule shortens them: a campaign gets ten seconds. `ID` stands for the worst finding so far, and `TASK_DIR`
for the only task folder. Each line that a `console` block shows must be in the real output.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click
import pytest

from broker.config.schema import fields_of, leaves_of
from broker.model.campaign import Campaign
from farm.cli.group import farm as farm_command
from tests.end_to_end.driver import COMMAND, PATIENCE_SECONDS

ROOT = Path(__file__).parents[2]
GUIDES = [f"docs/{name}.md" for name in ("engineers", "authors", "operators", "pairs")]
ANY_VERDICT = (0, 2, 3)

# Each table is keyed by how a command starts. The first two give the exit statuses that it may have.
QUICK = {
    "farm doctor": (0,),
    "farm generate --features": (0,),
    "farm findings add": (0,),
    "farm findings list": (0,),
    "farm findings mark": (0,),
    "farm findings show": (0,),
    "farm report runs": (0,),
    "farm init --deploy": (0,),
}
LONG = {
    "farm hunt --duration": ANY_VERDICT,
    "farm findings upstream": (0,),
    "farm findings recheck": (0, 3),
    "farm findings export": (0,),
    "farm replay regressions": (2,),
    "farm bisect": (0,),
    "farm nightly": (0, 2),
    "farm hunt examples/library": (2,),
    "farm replay examples/upgrade": (2,),
    "farm replay tests/cases/users/doc-test": (0,),
    "farm reduce": (0,),
    "redis-server deploy/local/": (0,),
    ". deploy/local/broker.env": (0,),
    "farm worker &": (0,),
    "farm submit campaign.toml": ANY_VERDICT,
    "farm status": (0,),
    "kill %2": (0,),
    "unset FARM_BROKER_URL": (0,),
    "farm resume": ANY_VERDICT,
    "farm audit": (0,),
    "farm submit examples/csmith/": (3,),
    "farm submit examples/luajit/": (2,),
    "farm submit examples/mlir/": ANY_VERDICT,
}
NOT_RUN = {
    "python3 -m venv": "It installs the farm that is already under test.",
    "gh issue list": "It needs GitHub. The test writes issues.json instead.",
    "git bisect run": "It needs the compiler's repository.",
    "sudo ": "It changes the machine. tests/deploy runs the commands in the files that it installs.",
    "echo 'FARM_WORKER_OPTIONS": "It changes the machine, through sudo.",
    "deploy/redis/make-secrets.sh": "It writes in the home folder. test_tls.py runs it elsewhere.",
    "set -a; . ~/secrets/": "It needs the cluster of three machines.",
    "/opt/moonfarm/bin/farm": "It needs the cluster of three machines.",
    "python -m venv C:": "It needs Windows.",
    "C:\\moonfarm\\": "It needs Windows.",
    "set FARM_BROKER_URL": "It needs Windows.",
    "Set-ExecutionPolicy": "It needs Windows.",
    "deploy\\windows\\": "It needs Windows. tests/deploy runs it with a stand-in for the scheduler.",
}
NEEDED_PROGRAMS = {"docs/operators.md": ["redis-server"], "docs/pairs.md": ["csmith", "luajit", "mlir-opt-16"]}


class ShownCommand(NamedTuple):
    text: str
    output: list[str]


def blocks_of(page, *languages):
    blocks = re.findall(r"^ *```(\w*)\n(.*?)^ *```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)
    return [(language, body) for language, body in blocks if not languages or language in languages]


def commands_of(page):
    for language, body in blocks_of(page):
        lines = re.sub(r" *\\\n *", " ", body).splitlines()
        if language == "console":
            yield ShownCommand(lines[0].removeprefix("$ "), [line for line in lines[1:] if line != "..."])
        elif language in ("", "toml", "moonbit"):
            assert not any(line.startswith(("$ ", "farm ")) for line in lines), "label a block of commands `sh`"
        else:
            yield from (ShownCommand(line, []) for line in lines)


def row_of(table, text):
    return next((value for start, value in table.items() if text.startswith(start)), None)


def shortened(text):
    if text.startswith("farm hunt"):
        return f"{text} --duration 10s"
    if text.startswith(("farm submit", "farm nightly")):
        return f"{text} --set duration=10s"
    return text


class Shell:
    """One bash for a whole guide, so that its variables and background jobs last."""

    def __init__(self, farm, process):
        self.farm, self.process = farm, process
        self.count = 0

    def run(self, text):
        if re.search(r"\bID\b", text):
            text = re.sub(r"\bID\b", self.farm("findings", "list", "--json").json[0]["id"], text)
        if "TASK_DIR" in text:
            text = text.replace("TASK_DIR", shlex.quote(str(self.farm.task.root)))
        if text.startswith("farm ") and not text.endswith("&"):
            text = f"timeout --foreground {PATIENCE_SECONDS} {text}"
        self.count += 1
        log = self.farm.home.with_name(f"output-{self.count}.txt")
        print(f"{{ {text}\n}} </dev/null >{shlex.quote(str(log))} 2>&1; echo $?", file=self.process.stdin, flush=True)
        return int(self.process.stdout.readline()), log.read_text(encoding="utf-8")


@pytest.fixture
def shell(farm):
    """It starts in a folder that has the clone's examples."""
    for name in ("examples", "docs/bugs", "tests/cases/users"):
        shutil.copytree(ROOT / name, farm.home / name)
    farm.write("issues.json", '[{"body": "`[7, 8, 9].chunks(2147483647)` is empty.", "state": "OPEN"}]')
    with subprocess.Popen(
        ["bash"],
        cwd=farm.home,
        env=farm.environment | {"PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    ) as process:
        try:
            yield Shell(farm, process)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


def follow(page, shell, table):
    for command in commands_of(page):
        if statuses := row_of(table, command.text):
            status, output = shell.run(shortened(command.text))
            assert status in statuses, f"{command.text}\n{output}"
            assert [line for line in command.output if line not in output] == [], output


@pytest.mark.slow
@pytest.mark.parametrize("page", ["docs/engineers.md", "docs/operators.md"])
def test_the_quick_commands_work(page, shell):
    follow(page, shell, QUICK)
    assert shell.count


@pytest.mark.full
@pytest.mark.parametrize("page", GUIDES)
def test_a_guide_works_from_top_to_bottom(page, shell):
    if missing := [name for name in NEEDED_PROGRAMS.get(page, []) if not shutil.which(name)]:
        pytest.skip(f"{missing[0]} is not installed")
    follow(page, shell, QUICK | LONG)


def test_every_command_is_run_or_has_a_reason_not_to_be():
    shown = [command.text for page in ["README.md", *GUIDES] for command in commands_of(page)]
    rows = QUICK | LONG | NOT_RUN
    assert [text for text in shown if not row_of(rows, text)] == []
    assert [start for start in rows if not any(text.startswith(start) for text in shown)] == []


def test_the_readme_shows_only_commands_that_a_guide_runs():
    in_guides = {command.text for page in GUIDES for command in commands_of(page)}
    in_readme = {command.text for command in commands_of("README.md") if not row_of(NOT_RUN, command.text)}
    assert in_readme
    assert in_readme <= in_guides


def test_the_farm_commands_that_are_not_run_at_least_parse():
    shown = [command.text for page in GUIDES for command in commands_of(page) if row_of(NOT_RUN, command.text)]
    assert any("farm worker" in text for text in shown)
    for text in shown:
        if found := re.search(r"(?:^|[ /\\])farm (.*)", text):
            arguments = found[1].removesuffix("'") if text.startswith("git bisect") else found[1].removesuffix("&")
            command, words = farm_command, shlex.split(arguments)
            while isinstance(command, click.Group):
                command = command.commands[words.pop(0)]
            command.make_context("farm", words)


def test_the_settings_that_the_guide_to_pairs_shows_are_those_of_the_examples():
    def settings(text):
        return dict(leaves_of(tomllib.loads(text), dict(fields_of(Campaign))))

    c_pair, releases = (body for _, body in blocks_of("docs/pairs.md", "toml"))
    assert settings(c_pair).items() <= settings((ROOT / "examples/csmith/optimiser.toml").read_text()).items()
    example = settings((ROOT / "examples/mlir/hunt.toml").read_text())["aotjit.toolchains"]
    assert settings(releases)["aotjit.toolchains"] == {name: {"root": each["root"]} for name, each in example.items()}
