"""The host's side of a signing device's protocol, as `runners/m4/firmware/device.c` defines it."""

import struct
from dataclasses import dataclass

from mpcbench.results.device import Call, line_seconds
from mpcbench.results.measurement import Status
from mpcbench_runner.emulator.image import RAM_START
from mpcbench_runner.host.harness import EngineError
from mpcbench_runner.m4.firmware import Firmware, OverdueError, check_counters, expect
from mpcbench_runner.m4.frames import FRAMING_BYTES, Reply, Request
from mpcbench_runner.m4.image import Image
from mpcbench_runner.m4.layout import LEAST_STACK, Needs, round_up

_OUTCOME = struct.Struct("<3Qq")
_ALIGNMENT = 8


@dataclass(frozen=True)
class Room:
    """How a device is to share out its RAM. The addresses are the device's own business."""

    stack_bytes: int
    heap_bytes: int
    longest_message: int
    streams: bool


def _aligned(length: int) -> int:
    return round_up(length, _ALIGNMENT)


def ram_parts(image: Image, message_bytes: int, needs: Needs, *, streams: bool) -> dict[str, int]:
    """A device with the sum of these, and no more, can sign a message of this length."""
    sizes = image.sizes
    return {
        "stack": _aligned(max(needs.stack_bytes, LEAST_STACK)),
        "heap": _aligned(needs.heap_bytes),
        "static data with the firmware's": image.static_bytes,
        "keys": _aligned(sizes.public_key) + _aligned(sizes.secret_key),
        "message": _aligned(message_bytes),
        "signed message": 0 if streams else _aligned(sizes.signature + message_bytes),
    }


def share_out(image: Image, longest_message: int, needs: Needs, *, streams: bool) -> Room | None:
    """Stack and heap each get what they are known to need, and share what is left."""
    parts = ram_parts(image, longest_message, needs, streams=streams)
    spare = image.ram_bytes - sum(parts.values())
    if spare < 0:
        return None
    for_heap = spare // (2 * _ALIGNMENT) * _ALIGNMENT if image.uses_heap else 0
    stack = parts["stack"] + (spare - for_heap) // _ALIGNMENT * _ALIGNMENT
    fast = image.target.board_type.memory.stack_ceiling - RAM_START
    if image.ram_bytes == image.target.ram_bytes and parts["stack"] <= fast:
        stack = min(stack, fast)
    return Room(stack, parts["heap"] + for_heap, longest_message, streams)


class Device:
    """`timed` says that the line takes its real time, which an emulated one does not."""

    def __init__(
        self, firmware: Firmware, room: Room, deadline_cycles: int, *, timed: bool
    ) -> None:
        self.image = firmware.image
        self.room = room
        self.timed = timed
        self._firmware = firmware
        self._deadline_cycles = deadline_cycles
        self._board = firmware.image.target.board_type
        wanted = room.stack_bytes, room.heap_bytes, room.longest_message, room.streams
        self._call("constructors", Request.PREPARE, struct.pack("<4I", *wanted), 0)

    def generate(self) -> tuple[bytes, Call]:
        """Replaces the device's key, and gives the public half."""
        return self._call("key generation", Request.GENERATE, b"", self.image.sizes.public_key)

    def sign(self, message: bytes) -> tuple[bytes, Call]:
        """Gives the signed message, as crypto_sign makes it."""
        most = self.image.sizes.signature + len(message)
        return self._call("signing", Request.SIGN, message, most)

    def memory(self) -> Needs:
        """The deepest stack and the most heap since this was last asked."""
        return Needs(*struct.unpack("<2I", self._firmware.ask(Request.MEMORY, b"", 8)))

    def _call(self, name: str, request: Request, payload: bytes, most: int) -> tuple[bytes, Call]:
        firmware, hertz = self._firmware, self._board.clock.hertz
        start = firmware.seconds
        allowed = self._deadline_cycles / hertz + 2 * self._line_seconds(len(payload) + most)
        firmware.ask(request, payload, 0, Reply.STARTED)
        output, line_bytes = bytearray(), 2 * FRAMING_BYTES + len(payload)
        while True:
            kind, piece = firmware.hear_from(
                name, RAM_START + self.room.stack_bytes, self._deadline_cycles
            )
            line_bytes += FRAMING_BYTES + len(piece)
            if kind not in (Reply.PIECE, Reply.MESSAGE):
                break
            output += piece if kind is Reply.PIECE else payload
            if len(output) > most:
                raise _incorrect(f"{name} handed out more than {most:,} bytes")
            if firmware.seconds - start > allowed:
                raise OverdueError(f"{name} did not end within {self._deadline_cycles:,} cycles")
        elapsed = firmware.seconds - start
        outcome = _OUTCOME.unpack(expect(kind, piece, Reply.DONE, _OUTCOME.size))
        cycles, all_cycles, coarse_cycles, returned = outcome
        check_counters(all_cycles, coarse_cycles, name)
        if returned:
            raise _incorrect(f"{name} returned {returned}")
        computing = cycles / hertz
        transfer = max(0, elapsed - computing) if self.timed else self._line_seconds(line_bytes)
        return bytes(output), Call(
            cycles=cycles,
            computing_seconds=computing,
            transfer_seconds=transfer,
            line_bytes=line_bytes,
        )

    def _line_seconds(self, length: int) -> float:
        return line_seconds(length, self._board.serial.baud)


def _incorrect(detail: str) -> EngineError:
    return EngineError(Status.INCORRECT, detail, check="device")
