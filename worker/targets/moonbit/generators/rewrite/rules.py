"""Every rewrite, by its name."""

from worker.targets.moonbit.generators.rewrite.branches import branch_rules
from worker.targets.moonbit.generators.rewrite.sequences import sequence_rules
from worker.targets.moonbit.generators.rewrite.wrappers import wrapper, wrappers

RULES = {rule.name: rule for rule in (*wrappers(), *branch_rules(), *sequence_rules())}

ATTRIBUTES = {
    "valtype": (("struct", "enum"), "#valtype"),
    "inline": (("fn",), "#inline"),
    "never_inline": (("fn",), "#inline(never)"),
}
"""The rewrites of a whole declaration: the kinds that each is for, and the attribute that it gives them."""

MOVE = "move"
"""The rewrite that moves a function, with all that it uses, to another package."""

PLAIN = ("operands_named", "not_inlined", "match_as_ifs", "is_as_match", "range_as_while")
"""The rewrites that spell out each step, and hide each value from the optimiser."""

NOTES = {
    "note": wrapper("note", "typed", "{ $note($number); $e }"),
    "noted": wrapper("noted", "typed", "$noted($e, $number)"),
}
"""These are no rewrites, since they print. They are put into the original, so that a lost or a late effect shows."""

RULES_AND_NOTES = RULES | NOTES
