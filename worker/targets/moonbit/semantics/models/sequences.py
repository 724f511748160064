"""Arrays, views, lists, deques, queues, vectors and iterators."""

import bisect
from collections.abc import Callable, Iterable
from functools import cmp_to_key, reduce
from itertools import accumulate, chain, dropwhile, pairwise, takewhile

from worker.targets.moonbit.semantics.models.contract import (
    LONGEST_COLLECTION,
    Breach,
    Models,
    bounded,
    clamped,
    index,
    known_if,
    natural,
    non_empty,
    positive,
    required,
    sign,
    size,
    span,
    with_aliases,
)
from worker.targets.moonbit.semantics.models.shapes import Value

Items = list[Value]
Callback = Callable[..., Value]

_SHORTER_FIRST = ("Array", "ArrayView", "FixedArray", "ReadOnlyArray", "MutArrayView", "Bytes", "BytesView", "Deque")


def each(rows: Iterable[tuple[Value, ...]], f: Callback) -> None:
    for row in rows:
        f(*row)


def first(items: Iterable[Value]) -> Value:
    return next(iter(items), None)


def ordered(left: Value, right: Value) -> tuple[bool, bool, bool]:
    return left < right, left <= right, left > right


def _shorter_first(left: Items, right: Items) -> tuple[bool, bool, bool]:
    return ordered((len(left), left), (len(right), right))


def _search(items: Items, compare: Callback) -> tuple[str, int]:
    """Model a binary search. If several elements match, any may be found, so there is no one answer."""
    signs = [sign(compare(item), 0) for item in items]
    known_if(signs == sorted(signs) and signs.count(0) < 2)
    return "Ok" if 0 in signs else "Err", bisect.bisect_left(signs, 0)


def _chunk_by(items: Items, joins: Callback) -> list[Items]:
    starts = [at for at in range(len(items)) if at == 0 or not joins(items[at - 1], items[at])]
    return [items[start:end] for start, end in zip(starts, [*starts[1:], len(items)], strict=False)]


def _split(items: Items, is_separator: Callback) -> list[Items]:
    """Cut at each separator. Whether one at either end leaves an empty part there is not documented."""
    cuts = [-1, *(at for at, item in enumerate(items) if is_separator(item)), len(items)]
    parts = [items[before + 1 : after] for before, after in pairwise(cuts)]
    known_if(parts[0] and parts[-1])
    return parts


def _repeat(items: Items, count: int) -> Items:
    known_if(len(items) * size(count) <= LONGEST_COLLECTION)
    return items * count


def _get_view(items: Items, start: int = 0, end: int | None = None) -> Items | None:
    end = len(items) if end is None else end
    known_if(start >= 0 and end >= 0)
    return items[start:end] if start <= end <= len(items) else None


def _finds(items: Items, part: Items) -> list[int]:
    return [at for at in range(len(items) - len(part) + 1) if items[at : at + len(part)] == part]


def _ends_with(items: Items, part: Items) -> bool:
    return len(part) <= len(items) and items[len(items) - len(part) :] == part


def _present(items: Iterable[Value]) -> Items:
    return [item for item in items if item is not None]


def _between(items: Items, separator: Items) -> Items:
    return list(chain.from_iterable(bounded(separator + part if at else part for at, part in enumerate(items))))


def _make_and_blit(
    a: Items, allocate_len: int, init: Value, len: int, src_offset: int = 0, dst_offset: int = 0
) -> Items:
    made = [init] * size(allocate_len)
    blit(a, src_offset, made, dst_offset, len)
    return made


