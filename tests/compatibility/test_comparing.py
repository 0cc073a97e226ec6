"""Each comparison notices a break, and lets an addition pass."""

import copy
from typing import Literal

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field, create_model

from .recorder import surfaces
from .recorder.comparing import lost_shapes, lost_values, surface_breaks
from .recorder.playing import Example

documents = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("ab", max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xyz"), inner),
    max_leaves=8,
)


def enlarged(document):
    if isinstance(document, dict):
        return {"added": 1} | {key: enlarged(value) for key, value in document.items()}
    if isinstance(document, list):
        return ["added", *map(enlarged, document)]
    return document


@given(documents)
def test_additions_pass_and_taking_them_away_does_not(document):
    old = {"x": document}
    for compare in (lost_values, lost_shapes):
        assert not any(compare(old, enlarged(old)))
        assert any(compare(enlarged(old), old))


@pytest.mark.parametrize(
    ("old", "new", "values_last", "shape_lasts"),
    [
        ({"median": 5}, {"median": 5.0}, True, True),
        ({"median": 5}, {"median": 6}, False, True),
        ({"median": 5}, {"median": "5"}, False, False),
        ({"median": 5}, {"median": None}, False, False),
        ({"median": 1}, {"median": True}, False, False),
        ({"median": None}, {"median": 5}, False, True),
        ({"median": None}, {"mean": None}, False, False),
        ([1, 2], [2, 1], False, True),
        ([1, 1], [1], False, True),
        ([1], [], False, False),
        ({"detail": "Old words"}, {"detail": "New words"}, True, True),
        ({"detail": "Old words"}, {"detail": None}, False, False),
        ({"governor": "performance"}, {"governor": None}, False, True),
        ({"items": [], "total": 2}, {"items": [], "total": 3}, True, True),
        ({"items": [], "total": 2}, {"items": [], "total": 1}, False, True),
        ({"total": 2}, {"total": 3}, False, True),
    ],
)
def test_answers(old, new, values_last, shape_lasts):
    for exact, lasts in ((True, values_last), (False, shape_lasts)):
        was, now = (Example(action="GET /", exact=exact, answer=each) for each in (old, new))
        assert any(was.breaks(now)) != lasts


def test_stored_prose_and_statuses_may_not_change():
    assert any(lost_values({"detail": "Old"}, {"detail": "New"}, strict=True))
    assert any(Example(action="GET /", status=200).breaks(Example(action="GET /", status=401)))


def described(side, fields):
    inner = create_model("Inner", **fields)
    schema = create_model("Outer", rows=(dict[str, list[inner]] | None, ...)).model_json_schema()
    return {side: {"document": schema}, "definitions": schema["$defs"]}


def one(kind, default=..., **constraints):
    return {"key": (kind, Field(default, **constraints))}


@pytest.mark.parametrize(
    ("old", "new", "as_input", "as_output"),
    [
        (one(int), one(int) | {"more": (int, 0)}, None, None),
        (one(int), one(int) | {"more": (int, ...)}, "more: now required", None),
        (one(int, 0), {}, "key: gone", "key: gone"),
        (one(int), one(str), "type integer became", "type integer became"),
        (one(int), one(float), None, "type integer became number"),
        (one(int), one(int | None), None, "became null"),
        (one(int | None), one(int), "type null became", None),
        (one(int), one(int, 0), None, "may now be left out"),
        (one(int, 0), one(int), "by default", None),
        (one(int, 0), one(int, 1), "by default: 0 became 1", None),
        (one(int, le=9), one(int, le=10), None, None),
        (one(int, le=9), one(int, le=8), "maximum 9 became 8", None),
        (one(int), one(int, ge=0), "minimum None became 0", None),
        (one(str), one(str, pattern="a"), "pattern", None),
        (one(str), one(Literal["a"]), "now only one of", None),
        (one(Literal["a"]), one(Literal["a", "b"]), None, None),
        (one(Literal["a", "b"]), one(Literal["a"]), "'b' is gone", "'b' is gone"),
        (one(tuple[int, int]), one(tuple[int, str]), "[1]: type", "[1]: type"),
        (one(int), one(int) | {"__config__": {"extra": "forbid"}}, "unknown keys", None),
    ],
)
def test_schemas(old, new, as_input, as_output):
    for side, expected in (("inputs", as_input), ("outputs", as_output)):
        found = " ".join(surface_breaks(described(side, old), described(side, new)))
        assert expected in found if expected else not found


