"""Edits that mostly keep a program well typed, and make it show more of what the compiler did with it.

Each kind has the shape of past bugs: an effect in an operand, a value that nothing uses, a variable that changes
between two operands, a jump out of the middle of an expression, a narrow or unboxed type, and `async`.
"""

import re
from collections.abc import Callable

from worker.dice import Dice
from worker.targets.moonbit.generators.mutate.dictionary import entries
from worker.targets.moonbit.generators.mutate.places import Place, expressions_in, operands_in, statements_in
from worker.targets.moonbit.generators.mutate.programs import has_packages, in_each_package
from worker.targets.moonbit.syntax import KEYWORDS, tokenize
from worker.targets.moonbit.syntax.declarations import located
from worker.targets.moonbit.syntax.rewriting import Replacement

# `$` is the expression, `$n` a new number, `$effect` a statement of the same function, and `$variable` a name there.
_TRACED = entries("""
{ println($n); $ } ¦ { println($n); $ } ¦ traced($n, $) ¦ traced($n, $) ¦ { let v = $; println($n); v }
{ defer println($n); $ } ¦ ($, println($n)).0 ¦ (println($n), $).1 ¦ first($, println($n))
""")
_SHOWN = entries("shown($) ¦ { let v = $; println(v); v } ¦ { println($variable); $ }")
_DROPPED = entries("""
{ let _ = $; $ } ¦ { ignore($); $ } ¦ { let unused = $; $ } ¦ { let mut unused = $; unused = $; $ } ¦ first($, $)
{ let _ = [$]; $ } ¦ { let _ = Some($); $ } ¦ { let (_, v) = ($, $); v } ¦ { match $ { _ => () }; $ } ¦ [$, $][1]
{ let _ = () => $; $ } ¦ { if ($) is _ { println($n) }; $ } ¦ { let _ = if turn() { $ } else { $ }; $ }
{ let _ = try? ($); $ } ¦ { for _ in [$] {  }; $ } ¦ { ($) |> ignore; $ }
""")
_DISTURBED = entries("""
{ $effect; $ } ¦ { $effect; $ } ¦ { let v = $; $effect; v } ¦ { defer { $effect }; $ } ¦ first($, { $effect; () })
{ (fn() { $effect })(); $ } ¦ { if turn() { $effect }; $ } ¦ { $variable = $; $variable } ¦ $variable
""")
_JUMPING = entries("""
{ if turn() { return $ }; $ } ¦ { if turn() { return }; $ } ¦ { if turn() { break }; $ } ¦ { if turn() { continue }; $ }
{ if turn() { raise Failure("") }; $ } ¦ (if turn() { $ } else { return $variable }) ¦ { guard !turn() else { $ }; $ }
(l$n~: { if turn() { break l$n~ $ }; $ }) ¦ (try { if turn() { raise Failure("") }; $ } catch { _ => $ })
(try { errdefer println($n); first($, may_fail()) } catch { _ => $ }) ¦ (try! first($, may_fail()))
(for ;; { defer println($n); if turn() { break $ } }) ¦ (while turn() { break $ } nobreak { $ })
(try may_fail() catch { _ => $ } noraise { _ => $ }) ¦ (for v = $; turn(); v = $ {  } nobreak { v })
""")
_CARRIED = entries("""
(if turn() { $ } else { $ }) ¦ (match turn() { _ if ($) is v => v; _ => panic() }) ¦ (fn() { $ })() ¦ (v => v)($)
(match (turn(), $) { (true, v) | (false, v) => v }) ¦ (match None { Some(v) | (None with v = ($)) => v })
{ let mut v = $; let f = () => v = $; f(); v } ¦ { letrec f = () => $ and g = () => f(); g() } ¦ Some($).unwrap()
{ fn f() { $ }; ignore(f()); f() } ¦ [for _ in 0..<2 => $][1] ¦ [|$|].next().unwrap() ¦ ([$] : FixedArray[_])[0]
([$] : ReadOnlyArray[_])[0] ¦ [$][:][0] ¦ (match [$] { [.., v] => v; _ => panic() }) ¦ (try? ($)).unwrap()
(loop ($) { v => v }) ¦ [..[$]][0]
""")
_AWAITED = entries("awaited($) ¦ { awaited(()); $ } ¦ first($, awaited(println($n)))")
_AROUND_A_STATEMENT = entries("""
$; $ ¦ for _ in 0..<2 { $ } ¦ (fn() { $ })() ¦ defer { $ }; () ¦ if turn() { $ } ¦ while turn() { $ } ¦ $; $effect
try { $; may_fail() } catch { _ => println($n) } ¦ match 0 { _ if ({ $; turn() }) => (); _ => println($n) }
$; println($variable) ¦ let f = () => { $ }; f(); f() ¦ $; $variable = $variable
""")
_HELPERS = {
    "traced(": "fn[T] traced(n : Int, x : T) -> T { println(n); x }",
    "shown(": "fn[T : Show] shown(x : T) -> T { println(x); x }",
    "first(": "fn[A, B] first(a : A, _ : B) -> A { a }",
    "may_fail(": 'fn may_fail() -> Unit raise { if turn() { raise Failure("") } }',
    "turn(": "let turns : Ref[Int] = { val: 0 }\nfn turn() -> Bool { turns.val += 1; turns.val % 3 != 1 }",
    "awaited(": "async fn[T] awaited(x : T) -> T noraise { x }",
    "run_async(": 'fn run_async(f : async () -> Unit noraise) = "%async.run"',
}
_NUMBER_TYPES = ("Int", "UInt", "Int64", "UInt64", "Int16", "UInt16", "Byte", "Float", "Double")
_NUMBERS = ("0", "1", "2", "3", "7", "(-1)", "(-2)", "127", "128", "255", "32767", "65535", "2147483647")
_ASSIGNS = re.compile(r"[\w.\[\]]+ [-+*]?= ")

