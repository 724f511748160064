"""`farm status`, and where a cluster's orders go."""

import re

import pytest

from broker.model.messages import MESSAGE_VERSION
from broker.model.routing import Offer, new_token
from broker.transport.address import Address
from broker.transport.link import Link
from tests.end_to_end.driver import read_json
from tests.end_to_end.shell_cluster import CAMPAIGN, FOUR_SAMPLES, UNTIL_STOPPED, wait_for, workers


@pytest.mark.slow
def test_status_shows_two_campaigns_that_share_one_slot(farm, redis_url):
    farm.environment["FARM_BROKER_URL"] = redis_url
    campaign = farm.write("campaign.toml", CAMPAIGN)
    with (
        workers(farm, redis_url, "lab-1"),
        farm.start("submit", campaign, *UNTIL_STOPPED) as first,
        farm.start("submit", campaign, *UNTIL_STOPPED, "--set", "name=other") as second,
        Link(Address.of_redis(redis_url)) as link,
    ):

        def done():
            return {notice.status.name: notice.status.done for notice in link.campaigns()}

        def wait_for_more_than(counts):
            wait_for(lambda: all(done().get(name, 0) > counts[name] for name in counts), "both advance", first, second)

        wait_for_more_than({"echoes": 0, "other": 0})
        wait_for_more_than(done())
        wait_for(lambda: any("of task-" in job for job in link.offers()[0].running), "the worker names its job")
        text, data = farm("status"), farm("status", "--json").json

    tasks = sorted(path.name for path in farm.home.glob("runs/task-*"))
    assert (text.status, text.stderr) == (0, "")
    assert re.match(r"1 worker, 1 slot\n  lab-1  \w+, moonfarm \S+, [01] of 1 busy\n    allows: /", text.stdout)
    assert "2 live campaigns" in text.stdout
    for task in tasks:
        assert re.search(rf"  {task}  (echoes|other): \d+ samples, [\d.]+/\w+, .+ left, 0 findings\n", text.stdout)
    assert [(worker["name"], worker["slots"], worker["problem"]) for worker in data["workers"]] == [("lab-1", 1, None)]
    assert [campaign["task"] for campaign in data["campaigns"]] == tasks
    assert all(campaign["done"] and campaign["rate"] and campaign["seconds_left"] for campaign in data["campaigns"])


def test_a_worker_of_another_message_version_takes_no_orders(farm, redis_url):
    farm.environment["FARM_BROKER_URL"] = redis_url
    assert farm("status").stdout == "0 workers, 0 slots\n0 live campaigns\n"
    offer = Offer(id=new_token(), name="next", platform="linux", slots=8, message_version=MESSAGE_VERSION + 1)
    problem = f"speaks message version {MESSAGE_VERSION + 1}, not {MESSAGE_VERSION}"
    with Link(Address.of_redis(redis_url)) as link:

        def beside_it(*arguments):
            link.announce(offer)  # A notice expires.
            return farm(*arguments)

        text = beside_it("status").stdout
        assert text.startswith("1 worker, 0 slots\n")
        assert f"takes no orders: it {problem}" in text
        assert problem in beside_it("status", "--json").json["workers"][0]["problem"]
        beside_it("submit", farm.write("campaign.toml", CAMPAIGN), *FOUR_SAMPLES).assert_refused(problem)
        assert link.queued_for(offer.id) == 0


def test_a_replay_runs_on_the_worker_that_is_named(farm, redis_url):
    farm.environment["FARM_BROKER_URL"] = redis_url
    with workers(farm, redis_url, "lab-1", "lab-2"):
        assert farm("submit", farm.write("campaign.toml", CAMPAIGN), *FOUR_SAMPLES).status == 0
        case = farm.task.root / farm.task.samples[0]["case"]
        for name in ("lab-2", "lab-1"):
            ran = farm("replay", case, "--on", name, "--json")
            assert (ran.status, ran.json["verdict"]) == (0, "consistent")
            saved = ran.stderr.rpartition("saved as ")[2].strip()
            assert read_json(farm.home / saved / "attempt.json")["worker"] == name
        farm("replay", case, "--on", "lab-3").assert_refused("no worker named `lab-3`", "lab-1, lab-2")
