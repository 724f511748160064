"""The findings database that an earlier release really wrote."""

import shutil
from pathlib import Path

import pytest

from farm.store.findings.database import copy_in_memory
from farm.store.findings.rows import ProgramRow, Reproducer
from tests.released.saved import DATABASE, SECOND_ARCHIVE, unpack


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    home = tmp_path_factory.mktemp("released")
    unpack(home, SECOND_ARCHIVE)
    return home


@pytest.fixture
def db(released, tmp_path):
    return Path(shutil.copy(released / DATABASE, tmp_path / "ours.db"))


@pytest.fixture(scope="module")
def template(released):
    with copy_in_memory(released / DATABASE) as database:
        reproducer = next(each for each in database.select(Reproducer) if each.suite)
        return reproducer, database.select(ProgramRow, id=reproducer.id)[0]
