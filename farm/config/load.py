"""Defaults, then the file, then each `--set` in turn. Everything is checked before anything is made."""

import os
import secrets
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import msgspec
import tomli_w
from msgspec.structs import replace

from broker.aotjit import Suite
from broker.errors import FarmError
from broker.settings import CONFIGURATIONS, Generation
from farm.config.campaign import Campaign, ExecutionSettings
from farm.config.schema import check_name, check_value, fields_of, leaves_of, suggestion, takes_text
from farm.config.suite import check_sections, check_suite, find_sources, with_one_seed_for_each
from farm.text_files import read_text
from worker.aotjit.request import check, spelled_out, without_nulls

LAST_SEED = 2**31 - 1
_ROOM_FOR_A_DURATION = 2**30
_FIELDS = dict(fields_of(Campaign))


@dataclass(frozen=True)
class Submission:
    campaign: Campaign
    file: Path | None
    output_directory: Path
    sources: dict[str, Path]
    """The files of `aotjit.sources`, by their cases' names."""


def load(file: Path | None, overrides: Sequence[str]) -> Submission:
    from_file = dict(_file_values(file)) if file else {}
    from_flags = _flag_values(overrides)
    values = from_file | from_flags
    check_sections(str(values.get("kind", "moonbit")), values)
    campaign = _assemble(values)

    def base_of(name: str) -> Path:
        return file.parent if file and name in from_file.keys() - from_flags.keys() else Path()

    sources = {}
    if campaign.kind == "aotjit":
        check_suite(campaign.aotjit)
        sources = find_sources(campaign.aotjit, base_of("aotjit.sources"))
        if count := len(sources or campaign.aotjit.cases):
            campaign = with_one_seed_for_each(campaign, count)
    try:
        output = base_of("output.directory") / Path(campaign.output.directory).expanduser()
        return Submission(campaign, file, _shortest(output), sources)
    except RuntimeError:
        raise FarmError("`output.directory` starts with an unknown user's home", "write the whole path") from None


def _shortest(folder: Path) -> Path:
    """So that `examples/../runs` is shown as `runs`."""
    real = Path(os.path.realpath(folder))
    return real.relative_to(Path.cwd()) if real.is_relative_to(Path.cwd()) else real


def override_execution(
    saved: ExecutionSettings, overrides: Sequence[str], sections: Sequence[str] = ("execution",)
) -> ExecutionSettings:
    """For commands that run a given program, where only those sections mean anything."""
    values = _flags_within(sections, overrides)
    if values.get("execution.equivalent_variants", saved.equivalent_variants) != saved.equivalent_variants:
        raise FarmError(
            "--set: `execution.equivalent_variants` cannot change for a given program",
            "variants are made when a program is generated: set it in a campaign",
        )
    kept = {f"execution.{name}": value for name, value in msgspec.structs.asdict(saved).items()}
    return _assemble(kept | values).execution


def override_suite(saved: Suite, overrides: Sequence[str]) -> Suite:
    kept = dict(leaves_of({"aotjit": msgspec.to_builtins(saved)}, _FIELDS))
    suite = _assemble(kept | _flags_within(("aotjit",), overrides)).aotjit
    check(suite)
    return suite


def check_overrides(sections: Sequence[str], overrides: Sequence[str]) -> None:
    _assemble(_flags_within(sections, overrides))


def _flags_within(sections: Sequence[str], overrides: Sequence[str]) -> dict[str, object]:
    values = _flag_values(overrides)
    if stray := [name for name in values if name.partition(".")[0] not in sections]:
        allowed = " and ".join(f"`{section}`" for section in sections)
        raise FarmError(f"--set: `{stray[0]}` has no effect on this command", f"set only {allowed} fields")
    return values


def seed_range(campaign: Campaign) -> range:
    """The seeds that may run. A duration can end the campaign before they have."""
    count = _ROOM_FOR_A_DURATION if campaign.is_open_ended else campaign.sample_count or 1
    start = campaign.seed_start
    if start is None:
        least = 0 if count <= LAST_SEED else -(2**31)
        start = least + secrets.randbelow(LAST_SEED + 2 - count - least)
    return range(start, min(start + count, LAST_SEED + 1))


