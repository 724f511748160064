"""Settle a MoonBit campaign's toolchain and plan against the workers that there are."""

import json
import os
from collections.abc import Sequence
from itertools import chain

from msgspec.structs import asdict, replace

from broker.config.load import assemble, flags_within
from broker.config.schema import suggestion
from broker.errors import FarmError
from broker.model.campaign import ExecutionSettings
from broker.model.messages import MESSAGE_VERSION
from broker.model.routing import Needs, Offer, offered_as, toolchain_family, why_none_fits
from broker.model.settings import CONFIGURATIONS, LIMITS, NAMED_CONFIGURATIONS, Access, Generation, Plan
from worker.targets.moonbit.generators import SOURCES, source_named
from worker.targets.moonbit.identity import RANKS, is_construct_code
from worker.targets.moonbit.toolchains import NPM_CONFIGURATIONS, full_name

_MOON_DEFAULT = ("native-debug", "native-release", "wasm-gc-debug")
_HUNT_RUN_MS = 1_000


def plan_needs(plan: Plan) -> Needs:
    return Needs(toolchain=plan.toolchain, configurations=plan.configurations)


def settle(execution: ExecutionSettings, offers: Sequence[Offer]) -> Plan:
    """Choose the toolchain and the configurations. One that was asked for is never replaced or skipped."""
    toolchain = _chosen(execution.toolchain, offers)
    default = _MOON_DEFAULT if toolchain_family(toolchain) == "moon" else NPM_CONFIGURATIONS
    wanted = execution.configurations
    configurations = (_most_configurations(toolchain, offers) if wanted == "all" else wanted) or default
    allow = _with_full_paths(execution.allow)
    chosen = asdict(replace(execution, toolchain=toolchain, configurations=configurations, allow=allow))
    unset = tuple(name for name in LIMITS if chosen[name] is None)
    plan = Plan(**{name: value for name, value in chosen.items() if name not in unset}, scaled_limits=unset)

    if reasons := why_none_fits(offers, plan_needs(plan)):
        raise FarmError(f"no worker can run this plan: {reasons}", _what_would_run(plan, offers))
    if plan.inject_fault not in (None, *configurations):
        raise FarmError(
            f"`execution.inject_fault` names {plan.inject_fault}, which is not in the plan",
            f"name one of {', '.join(configurations)}",
        )
    return plan


def _with_full_paths(allow: Access) -> Access:
    """Make the allowed folders absolute. Like a toolchain's path, they start from the working directory."""
    read, write = (
        tuple(os.path.abspath(os.path.expanduser(name)) for name in names)  # noqa: PTH100, PTH111 (Path's may raise)
        for names in (allow.read, allow.write)
    )
    return replace(allow, read=read, write=write)


def settings_of(plan: Plan) -> ExecutionSettings:
    """Return the settings that ask for this plan again."""
    left_to_default = ("scaled_limits", *plan.scaled_limits)
    return ExecutionSettings(**{name: value for name, value in asdict(plan).items() if name not in left_to_default})


def for_generator(plan: Plan, generation: Generation) -> Plan:
    """Shorten a hunt's time limit, unless the user has set it, since a hunt meets many endless programs."""
    is_hunt = generation.generator == "all" and "run_timeout_ms" in plan.scaled_limits
    return replace(plan, run_timeout_ms=_HUNT_RUN_MS) if is_hunt else plan


def settle_gate(execution: ExecutionSettings, baseline: str, offers: Sequence[Offer]) -> tuple[Plan, str]:
    """Settle a gate's plan and baseline. Unless configurations are named, it takes those that both have."""
    baseline, plan = _chosen(baseline, offers), settle(execution, offers)
    shared = tuple(name for name in plan.configurations if name in _most_configurations(baseline, offers))
    if not isinstance(execution.configurations, tuple) and len(shared) > 1:
        plan = settle(replace(execution, configurations=shared), offers)
    if reasons := why_none_fits(offers, plan_needs(plan).with_baseline(baseline)):
        raise FarmError(
            f"no worker can run this plan on the baseline too: {reasons}",
            "install both toolchains on one worker, and set `execution.configurations` to some that both have",
        )
    return plan, baseline


def _chosen(toolchain: str, offers: Sequence[Offer]) -> str:
    if toolchain == "auto":
        toolchain = "moon" if _most_configurations("moon", offers) else "npm"
    return full_name(toolchain)


def _most_configurations(toolchain: str, offers: Sequence[Offer]) -> tuple[str, ...]:
    key = offered_as(toolchain)
    usable = [offer for offer in offers if offer.message_version == MESSAGE_VERSION and key in offer.toolchains]
    most = max((offer.toolchains[key].configurations for offer in usable), key=len, default=())
    return tuple(name for name in CONFIGURATIONS if name in most)


