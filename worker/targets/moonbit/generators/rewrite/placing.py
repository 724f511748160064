"""Put marks into a text, at places where the compiler is likely to accept their rewrites."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from worker.dice import Dice
from worker.targets.moonbit.generators.rewrite.code import Code
from worker.targets.moonbit.generators.rewrite.marks import PREFIX
from worker.targets.moonbit.generators.rewrite.rule import RewriteRule
from worker.targets.moonbit.generators.rewrite.rules import ATTRIBUTES, MOVE, NOTES, RULES_AND_NOTES
from worker.targets.moonbit.syntax.declarations import Declaration, declarations
from worker.targets.moonbit.syntax.expressions import SyntaxNode, body_of
from worker.targets.moonbit.syntax.statements import is_line_string

Setting = frozenset[str]
"""What is true of a place, in the words of the rules' tags, such as `in-loop`."""

EVERYWHERE = 3.0
"""The density at which every expression gets a mark."""

_REQUIREMENTS = frozenset({"in-async", "in-raise", "in-noraise", "in-loop", "statement", "condition", "result"})
_OF_ONE_PLACE = frozenset({"statement", "condition", "result"})
_VALUES = ("atom", "text", "list", "call", "access", "control", "operation", "prefixed", "block")
_NO_VALUES = {"guard", "defer", "errdefer", "..", "...", "|", "_", "~", ":"}
_WITH_OPERANDS = ("call", "operation", "list")
_JUMPS = ("break", "continue", "return", "raise")
_RANGES = {"..<", "..=", "..<=", ">..", ">=.."}
_SHAPE_CHANCE, _STACKING_CHANCE = 0.5, 0.25


def marked(text: str, names: Collection[str], density: float, dice: Dice) -> str:
    """Mark a text for the rewrites of these names. `density` is about the share of its expressions that get one."""
    rules = [rule for name in names if (rule := RULES_AND_NOTES.get(name))]
    every = declarations(text)
    functions = [each for each in every if each.kind == "fn" and not each.is_main]
    moved = dice.pick(functions) if functions and MOVE in names else None
    intrinsics = {each.name for each in functions if '"%' in each.text}
    texts = []
    for each in every:
        offered = [name for name in names if name in ATTRIBUTES and _may_take(each, name)]
        attributes = [dice.pick(offered)] if offered and dice.chance(0.6) else []
        above = "".join(f"#{PREFIX}{name}\n" for name in attributes + [MOVE] * (each is moved))
        # An intrinsic that starts `async` code is for plain code to call, so its caller stays plain.
        own_rules = [rule for rule in rules if "async" not in rule.tags] if each.mentions & intrinsics else rules
        texts.append(above + _Placer(each.text, own_rules, density, dice).in_body(each))
    return "".join(f"{each}\n" for each in texts)


def _may_take(declaration: Declaration, name: str) -> bool:
    has_one = any(each.startswith(("#valtype", "#inline")) for each in declaration.attributes)
    is_mutable = declaration.kind != "fn" and "mut " in declaration.text
    return declaration.kind in ATTRIBUTES[name][0] and not (has_one or is_mutable or declaration.is_main)


