"""The one path from a set and options to a device's figures, for `mpcbench device` and agents."""

import random
from dataclasses import dataclass, field
from statistics import fmean

from mpcbench.design.limits import Limits
from mpcbench.results.device import (
    Call,
    DeviceFindings,
    DeviceObservation,
    DeviceOptions,
    Exchange,
    Signing,
)
from mpcbench.results.document import GENERATOR_WAIT
from mpcbench.results.measurement import Counter, Gate, Status
from mpcbench.sets.manifest import SchemeWarning
from mpcbench_runner.choosing.boards import BoardBench
from mpcbench_runner.choosing.choices import as_run_would
from mpcbench_runner.device.hosting import Signed, host_engine, open_board
from mpcbench_runner.host.harness import EngineError
from mpcbench_runner.job import Attempt, Job
from mpcbench_runner.m4.device import Device, ram_parts
from mpcbench_runner.m4.lab import LabBoard
from mpcbench_runner.m4.layout import Needs
from mpcbench_runner.m4.measure import BoardJob

DEFAULT_CALLS = 10


@dataclass
class _Tally:
    calls: list[Call] = field(default_factory=list)
    signatures: list[Signed] = field(default_factory=list)
    needs: Needs = field(default_factory=lambda: Needs(0, 0))

    def add(self, call: Call, device: Device) -> None:
        self.calls.append(call)
        self.needs = self.needs.at_least(device.memory())

    def exchange(self, device: Device, message_bytes: int, also: Needs) -> Exchange:
        needs = self.needs.at_least(also)
        parts = ram_parts(device.image, message_bytes, needs, streams=device.room.streams)
        return Exchange(
            calls=self.calls,
            stack_bytes=self.needs.stack_bytes,
            heap_bytes=self.needs.heap_bytes,
            ram_bytes=sum(parts.values()),
        )


def time_device(
    opened: Job, options: DeviceOptions, chosen: LabBoard | None = None
) -> DeviceObservation:
    """Without `chosen`, a physical target takes the first free board of the machine's lab file."""
    job = BoardJob(**vars(as_run_would(opened, BoardBench(chosen))))
    attempt, gate, findings = Attempt(job), None, None
    with open_board(job, chosen, options.seed) as board, attempt.noting_failure():
        hosting = host_engine(job, streaming=options.streaming)
        attempt.build = hosting.fitting.build
        checks = hosting.pass_gate()
        found, signatures = hosting.run(board, lambda device: _time(device, job, options))
        gate = Gate(name="board", checks=[*checks, hosting.verify(signatures)])
        findings = found
    warnings = attempt.warnings
    masked = job.parameter_set.unmasked_counterpart(job.implementation, job.target.platform)
    if masked and board.counter is Counter.MODELLED_CYCLES:
        warnings.append(SchemeWarning(**dict(GENERATOR_WAIT)))
    return DeviceObservation(
        **dict(attempt.observation()),
        status=attempt.status,
        testbed=board.testbed,
        counter=board.counter,
        counter_version=board.counter_version,
        implementation_warnings=warnings,
        gate=gate,
        needed_bytes=attempt.failure.needed_bytes if attempt.failure else None,
        findings=findings,
    )


def _time(device: Device, job: Job, options: DeviceOptions) -> tuple[DeviceFindings, list[Signed]]:
    """Each round makes a key, and signs one message of each length with it."""
    keygen, tallies = _Tally(), {length: _Tally() for length in options.message_bytes}
    draw, notes = random.Random(options.seed), []
    rounds, budget = options.samples or DEFAULT_CALLS, Limits().sampling_seconds
    keys = {device.generate()[0]}
    for done in range(rounds):
        calls = [call for tally in tallies.values() for call in tally.calls]
        spent = sum(call.computing_seconds + call.transfer_seconds for call in calls)
        if not options.samples and spent >= budget:
            notes.append(f"sampling ended at its budget of {budget:g} s of the board's time")
            break
        job.sandbox.watch.report("signing", done, rounds)
        public_key, call = device.generate()
        keygen.add(call, device)
        keys.add(public_key)
        for length, tally in tallies.items():
            message = draw.randbytes(length)
            signed, call = device.sign(message)
            tally.add(call, device)
            tally.signatures.append(Signed(public_key, message, signed))
    if len(keys) == 1:
        raise EngineError(Status.INCORRECT, "the device makes the same key each time")
    framing = job.parameter_set.manifest.framing_of(job.parameter_set.base)
    board = job.target.board_type
    signing = [
        Signing(
            # A device that signs must also have made its key.
            **dict(tally.exchange(device, length, keygen.needs)),
            message_bytes=length,
            signature_bytes=max(
                0, fmean(len(each.signed_message) for each in tally.signatures) - length - framing
            ),
        )
        for length, tally in tallies.items()
    ]
    findings = DeviceFindings(
        streamed=device.room.streams,
        transfer="measured" if device.timed else "modelled",
        baud=board.serial.baud,
        clock_hertz=board.clock.hertz,
        public_key_bytes=device.image.sizes.public_key,
        keygen=keygen.exchange(device, 0, keygen.needs),
        signing=signing,
        notes=notes,
    )
    return findings, [signed for tally in tallies.values() for signed in tally.signatures]
