"""An AOT/JIT case that has run: what a report says of it, and running it again."""

import dataclasses
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from msgspec.structs import replace

from broker.model.messages import PairReplayed, PairWork, Reduce, ReplayPair, Work
from broker.model.pair_records import PairAttempt
from broker.model.pairs import SIDES, Specimen, Suite
from broker.model.records import Signature
from broker.model.row_text import row_lines, sides_line, sides_of
from broker.model.triage import Triage
from broker.text import command_line, one_line
from worker.pipeline.words import has_words
from worker.planning.recording import Behaviour, Description, Executor, Recording, ReplayResult, SavedProgram, refusal
from worker.targets.pair.campaign.access import require_consent
from worker.targets.pair.campaign.suite import needs_of, override_suite
from worker.targets.pair.campaign.values import restored_with_case
from worker.targets.pair.judge import failure, side_status, signature, symptoms_of_pair
from worker.targets.pair.naming import reduced
from worker.targets.pair.repeats import repeats_a_side
from worker.targets.pair.titles import title
from worker.targets.pair.triage import triage

_MOST_DIFFS = 10


@dataclass(frozen=True)
class SavedPair(SavedProgram):
    suite: Suite
    specimen: Specimen
    index: int = 0
    is_users_own: bool = False
    """Whether its suite comes from the findings database or a campaign file, and so may grant access."""

    @classmethod
    def of(cls, attempt: PairAttempt, specimen: Specimen) -> "SavedPair":
        return cls(attempt.suite, specimen, attempt.row.index - 1 if attempt.row else 0)

    def on_toolchain(self, name: str, executor: Executor) -> str:
        return f"aotjit.toolchain={json.dumps(name, ensure_ascii=False)}"

    def order_reduction(
        self, fresh: Recording[PairAttempt], failure: Signature, overrides: Sequence[str], case: Path | None
    ) -> Reduce:
        suite, specimen = self._with_values(overrides)
        work = PairWork(suite=suite, programs={name: str(digest) for name, digest in fresh.attempt.versions.items()})
        (symptom,) = symptoms_of_pair(fresh.attempt, specimen)
        return Reduce(
            work=work, index=self.index, seed=specimen.seed, ordinal=0, symptom=symptom, limit=0, specimen=specimen
        )

    def _with_values(self, overrides: Sequence[str]) -> tuple[Suite, Specimen]:
        suite = override_suite(self.suite, overrides)
        if not self.is_users_own:
            require_consent(suite, self.specimen.case, overrides, has_source=self.specimen.source is not None)
        suite, case = restored_with_case(suite, self.specimen.case)
        return suite, replace(self.specimen, case=case)

    def rerun(self, overrides: Sequence[str], executor: Executor) -> ReplayResult:
        suite, specimen = self._with_values(overrides)
        answer = executor.perform(ReplayPair(suite=suite, specimen=specimen, index=self.index), needs_of(suite))
        if not isinstance(answer, PairReplayed):
            raise refusal(answer)
        attempt, row = answer.attempt, answer.attempt.row
        doubt = ": ".join(filter(None, (attempt.doubt, attempt.error or attempt.variation))) or None
        recording = PairRecording(attempt, self.specimen.source or "", self.specimen.expected)
        details = (one_line(doubt),) if doubt else tuple(row_lines(row)) if row else ()
        return ReplayResult(
            comparison=attempt.comparison,
            finding=attempt.finding,
            behaviours=tuple(_behaviours(attempt)),
            results=tuple(
                {"configuration": name, "status": side_status(s), "stdout": s.stdout} for name, s in sides_of(row)
            ),
            error=attempt.error or (row.error.message if row and row.error else None),
            recording=recording,
            evidence=answer.evidence,
            files=answer.files,
            details=(*details, *filter(None, [recording.invalidity()])),
            extras={name: value for name, value in (("row", row), ("doubt", doubt)) if value},
        )


