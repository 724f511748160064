"""What commit 24d664f wrote still opens whole: its task folders, its export, and its database with its history."""

import sqlite3
from contextlib import closing

import pytest
import tomli_w

from tests.end_to_end.driver import flags, read_json
from tests.released.make_second import CAMPAIGNS, PAIR
from tests.released.saved import DATABASE, SECOND_ARCHIVE, task_of, unpack
from tests.released.test_released import assert_audits_clean, by_id, listed, shown, without_additions, without_titles
from tests.releases import MAY


@pytest.fixture
def before(farm):
    unpack(farm.home, SECOND_ARCHIVE)
    return read_json(farm.home / "expected.json")


def schema_of(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def test_reading_changes_nothing_and_the_first_write_migrates_after_a_backup(farm, before):
    database, ((retired, kept),) = farm.home / DATABASE, before["merged"].items()
    saved = database.read_bytes()
    assert without_additions(by_id(listed(farm).values()), without_titles(by_id(before["list"]))) == without_titles(
        by_id(before["list"])
    )
    assert database.read_bytes() == saved
    assert farm("findings", "mark", kept, "--unignore", "--db", DATABASE).status == 0
    assert (schema_of(database) > 1, schema_of(farm.home / f"{DATABASE}.schema-1")) == (True, 1)
    assert without_additions(by_id(listed(farm).values()), without_titles(by_id(before["list"]))) == without_titles(
        by_id(before["list"])
    )
    assert shown(farm, retired) == shown(farm, kept)


def test_a_migration_that_fails_leaves_the_database_as_it_was(farm, before):
    database = farm.home / DATABASE
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE programs SET attempt = 'damaged' WHERE rowid = 1")
    saved = database.read_bytes()
    farm("findings", "mark", before["pair"], "--unignore", "--db", DATABASE).assert_refused("cannot use the findings")
    assert database.read_bytes() == saved


def test_each_task_folder_audits_and_is_reported_again(farm, before):
    for name in CAMPAIGNS:
        assert_audits_clean(farm, task_of(farm.home, name))
        assert farm("report", task_of(farm.home, name), "--db", DATABASE).status == 0
    assert "1 regression against" in (task_of(farm.home, "gate") / "report.html").read_text()


@pytest.mark.slow
def test_an_unnamed_pair_keeps_its_history_and_a_killed_campaign_resumes(farm, before):
    ran = farm("resume", task_of(farm.home, "half"), "--jobs", 1, "--json", "--db", DATABASE)
    assert (ran.json["attempted"], len(ran.json["findings"])) == (12, 1)
    assert_audits_clean(farm, task_of(farm.home, "half"))
    again = farm.write("again.toml", tomli_w.dumps(PAIR))
    earlier = listed(farm)
    assert farm("submit", again, "--jobs", 1, "--db", DATABASE).status == 2
    now = listed(farm)
    assert now.keys() == {finding["id"] for finding in before["list"]}
    assert sorted(now[name]["count"] - earlier[name]["count"] for name in now)[-2:] == [0, PAIR["sample_count"]]


@pytest.mark.full
def test_its_export_still_fails(farm, before):
    ran = farm("replay", "export", "--json", *flags(f"execution.toolchain={MAY}"))
    assert (ran.status, [each["outcome"] for each in ran.json["findings"]]) == (2, ["fails", "fails"])
