"""Under Valgrind, no branch or address in key generation or signing depends on a secret.
runners/tests/host/test_gate.py shows that the same check catches planted leaks."""

import pytest

from mpcbench_runner.host import machine
from mpcbench_runner.host.constant_time import check_constant_time

from .builds import build, case, host_implementations, resolve

SPECS = [
    "picnic3-L1",
    "picnic-L1-UR",
    "picnic-L1-FS-haraka",
    "picnic2-L1-FS:n=129,s=43,r=4,N=11,M=41,tau=24,hedged=true",
    "picnic3-L1:n=128,s=10,r=20,N=7,M=67,tau=20",
    "picnic3-iL1-M72",
    "biscuit128f",
    "biscuit128f-r1",
    "biscuit128f:q=251,n=48,m=51,N=100,tau=20",
    "biscuit256f:q=65521,n=9,m=12,N=2,tau=7",
    "biscuit192f:q=2,n=101,m=107,N=8,tau=11,compact_sk=true",
    "biscuit128f:q=8192,n=7,m=10,N=6,tau=3",
]
USUAL = {
    (SPECS[0], "avx2", "gcc"),
    (SPECS[0], "portable", "clang"),
    (SPECS[0], "m4-small", "gcc"),
    (SPECS[1], "avx2", "gcc"),
    (SPECS[1], "portable", "gcc"),
    (SPECS[6], "avx2", "gcc"),
    (SPECS[6], "portable", "gcc"),
    (SPECS[7], "avx2", "clang"),
    (SPECS[8], "avx2", "gcc"),
    (SPECS[10], "m4-small", "gcc"),
}


@pytest.mark.parametrize(
    ("spec", "implementation", "compiler"),
    [
        case(spec, name, compiler, usual=(spec, name, compiler) in USUAL)
        for spec in SPECS
        for name in host_implementations(spec)
        for compiler in ("gcc", "clang")
        if name != "avx512"
    ],
)
def test_secrets_choose_no_branch_and_no_address(spec, implementation, compiler):
    if lacking := machine.lacks(resolve(spec).implementations[implementation]):
        pytest.skip(f"this CPU lacks {lacking}")

    found = check_constant_time(build(spec, implementation, compiler))

    assert found.verdict == "passed", found.detail
