"""From a typed program to what is run: its source, its equivalents and its right output."""

from broker.messages import Source, Subject
from broker.records import Protocol
from worker.moonbit.evaluate import evaluate
from worker.moonbit.render import render
from worker.moonbit.syntax import Program
from worker.moonbit.variants import equivalents


def members(program: Program, with_equivalents: bool) -> dict[str | None, Program]:
    return dict([("original", program), *equivalents(program).items()]) if with_equivalents else {None: program}


def subject_of(program: Program, protocol: Protocol, with_equivalents: bool) -> Subject:
    programs = members(program, with_equivalents)
    return Subject(
        sources=tuple(Source(text=render(member), member=name) for name, member in programs.items()),
        expected=evaluate(program),
        protocol=protocol,
        known_valid=True,
    )
