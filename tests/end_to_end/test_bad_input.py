"""Input that is too large to parse, and surroundings that are not as expected."""

import os
import sys
import tracemalloc

import pytest

from broker.config.load import file_values, flag_values
from broker.errors import FarmError
from tests.end_to_end.driver import COMMAND
from tests.end_to_end.nights import Team
from tests.end_to_end.shell_cluster import CAMPAIGN, need
from worker.targets.pair.problems import Refusal
from worker.targets.pair.request import parse

LONG_KEY = ".".join("a" * 20_000)


def refused_in_little_memory(read, error_type=FarmError):
    tracemalloc.start()
    try:
        with pytest.raises(error_type) as raised:
            read()
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()
    return raised.value


@pytest.mark.parametrize(
    "text",
    [
        f"{LONG_KEY} = 1",
        f"[{LONG_KEY}]",
        f"name = {{ {LONG_KEY} = 1 }}",
        " . ".join(["'='", '"#"'] * 10_000) + " = 1",
        f'name = """x""""\n{LONG_KEY} = 1',
        "".join(f"k{index}.a.a.a.a.a.a=1\n" for index in range(40_000)),
    ],
    ids=["key", "header", "inline", "quoted", "after a string", "many keys"],
)
def test_a_campaign_with_too_many_dotted_parts_is_refused(tmp_path, text):
    (tmp_path / "c.toml").write_text(text)
    assert "limit" in refused_in_little_memory(lambda: list(file_values(tmp_path / "c.toml"))).cause


@pytest.mark.parametrize("flag", ["sample_count={{{}=1}}", "sample_count=1\n{}=1", "{}=1", "{}"])
def test_so_is_a_flag(flag):
    assert len(refused_in_little_memory(lambda: flag_values([flag.format(LONG_KEY)])).cause) < 200


def test_dots_in_text_and_comments_are_not_limited(tmp_path):
    dotted = LONG_KEY[:41]
    for quote in ('"', "'", '"""', "'''"):
        (tmp_path / "c.toml").write_text(f"# {dotted}\nname = {quote}{dotted}{quote}")
        assert dict(file_values(tmp_path / "c.toml")) == {"name": dotted}
    assert flag_values([f"name={dotted}"]) == {"name": dotted}


@pytest.mark.parametrize("item", ["{}", '""', "0"])
def test_a_request_of_twenty_million_cases_is_refused(item):
    text = '{"cases": [' + f"{item}," * 20_000_000 + "{}]}"
    assert "500,000" in refused_in_little_memory(lambda: parse(text, {}), Refusal).problem.message


def test_what_is_inside_a_requests_strings_is_not_counted():
    stdin = '{}, \\"' * 600_000
    request = parse('{"jitSpec": {"cmd": "x"}, "cases": [{"name": "a", "stdin": "' + stdin + '"}]}', {})
    assert request.cases[0].stdin == '{}, "' * 600_000


@pytest.mark.parametrize("has_run", [False, pytest.param(True, marks=pytest.mark.full)])
def test_a_night_names_an_output_folder_that_is_read_only(farm, has_run):
    team, runs = Team(farm), farm.home / "runs"
    team.release()
    runs.mkdir()
    if has_run:
        assert team.night().status == 0
    for path in (runs, *runs.iterdir()):
        path.chmod(0o555)
    if os.geteuid() == 0:
        farm.command = (need("setpriv"), "--bounding-set=-dac_override", "--inh-caps=-dac_override", COMMAND)
    ran = team.night()
    assert ran.status == 1
    assert "runs" in ran.stderr and "Traceback" not in ran.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_source_whose_name_is_not_utf_8_is_named(farm):
    farm.write(os.fsdecode(b"caf\xe9.sh"), "echo 1\n")
    lines = ['sources = ["*.sh"]' if line.startswith("generate") else line for line in CAMPAIGN.splitlines()]
    campaign = farm.write("campaign.toml", "\n".join(lines).replace("seed_start = 40", ""))
    farm("submit", campaign).assert_refused("caf\\xe9.sh", "rename")
    assert not (farm.home / "runs").exists()


PRESS = "import signal\ndef press(*_): signal.raise_signal(signal.SIGINT)\n"


@pytest.mark.parametrize("module", ["click", "msgspec", "celery"])
@pytest.mark.parametrize("moment", ["press()", "class A: field = type('Field', (), {'__set_name__': press})()"])
def test_ctrl_c_while_a_library_loads_gives_no_traceback(farm, module, moment):
    farm.write(f"{module}.py", PRESS + moment)
    ran = farm("submit", farm.write("campaign.toml", CAMPAIGN), PYTHONPATH=str(farm.home))
    assert (ran.status, ran.stderr.strip()) == (1, "error: interrupted")