@dataclass
class _Placer:
    text: str
    rules: Sequence[RewriteRule]
    density: float
    dice: Dice
    insertions: list[tuple[int, str]] = field(default_factory=list)

    def in_body(self, declaration: Declaration) -> str:
        is_function = declaration.kind in ("fn", "impl", "test") and self.text.endswith("}")
        if not is_function or declaration.name in NOTES or (body := body_of(self.text)) is None:
            return self.text
        setting = {"result"} | ({"in-async"} if "async" in declaration.modifiers else set())
        if "raise?" not in declaration.heading:
            raises = " raise" in declaration.heading or declaration.kind == "test"
            setting.add("in-raise" if raises else "in-noraise")
        self._statements(body.children, frozenset(setting), is_whole_body=True)
        pieces, done = [], 0
        for at, new in sorted(self.insertions, key=lambda each: each[0]):
            pieces += [self.text[done:at], new]
            done = at
        return "".join([*pieces, self.text[done:]])

    def _statements(self, nodes: Sequence[SyntaxNode], setting: Setting, is_whole_body: bool = False) -> None:
        """Mark each statement, and perhaps all those from one of them to the end of the block."""
        closers = 0
        for node in nodes:
            is_last = node is nodes[-1]
            rest = Code(f"{{ {self.text[node.start : nodes[-1].end]} }}", "result" in setting)
            starts_async = is_whole_body and node is nodes[0]
            may_mark = (starts_async or not is_last) and not is_line_string(nodes[-1].run[-1])
            if may_mark and len(node.run) > 1 and (rule := self._for_rest(rest, node, setting, starts_async)):
                self.insertions.append((node.start, f"{PREFIX}{rule.name}({{ "))
                closers, setting = closers + 1, _inside(rule, setting)
            self._node(node, setting if is_last else setting - {"result"} | {"statement"}, self._chance_of(node))
        if closers:
            self.insertions.append((nodes[-1].end, " })" * closers))

    def _for_rest(self, rest: Code, first: SyntaxNode, setting: Setting, starts_async: bool) -> RewriteRule | None:
        def with_tag(tag: str) -> list[RewriteRule]:
            return [rule for rule in self.rules if tag in rule.tags]

        if starts_async and (rule := self._pick(with_tag("async"), rest, setting)):
            return rule
        if first.words[0] in ("let", "guard") and self.dice.chance(_SHAPE_CHANCE * self.density * 2):
            return self._pick(with_tag("rest"), rest, setting)
        return self._pick(with_tag("typed"), rest, setting) if self.dice.chance(self.density / 3) else None

    def _node(self, node: SyntaxNode, setting: Setting, chance: float) -> None:
        """Mark a node with this chance, and then what is inside it."""
        if not _is_readable(node):
            return
        setting |= {"condition"} if node.role == "condition" else set()
        is_assignment = node.kind == "binding" and node.role == "statement" and node.words[0] not in ("let", "letrec")
        opener, closer = ("{ ", " }") if is_assignment or node.words[0] in _JUMPS else ("", "")
        chosen: list[RewriteRule] = []
        if chance and (is_assignment or _is_value(node)) and not self.text[node.start - 1].isalnum():
            code = Code(f"{opener}{self.text[node.start : node.end]}{closer}", "result" in setting)
            while self.dice.chance(_STACKING_CHANCE if chosen else chance):
                if (rule := self._wrapper(node, code, setting)) is None:
                    break
                chosen.append(rule)
                setting = _inside(rule, setting)
            chosen += filter(None, [self._shape(node, code, setting)])
        self.insertions.append(
            (node.start, "".join(f"{PREFIX}{each.name}(" for each in chosen) + opener * bool(chosen))
        )
        self._children(node, setting)
        self.insertions.append((node.end, closer * bool(chosen) + ")" * len(chosen)))

    def _wrapper(self, node: SyntaxNode, code: Code, setting: Setting) -> RewriteRule | None:
        wrappers = (each for each in self.rules if "shape" not in each.tags)
        return self._pick(
            [each for each in wrappers if "typed" in each.tags or not _needs_its_type(node)], code, setting
        )

    def _shape(self, node: SyntaxNode, code: Code, setting: Setting) -> RewriteRule | None:
        shapes = [each for each in self.rules if "shape" in each.tags and "rest" not in each.tags]
        shows_its_order = sum("note" in self.text[each.start : each.end] for each in node.children) > 1
        is_promising = node.kind == "control" or shows_its_order
        is_chosen = node.kind != "atom" and self.dice.chance(self.density + _SHAPE_CHANCE * is_promising)
        return self._pick(shapes, code, setting) if is_chosen else None

    def _children(self, node: SyntaxNode, setting: Setting) -> None:
        texts = node.words
        if node.kind == "block" and not node.has_arms:
            self._statements(node.children, setting - {"condition", "statement"})
            return
        setting -= _OF_ONE_PLACE
        if texts[0] in ("fn", "async") or (node.kind == "arm" and node.role != "statement"):
            setting = frozenset()
        # The order of operands shows only if each has an effect.
        marks_all = node.kind in _WITH_OPERANDS and len(node.children) > 1 and self.dice.chance(self.density / 2)
        for at, child in enumerate(_code_in(node)):
            inner = setting | {"in-loop"} if child.kind == "block" and texts[0] in ("for", "while") else setting
            if at == 0 and ("catch" in texts or texts[0] == "try"):
                inner = inner - {"in-noraise"} | {"in-raise"}
            chance = 1 if marks_all else self._chance_of(child)
            self._node(child, inner, 0 if _is_part_of_its_parent(child, node) else chance)

    def _chance_of(self, node: SyntaxNode) -> float:
        return self.density / EVERYWHERE if node.kind == "atom" else self.density

    def _pick(self, rules: Sequence[RewriteRule], code: Code, setting: Setting) -> RewriteRule | None:
        allowed = [rule for rule in rules if rule.tags & _REQUIREMENTS <= setting]
        return next((rule for rule in self.dice.some(allowed, len(allowed)) if rule.draft(code)), None)


