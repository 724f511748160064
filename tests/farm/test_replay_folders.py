"""What the commands for a campaign do with a replay's folder."""

from click.testing import CliRunner

from farm.cli.ledger import audit


def test_an_audit_refuses_it_and_does_not_call_it_damaged(tmp_path):
    (tmp_path / "replay.json").write_text("{}", encoding="utf-8")
    ran = CliRunner().invoke(audit, [str(tmp_path), "--json"], standalone_mode=False)
    assert ran.return_value == 3
    assert "only a campaign is audited" in ran.output
