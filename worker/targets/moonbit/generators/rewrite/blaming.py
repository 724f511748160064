"""Decide which program of a pair is wrong. A rewrite may have set a bug off, or may have got round one."""

from collections import Counter

from msgspec.structs import replace

from broker.model.programs import Program
from worker.dice import Dice
from worker.targets.moonbit.generators.protocol import CompilerUnderTest
from worker.targets.moonbit.generators.rewrite.fitting import fitted
from worker.targets.moonbit.generators.rewrite.marks import erased
from worker.targets.moonbit.generators.rewrite.pairs import original, output_of, rewritten
from worker.targets.moonbit.generators.rewrite.placing import EVERYWHERE, marked
from worker.targets.moonbit.generators.rewrite.rules import PLAIN


def wrong_one(text: str, compiler: CompilerUnderTest) -> Program | None:
    """Return the program of a marked text that is wrong somewhere, with its right output. Return None if in doubt.

    The right output is the commonest, over all configurations, of both programs and of a third. That one is the
    original with every step spelt out, which leaves the compiler little to fold or to reorder.
    """
    pair = [rewritten(text), original(text)]
    third = fitted(marked(erased(text), PLAIN, EVERYWHERE, Dice(0)), compiler)
    printed = [
        [output_of(program, configuration, compiler) for configuration in compiler.configurations]
        for program in (*pair, *([rewritten(third)] if third else []))
    ]
    votes = Counter(output for outputs in printed for output in outputs if output is not None).most_common(2)
    if not votes or (len(votes) == 2 and votes[0][1] == votes[1][1]):
        return None
    right = votes[0][0]
    for program, own, of_the_other in ((pair[0], printed[0], printed[1]), (pair[1], printed[1], printed[0])):
        if set(own) != {right} and right in of_the_other:
            return replace(program, expected=right)
    return None