Edit = Callable[[str, Dice], str]


def more_revealing(text: str, dice: Dice) -> str:
    """Return the text after one or two edits, with the functions that they call."""
    for _ in range(dice.pick((1, 2, 2))):
        text = dice.pick(_EDITS)(text, dice)
    for call, declaration in _HELPERS.items():
        if call in text and declaration not in text:
            text = in_each_package(text, declaration)
    return text


def _put(text: str, place: Place, template: str, dice: Dice) -> str:
    """Put the template in the place. Its holes are filled from what comes before that place in its function."""
    before = text[place.declaration_start : place.end]
    earlier = (each for each in statements_in(text) if place.declaration_start <= each.start < each.end <= place.start)
    effects = [text[each.start : each.end] for each in earlier if not text.startswith(("let", "fn"), each.start)]
    names = re.findall(r"(?<![.:\w])[a-z]\w*+(?![(~])", before)
    holes = {
        "": text[place.start : place.end],
        "n": str(dice.between(10, 99)),
        "effect": dice.pick(list(filter(_ASSIGNS.match, effects)) * 3 + effects or ["println(9)"]),
        "variable": dice.pick([name for name in names if name not in KEYWORDS][-8:] or ["0"]),
    }
    new = re.sub(r"\$(n|effect|variable|)", lambda hole: holes[hole[1]], template)
    return text[: place.start] + new + text[place.end :]


def _around_an_expression(templates: tuple[str, ...]) -> Edit:
    def edit(text: str, dice: Dice) -> str:
        places, template = expressions_in(text), dice.pick(templates)
        return (
            _put(text, dice.pick(places), f"({template})" if template[0] == "{" else template, dice) if places else text
        )

    return edit


def _around_all_operands(text: str, dice: Dice) -> str:
    """Trace each innermost expression of a statement, so that the order of them all shows."""
    if not (statements := statements_in(text)):
        return text
    around = dice.pick(statements)
    inside = [each for each in expressions_in(text) if around.start <= each.start and each.end <= around.end]
    innermost = [one for one in inside if not any(one.start <= x.start < x.end <= one.end for x in inside if x != one)]
    template = dice.pick(("({{ println({}); {} }})", "traced({}, {})"))
    for number, (start, end, _) in enumerate(sorted(innermost, reverse=True)[:6]):
        text = text[:start] + template.format(number, text[start:end]) + text[end:]
    return text


