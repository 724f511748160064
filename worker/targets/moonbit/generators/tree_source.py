"""A source that builds typed trees. It knows each program's output, and can shrink it without making it invalid."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from broker.model.programs import EVERYTHING, Programs, Protocol
from broker.model.records import GenerationFacts, sha256
from broker.model.settings import Generation
from worker.reduce.search import Space
from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.protocol import Form, Generated, Source
from worker.targets.moonbit.generators.text_reduction import tidied
from worker.targets.moonbit.generators.tree_reduction import COST_MODEL, STAGES, cost
from worker.targets.moonbit.ir import ast, measure
from worker.targets.moonbit.ir.call_names import calls_in
from worker.targets.moonbit.ir.check import check
from worker.targets.moonbit.ir.equivalents import equivalents
from worker.targets.moonbit.ir.outputs import fits
from worker.targets.moonbit.ir.probes import calling_only
from worker.targets.moonbit.ir.render import Dialect, as_program, render
from worker.targets.moonbit.ir.shrink.tidy import without_unused
from worker.targets.moonbit.ir.types import INT
from worker.targets.moonbit.semantics.evaluate import output_and_steps, right_output


class GeneratedTree(NamedTuple):
    program: ast.ProgramTree
    features: tuple[str, ...]
    attempts: int


class TreeSource(Source):
    @abstractmethod
    def tree(self, seed: int, settings: Generation) -> GeneratedTree: ...

    def make(self, seed: int, settings: Generation, *, with_equivalents: bool = False) -> Generated:
        tree, features, attempts = self.tree(seed, settings)
        check(tree)
        programs = _programs(tree, _protocol(tree), with_equivalents, settings.dialect)
        facts = GenerationFacts(
            seed=seed,
            settings=settings,
            revision=self.revision,
            features=features,
            construction_attempts=attempts,
            nodes=measure.nodes(tree),
            depth=measure.depth(tree),
            in_focus=int(is_in_focus(programs[0].listing, settings.focus)),
        )
        return Generated(programs, facts, lambda probe: render(_only(tree, probe)))

    def form(self, saved: Programs, seed: int, settings: Generation, probe: str | None) -> Form[ast.ProgramTree] | None:
        start, protocol, is_group = self.tree(seed, settings).program, saved[0].protocol, len(saved) > 1
        if render(start, settings.dialect) != saved[0].listing:
            return None  # Another revision made it.

        def keep_failing_probe(current: ast.ProgramTree, _position: int) -> Iterator[tuple[int, ast.ProgramTree]]:
            if probe and current is start:
                yield 0, _only(start, probe)

        def group_cost(tree: ast.ProgramTree) -> tuple[int, ...]:
            return tuple(map(sum, zip(*map(cost, _members(tree, is_group).values()), strict=True)))

        def admit(tree: ast.ProgramTree) -> str | None:
            expected = right_output(tree)
            if expected is None or not fits(expected, protocol):
                return None
            if settings.avoid_calls and not calls_in(tree).isdisjoint(settings.avoid_calls):
                return None
            if "signed-zeros" in settings.avoid and measure.has_negative_zero(tree):
                return None
            return sha256(render(tree))[:16]

        space = Space(((keep_failing_probe,), *STAGES), group_cost, admit)
        return Form(
            start, space, lambda tree: _programs(tree, protocol, is_group, settings.dialect), COST_MODEL, tidied
        )


def _only(tree: ast.ProgramTree, probe: str) -> ast.ProgramTree:
    return without_unused(calling_only(tree, probe))


def _members(tree: ast.ProgramTree, with_equivalents: bool) -> dict[str | None, ast.ProgramTree]:
    return dict([("original", tree), *equivalents(tree).items()]) if with_equivalents else {None: tree}


def _programs(tree: ast.ProgramTree, protocol: Protocol, with_equivalents: bool, dialect: Dialect) -> Programs:
    expected, steps = output_and_steps(tree)
    return tuple(
        replace(
            as_program(member, dialect),
            expected=expected,
            steps=steps,
            protocol=protocol,
            known=EVERYTHING,
            member=name,
        )
        for name, member in _members(tree, with_equivalents).items()
    )


def _protocol(tree: ast.ProgramTree) -> Protocol:
    if not isinstance(tree.main, ast.Primitive):
        return "text-v1"
    return "moonbit-int32-line-v1" if tree.main.args[0].type == INT else "moonbit-bool-line-v1"
