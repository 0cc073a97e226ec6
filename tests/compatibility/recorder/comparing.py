"""What a program written against something old would miss in something new.

Every function yields one line for each break, and nothing for an addition.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

Json = Any

# Written for people, and free to be reworded.
_PROSE = {"description", "detail", "blocked", "message", "notice", "summary", "text", "label"}
# What one machine or moment has to say, and another may not.
_CIRCUMSTANTIAL = {"governor", "turbo", "smt", "steal_share", "disturbances", "notes"}
_FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")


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
    if key == "total" and "items" in old:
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


@dataclass
class Schemas:
    """Compares JSON Schemas. An input may only widen; an output may only gain keys and choices."""

    old_definitions: dict[str, Json]
    new_definitions: dict[str, Json]
    is_input: bool
    _open: set[tuple[str, str]] = field(default_factory=set)

    def breaks(self, old: Json, new: Json, place: str = "") -> Iterator[str]:
        if self.is_input and "default" in old:
            yield from lost_values(old["default"], new.get("default"), f"{place}, by default")
        pair = (old.get("$ref", ""), new.get("$ref", ""))
        if pair in self._open:
            return
        if all(pair):
            self._open.add(pair)
        olds, news = _forms(old, self.old_definitions), _forms(new, self.new_definitions)
        # Whatever was sent must still be taken; whatever is now sent must have been expected.
        if self.is_input:
            tries = [[list(self._form_breaks(o, n, place)) for n in news] for o in olds]
        else:
            tries = [[list(self._form_breaks(o, n, place)) for o in olds] for n in news]
        self._open.discard(pair)
        for candidates in tries:
            # A form of the right type explains more than one of the wrong type.
            yield from min(candidates, key=lambda found: (": type " in str(found[:1]), len(found)))

    def _form_breaks(self, old: Json, new: Json, place: str) -> Iterator[str]:
        sent, taken = (old, new) if self.is_input else (new, old)
        types = (sent.get("type"), taken.get("type"))
        if types[1] not in (None, types[0]) and types != ("integer", "number"):
            yield f"{place}: type {old.get('type')} became {new.get('type')}"
            return
        if taken.get("format") not in (None, sent.get("format")):
            yield f"{place}: format {old.get('format')} became {new.get('format')}"
        was, now = _choices(old), _choices(new)
        if now is not None and was is not None:
            yield from (f"{place}: choice {c!r} is gone" for c in was if c not in now)
        elif now is not None and self.is_input:
            yield f"{place}: now only one of {now}"
        if self.is_input:
            yield from _tightened(old, new, place)
        yield from self._member_breaks(old, new, place)

    def _member_breaks(self, old: Json, new: Json, place: str) -> Iterator[str]:
        for name, member in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from self.breaks(member, new["properties"][name], f"{place}.{name}")
            else:
                yield f"{place}.{name}: gone"
        was, now = set(old.get("required", ())), set(new.get("required", ()))
        if self.is_input:
            yield from (f"{place}.{name}: now required" for name in sorted(now - was))
        else:
            optional = (was - now) & set(new.get("properties", ()))
            yield from (f"{place}.{name}: may now be left out" for name in sorted(optional))
        old_parts, new_parts = _parts(old), _parts(new)
        for name in sorted(old_parts | new_parts):
            yield from self.breaks(old_parts.get(name, {}), new_parts.get(name, {}), place + name)


def _forms(schema: Json, definitions: dict[str, Json]) -> list[Json]:
    if "$ref" in schema:
        return _forms(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return [form for choice in choices for form in _forms(choice, definitions)]
    return [schema]


def _choices(schema: Json) -> list[Json] | None:
    return [schema["const"]] if "const" in schema else schema.get("enum")


def _parts(schema: Json) -> dict[str, Json]:
    """The schemas of an array's items, and of a mapping's keys and values."""
    values = next(iter(schema.get("patternProperties", {}).values()), None)
    parts = {f"[{index}]": item for index, item in enumerate(schema.get("prefixItems", ()))}
    parts |= {"[]": schema.get("items"), ".*": values or schema.get("additionalProperties")}
    parts[".(key)"] = schema.get("propertyNames")
    return {name: part for name, part in parts.items() if isinstance(part, dict)}


def _tightened(old: Json, new: Json, place: str) -> Iterator[str]:
    for bound in (*_FLOORS, *_CEILINGS):
        sign = 1 if bound in _FLOORS else -1
        if bound in new and (bound not in old or sign * new[bound] > sign * old[bound]):
            yield f"{place}: {bound} {old.get(bound)} became {new[bound]}"
    if new.get("pattern") not in (None, old.get("pattern")):
        yield f"{place}: pattern {old.get('pattern')} became {new['pattern']}"
    if set(new.get("patternProperties", ())) - set(old.get("patternProperties", ())):
        yield f"{place}: its keys must match another pattern"
    if new.get("additionalProperties") is False and old.get("additionalProperties") is not False:
        yield f"{place}: unknown keys are now refused"


def surface_breaks(old: Json, new: Json) -> Iterator[str]:
    """Of one part of the public surface, as `surfaces.py` describes them."""
    for side in ("inputs", "outputs"):
        definitions = old.get("definitions", {}), new.get("definitions", {})
        schemas = Schemas(*definitions, is_input=side == "inputs")
        for name, schema in old.get(side, {}).items():
            if name in new[side]:
                yield from schemas.breaks(schema, new[side][name], name)
            else:
                yield f"{name}: gone"
    yield from lost_values(old.get("facts", {}), new.get("facts", {}), strict=True)
