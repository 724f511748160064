"""A newcomer's first commands, with no clone."""

import os
import pty
import re
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

from tests.end_to_end.driver import CASES, COMMAND, Farm, flags, wait_until

ONE_SAMPLE = flags(
    "sample_count=1",
    "seed_start=0",
    "generation.generator=template-rules-v2",
    "generation.adapt=false",
    'execution.configurations=["js-debug", "js-release"]',
)


@pytest.mark.slow
def test_init_from_a_wheel_leads_to_a_running_cluster(tmp_path):
    build = (
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        tmp_path,
        Path(__file__).parents[2],
    )
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    farm = Farm(tmp_path / "new user", (sys.executable, "-m", "farm"))
    farm.environment["PYTHONPATH"] = str(tmp_path / "site")

    assert "farm submit campaign.toml" in farm("init").stdout
    farm("init").assert_refused("exists already")
    assert "redis-server deploy/local/redis.conf" in farm("init", "--deploy").stdout
    assert f"ExecStart={COMMAND} worker" in (farm.home / "deploy/systemd/moonfarm-worker.service").read_text()
    url = (farm.home / "deploy/local/broker.env").read_text().strip().partition("=")[2]
    with subprocess.Popen(
        ["redis-server", "deploy/local/redis.conf"], cwd=farm.home, stdout=subprocess.DEVNULL
    ) as redis:
        try:
            wait_until(lambda: farm("status", FARM_BROKER_URL=url).status == 0, "Redis answers")
            with farm.start("worker", "--jobs", 1, "--name", "lab", FARM_BROKER_URL=url):
                ran = farm("submit", "campaign.toml", "--json", *ONE_SAMPLE, FARM_BROKER_URL=url)
        finally:
            redis.kill()
    assert (ran.status, list(ran.json["workers"])) == (0, ["lab"])


@pytest.mark.full
def test_quiet_prints_only_the_result_and_verbose_each_sample(farm):
    quiet, verbose = (farm(*words, "--jobs", 1, *ONE_SAMPLE) for words in (("-q", "hunt"), ("hunt", "-v")))
    assert (quiet.stderr, "Consistent" in quiet.stdout) == ("", True)
    assert "examine seed 0: consistent" in verbose.stderr


def test_completion_knows_the_fields(farm):
    ran = farm(_FARM_COMPLETE="bash_complete", COMP_WORDS="farm hunt --set generation.fo", COMP_CWORD="3")
    assert ran.stdout == "plain,generation.focus=\n"
    assert "nospace\n" in farm(_FARM_COMPLETE="bash_source").stdout


@pytest.mark.full
def test_a_table_fits_a_narrow_terminal(farm):
    plan = flags("execution.toolchain=npm", 'execution.configurations=["js-debug", "js-release"]')
    assert farm("findings", "add", CASES / "guarded-wildcard.mbt", *plan).status == 0
    ours, theirs = pty.openpty()
    subprocess.run(
        [COMMAND, "findings", "list"], cwd=farm.home, env=os.environ | {"COLUMNS": "64"}, stdout=theirs, check=True
    )
    os.close(theirs)
    shown = ""
    with os.fdopen(ours, encoding="utf-8") as screen, suppress(OSError):
        for line in screen:
            shown += line
    assert max(map(len, shown.splitlines())) <= 64
    assert "crashes the compiler" in re.sub(r"\s+", " ", shown)
