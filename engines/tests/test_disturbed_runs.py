"""Picnic1's stored signer implies its last party, and must still notice a fault in any run."""

from pathlib import Path

import pytest

from mpcbench_runner.build.builder import NAMESPACE
from mpcbench_runner.build.linker import link_program

from .builds import build, case, fastest
from .driver import OK, REJECTED

WRAPPED = ("lowmc_trace", "lowmc_read", "lowmc_advance")
# An even number of groups for any number of lanes, in more than one batch.
SETS = ["picnic-L1-FS:n=22,s=3,r=3,T=80", "picnic-L1-full:n=21,s=7,r=3,T=80"]


@pytest.mark.parametrize(
    ("spec", "implementation"),
    [
        case("picnic-L1-UR", fastest("picnic-L1-UR"), usual=True),
        *(case(spec, name) for spec in SETS for name in dict.fromkeys([fastest(spec), "portable"])),
    ],
)
def test_no_signature_comes_from_a_disturbed_run(spec, implementation):
    program = link_program(
        build(spec, implementation),
        engine_sources=[Path(__file__).with_name("disturbed_runs.c")],
        link_flags=[f"-Wl,--wrap={NAMESPACE}_{name}" for name in WRAPPED],
    )

    *disturbed, undisturbed = map(int, program.run().output.split())

    assert set(disturbed) == {REJECTED}
    assert undisturbed == OK
