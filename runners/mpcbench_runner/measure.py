"""The one path from a set and options to a measurement, for `mpcbench run` and for agents."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from mpcbench.results.measurement import Measurement
from mpcbench.results.options import RunOptions
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench_runner.choosing.choices import measure_the_best
from mpcbench_runner.job import Job, open_job
from mpcbench_runner.system.watch import Progress, Watch

if TYPE_CHECKING:
    from mpcbench_runner.m4.lab import LabBoard


def measure(
    parameter_set: ParameterSet,
    options: RunOptions,
    *,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
    allow_unsandboxed: bool = False,
) -> Measurement:
    watch = Watch(progress, cancel)
    return measure_job(open_job(parameter_set, options, watch, allow_unsandboxed=allow_unsandboxed))


def measure_job(job: Job, board: "LabBoard | None" = None) -> Measurement:
    """Without `board`, a physical target takes the first free one of the machine's lab file."""
    # Imported late, since a host needs no emulator and a board no NumPy, and both load slowly.
    if job.target.kind == "host":
        from mpcbench_runner.choosing.hosts import HostBench

        return measure_the_best(job, HostBench())
    from mpcbench_runner.choosing.boards import BoardBench

    return measure_the_best(job, BoardBench(board))
