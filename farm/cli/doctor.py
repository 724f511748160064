"""`farm doctor`."""

import platform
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
    from worker.toolchains import availability

    settings = options.worker_settings(None, moon)
    lines = [f"moonfarm {__version__}, Python {platform.python_version()}, {settings.jobs} cores"]
    found = {"moon": availability("moon", settings.moon_path), "npm": availability("npm")}
    for name, toolchain in found.items():
        lines.append(f"\n{name}: {', '.join(toolchain.configurations) or 'cannot run here'}")
        lines += [f"  {tool}: {version}" for tool, version in toolchain.versions.items() if version]
        if name == "npm" and toolchain.configurations:
            lines.append(f"  cached: {', '.join(toolchain.cached) or 'nothing yet; the first campaign fetches it'}")
        lines += [f"  missing: {problem.cause}\n    {problem.cure}" for problem in toolchain.missing]
    usable = [name for name, toolchain in found.items() if toolchain.configurations]
    lines.append(f"\n`auto` is {usable[0]} here." if usable else "\nNo MoonBit campaign can run here yet.")
    click.echo(printable("\n".join(lines)))
    if broker:
        with Link(Address.of_redis(broker)) as link:
            click.echo(f"{link.address} answers. Workers on it: {len(link.offers())}.")
    return 0 if usable else 1