class PairRecording(Recording[PairAttempt]):
    def description(self, failing_configuration: str) -> Description:
        attempt = self.attempt
        suite, name = attempt.suite, attempt.specimen.file_name
        commands = [suite.words(command, attempt.specimen.passes) for command in suite.commands]
        values = {"{source}": str(name), "{exe}": "./aot", "{dir}": ".", "{seed}": str(attempt.specimen.seed)}

        def filled(word: str) -> str:
            for placeholder, value in values.items():
                word = word.replace(placeholder, value)
            return word

        variables = sorted({*suite.jit_spec.env, *attempt.specimen.case.env})
        hashes = ", ".join(
            f"{suite.spelled(program)} {str(digest)[:12]}" for program, digest in attempt.versions.items()
        )
        return Description(
            source=self.source,
            language=PurePath(attempt.subject).suffix.removeprefix("."),
            expected=attempt.specimen.expected,
            behaviours=tuple(_behaviours(attempt)),
            notes=(
                f"Programs, by SHA-256: {hashes}.",
                *([f"It needs these environment variables: {', '.join(variables)}."] if variables else []),
                f"Save it as {name or 'request.json'}, and run:",
            ),
            recipe=tuple(command_line(*map(filled, words)) for words in commands)
            if name
            else ("farm compare request.json",),
            differences=tuple(map(sides_line, attempt.row.diffs[:_MOST_DIFFS] if attempt.row else ())),
            reduction_note=self.note,
            original=attempt.original,
            invalidity=self.invalidity(),
        )

    def invalidity(self) -> str | None:
        said = self.attempt.invalidity
        return said and f"`aotjit.validate` refuses the program, so its sides may rightly differ: {one_line(said)}"

    def title(self, known: Signature | None = None) -> str | None:
        own = known or self._own_signature
        return title(own, self._specimen, self.attempt.row) if has_words(own) else None

    def triage(self, known: Signature | None = None) -> Triage:
        return triage(known or self._own_signature, self._specimen, self.attempt.row)

    @property
    def _own_signature(self) -> Signature:
        (symptom,) = symptoms_of_pair(self.attempt, self._specimen)
        return reduced(symptom.signature, self._specimen, self.attempt.suite)

    def statuses(self) -> dict[str, str]:
        row, finding = self.attempt.row, self.attempt.finding
        if self.attempt.doubt:
            return dict.fromkeys(SIDES, "varies" if self.attempt.variation else "host-error")
        if row is None:
            return {"aot": finding or "rejected"}
        suspects = (row.wrong or SIDES) if finding == "wrong-output" else ()
        return {name: "differs" if name in suspects else side_status(side) for name, side in sides_of(row)}

    def failures_like(self, known: Signature) -> list[Signature]:
        """Return the known failure if the field and the exits, or the build's crash, are still the same."""
        attempt = self.attempt
        found = failure(attempt.builds, attempt.row) if attempt.finding else None
        return [known] if found and signature(*found, self._specimen, attempt.row).message == known.message else []

    def repeats_good_side(self, recorded: Recording[PairAttempt]) -> bool:
        then, now = recorded.attempt.row, self.attempt.row
        # Where the build crashed, no side has a result to repeat. Where the right output is known, none is needed.
        return now is not None and (then is None or now.wrong == () or repeats_a_side(then, now, self.attempt.suite))

    def signatures(self, like: Signature | None = None) -> list[Signature]:

        return [reduced(like, self._specimen, self.attempt.suite)] if like and like.essence else [like] if like else []

    def saved(self, tonight: Work | None) -> SavedPair:
        suite = tonight.suite if isinstance(tonight, PairWork) else self.attempt.suite
        return dataclasses.replace(SavedPair.of(replace(self.attempt, suite=suite), self._specimen), is_users_own=True)

    def saved_original(self, tonight: Work | None) -> SavedPair | None:
        if self.attempt.original is None:
            return None
        return dataclasses.replace(self.saved(tonight), specimen=with_source(self._specimen, self.attempt.original))

    @property
    def _specimen(self) -> Specimen:
        return with_source(self.attempt.specimen, self.source)


def with_source(specimen: Specimen, source: str) -> Specimen:
    """Give a specimen its source again. A listed case has none."""
    return replace(specimen, source=source) if specimen.file_name else specimen


def _behaviours(attempt: PairAttempt) -> Iterator[Behaviour]:
    if attempt.row is None:
        build = attempt.builds[-1]
        ending = f"{build.status} {'' if build.code is None else build.code}".strip()
        yield Behaviour(("aot",), "", f"{PurePath(build.command[0]).name} {ending}: {build.stderr.strip()}")
        return
    for name, side in sides_of(attempt.row):
        trouble = f"{side.spawn_error or side.ending}\n{side.stderr}".strip()
        yield Behaviour(
            (name,),
            side.stdout,
            None if side.exit_code == 0 else trouble,
            role="suspect" if name in (attempt.row.wrong or SIDES[1:]) else "reference",
        )
