"""What an operator is told, and the files that `farm init --deploy` writes."""

import logging
import signal
import threading

from broker.transport.link import CampaignStatus
from farm.report.status import progress_line
from farm.workflows.starter import write_deployment
from worker.service import server


def test_only_their_owner_can_read_the_files_with_the_password(tmp_path):
    write_deployment(tmp_path / "deploy")
    modes = {path.name: path.stat().st_mode & 0o777 for path in (tmp_path / "deploy/local").iterdir()}
    assert modes == {"redis.conf": 0o600, "broker.env": 0o600}


def test_a_late_campaign_says_what_it_waits_for():
    def line(done):
        return progress_line(
            CampaignStatus(name="", done=done, planned=1, rate=0, seconds_left=0, findings=0, reducing=0)
        )

    assert "time is up, waiting for 1 sample to end" in line(0)
    assert "finishing" in line(1)


def test_a_lost_slot_is_an_error_unless_the_worker_is_stopping():
    leaving = threading.Event()
    record = logging.makeLogRecord({"msg": "raised error: %s", "args": ("WorkerLostError()",), "levelname": "ERROR"})
    assert server._as_a_plain_stop(leaving, record)
    assert (record.levelname, record.getMessage()) == ("ERROR", "raised error: WorkerLostError()")
    leaving.set()
    assert server._as_a_plain_stop(leaving, record)
    assert (record.levelname, "Error" in record.getMessage()) == ("WARNING", False)
    assert not server._as_a_plain_stop(leaving, logging.makeLogRecord({"msg": "exited with 'signal 15 (SIGTERM)'"}))


def test_a_second_sigterm_is_not_announced():
    announced = []
    before = signal.signal(signal.SIGTERM, lambda *_: (announced.append(1), server._ignore_further_sigterms()))
    try:
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGTERM)
    finally:
        signal.signal(signal.SIGTERM, before)
    assert announced == [1]
