"""Tell a new failure from a known bug that one more rewrite has reached."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from broker.model.programs import Program
from broker.model.records import Signature
from broker.model.settings import backend_of
from worker.targets.moonbit.generators.protocol import CompilerUnderTest
from worker.targets.moonbit.generators.rewrite.pairs import failure_of, hastily
from worker.targets.moonbit.identity import constructs, explains, is_same_failure, manner, with_constructs_of
from worker.targets.moonbit.identity.failures import backends_of, is_misbehaviour
from worker.targets.moonbit.identity.messages import LOST_EFFECT, REORDERED_EFFECTS


def is_new(program: Program, configuration: str, known: Sequence[Signature], compiler: CompilerUnderTest) -> bool:
    """Return whether a program fails in a way that no known bug explains, and that a gate's baseline does not share."""
    where = [configuration] if program.expected is None else compiler.configurations
    new = [seen for seen in _failures(program, where, compiler) if not is_known(seen, known)]
    if not (new and compiler.baseline):
        return bool(new)
    if compiler.baseline.check(program, configuration).status == "rejected":
        return False
    old = _failures(program, where, compiler.baseline)
    return any(not any(is_same_failure(then, now) for then in old) for now in new)


def is_known(seen: Signature, known: Sequence[Signature]) -> bool:
    return any(explains(each, seen) or _is_another_shape_of(each, seen) for each in known)


def is_known_slip(right: str, printed: str, configuration: str, known: Sequence[Signature]) -> bool:
    """Return whether an effect is lost or late on a backend that is known to do so when no other backend does.

    Such a bug takes so many shapes that it would use up a hunt.
    """
    slips = {each.message for each in known if backends_of(each) == {backend_of(configuration)}}
    lines, right_lines = printed.splitlines(), right.splitlines()
    is_late = sorted(lines) == sorted(right_lines)
    return REORDERED_EFFECTS in slips if is_late else LOST_EFFECT in slips and Counter(lines) < Counter(right_lines)


def soundest(configurations: Sequence[str], known: Sequence[Signature]) -> str:
    """Return the configuration that the fewest known bugs make print wrongly."""
    wrong = Counter(name for each in known if each.kind == "wrong-output" for name in each.configurations)
    return min(configurations, key=lambda name: (wrong[name], name != "wasm-debug"))


def is_reproducer_of_any(text: str, known: Sequence[Signature]) -> bool:
    """Return whether a program seems to be a known bug's own. Its rewrites would show that bug in other shapes."""
    own = set(constructs(text))
    return any(each.essence and set(each.constructs) <= own and len(own) - len(each.constructs) < 3 for each in known)


def _failures(program: Program, configurations: Sequence[str], compiler: CompilerUnderTest) -> list[Signature]:
    """Return each way in which a program fails. A wrong output says whether an effect is lost or late."""
    alike: dict[Signature, list[str]] = {}
    for name in configurations:
        result = hastily(program, name, compiler)
        if failure := failure_of(result, program.expected):
            message = failure.message or manner(result, program.expected)
            alike.setdefault(Signature(failure.kind, (), message), []).append(name)
    bare = (replace(failure, configurations=tuple(names)) for failure, names in alike.items())
    return [with_constructs_of(each, program.listing) for each in bare]


def _is_another_shape_of(known: Signature, seen: Signature) -> bool:
    """Return whether a known miscompilation may be behind a failure, though a rewrite has changed how that shows."""
    on_the_same_backends = backends_of(seen) == backends_of(known)
    if known.message == LOST_EFFECT == seen.message:
        return on_the_same_backends
    fails_alike = (known.kind, known.message) == (seen.kind, seen.message) or (
        is_misbehaviour(known) and is_misbehaviour(seen)
    )
    has_its_parts = bool(known.constructs) and set(known.constructs) <= set(seen.constructs)
    return fails_alike and on_the_same_backends and has_its_parts
