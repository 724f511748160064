"""How a program that watches its own memory says what it saw, and which part of it only does the watching."""

LEAK, EARLY_FREE = "leak", "early free"
HARNESS_MARK = "// The rest runs the probe, and watches its memory."
HARNESS_CALLS = ("churn", "note")
"""The functions of a harness that its probe may call."""


def verdict_line(fault: str) -> str:
    return f"memory fault: {fault}"


def fault_shown_by(stdout: str | None) -> str | None:
    """Return the fault that an output reports, if that is all of it."""
    return next((fault for fault in (LEAK, EARLY_FREE) if stdout == f"{verdict_line(fault)}\n"), None)
