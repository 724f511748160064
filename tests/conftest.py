import shutil
import socket
import subprocess
from contextlib import suppress

import pytest
import redis
from hypothesis import HealthCheck, settings

from tests.end_to_end.driver import Farm, wait_until

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture
def farm(tmp_path):
    """The installed command, with an empty working folder."""
    return Farm(tmp_path / "farm")


@pytest.fixture
def closed_port():
    """A loopback port that is ours, and where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def redis_url(tmp_path):
    """A real Redis, on loopback and with a password."""
    if shutil.which("redis-server") is None:
        pytest.skip("redis-server is not installed")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"redis://:sesame@127.0.0.1:{port}/0"

    def answers():
        with suppress(redis.ConnectionError), redis.Redis.from_url(url) as client:
            return client.ping()

    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--requirepass", "sesame", "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(answers, "Redis answers")
            yield url
        finally:
            server.kill()
