"""Find out what this machine can run."""

import platform
from collections.abc import Callable, Iterable, Sequence

from broker.model.routing import Offer, ToolchainOffer, new_token, offered_as
from worker.settings import WorkerSettings
from worker.targets.moonbit.toolchains import availability, full_name, open_toolchain
from worker.targets.moonbit.toolchains.stages import install_first_stage


def platform_name() -> str:
    system = platform.system().lower()
    return "macos" if system == "darwin" else system


def make_offer(settings: WorkerSettings, others: Iterable[str] = (), *, with_moonbit: bool = True) -> Offer:
    """Find what this machine can run. `others` are the toolchains to offer besides `moon` and `npm`."""
    names = dict.fromkeys(("moon", "npm", *others) if with_moonbit else ())
    found = {name: availability(name, settings.moon_path) for name in names}
    if found and settings.moon and not found["moon"].configurations:
        raise found["moon"].missing[0]
    return Offer(
        id=new_token(),
        name=settings.name,
        platform=platform_name(),
        slots=settings.jobs,
        allowed=settings.allowed,
        toolchains={
            name: ToolchainOffer(toolchain.configurations, toolchain.versions, toolchain.compiler)
            for name, toolchain in found.items()
            if toolchain.configurations
        },
    )


def local_offer(settings: WorkerSettings, toolchains: Sequence[str]) -> Offer:
    """Make this machine's offer. If it lacks one of these toolchains altogether, raise what to install."""
    keys = [offered_as(full_name(name)) for name in toolchains]
    offer = make_offer(settings, (key for key in keys if key != "auto"), with_moonbit=bool(keys))
    for key in keys:
        if key not in offer.toolchains and not (key == "auto" and offer.toolchains):
            if missing := availability("npm" if key == "auto" else key, settings.moon_path).missing:
                raise missing[0]
            return local_offer(settings, toolchains)  # Something killed the first probe.
    return offer


def install_toolchain(
    settings: WorkerSettings, name: str, report: Callable[[str, int, int], None], *, is_whole: bool = True
) -> None:
    """Fetch and build a toolchain, unless that has been done. If it need not be whole, a survey builds the rest."""
    if is_whole:
        open_toolchain(name, settings.moon_path, report).close()
    else:
        install_first_stage(name, report)
