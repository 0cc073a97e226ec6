"""What a program written against something old would miss in something new.

Every function yields one line for each break, and nothing for an addition.
"""

from collections.abc import Iterator
from typing import Any

Json = Any

# Written for people, and free to be reworded.
_PROSE = {"description", "detail", "blocked", "message", "notice", "summary", "text", "label"}
# What one machine or moment has to say, and another may not.
_CIRCUMSTANTIAL = {"governor", "turbo", "smt", "steal_share", "disturbances", "notes"}


def _kind(value: Json) -> str:
    return "number" if type(value) in (int, float) else type(value).__name__


def lost_values(old: Json, new: Json, place: str = "", *, strict: bool = False) -> Iterator[str]:
    """Old keys keep their values, and old items their order. `strict` holds prose to that too."""
    if _kind(old) != _kind(new):
        yield f"{place}: {old!r:.80} became {new!r:.80}"
    elif isinstance(old, dict):
        for key, value in old.items():
            if key not in new:
                yield f"{place}.{key}: gone"
            elif strict or not _may_differ(key, old, new):
                yield from lost_values(value, new[key], f"{place}.{key}", strict=strict)
    elif isinstance(old, list):
        start = 0
        for index, item in enumerate(old):
            closest: list[str] = []
            for position in range(start, len(new)):
                breaks = list(lost_values(item, new[position], f"{place}[{index}]", strict=strict))
                if not breaks:
                    start = position + 1
                    break
                closest = min(closest or breaks, breaks, key=len)
            else:
                yield from closest or [f"{place}[{index}]: gone"]
    elif old != new:
        yield f"{place}: {old!r:.80} became {new!r:.80}"


def _may_differ(key: str, old: Json, new: Json) -> bool:
    if key == "total" and old.keys() & {"items", "rankings"}:
        return isinstance(new[key], int) and new[key] >= old[key]
    return key in _PROSE and isinstance(old[key], str) and isinstance(new[key], str)


def lost_shapes(old: Json, new: Json, place: str = "") -> Iterator[str]:
    """For what is made afresh each time: old keys remain, with values of the same kind."""
    if old is None:
        return
    if _kind(old) != _kind(new):
        yield f"{place}: a {_kind(old)} became {new!r:.80}"
    elif isinstance(old, dict):
        for key, value in old.items():
            if key not in new:
                yield f"{place}.{key}: gone"
            elif new[key] or key not in _CIRCUMSTANTIAL:
                yield from lost_shapes(value, new[key], f"{place}.{key}")
    elif isinstance(old, list):
        for item in old:
            tries = (list(lost_shapes(item, other, f"{place}[]")) for other in new)
            yield from min(tries, key=len, default=[f"{place}: now empty"])
