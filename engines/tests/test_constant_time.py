"""Under Valgrind, no branch or address in key generation or signing depends on a secret.
runners/tests/host/test_gate.py shows that the same check catches planted leaks."""

from mpcbench_runner.host.constant_time import check_constant_time

from .builds import build, on_native_builds


@on_native_builds(
    "picnic-L1-FS:scheme=picnic3,N=7,M=67,tau=20",
    "biscuit128f-r1",
    "biscuit256s:q=65521,n=9,m=12,N=2,tau=7",
    "biscuit128f:q=8192,n=7,m=10,N=6,tau=3,compact_sk=true",
)
def test_secrets_choose_no_branch_and_no_address(spec, implementation, compiler):
    found = check_constant_time(build(spec, implementation, compiler))

    assert found.verdict == ("not-checkable" if implementation == "avx512" else "passed"), found
