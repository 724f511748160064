"""Rules that spell the same steps otherwise: a `let` and what follows it, a loop, or a call and its arguments."""

from collections.abc import Iterator
from functools import partial

from worker.targets.moonbit.generators.rewrite.branches import is_plain, value_of
from worker.targets.moonbit.generators.rewrite.code import Code
from worker.targets.moonbit.generators.rewrite.rule import Draft, RewriteRule
from worker.targets.moonbit.syntax import Bracketed, Token
from worker.targets.moonbit.syntax.expressions import SyntaxNode
from worker.targets.moonbit.syntax.statements import OPERATORS, Run, parts, words

# The last word says whether `$rest` moves into a function or a loop.
_LETS = {
    "let_as_match": ("match ($value) { $pattern => $rest }", ""),
    "let_as_guard": ("{ guard ($value) is ($pattern) else { panic() }; $rest }", ""),
    "let_as_if": ("if $yes && ($value) is ($pattern) { $rest } else { panic() }", ""),
    "let_as_for": ("for $a in [$value] { let $pattern = $a; break ($rest) } nobreak { panic() }", "loop"),
    "let_as_closure": ("{ let $a = $value; $call(() => { let $pattern = $a; $rest }) }", "closure"),
}
# The last word says whether `$body` may `break` and `continue`.
_WHILES = {
    "while_as_for": ("for ; ($condition); { $body }", True),
    "while_as_endless_loop": ("for ;; { if ($condition) { $body } else { break } }", True),
    "while_as_guard": ("while $yes { guard ($condition) else { break }; $body }", True),
    "while_as_loop": ("loop () { _ => if ($condition) { $body; continue () } }", False),
}
_RANGES = {
    "range_as_for": "for $a = ($low), $b = ($high); $a < $b; $a = $a + 1 { let $name = $a; $body }",
    "range_as_while": "{ let mut $a = $low; let $b = $high; while $a < $b { let $name = $a; $a += 1; $body } }",
}


def sequence_rules() -> Iterator[RewriteRule]:
    shape, rest = frozenset({"shape"}), frozenset({"shape", "rest"})
    for name, (template, inside) in _LETS.items():
        yield RewriteRule(name, partial(_rewritten_let, template, inside), rest | {inside}, template)
    yield RewriteRule("variable_captured", _variable_captured, rest)
    yield RewriteRule("guard_as_if", _guard_as_if, rest)
    for name, (template, may_jump) in _WHILES.items():
        yield RewriteRule(name, partial(_rewritten_while, template, may_jump), shape, template)
    for name, template in _RANGES.items():
        yield RewriteRule(name, partial(_rewritten_range, template), shape, template)
    yield RewriteRule("updates_as_continue", _updates_as_continue, shape)
    yield RewriteRule("operands_named", _operands_named, shape)
    yield RewriteRule("call_as_pipe", partial(_rewritten_call, "($head) |> $function($tail)"), shape)
    yield RewriteRule("function_as_value", partial(_rewritten_call, "$opaque($function)($head, $tail)"), shape)


def _first_and_rest(code: Code) -> tuple[Run, str]:
    """Return a block's first statement, and the others as one expression."""
    if code.node is None or code.node.kind != "block" or len(code.node.children) < 2 or code.binds:
        return [], ""
    first, *others = code.node.children
    rest = code.source([item for each in others for item in each.run])
    return first.run, rest if len(others) == 1 and len(others[0].run) == 1 else f"{{ {rest} }}"


def _rewritten_let(template: str, inside: str, code: Code) -> Draft | None:
    first, rest = _first_and_rest(code)
    texts = words(first)
    if texts[:1] != ["let"] or texts[1:2] == ["mut"] or "=" not in texts[2:-1]:
        return None
    if (inside and code.leaves_its_loop) or (inside == "closure" and code.returns and not code.is_result):
        return None
    equals = texts.index("=")
    end = texts.index(":") if ":" in texts[:equals] else equals
    value = code.source(first[equals + 1 :])
    if Code(value).binds:
        return None
    typed = f"({value} : {code.source(first[end + 1 : equals])})" if end < equals else value
    return Draft(template, {"pattern": code.source(first[1:end]), "value": typed, "rest": rest})


def _variable_captured(code: Code) -> Draft | None:
    first, rest = _first_and_rest(code)
    if words(first[:2]) != ["let", "mut"] or len(first) < 5:
        return None
    named = {"binding": code.source(first), "name": code.source(first[2:3]), "rest": rest}
    return Draft("{ $binding; $opaque(() => $name = $name)(); $rest }", named)


