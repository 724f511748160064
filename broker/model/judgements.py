"""What a replay concludes about a package: about its build, its `main` and each of its tests."""

from collections.abc import Iterable
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from broker.model.records import ResultStatus

BUILD = "build"
MAIN = "main"
"""The two subjects that are no test. A test's name always has its file in it."""

Conclusion = Literal["regression", "difference", "unknown", "fails", "varies", "mended", "skipped", "passes"]
"""The gravest comes first. With a baseline, `fails` means on both compilers. Only without one is there `difference`."""
CONCLUSIONS: tuple[Conclusion, ...] = get_args(Conclusion)


class Judgement(Struct, frozen=True, kw_only=True):
    """One conclusion, with the subjects and the configurations of which it holds."""

    conclusion: Conclusion
    cause: str = ""
    """What went wrong, without the names and places of one module. Failures that share it are reported together."""
    is_vague: bool = False
    """Any fault could give that cause, as with a bare trap. So it says nothing of another package's failure."""
    status: ResultStatus | None = None
    """How it ends on the compiler under test."""
    now: str = ""
    """The same in words."""
    before: str = ""
    """What it did on the baseline, in words."""
    subjects: tuple[str, ...]
    """Each is BUILD, MAIN or the name of a test."""
    configurations: tuple[str, ...]


def merged(judgements: Iterable[Judgement]) -> tuple[Judgement, ...]:
    """Join the judgements that say the same of several configurations, and then of several subjects."""
    places: dict[tuple[Judgement, str], list[str]] = {}
    for each in judgements:
        said = replace(each, subjects=(), configurations=())
        for subject in each.subjects:
            places.setdefault((said, subject), []).extend(each.configurations)
    subjects: dict[Judgement, list[str]] = {}
    for (said, subject), configurations in places.items():
        subjects.setdefault(replace(said, configurations=tuple(configurations)), []).append(subject)
    joined = (replace(said, subjects=tuple(names)) for said, names in subjects.items())
    return tuple(sorted(joined, key=lambda each: CONCLUSIONS.index(each.conclusion)))
