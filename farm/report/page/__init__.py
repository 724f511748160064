"""`report.html`: one file that needs no network, for a campaign or across all of them."""

import base64
import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from pathlib import Path

import jinja2
from markupsafe import Markup

from broker import folder
from broker.errors import FarmError
from broker.model.records import Notice
from broker.model.triage import SEVERITIES
from broker.text import clipped, clock, compiler_words, plural, printable
from farm.report.markdown import UNVALIDATED_WARNING, totals
from farm.report.page import cards, charts, stamps
from farm.report.page.cards import Card
from farm.report.page.changes import Headline, changes_in
from farm.report.page.differences import marked
from farm.report.page.facets import FILTERS
from farm.report.page.highlight import highlighted
from farm.store.findings.database import Database, reading
from farm.store.findings.rows import CampaignRow
from farm.store.findings.snapshot import FindingsSnapshot
from farm.store.summary import Summary

# What all the findings' programs and outputs may take together. `report.md` and the cases have the rest.
_TEXT_BUDGET = 500_000
_MOST_TEXT = 20_000
_MOST_UNTRACKED = 50
_MOST_SEEDS = 500
OVERVIEW_TITLE = "<title>All findings · moonfarm</title>"
OVERVIEW_NAMES = ("report.html", "moonfarm-report.html")


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    figures: list[tuple[str, str]]
    changes: list[Headline]
    cards: list[Card]
    charts: list[charts.Chart]
    totals: list[tuple[str, str]]
    errors: tuple[str, ...] = ()
    has_history: bool = True
    verdict: str | None = None
    notices: tuple[Notice, ...] = ()
    functions: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """A module's public functions, by what became of them."""
    totals_title: str = "Totals"
    links: dict[str, str] = field(default_factory=dict)
    """The pages that rows of the totals link to, by the row's label."""
    stamp: stamps.Stamp | None = None
    omissions: tuple[str, ...] = ()
    """A sentence for each thing that the list of findings leaves out."""

    @property
    def choices(self) -> dict[str, dict[str, int]]:
        """Return each filter's values, and how many findings have each. Some are only in the list of changes."""
        by_id = {each.id: each.facets for each in self.changes} | {each.id: each.facets for each in self.cards}
        counts = {name: Counter(value for facets in by_id.values() for value in facets[name]) for name in FILTERS}
        return {
            name: {value: own[value] for value in (SEVERITIES if name == "severity" else sorted(own)) if own[value]}
            for name, own in counts.items()
        }

    @property
    def tiles(self) -> dict[str, tuple[int, int]]:
        """Return how many findings of each severity are not closed, and how many are. A tile leads to both."""
        counts = Counter((card.triage.severity, card.is_closed) for card in self.cards)
        return {name: (counts[name, False], counts[name, True]) for name in SEVERITIES if counts[name, False]}

    @property
    def to_start_with(self) -> list[Card]:
        """Return the bugs that wait for someone, by rank. In a gate, the regressions come first."""
        return sorted((card for card in self.cards if card.is_unclaimed), key=lambda card: card.baseline != "passes")


def write_campaign_page(root: Path, summary: Summary, database_path: Path) -> Page:
    with reading(database_path) if database_path.exists() else nullcontext() as database:
        rows = database.select(CampaignRow, task=summary.task) if database else []
        stored_campaign = (
            cards.StoredCampaign(database, FindingsSnapshot(database), rows[0]) if database and rows else None
        )
        page = campaign_page(root, summary, stored_campaign)
    folder.save(root / "report.html", render(page), replace=True)
    return page


def campaign_page(root: Path, summary: Summary, stored_campaign: cards.StoredCampaign | None) -> Page:
    shown = cards.of_campaign(root, summary, stored_campaign)
    distinct = sum(card.is_bug for card in shown)
    compiler = compiler_words(summary.compiler.toolchain, summary.compiler.version) if summary.compiler else None
    return Page(
        title=summary.name,
        subtitle=" · ".join(filter(None, (summary.task, compiler))),
        figures=[
            ("finding" if distinct == 1 else "findings", f"{distinct:,}"),
            *_figures_of_no_bugs([card for card in shown if not card.is_bug]),
            ("samples", f"{summary.attempted:,}"),
            ("consistent", f"{summary.consistent / summary.sample_count:.1%}"),
            ("elapsed", clock(summary.elapsed_ms / 1000)),
            ("CPU time", clock(summary.busy_ms / 1000)),
        ],
        changes=changes_in(stored_campaign.snapshot, stored_campaign.campaign) if stored_campaign else [],
        cards=shown,
        charts=charts.of_campaign(summary, [card.found_ms for card in shown if card.is_bug]),
        totals=list(totals(summary)),
        errors=summary.errors or tuple(filter(None, [summary.unanswered])),
        has_history=stored_campaign is not None,
        verdict=summary.gate_verdict,
        notices=summary.notices,
        functions=summary.functions.lists if summary.functions else {},
        stamp=_stamp_of(root, stored_campaign) if stored_campaign else None,
    )


