from itertools import count

import pytest

from broker.errors import FarmError
from farm.report import notices


def test_an_unattended_wait_is_silent_and_ends(monkeypatch, capsys):
    monkeypatch.setattr(notices, "_wait", notices._Wait())
    monkeypatch.setattr(notices.time, "monotonic", count(step=10).__next__)
    with notices.unattended(35):
        for _ in range(4):
            notices.waiting("a worker")
        with pytest.raises(FarmError, match="gave up waiting for a worker"):
            notices.waiting("a worker")
    assert capsys.readouterr().err == ""
