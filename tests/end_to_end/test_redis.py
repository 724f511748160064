"""A real Redis that fails over, is full, or grants too little."""

import socket

import pytest
import redis

from broker.errors import FarmError
from broker.model.routing import new_token
from broker.transport.address import Address
from broker.transport.app import make_app
from broker.transport.link import CampaignAnnouncement, Link
from tests.end_to_end.driver import finish
from tests.end_to_end.shell_cluster import ALLOW, CAMPAIGN, FOUR_SAMPLES, path_without_node, wait_for, workers

NOTICE = CampaignAnnouncement(id=new_token(), campaign="c")


@pytest.fixture
def admin(redis_url):
    with redis.Redis.from_url(redis_url) as client:
        yield client


def url_of_user(admin, url, rules):
    admin.execute_command("ACL", "SETUSER", "lab", "on", ">barley", *rules.split())
    return url.replace(":sesame", "lab:barley")


def refusal(url):
    with Link(Address.of_redis(url)) as link, pytest.raises(FarmError) as raised:
        link.offers()
        link.announce(NOTICE)
    return raised.value


@pytest.mark.slow
def test_a_failover_stops_neither_a_worker_nor_the_coordinator(farm, redis_url, admin, closed_port):
    campaign = farm.write("campaign.toml", CAMPAIGN)
    with workers(farm, redis_url, "busy") as (worker,):
        with farm.start("submit", campaign, "--set", "sample_count=12", FARM_BROKER_URL=redis_url) as submit:
            wait_for(lambda: list(farm.home.glob("runs/*/samples/*.json")), "a sample is in", worker, submit)
            admin.replicaof("127.0.0.1", closed_port)

            def refused():
                return admin.info("errorstats").get("errorstat_READONLY", {"count": 0})["count"]

            wait_for(lambda: refused() >= 10, "all have met the replica", worker, submit)
            admin.replicaof("NO", "ONE")
            wait_for(lambda: submit.poll() is not None, "the campaign has finished", worker)
            assert finish(submit).status == 0
        worker.terminate()
        assert "Traceback" not in finish(worker).stderr
    assert [sample["seed"] for sample in farm.task.samples] == list(range(40, 52))


def test_an_idle_worker_outlives_a_failover(farm, redis_url, admin, closed_port):
    with workers(farm, redis_url, "idle") as (worker,):
        wait_for(lambda: admin.info("clients")["blocked_clients"], "it waits for orders", worker)
        admin.replicaof("127.0.0.1", closed_port)
        wait_for(lambda: "errorstat_READONLY" in admin.info("errorstats"), "it has met the replica", worker)
        admin.replicaof("NO", "ONE")
        wait_for(lambda: admin.info("clients")["blocked_clients"], "it waits for orders again", worker)


def test_a_link_leaves_a_replica_so_that_its_name_is_looked_up_again(redis_url, admin, closed_port):
    admin.replicaof("127.0.0.1", closed_port)
    with Link(Address.of_redis(redis_url)) as link:
        before = admin.info("stats")["total_connections_received"]
        for _ in range(2):
            with pytest.raises(FarmError, match="primary"):
                link.announce(NOTICE)
        assert admin.info("stats")["total_connections_received"] == before + 2


@pytest.mark.parametrize("command", [["worker", *ALLOW], ["monitor", "--port", 0]])
def test_a_user_without_channels_is_told_what_to_grant(farm, redis_url, admin, command):
    url = url_of_user(admin, redis_url, "~* resetchannels +@all")
    farm(*command, FARM_BROKER_URL=url, PATH=path_without_node(farm)).assert_refused("channel", "&*")


def test_each_refusal_has_its_own_cure(redis_url, admin):
    denied = refusal(url_of_user(admin, redis_url, "~* &* +@all -scan"))
    assert "scan" in denied.cause
    assert "ACL SETUSER" in denied.cure
    assert "`databases`" in refusal(redis_url.removesuffix("0") + "99").cure
    admin.config_set("maxmemory", 1)
    assert "`maxmemory`" in refusal(redis_url).cure


def test_a_campaign_runs_with_the_documented_rights_a_db_option_and_anothers_celery_settings(farm, redis_url, admin):
    url = url_of_user(admin, redis_url, "~* &* +@all -@dangerous") + "?db=3"
    strays = ("CELERY_RESULT_BACKEND", "CELERY_BROKER_URL", "CELERY_LOADER", "CELERY_CONFIG_MODULE")
    farm.environment |= dict.fromkeys((*strays, "DJANGO_SETTINGS_MODULE"), "no_such_module")
    with workers(farm, url, "lab"):
        ran = farm("submit", farm.write("campaign.toml", CAMPAIGN), *FOUR_SAMPLES, FARM_BROKER_URL=url)
        assert (ran.status, farm.task.summary["consistent"]) == (0, 4), ran.stderr
        assert {client["db"] for client in admin.client_list() if client["user"] == "lab"} == {"3"}


@pytest.mark.parametrize("rest", [":7/0?db=3", ":7?db=3", "/3?port=7"])
def test_the_queues_are_where_the_board_is(rest):
    assert make_app(Address.of_redis(f"redis://127.0.0.1{rest}")).conf.broker_url == "redis://127.0.0.1:7/3"


def test_keep_alive_is_set_as_macos_spells_it(monkeypatch, closed_port):
    monkeypatch.delattr(socket, "TCP_KEEPIDLE", raising=False)
    monkeypatch.setattr(socket, "TCP_KEEPALIVE", 0x10, raising=False)
    app = make_app(Address.of_redis(f"redis://127.0.0.1:{closed_port}"))
    assert app.conf.broker_transport_options["socket_keepalive_options"][0x10] == 4
