"""Write a failure as a black-box `test` block, and try it, since the author will not run the harness."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from broker.model.observations import Tested
from broker.model.programs import CallTest, Known, Program
from worker.targets.moonbit.generators.calls.failures import Failure
from worker.targets.moonbit.generators.calls.harness import MARK
from worker.targets.moonbit.generators.calls.operations import Role, filled_plainly
from worker.targets.moonbit.generators.calls.reading import Interface
from worker.targets.moonbit.generators.calls.sequences import Step
from worker.targets.moonbit.generators.calls.showing import shown
from worker.targets.moonbit.generators.calls.traits import STAND_IN, spelled_in
from worker.targets.moonbit.generators.calls.values import written
from worker.targets.moonbit.generators.protocol import CompilerUnderTest
from worker.targets.moonbit.generators.subjects import package_under_test
from worker.targets.moonbit.identity.ownership import short_name
from worker.targets.moonbit.ir.types import BOOL, DOUBLE, INT, INT64, STRING, UINT, UINT64, UNIT, Type
from worker.targets.moonbit.project.manifests import library_imports

_INSPECTED_AS_THEY_ARE = (BOOL, INT, UINT, INT64, UINT64, DOUBLE, STRING)
_CODE_UNITS = 'Array::makei(text.length(), i => text[i].to_int().to_string()).join(" ")'
_LONGEST_REMARK = 100
# They name no configuration, since the test has run on only a few when it is written.
_REMARKS_ON_A_TRAP = (
    "// This traps on some configurations, and not on others.",
    "// If your fix is to abort on all of them, start this test's name with `panic`.",
)


@dataclass(frozen=True)
class Block:
    failure: Failure
    test: CallTest
    interface: Interface

    def probe(self) -> str:
        """Write a test that also prints what the last step gives, code unit by code unit, so that nothing is lost."""
        lines, arguments = self._opening()
        last = self.failure.steps[-1].operation
        printing = f'println("\\u{{2}}" + {_CODE_UNITS})'
        if last.law:
            exhibit = [f"{{ let text = {last.law.exhibit}; {printing} }}"] * bool(last.law.exhibit)
            return self._whole([*lines, *self._law(arguments, exhibit)])
        text = shown("result", last.result, self.interface) or '{ ignore(result); "" }'
        return self._whole(
            [*lines, self._let("result", self.failure.steps[-1], arguments), f"let text = {text}", printing]
        )

    def final(self, probed: Mapping[str, Tested]) -> str | None:
        """Write the test from what the probe did on each configuration. Return None if the fault did not show."""
        lines, arguments = self._opening()
        last = self.failure.steps[-1]
        texts = {name: text for name, tested in probed.items() if (text := _printed(tested)) is not None}
        trapping = [name for name, tested in probed.items() if tested.outcome == "trapped"]
        failing = [name for name, tested in probed.items() if tested.outcome == "failed"]
        passing = [name for name, tested in probed.items() if tested.outcome == "passed"]
        if last.operation.law:
            if not (failing if self.test.is_law else passing and (failing or trapping)):
                return None
            remarks = [f"// On {name}, `encoded` is {_quoted(texts[name])}." for name in failing[:1] if name in texts]
            return self._whole([*lines, *self._law(arguments, remarks)])
        if trapping and (passing or failing):
            call = self._expression(last, arguments)
            call = call if last.operation.result == UNIT else f"ignore({call})"
            ending = f"{call} catch {{\n    _ => ()\n  }}" if failing and last.operation.raises else call
            return self._whole([*lines, *_REMARKS_ON_A_TRAP, ending])
        if not texts or (len(set(texts.values())) == 1 and not failing):
            return None
        expected = Counter(texts.values()).most_common(1)[0][0]
        remarks = [f"// {name} gives {_quoted(text)}." for name, text in texts.items() if text != expected]
        remarks += (f"// {name} raises an error." for name in failing)
        return self._whole([*lines, *remarks, *self._inspection(last, arguments, expected)])

    def _inspection(self, last: Step, arguments: Sequence[str | None], expected: str) -> Iterator[str]:
        result, value = last.operation.result, self._expression(last, arguments)
        if result not in _INSPECTED_AS_THEY_ARE:
            yield self._let("result", last, arguments)
            value = shown("result", result, self.interface) or '{ ignore(result); "" }'
            value = value[1:-1] if value.startswith("(match ") else value
        if not _can_be_written(expected):
            yield f"let text = {value}"
            value, expected = (
                _CODE_UNITS,
                " ".join(map(str, memoryview(expected.encode("utf-16-le", "surrogatepass")).cast("H"))),
            )
        yield f"inspect({value}, content={written(expected, STRING)})"

    def _law(self, arguments: Sequence[str | None], after_setup: Sequence[str]) -> Iterator[str]:
        operation = self.failure.steps[-1].operation
        assert operation.law
        yield from (filled_plainly(each, arguments) for each in operation.law.setup)
        yield from after_setup
        assertion = f"assert_true({filled_plainly(operation.code, arguments)})"
        # That a value equals itself matters only to the search, which must pass over NaN.
        premises = [
            each for each in operation.premise.split(" && ") if each and len(set(each.split(" == "))) > (" == " in each)
        ]
        if premises:
            yield from (f"if {filled_plainly(' && '.join(premises), arguments)} {{", f"  {assertion}", "}")
        else:
            yield assertion

    def _opening(self) -> tuple[list[str], list[str | None]]:
        """Return the statements before the last step, and the code of that step's arguments."""
        steps = self.failure.steps
        uses = Counter(number for step in steps for number in step.arguments)
        # A call takes any expression. Other code may put a dot after its argument, or use it twice.
        named = {number for step in steps if not _takes_expressions(step) for number in step.arguments}
        named |= {step.arguments[0] for step in steps if step.operation.code.startswith("$0")}
        lines, codes, names = list[str](), dict[int | None, str | None]({None: None}), Counter[str]()
        for step in steps[:-1]:
            operation, arguments = step.operation, [codes[each] for each in step.arguments]
            is_constant = operation.role is Role.BUILDER and operation.is_typed and operation.code.startswith("@")
            if operation.role is Role.LITERAL and operation.result.name != "Array" and step.number not in named:
                codes[step.number] = written(step.value, operation.result)
            elif is_constant and not arguments and uses[step.number] == 1 and step.number not in named:
                codes[step.number] = operation.code
            elif uses[step.number]:
                names[stem := _stem(operation.result)] += 1
                name = codes[step.number] = f"{stem}{names[stem]}"
                lines.append(self._let(name, step, arguments))
            else:
                call = self._expression(step, arguments)
                lines.append(call if operation.result == UNIT else f"ignore({call})")
        return lines, [codes[each] for each in steps[-1].arguments]

    def _expression(self, step: Step, arguments: Sequence[str | None]) -> str:
        code = filled_plainly(step.operation.code, arguments)
        is_typed = step.operation.is_typed or step.operation.result == UNIT
        return code if is_typed else f"({code} : {spelled_in(step.operation.result, self.interface)})"

    def _let(self, name: str, step: Step, arguments: Sequence[str | None]) -> str:
        operation = step.operation
        is_literal = operation.role is Role.LITERAL
        code = written(step.value, operation.result) if is_literal else filled_plainly(operation.code, arguments)
        is_typed = operation.is_typed or (is_literal and operation.result.name != "Array")
        return (
            f"let {name} = {code}"
            if is_typed
            else f"let {name} : {spelled_in(operation.result, self.interface)} = {code}"
        )

    def _whole(self, lines: Sequence[str]) -> str:
        declared = dict.fromkeys(step.operation.declarations for step in self.failure.steps)
        title = written(f"moonfarm: {short_name(self.test.subject)}".replace("`", ""), STRING)
        body = "".join(f"  {line}\n" for line in lines)
        text = "".join(f"{each}\n\n" for each in declared if each) + f"test {title} {{\n{body}}}\n"
        # Two tests of one package must not declare the same type.
        number = re.sub(r"\D", "", posixpath.basename(self.test.file))
        return self.interface.as_written(re.sub(rf"\b{STAND_IN}\w+", rf"\g<0>{number}", text))


