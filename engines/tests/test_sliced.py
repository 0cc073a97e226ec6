"""Picnic1's bit-sliced batches, which only a board's `m4` has, built for the host."""

import random

import pytest

from mpcbench_runner.build import variants

from .builds import SMALL_SETS, build, case
from .driver import OK, Driver

WITH_BATCHES = variants.Variant(("-DSTREAMED_BATCH_BYTES=65536", "-O1"))


@pytest.mark.parametrize(
    "spec",
    [
        case(SMALL_SETS["picnic1"], usual=True),
        # Both forms of LowMC, with blocks in fours and left over, and batches that are not full.
        case("picnic-L1-FS:n=77,s=14,r=5,T=33"),
        case("picnic-L1-full:n=96,s=25,r=3,T=1"),
        case("picnic-L3-full:n=57,s=19,r=4,T=20"),
    ],
)
def test_batches_sign_and_verify_as_single_repetitions_do(spec):
    draw = random.Random(22)
    batched = build(spec, "m4-small", "clang", variants.SANITIZERS, WITH_BATCHES)
    with Driver(batched) as sliced, Driver(build(spec, "m4-small")) as plain:
        for _ in range(5):
            pk, sk = plain.keypair(random=draw.randbytes(256)).outputs
            message, coins = draw.randbytes(20), draw.randbytes(256)
            signed = plain.sign(message, sk, random=coins).written

            assert sliced.sign(message, sk, random=coins).written == signed
            assert sliced.stream(message, sk, random=coins).written == signed
            assert sliced.open(signed, pk).status == OK