QUERIES: Models = with_aliases(
    {
        "new": lambda capacity=0, size_hint=0: required(min(capacity, size_hint) >= 0, Breach.NEGATIVE, []),
        "singleton": lambda x: [x],
        "make": lambda n, x: [x] * size(n),
        "makei": lambda n, f: [f(at) for at in range(size(n))],
        "Vector::make": lambda n, x: [x] * size(n, LONGEST_COLLECTION),
        "Vector::makei": lambda n, f: [f(at) for at in range(size(n, LONGEST_COLLECTION))],
        "Bytes::new": lambda n: [0] * size(n),
        "List::repeat": lambda n, x: [x] * size(n),
        "cons": lambda x, a: [x, *a],
        "prepend": lambda a, x: [x, *a],
        "copy": lambda a, capacity=0: required(capacity >= 0, Breach.NEGATIVE, list(a)),
        "lazy_cons": lambda x, rest: [x, *rest()],
        "LazyList::tail": lambda a: a[1:] if a else None,
        "make_and_blit": _make_and_blit,
        "length": lambda a: len(a),
        "is_empty": lambda a: not a,
        "at": lambda a, at: a[index(a, at)],
        "get": lambda a, at: a[at] if 0 <= at < len(a) else None,
        "Iter::nth": lambda a, at: first(a[natural(at) :]),
        "head": first,
        "last": lambda a: first(a[-1:]),
        "Vector::peek": lambda a: first(a[-1:]),
        "Vector::pop": lambda a: a[:-1] if a else None,
        "Vector::split": lambda a, at: (a[span(a, 0, at)], a[at:]),
        "unsafe_head": lambda a: a[index(a, 0)],
        "unsafe_last": lambda a: a[index(a, len(a) - 1)],
        "unsafe_tail": lambda a: a[span(a, 1)],
        "maximum": lambda a: max(a, default=None),
        "minimum": lambda a: min(a, default=None),
        "unsafe_maximum": lambda a: max(non_empty(a)),
        "unsafe_minimum": lambda a: min(non_empty(a)),
        "view": lambda a, start=0, end=None: a[span(a, start, end)],
        "clamped_view": lambda a, start=0, end=None: a[clamped(a, start, end)],
        "get_view": _get_view,
        "take": lambda a, n: a[: natural(n)],
        "drop": lambda a, n: a[natural(n) :],
        "take_while": lambda a, f: list(takewhile(f, a)),
        "drop_while": lambda a, f: list(dropwhile(f, a)),
        "map_while": lambda a, f: list(takewhile(lambda x: x is not None, map(f, a))),
        "split_at": lambda a, at: (a[span(a, 0, at)], a[at:]),
        "each": lambda a, f: each(zip(a), f),
        "eachi": lambda a, f: each(enumerate(a), f),
        "rev_each": lambda a, f: each(zip(a[::-1]), f),
        "rev_eachi": lambda a, f: each(enumerate(a[::-1]), f),
        "all": lambda a, f: all(map(f, a)),
        "any": lambda a, f: any(map(f, a)),
        "map": lambda a, f: [f(x) for x in a],
        "mapi": lambda a, f: [f(*pair) for pair in enumerate(a)],
        "rev_map": lambda a, f: [f(x) for x in a][::-1],
        "filter": lambda a, f: [x for x in a if f(x)],
        "filter_map": lambda a, f: _present(map(f, a)),
        "flat_map": lambda a, f: list(chain.from_iterable(bounded(map(f, a)))),
        "flatten": lambda a: list(chain.from_iterable(a)),
        "fold": lambda a, f, init: reduce(f, a, init),
        "rev_fold": lambda a, f, init: reduce(f, reversed(a), init),
        "foldi": lambda a, f, init: reduce(lambda r, pair: f(pair[0], r, pair[1]), enumerate(a), init),
        "rev_foldi": lambda a, f, init: reduce(lambda r, pair: f(pair[0], r, pair[1]), enumerate(a[::-1]), init),
        "scan_left": lambda a, f, init: list(accumulate(a, f, initial=init)),
        "scan_right": lambda a, f, init: list(accumulate(a[::-1], f, initial=init))[::-1],
        "rev": lambda a: a[::-1],
        "iter2": lambda a: list(enumerate(a)),
        "Iter2::iter2": lambda a: a,
        "Iter2::each": each,
        "contains": lambda a, x: x in a,
        "count_if": lambda a, f: sum(map(f, a)),
        **{f"{name}::count": lambda a, x: a.count(x) for name in ("Array", "ArrayView")},
        "search": lambda a, x: a.index(x) if x in a else None,
        "search_by": lambda a, f: first(at for at, x in enumerate(a) if f(x)),
        "find_first": lambda a, f: first(filter(f, a)),
        "List::find": lambda a, f: first(filter(f, a)),
        "findi": lambda a, f: first(x for at, x in enumerate(a) if f(x, at)),
        "lookup": lambda a, key: first(value for other, value in a if other == key),
        "find": lambda a, part: first(_finds(a, part)),
        "rev_find": lambda a, part: first(_finds(a, part)[::-1]),
        "binary_search": lambda a, x: _search(a, lambda item: sign(item, x)),
        "binary_search_by": _search,
        "is_sorted": lambda a: a == sorted(a),
        "starts_with": lambda a, part: a[: len(part)] == part,
        "ends_with": _ends_with,
        "strip_prefix": lambda a, part: a[len(part) :] if a[: len(part)] == part else None,
        "strip_suffix": lambda a, part: a[: len(a) - len(part)] if _ends_with(a, part) else None,
        "concat": lambda a, b: a + b,
        "rev_concat": lambda a, b: a[::-1] + b,
        "repeat": _repeat,
        "Array::split": _split,
        "rev_iter2": lambda a: list(enumerate(a[::-1])),
        "Iter2::next": first,
        "zip": lambda a, b: list(zip(a, b, strict=False)),
        "unzip": lambda a: ([x for x, _ in a], [y for _, y in a]),
        "chunks": lambda a, n: [a[at : at + n] for at in range(0, len(a), positive(n))],
        "chunk_by": _chunk_by,
        "windows": lambda a, n: bounded(a[at : at + n] for at in range(len(a) - positive(n) + 1)),
        "suffixes": lambda a, include_empty=False: bounded(a[at:] for at in range(len(a) + include_empty)),
        "intersperse": lambda a, x: _between([[item] for item in a], [x]),
        "intercalate": _between,
        "join": lambda a, separator: separator.join(a),
        "List::remove": lambda a, x: a[: a.index(x)] + a[a.index(x) + 1 :] if x in a else a,
        "equal": lambda a, b: a == b,
        "compare": lambda a, b: known_if(len(a) == len(b), ordered(a, b)),
        "lexical_compare": sign,
        **{f"{name}::compare": _shorter_first for name in _SHORTER_FIRST},
    },
    new="empty",
    copy="from_array from_iter from_bytes from_fixed_array of to_array to_owned to_bytes iter",
    length="count",
    at="unsafe_get unsafe_nth",
    get="nth",
    head="front peek",
    last="back",
    unsafe_head="unsafe_peek",
    view="mut_view slice exact_view",
    equal="equal_to_bytes",
    rev="rev_iter from_iter_rev",
    search_by="find_index",
    starts_with="has_prefix is_prefix",
    ends_with="has_suffix is_suffix",
    strip_prefix="chop_prefix",
    strip_suffix="chop_suffix",
    concat="add",
    zip="zip_to_iter2",
)


