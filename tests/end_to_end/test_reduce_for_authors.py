"""What `farm reduce PATH` tells a library's author, on the real compilers."""

import re

import pytest

from tests.end_to_end.driver import flags
from tests.releases import MAY

PLAN = [
    *flags(
        "execution.toolchain=npm",
        'execution.configurations=["js-debug", "js-release"]',
        "execution.build_timeout_ms=300000",
        "execution.run_timeout_ms=30000",
    ),
    "--jobs=1",
]
SHAPES = """\
\ufeffpub(all) enum Span {
  Empty
  Of(Int)
}

pub fn width() -> Int {
  let margin = 12345
  match Span::Empty {
    Empty => margin
    _ if false => 1
    Of(length) => length
  }
}
""".replace("\n", "\r\n")
LOCAL_TYPE = """\
pub fn walk(east : Int) -> Int {
  struct Offset {
    east : Int
  }
  let start = east * 2
  let offset : Offset = { east: start }
  offset.east
}

test { assert_eq(walk(1), 2) }
"""
NEGATIVE_ZERO = """\
fn tidy(amount : Double) -> Double {
  amount + 0.0
}

test "fine" { assert_eq(tidy(2), 2) }
test "refund" { assert_true(1.0 / tidy(-1.0 * 0.0) > 0.0) }
"""


def write_module(farm, **packages):
    files = {"moon.mod.json": '{"name": "me/app", "source": "src"}'}
    for name, text in packages.items():
        files |= {f"src/{name}/moon.pkg": "", f"src/{name}/{name}.mbt": text}
    for name, text in files.items():
        (path := farm.home / "secret café" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    return "secret café"


@pytest.mark.slow
def test_it_stops_at_the_first_failure_and_names_the_lines_only_to_the_author(farm):
    module = write_module(farm, early="test {}\n", shapes=SHAPES + "test { println(width()) }", unseen="test {}\n")
    ran = farm("reduce", module, "--output", "small", "--skip-releases", *PLAN)
    assert ran.status == 0, ran.stderr
    assert "me/app/early (1 of 3)" in ran.stderr and "unseen" not in ran.stderr
    for text in (ran.stderr, (farm.home / "small/workaround.md").read_text()):
        assert re.search(r"secret café/src/shapes/shapes.mbt:[\d,-]+, in fn width", text)
        assert "10 |     _ if false => 1" in text and "12345" not in text
        assert "js-debug: works" in text and "js-release: crashes the compiler" in text
        assert MAY not in text
    assert not re.search("secret|shapes|me/app", (farm.home / "small/report.md").read_text())


def test_a_test_that_no_package_has_is_refused_before_anything_runs(farm):
    ran = farm("reduce", write_module(farm, one="test {}\n"), "--test", "absent", *PLAN)
    ran.assert_refused("no test has `absent`")
    assert "looking" not in ran.stderr


def test_a_baseline_goes_with_no_other_word_on_what_is_right(farm):
    ran = farm("reduce", farm.write("a.mbt", "test {}"), "--baseline", MAY, "--should-pass")
    assert ran.status != 0 and "leave out --expect and --should-pass" in ran.stderr


@pytest.mark.full
def test_a_refusal_is_reduced_with_its_error_and_is_not_called_a_bug(farm):
    ran = farm("reduce", write_module(farm, route=LOCAL_TYPE), "--baseline", MAY, "--output", "small", *PLAN)
    assert ran.status == 0, ran.stderr
    assert "struct" in ran.stdout and "test" not in ran.stdout and "* 2" not in ran.stdout
    assert "2 |   struct Offset {" in ran.stderr
    assert re.search(rf"{MAY} .*\n +js-debug, js-release: works", ran.stderr)
    assert "may be an intended change" in ran.stderr
    report = (farm.home / "small/report.md").read_text()
    assert "may be an intended change" in report and not re.search("secret|route", report)
    assert farm("replay", "small", "--baseline", MAY, *PLAN).status == 2


@pytest.mark.full
def test_a_result_that_changed_on_every_configuration_is_reduced(farm):
    ran = farm("reduce", farm.write("money.mbt", NEGATIVE_ZERO), "--baseline", MAY, "--skip-releases", *PLAN)
    assert ran.status == 0, ran.stderr
    assert '"refund"' in ran.stderr and "fine" not in ran.stdout and "+ 0" in ran.stdout
    assert farm("replay", farm.write("small.mbt", ran.stdout), "--baseline", MAY, *PLAN).status == 2


@pytest.mark.full
def test_what_fails_on_both_compilers_is_no_regression(farm):
    ran = farm("reduce", farm.write("a.mbt", "test { assert_eq(1, 2) }"), "--baseline", MAY, *PLAN)
    ran.assert_refused("nothing that works on", "fails on both")
