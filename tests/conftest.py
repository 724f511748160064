import gc
import shutil
import socket
import subprocess
from contextlib import ExitStack, closing, suppress
from functools import cache

import pytest
import redis
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

from tests.end_to_end.driver import Farm, wait_until
from worker.targets.moonbit.toolchains import DEFAULT_NPM, open_toolchain

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Keep the garbage collector from walking all that was imported, again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def farm(tmp_path):
    """The installed command, with an empty working folder."""
    return Farm(tmp_path / "farm")


@pytest.fixture(scope="session")
def toolchain_of():
    """A release's real compiler, by its name. Warming one takes seconds, so all the tests of a process share it."""
    with ExitStack() as opened:
        yield cache(lambda release: opened.enter_context(closing(open_toolchain(release))))


@pytest.fixture(scope="session")
def npm(toolchain_of):
    return toolchain_of(DEFAULT_NPM)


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


@pytest.fixture(scope="session")
def browser():
    """The system's Chromium, so that Playwright has nothing to download."""
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if found is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=found) as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(120_000)
        yield context.new_page()
