"""The shared C code, on every lane count, against hashlib and published test values."""

import ctypes
import functools
import hashlib
import json
import platform
import random
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

COMMON = Path(__file__).parents[1]
HOOKS = COMMON.parents[1] / "runners" / "support" / "include"
SHAKE, TURBOSHAKE, HARAKA = 1, 2, 3
EACH, WORDS, SHARED, U16 = range(4)
INLINE_LENGTH = 27
STRIDE = 4096
LONGEST, MOST_JOBS = 1024, 9
FOLDERS = {1: ["portable"], 4: ["avx2", "x86"], 8: ["avx512", "x86"]}
LANE_COUNTS = list(FOLDERS)
COUNTING = bytes(range(200))

# The first 16 bytes for the empty input and for COUNTING. RFC 9861 lists TurboSHAKE's first.
KNOWN = {
    (TURBOSHAKE, 128): ("1e415f1c5983aff2169217277d17bb53", "5b96f9aac16a9047cd03b83c950fb6b0"),
    (TURBOSHAKE, 256): ("367a329dafea871c7802ec67f905ae13", "c27b5422da9177efaf2a335b6ea79cb5"),
    (HARAKA, 128): ("ae551e5b5bfb0c3e4febd1003dc18065", "f29cf607b0aa5b7f1385a73b8bf9c4ef"),
}

lengths = st.sampled_from([0, 1, 8, INLINE_LENGTH, 135, 136, 168]) | st.integers(0, 400)
writes = st.lists(
    st.tuples(st.sampled_from([EACH, WORDS, SHARED]), lengths) | st.just((U16, 2)), max_size=8
)
reads = st.lists(st.tuples(st.sampled_from([EACH, WORDS]), lengths), min_size=1, max_size=6)


