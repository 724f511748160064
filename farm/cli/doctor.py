"""`farm doctor`."""

import platform
from dataclasses import replace
from pathlib import Path

import click

from broker import __version__
from farm.cli import options
from farm.text import printable


@click.command()
@options.broker
@options.moon
def doctor(broker: str | None, moon: Path | None) -> int:
    """Say what this machine can run, what is missing, and how to get it."""
    from broker.address import Address
    from broker.link import Link
    from worker.host import protections
    from worker.toolchains import DEFAULT_NPM, availability, damaged_releases

    settings = options.worker_settings(None, moon)
    lines = [f"moonfarm {__version__}, Python {platform.python_version()}, {settings.jobs} cores"]
    found = {"moon": availability("moon", settings.moon_path), "npm": availability("npm")}
    npm = found["npm"]
    damaged = damaged_releases(npm.cached)
    found["npm"] = replace(
        npm,
        configurations=() if DEFAULT_NPM in damaged else npm.configurations,
        cached=tuple(name for name in npm.cached if name not in damaged),
        missing=(*npm.missing, *damaged.values()),
    )
    for name, toolchain in found.items():
        lines.append(f"\n{name}: {', '.join(toolchain.configurations) or 'cannot run here'}")
        lines += [f"  {tool}: {version}" for tool, version in toolchain.versions.items() if version]
        if name == "npm" and toolchain.configurations:
            lines.append(f"  cached: {', '.join(toolchain.cached) or 'nothing yet; the first campaign fetches it'}")
        lines += [f"  missing: {problem.cause}\n    {problem.cure}" for problem in toolchain.missing]
    lines += ["\nprotection:", *(f"  {what}: {how}" for what, how in protections().items())]
    usable = [name for name, toolchain in found.items() if toolchain.configurations]
    lines.append(f"\n`auto` is {usable[0]} here." if usable else "\nNo MoonBit campaign can run here yet.")
    click.echo(printable("\n".join(lines)))
    if broker:
        with Link(Address.of_redis(broker)) as link:
            click.echo(f"{link.address} answers. Workers on it: {len(link.offers())}.")
    return 0 if usable else 1
