"""A saved case, attempt or group, checked against its records before anything runs."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import asdict

from broker.aotjit import Specimen, Suite
from broker.errors import FarmError
from broker.messages import Source, Subject
from broker.records import Attempt, Case, Group, Hashes, PairAttempt, PairCase
from broker.settings import CONFIGURATIONS, Plan
from farm.collector import folder
from farm.config.campaign import ExecutionSettings
from farm.kinds.aotjit import with_saved_source
from farm.replay import moonsmith
from farm.text_files import read_text
from worker.differential.evidence import EQUIVALENCE


@dataclass(frozen=True)
class Replayable:
    subject: Subject
    execution: ExecutionSettings
    case: Path | None = None
    """Where the new attempt goes."""
    versions: dict[str, str | None] | None = None
    """As they were when it was saved."""


@dataclass(frozen=True)
class SavedPair:
    suite: Suite
    specimen: Specimen
    index: int
    case: Path | None
    versions: dict[str, str | None]


def open_file(path: Path, expect: Path | None) -> Replayable:
    expected = read_text(expect) if expect else None
    if expected and not expected.endswith("\n"):
        expected += "\n"  # A MoonBit program prints only whole lines, and editors drop the last line end.
    subject = Subject(sources=(Source(text=read_text(path)),), expected=expected, protocol="text-v1", known_valid=False)
    return Replayable(subject, ExecutionSettings())


def open_folder(path: Path) -> Replayable | SavedPair:
    path = path.resolve()
    inner = next((path / name for name in ("attempt.json", "group.json") if (path / name).exists()), None)
    case = path.parent.parent if inner else path
    if not (case / "case.json").exists():
        raise FarmError(
            f"{case} has no case.json",
            "name a folder such as TASK/cases/case-000000, or an attempt or a group inside one, or a .mbt file",
        )
    if folder.kind_of(case / "case.json") == "aotjit":
        return _open_pair(case, inner)
    if moonsmith.wrote(inner or case / "case.json"):
        replayable = Replayable(*moonsmith.open_case(case, path if inner else None), case)
    else:
        replayable = _open_attempts(case, _members(case, path if inner else _original(case)))
    _check_configurations(replayable.execution, path)
    return replayable


def _open_pair(case: Path, record: Path | None) -> SavedPair:
    _verified(case, folder.load(case / "case.json", PairCase).files)
    for path in [record] if record else sorted(case.glob("attempts/*/attempt.json")):
        attempt = folder.load(path, PairAttempt)
        if record or attempt.purpose == "original":
            specimen = with_saved_source(
                attempt.specimen, path.parent, attempt.subject, attempt.files.get(attempt.subject)
            )
            return SavedPair(
                attempt.suite, specimen, attempt.row.index - 1 if attempt.row else 0, case, attempt.versions
            )
    raise FarmError(f"{case} has lost its original attempt", "the folder is damaged: copy it again")


def _check_configurations(execution: ExecutionSettings | Plan, path: Path) -> None:
    if unknown := set(execution.configurations or ()) - set(CONFIGURATIONS):
        raise FarmError(f"{path} names the unknown configuration `{min(unknown)}`", "use the release that saved it")


def _original(case: Path) -> Path:
    """The attempt or group in which the case first ran, which holds the same source."""
    record = folder.load(case / "case.json", Case)
    _verified(case, record.files)
    _check_configurations(record.execution, case)
    is_group = record.execution.equivalent_variants
    for path in sorted(case.glob("groups/*/group.json" if is_group else "attempts/*/attempt.json")):
        if (folder.load(path, Group) if is_group else folder.load(path, Attempt)).purpose == "original":
            return path.parent
    raise FarmError(f"{case} has lost its original attempt", "run `farm replay` on its original.mbt instead")


def _members(case: Path, path: Path) -> dict[str | None, Path]:
    if not (path / "group.json").exists():
        return {None: path}
    group = folder.load(path / "group.json", Group)
    if group.relation != EQUIVALENCE:
        raise FarmError(f"{path} has the unknown relation `{group.relation}`", "use the release that saved it")
    texts = _verified(case, group.files)
    for attempt in group.members.values() or ["its members"]:
        _required(texts, f"{attempt}/attempt.json", path)
    return {member: case / attempt for member, attempt in group.members.items()}


def _open_attempts(case: Path, members: dict[str | None, Path]) -> Replayable:
    sources = []
    for member, path in members.items():
        attempt = folder.load(path / "attempt.json", Attempt)
        texts = _verified(path, attempt.files)
        sources.append(Source(text=_required(texts, "main.mbt", path), member=member))
    subject = Subject(
        sources=tuple(sources),
        expected=texts.get("expected.out"),
        protocol=attempt.result_protocol,
        known_valid=True,
    )
    return Replayable(subject, ExecutionSettings(**asdict(attempt.execution)), case, attempt.versions)


def _verified(base: Path, hashes: Hashes) -> dict[str, str]:
    return {
        name: folder.verified_text(base, name, digest if folder.is_evidence_path(name) else None)
        for name, digest in hashes.items()
    }


def _required(texts: dict[str, str], name: str, owner: Path) -> str:
    if name not in texts:
        raise FarmError(f"the record of {owner} does not name {name}", "the folder is damaged: copy it again")
    return texts[name]
