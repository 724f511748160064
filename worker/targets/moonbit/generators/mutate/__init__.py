"""`mutate`: real programs, changed a little.

The compiler may refuse one, but not crash or hang. One that it accepts must do the same on every configuration.
"""

from collections.abc import Iterator

from broker.errors import FarmError
from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import Program
from broker.model.records import GenerationFacts, Result
from broker.model.settings import backend_of
from worker.dice import Dice
from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.mutate.batch import Batch, Parent, crash_of
from worker.targets.moonbit.generators.mutate.comparing import Comparer
from worker.targets.moonbit.generators.mutate.corpus import LARGEST_PARENT, forms, parents, some_in_focus
from worker.targets.moonbit.generators.mutate.editor import FragmentPool
from worker.targets.moonbit.generators.mutate.failures import NewFailures
from worker.targets.moonbit.generators.mutate.grafting import grafted
from worker.targets.moonbit.generators.mutate.keeping import as_waiting, novel_among, waiting_among
from worker.targets.moonbit.generators.mutate.programs import as_program, is_fit_to_try
from worker.targets.moonbit.generators.mutate.sifting import Sieve
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, Generated, Screening, one_for_each_target

_PARENTS, _REPRODUCERS, _KEPT = 3, 1, 1
_ROUNDS_OF_SNIPPETS = 6
_IN_ONE_LINK = 24
_MOST_KEPT = 4


class Mutate(Screening):
    revision = 5
    builds_on_programs = True

    def topics(self) -> tuple[str, ...]:
        return tuple(forms())

    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated:
        dice, settings = Dice(job.seed), work.generation
        failures = NewFailures(compiler, job.known, settings.focus)
        batch = Batch(compiler, dice.pick(compiler.configurations), failures, dice)
        comparer = Comparer(compiler, failures, batch.parent_of)
        texts = parents(dice, _PARENTS, compiler.library, job.corpus, settings)
        reproducers = some_in_focus(list(filter(is_fit_to_try, job.reproducers)), _REPRODUCERS, settings.focus, dice)
        pool = FragmentPool.of([*texts, *reproducers])
        waiting, kept = waiting_among([text for text in job.kept if is_fit_to_try(text)])
        for text, configuration in waiting:
            comparer.try_again(text, configuration)
        candidates = [*texts, *reproducers, *some_in_focus(kept, _KEPT, settings.focus, dice)]
        for text in batch.while_in_time(dice.some(candidates, len(candidates))):
            if text in reproducers:
                _hunt_beside(text, grafted(dice.pick(texts), text, dice), batch, comparer, pool)
            # One that fails as it is would only pass its failure on.
            elif (status := batch.check_unchanged(text).status) in ("valid", "rejected"):
                batch.breed(Parent(text), pool, is_accepted=status == "valid")
            # A sample hands in one failure. The sooner it ends, the sooner a campaign that adapts looks for the next.
            if failures.found and settings.adapt:
                break
        for group, configurations in _links(batch):
            comparer.compare(group, configurations)
        for _ in range(_ROUNDS_OF_SNIPPETS):
            if compiler.is_late(0.8) or (failures.found and settings.adapt):
                break
            Sieve(batch, comparer, settings.focus).try_some(pool)

        failing = sorted(failures.rarest_first(), key=lambda each: len(as_waiting(each)) <= LARGEST_PARENT)
        left_over = [text for text in map(as_waiting, failing[1:]) if len(text) <= LARGEST_PARENT]
        facts = GenerationFacts(
            seed=job.seed,
            settings=settings,
            revision=self.revision,
            tried=len(batch.tried),
            in_focus=sum(is_in_focus(text, settings.focus) for text in batch.tried),
            keep=(*novel_among(comparer.compared, [*texts, *kept]), *left_over[::-1])[-_MOST_KEPT:],
        )
        chosen = failing[0].program if failing else _harmless(comparer.compared or batch.accepted)
        return Generated((chosen,), facts, suspected_changes=tuple(batch.refused))


def _hunt_beside(reproducer: str, graft: str, batch: Batch, comparer: Comparer, pool: FragmentPool) -> None:
    """Mutate a known bug's program, and another program into which it was grafted."""
    result = batch.compiler.check(as_program(reproducer), batch.configuration)
    if _is_costly(result):
        return
    is_accepted = result.status == "valid"
    can_run = is_accepted and as_program(reproducer).judged_after == "link"
    parent = Parent(reproducer, comparer.failing_backends(reproducer) if can_run else frozenset(), crash_of(result))
    batch.breed(parent, pool, is_accepted=is_accepted)
    if is_accepted and is_fit_to_try(graft) and batch.check(graft).status == "valid":
        batch.breed(parent._replace(text=graft), pool, is_accepted=True)


def _is_costly(result: Result) -> bool:
    """Return whether the compiler hung or overflowed its stack. It must then be started again, for each such mutant."""
    return result.status not in ("valid", "rejected", "compiler-crash") or "Stack_overflow" in (crash_of(result) or "")


def _links(batch: Batch) -> Iterator[tuple[list[str], list[str]]]:
    """Yield each group of mutants that shares a link, with the configurations on which to compare it."""
    for failing_backends, listed in batch.to_link.items():
        usable = [name for name in batch.compiler.configurations if backend_of(name) not in failing_backends]
        texts = list(dict.fromkeys(listed)) if usable else []
        for start in range(0, len(texts), _IN_ONE_LINK):
            yield texts[start : start + _IN_ONE_LINK], one_for_each_target(usable, batch.dice)


def _harmless(accepted: list[str]) -> Program:
    """Return the program of a sample that has found nothing new."""
    if not accepted:
        raise FarmError(
            "the compiler accepted no program of the corpus", "run `farm doctor --self-test` on the worker's machine"
        )
    return as_program(min(accepted, key=len))
