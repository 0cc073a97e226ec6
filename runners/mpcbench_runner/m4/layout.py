"""Shares out a board's RAM. From the bottom: stack, heap, buffers, static data."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from enum import Enum

from mpcbench_runner.emulator.image import RAM_START
from mpcbench_runner.m4.image import EngineSizes, Image

CANARY_BYTES = 32
# As on a host, where the state of an identification must have it.
_BUFFER_ALIGNMENT = 64
_STACK_ALIGNMENT = 8
LEAST_STACK = 256
_SHORT_MESSAGE = 4096


class Sharing(Enum):
    """From the most memory to the least."""

    APART = "signs and opens between separate buffers"
    OPEN_IN_PLACE = "opens in place"
    ONE_BUFFER = "signs and opens in one buffer"


@dataclass(frozen=True)
class Buffer:
    address: int
    length: int

    @property
    def end(self) -> int:
        return self.address + self.length


@dataclass(frozen=True)
class Needs:
    stack_bytes: int
    heap_bytes: int
    """With the allocator's headers and holes."""
    leaked_bytes: int = 0
    """In one round of the operations. The heap must hold two rounds."""

    def at_least(self, other: "Needs") -> "Needs":
        return Needs(*map(max, astuple(self), astuple(other)))


@dataclass(frozen=True)
class Layout:
    sharing: Sharing
    stack_top: int
    heap: Buffer
    buffers: Mapping[str, Buffer]

    def __getitem__(self, name: str) -> Buffer:
        """The proof is the signed message or the response. A missing buffer shares its place."""
        return self.buffers.get(name) or self.buffers["proof"]

    def describe(self) -> str:
        heap = f"heap from {self.heap.address:#x}, " if self.heap.length else ""
        sharing = "" if "state" in self.buffers else f"; {self.sharing.value}"
        return (
            f"memory layout: stack down from {self.stack_top:#x}, {heap}"
            f"buffers and static data from {self.heap.end:#x}{sharing}"
        )


def buffer_lengths(sizes: EngineSizes, message_bytes: int, sharing: Sharing) -> dict[str, int]:
    """The one most likely to be overrun comes first, furthest from the firmware's data."""
    lengths = {"proof": max(sizes.signature + message_bytes, sizes.response)}
    if sharing is Sharing.APART:
        # SUPERCOP lets an engine use as much of this buffer as the signed message is long.
        lengths["opened message"] = sizes.signature + message_bytes
    if sharing is not Sharing.ONE_BUFFER or sizes.interactive:
        lengths["message"] = message_bytes
    if sizes.interactive:
        lengths |= {"commitment": sizes.commit, "challenge": sizes.challenge, "state": sizes.state}
    return lengths | {"public key": sizes.public_key, "secret key": sizes.secret_key}


def round_up(length: int, alignment: int) -> int:
    return length + -length % alignment


def _slot(length: int) -> int:
    return round_up(length + 2 * CANARY_BYTES, _BUFFER_ALIGNMENT)


def fixed_bytes(image: Image, message_bytes: int, sharing: Sharing) -> int:
    """All but the stack and the heap."""
    slots = sum(map(_slot, buffer_lengths(image.sizes, message_bytes, sharing).values()))
    return round_up(image.static_bytes, _BUFFER_ALIGNMENT) + slots + CANARY_BYTES


def needed_bytes(image: Image, message_bytes: int, sharing: Sharing, needs: Needs) -> int:
    stack = round_up(max(needs.stack_bytes, LEAST_STACK), _STACK_ALIGNMENT)
    return fixed_bytes(image, message_bytes, sharing) + stack + needs.heap_bytes


def first_sharing(image: Image, message_bytes: int) -> Sharing:
    """A guess that leaves the engine most of the RAM, before its needs are known."""
    spare = image.ram_bytes - fixed_bytes(image, message_bytes, Sharing.APART)
    if spare >= 2 * (image.sizes.signature + message_bytes):
        return Sharing.APART
    return Sharing.OPEN_IN_PLACE if message_bytes <= _SHORT_MESSAGE else Sharing.ONE_BUFFER


def lay_out(image: Image, message_bytes: int, sharing: Sharing, needs: Needs) -> Layout | None:
    """Stack and heap each get what they are known to need, and share what is left."""
    spare = image.ram_bytes - needed_bytes(image, message_bytes, sharing, needs)
    if spare < 0:
        return None
    heap_end = RAM_START + image.ram_bytes - fixed_bytes(image, message_bytes, sharing)
    heap_bytes = needs.heap_bytes + spare // 2 if image.uses_heap else 0
    heap_start = heap_end - heap_bytes // _STACK_ALIGNMENT * _STACK_ALIGNMENT
    ceiling = image.target.board_type.memory.stack_ceiling
    stays_low = image.ram_bytes == image.target.ram_bytes and (
        RAM_START + needs.stack_bytes <= ceiling
    )
    buffers, slot_start = {}, heap_end
    for name, length in buffer_lengths(image.sizes, message_bytes, sharing).items():
        buffers[name] = Buffer(slot_start + CANARY_BYTES, length)
        slot_start += _slot(length)
    return Layout(
        sharing,
        stack_top=min(heap_start, ceiling) if stays_low else heap_start,
        heap=Buffer(heap_start, heap_end - heap_start),
        buffers=buffers,
    )
