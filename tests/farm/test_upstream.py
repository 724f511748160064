"""Reading a tracker's file and its issues, and the rules by which one is linked."""

import json
from types import SimpleNamespace

import pytest

from broker.errors import FarmError
from broker.model.programs import one_file
from broker.model.records import Signature
from farm.report.upstream import IssueStanding, SuggestedLink, UpstreamReport, upstream_lines
from farm.workflows.upstream import comparison
from farm.workflows.upstream.tracker import GH_ISSUES, Issue, read_tracker
from worker.planning.issues import IssueText, IssueTrial
from worker.targets.moonbit.campaign.issues import replaying
from worker.targets.moonbit.campaign.issues.programs import programs_in
from worker.targets.moonbit.campaign.issues.same_call import extreme_calls
from worker.targets.moonbit.campaign.issues.same_failure import is_surely_same_bug
from worker.targets.moonbit.campaign.issues.stated import stated_failure

MAIN = "fn main {\n  println(1)\n}\n"


def fenced(code, language=""):
    return f"```{language}\n{code}```\n"


def texts(body, *comments):
    return [each.spellings[0].strip() for each in programs_in(IssueText("", body, comments))[0]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_in_any_encoding_and_its_missing_fields_are_named(tmp_path, encoding):
    path = tmp_path / "é issues.json"
    path.write_text(json.dumps([{"number": 3, "body": "a\r\nb\ud800"}]), encoding=encoding)
    tracker = read_tracker([path])
    assert [(each.name, each.text.body) for each in tracker.issues] == [("#3", "a\nb?")]
    assert "`url`" in tracker.notes[0]
    assert GH_ISSUES in tracker.notes[0]


@pytest.mark.parametrize("content", ["", "[{", "3", '[{"body": 1}]', '[{"number": 1}]', "[" * 9999], ids=range(6))
def test_a_bad_file_is_refused_with_the_command_that_writes_a_good_one(tmp_path, content):
    (path := tmp_path / "issues.json").write_text(content)
    with pytest.raises(FarmError, match="gh issue list"):
        read_tracker([path])


@pytest.mark.parametrize(
    "body",
    [
        fenced(MAIN, "rust"),
        fenced('{ "is-main": true }\n') + fenced(MAIN) + fenced("$ moon run .\n1\n"),
        fenced(f"$ cat main.mbt\n{MAIN}$ moon run .\n1\n", "console"),
        fenced(f"cat > main.mbt <<'EOF'\n{MAIN}EOF\nmoon run .\n", "sh"),
        f"<details>\n{fenced(MAIN, 'mbt')}</details>",
    ],
)
def test_a_program_is_found_among_other_blocks(body):
    assert texts(body) == [MAIN.strip()]


def test_a_block_borrows_the_definitions_that_it_needs():
    (text,) = texts(fenced("fn twice(n : Int) -> Int { n * 2 }\n"), fenced("let a = 1\ntwice(a)\n", "mbt"))
    assert text == "fn twice(n : Int) -> Int { n * 2 }\n\ntest {\n  let a = 1\n  println(twice(a))\n}"


def test_inline_code_counts_only_if_it_can_run():
    assert texts('`xs.get(1)`, `moon test`, `f(1)` and `"a".repeat(-1)`') == ['test {\n  println("a".repeat(-1))\n}']


def test_only_an_extreme_argument_makes_an_extreme_call():
    program = one_file("test {\n  let n = -2147483648\n  a.skip(n)\n  @p.f(5, size=0x7fffffff)\n  a.take(9)\n}")
    calls = [(each.path, each.name.text, each.ordinary_value) for each in extreme_calls(program)]
    assert calls == [("", "skip", "-1000"), ("@p.", "f", "1000")]


def test_the_backends_that_work_are_not_what_an_issue_is_about():
    assert stated_failure(IssueText("Native: aborts", "It works with --target js")).backends == {"native"}


def test_a_general_message_with_one_shared_construct_is_no_match():
    def invalid(*constructs):
        return Signature("invalid-artifact", ("wasm-debug",), "type mismatch", constructs, constructs[:1])

    assert is_surely_same_bug(invalid("async", "loop"), invalid("async", "loop", "float"))
    assert not is_surely_same_bug(invalid("async", "loop"), invalid("async", "defer", "float"))
    assert not is_surely_same_bug(invalid("closure"), invalid("closure"))


@pytest.mark.parametrize(
    ("issue", "standing"),
    [
        (Issue(state="CLOSED", state_reason="COMPLETED"), "fails again"),
        (Issue(state="CLOSED", state_reason="NOT_PLANNED"), "fails"),
        (Issue(state="CLOSED", url="https://example.org/a/b/pull/1"), "fails"),
        (Issue(state="MERGED"), "fails again"),
    ],
)
def test_only_what_was_fixed_fails_again(issue, standing):
    assert comparison.standing(issue, IssueTrial("fails", "")) == standing


def test_a_machine_that_cannot_confine_is_refused(monkeypatch):
    monkeypatch.setattr(comparison, "can_block_sockets", lambda: False)
    with pytest.raises(FarmError, match="--allow-unconfined"):
        comparison.require_confinement()


def test_a_failing_issue_has_a_section_and_its_link_names_the_reproducer_that_matched():
    issue = IssueStanding(
        issue="#1",
        number=1,
        title="",
        url=None,
        state="open",
        standing="fails",
        reason="It traps.",
        findings=("f",),
        program=None,
        skipped=(),
    )
    link = SuggestedLink(
        finding="f",
        finding_title="main",
        reproducer="r",
        reproducer_title="matched",
        issue="#1",
        issue_title="",
        url=None,
        evidence="",
        status="suggested",
        linked_to=None,
        command=None,
    )
    text = "\n".join(
        upstream_lines(UpstreamReport(compiler="npm", other_compilers=(), links=(link,), issues=(issue,), notes=()))
    )
    assert "Failing issues that match a finding (1)" in text
    assert "f matched (its reproducer r; lists show: main)" in " ".join(text.split())


def test_a_quoted_message_brings_no_full_stop(monkeypatch):
    monkeypatch.setattr(replaying, "complaint_of", lambda _: "The value x is unbound.")
    run = replaying.ProgramRun(one_file(MAIN), (SimpleNamespace(status="rejected"),), None)
    assert run.doubt() == "does not compile: The value x is unbound"
