"""The wire, on the folder transport and on a real Redis."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.messages import MAX_MESSAGE_BYTES, MESSAGE_VERSION, Checkpoint, Failed, Heartbeat, Order, Reply
from broker.model.reductions import Trial
from broker.model.routing import Offer, new_token
from broker.transport.address import Address
from broker.transport.link import CampaignAnnouncement, Link
from worker.service.heartbeat import OrderReporter

COORDINATOR = new_token()


@pytest.fixture(params=["folder", "redis"])
def address(request, tmp_path):
    if request.param == "redis":
        return Address.of_redis(request.getfixturevalue("redis_url"))
    (tmp_path / "é 100%").mkdir()
    return Address.of_folder(tmp_path / "é 100%")


def reply(order, text="é"):
    return Reply(order=order, delivery=1, worker="a", body=Failed(cause=text, cure=""))


def drain(link, coordinator=COORDINATOR):
    return list(iter(lambda: link.next_reply(coordinator), None))


def test_replies_reach_their_own_coordinator_in_order(address):
    replies = [reply(order) for order in range(20)]
    with Link(address) as link:
        for each in replies:
            link.reply(COORDINATOR, each)
        assert drain(link, new_token()) == []
        assert drain(link) == replies


def test_a_malformed_reply_is_logged_and_dropped_and_stops_nothing(address, caplog):
    with Link(address) as link:
        for each in ({"order": "one"}, replace(reply(1), version=MESSAGE_VERSION + 1), reply(2)):
            link.reply(COORDINATOR, each)
        assert drain(link) == [reply(2)]
    assert caplog.text.count("dropped") == 2


def test_an_offer_is_seen_until_it_is_withdrawn(address):
    offer = Offer(id=new_token(), name="lab", platform="linux", slots=2)
    with Link(address) as worker, Link(address) as coordinator:
        worker.announce(offer)
        worker.announce(offer)
        assert coordinator.offers() == [offer]
        worker.withdraw(offer)
        assert coordinator.offers() == []


def test_concurrent_readers_of_a_folder_get_each_message_whole_and_once(tmp_path):
    address, text = Address.of_folder(tmp_path), "x" * 50_000

    def write(first):
        with Link(address) as link:
            for order in range(first, 300, 3):
                link.reply(COORDINATOR, reply(order, text))

    def read(writers):
        taken = []
        with Link(address) as link:
            while not all(writer.done() for writer in writers):
                taken += drain(link)
            return taken + drain(link)

    with ThreadPoolExecutor(6) as pool:
        writers = [pool.submit(write, first) for first in range(3)]
        readers = [pool.submit(read, writers) for _ in range(3)]
    taken = [each for reader in readers for each in reader.result()]
    assert sorted(each.order for each in taken) == list(range(300))
    assert {each.body.cause for each in taken} == {text}
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_an_address_prints_without_its_password():
    address = Address.of_redis("rediss://user:sesame@127.0.0.1:6380/2")
    assert str(address) == "rediss://127.0.0.1:6380/2"
    assert "sesame" not in repr(address)


@pytest.mark.parametrize("url", ["127.0.0.1:6379", "amqp://127.0.0.1", "redis://", "redis://:ses/ame@127.0.0.1"])
def test_what_is_not_a_redis_url_is_refused_without_repeating_it(url):
    with pytest.raises(FarmError, match="not a Redis URL") as refusal:
        Address.of_redis(url)
    assert "ses" not in str(refusal.value)


@pytest.mark.parametrize("option", ["socket_timeout=soon", "no_such_option=1"])
def test_a_bad_option_in_the_url_is_refused_in_words(closed_port, option):
    with pytest.raises(FarmError, match="bad option"):
        Link(Address.of_redis(f"redis://127.0.0.1:{closed_port}/0?{option}"))


def test_a_cost_past_64_bits_travels(address):
    trials = (Trial("d", (1, 10**60, 3), "kept"),)
    sent = replace(reply(1), body=Heartbeat(checkpoint=Checkpoint({}, trials)))
    with Link(address) as link:
        link.reply(COORDINATOR, sent)
        assert drain(link) == [sent]


def test_an_answer_too_large_to_send_becomes_an_error(address):
    order = Order(coordinator=COORDINATOR, campaign="c", id=1, delivery=1, job=None)
    with Link(address) as link:
        link.announce(CampaignAnnouncement(id=COORDINATOR, campaign="c"))
        OrderReporter(link, order, "a").send_answer(Failed(cause="x" * MAX_MESSAGE_BYTES, cure=""))
        (received,) = drain(link)
    assert received.body.cause.startswith("its result cannot be sent")
