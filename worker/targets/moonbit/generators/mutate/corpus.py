"""The programs that mutants start from. Each is small, and has a `main`."""

import re
from collections.abc import Sequence
from functools import cache
from importlib import resources
from pathlib import Path

from broker.model.settings import Generation
from worker.dice import Dice
from worker.targets.moonbit.generators import source_named
from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.mutate.grafting import grafted, split_into_packages
from worker.targets.moonbit.generators.mutate.programs import is_fit_to_try
from worker.targets.moonbit.generators.routes import round_trip
from worker.targets.moonbit.syntax.declarations import Declaration, declarations
from worker.targets.moonbit.syntax.reach import reached
from worker.targets.moonbit.syntax.rewriting import as_function

LARGEST_PARENT = 1500
_ATTEMPTS = 30
_EXAMPLE = re.compile(r"^(?:/// ?)?```(?:mbt|moonbit)\b.*\n((?:.*\n)*?)(?:/// ?)?```", re.MULTILINE)
_NAMES_A_FORM = re.compile(r"^//= (.+)\n", re.MULTILINE)
# Forms weigh most, since mutants rarely reach syntax that their parents lack.
_ORIGINS = ("form",) * 8 + ("crossing",) * 4 + ("packages",) * 2 + ("library", "swarm", "layout")


def parents(dice: Dice, count: int, library: Path, own: Sequence[str], settings: Generation) -> list[str]:
    """Pick `count` different programs to mutate. `own` is the text of some of the user's files."""
    probes: list[str] = []
    origins = _ORIGINS + ("own",) * (len(_ORIGINS) // 2 if own else 0)
    every = list(forms().values())
    favoured = [forms()[name] for name in settings.favour if name in forms()] or every
    focused = [text for text in every if is_in_focus(text, settings.focus)]
    found: list[str] = []
    for attempt in range(count * _ATTEMPTS):
        match dice.pick(origins):
            case "form":
                text: str | None = dice.pick(focused or every)
            case "crossing":
                text = grafted(dice.pick(favoured), dice.pick(focused or favoured), dice)
            case "packages":
                text = split_into_packages(dice.pick(focused or every))
            case "swarm":
                probes = probes or swarm_probes(dice, settings)
                text = dice.pick(probes)
            case "layout":
                text = round_trip(dice)
            case "own":
                text = excerpt(dice.pick(own), dice)
            case _:
                text = excerpt(dice.pick(_files_of(library)).read_text(encoding="utf-8", errors="replace"), dice)
        if text and len(text) <= LARGEST_PARENT and is_fit_to_try(text) and text not in found:
            # A focus that nothing here has must not leave the sample without parents.
            has_searched_long = attempt > count * _ATTEMPTS // 2
            found += [text] if not settings.focus or has_searched_long or is_in_focus(text, settings.focus) else []
        if len(found) == count:
            break
    return found


def some_in_focus(texts: Sequence[str], count: int, focus: tuple[str, ...], dice: Dice) -> list[str]:
    return dice.some([text for text in texts if not focus or is_in_focus(text, focus)], count)


@cache
def forms() -> dict[str, str]:
    """Return our own program for each attribute and each form of the language, by its name."""
    found: dict[str, str] = {}
    for file in sorted(resources.files(__package__).joinpath("forms").iterdir(), key=lambda each: each.name):
        _, *rest = _NAMES_A_FORM.split(file.read_text(encoding="utf-8"))
        found |= dict(zip(rest[::2], (f"{text.strip()}\n" for text in rest[1::2]), strict=True))
    return found


def documented_examples(file: str) -> list[str]:
    """Return the code of each example in a file's documentation."""
    return [re.sub(r"^/// ?", "", each, flags=re.MULTILINE) for each in _EXAMPLE.findall(file)]


def excerpt(file: str, dice: Dice) -> str | None:
    """Return one test, function or documentation example of a file as a program, with what it uses there."""
    examples = documented_examples(file)
    if examples and (dice.chance(0.5) or "\n///" not in file):
        file = dice.pick(examples)
    every = declarations(file)
    roots = [at for at, each in enumerate(every) if each.kind in ("test", "fn", "impl")]
    if not roots:
        return None
    root = dice.pick(roots)
    texts = [_standing_alone(every[at]) for at in sorted(reached(every, [root]))]
    if not every[root].is_main:
        texts.append("fn main {\n  try! example()\n}" if _is_plain_test(every[root]) else "fn main {\n}")
    return "\n".join(texts) + "\n"


def _is_plain_test(declaration: Declaration) -> bool:
    has_extras = declaration.attributes or declaration.modifiers or declaration.has_parameters
    return declaration.kind == "test" and not has_extras


def _standing_alone(declaration: Declaration) -> str:
    """Return it as a lone file would have it: a test becomes a function, and a function is not public."""
    if _is_plain_test(declaration):
        return as_function(declaration, "example")
    text, keyword_start = declaration.text, declaration.keyword_start
    if declaration.kind == "fn":
        return text[:keyword_start].removesuffix("pub ") + text[keyword_start:]
    return text


@cache
def _files_of(library: Path) -> list[Path]:
    paths = (path for pattern in ("*.mbt", "*.mbt.md") for path in library.rglob(pattern))
    return sorted(path for path in paths if not {"_build", "target"} & set(path.relative_to(library).parts))


def swarm_probes(dice: Dice, settings: Generation) -> list[str]:
    """Return each probe of a new `swarm` program as a program of its own."""
    made = source_named("swarm").make(dice.bits(31), settings)
    labels = re.findall(r"^== (probe_\d+)$", made.programs[0].expected or "", re.MULTILINE)
    return [made.probe_text(label) for label in labels if made.probe_text]
