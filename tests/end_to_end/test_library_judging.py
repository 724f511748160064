"""`library` blames only the library, lists a bug once, and tells a call outside its contract from a wrong answer."""

import json

import pytest

from tests.end_to_end.driver import flags
from tests.end_to_end.test_changed_library import changed_package
from worker.targets.moonbit.toolchains import DEFAULT_NPM

ALTERED = f"{DEFAULT_NPM}+altered"
# Python runs this as each of the farm's processes starts. It gives a few functions every turn, to keep a test short.
_START = """\
from worker.targets.moonbit.generators.library import drawing, printing
from worker.targets.moonbit.semantics.models import sequences
drawing.functions_of = lambda catalogue, *_: [each for each in catalogue.functions if each.name in {names!r}]
{mistake}
"""


def hunt(farm, names, *settings, mistake="", samples=1, on=("wasm-gc-release", "js-release")):
    start = farm.write("sitecustomize.py", _START.format(names=names, mistake=mistake))
    usual = ("generation.generator=library", "execution.toolchain=npm", f"execution.configurations={json.dumps(on)}")
    chosen = flags(*usual, "seed_start=0", f"sample_count={samples}", *settings)
    summary = farm("hunt", "--duration", "30m", "--jobs", 1, "--json", *chosen, PYTHONPATH=str(start.parent)).json
    assert (summary["attempted"], summary["operation_errors"]) == (samples, 0)
    return summary


def noticed(summary, words):
    return [name for notice in summary["notices"] if words in notice["subject"] for name in notice["left_out"]]


@pytest.mark.slow
def test_a_wrong_model_and_a_wrong_order_of_printing_give_notices_and_no_finding(farm):
    mistake = (
        'sequences.QUERIES["is_sorted"] = lambda a: a != sorted(a)\n'
        "printing.in_order = lambda items, _: sorted(items, reverse=True)"
    )
    summary = hunt(farm, ["Array::is_sorted", "@hashset.HashSet::union"], mistake=mistake)
    assert summary["findings"] == []
    assert noticed(summary, "contradict their models") == ["Array::is_sorted"]
    assert noticed(summary, "does not print as it expects") == ["@hashset.HashSet::union"]


@pytest.mark.slow
def test_a_wrapper_and_a_copy_of_a_faulty_function_are_one_finding(farm):
    names = ["Array::chunks", "ArrayView::chunks", "ReadOnlyArray::chunks"]
    summary = hunt(farm, names, "generation.adapt=false", "seed_start=36", samples=4)
    (finding,) = summary["findings"]
    assert (finding["kind"], "::chunks`" in finding["title"]) == ("wrong-output", True)


@pytest.mark.full
def test_a_wrong_answer_comes_before_a_call_outside_its_contract(farm):
    summary = hunt(farm, ["Array::fill", "Int64::to_float", "Float::from_int64", "Int::abs"], samples=4)
    assert "64" in summary["findings"][0]["title"]
    assert sorted((each["kind"], "fill" in each["title"]) for each in summary["findings"]) == [
        ("outside-contract", True),
        ("wrong-output", False),
    ]


@pytest.mark.full
def test_a_function_that_changed_with_its_example_is_no_finding_but_a_broken_one_and_a_hang_are(farm, tmp_path):
    to_int16, to_uint16, to_uint64 = (
        f"pub fn Bool::to_{name.lower()}(self : Bool) -> {name} {{\n".encode() for name in ("Int16", "UInt16", "UInt64")
    )
    changes = {
        to_int16: to_int16 + b"  guard !self else { return -1 }\n",
        b'true.to_int16(), content="1"': b'true.to_int16(), content="-1"',
        to_uint16: to_uint16 + b"  guard !self else { return 2 }\n",
        to_uint64: b'#cfg(target="js")\n' + to_uint64 + b"  while self { }\n  0\n}\n"
        b'///|\n#cfg(not(target="js"))\n' + to_uint64,
    }
    farm("toolchains", "remove", ALTERED)
    assert farm("toolchains", "install", ALTERED, "--from", changed_package(tmp_path, changes)).status == 0
    names = ["Bool::to_int16", "Bool::to_uint16", "Bool::to_uint64", "Int::abs"]
    summary = hunt(farm, names, f"execution.toolchain={ALTERED}", "execution.run_timeout_ms=1000", samples=4)
    assert farm("toolchains", "remove", ALTERED).status == 0
    assert {(each["kind"], each["title"].split("`")[1]) for each in summary["findings"]} == {
        ("wrong-output", "Bool::to_uint16"),
        ("hang", "Bool::to_uint64"),
    }
    assert noticed(summary, "contradict their models") == ["Bool::to_int16"]
    assert noticed(summary, "used up its time") == ["Bool::to_uint64"]