@pytest.mark.parametrize(
    ("spellings", "traits", "expected"),
    [
        (["--count", "-n", "--number"], {"type": click.IntRange(0, 99)}, None),
        (["--number", "-n"], {}, "--count: gone"),
        (["--count"], {}, "-n: gone"),
        (["--count", "-n"], {"type": click.IntRange(2, 9)}, "minimum 1 became 2"),
        (["--count", "-n"], {"default": 4}, "3 became 4"),
        (["--count", "-n"], {"required": True}, "now required"),
        (["--count", "-n"], {"type": None, "is_flag": True}, "became boolean"),
    ],
)
def test_flags(spellings, traits, expected):
    def surface(names, **changes):
        option = click.Option(names, **{"type": click.IntRange(1, 9), "default": 3} | changes)
        group = click.Group(commands=[click.Command("run", params=[option])])
        return {"inputs": dict(surfaces.describe_command(group, "tool"))}

    found = " ".join(surface_breaks(surface(["--count", "-n"]), surface(spellings, **traits)))
    assert expected in found if expected else not found


@pytest.mark.parametrize(
    ("new", "lasts"),
    [
        (lambda a, b=1, c=2: None, True),
        (lambda a, b=1, *, c: None, False),
        (lambda a, c=2, b=1: None, False),
        (lambda a, *, b=1: None, False),
        (lambda a, b=2: None, False),
    ],
)
def test_functions(new, lasts):
    functions = (lambda a, b=1: None, new)
    both = [{"inputs": {"f": surfaces.describe_function(each)}} for each in functions]
    assert any(surface_breaks(*both)) != lasts


def test_c_declarations_keep_their_types_and_not_their_names():
    header = "/* void f(int x); */\n#define MARK(a, b) 0\nint g(const char *name,\n  unsigned n);\n"
    assert surfaces.declarations(header) == ["MARK(_, _)", "int g(const char *, unsigned);"]


@pytest.mark.parametrize(
    "path",
    [
        ("routes", "inputs", "GET /api/v1/results"),
        ("routes", "inputs", "GET /api/v1/comparison", "properties", "spec"),
        ("routes", "definitions", "Operation", "properties", "median"),
        ("routes", "definitions", "RunOptions-Input", "properties", "seed"),
        ("routes", "definitions", "EngineDescription", "properties", "description"),
        ("commands", "inputs", "mpcbench run", "properties", "--impl"),
        ("files", "definitions", "NamedSet", "properties", "known_answer"),
        ("settings", "inputs", "environment", "properties", "MPCBENCH_MAX_SETS"),
        ("views", "facts", "reporting_v1.series", "counter"),
        ("metrics", "facts", "mpcbench_jobs", "labels", 0),
        ("c_interface", "facts", "mpcbench_hooks.h", 0),
        ("python", "inputs", "mpcbench_runner.emulator.EmulatedBoard.run"),
        ("names", "facts", "picnic3-L1", "fingerprint"),
        ("migrations", "facts", "0001_service.py"),
    ],
    ids=lambda path: f"{path[0]}-{path[-1]}",
)
def test_a_removal_from_a_real_surface_is_noticed(recorded, path):
    part, *parents, key = path
    old = recorded(f"surface/{part}")
    holder = new = copy.deepcopy(old)
    for parent in parents:
        holder = holder[parent]
    del holder[key]
    assert any(surface_breaks(old, new))
