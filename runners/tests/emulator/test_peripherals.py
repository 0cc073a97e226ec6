"""Peripherals work once they are set up as the chip demands, and not before."""

import random

import pytest

from mpcbench_runner.emulator import Stop

ECHO = "void run(void) { send_byte('>'); for (;;) send_byte(receive_byte() + 1); }"
DRAW = "void run(void) { for (int i = 0; i < 4; i++) send_word(random_word()); }"


def writing(*writes, then=""):
    """A program of (address, value) writes."""
    body = "".join(f"WORD_AT({address}) = {value};" for address, value in writes)
    return f"void run(void) {{ {body} {then} }}"


def test_bytes_pass_both_ways_beyond_any_buffer(rig, target):
    board = rig.start(ECHO, target)
    data = random.Random(0).randbytes(200_000)
    board.send(data)
    assert board.run(10**8) is Stop.WAITING
    assert board.receive() == b">" + bytes((byte + 1) % 256 for byte in data)
    assert board.complaints == []
    assert board.baud == pytest.approx(38400, rel=0.002)


def test_waiting_is_cheap_and_leaves_measurements_alone(rig):
    board = rig.start("""void run(void) {
        for (;;) {
            receive_byte();
            const uint32_t start = cycles();
            random_word();
            send_word(cycles() - start);
        }
    }""")
    for waits in (1, 5):
        for _ in range(waits):
            before = board.cycles
            assert board.run(10**12) is Stop.WAITING
            assert board.cycles - before < 10_000
        board.send(b"x")
    board.run(10**6)
    first, second = board.words()
    assert first == second


def test_a_babbling_program_is_returned_in_pieces(rig, monkeypatch):
    monkeypatch.setattr("mpcbench_runner.emulator.board._MOST_OUTPUT_IN_A_RUN", 100_000)
    board = rig.start("void run(void) { for (;;) send_byte(0); }")
    assert board.run(10**12) is Stop.BUDGET
    assert 100_000 <= len(board.receive()) < 200_000


@pytest.mark.parametrize(
    ("omitted", "complaint"),
    [
        ("PORT_CLOCK", "was used while its clock was off"),
        ("UART_CLOCK", "was used while its clock was off"),
        ("PIN_MODE", "transmit pin is not set"),
        ("PIN_FUNCTION", "transmit pin is not set"),
        ("BAUD_RATE", "no valid baud rate"),
        ("UART_ENABLE", "it is not enabled"),
    ],
)
def test_a_missing_step_leaves_the_uart_mute(rig, target, omitted, complaint):
    board = rig.start(ECHO, target, omitted=omitted)
    board.run(10**5)
    assert board.receive() == b""
    assert complaint in board.complaints[0]


@pytest.mark.parametrize("omitted", ["POWER_CLOCK", "PORT_SUPPLY"])
def test_port_g_needs_its_supply(rig, omitted):
    board = rig.start(ECHO, rig.L4R5, omitted=omitted)
    board.run(10**5)
    assert board.receive() == b""
    assert "IOSV" in board.complaints[-1]


def test_receiving_needs_its_own_pin(rig, target):
    board = rig.start(ECHO, target, omitted="RECEIVE_PIN")
    board.send(b"a")
    assert (board.run(10**5), board.receive()) == (Stop.WAITING, b">")
    assert "receive pin" in board.complaints[0]


@pytest.mark.parametrize("omitted", ["RNG_BUS_CLOCK", "RNG_SOURCE", "RNG_ENABLE"])
def test_a_missing_step_leaves_the_generator_unready(rig, target, omitted):
    board = rig.start(DRAW, target, omitted=omitted)
    assert (board.run(10**5), board.receive()) == (Stop.BUDGET, b"")
    assert board.complaints[0].startswith("RNG")


def test_the_generator_follows_its_seed(rig, target):
    elf, drawn = rig.build(DRAW, target), []
    for seed in (1, 1, 2):
        board = rig.boot(elf, target, seed=seed)
        board.run(10**5)
        drawn.append(board.words())
    assert drawn[0] == drawn[1]
    assert len({*drawn[0], *drawn[2]}) == 8


def test_the_cycle_counter_needs_trace_enabled(rig):
    board = rig.start("void run(void) { send_word(cycles()); }", omitted="TRACE_ENABLE")
    board.run(10**5)
    assert board.words() == [0]
    assert "TRCENA" in board.complaints[0]


