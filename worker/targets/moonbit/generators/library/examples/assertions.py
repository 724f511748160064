"""Follow one test or example statement by statement, and hold each answer that it states against the models'."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from worker.targets.moonbit.generators.interfaces.type_names import Unreadable
from worker.targets.moonbit.generators.library.arguments import NO_ANSWER
from worker.targets.moonbit.generators.library.examples.blocks import ExampleBlock
from worker.targets.moonbit.generators.library.examples.expressions import ExampleEvaluator, TypedValue, Vocabulary
from worker.targets.moonbit.ir.types import BOOL, CHAR, INT, STRING, Type
from worker.targets.moonbit.ir.types import parts as parts_of_type
from worker.targets.moonbit.semantics.models.contract import MustRaise, Near, Undecided, known_if, sign
from worker.targets.moonbit.semantics.models.shapes import TEXTS, Value, as_characters, bare, family, is_mutable
from worker.targets.moonbit.syntax import Bracketed, Item
from worker.targets.moonbit.syntax.statements import parse, parts, source_of, statements, tokens_in, word, words

# The built-in errors come of a function that the library lacks, or of a form that is only half known here.
_NOT_UNDERSTOOD = (*NO_ANSWER, Unreadable, LookupError, TypeError, ValueError, OverflowError)
_ASSERTION = re.compile(r"(?:@(?:test|debug)\.)?(inspect|debug_inspect|assert_eq|assert_true|assert_false)\(\)")
# Releases print a list as `<List: [1]>`, `@list.of([1])` or `@list.from_array([1])`.
_NAMED_COLLECTION = re.compile(r"<[\w@/.]+:\s*(.*)>|[@A-Z][\w/.:]*(?<!Some)(?<!Ok)(?<!Err)\((\[.*\])\)", re.DOTALL)


class CheckedExample(NamedTuple):
    path: str
    text: str
    models: frozenset[str]
    """The functions whose models gave the answer."""
    agrees: bool


def examples_in(block: ExampleBlock, vocabulary: Vocabulary) -> Iterator[CheckedExample]:
    """Yield the assertions whose answers the models can give."""
    expressions = ExampleEvaluator(vocabulary, block)
    for run in statements(parse(block.code)):
        assertion, passed = _ASSERTION.fullmatch("".join(words(run))), run[-1]
        try:
            if assertion and isinstance(passed, Bracketed):
                models, agrees = _judged(assertion[1], parts(passed.items), expressions)
                if models:
                    yield CheckedExample(block.path, source_of(block.code, run), models, agrees)
            else:
                _follow(run, expressions)
        except _NOT_UNDERSTOOD:
            _forget(run, expressions)


def _follow(run: Sequence[Item], expressions: ExampleEvaluator) -> None:
    said = words(run)
    if said[0] != "let":
        is_ignored = said[-2:] == ["|>", "ignore"]
        expressions.value(run[:-2] if is_ignored else run[1:] if said == ["ignore", "()"] else run)
        return
    known_if(said[1].isidentifier() and said[2] in (":", "="))
    written, annotation = run[said.index("=") + 1 :], run[3 : said.index("=")]
    value = (
        expressions.annotated(written, expressions.type_of(annotation)) if annotation else expressions.value(written)
    )
    expressions.variables[said[1]] = value
    expressions.hidden.add(said[1])


def _forget(run: Sequence[Item], expressions: ExampleEvaluator) -> None:
    """Forget the variables that a statement may have changed.

    A statement that was not understood may have changed any collection that it names, or bound a name anew.
    """
    names, said = [token.text for token in tokens_in(run) if token.kind == "name"], words(run)
    for known in [expressions.variables[name] for name in names if name in expressions.variables]:
        if known.type.args or family(known.type) or is_mutable(known.type):
            expressions.forget_views_of(TypedValue(known.type, None, storage=known.storage))
    if said[0] in ("let", "letrec", "guard", "fn"):
        heading = run[: said.index("=")] if "=" in said else run[:2] if said[0] == "fn" else run
        for token in (each for each in tokens_in(heading) if each.text[:1].islower()):
            expressions.variables.pop(token.text, None)
            expressions.hidden.add(token.text)


def _judged(
    assertion: str, args: Sequence[Sequence[Item]], expressions: ExampleEvaluator
) -> tuple[frozenset[str], bool]:
    said = words(args[0])
    is_pattern = assertion == "assert_true" and "is" in said
    try:
        got = expressions.value(args[0][: said.index("is")] if is_pattern else args[0])
    except MustRaise:
        return expressions.last_models, False
    if is_pattern:
        stated = _written_out(args[0][said.index("is") + 1 :], got.type, expressions)
    elif assertion in ("assert_true", "assert_false"):
        stated = TypedValue(known_if(got.type == BOOL, BOOL), assertion == "assert_true")
    elif assertion == "assert_eq":
        stated = expressions.annotated(args[1], got.type)
    else:
        known_if(word(args[1][0]) == "content")
        stated = _printed(expressions.annotated(args[1][2:], STRING).value, assertion, got.type, expressions)
    models = got.models | stated.models
    if got.type == INT and any("compare" in name for name in models):
        return models, sign(got.value, 0) == sign(stated.value, 0)  # A comparison promises only a sign.
    return models, _are_equal(got.value, stated.value, got.type)


def _printed(content: str, assertion: str, type_: Type, expressions: ExampleEvaluator) -> TypedValue:
    """Read back the value that `inspect` or `debug_inspect` shows so."""
    text = as_characters(content)
    if assertion == "inspect":
        if type_.name in TEXTS or type_ == CHAR:
            return TypedValue(type_, content if type_ != CHAR else ord(text) if len(text) == 1 else known_if(False))
        # Some releases show the texts in a collection without their quotes. A buffer shows its bytes as text.
        has_text = any(part.name in TEXTS or part == CHAR for part in parts_of_type(type_))
        known_if((not has_text or text == "None" or re.search(r"""[(\[] ?["']""", text)) and bare(type_) != "Buffer")
    if named := _NAMED_COLLECTION.fullmatch(text):
        text = named[1] or named[2]
    (run,) = statements(parse(text))
    return _written_out(run, type_, expressions)


def _written_out(run: Sequence[Item], type_: Type, expressions: ExampleEvaluator) -> TypedValue:
    names = {token.text for token in tokens_in(run) if token.kind == "name"}
    known_if(names <= {"Some", "None", "Ok", "Err", "NaN", "Infinity"})
    stated = expressions.annotated(run, type_)
    return stated if not stated.models else known_if(False)


def _are_equal(one: Value, other: Value, type_: Type) -> bool:
    if isinstance(one, Near) or isinstance(other, Near):
        (left, slack), (right, more) = (each if isinstance(each, Near) else (each, 0.0) for each in (one, other))
        return bool(abs(left - right) <= slack + more)
    if family(type_) in ("set", "map"):
        return sorted(one) == sorted(other)
    if "Near" in repr((one, other)):
        raise Undecided
    # NaN is not equal to itself, but it is written alike.
    return bool(one == other) or repr(one) == repr(other)
