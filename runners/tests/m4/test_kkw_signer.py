"""What `m4` makes of the room that Picnic2 and Picnic3 leave on the STM32F407."""

import pytest

from mpcbench.design.schemes import model_of
from mpcbench.results.options import RunOptions
from mpcbench.sets.catalogue import Catalogue
from mpcbench_runner.measure import measure

pytestmark = pytest.mark.full


def measured(spec, **options):
    parameter_set = Catalogue.local().resolve(spec)
    found = measure(parameter_set, RunOptions(target="emu-stm32f407", samples=1, **options))
    assert found.status == "ok", found.detail
    assert found.implementation == "m4"
    return model_of(parameter_set), found.operations


def test_picnic3_keeps_to_its_budget_of_cycles():
    _, found = measured("picnic3-L1")

    assert found["sign"].samples[0] <= 175_000_000
    assert found["verify"].samples[0] <= 130_000_000


def test_a_signer_that_fills_its_room_with_sums_fits_beside_a_long_message():
    """Half of the sums fit, so that the second move takes both of its ways."""
    spec = "picnic3-L1:n=21,s=7,r=48,N=3,M=340,tau=40"

    model, found = measured(spec, message_bytes=10240, profile=True)

    assert found["sign"].stack_bytes > 70_000
    predicted = model.cost_terms(model.work(10240), "m4")["permutations"]
    assert predicted == pytest.approx(found["sign"].profile.permutations, rel=0.02)
