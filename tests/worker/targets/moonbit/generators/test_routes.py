import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from broker.model.messages import Examine, MoonBitWork
from broker.model.records import Signature, Symptom
from broker.model.settings import Generation, Plan
from worker.dice import Dice
from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.routes import Routes
from worker.targets.moonbit.generators.routes.batches import Batches
from worker.targets.moonbit.generators.routes.choices import Choices, Recipe
from worker.targets.moonbit.generators.routes.culprits import Culprits, examined
from worker.targets.moonbit.generators.routes.kinds import drawn, probe_of, simpler
from worker.targets.moonbit.generators.routes.probes import Probe
from worker.targets.moonbit.generators.routes.shrinking import shrunk, shrunk_elsewhere
from worker.targets.moonbit.generators.routes.tables import cells, rows

JS, WASM = "js-release", "wasm-gc-debug"
TRACED = rows("effects")[0]


def row(table, part):
    return next(each for each in rows(table) if part in each)


def made(**choices):
    return probe_of(Choices(given={path.replace("_", "/"): option for path, option in choices.items()}))


def written(statements, *prints, declarations=()):
    return Probe(statements, prints, declarations, Recipe())


class Miscompiling:
    """The real compiler, with a planted fault: it builds the program with one piece of text changed."""

    def __init__(self, real, right, wrong, baseline=None):
        self._real, self._change, self.baseline = real, (right, wrong), baseline
        self.configurations, self.toolchain = real.configurations, f"{right} as {wrong}"

    def run(self, program, configuration):
        files = {path: text.replace(*self._change) for path, text in program.files.items()}
        return self._real.run(replace(program, files=files), configuration)

    def is_late(self, share=1.0):
        return False


def searched(compiler, seed=1, index=0, known=(), **generation):
    work = MoonBitWork(generation=Generation(**generation), plan=Plan(toolchain="npm", configurations=(JS, WASM)))
    return Routes().search(
        Examine(work=work, index=index, seed=seed, keep_consistent=False, known=known), work, compiler
    )


@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_a_probe_is_made_again_from_its_choices_and_any_change_gives_a_probe(seed):
    (probe,) = drawn(Dice(seed), 1)
    assert probe_of(Choices(given=probe.recipe.chosen)).alone == probe.alone == drawn(Dice(seed), 1)[0].alone
    changes = [*probe.recipe.with_fewer_choices(), *probe.recipe.with_other_options()]
    assert all(each.cost < probe.cost for each in simpler(probe, changes))


def test_a_trace_follows_the_turns_of_the_holes_and_leaves_out_what_never_runs():
    traced = {f"operand_{hole}_effect": TRACED for hole in range(3)}
    assert made(operand_form=row("forms", "if «false» { «!w» } else { «x» }"), **traced).prints == ("1", "3", "1")
    assert made(operand_form=row("forms", "$n(z=«2@w», y=«1@x»)"), **traced).prints == ("2", "1", "1")


def test_a_jump_ends_the_trace_but_a_defer_still_runs():
    deferring = {"operand_form": row("forms", "{ defer «~finally@()»; «x» }"), "operand_0_effect": TRACED}
    jumping = {"context": row("contexts", "return"), "operand_1_effect": row("effects", "«jump»")}
    assert made(**deferring).prints == ("1", "1")
    assert made(**deferring, **jumping).prints == ("1",)


def test_every_form_is_accepted_and_prints_what_its_row_says(compiler):
    values = {need: row("values", f"{start} ¦") for need, start in [("Unit", "Unit"), ("false", "Bool ¦ false")]}
    values |= dict.fromkeys(("Bool", "true"), row("values", "Bool ¦ true"))
    traced = {f"operand_{hole}_effect": TRACED for hole in range(9)}
    probes = []
    for form in rows("forms"):
        context = row("contexts", "async") if cells(form)[0] == "async" else ""
        probes.append(made(operand_form=form, value=values.get(cells(form)[0], ""), context=context, **traced))
        assert form in probes[-1].recipe.chosen.values()
    batches = Batches(compiler, "wasm-release")
    failures = list(batches.failures(probes))
    assert not batches.refused
    # A row may meet a real bug here. If a debug build of another backend gets it wrong too, the row is at fault.
    wrong_twice = Batches(compiler, WASM).failures([each.probe for each in failures])
    assert [each.probe.statements for each in wrong_twice] == []
    assert len(failures) < 5


def test_a_probe_that_is_refused_traps_or_breaks_the_build_costs_no_other(compiler):
    refused, trapping = written("println(nothing)"), written("println([1][2])", "1")
    unbuilt = written("println(-f§())", "1", declarations=("fn f§() -> Int { -1 }",))
    wrong, right = written("println(2)", "3"), [written(f"println({number})", str(number)) for number in range(3)]
    batches = Batches(compiler, JS)
    failures = batches.failures([right[0], refused, trapping, right[1], unbuilt, wrong, right[2]])
    assert [(each.probe, each.status) for each in failures] == [
        (trapping, "runtime-crash"), (unbuilt, "invalid-artifact"), (wrong, "valid"),
    ]  # fmt: skip
    assert (batches.passed, batches.refused) == (right, [refused])