def _figures_of_no_bugs(no_bugs: list[Card]) -> list[tuple[str, str]]:
    """Count the findings that are listed but are no bugs, so that the figures add up to the list."""
    counts = Counter("injected" if card.state == "injected" else "outside a contract" for card in no_bugs)
    return [(name, f"{count:,}") for name, count in counts.items()]


def _stamp_of(root: Path, stored: cards.StoredCampaign) -> stamps.Stamp:
    key = stamps.database_key(stored.database.path, root.resolve().parent)
    return stamps.Stamp(key, stamps.CampaignContents(stored.snapshot).of(stored.campaign))


def write_overview(database_path: Path, directory: Path) -> Path:
    """Write the page across all the database's campaigns, and return its path."""
    with reading(database_path) as database:
        page = overview_page(database, FindingsSnapshot(database), directory)
    path = _place_for_overview(directory)
    folder.save(path, render(page), replace=True)
    return path


def overview_page(database: Database, snapshot: FindingsSnapshot, directory: Path) -> Page:
    campaigns = sorted(snapshot.campaigns.values(), key=lambda row: row.started)
    latest = snapshot.campaigns.get(snapshot.latest_campaign)
    summaries = {row.id: summary for row in campaigns if (summary := _summary_in(directory / row.task))}
    tracked = cards.of_database(database, snapshot, summaries)
    untracked, left_out = cards.of_untracked(directory, summaries.values(), tracked, _MOST_UNTRACKED)
    shown = cards.by_rank((*tracked, *untracked))
    states = Counter(card.state for card in shown if card.is_bug or card.is_closed)
    unsure = {"unreduced": states["unreduced"], "unconfirmed": states["unconfirmed"] + left_out}
    return Page(
        title="All findings",
        subtitle=plural(len(campaigns), "campaign") + (f" since {campaigns[0].started[:10]}" if campaigns else ""),
        figures=[
            ("open", f"{sum(card.is_open for card in shown):,}"),
            *((name, f"{count:,}") for name, count in unsure.items() if count),
            *_figures_of_no_bugs([card for card in shown if not (card.is_bug or card.is_closed)]),
            ("fixed", f"{states['fixed']:,}"),
            ("ignored", f"{states['ignored']:,}"),
            ("samples", f"{sum(campaign.samples for campaign in campaigns):,}"),
            ("CPU time", clock(sum(campaign.busy_ms for campaign in campaigns) / 1000)),
        ],
        changes=changes_in(snapshot, latest, to_now=True) if latest else [],
        cards=shown,
        charts=charts.of_database(snapshot, summaries),
        totals_title="Campaigns",
        links={
            row.task: f"{row.task}/report.html" for row in campaigns if (directory / row.task / "report.html").exists()
        },
        totals=[(row.task, f"{row.name}: {plural(row.samples, 'sample')}") for row in reversed(campaigns[-30:])],
        stamp=stamps.Stamp(stamps.database_key(database.path, directory)),
        omissions=tuple(_omissions(left_out, len(campaigns) - len(summaries))),
    )


def _omissions(findings: int, task_folders: int) -> Iterator[str]:
    if findings:
        yield f"This list leaves out {plural(findings, 'unconfirmed finding')}. See the campaigns' pages."
    if task_folders:
        yield (
            "Findings that were never reduced are kept in task folders, and so may be missing:"
            f" {plural(task_folders, 'task folder')} could not be read here."
        )


def _place_for_overview(directory: Path) -> Path:
    """Return a path that overwrites none of the user's files. The folder may have a `report.html` of their own."""
    for name in OVERVIEW_NAMES:
        path = directory / name
        if not os.path.lexists(path) or (path.is_file() and OVERVIEW_TITLE in folder.text_of(path)):
            return path
    raise FarmError(f"{path} and report.html are not the farm's own pages", "rename one, or choose another folder")


def _summary_in(root: Path) -> Summary | None:
    """Return a task folder's summary, or None if it was pruned or is damaged."""
    with suppress(FarmError):
        return folder.load(root / "summary.json", Summary)
    return None


def render(page: Page) -> str:
    room = min(_MOST_TEXT, _TEXT_BUDGET // max(len(page.cards), 1))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["program"] = lambda source, language: highlighted(printable(clipped(source, room)), language)
    environment.filters["output"] = lambda text: clipped(text, max(room // 4, 100))
    environment.filters["against"] = partial(marked, room=max(room // 4, 100))
    environment.tests["whole"] = lambda text, times=1: len(text) <= times * room and printable(text) == text
    environment.globals |= {
        "plural": plural,
        "unvalidated": UNVALIDATED_WARNING,
        "severities": SEVERITIES,
        "most_seeds": _MOST_SEEDS,
    }
    script, style = (files(__name__).joinpath(name).read_text("utf-8") for name in ("page.js", "page.css"))
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template("page.html").render(
        page=page, script=Markup(script), style=Markup(style), script_hash=Markup(script_hash)
    )
