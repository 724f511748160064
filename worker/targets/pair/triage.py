"""How bad a pair's finding is, and which side or step it points to. Pure."""

from msgspec.structs import replace

from broker.model.pairs import SIDES, Row, Specimen
from broker.model.records import Signature
from broker.model.triage import Triage, triage_by_kind


def triage(signature: Signature, specimen: Specimen, row: Row | None) -> Triage:
    by_kind = triage_by_kind(signature.kind)
    if signature.kind == "wrong-output" and ends_with_an_error(row):
        by_kind = replace(by_kind, severity="high")
    component, why, is_guess = _suspect(signature, specimen, row)
    return replace(by_kind, component=component, why=why, is_guess=is_guess)


def ends_with_an_error(row: Row | None) -> bool:
    """Return whether one side fails aloud, where the other ends well."""
    return row is not None and (row.aot.exit_code == 0) != (row.jit.exit_code == 0)


def _suspect(signature: Signature, specimen: Specimen, row: Row | None) -> tuple[str, str, bool]:
    sides, passes = signature.configurations, " ".join(specimen.passes)
    if row is None:
        if passes:
            return "optimiser", f"The build crashes with {passes}.", True
        return "aot", "The build crashes, before either side has run.", True
    if sides == SIDES and signature.kind == "wrong-output" and not row.wrong:
        return "unknown", "The two sides differ, and nothing says which is right.", True
    if sides == SIDES:
        return "middle", "Both sides fail, so the fault is probably in code that they share.", True
    if not sides:
        return "unknown", "Nothing says which side is wrong.", True
    if sides == ("aot",) and passes:
        return "optimiser", f"Only the AOT side fails, and it was built with {passes}.", True
    return sides[0], f"Only the {sides[0].upper()} side fails.", False