def _guard_as_if(code: Code) -> Draft | None:
    first, rest = _first_and_rest(code)
    if words(first[:1]) != ["guard"] or words(first[-2:]) != ["else", "{}"] or not is_plain(first[1:-2]):
        return None
    named = {"condition": code.source(first[1:-2]), "rest": rest, "otherwise": value_of(code, first[-1])}
    return Draft("if ($condition) { $rest } else { $otherwise }", named)


def _loop(code: Code, keyword: str) -> tuple[Run, Code]:
    """Return the header and the body of a loop that has no other block."""
    run = code.node.run if code.node else []
    texts = words(run)
    if texts[:1] != [keyword] or texts[-1] != "{}" or texts.count("{}") > 1:
        return [], code
    if Code(f"({code.source(run[1:-1])})").leaves_its_loop:
        return [], code
    return run[1:-1], Code(value_of(code, run[-1]))


def _rewritten_while(template: str, may_jump: bool, code: Code) -> Draft | None:
    condition, body = _loop(code, "while")
    if not is_plain(condition) or (body.leaves_its_loop and not may_jump):
        return None
    return Draft(template, {"condition": code.source(condition), "body": body.text})


def _rewritten_range(template: str, code: Code) -> Draft | None:
    header, body = _loop(code, "for")
    texts = words(header)
    if texts[1:2] != ["in"] or texts.count("..<") != 1 or ";" in texts or not is_plain(header):
        return None
    at = texts.index("..<")
    low, high = code.source(header[2:at]), code.source(header[at + 1 :])
    return Draft(template, {"name": texts[0], "low": low, "high": high, "body": body.text})


def _updates_as_continue(code: Code) -> Draft | None:
    header, body = _loop(code, "for")
    clauses = parts(header, ";")
    if len(clauses) != 3 or body.leaves_its_loop or Code(code.source(clauses[1])).binds:
        return None
    starts, updates = parts(clauses[0]), parts(clauses[2])
    if [words(each[:2]) for each in starts] != [words(each[:2]) for each in updates]:
        return None
    named = {"starts": code.source(clauses[0]), "condition": code.source(clauses[1]), "body": body.text}
    values = ", ".join(code.source(each[2:]) for each in updates)
    return Draft("for $starts; $condition; { $body; continue $values }", named | {"values": values})


def _operands(code: Code) -> tuple[SyntaxNode, ...]:
    """Return the operands of a call, a tuple, an array or an operator, if it plainly evaluates each once, in order."""
    node = code.node
    if node is None or not is_plain(node.run) or code.binds or ".." in node.words:
        return ()
    is_strict_operation = (
        node.kind == "operation"
        and len(node.children) == 2
        and node.words[len(node.children[0].run)] in OPERATORS - {"&&", "||"}
        and all(each.is_tight for each in node.children)
    )
    is_named_call = node.kind == "call" and node.words[-1] == "()" and isinstance(node.run[-2], Token)
    is_tuple_or_array = node.kind == "list" and node.words != ["{}"]
    are_values = all(
        each.kind in ("atom", "text", "list", "call", "access", "operation", "block", "control")
        and each.words[0] not in ("for", "|", "_")
        for each in node.children
    )
    # An argument could assign to the variable that is called.
    is_callee_steady = len(node.run) != 2 or code.text.count(node.words[0]) == 1
    is_known = is_strict_operation or is_tuple_or_array or (is_named_call and is_callee_steady)
    return node.children if is_known and are_values else ()


def _operands_named(code: Code) -> Draft | None:
    operands = _operands(code)
    if len(operands) < 2:
        return None
    lets, uses, named, done = "", "", dict[str, str](), 0
    for at, operand in enumerate(operands):
        if operand.kind != "atom" or operand.words[0][0].islower():
            named |= {f"operand{at}": code.source(operand.run), f"between{at}": code.text[done : operand.start]}
            lets += f"let $name{at} = $operand{at}; "
            uses, done = f"{uses}${{between{at}}}$name{at}", operand.end
    return Draft(f"{{ {lets}{uses}${{after}} }}", named | {"after": code.text[done:]}) if lets else None


def _rewritten_call(template: str, code: Code) -> Draft | None:
    operands = _operands(code)
    run = code.node.run if code.node else []
    if not operands or operands[0].role == "receiver" or not isinstance(run[-1], Bracketed):
        return None
    if code.node is None or code.node.kind != "call" or not words(run)[-2][0].islower():
        return None
    head, *tail = (code.source(each.run) for each in operands)
    return Draft(template, {"function": code.source(run[:-1]), "head": head, "tail": ", ".join(tail)})
