"""What an AOT/JIT finding is known by."""

from msgspec.structs import replace

from broker.model.pairs import CaseSpec, Specimen, Suite
from broker.model.records import Signature
from worker.pipeline.identity import IdentityRules
from worker.targets.pair.naming import reduced
from worker.targets.pair.titles import title

finding_id, is_same_bug = IdentityRules.id_of, IdentityRules.is_same_bug


def named(source, *, sides=("aot", "jit"), passes=(), generator=None):
    specimen = Specimen(case=CaseSpec(name="seed 1"), source=source, file_name="case", passes=passes)
    bare = Signature("wrong-output", sides, "stdout differs (AOT exit 0, JIT exit 0)", constructs=(source,))
    signature = reduced(bare, specimen, Suite(generator=generator))
    return signature, title(signature, replace(specimen, expected=generator and "1\n"), None)


def test_names_and_numbers_do_not_split_a_cause():
    one, said = named("for i = 1, 99 do r = math.min(a, 0) end print(r)")
    other, _ = named("local x_12 = -.75e-3\nfor k=-98,1 do q = math.min(x_12, 'a+b') end\nprint(q)")
    assert said == "AOT and JIT disagree on `math.min`"
    assert finding_id(one) == finding_id(other)


def test_another_call_or_another_pass_is_another_cause():
    one, _ = named("print(math.min(a, b))")
    assert not is_same_bug(one, named("print(math.ceil(a))")[0])
    assert not is_same_bug(one, named("print(math.min(a, b))", passes=("-O3",))[0])
    assert not is_same_bug(one, named("print(math.min(a, 0 / b))")[0])


def test_scaffolding_does_not_split_a_bug_but_another_operation_does():
    lines = "%0 = arith.constant 1 : i8\n%1 = arith.divsi %0, %0 : i8\nvector.print %1 : i8\n"
    one, said = named(lines, sides=("aot",), passes=("--sccp",), generator="mlir")
    more, _ = named(lines + "%2 = arith.cmpi eq, %1, %1 : i8\n", sides=("aot",), passes=("--sccp",), generator="mlir")
    assert said == "MLIR with --sccp: `arith.divsi` of 1 and 1 (`i8`) gives a wrong result"
    assert not is_same_bug(one, more)
    hidden, _ = named("memref.global @g1\n" + lines, sides=("aot",), passes=("--sccp",), generator="mlir")
    assert finding_id(hidden) == finding_id(one)
    assert is_same_bug(one, replace(one, kind="runtime-crash", message="exit differs"))
    assert not is_same_bug(one, replace(one, kind="compiler-crash", message="mlir-opt signalled 8"))
