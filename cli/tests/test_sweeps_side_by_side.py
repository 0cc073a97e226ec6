"""`run` measures several sets at once on an emulated board, and no figure shows it."""

import json
import os
import threading
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from mpcbench.errors import LabFaultError
from mpcbench.results.targets import find_target
from mpcbench_cli.local.measuring import measure_in_order
from mpcbench_runner.system import parallel

pytestmark = pytest.mark.skipif(parallel.CORES < 2, reason="one core runs one job")
EMULATED = "emu-stm32f407"


class Engine:
    built_in = True


@pytest.mark.parametrize(("fault", "expected"), [(False, ["slow", "quick"]), (True, ["quick"])])
def test_results_are_kept_in_the_sets_order_and_a_fault_loses_none(fault, expected):
    sets = [SimpleNamespace(engine=Engine(), family=None, name=name) for name in ("slow", "quick")]
    overtaken, kept = threading.Event(), []

    def measure(parameter_set, _show):
        if parameter_set.name == "slow":
            overtaken.wait()
            if fault:
                raise LabFaultError("the disk is full")
        yield parameter_set.name
        overtaken.set()

    with pytest.raises(LabFaultError) if fault else nullcontext():
        measure_in_order(sets, find_target(EMULATED), measure, kept.append)
    assert kept == expected


@pytest.mark.full
def test_one_core_gives_the_figures_that_all_give(mpcbench):
    def figures(cores):
        arguments = ("biscuit128f", "biscuit128f:N=16,tau=36", "--samples=2", "--json")
        finished = mpcbench(
            "run",
            *arguments,
            f"--target={EMULATED}",
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        )
        keys = ("spec", "operations", "gate", "binary_digest")
        return [[result[key] for key in keys] for result in json.loads(finished.stdout)]

    allowed = os.sched_getaffinity(0)
    assert figures(allowed) == figures({min(allowed)}) != []