def _changed_by_a_later_operand(text: str, dice: Dice) -> str:
    """Put an operand in a variable or a field, and have a later operand assign to that. The old value must be used."""
    if not (found := operands_in(text)):
        return text
    whole, operands = dice.pick(found)
    early, late = sorted(dice.some(operands, 2))
    statement = max((each for each in statements_in(text) if each.start <= whole.start < each.end), default=whole)
    declaration, variable = dice.pick((("let mut m = {}", "m"), ("let m = Ref::{{ val: {} }}", "m.val")))
    changes = [
        Replacement(statement.start, statement.start, f"{declaration.format(text[early.start : early.end])}; "),
        Replacement(early.start, early.end, variable),
        Replacement(late.start, late.end, f"({{ {variable} = {text[late.start : late.end]}; {variable} }})"),
    ]
    for start, end, new in reversed(changes):
        text = text[:start] + new + text[end:]
    return text


def _around_a_statement(text: str, dice: Dice) -> str:
    places = [each for each in statements_in(text) if not text.startswith(("let", "fn", "guard"), each.start)]
    return _put(text, dice.pick(places), dice.pick(_AROUND_A_STATEMENT), dice) if places else text


def _after_a_binding(text: str, dice: Dice) -> str:
    """Print a variable, or make it mutable and assign to it."""
    found = (
        (re.match(r"let (?:mut )?([a-z]\w*)(.*?= )(.*)", text[at:end], re.DOTALL), at, end)
        for at, end, _ in statements_in(text)
    )
    if not (bindings := [(binding, at, end) for binding, at, end in found if binding]):
        return text
    binding, start, end = dice.pick(bindings)
    name, kind, value = binding.groups()
    choices = (
        f"{binding[0]}; println({name})",
        f"let mut {name}{kind}{value}; {name} = {value}",
        f"let mut {name}{kind}{value}; (fn() {{ {name} = {name} }})()",
    )
    return text[:start] + dice.pick(choices) + text[end:]


def _another_number(text: str, dice: Dice) -> str:
    numbers = [each for each in tokenize(text) if each.text.isdecimal() and text[each.start - 1] != "."]
    old = dice.pick(numbers) if numbers else None
    return text[: old.start] + dice.pick(_NUMBERS) + text[old.end :] if old else text


def _another_type_of_number(text: str, dice: Dice) -> str:
    """Change a type everywhere but in the functions that these edits call."""
    present = [name for name in _NUMBER_TYPES if re.search(rf"\b{name}\b", text)] or ["Int"]
    old, new = re.compile(rf"\b{dice.pick(present)}\b"), dice.pick(_NUMBER_TYPES)
    kept = "\n".join(_HELPERS.values()).splitlines()
    return "\n".join(line if line in kept else old.sub(new, line) for line in text.split("\n"))


def _with_an_attribute(text: str, dice: Dice) -> str:
    marks = {"struct": ("#valtype",), "enum": ("#valtype",), "fn": ("#inline", "#inline(never)"), "impl": ("#inline",)}
    places = [(at, each.kind) for at, each in located(text) if each.kind in marks and not each.is_main]
    at, kind = dice.pick(places) if places else (0, "fn")
    return f"{text[:at]}{dice.pick(marks[kind])}\n{text[at:]}"


def _in_async_code(text: str, dice: Dice) -> str:
    """Run `main` as async code, or wait for a value in a function that is made async for it."""
    if has_packages(text):
        return text
    if "run_async(" not in text:
        for at, main in ((at, each) for at, each in located(text) if each.heading == "fn main"):
            body = f"{{ run_async(async fn() -> Unit noraise {main.text[main.body_start :]}) }}"
            text = text[: at + main.body_start] + body + text[at + len(main.text) :]
            break
    plain = [at for at, each in located(text) if each.text.startswith("fn") and each.text not in _HELPERS.values()]
    if plain and dice.chance(0.5):
        at = dice.pick(plain)
        end = text.find(" {", at)
        effect = "" if "raise" in text[at:end] else " noraise"
        text = text if text.startswith("fn main", at) else f"{text[:at]}async {text[at:end]}{effect}{text[end:]}"
    return _around_an_expression(_AWAITED)(text, dice)


_EDITS: tuple[Edit, ...] = (
    *map(_around_an_expression, (_TRACED, _SHOWN, _DROPPED, _DISTURBED, _JUMPING, _CARRIED) * 2),
    *[_around_all_operands, _changed_by_a_later_operand] * 3,
    *[_around_a_statement, _another_type_of_number] * 2,
    _after_a_binding,
    _another_number,
    _with_an_attribute,
    _in_async_code,
)
