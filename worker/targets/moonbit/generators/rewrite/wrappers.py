"""The rules that fit round any expression, from the table in `wrappers.mbt`."""

from collections.abc import Iterator
from functools import partial
from importlib import resources

from worker.targets.moonbit.generators.rewrite.code import Code
from worker.targets.moonbit.generators.rewrite.rule import Draft, RewriteRule

_LONGEST_COPY = 200


def wrappers() -> Iterator[RewriteRule]:
    table = resources.files(__package__).joinpath("wrappers.mbt").read_text(encoding="utf-8")
    for line in table.splitlines():
        if line and not line.startswith("//"):
            name, tags, template = (cell.strip() for cell in line.split("¦"))
            yield wrapper(name, tags, template)
            if (folded := template.replace("$yes", "true").replace("$no ", "false ")) != template:
                yield wrapper(f"{name}_folded", tags, folded.replace("$no)", "false)"))


def wrapper(name: str, tags: str, template: str) -> RewriteRule:
    return RewriteRule(name, partial(_wrapped, template, tags.split()), frozenset(tags.split()), template)


def _wrapped(template: str, tags: list[str], code: Code) -> Draft | None:
    is_unsafe = (
        not code.is_value
        or ("closure" in tags and code.returns and not code.is_result)
        or ("no-return" in tags and code.returns)
        or ("result" in tags and not code.is_result)
        or ("short" in tags and len(code.text) > _LONGEST_COPY)
        or (("loop" in tags or "closure" in tags) and code.leaves_its_loop)
        or code.binds
    )
    if is_unsafe:
        return None
    return Draft(template, {"operand": code.as_operand} if "$operand" in template else {"e": code.text})
