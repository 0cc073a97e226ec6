"""The ways in which an engine fails on a board, and the reading of a hard fault's report."""

import struct

from mpcbench.measurement import Status
from mpcbench_runner.emulator.image import RAM_START
from mpcbench_runner.host.harness import EngineError

# The longest push leaves the stack pointer this far above the address that faulted.
_LONGEST_PUSH = 128
_GUARDED_BYTES = 2**28
_CAUSES = {
    0: "execution of protected memory",
    1: "access to protected memory",
    8: "instruction fetch from a bad address",
    9: "access to a bad address",
    10: "write to a bad address",
    16: "undefined instruction",
    17: "jump to Arm state",
    19: "missing coprocessor",
    24: "unaligned access",
    25: "division by zero",
}
_REPORTED = ("sp", "cfsr", "hfsr", "mmfar", "bfar", *(f"r{n}" for n in range(4, 12)))
_STACKED = ("r0", "r1", "r2", "r3", "r12", "lr", "pc", "xpsr")
_SHOWN = ("pc", "lr", "sp", "xpsr", *(f"r{n}" for n in range(13)), "cfsr", "hfsr", "mmfar", "bfar")


class DoesNotFitError(EngineError):
    def __init__(self, detail: str, needed_bytes: int) -> None:
        super().__init__(Status.DOES_NOT_FIT, detail)
        self.needed_bytes = needed_bytes


class OutOfMemoryError(Exception):
    """The stack or the heap outgrew its room in one layout. The figures are lower bounds."""

    def __init__(self, *, stack_bytes: int = 0, heap_bytes: int = 0) -> None:
        super().__init__("stack" if stack_bytes else "heap")
        self.stack_bytes = stack_bytes
        self.heap_bytes = heap_bytes


def read_fault(report: bytes) -> dict[str, int]:
    """The stacked registers are missing where the stack pointer had left RAM."""
    words = struct.unpack_from(f"<{len(report) // 4}I", report)
    return dict.fromkeys(_REPORTED, 0) | dict(zip(_REPORTED + _STACKED, words, strict=False))


def is_stack_overflow(registers: dict[str, int]) -> bool:
    return RAM_START - _GUARDED_BYTES <= registers["sp"] < RAM_START + _LONGEST_PUSH


def describe_fault(registers: dict[str, int], function: str | None) -> str:
    causes = [cause for bit, cause in _CAUSES.items() if registers["cfsr"] >> bit & 1]
    place = f" in {function}" if function else ""
    cause = f" ({', '.join(causes)})" if causes else ""
    values = " ".join(f"{name}={registers[name]:#010x}" for name in _SHOWN if name in registers)
    return f"hard fault{place}{cause}: {values}"
