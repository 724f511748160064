"""Campaigns that run once. A test that changes a task folder works on a copy."""

from dataclasses import dataclass

import pytest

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


@pytest.fixture(scope="session")
def healthy(tmp_path_factory):
    """The small campaign, as Notepad saves it, with `--json`."""
    return submitted(tmp_path_factory.mktemp("healthy"), "--json")


@pytest.fixture(scope="session")
def injected(tmp_path_factory):
    """Its first seed, with a fault injected into js-release."""
    settings = flags("sample_count=1", "execution.inject_fault=js-release", "output.keep=findings")
    return submitted(tmp_path_factory.mktemp("injected"), *settings)
