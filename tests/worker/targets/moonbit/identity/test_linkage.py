"""The constructs of foreign code and of link options, and those of a program that watches its memory."""

import pytest

from broker.model.programs import Package, Program
from worker.targets.moonbit.identity import constructs
from worker.targets.moonbit.identity.memory import HARNESS_MARK


def linked(link):
    return Program(files={"main.mbt": "fn main {\n}\n"}, packages=(Package(is_main=True, options={"link": link}),))


@pytest.mark.parametrize(
    ("link", "codes"),
    [
        (True, set()),
        ({"js": {"format": "cjs"}, "wasm": 1}, set()),
        ({"wasm-gc": {"use-js-builtin-string": True}}, {"js-strings"}),
        ({"js": {"exports": ["f", "g:$"]}}, {"exports"}),
        ({"js": {"exports": ["f:g", "f:h"]}}, {"exports", "export-twice"}),
        ({"wasm": {"exports": ["f:a:b"]}}, {"exports", "export-symbols"}),
        ({"wasm": {"exports": ["f:é"]}}, {"exports", "non-ascii-name"}),
    ],
)
def test_link_options_are_constructs(link, codes):
    assert set(constructs(linked(link).linked_listing)) == codes


def test_an_escape_counts_only_in_foreign_code():
    assert "foreign-escape" in constructs('extern "js" fn f() -> String = "() => \\"a\\""\n')
    assert "foreign-escape" not in constructs('extern "js" fn f() = "() => {}"\nlet a = "\\n"\n')


def test_a_harness_adds_no_construct():
    harness = f'{HARNESS_MARK}\nextern "wasm" fn pages() -> Int = ""\nfn main {{ for _ in 0..<9 {{ probe() }} }}\n'
    assert constructs(f"fn probe() -> Unit {{ churn(); note([1].pop()) }}\n{harness}") == ("call:pop", "function")
