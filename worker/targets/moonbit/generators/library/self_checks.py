"""Rule out the farm's own mistakes before a model accuses the library. To run a program again cannot show those."""

from collections.abc import Iterator
from dataclasses import replace

from broker.model.programs import Program
from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction
from worker.targets.moonbit.generators.library.arguments import NO_ANSWER
from worker.targets.moonbit.generators.library.budget import BudgetedCompiler
from worker.targets.moonbit.generators.library.cases import LibraryCase, program_of
from worker.targets.moonbit.generators.library.examples import examples_of
from worker.targets.moonbit.generators.library.exclusions import needs_a_model
from worker.targets.moonbit.generators.library.gaps import Gap
from worker.targets.moonbit.generators.library.literals import term_for
from worker.targets.moonbit.generators.library.printing import ValuePrinter
from worker.targets.moonbit.generators.library.screening import Screened
from worker.targets.moonbit.generators.library.terms import CallState, LiteralTerm, TermWriter, calls_in
from worker.targets.moonbit.ir.types import BIGINT, UNIT, Type, of, parts
from worker.targets.moonbit.semantics.models.regex_matching import MATCH
from worker.targets.moonbit.semantics.models.shapes import Value, element, family
from worker.targets.moonbit.semantics.models.showing import show


def drop_contradicted_models(screened: Screened) -> None:
    """Leave a faulty call to the backends alone, if the library's own examples contradict a model that it needs."""
    for case in [each for each in screened.outputs if each.expected is not None and screened.wrong_on(each)]:
        if names := contradicted_models(case):
            screened.gaps += [(name, Gap.CONTRADICTED) for name in names]
            outputs = screened.outputs.pop(case)
            if not any(needs_a_model(each.function) for each in calls_in(case.call)):
                screened.outputs[replace(case, is_modelled=False)] = outputs


def contradicted_models(case: LibraryCase) -> list[str]:
    functions = [*(each.function for each in calls_in(case.call)), *_readers(case)]
    return sorted(filter(examples_of(case.catalogue.library).contradict, {each.names[0] for each in functions}))


def prints_its_answer(case: LibraryCase, compiler: BudgetedCompiler, configuration: str) -> bool:
    """Return whether the model's answer, written out and printed as the call's is, gives the lines that it should."""
    try:
        control = _control(case)
    except NO_ANSWER:
        return False
    return not control.expected or compiler.run(control, configuration).stdout == control.expected


def misreads_a_literal(case: LibraryCase, compiler: BudgetedCompiler, configuration: str) -> bool:
    """Return whether a number that the call is given is wrong there already. The library parses a long one."""
    terms = (arg for call in calls_in(case.call) for arg in call.args)
    numbers = [each for each in terms if isinstance(each, LiteralTerm) and each.type == BIGINT]
    if not (numbers and compiler.has_room_for(3)):
        return False
    right = "".join(f"{show(each.make(CallState()), BIGINT)}\n" for each in numbers)
    result = compiler.run(program_of([f"println({each.text})" for each in numbers], right), configuration)
    return result.status == "valid" and result.stdout != right


def _control(case: LibraryCase) -> Program:
    writer, printed = TermWriter(), []
    lines: list[str] = []
    # A match cannot be written out, and is printed as plain text.
    for answer in (each for each in case.answers if each[1] != UNIT and MATCH not in parts(each[1])):
        value, type_, printer = _independent(case, *answer)
        printed.append(printer.code(writer.named(writer.value(term_for(value, type_, case.catalogue))), type_))
        lines += printer.lines(value, type_)
    return program_of(case.guarded([*writer.lines, *printed]), "".join(f"{line}\n" for line in lines))


def _independent(case: LibraryCase, value: Value, type_: Type) -> tuple[Value, Type, ValuePrinter]:
    """Return the value, the type and the printer with which to check an answer's printing.

    A collection cannot vouch for the function that builds or reads it, so there a plain array stands in.
    """
    builder = case.catalogue.builder_of(type_) if family(type_) else None
    needed = {each.names[0] for each in (*_readers(case), builder) if each}
    if not family(type_) or (builder and case.call.function.names[0] not in needed):
        return value, type_, case.printer
    must_sort = case.printer.must_sort or family(type_) != "sequence"
    return value, of("Array", element(type_)), replace(case.printer, must_sort=must_sort)


def _readers(case: LibraryCase) -> Iterator[LibraryFunction]:
    """Yield the library's functions through which its collections are printed."""
    for type_ in (part for at in case.shown for part in parts(case.type_of(at)) if family(part)):
        yield from case.printer.readers(type_)