F4_CR, F4_PLL, F4_CFGR, F4_ACR = 0x40023800, 0x40023804, 0x40023808, 0x40023C00
L4_CR, L4_CFGR, L4_PLL = 0x40021000, 0x40021008, 0x4002100C
F4_24_MHZ = 8 | 192 << 6 | 3 << 16 | 1 << 22 | 4 << 24
F4_96_MHZ = F4_24_MHZ & ~(3 << 16)
L4_20_MHZ = 2 | 10 << 8 | 1 << 24 | 3 << 25


def f4_pll(setup, oscillators=0x10001):
    return [(F4_CR, oscillators), (F4_PLL, setup), (F4_CR, oscillators | 1 << 24), (F4_CFGR, 2)]


@pytest.mark.parametrize(
    ("board_name", "writes", "megahertz", "complaint"),
    [
        ("F407", [], 16, None),
        ("F407", f4_pll(F4_24_MHZ), 24, None),
        ("F407", [*f4_pll(F4_24_MHZ), (F4_CR, 0)], 24, None),
        ("F407", f4_pll(F4_24_MHZ, oscillators=1), 16, "source off"),
        ("F407", [(F4_PLL, F4_24_MHZ)], 16, "while it was running"),
        ("F407", f4_pll(F4_96_MHZ), 96, "too fast"),
        ("F407", [(F4_ACR, 3), *f4_pll(F4_96_MHZ)], 96, "wait states set"),
        ("L4R5", [], 4, None),
        ("L4R5", [(L4_CFGR, 1)], 4, None),
        ("L4R5", [(L4_CR, 0x161), (L4_CFGR, 1)], 16, None),
        ("L4R5", [(L4_PLL, L4_20_MHZ), (L4_CR, 0x1000161), (L4_CFGR, 3)], 20, None),
        ("L4R5", [(L4_CR, 0x10061), (L4_CFGR, 2)], 4, "no crystal"),
        ("L4R5", [(0x4000800C, 1000)], 4, "ignores a baud rate"),
        ("L4R5", [(0x40013000, 1)], 4, "0x40013000 is not emulated"),
        ("L4R5", [(0xE000E100, 1)], 4, "none is emulated"),
    ],
)
def test_clocks_and_complaints(rig, board_name, writes, megahertz, complaint):
    board = rig.start(writing(*writes, then="cycles();"), getattr(rig, board_name))
    board.run(10**5)
    assert board.core_hertz == megahertz * 10**6
    assert [complaint in found for found in board.complaints] == ([True] if complaint else [])


def test_tim2_counts_core_cycles_over_its_prescaler(rig, target):
    enable = 0x40023840 if target == rig.F407 else 0x40021058
    setup = writing(
        (enable, f"WORD_AT({enable}) | 1"),
        *[(0x40000028, 99), (0x40000014, 1), (0x40000000, 1)],
        then="while (cycles() < 100000) { WORD_AT(0x40000024); } send_word(WORD_AT(0x40000024));",
    )
    board = rig.start(setup, target)
    board.run(10**6)
    assert board.words()[0] == pytest.approx(999, abs=2)


def test_identity_mirrors_and_bit_bands(rig, target):
    is_f407 = target == rig.F407
    identity, flash_size = (0x1FFF7A10, 0x1FFF7A22) if is_f407 else (0x1FFF7590, 0x1FFF75E0)
    program = writing(
        *[(0x20000000, 0xF0), (0x22000004, 1), (0x22000010, 0), (0x10000008, 77)],
        then=f"""
            send_word(WORD_AT({identity} + 8));
            send_word(*(volatile uint16_t *){flash_size});
            send_word(WORD_AT(0x20000000));
            send_word(WORD_AT({0x10000008 if is_f407 else 0x20030008}));
            send_word(WORD_AT(0x42000000 + 32 * {0x440C if is_f407 else 0x8000} + 4 * 3));
            volatile uint32_t reset_vector = 4;
            send_word(WORD_AT(reset_vector) == WORD_AT(0x08000004));
        """,
    )
    board = rig.boot(rig.build(program, target), target, unique_id=b"01234567\5\0\0\0")
    board.run(10**5)
    assert board.words() == [5, target.flash_bytes // 1024, 0xE2, 77, 1, 1]


def test_ram_is_not_zero_at_power_on(rig):
    board = rig.start("void run(void) { send_word(WORD_AT(0x20000000)); }")
    board.run(10**5)
    assert board.words() != [0]
