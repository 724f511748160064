"""Decide whether two failures are one bug, how bad it is, where it lies and what to call it. It does no I/O."""

from worker.targets.moonbit.identity.catalogue import RANKS
from worker.targets.moonbit.identity.constructs import is_construct_code
from worker.targets.moonbit.identity.detection import constructs, trigger
from worker.targets.moonbit.identity.facts import FailureFacts
from worker.targets.moonbit.identity.failures import functions_with_its_code, is_misbehaviour, is_outside_contract
from worker.targets.moonbit.identity.messages import (
    DISAGREEMENT,
    INJECTED,
    are_one_message,
    failure_message,
    manner,
    names_its_bug,
)
from worker.targets.moonbit.identity.rules import MoonBitIdentity
from worker.targets.moonbit.identity.sameness import as_found_in, explains, finding_id, is_same_bug, is_same_failure
from worker.targets.moonbit.identity.signatures import (
    identify,
    key_constructs,
    of_function,
    same_code_as,
    with_constructs_of,
)
from worker.targets.moonbit.identity.titles import title
from worker.targets.moonbit.identity.triaging import triage

__all__ = [
    "DISAGREEMENT",
    "INJECTED",
    "RANKS",
    "FailureFacts",
    "MoonBitIdentity",
    "are_one_message",
    "as_found_in",
    "constructs",
    "explains",
    "failure_message",
    "finding_id",
    "functions_with_its_code",
    "identify",
    "is_construct_code",
    "is_misbehaviour",
    "is_outside_contract",
    "is_same_bug",
    "is_same_failure",
    "key_constructs",
    "manner",
    "names_its_bug",
    "of_function",
    "same_code_as",
    "title",
    "triage",
    "trigger",
    "with_constructs_of",
]
