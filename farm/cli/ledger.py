"""`farm audit` and `farm receipts`, which have exit statuses of their own."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from farm.cli import options

if TYPE_CHECKING:
    from farm.ledger.grids import Ledger
    from farm.receipts.spill import CheckOptions

Command = TypeVar("Command", bound=Callable[..., int])

_STATUSES = "Exit status: 0 PASS, 1 FAIL, 2 not proven, 3 it could not be read, or the arguments are bad."
_path = click.Path(path_type=Path, readable=False)


def report_bad_arguments(error: click.ClickException, *, as_json: bool) -> int:
    """Print a usage error as a verdict, which scripts expect of these commands, and return its exit status."""
    from farm.ledger.grids import Ledger

    return _print_verdict(Ledger(errors=[{"reason": "bad_arguments", "detail": error.format_message()[:200]}]), as_json)


def _print_verdict(ledger: "Ledger", as_json: bool) -> int:
    click.echo(ledger.as_json() if as_json else "\n".join(ledger.lines()))
    return ledger.exit_status


@click.command(epilog=f"\b\nExample:\n  farm audit runs/task-20260131-020000-1a2b3c\n\n{_STATUSES}")
@click.argument("task_dir", type=_path)
@options.as_json
def audit(task_dir: Path, as_json: bool) -> int:
    """Prove that a campaign's summary follows from its evidence."""
    from farm.audit import audit
    from farm.store.replays import RUN_FILE

    if os.path.isfile(task_dir / RUN_FILE):  # noqa: PTH113 (Path's may raise)
        return report_bad_arguments(click.UsageError("this is a replay; only a campaign is audited"), as_json=as_json)
    return _print_verdict(audit(task_dir), as_json)


@click.group(
    epilog=f"""\b
Examples:
  farm receipts check --file 1-read_metaweb_pins_batch.txt
  farm receipts scan --root spill --grids C1,C2,C3

{_STATUSES}"""
)
def receipts() -> None:
    """Check the byte ledger of batch-read receipts."""


def _check_flags(command: Command) -> Command:
    command = click.option("--grids", metavar="C1,C2,...", help="Only these.  [default: all seven]")(command)
    min_coverage = click.option("--min-coverage", type=click.FloatRange(0, 100), metavar="PCT", help="Make C6 a check.")
    return options.as_json(min_coverage(command))


def _check_options(grids: str | None, min_coverage: float | None) -> "CheckOptions":
    from farm.receipts.spill import GRIDS, CheckOptions

    chosen = set(GRIDS) if grids is None else {name.strip().upper() for name in grids.split(",")}
    if not chosen <= set(GRIDS):
        raise click.BadParameter(f"list some of {','.join(GRIDS)}", param_hint="--grids")
    if min_coverage is not None:
        if math.isnan(min_coverage):
            raise click.BadParameter("give a number from 0 to 100", param_hint="--min-coverage")
        chosen.add("C6")
    return CheckOptions(tuple(sorted(chosen)), min_coverage)


@receipts.command()
@click.option("--file", type=_path, required=True, help="A frame, or a spill file that holds some.")
@click.option("--foot-file", type=_path, help="The footnote, if the file does not hold it.")
@_check_flags
def check(file: Path, foot_file: Path | None, grids: str | None, min_coverage: float | None, as_json: bool) -> int:
    """Judge the frames in one file."""
    from farm.receipts import spill

    return _print_verdict(spill.check(file, foot_file, _check_options(grids, min_coverage)), as_json)


@receipts.command()
@click.option("--root", type=_path, required=True, help="The folder to search.")
@click.option("--all-receipts", is_flag=True, help="Read every file, whatever its name.")
@_check_flags
def scan(root: Path, all_receipts: bool, grids: str | None, min_coverage: float | None, as_json: bool) -> int:
    """Judge the receipts in all of IDBots' spill files below a folder.

    A spill file is one whose name ends in -read_metaweb_pins_batch.txt.
    """
    from farm.receipts.scan import Scan

    return _print_verdict(Scan(_check_options(grids, min_coverage), all_receipts=all_receipts).run(root), as_json)