def effective_toml(campaign: Campaign) -> str:
    """To be saved in the task folder, whose parent is the output directory."""
    portable = replace(campaign, output=replace(campaign.output, directory=".."))
    table = without_nulls(msgspec.to_builtins(portable))
    foreign = ("aotjit",) if campaign.kind == "moonbit" else ("generation", "execution")
    return tomli_w.dumps({name: value for name, value in table.items() if name not in foreign})


def _file_values(file: Path) -> Iterator[tuple[str, object]]:
    try:
        table = tomllib.loads(read_text(file))
    except ValueError as error:
        raise FarmError(f"{file} is not valid TOML: {error}", "correct that line; text needs quotes") from None
    except RecursionError:
        raise FarmError(f"{file} is nested too deeply", "a campaign needs no more than three levels") from None
    for name, value in leaves_of(_with_compare_spelled_out(table), _FIELDS):
        check_name(name, _FIELDS, str(file))
        check_value(name, value, _FIELDS[name], str(file))
        yield name, value


def _with_compare_spelled_out(table: dict[str, Any]) -> dict[str, Any]:
    suite = table.get("aotjit")
    return table | {"aotjit": spelled_out(suite)} if isinstance(suite, dict) else table


def _flag_values(flags: Sequence[str]) -> dict[str, object]:
    return dict(map(_flag_value, flags))


def _flag_value(flag: str) -> tuple[str, object]:
    name, equals, text = (part.strip() for part in flag.partition("="))
    if not equals:
        raise FarmError(f"--set {flag}: there is no value", "write --set FIELD=VALUE, such as --set sample_count=10")
    check_name(name, _FIELDS, "--set")
    if text.encode(errors="replace").decode() != text:
        raise FarmError(f"--set: the value of `{name}` is not UTF-8 text", "set your terminal to UTF-8")
    try:
        (value,) = tomllib.loads(f"value = {text}").values()
    except (ValueError, RecursionError):
        if not takes_text(_FIELDS[name]) or text.startswith(("[", '"', "'")):
            raise FarmError(
                f"--set: `{text[:80]}` is not a TOML value",
                f"quote the flag against your shell, and any strings inside it: --set '{name}=...'",
            ) from None
        value = text
    if takes_text(_FIELDS[name]) and not isinstance(value, str | list):
        value = text  # Such as name=2026.
    check_value(name, value, _FIELDS[name], "--set")
    return name, value


def _assemble(values: dict[str, object]) -> Campaign:
    table: dict[str, Any] = {}
    for name, value in values.items():
        *sections, leaf = name.split(".")
        reduce(lambda outer, section: outer.setdefault(section, {}), sections, table)[leaf] = value
    campaign = msgspec.convert(table, Campaign)
    _check_seeds(campaign)
    _check_avoid(campaign.generation)
    _check_configurations(campaign.execution)
    return campaign


def _check_seeds(campaign: Campaign) -> None:
    start, count = campaign.seed_start, campaign.sample_count or 1
    if start is not None and start + count - 1 > LAST_SEED:
        raise FarmError(
            f"{count} seeds from {start} end at {start + count - 1}, past the signed 32-bit limit of {LAST_SEED}",
            f"lower `seed_start`, or set `sample_count` to {LAST_SEED - start + 1} or less",
        )


def _check_avoid(generation: Generation) -> None:
    given = next((name for name in ("avoid", "avoid_together", "adapt") if getattr(generation, name)), None)
    if given is None:
        return
    if generation.generator != "swarm":
        raise FarmError(
            f"`generation.{given}` is for swarm, but the generator is {generation.generator}",
            "add --set generation.generator=swarm, or remove that field",
        )
    # Only now, since it loads the whole generator.
    from worker.sources.swarm.features import FEATURES

    for name in generation.avoid:
        if name not in FEATURES:
            raise FarmError(f"`generation.avoid`: unknown feature `{name}`", suggestion(name, FEATURES, "they are"))


def _check_configurations(execution: ExecutionSettings) -> None:
    listed = execution.configurations if isinstance(execution.configurations, tuple) else None
    for name in (*(listed or ()), execution.inject_fault):
        if name is not None and name not in CONFIGURATIONS:
            raise FarmError(f"unknown configuration `{name}`", suggestion(name, CONFIGURATIONS, "they are"))
        if listed and listed.count(name) > 1:
            raise FarmError(f"`execution.configurations` repeats `{name}`", "list each one once")
    if listed is not None and len(listed) < 2:
        raise FarmError("`execution.configurations` has nothing to compare", 'list two or more, or set it to "all"')
