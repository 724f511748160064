"""Check each file in deploy/ with its own tool, and run its command lines with our paths and ports, on loopback."""

import json
import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
import redis

from tests.end_to_end.driver import COMMAND, PATIENCE_SECONDS, finish
from tests.end_to_end.shell_cluster import (
    ALLOW,
    CAMPAIGN,
    FOUR_SAMPLES,
    flower_url,
    free_port,
    http_status,
    need,
    path_without_node,
    wait_for_redis,
    wait_for_workers,
)

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
PASSWORDS = {"FARM_REDIS_PASSWORD": "sesame", "FARM_MONITOR_PASSWORD": "barley"}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, **options)


def moved(text, farm, *more):
    """From a deployment's folders to the test's."""
    places = ("/opt/moonfarm/bin/farm", COMMAND), ("/etc/moonfarm", farm.home), ("/var/cache/moonfarm", farm.home)
    for old, new in (*places, *more):
        text = text.replace(old, str(new))
    return text


@contextmanager
def service(farm, command, environment):
    """With only the environment that its file gives it. It must stop cleanly on SIGTERM."""
    assert not any(password in word for word in map(str, command) for password in PASSWORDS.values())
    environment = {"PATH": path_without_node(farm), "TMPDIR": str(farm.scratch), "FARM_ALLOW_ROOT": "1"} | environment
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=farm.home, env=environment, **pipes) as process:
        try:
            yield process
            process.terminate()
            stopped = finish(process)
            assert stopped.status == 0, stopped
            assert "Traceback" not in stopped.stderr
        except BaseException:
            for child in psutil.Process(process.pid).children(recursive=True) if process.poll() is None else ():
                child.kill()
            process.kill()
            raise


def assert_serves(farm, url, worker):
    wait_for_workers(url, worker)
    ran = farm("submit", farm.write("campaign.toml", CAMPAIGN), *FOUR_SAMPLES, FARM_BROKER_URL=url)
    assert ran.status == 0, ran.stderr


def dockerfile(instruction):
    lines = (DEPLOY / "Dockerfile").read_text().splitlines()
    return [line.partition(" ")[2] for line in lines if line.startswith(f"{instruction} ")]


def compose_config(passwords):
    command = ["docker-compose"] if shutil.which("docker-compose") else [need("docker"), "compose"]
    if run(*command, "version").returncode:
        pytest.skip("Docker Compose is not installed")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FARM_")} | passwords
    arguments = ["--env-file", os.devnull, "-f", DEPLOY / "compose.yaml", "config", "--format", "json"]
    return run(*command, *arguments, env=environment)


def test_the_image_gets_the_package_and_nothing_else_and_is_not_root():
    copied = {name for line in dockerfile("COPY") for name in line.split()[:-1]}
    assert copied == {line[1:] for line in (ROOT / ".dockerignore").read_text().splitlines() if line.startswith("!")}
    assert all((ROOT / name).exists() for name in copied)
    assert copied >= {path.parent.name for path in ROOT.glob("*/__init__.py")} - {"benchmarks"}
    assert int(dockerfile("USER")[-1]) > 0


@pytest.mark.parametrize("missing", PASSWORDS)
def test_compose_has_no_default_password(missing):
    ran = compose_config(PASSWORDS | {missing: ""})
    assert ran.returncode != 0
    assert missing in ran.stderr


def test_the_services_of_compose_make_a_cluster(farm):
    ran = compose_config(PASSWORDS)
    assert (ran.returncode, ran.stderr) == (0, "")
    services = json.loads(ran.stdout)["services"]
    assert {port["host_ip"] for each in services.values() for port in each.get("ports", ())} == {"127.0.0.1"}
    assert not {"ports", "container_name", "hostname"} & services["worker"].keys(), "workers could not scale"

    port, entrypoint = free_port(), json.loads(*dockerfile("ENTRYPOINT"))
    changes = ("0.0.0.0", "127.0.0.1"), ("@redis:", "@127.0.0.1:"), ("6379", port), ("5555", 0), ("$$", "$")

    def here(words):
        return [moved(word, farm, *changes, ("dir /data", f"dir {farm.home}")) for word in words]

    def environment(name):
        variables = services[name]["environment"]
        return dict(zip(variables, here(variables.values()), strict=True))

    need("redis-server")
    url, store = environment("worker")["FARM_BROKER_URL"], environment("redis") | {"PATH": os.environ["PATH"]}
    with service(farm, here(services["redis"]["command"]), store) as server, redis.Redis.from_url(url) as client:
        wait_for_redis(url, server)
        health = here(services["redis"]["healthcheck"]["test"][1:])
        assert run(*health, env=store).returncode == 0
        assert run(*health, env={"PATH": store["PATH"]}).returncode != 0, "Redis has no password"
        client.set("kept", "yes")
    with service(farm, here(services["redis"]["command"]), store) as server, redis.Redis.from_url(url) as client:
        wait_for_redis(url, server)
        assert client.get("kept") == b"yes"
        with (
            service(farm, [*here(entrypoint + services["worker"]["command"]), *ALLOW], environment("worker")) as worker,
            service(farm, here(entrypoint + services["monitor"]["command"]), environment("monitor")) as monitor,
        ):
            assert_serves(farm, url, worker)
            flower = flower_url(monitor)
            assert (http_status(flower), http_status(flower, "farm:barley")) == (401, 200)


