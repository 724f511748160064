"""A Redis that is set up as docs/operators.md says: deploy's configuration, and the secrets that its script makes."""

import re
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.end_to_end.driver import finish
from tests.end_to_end.shell_cluster import (
    CAMPAIGN,
    FOUR_SAMPLES,
    flower_url,
    free_port,
    need,
    wait_for,
    wait_for_redis,
    workers,
)

DEPLOY = Path(__file__).parents[2] / "deploy" / "redis"


def make_secrets(folder):
    need("openssl")
    subprocess.run([DEPLOY / "make-secrets.sh", "127.0.0.1", folder], check=True, capture_output=True)
    return folder


def redis_command(secrets, port):
    text = (DEPLOY / "redis.conf").read_text()
    (secrets / "redis.conf").write_text(re.sub("/etc/redis/moonfarm|/var/lib/redis", str(secrets), text))
    return [need("redis-server"), secrets / "redis.conf", "--bind", "127.0.0.1", "--tls-port", str(port)]


def password_in(url):
    return re.search(":(\\w+)@", url)[1]


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    secrets, port = make_secrets(tmp_path_factory.mktemp("tls") / "secrets"), free_port()
    url = (secrets / "broker.env").read_text().split("'")[1]
    url = url.replace(":6380/", f":{port}/").replace("/etc/moonfarm", str(secrets))
    with subprocess.Popen(redis_command(secrets, port), stdout=subprocess.DEVNULL) as server:
        try:
            wait_for_redis(url, server)
            yield url
        finally:
            server.kill()


def test_a_campaign_runs_over_tls_and_its_password_is_nowhere(farm, url):
    farm.environment["FARM_BROKER_URL"] = url
    command_lines = set()
    with (
        farm.start("monitor", "--port", 0) as monitor,
        workers(farm, url, "lab-1") as (worker,),
        farm.start("submit", farm.write("campaign.toml", CAMPAIGN), *FOUR_SAMPLES) as submit,
    ):

        def watch_processes():
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    command_lines.add(" ".join(process.cmdline()))
            return submit.poll() is not None

        wait_for(watch_processes, "the campaign has finished", worker, monitor)
        flower_url(monitor)
        said = [finish(submit), farm("status"), farm("status", "--json")]
        for process in (worker, monitor):
            process.terminate()
            said.append(finish(process))

    assert [ran.status for ran in said] == [0] * 5, said
    assert [sample["outcome"] for sample in farm.task.samples] == ["consistent"] * 4
    assert any("farm worker" in line for line in command_lines)
    paths = [path for path in farm.home.parent.rglob("*") if path.is_file() and not path.is_symlink()]
    files = [path.read_text(errors="replace") for path in paths]
    assert not [text for text in (*map(repr, said), *command_lines, *files) if password_in(url) in text]


@pytest.mark.parametrize("command", [["worker"], ["submit", "campaign.toml", *FOUR_SAMPLES], ["monitor", "--port", 0]])
def test_a_wrong_password_or_an_untrusted_certificate_is_not_retried(farm, url, command):
    farm.write("campaign.toml", CAMPAIGN)
    for wrong, phrases in (
        (url.replace("@", "x@", 1), ["refused the password"]),
        (url.partition("?")[0], ["certificate verify failed", "ssl_ca_certs"]),
    ):
        ran = farm(*command, FARM_BROKER_URL=wrong)
        ran.assert_refused(*phrases)
        assert password_in(url) not in ran.stderr
    assert not (farm.home / "runs").exists()


def test_other_mistakes_in_the_url_are_named(farm, url, tmp_path):
    trusting = f"{url.partition('?')[0]}?ssl_ca_certs="
    for wrong, phrase in (
        (f"{trusting}{make_secrets(tmp_path / 'other')}/ca.crt", "certificate verify failed"),
        (url.replace("127.0.0.1", "localhost"), "the host's name in its certificate"),
        (f"{trusting}{tmp_path}/absent.crt", "absent.crt"),
        (url.partition("?")[0].replace("rediss:", "redis:"), "rediss://"),
    ):
        farm("status", FARM_BROKER_URL=wrong).assert_refused(phrase)


def test_redis_does_not_start_without_its_password(tmp_path):
    secrets = make_secrets(tmp_path / "secrets")
    assert not [path for path in (secrets, *secrets.iterdir()) if path.stat().st_mode & 0o077]
    (secrets / "password.conf").unlink()
    ran = subprocess.run(redis_command(secrets, free_port()), capture_output=True, text=True, timeout=60)
    assert ran.returncode == 1
    assert "password.conf" in ran.stdout + ran.stderr
