"""The names in a task folder that depend on an index or on the time."""

import secrets
from datetime import UTC, datetime

UNFINISHED = "unfinished"
"""All that lasts only while a campaign runs."""
EARLY = "early"
"""The task folder of the early hunt, which ran while the compiler was being installed."""


def new_id() -> str:
    """Return an id that sorts by time, and is unique across machines."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def sample_path(index: int) -> str:
    return f"samples/{index}.json"


def case_path(index: int) -> str:
    return f"cases/case-{index:06}"


def reduction_name(ordinal: int) -> str:
    """Return the name of a reduction's record. A sample that shows several bugs has a reduction for each."""
    return f"reduction-{ordinal + 1}.json" if ordinal else "reduction.json"


def checkpoint_path(index: int, ordinal: int) -> str:
    return f"{UNFINISHED}/{index}-{ordinal}"
