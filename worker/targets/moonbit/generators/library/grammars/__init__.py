"""What to give the functions that parse: mostly well formed, and now and then spoiled in one place."""

from collections.abc import Callable

from worker.dice import Dice
from worker.targets.moonbit.generators.interfaces.constants import Thresholds
from worker.targets.moonbit.generators.library.grammars import commands, encoded, json_texts, numerals, patterns
from worker.targets.moonbit.semantics.models.shapes import Value

GRAMMARS: dict[str, Callable[[Dice, Thresholds], Value]] = {
    "integer": numerals.integer,
    "decimal": numerals.decimal,
    "json": json_texts.document,
    "json number": json_texts.number,
    "base64": encoded.in_base64,
    "hex": encoded.in_hex,
    "regex": patterns.for_the_library,
    "command": commands.command,
    "subject": patterns.subject,
}
"""By the purpose of a parameter."""
