"""What an engine's objects offer to a program, and what they need from it."""

import io

import pytest
from elftools.elf.elffile import ELFFile

from mpcbench_runner.builder import NAMESPACE

from .builds import build, case, host_implementations

SPECS = ["picnic3-L1", "picnic-L1-FS-haraka", "picnic2-L1-FS", "picnic3-iL1-M72", "biscuit128f"]
SPECS += ["biscuit128f:q=251,n=48,m=51,N=100,tau=20"]
USUAL = {("picnic3-L1", "m4-small"), ("picnic3-L1", "avx512"), ("biscuit128f", "avx512")}
FROM_THE_HARNESS = {"randombytes", "crypto_declassify"}
FROM_THE_C_LIBRARY = {"aligned_alloc", "free", "memcmp", "memcpy", "memmove", "memset"}
FROM_THE_COMPILER = ("__", "_GLOBAL_OFFSET_TABLE_")


@pytest.mark.parametrize(
    ("spec", "implementation"),
    [
        case(spec, name, usual=(spec, name) in USUAL or name == "avx2")
        for spec in SPECS
        for name in host_implementations(spec)
    ],
)
def test_globals_carry_the_namespace_and_nothing_static_is_writable(spec, implementation):
    built, defined, needed = build(spec, implementation), set(), set()
    _adapter, *objects = built.objects
    for path in objects:
        table = ELFFile(io.BytesIO(path.read_bytes())).get_section_by_name(".symtab")
        for symbol in table.iter_symbols() if table else ():
            if symbol["st_info"]["bind"] != "STB_LOCAL":
                (needed if symbol["st_shndx"] == "SHN_UNDEF" else defined).add(symbol.name)

    assert f"{NAMESPACE}_keypair" in defined
    assert {name for name in defined if not name.startswith(NAMESPACE)} == set()
    outside = needed - defined - FROM_THE_HARNESS - FROM_THE_C_LIBRARY
    assert {name for name in outside if not name.startswith(FROM_THE_COMPILER)} == set()
    assert built.footprint.static_bytes == 0
