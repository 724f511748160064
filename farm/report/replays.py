"""A replay of whole modules in words: for the terminal, and as Markdown."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from broker.model.judgements import BUILD, CONCLUSIONS, MAIN, Conclusion
from broker.model.observations import Compiler
from broker.text import clipped, compiler_words, first_few, one_line, plural
from farm.report.columns import aligned_lines
from farm.report.markdown import block, escaped, table
from farm.store.replay_summary import CauseGroup, Occurrence, ReplaySummary, Tally
from farm.store.replays import REPORT_FILE

_LABELS: dict[Conclusion, str] = {
    "regression": "regression",
    "difference": "difference",
    "unknown": "could not tell",
    "fails": "fails",
    "varies": "flaky",
    "mended": "mended",
    "skipped": "skipped",
    "passes": "passes",
}
_IN_FULL = ("regression", "difference")
_MOST_IN_FULL, _MOST_IN_BRIEF, _MOST_OCCURRENCES, _LONGEST_WORDS = 20, 5, 3, 300


def label_of(conclusion: Conclusion, *, has_baseline: bool) -> str:
    is_of_both = has_baseline and conclusion in ("fails", "passes")
    return _LABELS[conclusion] + " on both" * is_of_both


def compiler_lines(compiler: Compiler, baseline: Compiler | None, configurations: Sequence[str]) -> Iterator[str]:
    yield f"toolchain: {compiler_words(compiler.toolchain, compiler.version)} on {', '.join(configurations)}"
    if baseline:
        yield f"baseline: {compiler_words(baseline.toolchain, baseline.version)}"
        if baseline.sha256 == compiler.sha256:
            yield "note: those are the same compiler; choose the newer one with --set execution.toolchain"


def verdict_line(summary: ReplaySummary) -> str:
    affected = sum(module.verdict == summary.verdict for module in summary.modules)
    share = f" in {affected} of {len(summary.modules)} modules" if len(summary.modules) > 1 else ""
    causes = plural(sum(each.conclusion == summary.verdict for each in summary.causes), "cause")
    has_compared = any(row.get("passes") or row.get("mended") for row in summary.counts.values())
    return {
        "regression": f"regression{share}, from {causes}",
        "difference": f"difference{share}, from {causes}",
        "inconclusive": f"could not tell{share}" + "; what was compared shows no regression" * has_compared,
        "incomplete": f"incomplete{share}",
        "pass": f"no regression in {plural(affected, 'module')}",
        "consistent": "consistent",
    }[summary.verdict]


def terminal_lines(summary: ReplaySummary) -> Iterator[str]:
    for conclusion, alike in groupby(summary.causes, key=lambda each: each.conclusion):
        groups, most = list(alike), _MOST_IN_FULL if conclusion in _IN_FULL else _MOST_IN_BRIEF
        for group in groups[:most]:
            yield from (one_line(line) for line in _group_lines(summary, group))
        if len(groups) > most:
            yield f"{_label(summary, conclusion)}: {plural(len(groups) - most, 'more cause')}, which the report lists"
        yield ""
    skipped = [line for module in summary.modules for line in module.skipped]
    if skipped:
        yield f"left out: {one_line(first_few(skipped, '; '))}\n"
    yield from aligned_lines([(kind, _counted(summary, row)) for kind, row in summary.counts.items()])
    yield from _note_on_baseline(summary)
    yield f"Report: {one_line(str(Path(summary.folder, REPORT_FILE)))}"
    yield f"verdict: {verdict_line(summary)}"


def _note_on_baseline(summary: ReplaySummary) -> Iterator[str]:
    """Warn if most of the code is too new for the baseline, since the verdict then rests on little."""
    builds = summary.counts.get("builds", {})
    unbuilt, total = builds.get("mended", 0) + builds.get("fails", 0), sum(builds.values())
    if summary.baseline and 2 * unbuilt > total:
        yield f"note: the baseline fails to build {unbuilt} of {plural(total, 'package')}, so little could regress"


def _group_lines(summary: ReplaySummary, group: CauseGroup) -> Iterator[str]:
    title = _title(group)
    yield f"{_label(summary, group.conclusion)} in {first_few(group.modules)}: {_heading(group)}"
    placed = [each for each in group.occurrences if each.subjects]
    shown = placed[: _MOST_OCCURRENCES if group.conclusion in _IN_FULL else 1]
    for each in shown:
        yield f"  {each.package or each.module}: {_subjects(each.subjects)}{_where(summary, each, ', on ')}"
        now = "" if group.conclusion == "mended" else each.now
        for when, words in (("before", each.before), ("now", now)) if each.before != each.now else ():
            if words and words != title:
                yield f"    {when}: {clipped(words, _LONGEST_WORDS)}"
    if len(placed) > len(shown):
        yield f"  and {plural(len(placed) - len(shown), 'more place')}"
    if group.command:
        yield f"  shrink it: {group.command}"


def markdown_report(summary: ReplaySummary) -> str:
    return "\n\n".join(_markdown_parts(summary)) + "\n"


def _markdown_parts(summary: ReplaySummary) -> Iterator[str]:
    yield f"# {'Upgrade check' if summary.baseline else 'Replay'}: {escaped(verdict_line(summary))}"
    compilers = compiler_lines(summary.compiler, summary.baseline, summary.configurations)
    yield "\n".join(f"- {escaped(line)}" for line in (*compilers, *_note_on_baseline(summary)))
    kinds = list(summary.counts)
    yield table(
        ("Module", "Verdict", *map(str.capitalize, kinds)),
        [(each.path, each.verdict, *_cells(summary, each.counts, kinds)) for each in summary.modules],
    )
    for conclusion, groups in groupby(summary.causes, key=lambda each: each.conclusion):
        yield f"## {_label(summary, conclusion).capitalize()}"
        for group in groups:
            yield f"### {escaped(_heading(group))}"
            yield f"In {plural(len(group.modules), 'module')}: {escaped(', '.join(group.modules))}."
            if rows := [_row(summary, each) for each in group.occurrences if each.subjects]:
                yield table(
                    ("Package", "What", "Where", *(("Before", "Now") if summary.baseline else ("Result",))), rows
                )
            if group.command:
                yield f"To shrink it:\n\n{block(group.command, 'sh')}"
    if skipped := [line for module in summary.modules for line in module.skipped]:
        yield "## Left out"
        yield "\n".join(f"- {escaped(line)}" for line in skipped)


def _row(summary: ReplaySummary, each: Occurrence) -> tuple[object, ...]:
    what = _subjects(each.subjects) if BUILD in each.subjects else "; ".join(each.subjects)
    return (
        each.package or each.module,
        what,
        _where(summary, each),
        *([each.before] if summary.baseline else []),
        each.now,
    )


def _cells(summary: ReplaySummary, counts: Tally, kinds: Sequence[str]) -> list[str]:
    return [_counted(summary, counts.get(kind, {})) for kind in kinds]


def _counted(summary: ReplaySummary, row: dict[Conclusion, int]) -> str:
    return ", ".join(f"{_label(summary, each)}: {row[each]}" for each in CONCLUSIONS if each in row)


def _label(summary: ReplaySummary, conclusion: Conclusion) -> str:
    return label_of(conclusion, has_baseline=summary.baseline is not None)


def _heading(group: CauseGroup) -> str:
    return "on the baseline it " * (group.conclusion == "mended") + clipped(_title(group), _LONGEST_WORDS)


def _title(group: CauseGroup) -> str:
    """Return the very words of a cause if it always had the same, and otherwise what they have in common."""
    if group.conclusion in ("unknown", "varies"):
        return group.cause
    said = {each.before if group.conclusion == "mended" else each.now for each in group.occurrences}
    return said.pop() if len(said) == 1 else group.cause


def _subjects(subjects: Sequence[str]) -> str:
    tests = [each for each in subjects if each not in (BUILD, MAIN)]
    others = [{BUILD: "its build", MAIN: "`main`"}[each] for each in subjects if each in (BUILD, MAIN)]
    if BUILD in subjects:
        return " and ".join([*others, *([plural(len(tests), "test")] if tests else [])])
    return first_few([*others, *(f"test {name}" for name in tests)], "; ")


def _where(summary: ReplaySummary, each: Occurrence, lead: str = "") -> str:
    if not each.configurations:
        return ""
    is_everywhere = len(summary.configurations) > 1 and set(each.configurations) == set(summary.configurations)
    return lead + ("every configuration" if is_everywhere else ", ".join(each.configurations))
