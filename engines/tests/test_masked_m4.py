"""The masked Picnic3 signers on the emulated Cortex-M4: answers, cost, and what the compiled code
does with shares."""

import itertools
import random

import numpy as np
import pytest

from mpcbench.design.describe import describe_set
from mpcbench.results.document import make_result
from mpcbench.results.leakage import LeakageOptions
from mpcbench.results.measurement import Status
from mpcbench.results.options import DEFAULT_MESSAGE_BYTES, RunOptions
from mpcbench_runner.build.variants import LEAKAGE
from mpcbench_runner.emulator.tracing import TraceRequest
from mpcbench_runner.leakage import collection
from mpcbench_runner.leakage.assess import layout_after_gate, open_collector
from mpcbench_runner.m4.measure import BoardJob
from mpcbench_runner.measure import measure
from mpcbench_runner.system.sandbox import open_sandbox

from .builds import MASKED, case, resolve

F407 = "emu-stm32f407"
THRESHOLD = 5.7
# Millions of cycles: Table 1 of Aranha et al., but for masked-half, where we promise less.
MOST_CYCLES = {"none": 460, "sni": 1661, "dom": 1287, "ind": 855, "selective": 613, "half": 330}
HEDGING, FORMAT = "masking-needs-hedging", "masking-leaves-key-exposure"


def result_on_the_board(spec, implementation):
    options = RunOptions(target=F407, implementation=implementation, samples=1)
    result = make_result(describe_set(resolve(spec)), "0", options, measure(resolve(spec), options))
    assert result.status is Status.OK, result.detail
    assert {check.name: check.outcome for check in result.gate.checks}["known-answer"] == "passed"
    return result


@pytest.mark.parametrize("row", [case(row, usual=row == "half") for row in MOST_CYCLES])
def test_level_one_gives_its_answer_within_its_cycles_and_stack(row):
    result = result_on_the_board("picnic3-L1", f"masked-{row}")

    signing = result.operations["sign"]
    assert signing.median <= MOST_CYCLES[row] * 10**6
    assert signing.stack_bytes <= 32_000
    assert signing.random_bytes == signing.mask_bytes > 0
    assert {HEDGING, FORMAT} <= {warning.id for warning in result.warnings}


@pytest.mark.full
@pytest.mark.parametrize(
    ("spec", "implementation"),
    [
        ("picnic3-L3-sep:hedged=true", "masked-half"),
        ("picnic3-L5-sep:hedged=true", "masked-half"),
        ("picnic3-L1-sep:hedged=true,hash=haraka,M=20,tau=8", "masked-none"),
        *(("picnic3-L5-sep:hedged=true,hash=turboshake,s=9,N=5,M=9,tau=4", n) for n in MASKED),
    ],
)
def test_a_hedged_and_separated_set_gives_the_hosts_answer_and_needs_no_warning(
    spec, implementation
):
    result = result_on_the_board(spec, implementation)

    signing = result.operations["sign"]
    assert signing.random_bytes - signing.mask_bytes == 24 + 8 * result.level
    assert not {HEDGING, FORMAT} & {warning.id for warning in result.warnings}


def everything_fixed_against_random(options):
    """Hedging makes tapes and masked values random in both groups of the usual test, which so
    cannot tell whether they are masked. Here the first group repeats its coins and message too."""
    chance = random.Random(0)
    for index in itertools.count(1):
        group, masks = chance.getrandbits(1), chance.getrandbits(64)
        yield TraceRequest(
            group=group,
            key_stream=2 * index * group,
            coin_stream=2 * index * group + 1,
            mask_seed=masks if options.masks == "fresh" else 0,
        )


# The harness, and what moves or hashes the message, the coins, the salt and the commitments.
HANDLES_PLAIN_VALUES = (
    *("firmware_", "mpcbench_seeded", "randombytes", "memcpy", "memset", "share_fence"),
    *("masked_coins", "masked_decode", "xof_", "keccak_m4_", "prove_instance", "instance_leaf"),
)
HANDLES_SHARES = {
    *("masked_linear_steps", "masked_chi_iota", "add_masks", "add_cross_terms", "add_tape"),
    *("mpc_preprocess", "start_broadcast", "round_product", "start_gates", "swap_share"),
    *("read_gate_masks", "join_rounds"),
}


@pytest.mark.parametrize(
    ("implementation", "traces"),
    [case("masked-ind", 300, usual=True), *(case(f"masked-{r}", 2000) for r in ("dom", "sni"))],
)
def test_no_register_of_the_code_on_shares_depends_on_any_input(
    monkeypatch, implementation, traces
):
    monkeypatch.setattr(collection, "trace_requests", everything_fixed_against_random)
    chosen = resolve("picnic3-L1-sep:hedged=true,N=2,M=2,tau=1")
    options = LeakageOptions(implementation=implementation, traces=traces)
    job = BoardJob(chosen, options.run_options(), implementation, open_sandbox(chosen.engine))
    fitting = job.build(DEFAULT_MESSAGE_BYTES, LEAKAGE)

    with open_collector(fitting, layout_after_gate(fitting), options) as collector:

        def leaking_functions(**changes):
            t = collector.collect(options.model_copy(update=changes), "tracing").t
            over = (np.abs(t).max(axis=1) > THRESHOLD) & (collector.points.regions == 0)
            addresses = np.unique(collector.points.addresses[over])
            names = (collector.program.place_of(int(address))[0] for address in addresses)
            return {name.removeprefix("mpcbench_engine_").partition(".")[0] for name in names}

        masked, control = leaking_functions(), leaking_functions(masks="fixed", traces=100)

    assert {name for name in masked if not name.startswith(HANDLES_PLAIN_VALUES)} == set()
    assert control >= HANDLES_SHARES
