"""What `explore` predicts from. If a reference is stale, run scripts/measure_references.py."""

import pytest

from mpcbench.design.explore.references import references_of
from mpcbench.design.schemes import model_of
from mpcbench.results.options import RunOptions
from mpcbench.results.targets import TARGETS
from mpcbench.sets.catalogue import Catalogue
from mpcbench_runner.emulator import MODEL_VERSION
from mpcbench_runner.measure import measure

CATALOGUE = Catalogue.local()


@pytest.mark.parametrize("spec", ["biscuit128f", "picnic3-L1"])
def test_references_are_of_this_cycle_model_and_every_emulated_board(spec):
    references = references_of(CATALOGUE.resolve(spec).engine)
    emulated = {name for name, target in TARGETS.items() if target.kind == "emulated"}
    assert references.cycle_model == str(MODEL_VERSION)
    assert set(references.fitted) == set(references.held_out) == emulated


@pytest.mark.full
@pytest.mark.parametrize(
    ("spec", "target"),
    [
        ("biscuit128f:N=16,tau=8", "emu-stm32f407"),
        ("picnic3-L1:N=16,M=42,tau=6", "emu-nucleo-l4r5zi"),
    ],
)
def test_a_reference_is_what_is_measured_today(spec, target):
    parameter_set = CATALOGUE.resolve(spec)
    references = references_of(parameter_set.engine)
    options = RunOptions(target=target, implementation=references.implementation, samples=1)
    measurement = measure(parameter_set, options)
    tolerance = 0.001 if measurement.build.compiler == references.compiler else 0.05
    expected = pytest.approx([references.fitted[target][spec]], rel=tolerance)
    assert measurement.operations["sign"].samples == expected


@pytest.mark.parametrize(
    ("spec", "implementation"),
    [
        ("picnic-L1-full:T=12", "m4-small"),
        *(
            pytest.param(*case, marks=pytest.mark.full)
            for case in [
                ("picnic-L1-FS", "m4"),
                ("picnic-L1-UR:T=20", "m4"),
                ("picnic3-L1:N=64,M=20,tau=2", "m4-small"),
                ("picnic3-L5:N=2,M=200,tau=8", "m4-small"),
                ("biscuit128f:N=16,tau=8", "m4-small"),
            ]
        ),
    ],
)
def test_the_work_that_little_ram_adds_is_as_counted(spec, implementation):
    parameter_set = CATALOGUE.resolve(spec)
    options = RunOptions(
        target="emu-stm32f407", implementation=implementation, samples=1, profile=True
    )
    counted = measure(parameter_set, options).operations["sign"].profile.permutations
    model = model_of(parameter_set)
    work = model.work(options.message_bytes)
    assert counted > 1.03 * work.sign.permutations
    predicted = model.cost_terms(work, implementation)["permutations"]
    assert predicted == pytest.approx(counted, rel=0.03)