def file_for_test(subject: Program, number: int) -> str:
    return posixpath.join(package_under_test(subject).folder, f"moonfarm_{number}_test.mbt")


def program_of(
    blocks: Sequence[Block], subject: Program, compiler: CompilerUnderTest, where: Sequence[str]
) -> Program | None:
    """Return the subject with a test for each fault that shows in one, or None if none does."""
    probed: dict[str, dict[str, Tested]] = {block.test.file: {} for block in blocks}
    blocks = list(blocks)
    for configuration in where:
        while blocks:
            program = _with_tests(subject, {block.test: block.probe() for block in blocks}, blocks[0].interface)
            result = compiler.run(program, configuration)
            errors = result.build.stderr + result.build.stdout if result.status == "rejected" else ""
            accepted = [block for block in blocks if posixpath.basename(block.test.file) not in errors]
            if len(accepted) == len(blocks):
                for tested in result.tests:
                    if test := program.call_test_named(tested.name):
                        probed[test.file][configuration] = tested
                break
            blocks = accepted
    texts = {block.test: text for block in blocks if (text := block.final(probed[block.test.file]))}
    return _with_tests(subject, texts, blocks[0].interface) if texts else None


def _with_tests(subject: Program, texts: Mapping[CallTest, str], interface: Interface) -> Program:
    tested = package_under_test(subject)
    present = {*tested.imports, *interface.aliases.values()}
    needed = {alias: name for alias, name in library_imports("".join(texts.values())).items() if alias not in present}
    return replace(
        subject,
        files=subject.files | {test.file: text for test, text in texts.items()},
        packages=tuple(replace(each, test_imports=needed) if each is tested else each for each in subject.packages),
        known=Known(is_deterministic=True, passes_its_tests=True),
        call_tests=tuple(texts),
    )


def _takes_expressions(step: Step) -> bool:
    law = step.operation.law
    code = "\n".join((step.operation.code, step.operation.premise, *(law.setup if law else ())))
    places = re.findall(r"\$\d+", code)
    return len(places) == len(set(places)) and not (
        step.operation.role is not Role.CALL and re.search(r"\$\d+[.\[]", code)
    )


def _stem(type_: Type) -> str:
    """Name a variable after its type."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", type_.name.rpartition(".")[2]).lower().rstrip("0123456789")


def _printed(tested: Tested) -> str | None:
    found = re.search(f"^{MARK}([\\d ]*)$", tested.stdout, re.MULTILINE)
    units = found and b"".join(int(unit).to_bytes(2, "little") for unit in found[1].split())
    return None if units is None else units.decode("utf-16-le", "surrogatepass")


def _can_be_written(text: str) -> bool:
    """Return whether a literal can hold it. None holds half of a surrogate pair."""
    return not re.search("[\ud800-\udfff]", text)


def _quoted(text: str) -> str:
    return written(text[:_LONGEST_REMARK], STRING) + "..." * (len(text) > _LONGEST_REMARK)
