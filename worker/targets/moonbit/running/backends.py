"""Compare what the configurations of one compiler did with a program, subject by subject. Pure."""

from collections.abc import Iterator, Sequence

from broker.model.judgements import BUILD, MAIN, Conclusion, Judgement, merged
from broker.model.programs import Program
from broker.model.records import REFERENCE, Result
from worker.pipeline.excerpts import excerpts
from worker.targets.moonbit.running.causes import is_vague
from worker.targets.moonbit.running.endings import Ending, ending_of, endings_of

_CONCLUSIONS: dict[str, Conclusion] = {
    "works": "passes",
    "fails": "fails",
    "hangs": "fails",
    "varies": "varies",
    "skipped": "skipped",
    "unknown": "unknown",
}


def compare_backends(program: Program, results: Sequence[Result]) -> tuple[Judgement, ...]:
    """Judge the build, `main` and each test. What is a difference here is one for `judge` too."""
    endings = {result.configuration: endings_of(program, result) for result in results}
    judgements: list[Judgement] = []
    for subject in dict.fromkeys(name for each in endings.values() for name in each):
        # A test that is missing from a good build is for other targets.
        relevant = {name: each for name, each in endings.items() if subject in each or each[BUILD].kind != "works"}
        judgements += _of_subject(program, subject, {name: ending_of(subject, each) for name, each in relevant.items()})
    return merged(judgements)


def _of_subject(program: Program, subject: str, endings: dict[str, Ending]) -> Iterator[Judgement]:
    differing = _differing(program, subject, endings)
    if differing:
        words = _in_words(differing)
        odd = next((each for each in differing.values() if each.kind != "works"), None)
        yield Judgement(
            conclusion="difference",
            cause=odd.cause if odd else words,
            is_vague=odd is not None and is_vague(odd.cause),
            status=odd.status if odd else "valid",
            now=words,
            subjects=(subject,),
            configurations=tuple(name for name in differing if name != REFERENCE),
        )
    for name, ending in endings.items():
        # `moon` itself never runs some tests on some targets, and no evidence is missing for that.
        is_not_for_it = (ending.kind, ending.status) == ("skipped", "valid")
        if name not in differing and not is_not_for_it:
            yield Judgement(
                conclusion=_CONCLUSIONS[ending.kind],
                cause=ending.cause,
                is_vague=is_vague(ending.cause),
                status=ending.status,
                now=ending.words,
                subjects=(subject,),
                configurations=(name,),
            )


def _differing(program: Program, subject: str, endings: dict[str, Ending]) -> dict[str, Ending]:
    """Return the endings that have an answer, if those answers disagree with each other or with the user's word."""
    answers = {name: each for name, each in endings.items() if each.kind == "works" or each.status == "failing-tests"}
    if subject == MAIN and program.expected is not None:
        answers = {REFERENCE: Ending("works", "valid", "runs", stdout=program.expected)} | answers
    elif subject not in (BUILD, MAIN) and program.known.passes_its_tests:
        failed = {name: each for name, each in endings.items() if each.kind in ("fails", "hangs")}
        if failed := {name: each for name, each in failed.items() if not each.is_of_build}:
            return answers | failed
    has_worked = any(each.kind == "works" for each in answers.values())
    return answers if has_worked and len({(each.kind, each.stdout) for each in answers.values()}) > 1 else {}


def _in_words(endings: dict[str, Ending]) -> str:
    outputs = list(dict.fromkeys(each.stdout for each in endings.values() if each.kind == "works"))
    quoted = dict(zip(outputs, excerpts(outputs), strict=True))
    places: dict[str, list[str]] = {}
    for name, each in endings.items():
        words = f"prints {quoted[each.stdout]}" if each.kind == "works" and len(outputs) > 1 else each.words
        places.setdefault(words, []).append(name)
    return "; ".join(f"on {', '.join(names)} it {words}" for words, names in places.items())
