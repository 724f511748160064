"""What a task folder stores for a pair. These shapes outlive releases: add fields with defaults, and change none."""

from broker.model.observations import Compiler, Observation
from broker.model.pairs import Row, Specimen, Suite
from broker.model.records import Comparison, FindingKind, Hashes, Purpose, Record


class PairCase(Record, frozen=True, kw_only=True, tag_field="kind", tag="aotjit"):
    """`case.json`, in an AOT/JIT campaign."""

    specimen: Specimen
    subject: str
    """The file that holds its source or, for a listed case, its request."""
    files: Hashes


class PairAttempt(Record, frozen=True, kw_only=True, tag_field="kind", tag="aotjit"):
    """`attempt.json`, in an AOT/JIT campaign."""

    purpose: Purpose
    worker: str
    compiler: Compiler
    versions: dict[str, str | None]
    """Each program's SHA-256."""
    suite: Suite
    specimen: Specimen
    subject: str
    builds: tuple[Observation, ...]
    row: Row | None
    """None if a build failed."""
    patient_retry: Row | None = None
    doubt: str | None = None
    """Why it shows nothing, whatever its row says."""
    variation: str | None = None
    """How a side differed from itself."""
    error: str | None = None
    """The machine's trouble."""
    original: str | None = None
    """The source before it was cut, if nothing has checked that its language still defines the cut one."""
    invalidity: str | None = None
    """What `validate` said, if it refuses a source that fails. A sample's first run is not validated."""
    comparison: Comparison
    finding: FindingKind | None
    files: Hashes
