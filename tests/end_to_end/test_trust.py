"""Whatever is put on the test's own broker, a campaign ends whole and nothing is written outside its folder."""

import base64
import json

import msgspec
import pytest
import redis
from msgspec.structs import replace

from broker.model.messages import MAX_MESSAGE_BYTES, MESSAGE_VERSION, Examined, Failed, Reply
from broker.model.records import Sample
from broker.model.routing import order_queue, reply_queue
from broker.transport.address import Address
from broker.transport.codec import CONTENT_TYPE
from broker.transport.link import Link
from tests.end_to_end.cheap import Cheap, right_outcome
from tests.end_to_end.driver import Farm, finish, wait_until


def envelope(body, content_type=CONTENT_TYPE, task="moonfarm.examine"):
    return json.dumps(
        {
            "body": base64.b64encode(body).decode(),
            "content-type": content_type,
            "content-encoding": "binary",
            "headers": {"task": task, "id": "1"},
            "properties": {"body_encoding": "base64", "delivery_tag": "1", "delivery_info": {}},
        }
    )


def rubbish():
    yield from (b"", b"\xff\xfe", "[]", "{}", '{"body": 1}', "[" * 100_000)
    yield from map(envelope, (b"{", b"null", b"[" * 100_000, b'[[{"version": 999}], {}, {}]'))
    yield envelope(b"[[], {}, {}]", task="no.such.task")
    yield envelope(b"\x80\x04N.", content_type="application/x-python-serialize")
    yield envelope(b'"' + b"x" * MAX_MESSAGE_BYTES + b'"')


def forged_answers(order, index):
    sample = Sample(index=index, seed=index, worker="forger", outcome="consistent")
    placed = replace(sample, case=f"cases/case-{index:06}", evidence=f"cases/case-{index:06}/attempts/a")
    for path in ("../x", "../../../x", "attempts/../../../../x"):
        files = {"case.json": "", "attempts/a/attempt.json": "", path: "escaped"}
        yield Reply(order=order, delivery=0, worker="forger", body=Examined(sample=placed, files=files))
    yield Reply(version=MESSAGE_VERSION + 1, order=order, delivery=0, worker="forger", body=Failed(cause="", cure=""))


@pytest.mark.slow
def test_malformed_oversized_and_forged_messages_harm_nothing(farm, tmp_path, redis_url):
    cheap, host = Cheap(tmp_path / "cheap", 150), Farm(tmp_path / "host")
    with (
        host.start("worker", "--jobs", 1, *cheap.worker_options, "--broker", redis_url) as worker,
        farm.start("submit", cheap.file, "--broker", redis_url, "--set", "reduction.candidate_limit=0") as coordinator,
        Link(Address.of_redis(redis_url)) as link,
        redis.Redis.from_url(redis_url) as client,
    ):
        wait_until(cheap.starts, "samples run")
        (offer,), (notice,) = link.offers(), link.campaigns()
        client.set("moonfarm.workers.rubbish", b"\xff{", ex=12)
        for message in rubbish():
            client.lpush(order_queue(offer.id), message)
            client.lpush(reply_queue(notice.id), message)
        # The survey is order 1, and then each index has its own.
        latest = max(cheap.starts())
        for index in range(latest, latest + 6):
            for reply in forged_answers(index + 2, index):
                client.lpush(reply_queue(notice.id), envelope(msgspec.json.encode(reply)))
        ran = finish(coordinator)
        assert worker.poll() is None
        worker.terminate()
        served = finish(worker)

    assert ran.status == 2, ran.stderr
    assert [sample["outcome"] for sample in farm.task.samples] == [right_outcome(seed) for seed in range(150)]
    assert "forger" not in farm.task.summary["workers"]
    assert list(tmp_path.rglob("x")) == []
    assert "does not fit its order" in ran.stderr
    assert all("dropped a malformed" in said and "Traceback" not in said for said in (ran.stderr, served.stderr))
