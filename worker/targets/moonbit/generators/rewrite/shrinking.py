"""Shrink a rewritten program by editing its marked text, so that each candidate has an original to judge it by."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from broker.model.programs import MAIN_FILE, Program, Programs, one_file
from broker.model.records import BUILD_FAILURES, Signature, Symptom, sha256, split_name
from broker.model.reductions import Outcome
from broker.model.settings import backend_of
from worker.reduce.search import Search, Space
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, Form
from worker.targets.moonbit.generators.rewrite.excerpts import is_defined_alike
from worker.targets.moonbit.generators.rewrite.marks import PREFIX, marks_in, with_expanded, without
from worker.targets.moonbit.generators.rewrite.pairs import PairJudge, failure_of, hastily, rewritten
from worker.targets.moonbit.generators.rewrite.rules import RULES
from worker.targets.moonbit.generators.text_reduction import tidied
from worker.targets.moonbit.identity import are_one_message
from worker.targets.moonbit.reduce import COST_MODEL, TextCandidate, cost, digging, full_space
from worker.targets.moonbit.reduce.editing import chunks, editing

# Many rewrites reach one bug. If they all end as the same one, it is listed once.
_PLAINEST = ("let", "generic", "then_folded", "not_inlined", "then", "closure", "async_call", "wait")
_TRIALS = 24
# In tokens. It pays for a second copy of a helper, so that it is always a gain to write a rewrite out.
_MARK_COST = 100
_LIFTING = editing(digging.lift_values, may_orphan=True)


def marked_form(saved: Program, symptom: Symptom, compiler: CompilerUnderTest) -> Form[TextCandidate]:
    """Return the form in which a campaign reduces a program of a pair."""
    is_in_the_build = symptom.status in BUILD_FAILURES or symptom.signature.message == "build"
    controls = [split_name(name)[1] for name in symptom.controls]
    nearest = sorted(controls, key=lambda name: backend_of(name) != backend_of(symptom.configuration))
    witnessed_on = None if is_in_the_build else next(iter(nearest), symptom.configuration)
    judge = PairJudge(compiler, witnessed_on, blames_original=saved.files != rewritten(saved.marked).files)
    start = TextCandidate(one_file(saved.marked))
    wholes, parts, details, names = full_space(symptom).stages
    # With no marks left, both programs are one. Only other configurations can then show that it is wrong.
    may_lose_marks = (is_in_the_build or len(controls) > 1) and not judge.blames_original
    of_marks = [_plainer_marks, *[_marks_as_code] * may_lose_marks]
    stages = [[_fewer_marks], wholes, [*parts, _LIFTING], details, of_marks, names]

    def programs(candidate: TextCandidate) -> Programs:
        return (saved if candidate is start else judge.program(candidate.program.listing),)

    tidy = tidied if is_in_the_build or controls else partial(_with_its_witness, judge)
    return Form(start, Space(stages, _cost, partial(_admit, judge), _move_of), programs, COST_MODEL, tidy)


def narrowed(marked: str, failure: Signature, judge: PairJudge) -> str:
    """Cut a failing text down for a moment, since a large program has the constructs of every known bug."""
    [configuration] = failure.configurations

    def trial(candidate: TextCandidate) -> Outcome:
        program = judge.program(candidate.program.listing)
        seen = failure_of(hastily(program, configuration, judge.compiler), program.expected)
        fails_alike = seen and seen.kind == failure.kind and are_one_message(seen.message, failure.message)
        return "kept" if fails_alike else "lost"

    cuts = full_space(Symptom(signature=failure, result=configuration, status="valid")).stages[1]
    space = Space([[_fewer_marks], [*cuts, _LIFTING]], _rough_cost, partial(_admit, judge), _move_of)
    search = Search(TextCandidate(one_file(marked)), space, trial, limit=_TRIALS, is_late=judge.compiler.is_late)
    search.run()
    return search.best.program.listing


def _cost(candidate: TextCandidate) -> tuple[int, ...]:
    marked = candidate.program.listing
    tokens, *others = cost(rewritten(marked))
    return tokens + _MARK_COST * len(marks_in(marked)), *others


def _rough_cost(candidate: TextCandidate) -> tuple[int, ...]:
    return candidate.program.listing.count(PREFIX), len(candidate.program.listing)


def _admit(judge: PairJudge, candidate: TextCandidate) -> str | None:
    marked = candidate.program.listing
    is_sound = candidate.program.is_one_file and is_defined_alike(marked) and judge.can_judge(marked)
    return sha256(marked)[:16] if is_sound else None


def _move_of(candidate: TextCandidate) -> str | None:
    return candidate.move


def _fewer_marks(candidate: TextCandidate, _: int) -> Iterator[tuple[int, TextCandidate]]:
    marked = candidate.program.listing
    for chunk in chunks(marks_in(marked)):
        move = sha256(repr([marked[start:].partition("\n")[0] for start, _ in chunk]))
        yield 0, TextCandidate(one_file(without(marked, set(chunk))), move)


def _plainer_marks(candidate: TextCandidate, _: int) -> Iterator[tuple[int, TextCandidate]]:
    marked = candidate.program.listing
    for start, name in marks_in(marked):
        for plainer in _PLAINEST if name in RULES else ():
            new = f"{marked[:start]}{PREFIX}{plainer}{marked[start + len(PREFIX + name) :]}"
            yield 0, TextCandidate(one_file(new), f"{name} as {plainer}")


def _marks_as_code(candidate: TextCandidate, _: int) -> Iterator[tuple[int, TextCandidate]]:
    """Write rewrites out for good, so that the other passes can shrink what they wrote."""
    marked = candidate.program.listing
    for chunk in chunks(marks_in(marked)):
        yield 0, TextCandidate(one_file(with_expanded(marked, set(chunk))))


def _with_its_witness(judge: PairJudge, program: Program) -> Program:
    """Lay the program out, and quote the other one, since no configuration shows where the right output comes from."""
    tidy, lines = tidied(program), tidied(judge.witness(program.marked)).listing.splitlines()
    quoted = "".join(f"// {line}\n" for line in lines if line)
    note = f"\n// The right output is that of this program, which means the same:\n{quoted}"
    return replace(tidy, files=tidy.files | {MAIN_FILE: tidy.files[MAIN_FILE] + note})
