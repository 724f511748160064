"""Rules that turn one way to choose into another: `if`, `&&`, `is`, `match` and `catch`."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from worker.targets.moonbit.generators.rewrite.code import Code
from worker.targets.moonbit.generators.rewrite.rule import Draft, RewriteRule
from worker.targets.moonbit.syntax import Bracketed, Item
from worker.targets.moonbit.syntax.statements import Run, statements, tokens_in, words

_CONTROL = {"if", "match", "lexmatch", "lexscan", "while", "for", "loop", "try", "catch", "fn", "=>", "="}
# A map pattern calls `get`, and a default runs code. How often they do so may depend on the other arms.
_PATTERN_RUNS_CODE = re.compile(r"""\bwith\b|[{,]\s*(?:b?["']|[-\dA-Z]|true|false)[^,{}()]*:""")
_NEVER = "_ => panic()"

# The last word says what the parts must not do, if anything.
_IFS = {
    "if_as_match": ("match ($condition) { true => $then; false => $otherwise }", "bind"),
    "if_negated": ("if !($condition) { $otherwise } else { $then }", "bind"),
    "if_as_arm_guard": ("match () { _ if ($condition) => $then; _ => $otherwise }", "jump"),
    "if_as_guard": ("{ guard ($condition) else { $otherwise }; $then }", ""),
    "if_as_while": ("while ($condition) { break ($then) } nobreak { $otherwise }", "loop"),
    "if_as_labelled_block": ("$l~: { if ($condition) { break $l~ ($then) }; $otherwise }", "loop"),
}
_OPERATORS = {
    "and_as_if": ("&&", "if ($left) { $right } else { false }"),
    "and_as_guard": ("&&", "{ guard ($left) else { false }; $right }"),
    "or_as_if": ("||", "if ($left) { true } else { $right }"),
    "or_as_and": ("||", "!(!($left) && !($right))"),
    "is_as_match": ("is", "match ($left) { $right => true; _ => false }"),
}
# The new subject, and each arm's new pattern.
_PATTERNS = {
    "match_in_option": ("Some($subject)", "Some({0})"),
    "match_in_tuple": ("($subject, $yes)", "({0}, true)"),
    "match_in_array": ("[$subject]", "[{0}]"),
    "match_in_struct": ("$Box::{ tag: 1, item: $subject }", "{{ tag: 1..<3, item: {0} }}"),
    "match_with_or_patterns": ("($no, $subject)", "(true, {0}) | (false, {0})"),
    "match_with_aliases": ("($subject)", "({0}) as $whole"),
}


class _Arm(NamedTuple):
    pattern: str
    guard: str
    body: str

    def written(self) -> str:
        return f"{self.pattern}{f' if {self.guard}' if self.guard else ''} => {self.body}"


def branch_rules() -> Iterator[RewriteRule]:
    for name, (template, forbidden) in _IFS.items():
        yield RewriteRule(name, partial(_rewritten_if, template, forbidden), frozenset({"shape"}), template)
    for name, (operator, template) in _OPERATORS.items():
        yield RewriteRule(name, partial(_rewritten_operation, operator, template), frozenset({"shape"}), template)
    of_matches: dict[str, Callable[[list[_Arm]], Draft | None]] = {
        **{name: partial(_with_patterns, *row) for name, row in _PATTERNS.items()},
        "match_as_ifs": _as_ifs,
        "match_in_two": _in_two,
        "match_with_dead_arms": _with_dead_arms,
        "match_with_guards": _with_guards,
        "match_as_noraise": _as_noraise,
    }
    for name, rewrite in of_matches.items():
        yield RewriteRule(name, partial(_rewritten_match, rewrite), frozenset({"shape"}), "match a { b | c if d => e }")
    yield RewriteRule("catch_as_match", _catch_as_match, frozenset({"shape"}), "try")


def is_plain(run: Run) -> bool:
    """Return whether a run has no keyword whose block could be mistaken for the end of the run."""
    return bool(run) and _CONTROL.isdisjoint(words(run))


def value_of(code: Code, block: Item) -> str:
    """Return a block as an expression. There, `{ x }` would be a record and `{}` a map."""
    inside = statements(block.items) if isinstance(block, Bracketed) else []
    if len(inside) == 1 and len(inside[0]) == 1:
        return code.source(inside[0])
    return code.source([block]) if inside else "()"


def _rewritten_if(template: str, forbidden: str, code: Code) -> Draft | None:
    run = code.node.run if code.node else []
    texts = words(run)
    if texts[:1] != ["if"] or texts[-1] != "{}" or "catch" in texts:
        return None
    end = texts.index("else") if "else" in texts else len(run)
    if texts[end - 1] != "{}" or not is_plain(run[1 : end - 1]):
        return None
    condition, then, rest = Code(code.source(run[1 : end - 1])), value_of(code, run[end - 1]), run[end + 1 :]
    otherwise = value_of(code, rest[0]) if len(rest) == 1 else code.source(rest) or "()"
    is_unsafe = {
        "bind": condition.binds,
        "jump": condition.returns or condition.leaves_its_loop,
        "loop": code.leaves_its_loop,
    }
    if is_unsafe.get(forbidden) or Code(then).binds or Code(otherwise).binds:
        return None
    return Draft(template, {"condition": condition.text, "then": then, "otherwise": otherwise})


def _rewritten_operation(operator: str, template: str, code: Code) -> Draft | None:
    node = code.node
    if node is None or node.kind != "operation" or not is_plain(node.run) or code.binds:
        return None
    at = len(node.children[0].run)
    if node.words[at] != operator or (operator == "is" and len(node.run) > at + 3):
        return None
    return Draft(template, {"left": code.source(node.run[:at]), "right": code.source(node.run[at + 1 :])})


def _arms(code: Code, block: Item) -> list[_Arm]:
    """Return a block's arms, or none if trying one of them could have an effect or could not be read."""
    arms = []
    for run in statements(block.items) if isinstance(block, Bracketed) else ():
        texts = words(run)
        if "=>" not in texts[1:-1]:
            return []
        arrow = texts.index("=>")
        end = texts.index("if") if "if" in texts[:arrow] else arrow
        pattern, guard = code.source(run[:end]), run[end + 1 : arrow]
        # The language leaves open what is matched after a guard has changed the subject.
        guard_runs_code = any(token.text in ("(", "{", "\\{") for token in tokens_in(guard))
        if guard_runs_code or _PATTERN_RUNS_CODE.search(pattern):
            return []
        arms.append(_Arm(pattern, code.source(guard), code.source(run[arrow + 1 :])))
    return arms


def _rewritten_match(rewrite: Callable[[list[_Arm]], Draft | None], code: Code) -> Draft | None:
    run = code.node.run if code.node else []
    if words(run[:1]) != ["match"] or not is_plain(run[1:-1]) or not (arms := _arms(code, run[-1])):
        return None
    subject = Code(code.source(run[1:-1]))
    draft = None if subject.binds else rewrite(arms)
    return draft and Draft(draft.template, draft.parts | {"subject": subject.text})


def _listed(arms: list[_Arm]) -> str:
    return "; ".join(arm.written() for arm in arms)


def _numbered(arms: list[_Arm], row: Callable[[_Arm], str], separator: str = "; ") -> Draft:
    """Write each arm anew. `row` is given holes for an arm's parts, since those may hold a `$` of their own."""
    holes = [_Arm(f"$pattern{at}", f"$guard{at}" if arm.guard else "", f"$body{at}") for at, arm in enumerate(arms)]
    parts = {hole[1:]: part for each in zip(holes, arms, strict=True) for hole, part in zip(*each, strict=True) if hole}
    return Draft(separator.join(map(row, holes)), parts)


def _with_patterns(subject: str, pattern: str, arms: list[_Arm]) -> Draft:
    rows = _numbered(arms, lambda arm: arm._replace(pattern=pattern.format(arm.pattern)).written())
    return Draft(f"match ({subject}) {{ {rows.template}; {_NEVER} }}", rows.parts)


def _as_ifs(arms: list[_Arm]) -> Draft:
    def row(arm: _Arm) -> str:
        return f"if $a is ({arm.pattern}){f' && ({arm.guard})' if arm.guard else ''} {{ {arm.body} }}"

    rows = _numbered(arms, row, " else ")
    return Draft(f"{{ let $a = $subject; {rows.template} else {{ panic() }} }}", rows.parts)


def _in_two(arms: list[_Arm]) -> Draft | None:
    half = len(arms) // 2
    template = f"{{ let $a = $subject; match $a {{ $early; _ => match $a {{ $late; {_NEVER} }} }} }}"
    return Draft(template, {"early": _listed(arms[:half]), "late": _listed(arms[half:])}) if half else None


def _with_dead_arms(arms: list[_Arm]) -> Draft:
    rows = _numbered(arms, lambda arm: f"{arm.pattern} if $no => panic(); {arm.written()}")
    return Draft(f"match ($subject) {{ {rows.template} }}", rows.parts)


def _with_guards(arms: list[_Arm]) -> Draft:
    rows = _numbered(arms, lambda arm: arm._replace(guard=f"$yes && ({arm.guard or 'true'})").written())
    return Draft(f"match ($subject) {{ {rows.template}; {_NEVER} }}", rows.parts)


def _as_noraise(arms: list[_Arm]) -> Draft:
    template = f"{{ let $a = $subject; try $may_fail($a, $no) catch {{ {_NEVER} }} noraise {{ $arms }} }}"
    return Draft(template, {"arms": _listed(arms)})


def _catch_as_match(code: Code) -> Draft | None:
    run = code.node.run if code.node else []
    tried = run[1:-2] if words(run[:1]) == ["try"] else run[:-2]
    if words(run[-2:]) != ["catch", "{}"] or not (arms := _arms(code, run[-1])):
        return None
    # `catch` binds more tightly than some operators.
    value = Code(value_of(code, tried[0]) if words(tried) == ["{}"] else code.source(tried))
    if not (is_plain(tried) and value.node and value.node.is_tight):
        return None
    template = "match (try? ($value)) { Ok($a) => $a; Err($a) => match $a { $arms } }"
    return Draft(template, {"value": value.text, "arms": _listed(arms)})
