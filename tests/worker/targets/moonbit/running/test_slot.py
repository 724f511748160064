"""The guard that lets only the farm's own foreign code run on a wary worker."""

import pytest

from broker.errors import FarmError
from broker.model.programs import one_file
from broker.model.settings import Generation
from worker.context import Context
from worker.dice import Dice
from worker.targets.moonbit.generators.chains.recipes import printing_program
from worker.targets.moonbit.generators.linking.exporting import random_export
from worker.targets.moonbit.generators.linking.foreign import random_call, random_foreign_chain
from worker.targets.moonbit.generators.memory.harness import FOR_LEAKS
from worker.targets.moonbit.generators.text_reduction import tidied
from worker.targets.moonbit.running.slot import refuse_foreign_code

WARY = Context("wary", allows_foreign_code=False)


def test_a_wary_worker_runs_what_the_farm_writes_however_it_is_laid_out():
    programs = [FOR_LEAKS.around(one_file("fn main {\n}\n"))]
    for seed in range(30):
        dice, target = Dice(seed), ("js", "wasm")[seed % 2]
        recipes = random_call(dice, target, Generation()), random_foreign_chain(dice, target, Generation())
        programs += map(printing_program, (*recipes, random_export(dice)))
    assert sum("extern" in each.listing for each in programs) > 40
    refuse_foreign_code(WARY, (*programs, *map(tidied, programs)))


@pytest.mark.parametrize(
    "text",
    [
        'extern "js" fn f(x : Int) -> Int = "x => x + 1"',
        'extern "js" fn f(x : Int) -> Int = "x => x"\nextern "js" fn g() -> Int = "() => 7"',
        'extern "js" fn g() -> Int = "() => 7" extern "js" fn f(x : Int) -> Int = "x => x"',
        'extern "js" fn f(x : Int) -> Int =\n  #|0 ||\n#|function (x, y) {\n#|  return y // the second\n#|}',
        '#module("other")\nextern "js" fn f(x : Int) -> Int = "x => x"',
        'extern "C" fn f(x : Int) -> Int = "x => x"',
        'fn f(x : Int) -> Int = "js" "x => x"',
    ],
)
def test_a_wary_worker_refuses_all_other_foreign_code(text):
    with pytest.raises(FarmError, match="runs only MoonBit"):
        refuse_foreign_code(WARY, (one_file(f"{text}\n"),))
