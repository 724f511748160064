"""Name a set of configurations as a person would."""

from broker.model.settings import NAMED_CONFIGURATIONS, TARGETS, Configuration, backend_of
from broker.text import listed


def places(failing: set[str], planned: set[str]) -> str:
    """Name the failing configurations briefly, as in `wasm-gc and js-release`.

    It says "every backend" only if every backend was tried, native too.
    """
    has_every_backend = {Configuration.named(name).target for name in planned} == set(TARGETS)
    if has_every_backend and failing == planned:
        return "every backend"
    for mode in ("debug", "release"):
        if len(failing) > 1 and failing == {name for name in planned if name.endswith(mode)}:
            targets = dict.fromkeys(backend_of(name) for name in NAMED_CONFIGURATIONS if name in failing)
            return f"{mode} builds of {listed(list(targets))}"
    names = []
    for target in dict.fromkeys(backend_of(name) for name in NAMED_CONFIGURATIONS):
        own = sorted(failing & {f"{target}-debug", f"{target}-release"})
        names += [target] if len(own) == 2 else own
    return listed(names)


def contrasted(few: set[str], others: set[str]) -> str:
    """Say that two sides differ, as in `js disagrees with wasm-gc and wasm`."""
    if not (few and others):
        return "backends disagree"
    modes = [{Configuration.named(name).mode for name in side} for side in (few, others)]
    if modes[0].isdisjoint(modes[1]) and set(map(backend_of, few)) == set(map(backend_of, others)):
        return "debug and release builds disagree"
    named, rest = (places(side, few | others) for side in (few, others))
    is_one_backend_split = not set(map(backend_of, few)).isdisjoint(map(backend_of, others))
    verb = "disagree" if " " in named else "disagrees"
    return f"{named} {verb} with {'the other builds' if is_one_backend_split else rest}"
