"""From what an order needs to the workers that have it.

Each worker has a queue of its own, and the coordinator chooses the worker. So it always knows where an
order is, and can send a reduction or a replay back to the machine that found the case.
"""

import secrets
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from broker.model.messages import MESSAGE_VERSION, Token
from broker.model.observations import Compiler
from broker.model.records import PRODUCER
from broker.model.settings import Configuration


def new_token() -> str:
    return secrets.token_hex(6)


def order_queue(worker: str) -> str:
    return f"moonfarm.orders.{worker}"


def reply_queue(coordinator: str) -> str:
    return f"moonfarm.replies.{coordinator}"


class ToolchainOffer(Struct, frozen=True):
    configurations: tuple[str, ...]
    versions: dict[str, str | None]
    compiler: Compiler | None = None
    """None for `npm`, which fetches whichever release an order names."""


class Offer(Struct, frozen=True, kw_only=True):
    """What a worker announces. Every release must be able to read it, so it may only gain fields."""

    id: Token
    name: str
    platform: str
    slots: int
    toolchains: dict[str, ToolchainOffer] = {}
    allowed: tuple[str, ...] | None = ()
    """The folders and programs that an AOT/JIT campaign may run. None for any."""
    running: tuple[str, ...] = ()
    message_version: int = MESSAGE_VERSION
    producer: str = PRODUCER


class Needs(Struct, frozen=True, kw_only=True):
    toolchain: str | None = None
    configurations: tuple[str, ...] = ()
    compiler: Compiler | None = None
    worker: str | None = None
    platform: str = "any"
    runs_programs: bool = False
    also: "Needs | None" = None
    """For a second toolchain on the same worker."""

    def with_baseline(self, baseline: str | None, compiler: Compiler | None = None) -> "Needs":
        """Ask the same of that toolchain too, if there is one."""
        return replace(self, also=replace(self, toolchain=baseline, compiler=compiler)) if baseline else self


def toolchain_family(toolchain: str) -> str:
    return toolchain.partition("@")[0]


def offered_as(toolchain: str) -> str:
    """Return a toolchain's key in an offer. A worker fetches any `npm` release, but must have each `moon` already."""
    return "npm" if toolchain_family(toolchain) == "npm" else toolchain


def names_a_path(toolchain: str) -> bool:
    return toolchain.removeprefix("moon@").startswith(("/", ".", "~"))


def why_none_fits(offers: Sequence[Offer], needs: Needs) -> str | None:
    reasons = [(offer.name, shortfall(offer, needs)) for offer in offers]
    return "; ".join(f"{name} {reason}" for name, reason in reasons) if all(reason for _, reason in reasons) else None


def shortfall(offer: Offer, needs: Needs) -> str | None:
    """Say why this worker cannot take such an order, or return None if it can."""
    if offer.message_version != MESSAGE_VERSION:
        return f"speaks message version {offer.message_version}, not {MESSAGE_VERSION} ({offer.producer})"
    if needs.worker not in (None, offer.name):
        return f"is not {needs.worker}"
    if needs.platform not in ("any", offer.platform):
        return f"runs {offer.platform}, not {needs.platform}"
    if needs.runs_programs and offer.allowed == ():
        return "allows no programs"
    if needs.toolchain is None:
        return None
    key = offered_as(needs.toolchain)
    toolchain = offer.toolchains.get(key)
    if toolchain is None:
        return f"has no `{key}` toolchain"
    runnable = (name if key == "npm" else Configuration.named(name).name for name in needs.configurations)
    if missing := [name for name in runnable if name not in toolchain.configurations]:
        return f"cannot run {', '.join(missing)} with `{key}`"
    if needs.compiler and toolchain.compiler and toolchain.compiler != needs.compiler:
        return f"has another compiler ({toolchain.compiler.version}, {toolchain.compiler.sha256[:12]})"
    return shortfall(offer, needs.also) if needs.also else None
