"""`farm bisect`, and `farm bisect-run` for `git bisect run`."""

from pathlib import Path

import click

from broker.errors import FarmError
from broker.text import one_line, printable
from farm.cli import options
from farm.cli.refreshing import refreshes_pages

CANNOT_TELL = 125
_subject = click.argument("subject", metavar="ID|PATH")
_EVERY_CONFIGURATION = "execution.configurations=all"


def _toolchains(context: click.Context, option: click.Parameter, listed: str) -> list[str]:
    names = [name.strip() for name in listed.split(",")]
    if len(set(names)) < max(len(names), 2):
        raise click.BadParameter("name two or more, each once, with commas between them")
    return names


@click.command(
    epilog="""\b
Examples:
  farm bisect 3f9a1c07be --toolchains moon@0.9.2,moon@0.10.4,moon@nightly
  farm bisect bug.mbt --expect bug.out --toolchains npm@0.1.202602253,npm@0.1.202602255
  farm bisect 7be03f9a1c --toolchains 16,19    (an AOT/JIT finding)

\b
Exit status: 0 if the bug showed on one of them, 3 if on none, 1 an error."""
)
@_subject
@click.option(
    "--toolchains", "names", metavar="A,B,C", required=True, callback=_toolchains, help="Their names, oldest first."
)
@options.expect
@options.should_pass
@options.overrides
@options.broker
@options.moon
@options.findings_database
@options.as_json
@refreshes_pages
def bisect(
    subject: str,
    names: list[str],
    expect: Path | None,
    should_pass: bool,
    overrides: tuple[str, ...],
    broker: str | None,
    moon: Path | None,
    db: Path,
    as_json: bool,
) -> int:
    """Find the toolchains that brought and fixed a bug. Both are recorded."""
    from broker.model.records import to_json
    from farm.report.columns import aligned_lines
    from farm.report.console import say
    from farm.report.findings import reproducer_line
    from farm.store.findings.database import check_usable
    from farm.store.findings.lookup import track_in
    from farm.workflows.bisect import Bisector
    from farm.workflows.recheck import check_overrides, require_trust
    from farm.workflows.replay import open_path, open_place

    check_overrides(overrides)
    check_usable(db)
    path = _path_of(subject, expect, should_pass)
    with open_place(options.location(broker, None, moon)) as place:
        flags = [_EVERY_CONFIGURATION, *overrides] if path else overrides
        bisector = Bisector(db, place, names, flags, lambda name: say(f"trying {name}"))
        if path:
            saved = open_path(path, expect, should_pass)
            found = bisector.of_program(path, saved, saved.vouched_for() if expect else None)
        else:
            (tracked,) = track_in(db, [subject])
            require_trust(reproducer := tracked.reproducer_named(subject))
            say(reproducer_line(reproducer))
            found = bisector.of_reproducer(reproducer)
    has_failed = any(step.outcome == "fails" for step in found.toolchains)
    if as_json:
        click.echo(to_json(found), nl=False)
    else:
        rows = [(step.toolchain, step.outcome, ", ".join(step.failing) or step.detail) for step in found.toolchains]
        click.echo("\n".join(aligned_lines(rows)))
        if has_failed:
            unknown = "not known, since no older toolchain in the list passes"
            click.echo(f"introduced in: {one_line(found.introduced_in or unknown)}")
            click.echo(f"fixed in: {one_line(found.fixed_in or 'none of these')}")
    if found.id:
        say(f"recorded as {found.id} in {db}")
    if not has_failed:
        say("the bug showed on none of them; for a wrong output on every backend, or a rejection, give --expect")
    return 0 if has_failed else 3


@click.command(
    "bisect-run",
    epilog="""\b
Example, in the compiler's repository:
  git bisect run sh -c 'make || exit 125; farm bisect-run bug.mbt --toolchain ./bin/moonc'

\b
Exit status: 0 good, 1 bad, and 125 if it cannot tell, as after a rejection or any error. Nothing is recorded.""",
)
@_subject
@click.option("--toolchain", metavar="NAME", default="auto", show_default=True, help="A name, or a path.")
@click.option("--fixed", is_flag=True, help="Look for the fix: exit 0 while the bug is there, and 1 once it is gone.")
@options.expect
@options.should_pass
@options.overrides
@options.moon
@options.findings_database
def bisect_run(
    subject: str,
    toolchain: str,
    fixed: bool,
    expect: Path | None,
    should_pass: bool,
    overrides: tuple[str, ...],
    moon: Path | None,
    db: Path,
) -> int:
    """Try a bug on one toolchain, for `git bisect run`."""
    from farm.report.console import say
    from farm.report.findings import reproducer_line
    from farm.report.terminal import replay_summary
    from farm.workflows.recheck import judge_rerun, open_reproducer
    from farm.workflows.replay import open_path, open_place

    with open_place(options.location(None, None, moon)) as place:
        if path := _path_of(subject, expect, should_pass):
            saved = open_path(path, expect, should_pass)
            done = saved.rerun([_EVERY_CONFIGURATION, saved.on_toolchain(toolchain, place), *overrides], place)
            is_right = done.comparison.verdict == "consistent"
            outcome = "fails" if done.finding else "passes" if is_right else "could not check"
        else:
            reproducer, recorded = open_reproducer(db, subject)
            say(reproducer_line(reproducer))
            saved = recorded.saved(None)
            done = saved.rerun([saved.on_toolchain(toolchain, place), *overrides], place)
            outcome, _ = judge_rerun(reproducer, recorded, done)
    click.echo(printable("\n".join((*replay_summary(done), f"{done.compiler.toolchain}: {outcome}"))))
    if outcome == "could not check":
        return CANNOT_TELL
    return 0 if outcome == ("fails" if fixed else "passes") else 1


def _path_of(subject: str, expect: Path | None, should_pass: bool) -> Path | None:
    """Return the program that the argument names, or None if it is a finding's id."""
    from broker.model.records import DEFAULT_KIND
    from worker.targets import planner_of, planner_of_record

    record = next((each for name in ("case.json", "attempt.json") if (each := Path(subject, name)).is_file()), None)
    if record and (planner := planner_of_record(record)) is not planner_of(DEFAULT_KIND):
        raise FarmError(f"{subject} is {planner.label} case", "give its finding's id, which `farm findings list` shows")
    if Path(subject).exists():
        return Path(subject)
    if expect or should_pass or not subject.replace("-", "").isalnum():
        raise FarmError(f"there is no {subject}", "name a program that exists, or a finding's id by itself")
    return None
