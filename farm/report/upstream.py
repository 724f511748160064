"""What `farm findings upstream` has found. A tracker's titles and a program's messages stay one line of text."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from broker.text import clipped, one_line, plural

Standing = Literal["fails", "fails again", "no longer fails", "stays closed", "could not tell"]
_LONGEST_TITLE = 120


class SuggestedLink(Struct, frozen=True, kw_only=True):
    finding: str
    finding_title: str
    reproducer: str
    reproducer_title: str
    """Those two are of the program that the issue is like, which may not be the one that the finding shows."""
    issue: str
    issue_title: str
    url: str | None
    evidence: str
    status: Literal["suggested", "accepted", "linked already", "linked elsewhere"]
    linked_to: str | None
    """The link that the finding has now."""
    command: str | None
    """It accepts the link."""


class IssueStanding(Struct, frozen=True, kw_only=True):
    issue: str
    number: int | None
    title: str
    url: str | None
    state: str | None
    standing: Standing
    reason: str
    findings: tuple[str, ...]
    program: str | None
    skipped: tuple[str, ...]


class UpstreamReport(Struct, frozen=True, kw_only=True):
    compiler: str
    other_compilers: tuple[str, ...]
    links: tuple[SuggestedLink, ...]
    issues: tuple[IssueStanding, ...]
    notes: tuple[str, ...]


def upstream_lines(report: UpstreamReport) -> Iterator[str]:
    return map(one_line, _lines(report))


def _lines(report: UpstreamReport) -> Iterator[str]:
    def having(standing: Standing) -> list[IssueStanding]:
        return [each for each in report.issues if each.standing == standing]

    failing = [*having("fails"), *having("fails again")]
    # What needs a person comes last, where a terminal still shows it.
    yield from _doubts(having("could not tell"))
    yield from _section("Closed issues that work", having("stays closed"))
    yield from _section("Failing issues that match no finding", [each for each in having("fails") if not each.findings])
    yield from _section("Failing issues that match a finding", [each for each in having("fails") if each.findings])
    yield from _section("Open issues that no longer fail", having("no longer fails"))
    yield from _section(
        "Closed issues that fail again, unless the fix is newer than this compiler", having("fails again")
    )
    if report.links:
        yield f"Links ({len(report.links)})"
        for link in report.links:
            yield from _link_lines(link)
        yield ""
    yield from (f"note: {note}" for note in report.notes)
    yield f"Tried {plural(len(report.issues), 'issue')} on {report.compiler}."
    if report.other_compilers:
        yield f"Programs that did not fail there were also tried on {' or '.join(report.other_compilers)}."
    working = len(having("no longer fails")) + len(having("stays closed"))
    yield f"Failing: {len(failing)}. Working: {working}. Could not tell: {len(having('could not tell'))}."
    suggested = sum(link.status == "suggested" and link.command is not None for link in report.links)
    if suggested:
        yield f"Nothing was changed. To accept {plural(suggested, 'link')}, run the commands above, or add --accept."
    elif not report.links:
        yield "No issue matches a finding."


def _heading(name: str, title: str) -> str:
    return f"{name}  {clipped(title, _LONGEST_TITLE)}".rstrip()


def _section(heading: str, issues: Sequence[IssueStanding]) -> Iterator[str]:
    if issues:
        yield f"{heading} ({len(issues)})"
        for each in issues:
            yield f"  {_heading(each.issue, each.title)}"
            yield f"    {each.reason}"
            if each.findings:
                yield f"    Findings: {', '.join(each.findings)}"
            yield from (f"    Skipped: {sentence}." for sentence in each.skipped)
        yield ""


def _doubts(issues: Sequence[IssueStanding]) -> Iterator[str]:
    """List the issues that have one reason together, since most of a tracker has no program."""
    by_reason: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for each in issues:
        by_reason.setdefault((each.reason, each.skipped), []).append(each.issue)
    if issues:
        yield f"Could not tell ({len(issues)})"
        for (reason, skipped), names in by_reason.items():
            yield f"  {', '.join(names)}"
            yield f"    {reason}"
            yield from (f"    Skipped: {sentence}." for sentence in skipped)
        yield ""


def _link_lines(link: SuggestedLink) -> Iterator[str]:
    yield f"  {_heading(link.finding, link.reproducer_title)}"
    if link.reproducer_title != link.finding_title:
        yield f"    (its reproducer {link.reproducer}; lists show: {clipped(link.finding_title, _LONGEST_TITLE)})"
    yield f"    is like {_heading(link.issue, link.issue_title)}"
    yield f"    {link.evidence}"
    if link.status == "linked elsewhere":
        yield f"    The finding is linked to {link.linked_to}. This command would replace that link:"
    if link.status in ("accepted", "linked already"):
        yield f"    It is {'now linked' if link.status == 'accepted' else link.status}."
    else:
        yield f"    {link.command or 'The issue has no URL to link to.'}"
