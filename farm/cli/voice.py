"""`-q` and `-v`, which every command takes, and shell completion."""

import logging

import click
from click.shell_completion import BashComplete, add_completion_class


def with_volume(command: click.Command) -> None:
    for flags, words, callback in (
        (["-q", "--quiet"], "Print no progress: only results and errors.", _hush),
        (["-v", "--verbose"], "Also print each sample, reduction, build and run.", _tell_more),
    ):
        command.params.append(click.Option(flags, is_flag=True, expose_value=False, callback=callback, help=words))
    for inner in command.commands.values() if isinstance(command, click.Group) else ():
        with_volume(inner)


def _hush(_context: click.Context, _option: click.Parameter, is_given: bool) -> None:
    if is_given:
        from farm.report.notices import hush

        hush()


def _tell_more(_context: click.Context, _option: click.Parameter, is_given: bool) -> None:
    if is_given:
        from farm.report.notices import Said

        for name in ("farm", "worker"):
            logger = logging.getLogger(name)
            logger.handlers, logger.propagate = [Said()], False
            logger.setLevel(logging.INFO)


@add_completion_class
class _Bash(BashComplete):
    """It leaves no space after `FIELD=`."""

    source_template = BashComplete.source_template.replace(
        "COMPREPLY+=($value)", "COMPREPLY+=($value); [[ $value != *= ]] || compopt -o nospace"
    )
