"""Picnic2's parties, where a streamed signer or verifier runs 32 of them at once."""

import random

import pytest

from .builds import build, case
from .driver import OK, Driver

SETS = [
    case("picnic2-L1-FS:n=22,s=3,r=3,N=37,M=9,tau=8", usual=True, name="two squares"),
    case("picnic2-L3-FS:n=33,s=11,r=5,N=17,M=20,tau=19", name="a full layer"),
    case("picnic2-L1-FS:n=64,s=8,r=4,N=32,M=6,tau=5,interactive=true", name="no padding"),
]


@pytest.mark.parametrize("spec", SETS)
def test_they_give_the_bytes_of_single_parties(spec):
    draw = random.Random(22)
    with Driver(build(spec, "m4-small")) as sliced, Driver(build(spec, "portable")) as single:
        for _ in range(20):
            seed, message = draw.randbytes(48), draw.randbytes(33)

            pk, _, signed = answer = sliced.answer(seed, message)

            assert answer == single.answer(seed, message)
            assert sliced.open(signed, pk).status == OK