def replace_contents(items: Items, new: Iterable[Value], result: Value = None) -> Value:
    items[:] = list(new)
    return result


def _cut(items: Items, where: slice) -> Items:
    taken = items[where]
    del items[where]
    return taken


def _fill(items: Items, value: Value, start: int = 0, end: int | None = None) -> None:
    where = span(items, start, end)
    if items:
        index(items, start)
    items[where] = [value] * (where.stop - start)


def blit(source: Items, source_at: int, target: Items, target_at: int, count: int) -> None:
    natural(count)
    target[span(target, target_at, target_at + count)] = source[span(source, source_at, source_at + count)]


def _blit_to(a: Items, target: Items, len: int | None = None, src_offset: int = 0, dst_offset: int = 0) -> None:
    blit(a, src_offset, target, dst_offset, a.__len__() if len is None else len)


def _growing_blit_to(a: Items, target: Items, len: int | None = None, src_offset: int = 0, dst_offset: int = 0) -> None:
    """Copy into a collection that grows if the copy goes past its end."""
    copied = a[span(a, src_offset, src_offset + natural(a.__len__() if len is None else len))]
    target[span(target, dst_offset).start : dst_offset + copied.__len__()] = copied


def _swap(items: Items, i: int, j: int) -> None:
    items[i], items[j] = items[index(items, j)], items[index(items, i)]