def instruction_set(lanes):
    cpu = Path("/proc/cpuinfo").read_text()
    if lanes == 4 and platform.machine() == "x86_64" and " avx2" in cpu:
        return ["-march=x86-64-v3", "-maes"]
    if lanes == 8 and " avx512vl" in cpu:
        return ["-march=x86-64-v4", "-maes"]
    return [] if lanes == 1 else ["-DMPCBENCH_EMULATED_SIMD", "-Wno-psabi"]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    @functools.cache
    def library(lanes, kind=SHAKE, strength=256):
        folder = tmp_path_factory.mktemp("common")
        (folder / "mpcbench_config.h").write_text(
            f"#define XOF_KIND {kind}\n#define XOF_STRENGTH {strength}\n"
            "#define MPCBENCH_PROFILE\n#define CRYPTO_NAMESPACE(name) tested_##name\n"
        )
        command = ["gcc", "-std=c11", "-O1", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
        command += [*instruction_set(lanes), f"-I{folder}", f"-I{COMMON}", f"-I{HOOKS}"]
        for backend in (COMMON / "backends" / name for name in FOLDERS[lanes]):
            command += [f"-I{backend}", *backend.glob("*.[cS]")]
        command += [*COMMON.glob("*.c"), COMMON / "tests" / "probe.c", "-o", folder / "probe.so"]
        subprocess.run(command, check=True)
        return ctypes.CDLL(str(folder / "probe.so"))

    return library


def as_steps(steps):
    flat = [number for step in steps for number in step]
    return (ctypes.c_uint * len(flat))(*flat), ctypes.c_size_t(len(steps))


def total(steps):
    return sum(length for _, length in steps)


def hash_single(library, message, writes, reads):
    out = ctypes.create_string_buffer(total(reads))
    permutations = library.probe_single(out, *as_steps(reads), message, *as_steps(writes))
    return out.raw, permutations


def hash_lanes(library, messages, writes, reads, active=1):
    out = ctypes.create_string_buffer(STRIDE * len(messages))
    joined = b"".join(message.ljust(STRIDE, b"\xff") for message in messages)
    permutations = library.probe_lanes(
        out, *as_steps(reads), joined, *as_steps(writes), ctypes.c_size_t(STRIDE), active
    )
    strings = [out.raw[start : start + STRIDE] for start in range(0, len(out), STRIDE)]
    assert not any(any(string[total(reads) :]) for string in strings), "wrote past the end"
    return [string[: total(reads)] for string in strings], permutations


def messages_for(writes, lanes):
    source = random.Random(total(writes))
    messages = [b""] * lanes
    for route, length in writes:
        same = source.randbytes(length)
        messages = [m + (same if route == SHARED else source.randbytes(length)) for m in messages]
    return messages


@pytest.mark.parametrize(("lanes", "strength"), [(1, 128), (1, 256), (4, 128), (4, 256), (8, 256)])
@settings(deadline=None, max_examples=100)
@given(writes=writes, reads=reads, idle=st.integers(0, 7))
def test_shake_is_hashlib_however_the_strings_are_cut(build, lanes, strength, writes, reads, idle):
    library = build(lanes, SHAKE, strength)
    messages = messages_for(writes, lanes)
    expected = [hashlib.new(f"shake_{strength}", m).digest(total(reads)) for m in messages]
    rate = 200 - strength // 4
    blocks = total(writes) // rate + -(-total(reads) // rate)
    active = lanes - idle % lanes
    assert hash_single(library, messages[0], writes, reads) == (expected[0], blocks)
    assert hash_lanes(library, messages, writes, reads, active) == (expected, blocks * active)


@pytest.mark.parametrize(
    ("lanes", "kind", "strength"),
    [(1, SHAKE, 256), (4, SHAKE, 128), (4, SHAKE, 256), (4, TURBOSHAKE, 256), (4, HARAKA, 128)],
)
@settings(deadline=None, max_examples=60)
@given(
    jobs=st.lists(
        st.tuples(lengths, st.integers(1, 45), st.booleans(), st.integers(0, 4)),
        max_size=MOST_JOBS,
    )
)
def test_a_queue_gives_each_hash_what_a_single_sponge_would(build, lanes, kind, strength, jobs):
    library = build(lanes, kind, strength)
    strings = random.Random(len(jobs)).randbytes(len(jobs) * lanes * LONGEST)
    expected, expected_count = b"", 0
    for length, words, is_swapped, active in jobs:
        for _ in range(lanes):
            message = strings[len(expected) :][:length]
            digest, blocks = hash_single(library, message, [(EACH, length)], [(EACH, 8 * words)])
            order = -1 if is_swapped else 1
            digest = b"".join(digest[at : at + 8][::order] for at in range(0, len(digest), 8))
            expected += digest.ljust(LONGEST, b"\0")
        expected_count += blocks * (active if lanes > 1 else 1)
    out = ctypes.create_string_buffer(len(strings))
    count = library.probe_queue(out, *as_steps(jobs), strings)
    assert (out.raw, count) == (expected, expected_count)


@pytest.mark.parametrize(
    ("lanes", "strength", "groups"), [(1, 256, 1), (4, 128, 4), *((4, 256, n) for n in range(1, 5))]
)
@settings(deadline=None, max_examples=40)
@given(
    writes=st.lists(st.tuples(st.sampled_from([EACH, WORDS]), lengths), max_size=7),
    words=st.integers(1, 45),
)
def test_groups_in_step_are_hashlib(build, lanes, strength, groups, writes, words):
    strings = random.Random(words).randbytes(groups * lanes * STRIDE)
    out = ctypes.create_string_buffer(len(strings))
    count = build(lanes, SHAKE, strength).probe_groups(
        out, ctypes.c_size_t(words), strings, *as_steps(writes), groups
    )
    for start in range(0, len(strings), STRIDE):
        expected = hashlib.new(f"shake_{strength}", strings[start : start + total(writes)])
        assert out[start : start + 8 * words] == expected.digest(8 * words)
    rate = 200 - strength // 4
    assert count == groups * lanes * (total(writes) // rate + -(-8 * words // rate))


@pytest.mark.parametrize(
    ("lanes", "kind", "strength"),
    [(1, TURBOSHAKE, 128), (4, TURBOSHAKE, 256), *((lanes, HARAKA, 128) for lanes in LANE_COUNTS)],
)
def test_the_other_functions_give_their_known_values(build, lanes, kind, strength):
    library = build(lanes, kind, strength)
    for message, known in zip((b"", COUNTING), KNOWN[kind, strength], strict=True):
        steps = [(EACH, len(message))], [(WORDS, 200)]
        messages = [bytes(byte ^ lane for byte in message) for lane in range(lanes)]
        singly = [hash_single(library, each, *steps)[0] for each in messages]
        assert singly[0].hex().startswith(known)
        assert hash_lanes(library, messages, *steps)[0] == singly


def test_haraka_squeezes_past_its_first_block(build, shared):
    known = json.loads(shared("vectors/picnic/intermediate-hashes.json").read_text())
    digest, _ = hash_single(build(1, HARAKA, 128), b"", [], [(EACH, 48)])
    assert digest.hex() == known["haraka_sponge"]["empty"]


def decimals_of_pi(count):
    """By Machin's formula, with ten guard digits."""
    unit = 10 ** (count + 10)

    def arccot(x):
        result, power, odd = 0, unit // x, 1
        while power:
            result += power // odd * (-1) ** (odd // 2)
            power, odd = power // (x * x), odd + 2
        return result

    fraction = 16 * arccot(5) - 4 * arccot(239) - 3 * unit
    for _ in range(count):
        digit, fraction = divmod(fraction * 10, unit)
        yield digit


def test_haraka_round_keys_are_the_parities_of_pi():
    source = (COMMON / "haraka_constants.h").read_text()
    table = re.search(r"round_keys\[.*?\};", source, re.DOTALL)
    bits = [int(w, 16) >> b & 1 for w in re.findall(r"0x\w{16}", table[0]) for b in range(64)]
    assert bits == [digit % 2 for digit in decimals_of_pi(40 * 128)]


@pytest.mark.parametrize("lanes", LANE_COUNTS)
@settings(deadline=None)
@given(offset=st.integers(0, 100), length=st.integers(0, 200), idle=st.integers(0, 7))
def test_extraction_gives_the_bytes_asked_for_and_zeros(build, lanes, offset, length, idle):
    stride, count = 320, lanes - idle % lanes
    strings = random.Random(length).randbytes(stride * count)
    out = ctypes.create_string_buffer(stride * lanes)
    build(lanes, SHAKE, 256).probe_extract(
        out, strings, *map(ctypes.c_size_t, (stride, offset, length)), count
    )
    starts = range(offset, stride * count, stride)
    expected = b"".join(strings[start : start + length].ljust(stride, b"\0") for start in starts)
    assert out.raw == expected.ljust(stride * lanes, b"\0")


def test_comparison_sees_every_bit(build):
    equal, size = build(1, SHAKE, 256).probe_equal, ctypes.c_size_t(33)
    assert equal(bytes(33), bytes(33), size) == 1
    assert not any(equal(bytes(33), (1 << bit).to_bytes(33), size) for bit in range(8 * 33))


def test_ceil_log2_at_every_edge(build):
    values = {2**k + step for k in range(20) for step in (0, 1)}
    logarithm = build(1, SHAKE, 256).probe_ceil_log2
    assert {v: logarithm(v) for v in values} == {v: (v - 1).bit_length() for v in values}


def test_a_failed_allocation_is_an_error_code(build):
    assert build(1, SHAKE, 256).probe_impossible_workspace() == -2
