"""The schema of a manifest and of its parameters."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpcbench.errors import InputError
from mpcbench.sets.manifest import fold_name, parse_manifest
from mpcbench.sets.parameters import Parameter, format_value

HEAD = 'name = "x"\nversion = "1"\nlicence = "MIT"\nimplementations.plain = {}\nsets.small = {}\n'
INTEGER = Parameter(type="integer", define="A", default=0, minimum=-5, maximum=1000)
BOOLEAN = Parameter(type="boolean", define="B", default=False)
CHOICE = Parameter(type="choice", define="C", default="fs", choices={"fs": 0, "ur": "UNRUH"})


def parameter(name="a", **keys):
    fields = {"type": '"integer"', "define": f'"{name}"', "default": 1, "minimum": 1, "maximum": 9}
    text = ", ".join(f"{key} = {value}" for key, value in (fields | keys).items() if value != "")
    return f"parameters.{name} = {{{text}}}\n"


def test_the_least_manifest_even_as_windows_saves_it():
    manifest = parse_manifest(HEAD.replace("\n", "\r\n").encode("utf-8-sig"))
    assert manifest.implementations["plain"].platforms == ["host"]


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ('implementations.m = {unmasked = ["plane"]}', "plane, which is no unmasked"),
        ('implementations.m = {unmasked = ["m"]}', "m, which is no unmasked"),
        ('implementations.m = {supersedes = ["plain"]}', "plain, which is no implementation of"),
        ("sorces = []", "sorces: is not a known key"),
        ('sources = ["../a.c"]', "inside the engine's tree"),
        ('sources = ["/etc/passwd"]', "inside the engine's tree"),
        ('include_dirs = ["-I/"]', "inside the engine's tree"),
        ('defines = {A = "1\\n#include <x>"}', "defines.A"),
        ('defines = {"A B" = 1}', "defines.A B: must hold only letters, digits and _"),
        ("sources = 3", "sources: must be a list"),
        ('sets."a b" = {}', "sets.a b: must start with a letter or digit"),
        ('sets.big = {extends = "later"}', "no earlier set"),
        ("sets.SMA_LL = {}", "differ only in case or punctuation"),
        ("sets.big = {parameters = {a = 1}}", "no parameter is declared as a"),
        ('level = "a"', "no parameter known there"),
        (parameter(when='"b"') + parameter("b"), "no parameter known there"),
        (parameter(maximum=""), "needs a minimum and a maximum"),
        (parameter(default=10), "from 1 to 9"),
        (parameter(default='"1"'), "plain integer"),
        (parameter(type='"choice"'), "lists choices"),
        (parameter() + parameter("b", define='"a"'), "share the macro a"),
        ("name = ", "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("a = " + "9" * 5000, "not valid TOML"),
    ],
    ids=lambda text: text[:30],
)
def test_faults_are_named(more, cause):
    with pytest.raises(InputError, match=cause):
        parse_manifest((HEAD + more).encode())


@pytest.mark.parametrize(
    ("declared", "given_", "value", "macro"),
    [
        (INTEGER, " 16.0 ", 16, "16"),
        (INTEGER, "-5", -5, "-5"),
        (BOOLEAN, "YES", True, "1"),
        (BOOLEAN, 0, False, "0"),
        (CHOICE, "UR", "ur", "UNRUH"),
    ],
)
def test_spellings(declared, given_, value, macro):
    assert repr(declared.read("p", given_)) == repr(value)
    assert declared.macro_value(value) == macro
    assert declared.read("p", format_value(value)) == value


@pytest.mark.parametrize(
    "text", ["1001", "16.5", "1.000", "0x10", "1_0", "\uff11", "1;2", "", True]
)
def test_what_is_no_value_names_its_field(text):
    with pytest.raises(InputError, match="whole number from -5 to 1000") as refusal:
        INTEGER.read("p", text)
    assert refusal.value.field == "p"


@given(st.sampled_from([INTEGER, BOOLEAN, CHOICE]), st.text() | st.integers())
def test_only_declared_values_reach_the_compiler(declared, given_):
    try:
        macro = declared.macro_value(declared.read("p", given_))
    except InputError:
        return
    assert macro == "UNRUH" or -5 <= int(macro) <= 1000


def test_names_ignore_case_and_punctuation():
    assert fold_name("Picnic3_L1") == fold_name("picnic3-l1") != fold_name("picnic3-L3")
