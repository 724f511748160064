"""Respell what real code has that would keep it out of an excerpt, though it need not.

An excerpt is only compared with its own rewrites, so it may do something else than its source did.
It bans words such as `hash` and `nan`, for what the library means by them. A module may mean something of its
own. Nothing here makes the library's reachable: a call of it that is respelled too no longer compiles.
"""

import re
from collections.abc import Iterator, Sequence

from worker.targets.moonbit.generators.rewrite.excerpts import LEFT_OPEN
from worker.targets.moonbit.syntax import tokenize
from worker.targets.moonbit.syntax.conditions import is_for
from worker.targets.moonbit.syntax.declarations import Declaration, declarations
from worker.targets.moonbit.syntax.rewriting import Replacement, replaced

_CONDITION = re.compile(r"^#cfg\(.*\n", re.MULTILINE)
_PLACE_OF_CALL = re.compile(r"#callsite\(.*\n|\b(?:args_)?loc~(?: *: *(?:SourceLoc|ArgsLoc)|(?! *:)) *,?")
_DERIVED = re.compile(r"\bderive *\(((?:[^()]|\([^()]*\))*)\)")
_NEEDLESS_TRAIT = re.compile(r"(?:@[\w/]+\.)?\b(?:Hash|Arbitrary|Shrink)\b\s*,?")
_OF_THE_TEST_PACKAGE = re.compile(r"@test\.(?:expect_error|assert_raise)\b")
_NOT_A_NUMBER = re.compile(r"@(?:double|float)\.not_a_number\b")
# Only the power of a floating-point number is left open.
_EXACT_POWER = re.compile(r"(?:@bigint\.)?\bBigInt::pow\b")
_HELPERS = """\
fn[T] own_expect_error(f : () -> T raise) -> Error raise {
  try { f() |> ignore } catch { error => return error }
  raise Failure::Failure("nothing was raised")
}
fn[T] own_assert_raise(f : () -> T raise) -> Unit {
  try { f() |> ignore; println("nothing was raised") } catch { _ => println("it raised") }
}
fn exact_power(base : BigInt, exponent : BigInt) -> BigInt {
  if exponent <= 0N { return 1N }
  let half = exact_power(base * base, exponent / 2N)
  if exponent % 2N == 0N { half } else { half * base }
}
"""


def respelled(text: str, target: str) -> str:
    """Return the declarations that are for this target, with as few banned words as can be."""
    every = [each for each in declarations(text) if is_for(each.attributes, target)]
    text = "".join(f"{_plainer(each)}\n" for each in every) + _HELPERS
    return replaced(text, _own_words_respelled(text, every))


def _plainer(declaration: Declaration) -> str:
    text = _CONDITION.sub("", declaration.text)
    text = _PLACE_OF_CALL.sub("", text) if "#callsite" in text else text
    text = _EXACT_POWER.sub(
        "exact_power", _OF_THE_TEST_PACKAGE.sub(lambda found: found[0].replace("@test.", "own_"), text)
    )
    return _DERIVED.sub(_without_needless_traits, _NOT_A_NUMBER.sub("0.5", text))


def _without_needless_traits(derived: re.Match[str]) -> str:
    others = _NEEDLESS_TRAIT.sub("", derived[1]).strip(", \n")
    return f"derive({others})" if others else ""


def _own_words_respelled(text: str, every: Sequence[Declaration]) -> Iterator[Replacement]:
    own = {name for each in every for name in each.names | each.fields}
    for token in tokenize(text):
        if (token.kind == "string" or token.text in own) and LEFT_OPEN.search(token.text):
            new = LEFT_OPEN.sub(lambda word: f"{word[0][0]}x{word[0][1:]}", token.text)
            yield Replacement(token.start, token.end, new)