def _what_would_run(plan: Plan, offers: Sequence[Offer]) -> str:
    if plan.toolchain.startswith("moon@") and not _most_configurations(plan.toolchain, offers):
        return "install it on a worker's machine with `farm toolchains install`, and restart that worker"
    for toolchain in (plan.toolchain, "moon", "npm"):
        if available := _most_configurations(toolchain, offers):
            planned = [name for name in plan.configurations if name in available]
            flag = f"--set 'execution.configurations={json.dumps(planned if len(planned) > 1 else available)}'"
            if toolchain != plan.toolchain:
                flag = f"--set execution.toolchain={toolchain} {flag}"
            return f"this would run: {flag}"
    return "run `farm doctor` on a worker's machine: it says what to install"


def override_execution(
    saved: ExecutionSettings, overrides: Sequence[str], sections: Sequence[str] = ("execution",), least: int = 2
) -> ExecutionSettings:
    """Apply `--set` flags to the settings of a given program. Only those sections mean anything there.

    It must be left with at least `least` configurations.
    """
    values = flags_within(sections, overrides)
    if values.get("execution.equivalent_variants", saved.equivalent_variants) != saved.equivalent_variants:
        raise FarmError(
            "--set: `execution.equivalent_variants` cannot change for a given program",
            "variants are made when a program is generated: set it in a campaign",
        )
    kept = {f"execution.{name}": value for name, value in asdict(saved).items() if name != "allow"}
    execution = assemble(kept | values).execution
    check_configurations(execution, least)
    return execution


def check_generation(generation: Generation, execution: ExecutionSettings) -> None:
    if generation.generator not in SOURCES:
        raise FarmError(
            f"`generation.generator` cannot be {json.dumps(generation.generator)[:80]}",
            f"it must be {' or '.join(map(json.dumps, SOURCES))}",
        )
    _check_module(generation)
    steering = ("avoid", "avoid_together", "avoid_calls", "focus")
    given = [name for name in (*steering, "adapt") if getattr(generation, name)]
    if not (given or generation.corpus or execution.equivalent_variants):
        return
    source = source_named(generation.generator)
    if generation.corpus and not any(each.builds_on_programs for each in (source, *map(source_named, source.parts))):
        raise FarmError(
            f"`generation.corpus` is for mutating and rewriting, but the generator is {generation.generator}",
            "add --set generation.generator=mutate, or remove that field",
        )
    if execution.equivalent_variants and source.needs_a_compiler:
        raise FarmError(
            f"the generator {generation.generator} makes no equivalent variants",
            "add --set generation.generator=swarm, or remove `execution.equivalent_variants`",
        )
    # A source that searches can use a focus and what has been learnt, even with no features of its own.
    unusable = [name for name in given if not (source.needs_a_compiler and name in ("focus", "adapt"))]
    if unusable and not source.features:
        off = "false" if unusable[0] == "adapt" else "[]"
        raise FarmError(
            f"`generation.{unusable[0]}` needs a generator with features, but the generator is {generation.generator}",
            f"add --set 'generation.{unusable[0]}={off}', or use --set generation.generator=swarm",
        )
    _check_names(generation)
    if generation.focus and not source.serves(generation.focus):
        raise FarmError(
            f"the generator {generation.generator} has nothing to try in the focus {', '.join(generation.focus)}",
            "add --set generation.generator=all, or choose another focus",
        )


def _check_module(generation: Generation) -> None:
    name = generation.generator
    if generation.module and not source_named(name).tests_a_module:
        raise FarmError(
            f"`generation.module` names a module to test, but the generator is {name}",
            "add --set generation.generator=module, or remove that field",
        )
    if not generation.module and source_named(name).tests_a_module:
        raise FarmError(
            f"the generator {name} tests a module, and none is named",
            "run `farm hunt PATH`, or add --set generation.module=PATH",
        )


def _check_names(generation: Generation) -> None:
    swarm = source_named("swarm")
    for name in generation.avoid:
        if name not in swarm.features:
            cure = suggestion(name, swarm.features, "they are")
            raise FarmError(f"`generation.avoid`: unknown feature `{name}`", cure)
    for name in generation.focus:
        if name not in swarm.features and name not in swarm.groups:
            cure = suggestion(name, [*swarm.groups, *swarm.features], "they are")
            raise FarmError(f"`generation.focus`: unknown feature or group `{name}`", cure)
        if name in generation.avoid:
            raise FarmError(f"`{name}` is in both `generation.focus` and `generation.avoid`", "take it out of one")
    for name in chain.from_iterable(generation.avoid_together):
        if not is_construct_code(name):
            cure = suggestion(name, RANKS, "write a call as `call:NAME`, or use one of")
            raise FarmError(f"`generation.avoid_together`: unknown construct `{name}`", cure)


def check_configurations(execution: ExecutionSettings, least: int = 2) -> None:
    listed = execution.configurations if isinstance(execution.configurations, tuple) else None
    for name in (*(listed or ()), execution.inject_fault):
        if name is not None and name not in NAMED_CONFIGURATIONS:
            raise FarmError(f"unknown configuration `{name}`", suggestion(name, CONFIGURATIONS, "they are"))
        if listed and listed.count(name) > 1:
            raise FarmError(f"`execution.configurations` repeats `{name}`", "list each one once")
    if listed is not None and len(listed) < least:
        raise FarmError("`execution.configurations` has nothing to compare", 'list two or more, or set it to "all"')