@pytest.mark.parametrize("name", [f"moonfarm-{name}.service" for name in ("worker", "monitor", "nightly")])
def test_systemd_finds_a_unit_sound_and_confined(farm, name):
    unit = farm.write(name, moved((DEPLOY / "systemd" / name).read_text(), farm))
    verified = run(need("systemd-analyze"), "verify", unit)
    assert verified.returncode == 0
    assert name not in verified.stderr
    # An exposure of at most 2.0 out of 10.
    rated = run("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)
    if "unrecognized option" in rated.stderr:
        pytest.skip("systemd is older than 250")
    assert rated.returncode == 0, rated.stdout + rated.stderr


@pytest.mark.parametrize("name", ["moonfarm-worker.service", "moonfarm-nightly.service"])
def test_a_unit_lets_through_the_calls_that_confine_programs(name):
    def calls(word):
        if not word.startswith("@"):
            return {word}
        listing = run(need("systemd-analyze"), "syscall-filter", word).stdout
        return set().union(*map(calls, re.findall(r"^ +([@\w-]+)$", listing, re.MULTILINE)))

    filters = re.findall(r"^SystemCallFilter=(.*)", (DEPLOY / "systemd" / name).read_text(), re.MULTILINE)
    allowed = set().union(*map(calls, " ".join(filters).split()))
    assert allowed >= {"landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self"}
    assert allowed >= {"prctl", "capget", "capset"}


def unit_service(farm, name):
    """The little of systemd's syntax that our units use."""
    settings, assignments = {}, []
    for line in moved((DEPLOY / "systemd" / name).read_text(), farm, ("5555", 0)).splitlines():
        key, _, value = line.partition("=")
        settings[key] = value
        if key == "Environment":
            assignments += value.split()
        elif key == "EnvironmentFile" and (Path(value.lstrip("-")).exists() or not value.startswith("-")):
            assignments += Path(value.lstrip("-")).read_text().replace("'", "").splitlines()
    environment = dict(assignment.split("=", 1) for assignment in assignments)
    words = [environment[word[1:]] if word.startswith("$") else word for word in settings["ExecStart"].split()]
    return service(farm, shlex.split(" ".join(words)), environment)


def test_the_units_commands_run(farm, redis_url):
    farm.write("broker.env", f"FARM_BROKER_URL='{redis_url}'\n")
    farm.write("worker.env", f"FARM_WORKER_OPTIONS={' '.join(ALLOW)}\n")
    with (
        unit_service(farm, "moonfarm-worker.service") as worker,
        unit_service(farm, "moonfarm-monitor.service") as monitor,
    ):
        assert_serves(farm, redis_url, worker)
        assert http_status(flower_url(monitor)) == 200


def test_the_plists_command_runs(farm, redis_url):
    farm.write("broker.env", f"FARM_BROKER_URL='{redis_url}'\n")
    job = plistlib.loads(moved((DEPLOY / "launchd" / "moonfarm.worker.plist").read_text(), farm).encode())
    assert (job["Label"], job["UserName"]) == ("moonfarm.worker", "moonfarm")
    assert job["ProcessType"] == "Interactive", "launchd throttles any other"
    environment = job["EnvironmentVariables"] | {"PATH": path_without_node(farm)}
    with service(farm, [*job["ProgramArguments"], *ALLOW], environment) as worker:
        assert_serves(farm, redis_url, worker)


@pytest.mark.parametrize(
    "workflow", ["nightly/github-workflow.yml", "gate/github-workflow.yml", "../.github/workflows/real-platforms.yml"]
)
def test_a_workflows_actions_run_on_node_24(workflow):
    first = {"checkout": 5, "setup-python": 6, "setup-node": 5, "cache": 5, "upload-artifact": 6}
    used = re.findall(r"actions/([\w-]+)\S*@v(\d+)", (DEPLOY / workflow).read_text())
    assert used
    assert [name for name, major in used if int(major) < first[name]] == []


def install_on_windows(farm, url):
    stand_ins = Path(__file__).with_name("scheduler.ps1")
    options = ", ".join(f"'{word}'" for word in ALLOW)
    script = f". '{stand_ins}'; & '{DEPLOY}/windows/install-worker.ps1' -Python '{sys.executable}' -Options {options}"
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    environment = os.environ | quiet | {"ProgramFiles": str(farm.home / "Program Files"), "FARM_BROKER_URL": url}
    return run(need("pwsh"), "-NoProfile", "-NonInteractive", "-Command", script, env=environment, cwd=farm.home)


@pytest.mark.full
def test_the_task_that_the_windows_installer_registers_runs(farm, redis_url):
    refused = install_on_windows(farm, redis_url.replace("sesame", "barley"))
    assert refused.returncode != 0
    assert "refused the password" in refused.stderr
    assert not list(farm.home.iterdir())

    installed = install_on_windows(farm, redis_url)
    assert installed.returncode == 0, installed.stderr
    task = json.loads((farm.home / "task.json").read_text())
    assert "sesame" not in installed.stdout + str(task)
    with service(farm, [task["Action"]["Execute"], *shlex.split(task["Action"]["Argument"])], {}) as worker:
        assert_serves(farm, redis_url, worker)
    assert "1 at once" in (Path(task["Action"]["WorkingDirectory"]) / "worker.log").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["nightly/crontab", "systemd/moonfarm-nightly.service"])
def test_the_nightly_line_runs_quietly_in_a_bare_environment(farm, name):
    text = moved((DEPLOY / name).read_text(), farm, ("/var/lib/moonfarm", farm.home))
    (line,) = (line for line in text.splitlines() if f"{COMMAND} nightly" in line)
    farm.write("nightly.toml", "sample_count = 2\n" + CAMPAIGN + 'directory = "runs"\n')
    as_cron_has_it = {"SHELL": "/bin/sh", "PATH": "/usr/bin:/bin", "HOME": str(farm.home), "LOGNAME": "farm"}
    ran = run("/bin/sh", "-c", line[line.index(str(COMMAND)) :], cwd="/", env=as_cron_has_it, stdin=subprocess.DEVNULL)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "", "")
    assert farm.task.summary["consistent"] == 2
