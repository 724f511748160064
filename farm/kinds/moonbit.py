"""Settle a MoonBit campaign's toolchain and plan against the workers that there are."""

import json
from collections.abc import Sequence

from msgspec.structs import asdict, replace

from broker.errors import FarmError
from broker.messages import MESSAGE_VERSION, MoonBitWork
from broker.routing import Needs, Offer, toolchain_family, why_none_fits
from broker.settings import CONFIGURATIONS, Plan
from farm.config.campaign import Campaign, ExecutionSettings
from worker.toolchains import DEFAULT_NPM, NPM_CONFIGURATIONS

_MOON_DEFAULT = ("native-debug", "native-release", "wasm-gc-debug")


def work_for(campaign: Campaign, offers: Sequence[Offer]) -> MoonBitWork:
    return MoonBitWork(generation=campaign.generation, plan=settle(campaign.execution, offers))


def needs_of(work: MoonBitWork) -> Needs:
    return replace(plan_needs(work.plan), compiler=work.compiler)


def plan_needs(plan: Plan) -> Needs:
    return Needs(toolchain=plan.toolchain, configurations=plan.configurations)


def in_force(campaign: Campaign, work: MoonBitWork) -> Campaign:
    return replace(campaign, generation=work.generation, execution=ExecutionSettings(**asdict(work.plan)))


def settle(execution: ExecutionSettings, offers: Sequence[Offer]) -> Plan:
    """Never replaces or skips a configuration that was asked for: it says what would run instead."""
    toolchain = execution.toolchain
    if toolchain == "auto":
        toolchain = "moon" if _most_configurations("moon", offers) else "npm"
    if toolchain == "npm":
        toolchain = DEFAULT_NPM
    default = _MOON_DEFAULT if toolchain == "moon" else NPM_CONFIGURATIONS
    wanted = execution.configurations
    configurations = (_most_configurations(toolchain, offers) if wanted == "all" else wanted) or default
    plan = Plan(**asdict(replace(execution, toolchain=toolchain, configurations=configurations)))

    if reasons := why_none_fits(offers, plan_needs(plan)):
        raise FarmError(f"no worker can run this plan: {reasons}", _what_would_run(plan, offers))
    if plan.inject_fault not in (None, *configurations):
        raise FarmError(
            f"`execution.inject_fault` names {plan.inject_fault}, which is not in the plan",
            f"name one of {', '.join(configurations)}",
        )
    return plan


def _most_configurations(toolchain: str, offers: Sequence[Offer]) -> tuple[str, ...]:
    family = toolchain_family(toolchain)
    usable = [offer for offer in offers if offer.message_version == MESSAGE_VERSION and family in offer.toolchains]
    most = max((offer.toolchains[family].configurations for offer in usable), key=len, default=())
    return tuple(name for name in CONFIGURATIONS if name in most)


def _what_would_run(plan: Plan, offers: Sequence[Offer]) -> str:
    for toolchain in (plan.toolchain, "moon", "npm"):
        if available := _most_configurations(toolchain, offers):
            planned = [name for name in plan.configurations if name in available]
            flag = f"--set 'execution.configurations={json.dumps(planned if len(planned) > 1 else available)}'"
            if toolchain != plan.toolchain:
                flag = f"--set execution.toolchain={toolchain} {flag}"
            return f"this would run: {flag}"
    return "run `farm doctor` on a worker's machine: it says what to install"
