"""Reads from an ELF file what a programmer would write to a board's flash."""

import bisect
import io
import struct
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from elftools.common.exceptions import ELFError
from elftools.construct import ConstructError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import Section, SymbolTableSection

from mpcbench.errors import InputError
from mpcbench.results.targets import Target

FLASH_START = 0x08000000
RAM_START = 0x20000000
MAX_FILE_BYTES = 256 * 2**20
_SIDE_RAM = range(0x10000001, 0x10010001)
_ALLOCATED = 2
_FUNCTION = 2
_SYMBOL = struct.Struct("<3IB3x")
_DAMAGE = (
    ELFError,
    ConstructError,
    AssertionError,
    ValueError,
    OverflowError,
    RecursionError,
    struct.error,
)


@dataclass(frozen=True)
class Image:
    flash: bytes
    """From the start of flash. Gaps are erased flash, 0xFF."""
    functions: tuple[tuple[range, str], ...] = ()
    """In order of address."""

    @cached_property
    def _starts(self) -> list[int]:
        return [addresses.start for addresses, _ in self.functions]

    def function_at(self, address: int) -> str | None:
        found = self._entry_at(address)
        return found[1] if found else None

    def place_of(self, address: int) -> tuple[str, int]:
        """The function, and the offset in it."""
        found = self._entry_at(address)
        return (found[1], address - found[0].start) if found else ("(no symbol)", address)

    def _entry_at(self, address: int) -> tuple[range, str] | None:
        index = bisect.bisect_right(self._starts, address) - 1
        return self.functions[index] if index >= 0 and address in self.functions[index][0] else None

    def cycles_by_function(self, profile: Mapping[int, int]) -> Counter[str]:
        totals: Counter[str] = Counter()
        for address, cycles in profile.items():
            totals[self.function_at(address) or "(no symbol)"] += cycles
        return totals


def load_image(path: Path | str, target: Target, ram_bytes: int | None = None) -> Image:
    """`ram_bytes` is for an image that will be given more RAM than the chip has."""
    if target.flash_bytes is None or target.ram_bytes is None:
        raise InputError(f"{target.name} is not a board", "target")
    content = _read(Path(path))
    try:
        elf = ELFFile(io.BytesIO(content))
        _check_kind(elf)
        flash = _flash_contents(elf, content, target.flash_bytes)
        _check_vectors(flash, ram_bytes or target.ram_bytes)
        return Image(flash, _functions(elf))
    except _UnsuitableError as error:
        raise InputError(f"{path} is no image for {target.name}: {error}") from error
    except _DAMAGE as error:
        raise InputError(f"{path} is a damaged or incomplete ELF file") from error


class _UnsuitableError(Exception):
    pass


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if not content:
        raise InputError(f"{path} is empty")
    if not content.startswith(b"\x7fELF"):
        raise InputError(f"{path} is not an ELF file; give the linker's output, not a .bin or .hex")
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES // 2**20} MB")
    return content


def _check_kind(elf: ELFFile) -> None:
    if elf["e_machine"] != "EM_ARM" or elf.elfclass != 32 or not elf.little_endian:
        raise _UnsuitableError(
            f"it is built for {elf.get_machine_arch()}, not little-endian 32-bit Arm"
        )
    if elf["e_type"] != "ET_EXEC":
        raise _UnsuitableError("it is an object file or a library, not a linked program")


def _flash_contents(elf: ELFFile, content: bytes, flash_bytes: int) -> bytes:
    flash = bytearray()
    for address, offset, size in _loaded_parts(elf):
        start = address - FLASH_START
        if offset + size > len(content):
            raise ELFError("a segment lies beyond the end of the file")
        if start < 0 or start + size > flash_bytes:
            raise _UnsuitableError(
                f"it puts {size:,} bytes at 0x{address:08x}, but flash is the "
                f"{flash_bytes // 1024:,} KB from 0x{FLASH_START:08x}"
            )
        flash.extend(b"\xff" * (start + size - len(flash)))
        flash[start : start + size] = content[offset : offset + size]
    return bytes(flash)


def _loaded_parts(elf: ELFFile) -> list[tuple[int, int, int]]:
    """Load address, file offset and size. A segment may begin with the file's own headers."""
    contents = [
        section["sh_offset"]
        for section in elf.iter_sections()
        if section["sh_flags"] & _ALLOCATED and section["sh_type"] != "SHT_NOBITS"
    ]
    first_content = min(contents, default=0)
    parts = []
    for segment in elf.iter_segments("PT_LOAD"):
        headers = max(0, first_content - segment["p_offset"])
        if segment["p_filesz"] > headers:
            address, offset = segment["p_paddr"] + headers, segment["p_offset"] + headers
            parts.append((address, offset, segment["p_filesz"] - headers))
    return parts


def _check_vectors(flash: bytes, ram_bytes: int) -> None:
    stack, reset = struct.unpack_from("<II", flash.ljust(8, b"\xff"))
    if not (reset & 1 and (reset < len(flash) or 0 <= reset - FLASH_START < len(flash))):
        raise _UnsuitableError(f"there is no vector table at 0x{FLASH_START:08x}")
    if not (RAM_START < stack <= RAM_START + ram_bytes or stack in _SIDE_RAM):
        raise _UnsuitableError(
            f"its stack starts at 0x{stack:08x}, outside the {ram_bytes // 1024:,} KB of RAM; "
            "was it linked for another board?"
        )


class Symbol(NamedTuple):
    address: int
    size: int
    name: str
    is_function: bool


def symbols_of(elf: ELFFile) -> Iterator[Symbol]:
    """Of a 32-bit image. pyelftools takes longer over them than the linker does over the image."""
    table = elf.get_section_by_name(".symtab")
    if not isinstance(table, SymbolTableSection):
        return
    names = _content(elf, table.stringtable)
    for start, address, size, kind in _SYMBOL.iter_unpack(_content(elf, table)):
        name = names[start : names.index(0, start)].decode(errors="replace")
        yield Symbol(address, size, name, is_function=kind & 0xF == _FUNCTION)


def _content(elf: ELFFile, section: Section) -> bytes:
    """As it stands in the file, whatever its header says of compression."""
    elf.stream.seek(section["sh_offset"])
    content = bytes(elf.stream.read(section["sh_size"]))
    if len(content) < section["sh_size"]:
        raise ELFError("a section lies beyond the end of the file")
    return content


def _functions(elf: ELFFile) -> tuple[tuple[range, str], ...]:
    found = sorted((s.address & ~1, s.size, s.name) for s in symbols_of(elf) if s.is_function)
    # Assembly often leaves out the size; such a function lasts until the next.
    return tuple((range(start, start + (size or 2**32)), name) for start, size, name in found)
