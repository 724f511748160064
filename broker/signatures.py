"""When two failures count as one bug. Two bugs merged is worse than one bug listed twice."""

from broker.records import Signature, sha256


def finding_id(signature: Signature) -> str:
    parts = (signature.kind, *signature.configurations, signature.message, *signature.constructs)
    return sha256("\n".join(parts))[:10]


def explains(known: Signature, seen: Signature) -> bool:
    """Whether a reduced bug accounts for a failure: it fails alike, and has all that the bug needs."""
    return (
        known.kind == seen.kind
        and known.message == seen.message
        and (bool(known.message) or known.configurations == seen.configurations)
        and set(known.constructs) <= set(seen.constructs)
    )
