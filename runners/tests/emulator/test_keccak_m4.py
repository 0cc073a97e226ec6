"""The engines' Keccak assembly, on the emulated boards, against a plain model and hashlib."""

import hashlib
import struct
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mpcbench.locations import bundled
from mpcbench_runner.emulator import Stop

BACKEND = bundled("engines/common/backends/m4")
MASK = 2**64 - 1
PROGRAM = r"""
#include "keccak_m4.h"

static uint32_t state[52];
static uint8_t bytes[208];

/* Sends what a permutation changed among the registers that it must keep, all or-ed together. */
__attribute__((naked)) static uint32_t permute_and_check(uint32_t *state, unsigned rounds,
                                                         unsigned planes, void *permute) {
    __asm__("push {r3-r11, lr}; vpush {s16-s31}\n"
            ".irp n, 4,5,6,7,8,9,10,11; mov r\\n, #\\n; .endr\n"
            ".irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
            "mov r12, #\\n; vmov s\\n, r12; .endr\n"
            "blx r3; mov r0, #0\n"
            ".irp n, 4,5,6,7,8,9,10,11; eor r2, r\\n, #\\n; orr r0, r2; .endr\n"
            ".irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
            "vmov r2, s\\n; eor r2, #\\n; orr r0, r2; .endr\n"
            "vpop {s16-s31}; pop {r3-r11, pc}");
}

void run(void) {
    for (;;) {
        const unsigned rounds = receive_byte(), shift = receive_byte(), split = receive_byte();
        const unsigned planes = receive_byte(), is_short = receive_byte();
        for (volatile uint32_t *word = state; word < state + 52; word++) *word = 0;
        for (int i = 0; i < 200; i++) ((uint8_t *)(state + 1))[i] = receive_byte();
        keccak_m4_interleave_lanes(state + 1, split);
        keccak_m4_interleave_lanes(state + 1 + 2 * split, 25 - split);
        for (int i = 0; i < 200; i++) bytes[shift + i] = receive_byte();
        keccak_m4_xor_lanes(state + 1, bytes + shift, split);
        keccak_m4_xor_lanes(state + 1 + 2 * split, bytes + shift + 8 * split, 25 - split);
        void (*permute)(uint32_t *, unsigned, unsigned) =
            is_short ? keccak_m4_permute_short : keccak_m4_permute;
        const uint32_t damage = permute_and_check(state + 1, rounds, planes, permute);
        bytes[shift + 200] = 0;
        keccak_m4_extract_lanes(state + 1 + 2 * split, bytes + shift + 8 * split, 25 - split);
        keccak_m4_extract_lanes(state + 1, bytes + shift, split);
        for (int i = 0; i < 200; i++) send_byte(bytes[shift + i]);
        send_word(damage | state[0] | state[51] | bytes[shift + 200]);

        const uint32_t before = cycles(), start = cycles();
        permute(state + 1, rounds, planes);
        send_word(cycles() - start - (start - before));
    }
}
"""


def rotate(lane, bits):
    return (lane << bits % 64 | lane >> -bits % 64) & MASK


def keccak_p(state, rounds):
    lanes, feedback = list(struct.unpack("<25Q", state)), 1
    for index in range(24):
        constant = 0
        for power in range(7):
            constant |= (feedback & 1) << 2**power - 1
            feedback = (feedback << 1 ^ (feedback >> 7) * 0x71) % 256
        if index < 24 - rounds:
            continue
        sums = [
            lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^ lanes[x + 20]
            for x in range(5)
        ]
        lanes = [
            lane ^ sums[(i - 1) % 5] ^ rotate(sums[(i + 1) % 5], 1) for i, lane in enumerate(lanes)
        ]
        x, y, carried = 1, 0, lanes[1]
        for step in range(1, 25):
            x, y = y, (2 * x + 3 * y) % 5
            carried, lanes[x + 5 * y] = lanes[x + 5 * y], rotate(carried, step * (step + 1) // 2)
        rows = [lanes[start : start + 5] * 2 for start in range(0, 25, 5)]
        lanes = [row[x] ^ ~row[x + 1] & row[x + 2] for row in rows for x in range(5)]
        lanes[0] ^= constant
    return struct.pack("<25Q", *lanes)


@pytest.fixture(scope="module")
def permute(rig, tmp_path_factory):
    folder = tmp_path_factory.mktemp("keccak")
    (folder / "mpcbench_config.h").write_text("#define CRYPTO_NAMESPACE(name) tested_##name\n")
    extra = [f"-I{folder}", f"-I{BACKEND}", BACKEND / "keccak_m4.S"]
    # As in the firmware, the F407's stack stays out of its slow bank.
    boards = {
        target.name: rig.start(PROGRAM, target, extra=extra, stack_top=top)
        for target, top in [(rig.F407, 0x2001C000), (rig.L4R5, None)]
    }

    def on_board(
        state, rounds=24, other=bytes(200), shift=0, split=0, target=rig.F407, planes=5, short=False
    ):
        board = boards[target.name]
        board.send(bytes([rounds, shift, split, planes, short]) + state + other)
        assert board.run(10**6) is Stop.WAITING
        result, damage, cycles = struct.unpack("<200sII", board.receive())
        assert damage == 0
        return result, cycles

    return on_board


def test_the_committed_assembly_is_what_the_generator_prints():
    command = [sys.executable, "-B", BACKEND / "generator" / "generate.py"]
    assert subprocess.check_output(command) == (BACKEND / "keccak_m4.S").read_bytes()


def test_one_block_of_shake(permute):
    block = b"abc\x1f".ljust(167, b"\0") + b"\x80".ljust(33, b"\0")
    assert permute(block)[0][:168] == hashlib.shake_128(b"abc").digest(168)


def test_one_block_of_turboshake(permute):
    block = b"\x1f".ljust(167, b"\0") + b"\x80".ljust(33, b"\0")
    assert permute(block, 12)[0].hex().startswith("1e415f1c5983aff2169217277d17bb53")  # RFC 9861


@settings(max_examples=60)
@given(st.randoms(use_true_random=False), st.integers(2, 12), st.integers(0, 7), st.integers(0, 25))
def test_any_state_rounds_alignment_and_lane_count(permute, chance, pairs, shift, split):
    one, other = chance.randbytes(200), chance.randbytes(200)
    both = bytes(a ^ b for a, b in zip(one, other, strict=True))
    assert permute(one, 2 * pairs, other, shift, split)[0] == keccak_p(both, 2 * pairs)


@settings(max_examples=30)
@given(st.randoms(use_true_random=False), st.sampled_from([12, 24]), st.integers(1, 5))
def test_a_short_message_and_the_planes_wanted(permute, chance, rounds, planes):
    state = bytearray(chance.randbytes(80).ljust(200, b"\0"))
    state[chance.choice([135, 167])] = 0x80
    expected = keccak_p(state, rounds)[: 40 * planes]
    for short in (False, True):
        assert permute(state, rounds, planes=planes, short=short)[0].startswith(expected)


def test_skipped_words_save_cycles(permute):
    assert permute(bytes(200), planes=1, short=True)[1] <= permute(bytes(200))[1] - 300


@pytest.mark.parametrize(("rounds", "on_f407", "on_l4r5"), [(24, 8_675, 9_000), (12, 4_400, 4_600)])
def test_modelled_cycles(rig, permute, rounds, on_f407, on_l4r5):
    assert 300 * rounds < permute(bytes(200), rounds)[1] <= on_f407
    assert permute(bytes(200), rounds, target=rig.L4R5)[1] <= on_l4r5
