"""Before the first campaign has ended there is no database, and the commands that need one say how to finish it."""

import pytest

from broker.errors import FarmError
from farm.cli.report import report
from farm.store.findings.database import require


@pytest.mark.parametrize(
    "command", [lambda runs: require(runs / "findings.db"), lambda runs: report.callback(runs, None, None)]
)
def test_only_an_unfinished_campaign_is_named(tmp_path, command):
    (root := tmp_path / "task-1-early").mkdir()
    (root / "task.json").touch()
    with pytest.raises(FarmError) as unfinished:
        command(tmp_path)
    assert unfinished.value.cure.endswith(f"farm resume {root}")

    (root / "summary.json").touch()
    with pytest.raises(FarmError) as finished:
        command(tmp_path)
    assert "resume" not in finished.value.cure
