"""`report.html`: one file that needs no network, for a campaign or across all of them."""

import base64
import hashlib
from collections import Counter
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import jinja2
from markupsafe import Markup

from farm.evidence import folder
from farm.evidence.summary import Summary
from farm.findings.database import reading
from farm.findings.register import Register
from farm.report.markdown import totals
from farm.report.page import cards, charts
from farm.report.page.highlight import highlighted
from farm.text import clipped, clock, plural, printable

# What all the findings' programs and outputs may take together. `report.md` and the cases have the rest.
_TEXT_BUDGET = 500_000
_MOST_TEXT = 20_000


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    figures: list[tuple[str, str]]
    changes: list[cards.Headline]
    cards: list[cards.Card]
    charts: list[charts.Chart]
    totals: list[tuple[str, str]]
    errors: tuple[str, ...] = ()
    has_history: bool = True


def write_campaign_page(root: Path, summary: Summary, database_path: Path) -> Page:
    register = None
    if database_path.exists():
        with reading(database_path) as database:
            register = Register(database)
    campaign = (
        next((row for row in register.campaigns.values() if row.task == summary.task), None) if register else None
    )
    shown = cards.of_campaign(root, summary, register, campaign)
    distinct = sum(card.state != "injected" for card in shown)
    compiler = f"{summary.compiler.toolchain} ({summary.compiler.version})" if summary.compiler else None
    page = Page(
        title=summary.name,
        subtitle=" · ".join(filter(None, (summary.task, compiler))),
        figures=[
            ("finding" if distinct == 1 else "findings", f"{distinct:,}"),
            ("samples", f"{summary.attempted:,}"),
            ("consistent", f"{summary.consistent / summary.sample_count:.1%}"),
            ("elapsed", clock(summary.elapsed_ms / 1000)),
            ("CPU time", clock(summary.busy_ms / 1000)),
        ],
        changes=cards.changes_in(register, campaign) if register and campaign else [],
        cards=shown,
        charts=charts.of_campaign(summary),
        totals=list(totals(summary)),
        errors=summary.errors or tuple(filter(None, [summary.unanswered])),
        has_history=campaign is not None,
    )
    folder.save(root / "report.html", render(page), replace=True)
    return page


def write_overview(database_path: Path, directory: Path) -> Path:
    with reading(database_path) as database:
        register = Register(database)
        shown = cards.of_register(database, register, database_path)
    states, campaigns = Counter(card.state for card in shown), list(register.campaigns.values())
    page = Page(
        title="All findings",
        subtitle=plural(len(campaigns), "campaign") + (f" since {campaigns[0].started[:10]}" if campaigns else ""),
        figures=[
            ("open", f"{len(shown) - states['fixed'] - states['ignored']:,}"),
            ("fixed", f"{states['fixed']:,}"),
            ("ignored", f"{states['ignored']:,}"),
            ("samples", f"{sum(campaign.samples for campaign in campaigns):,}"),
            ("CPU time", clock(sum(campaign.busy_ms for campaign in campaigns) / 1000)),
        ],
        changes=cards.changes_in(register, campaigns[-1], to_now=True) if campaigns else [],
        cards=shown,
        charts=charts.of_register(register),
        totals=[(row.task, f"{row.name}: {plural(row.samples, 'sample')}") for row in reversed(campaigns[-30:])],
    )
    folder.save(directory / "report.html", render(page), replace=True)
    return directory / "report.html"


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
    script, style = (files(__name__).joinpath(name).read_text("utf-8") for name in ("page.js", "page.css"))
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template("page.html").render(
        page=page, script=Markup(script), style=Markup(style), script_hash=Markup(script_hash), plural=plural
    )