def test_a_fault_of_every_backend_shrinks_to_a_tiny_program_with_its_right_output(compiler):
    faulty = Miscompiling(compiler, " - ", " + ")
    choices = {"kind": "arithmetic", "type": "Int64", "number_operator": "*", "number_right_literal": "3"}
    large = made(**choices, number_left_operator="-", number_left_left_literal="256", number_left_place="opaque")
    (failure,) = Batches(faulty, JS).failures([large])
    culprit = examined(shrunk(failure, faulty, JS).simplest, faulty, JS)
    assert (culprit.program.listing, culprit.program.expected) == ("fn main {\n  println((1 - 1))\n}\n", "0\n")
    assert culprit.signatures[0].configurations == compiler.configurations

    culprits = Culprits()
    culprits.add(culprit)
    culprits.add(culprit)
    assert culprits.has_met(failure, JS) and not culprits.would_spoil(large, JS, is_wary=True)
    assert culprits.next_new([]) == culprit and culprits.next_new([]) is None
    assert Culprits(waiting=[culprit]).next_new(culprit.signatures) is None
    assert Culprits(waiting=[culprit]).next_new([], focus=("match-guards",)) is None


def test_a_hunt_hands_in_a_planted_fault_and_no_program_twice(compiler):
    faulty, handed_in = Miscompiling(compiler, "..<_", "..<_ | _"), []
    for index in range(6):
        generated = searched(faulty, seed=1 + index, index=index, focus=("range-patterns",), adapt=True)
        (program,) = generated.programs
        assert program not in handed_in and 0 < generated.facts.in_focus == generated.facts.tried
        handed_in.append(program)
        # A real bug may come first.
        if faulty.run(program, JS).stdout != program.expected == compiler.run(program, JS).stdout:
            break
    else:
        pytest.fail(f"none of these shows it: {handed_in}")
    assert len(program.listing) < 120


@pytest.mark.full
def test_a_gate_hands_in_the_regression_and_no_old_bug(compiler):
    faulty = Miscompiling(compiler, " ^ ", " | ", baseline=compiler)
    (program,) = searched(faulty).programs
    assert faulty.run(program, JS).stdout != program.expected == compiler.run(program, JS).stdout


@pytest.mark.full
@pytest.mark.parametrize("release", ["may", "february"])
def test_an_older_compiler_runs_most_probes_and_gets_nearly_all_right(release, request):
    batches = Batches(request.getfixturevalue(release), JS)
    failures = list(batches.failures(drawn(Dice(1), 100)))
    assert len(batches.passed) > 60 and len(failures) < 10


def test_only_a_probe_that_cannot_lose_its_right_output_is_shrunk_as_text(compiler):
    def form(program, *controls):
        symptom = Symptom(signature=Signature("wrong-output", (JS,)), result=JS, status="valid", controls=controls)
        return Routes().form_on(compiler, (program,), symptom)

    long = written("println(1); " * 20, "1").alone
    assert form(long).start == form(long, WASM).start == long
    assert form(long, WASM, "wasm-debug") is None
    assert form(replace(long, expected=None)) is None


def test_a_focus_and_favoured_topics_steer_the_probes():
    assert all(is_in_focus(each.alone.listing, ("defer",)) for each in drawn(Dice(1), 30, ("defer",)))
    assert Routes().serves(("match-guards",)) and not Routes().serves(("lexscan",))

    def deferring(favour):
        return sum("defer" in each.alone.listing for each in drawn(Dice(1), 300, favour=favour))

    assert "defer" in Routes().topics()
    assert deferring(["defer", "no such topic"]) > 2 * deferring([])


@pytest.mark.parametrize(
    ("choices", "right", "wrong"),
    [
        ({"kind": "literals", "base": "0b", "magnitude": "7"}, "0b111", "0b110"),
        ({"kind": "literals", "literal": "fraction", "hexadecimal": "yes", "digits": "1.8"}, "0x1.8", "0x1.9"),
        ({"kind": "derived traits", "field casing": "kebab-case"}, "kebab-case", "snake_case"),
        ({"kind": "wide types", "size": "33"}, "is S0x1::Bg", "is S0x1::Aa"),
    ],
)
def test_a_probe_of_literals_derived_traits_or_wide_types_passes_and_sees_a_fault(compiler, choices, right, wrong):
    probe, real = made(**choices), Batches(compiler, JS)
    assert not list(real.failures([probe])) and real.passed == [probe]
    assert [each.status for each in Batches(Miscompiling(compiler, right, wrong), JS).failures([probe])] == ["valid"]


def test_a_wrong_value_is_followed_to_where_a_simpler_probe_shows_it(compiler):
    class TwoWays(Miscompiling):
        def run(self, program, configuration):
            is_spared = configuration == JS and "opaque(" not in program.listing
            return (self._real if is_spared else super()).run(program, configuration)

    faulty = TwoWays(compiler, " - ", " + ")
    (failure,) = Batches(faulty, JS).failures([made(kind="arithmetic", number_operator="-", number_place="opaque")])
    simplest, where = shrunk_elsewhere(failure, faulty, JS)
    assert (simplest.probe.statements, where) == ("println((1 - 1))", WASM)


def test_a_raised_constructor_may_shrink_to_a_plain_one():
    raising = made(operand_form=row("forms", "raise $N(«~()», «~x»)"))
    forms = [each.get("operand/form") for each in raising.recipe.with_other_options()]
    assert row("forms", "match $Na(«()», «x»)") in forms
