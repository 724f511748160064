"""Campaigns that run once. A test that changes a task folder works on a copy."""

import os
import pickle
from dataclasses import dataclass

import pytest
from filelock import FileLock

from tests.end_to_end.driver import SMALL_CAMPAIGN, Farm, Ran, TaskFolder, flags


@dataclass(frozen=True)
class Finished:
    farm: Farm
    ran: Ran
    task: TaskFolder


def submitted(folder, *arguments):
    farm = Farm(folder)
    farm.write("campaign.toml", "\ufeff" + SMALL_CAMPAIGN.replace("\n", "\r\n"))
    ran = farm("submit", "campaign.toml", "--jobs", 1, *arguments)
    assert ran.status != 1, ran.stderr + ran.stdout
    return Finished(farm, ran, farm.task)


def submitted_once(tmp_path_factory, name, *arguments):
    """The processes of a parallel run share the campaign that the first of them submits."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    saved = shared / f"{name}.pickle"
    with FileLock(shared / f"{name}.lock"):
        if not saved.exists():
            saved.write_bytes(pickle.dumps(submitted(tmp_path_factory.mktemp(name), *arguments)))
        return pickle.loads(saved.read_bytes())


@pytest.fixture(scope="session")
def healthy(tmp_path_factory):
    """The small campaign, as Notepad saves it, with `--json`."""
    return submitted_once(tmp_path_factory, "healthy", "--json")


@pytest.fixture(scope="session")
def injected(tmp_path_factory):
    """Its first seed, with a fault injected into js-release."""
    settings = flags("sample_count=1", "execution.inject_fault=js-release", "output.keep=findings")
    return submitted_once(tmp_path_factory, "injected", *settings)
