"""The seven checks of a receipt, C1 to C7, which README.md here describes. They read no file."""

import re
from collections.abc import Iterator

from farm.ledger.grids import Grid, grid
from farm.receipts import frame
from farm.receipts.frame import Receipt, UnreadableFrame

FRAME_GRIDS = ("C1", "C2", "C3", "C4", "C6")
FOOTNOTE_GRIDS = ("C5", "C7")
LONGEST_LINE = 2**20

_PREFIX = b"- RECEIPT read_metaweb_pins_batch: "
_FOOTNOTE = (
    b"(Omitted %s bytes. Full formatted result stored at: %s"
    b". Use read with offset/limit, or grep this path to search within it.)"
)
_FOOTNOTE_HEAD = re.compile(rb"\(Omitted\s*([0-9]+)[^:]*: ?")


def frame_grids(line: bytes, file_bytes: int, min_coverage: float | None) -> Iterator[Grid]:
    """Yield the checks of one frame, given without its indent and line end."""
    prefix, brace, rest = line.partition(b"{")
    prefix_grid = _check_prefix(prefix) if brace else grid("C1", "INVALID", reason="no_json")
    yield prefix_grid
    try:
        if len(line) > LONGEST_LINE or not brace:
            raise UnreadableFrame("line_too_long" if brace else "no_json")
        receipt = frame.parse(brace + rest)
    except UnreadableFrame as problem:
        yield Grid("C3", "INVALID", problem.facts)
        yield from (grid(name, "UNKNOWN", reason="depends_on_C3") for name in ("C2", "C4", "C6"))
        return
    count_grid = _check_point_count(receipt)
    yield count_grid
    unmet = next((each.name for each in (prefix_grid, count_grid) if each.status != "PASS"), None)
    yield grid("C2", "UNKNOWN", reason=f"depends_on_{unmet}") if unmet else _check_size(receipt, len(rest) + 1)
    written = receipt.bytes_written
    yield grid("C4", "INFO", residual=file_bytes - written, file_bytes=file_bytes, bytes_written=written)
    yield (
        _check_coverage(receipt, min_coverage)
        if count_grid.status == "PASS"
        else grid("C6", "UNKNOWN", reason="depends_on_C3")
    )


def footnote_grids(footnote: bytes | None, file_bytes: int) -> Iterator[Grid]:
    """Yield the checks of a footnote, which are UNKNOWN if there is none."""
    if footnote is None:
        yield from (grid(name, "UNKNOWN", reason="no_footnote") for name in FOOTNOTE_GRIDS)
    elif len(footnote) > LONGEST_LINE:
        yield grid("C5", "INVALID", reason="line_too_long")
        yield grid("C7", "UNKNOWN", reason="depends_on_C5")
    else:
        yield _check_footnote(footnote)
        yield grid("C7", "INFO", net_bytes=file_bytes - len(footnote), footnote_bytes=len(footnote))


def _check_prefix(prefix: bytes) -> Grid:
    figures = {"residual": len(prefix) - len(_PREFIX), "prefix_len": len(prefix)}
    if prefix == _PREFIX:
        return grid("C1", "PASS", **figures)
    return grid("C1", "FAIL", reason="prefix_or_structure_drift", **figures)


def _check_size(receipt: Receipt, json_bytes: int) -> Grid:
    if len(receipt.caliber) != frame.CALIBER_LENGTH:
        return grid("C2", "UNKNOWN", reason="uncalibrated", caliber_len=len(receipt.caliber))
    predicted = frame.predicted_bytes(receipt)
    figures = {"residual": json_bytes - predicted, "json_bytes": json_bytes, "predicted": predicted}
    if strays := receipt.stray_ids:
        blame = {"ids_actual_length": sum(map(frame.text_bytes, strays)), "ids_residual": frame.stray_excess(receipt)}
        return grid("C2", "FAIL", reason="ids_actual_length", **figures, ids=len(strays), **blame)
    return grid("C2", "PASS", **figures) if json_bytes == predicted else grid("C2", "FAIL", reason="drift", **figures)


def _check_point_count(receipt: Receipt) -> Grid:
    stated, listed = receipt.truncation_point_count, len(receipt.truncation_points)
    is_capped = receipt.truncation_points_capped is True and listed == frame.LIST_CAP and stated > listed
    if stated == listed or is_capped:
        return grid("C3", "PASS", k=stated, listed=listed)
    return grid("C3", "INVALID", reason="k_mismatch", k=stated, listed=listed)


def _check_coverage(receipt: Receipt, min_coverage: float | None) -> Grid:
    cuts = [(point.kept_chars, point.total_chars) for point in receipt.truncation_points if point.total_chars]
    kept, total = sum(kept for kept, _ in cuts), sum(total for _, total in cuts)
    if receipt.truncation_points and not cuts:
        return grid("C6", "UNKNOWN", reason="no_numbers")
    coverage = 100 * kept / total if cuts else 100.0
    figures = {"coverage": round(coverage, 2), "kept_chars": kept, "total_chars": total, "points_counted": len(cuts)}
    if min_coverage is not None and coverage < min_coverage:
        return grid("C6", "FAIL", reason="below_min_coverage", **figures)
    return grid("C6", "INFO" if min_coverage is None else "PASS", **figures)


def _check_footnote(footnote: bytes) -> Grid:
    head = _FOOTNOTE_HEAD.match(footnote)
    if head is None:
        return grid("C5", "FAIL", reason="footnote_drift", footnote_len=len(footnote))
    rest = footnote[head.end() :]
    path = rest.rpartition(b". Use ")[0] or rest.removesuffix(b")")
    sound = _FOOTNOTE % (head[1], path.strip())
    figures = {"residual": len(footnote) - len(sound), "footnote_len": len(footnote)}
    return (
        grid("C5", "PASS", **figures) if footnote == sound else grid("C5", "FAIL", reason="footnote_drift", **figures)
    )
