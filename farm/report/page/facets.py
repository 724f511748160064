"""What the page's filters choose by."""

from collections.abc import Iterable

from broker.model.settings import backend_of
from broker.model.triage import Triage

Facets = dict[str, list[str]]
"""For each filter, the values under which a finding is shown."""

FILTERS = ("severity", "component", "backend", "owner", "state", "kind", "baseline")
_NO_OWNER = "(nobody)"


def facets_of(
    triage: Triage, failing: Iterable[str], owner: str | None, state: str, kind: str, baseline: str | None = None
) -> Facets:
    return {
        "severity": [triage.severity],
        "component": [triage.component],
        "backend": list(dict.fromkeys(map(backend_of, failing))),
        "owner": [owner or _NO_OWNER],
        "state": [state],
        "kind": [kind],
        "baseline": [baseline] if baseline else [],
    }
