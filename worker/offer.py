"""Find out what this machine can run."""

import platform

from broker.routing import Offer, ToolchainOffer, new_token
from worker.settings import WorkerSettings
from worker.toolchains import availability


def platform_name() -> str:
    system = platform.system().lower()
    return "macos" if system == "darwin" else system


def make_offer(settings: WorkerSettings, *, with_moonbit: bool = True) -> Offer:
    found = {"moon": availability("moon", settings.moon_path), "npm": availability("npm")} if with_moonbit else {}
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
