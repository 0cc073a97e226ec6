"""Links an engine with the firmware into the image that a board and its emulation both run."""

import hashlib
import io
import struct
from dataclasses import dataclass, field, replace
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from mpcbench import locations
from mpcbench.errors import InputError
from mpcbench.results.targets import Target
from mpcbench_runner import emulator
from mpcbench_runner.build.builder import BuildError, EngineBuild
from mpcbench_runner.build.linker import link_program
from mpcbench_runner.build.variants import LEAKAGE
from mpcbench_runner.emulator.board_headers import board_headers
from mpcbench_runner.emulator.image import FLASH_START, RAM_START, symbols_of

_FIRMWARE = "runners/m4/firmware"
_IN_EVERY_IMAGE = (
    *("entry.S", "startup.c", "frames.c", "identify.c", "stopwatch.c"),
    *("masks.c", "heap.c", "libc_support.c", "stm32.c"),
)
TRACE_ENTRIES = ("firmware_trace_keypair", "firmware_trace_sign")
# Whatever the toolchain's flags, the firmware must fit its small stack and leave the FPU alone.
_FLAGS = ("-O2", "-fno-lto", "-mgeneral-regs-only")
# `struct mpcbench_engine` on a 32-bit core, without its flag and its functions.
_ADAPTER = struct.Struct("<3I16x4I")
_LARGEST_IMAGE = 2**28


@dataclass(frozen=True)
class Role:
    """What a firmware has beside the parts of every image."""

    sources: tuple[str, ...]
    support_sources: tuple[str, ...]
    stack_bytes: int


# Seeding NIST's generator takes most of its stack.
BENCHMARK = Role(
    ("requests.c", "calls.c", "randomness.c", "profile.c"), ("drbg.c", "seeded.c"), 1280
)
DEVICE = Role(("device.c", "device_randomness.c"), (), 384)


@dataclass(frozen=True)
class EngineSizes:
    public_key: int
    secret_key: int
    signature: int
    commit: int
    challenge: int
    response: int
    state: int

    @property
    def interactive(self) -> bool:
        return self.commit > 0


@dataclass(frozen=True)
class Image:
    target: Target
    role: Role
    program: emulator.Image = field(repr=False)
    """It may be longer than the board's flash."""
    elf: Path
    identity: bytes
    """The digest of the program without this digest, which the running firmware echoes."""
    ram_bytes: int
    static_bytes: int
    """The engine's static data and all of the firmware's own RAM, at the top of RAM."""
    allocator_data: range
    engine_data: range
    """The addresses of all static data but the firmware's, so with that of the C library."""
    sizes: EngineSizes
    uses_heap: bool
    can_stream: bool
    """Whether it is a device's, and the engine has the hook for streaming."""

    @property
    def can_remember(self) -> bool:
        """Whether anything of one call can reach the next, other than through its arguments."""
        return self.uses_heap or bool(self.engine_data)


def link_image(
    build: EngineBuild, target: Target, ram_bytes: int | None = None, role: Role = BENCHMARK
) -> Image:
    """Nothing is refused for its size here: the caller compares the image with the board."""
    assert target.ram_bytes is not None
    ram_bytes = ram_bytes or target.ram_bytes
    unlimited = target.model_copy(update={"flash_bytes": _LARGEST_IMAGE})
    try:
        static_bytes = _static_bytes(_link(build, target, role, RAM_START))
        path = _link(build, target, role, RAM_START + max(0, ram_bytes - static_bytes))
        program = emulator.load_image(path, unlimited, max(ram_bytes, static_bytes))
        symbols = _symbols(ELFFile(io.BytesIO(path.read_bytes())))
        sizes = _ADAPTER.unpack_from(program.flash, symbols["mpcbench_adapter"] - FLASH_START)
        hook = symbols.get("mpcbench_adapter_stream")
        can_stream = hook is not None and any(program.flash[hook - FLASH_START :][:4])
        offset = symbols["firmware_identity"] - FLASH_START
    except (InputError, ELFError, KeyError, ValueError, struct.error) as error:
        raise BuildError(f"linking gave no usable image: {error}") from error
    identity = hashlib.sha256(program.flash).digest()
    flash = program.flash[:offset] + identity + program.flash[offset + len(identity) :]
    return Image(
        target=target,
        role=role,
        program=replace(program, flash=flash),
        elf=path,
        identity=identity,
        ram_bytes=ram_bytes,
        static_bytes=static_bytes,
        allocator_data=range(symbols["allocator_start"], symbols["data_start"]),
        engine_data=range(symbols["data_start"], symbols["bss_end"]),
        sizes=EngineSizes(*sizes),
        uses_heap="heap_allocate" in symbols,
        can_stream=can_stream,
    )


def _link(build: EngineBuild, target: Target, role: Role, static_start: int) -> Path:
    firmware, support = locations.bundled(_FIRMWARE), locations.bundled("runners/support")
    sources = [firmware / name for name in (*_IN_EVERY_IMAGE, *role.sources)]
    sources.append(target.board_type.file("firmware.c"))
    places = {"flash_start": FLASH_START, "ram_start": RAM_START, "ram_static_start": static_start}
    places["firmware_stack_bytes"] = role.stack_bytes
    placement = [f"-Wl,--defsym={name}={address:#x}" for name, address in places.items()]
    kept = []
    if LEAKAGE in build.variants:
        sources.append(firmware / "tracing.c")
        kept = [f"-Wl,--undefined={entry}" for entry in TRACE_ENTRIES]
    return link_program(
        build,
        [*sources, *(support / name for name in role.support_sources)],
        include_dirs=[board_headers(target.board_type), firmware],
        flags=_FLAGS,
        link_flags=["-nostartfiles", "--specs=nosys.specs", *placement, *kept, "-lm"],
        linker_script=firmware / "firmware.ld",
    ).path


def _symbols(elf: ELFFile) -> dict[str, int]:
    return {symbol.name: symbol.address for symbol in symbols_of(elf)}


def _static_bytes(path: Path) -> int:
    """Padded so that the data keeps its alignment, and so its size, when it is moved up."""
    elf = ELFFile(io.BytesIO(path.read_bytes()))
    in_ram = (section for section in elf.iter_sections() if section["sh_addr"] >= RAM_START)
    alignment = max([8, *(int(section["sh_addralign"]) for section in in_ram)])
    length = _symbols(elf)["firmware_stack_top"] - RAM_START
    return length + -length % alignment