def _inside(rule: RewriteRule, setting: Setting) -> Setting:
    if "closure" in rule.tags:
        setting -= {"in-async", "in-loop"}
    if "loop" in rule.tags:
        setting -= {"in-loop"}
    return setting | {"in-async"} if "async" in rule.tags else setting


def _code_in(node: SyntaxNode) -> Sequence[SyntaxNode]:
    """Return a node's children, but for the variables of a `for`, a comprehension's header and a string's parts."""
    texts = node.words
    if texts[0] == "for" and "in" in texts:
        return [each for each in node.children if each.start > node.run[texts.index("in")].start]
    is_comprehension = texts == ["[]"] and any("for" in each.words for each in node.children)
    return () if is_comprehension or node.kind == "text" else node.children


def _is_part_of_its_parent(child: SyntaxNode, parent: SyntaxNode) -> bool:
    """Return whether a child only looks like an expression, as the block of an `if` does."""
    is_clause = parent.kind == "unknown" or (child.words == ["{}"] and parent.kind in ("control", "access"))
    is_field_name = parent.words == ["{}"] and child.kind == "atom"
    is_piped_into = parent.kind == "operation" and "|>" in parent.words and child is not parent.children[0]
    return is_clause or is_field_name or is_piped_into


def _is_readable(node: SyntaxNode) -> bool:
    """Return whether the loose tree has read it rightly. It takes the `=` of `=~`, for one, for an assignment."""
    texts = node.words
    is_misread = node.kind == "binding" and ("~" in texts or "with" in texts or texts[0] == "letrec")
    is_special = texts[:2] == ["guard", "!"] or texts == ["\\{}"] or not {"where", "<+", "<?"}.isdisjoint(texts)
    return not (is_misread or is_special)


def _is_value(node: SyntaxNode) -> bool:
    texts = node.words
    is_part_of_a_form = texts[0] in _NO_VALUES or _RANGES.intersection(texts) or texts[-1] == "|"
    is_line = any(map(is_line_string, node.run))
    return node.kind in _VALUES and not (node.has_arms or is_line or (is_part_of_a_form and texts[0] != "for"))


def _needs_its_type(node: SyntaxNode) -> bool:
    """Return whether it may be well typed only where a type is expected, as a literal or a bare constructor may."""
    first = node.words[0]
    if node.kind == "control" or (node.kind == "call" and node.children and node.children[0].role == "receiver"):
        return first in ("fn", "async")
    return (
        not (first[0].islower() or first == "()")
        or first in ("panic", "abort", "fail", *_JUMPS)
        or first[:2] in ("b'", 'b"')
    )
