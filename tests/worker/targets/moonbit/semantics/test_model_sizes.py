"""An answer whose size is a product of its arguments' sizes must not fill a worker's memory."""

import pytest

from worker.targets.moonbit.ir.types import UNIT
from worker.targets.moonbit.semantics.models import model_named
from worker.targets.moonbit.semantics.models.contract import BackendsMayDiffer

LONG = list(range(3000))


@pytest.mark.parametrize(
    ("owner", "name", "small", "answer", "large"),
    [
        ("Array", "suffixes", ([1, 2], True), [[1, 2], [2], []], (LONG,)),
        ("Array", "windows", ([1, 2, 3], 2), [[1, 2], [2, 3]], (LONG, 1500)),
        ("Iter", "flat_map", ([1, 2], lambda x: [x, 0]), [1, 0, 2, 0], (LONG, lambda _: LONG)),
        ("Array", "intercalate", ([[1], [], [2]], [0]), [1, 0, 0, 2], ([[1]] * 3000, LONG)),
        ("String", "suffixes", ("\ud83d\ude00a",), ["\ud83d\ude00a", "a"], ("a" * 3000,)),
    ],
)
def test_a_model_answers_a_small_call_and_declines_one_that_would_hold_millions(owner, name, small, answer, large):
    model = model_named(owner, name, UNIT)
    assert model(*small) == answer
    with pytest.raises(BackendsMayDiffer):
        model(*large)
