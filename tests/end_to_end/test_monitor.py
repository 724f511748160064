"""Flower, in a real browser."""

import re
import signal

import pytest
from playwright.sync_api import expect

from tests.end_to_end.driver import finish, wait_until
from tests.end_to_end.shell_cluster import CAMPAIGN, FOUR_SAMPLES, UNTIL_STOPPED, flower_url, http_status, workers


def row_with(page, url, text):
    """The first row that matches, once the page has one."""
    rows = page.get_by_role("row").filter(has_text=text)
    wait_until(lambda: page.goto(url, wait_until="networkidle") and rows.count(), f"{url} shows `{text}`")
    return rows.first


@pytest.mark.slow
def test_flower_shows_workers_and_verdicts_and_never_the_brokers_password(farm, redis_url, page):
    campaign = farm.write("campaign.toml", CAMPAIGN)
    with (
        farm.start("monitor", "--port", 0, FARM_BROKER_URL=redis_url) as monitor,
        workers(farm, redis_url, "lab-1", "lab-2"),
    ):
        flower = flower_url(monitor)
        links = []
        for name in ("lab-1", "lab-2"):
            worker = row_with(page, flower, name)
            expect(worker).to_contain_text("Online", timeout=120_000)  # A script fills this in.
            links.append(worker.get_by_role("link").first.get_attribute("href"))

        ran = farm("submit", campaign, *FOUR_SAMPLES, FARM_BROKER_URL=redis_url)
        assert ran.status == 0, ran.stderr
        task = row_with(page, f"{flower}/tasks", "seed 42 of")
        for words in ("moonfarm.examine", "SUCCESS", "consistent", f"seed 42 of {farm.task.root.name}"):
            assert words in task.inner_text()
        links.append(task.get_by_role("link").first.get_attribute("href"))

        case = min(farm.task.root.glob("cases/case-*"))
        assert farm("replay", case, "--on", "lab-1", FARM_BROKER_URL=redis_url).status == 0
        replay = row_with(page, f"{flower}/tasks", re.compile("replay.*SUCCESS", re.DOTALL))
        assert "consistent" in replay.inner_text()

        # Flower gives a worker one second to describe itself.
        wait_until(lambda: all(page.goto(flower + link).ok for link in links), "each has its own page")
        for path in ("/", "/workers?json=1", "/tasks", "/broker", "/metrics", *links):
            response = page.goto(flower + path)
            assert response.status == 200, path
            assert "sesame" not in response.text(), path
        row_with(page, f"{flower}/broker", "orders for lab-2")
        # A worker's page lists its settings, which is where a password would be.
        page.goto(flower + links[0])
        assert "broker_password" in page.content()

        monitor.terminate()
        stopped = finish(monitor)
    assert (stopped.status, stopped.stderr) == (0, "")


def test_an_open_address_needs_a_password(farm, closed_port):
    # With no broker to reach, it could not get as far as listening even if the guard failed.
    ran = farm("monitor", "--address", "0.0.0.0", "--port", 0, "--broker", f"redis://127.0.0.1:{closed_port}")
    ran.assert_refused("open to anyone", "FARM_MONITOR_PASSWORD")


def test_a_port_in_use_is_a_clear_error(farm, redis_url, closed_port):
    farm("monitor", "--port", closed_port, FARM_BROKER_URL=redis_url).assert_refused("cannot listen", "--port")


def test_a_password_guards_every_page(farm, redis_url):
    with farm.start("monitor", "--port", 0, FARM_BROKER_URL=redis_url, FARM_MONITOR_PASSWORD="clé: 1") as monitor:
        flower = flower_url(monitor)
        for path in ("/", "/tasks", "/broker", "/metrics"):
            statuses = [http_status(flower + path, login) for login in (None, "farm:clè", "farm:clé: 1")]
            assert statuses == [401, 401, 200], path


@pytest.mark.full
def test_an_embedded_run_can_be_watched(farm, page):
    campaign = farm.write("campaign.toml", CAMPAIGN)
    with farm.start("submit", campaign, "--jobs", 1, "--monitor", *UNTIL_STOPPED) as submit:
        flower = flower_url(submit)
        worker = row_with(page, flower, "Online").get_by_role("link").first.get_attribute("href")
        task = row_with(page, f"{flower}/tasks", "consistent")
        assert farm.task.root.name in task.inner_text()
        wait_until(lambda: page.goto(flower + worker).ok, "the worker has its own page")
        row_with(page, f"{flower}/broker", "orders for")
        submit.send_signal(signal.SIGINT)
        stopped = finish(submit)
    stopped.assert_refused("farm resume")
    assert not list(farm.scratch.iterdir())


def test_watching_changes_nothing_in_how_a_run_ends(farm):
    ran = farm("submit", farm.write("campaign.toml", CAMPAIGN), "--jobs", 1, "--monitor", "--json", *FOUR_SAMPLES)
    assert (ran.status, ran.json) == (0, farm.task.summary)
    assert "Traceback" not in ran.stderr
    assert "failed" not in ran.stderr.lower()
    assert not list(farm.scratch.iterdir())