def _sort_by(items: Items, key: Callback) -> None:
    """Sort in place, if the result would be the same for a sort that is not stable."""
    forwards = sorted(items, key=key)
    replace_contents(items, known_if(forwards == sorted(items, key=key, reverse=True)[::-1], forwards))


CHANGES: Models = with_aliases(
    {
        "set": lambda a, at, x: a.__setitem__(index(a, at), x),
        "push": lambda a, x: a.append(x),
        "push_front": lambda a, x: a.insert(0, x),
        "insert": lambda a, at, x: a.insert(span(a, at).start, x),
        "append": lambda a, b: a.extend(b),
        "pop": lambda a: a.pop() if a else None,
        "pop_front": lambda a: a.pop(0) if a else None,
        "Queue::pop": lambda a: a.pop(0) if a else None,
        "unsafe_pop": lambda a: a.pop(index(a, len(a) - 1)),
        "unsafe_pop_front": lambda a: a.pop(index(a, 0)),
        "Queue::unsafe_pop": lambda a: a.pop(index(a, 0)),
        "transfer": lambda a, b: None if a is b else replace_contents(a, [], b.extend(a)),
        "remove": lambda a, at: a.pop(index(a, at)),
        "drain": lambda a, begin, end: _cut(a, span(a, begin, end)),
        "Deque::drain": lambda a, start, len=None: _cut(a, span(a, start, None if len is None else start + len)),
        "clear": lambda a: a.clear(),
        "truncate": lambda a, n: replace_contents(a, a[: natural(n)]),
        "resize": lambda a, n, x: replace_contents(a, (a + [x] * size(n))[:n]),
        "reserve_capacity": lambda a, n: required(n >= 0, Breach.NEGATIVE),
        "release_unused": lambda a, placeholder: None,
        "shrink_to_fit": lambda a: None,
        "retain": lambda a, f: replace_contents(a, filter(f, a)),
        "retain_map": lambda a, f: replace_contents(a, _present(map(f, a))),
        "extract_if": lambda a, f: replace_contents(a, [x for x in a if not f(x)], [x for x in a if f(x)]),
        "dedup": lambda a: replace_contents(a, [x for at, x in enumerate(a) if at == 0 or a[at - 1] != x]),
        "map_in_place": lambda a, f: replace_contents(a, map(f, a)),
        "mapi_in_place": lambda a, f: replace_contents(a, [f(*pair) for pair in enumerate(a)]),
        "rev_in_place": lambda a: a.reverse(),
        "swap": _swap,
        "fill": _fill,
        "blit_to": _blit_to,
        "Array::blit_to": _growing_blit_to,
        "Deque::blit_to": _growing_blit_to,
        "unsafe_blit": lambda target, at, source, source_at, n: blit(source, source_at, target, at, n),
        "sort": lambda a: a.sort(),
        "sort_by_key": _sort_by,
        "sort_by": lambda a, compare: _sort_by(a, cmp_to_key(compare)),
    },
    set="unsafe_set",
    push="push_back write_byte",
    append="push_iter write_bytes write_bytesview write_iter",
    pop="pop_back",
    unsafe_pop="unsafe_pop_back",
    remove="remove_at",
    clear="reset",
    unsafe_blit="unsafe_blit_fixed",
    sort="stable_sort",
)
QUERIES["ArrayView::blit_to"] = _growing_blit_to
