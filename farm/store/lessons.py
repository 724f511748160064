"""`lessons.json`: what the hunts in one output directory have tried, and the programs that they want built on."""

from collections import defaultdict
from pathlib import Path

from filelock import FileLock
from msgspec import Struct, field

from broker import folder
from broker.errors import FarmError
from broker.model.records import Record, Sample, to_json
from worker.planning.progress import Experience

FILE_NAME = "lessons.json"


class _SourceLessons(Struct, frozen=True):
    """Both lists have the oldest first."""

    combinations: tuple[tuple[str, ...], ...] = ()
    corpus: tuple[str, ...] = ()


class _LessonsFile(Record, frozen=True, kw_only=True):
    sources: dict[str, _SourceLessons] = field(default_factory=dict)


class Lessons:
    """Each source's experience, from earlier campaigns and from the samples of this one."""

    def __init__(self) -> None:
        self.by_source: dict[str, Experience] = defaultdict(Experience)

    def add(self, sample: Sample) -> None:
        if facts := sample.generation:
            self.by_source[facts.settings.generator].add([facts.settings.favour], facts.keep)

    def recall(self, directory: Path) -> None:
        """Put what the directory's file holds before what is here. To do that twice changes nothing."""
        own, self.by_source = self.by_source, defaultdict(Experience)
        for name, earlier in _read(directory / FILE_NAME).sources.items():
            self.by_source[name].add(earlier.combinations, earlier.corpus)
        for name, later in own.items():
            self.by_source[name].add(later.combinations, later.corpus)

    def save(self, directory: Path) -> None:
        """Write the file. Campaigns that end together take turns, so that each keeps what the other learnt."""
        path = directory / FILE_NAME
        with folder.saving(path), FileLock(directory / f".{FILE_NAME}.lock"):
            self.recall(directory)
            sources = {
                name: _SourceLessons(tuple(each.combinations), tuple(each.corpus))
                for name, each in sorted(self.by_source.items())
            }
            folder.save(path, to_json(_LessonsFile(sources=sources)), replace=True)


def _read(path: Path) -> _LessonsFile:
    try:
        return folder.load(path, _LessonsFile) if path.exists() else _LessonsFile()
    except FarmError as error:
        raise FarmError(error.cause, "delete it: it holds no finding, and only steers later hunts") from None


def check_readable(directory: Path) -> None:
    _read(directory / FILE_NAME)
