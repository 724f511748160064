"""JUnit XML: a test for each finding of a campaign, for each named case, or for each subject of a replay."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from broker import folder
from broker.model.judgements import Conclusion, Judgement
from broker.model.layout import sample_path
from broker.model.records import Sample
from broker.model.row_text import row_lines
from broker.text import one_line, printable
from farm.report.markdown import bug_report, totals
from farm.report.page.cards import Card
from farm.report.ranking import triage_words
from farm.report.replays import label_of
from farm.report.terminal import replay_summary
from farm.store.opening import open_task
from farm.store.replay_summary import RecordOf, gravest_by_subject, judged_packages
from farm.store.replays import ReplayRun
from farm.store.summary import BLAME, Summary
from worker.planning.recording import ReplayResult

_WITH_A_BASELINE: dict[Conclusion, str | None] = {
    "regression": "failure",
    "unknown": "error",
    "mended": None,
    "passes": None,
}
_WITHOUT: dict[Conclusion, str | None] = {
    "difference": "failure",
    "fails": "failure",
    "unknown": "error",
    "varies": "error",
    "passes": None,
}
"""Any other conclusion is a skipped test, so a test that fails on both compilers fails no pipeline."""
_OF_A_VERDICT = {"consistent": None, "passes": None, "difference": "failure", "fails": "failure"}


def junit_xml(root: Path, summary: Summary, cards: Sequence[Card]) -> str:
    task = open_task(root)
    tests = list(
        _tests_of_cases(root, summary)
        if task.campaign.has_named_cases and not summary.gate
        else _tests_of_findings(summary, cards)
    )
    attributes = {"name": one_line(summary.name), "time": str(summary.elapsed_ms / 1000)}
    return _document(tests, attributes, {"timestamp": task.started[:19]})


def check_junit_path(path: Path) -> None:
    """Raise FarmError now, and not after the work, if no file can be written there."""
    with folder.saving(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path.parent).close()


def write_junit(path: Path, tests: Iterable[Element]) -> None:
    folder.save(path, _document(list(tests), {"name": "farm replay"}, {}), replace=True)


def cases_of_modules(run: ReplayRun, record_of: RecordOf) -> Iterator[Element]:
    for number, module in enumerate(run.modules):
        for package, judgements in judged_packages(run, number, record_of):
            group = f"{module.path}: {package.name}" if package else module.path
            yield from _cases(group, judgements, has_baseline=run.baseline is not None)
            yield from (_test(group, "the module", "error", each.now, "") for each in judgements if not each.subjects)


def cases_of_replay(path: str, done: ReplayResult) -> Iterator[Element]:
    yield from _cases(path, done.recording.judgements(), has_baseline=False)
    yield case_of_verdict(path, "verdict", done.comparison.verdict, done)


def case_of_verdict(group: str, name: str, verdict: str, done: ReplayResult) -> Element:
    return _test(group, name, _OF_A_VERDICT.get(verdict, "error"), verdict, "\n".join(replay_summary(done)))


def _cases(group: str, judgements: Iterable[Judgement], *, has_baseline: bool) -> Iterator[Element]:
    outcomes = _WITH_A_BASELINE if has_baseline else _WITHOUT
    for subject, said in gravest_by_subject(judgements).items():
        message = f"{label_of(said[0].conclusion, has_baseline=has_baseline)}: {said[0].now}"
        details = "\n".join(
            f"{', '.join(each.configurations)}: {each.now}" + f" (on the baseline: {each.before})" * bool(each.before)
            for each in said
        )
        yield _test(group, subject, outcomes.get(said[0].conclusion, "skipped"), message, details)


def _document(tests: Sequence[Element], attributes: dict[str, str], of_suite: dict[str, str]) -> str:
    counts = {"tests": str(len(tests))} | {
        name: str(sum(test.find(tag) is not None for test in tests))
        for name, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped"))
    }
    suites = Element("testsuites", attributes | counts)
    SubElement(suites, "testsuite", attributes | counts | of_suite).extend(tests)
    indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(suites, encoding="unicode")}\n'


def _tests_of_findings(summary: Summary, cards: Sequence[Card]) -> Iterator[Element]:
    figures = "\n".join(f"{name}: {value}" for name, value in totals(summary))
    gate = summary.gate
    doubt = summary.gate_verdict if gate and gate.verdict == "inconclusive" else None
    trouble = "\n".join(summary.errors) or doubt or summary.unanswered or ""
    accepted = {finding.title for finding in summary.findings if gate and finding.id in gate.accepted}
    yield _test(summary.name, "the samples ran", "error" if trouble else None, trouble, figures)
    for card in cards:
        is_excused = card.baseline != "passes" if card.baseline else card.state == "ignored"
        outcome = "skipped" if is_excused or card.title in accepted or not card.is_bug else "failure"
        message = f"{card.state} {card.kind}" + f": {card.remark}" * bool(card.remark)
        message += f" ({BLAME[card.baseline]})" if card.baseline else ""
        yield _test(
            summary.name,
            f"{card.id} {card.title}",
            outcome,
            message,
            "\n\n".join((f"Severity: {triage_words(card.triage)}.", *bug_report(card.description, card.path))),
        )
    for notice in summary.notices:
        outcome = "failure" if gate and notice.regression in gate.regressions else "skipped"
        yield _test(summary.name, f"notice: {notice.subject}", outcome, notice.words, notice.evidence)


def _tests_of_cases(root: Path, summary: Summary) -> Iterator[Element]:
    for index in range(summary.sample_count):
        sample = folder.load(root / sample_path(index), Sample)
        outcome = {"consistent": None, "difference": "failure"}.get(sample.outcome, "error")
        troubles = map(one_line, filter(None, (sample.doubt, sample.build_failure)))
        details = "\n".join((*troubles, *(row_lines(sample.row) if sample.row else ())))
        yield _test(summary.name, sample.name or f"case {index + 1}", outcome, sample.error or sample.outcome, details)


def _test(group: str, name: str, outcome: str | None, message: str, details: str) -> Element:
    test = Element("testcase", name=one_line(name), classname=one_line(group))
    result = SubElement(test, outcome, message=one_line(message)) if outcome else SubElement(test, "system-out")
    result.text = printable(details)
    return test
