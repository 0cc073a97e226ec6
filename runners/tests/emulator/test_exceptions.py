"""Faults, interrupts and the ways in which a program can stop."""

import random

import pytest

from mpcbench_runner.emulator import Image, Stop

FORCED, DEBUG_EVENT = 1 << 30, 1 << 31
BAD_DATA, BAD_FETCH, STACKING = 0x8200, 0x100, 0x1000


def faulting(instruction, address=0):
    """Sends the instruction's address, then runs it with `address` in r0."""
    return f"""
        extern char culprit[];
        void run(void) {{
            send_word((uint32_t)culprit);
            __asm__ volatile("ldr r0, ={address}; cmp r0, r0; {instruction}; mov r0, #0"
                             ::: "r0", "r1", "r2");
            send_word(0xBAD);
        }}
    """


@pytest.mark.parametrize(
    ("instruction", "address"),
    [
        ("culprit: ldr r1, [r0]", 0x30000004),
        ("culprit: strb r1, [r0]", 0x1FFFFFFF),
        ("culprit: str r1, [r0]", 0x08000100),
        ("culprit: str r1, [r0]", 0x10),
        ("itt eq; culprit: ldreq r1, [r0]; moveq r0, #1", 0x60000000),
        ("itt eq; culprit: streq r1, [r0]; moveq r0, #1", 0x60000000),
    ],
)
def test_a_bad_access_enters_the_handler_with_its_address(rig, instruction, address):
    board = rig.start(faulting(instruction, address))
    assert board.run(10**6) is Stop.HALTED
    culprit, *report = board.words()
    assert report == [BAD_DATA, FORCED, address, culprit, address]
    assert (board.fault.pc, board.fault.address) == (culprit, address)
    assert f"no such memory (0x{address:08x}); r0={address:08x}" in board.fault.describe()


@pytest.mark.parametrize(
    ("instruction", "cfsr", "hfsr"),
    [
        ("culprit: udf #0", 1 << 16, FORCED),
        ("culprit: .inst.w 0xE8D01FAF", 1 << 16, FORCED),  # LDA, which came with ARMv8-M
        ("culprit: .inst.w 0xEE300B00", 1 << 16, FORCED),  # double precision
        ("culprit: bkpt #0", 0, DEBUG_EVENT),
    ],
)
def test_an_instruction_that_the_core_lacks(rig, instruction, cfsr, hfsr):
    board = rig.start(faulting(instruction, 0x20000000))
    board.run(10**6)
    culprit, *report = board.words()
    assert report == [cfsr, hfsr, 0, culprit, 0x20000000]


@pytest.mark.parametrize(
    ("address", "cfsr"),
    [(0x30000001, BAD_FETCH), (0x10000001, BAD_FETCH), (0x40000001, 1), (0x08000100, 1 << 17)],
)
def test_a_bad_jump(rig, address, cfsr):
    board = rig.start(faulting("culprit: blx r0", address))
    board.run(10**6)
    assert board.words()[1:] == [cfsr, FORCED, 0, address & ~1, address]


@pytest.mark.parametrize(
    ("instruction", "needs_alignment"),
    [
        ("culprit: ldrd r1, r2, [r0]", True),
        ("culprit: stm r0, {r1, r2}", True),
        ("culprit: vldr s0, [r0]", True),
        ("it eq; culprit: ldrdeq r1, r2, [r0]", True),
        ("it ne; culprit: ldrdne r1, r2, [r0]", False),
        ("culprit: ldr r1, [r0]; strh r1, [r0, #1]", False),
    ],
)
def test_alignment_is_checked_on_request(rig, instruction, needs_alignment):
    board = rig.boot(rig.build(faulting(instruction, 0x20000002)), check_alignment=True)
    board.run(10**6)
    culprit, *report = board.words()
    assert report == ([1 << 24, FORCED, 0, culprit, 0x20000002] if needs_alignment else [0xBAD])


def test_the_fpu_needs_enabling(rig):
    board = rig.start(faulting("culprit: vmov s0, r0"), omitted="FPU")
    board.run(10**6)
    assert board.words()[1:3] == [1 << 19, FORCED]


@pytest.mark.parametrize("extra", [0, 8 * 2**20])
def test_ram_ends_where_the_chips_does_unless_enlarged(rig, target, extra):
    elf = rig.build("void run(void) { for (uint32_t a = 0x20011000;; a += 4) WORD_AT(a); }", target)
    board = rig.boot(elf, target, ram_bytes=extra and target.ram_bytes + extra)
    board.run(10**8)
    assert board.fault.address == 0x20000000 + target.ram_bytes + extra


def test_flash_ends_where_the_chips_does(rig, target):
    board = rig.start(
        "void run(void) { for (uint32_t a = 0x08000000;; a += 4) WORD_AT(a); }", target
    )
    board.run(10**8)
    assert board.fault.address == 0x08000000 + target.flash_bytes


RECURSION = 'void run(void) { __asm__("1: push {r0-r3}; b 1b"); }'


def test_a_stack_overflow_reaches_a_handler_that_moves_the_stack(rig, target):
    board = rig.start(RECURSION, target, stack_top=0x20001000)
    assert board.run(10**6) is Stop.HALTED
    assert board.words()[0] == BAD_DATA | STACKING
    assert board.fault.address < 0x20000000


def test_a_stack_overflow_locks_up_a_handler_that_uses_the_stack(rig):
    handler = '__attribute__((naked)) void on_hard_fault(void) { __asm__("push {lr}; b ."); }'
    board = rig.start(RECURSION + handler, stack_top=0x20001000)
    assert [board.run(10**6), board.run(10**6)] == [Stop.LOCKED_UP] * 2
    board.reset()
    assert board.fault is None
    assert board.run(100) is Stop.BUDGET


@pytest.mark.parametrize(
    ("attributes", "instruction", "faults"),
    [
        (0x00000017, "ldr r1, [r0]", True),
        (0x06000017, "ldr r1, [r0]", False),
        (0x06000017, "ldr r1, [r0]; str r1, [r0]", True),
        (0x03000017, "str r1, [r0]", False),
        (0x00000119, "str r1, [r0]", False),  # its eighth of the region is left out
    ],
)
def test_the_mpu(rig, attributes, instruction, faults):
    board = rig.start(f"""void run(void) {{
        WORD_AT(0x20002010) = 0;
        WORD_AT(0xE000ED9C) = 0x20002000 | 16 | 3;
        WORD_AT(0xE000EDA0) = {attributes};
        WORD_AT(0xE000ED94) = 5;
        __asm__ volatile("ldr r0, =0x20002010; {instruction}" ::: "r0", "r1");
    }}""")
    board.run(10**6)
    assert board.words()[:3] == ([0x82, FORCED, 0x20002010] if faults else [])


# Conditional loads and stores all over RAM, conditional returns, flags and FPU registers: all the
# state that an interrupt, or a miss in Unicorn's TLB, could disturb.
CHURN = r"""
static volatile uint32_t ticks;

void on_systick(void) {
    ticks++;
    __asm__ volatile("vmov s0, %0; uadd8 r1, %0, %0; cmp r1, r1" :: "r"(ticks * 69069) : "r1");
}

__attribute__((naked)) static uint32_t stir(uint32_t state, uint32_t *word) {
    __asm__("vmov s0, r0; uadd8 r2, r0, r0; lsls r3, r0, #9\n"
            "itete cs; ldrcs r3, [r1]; strcc r0, [r1]; eorcs r0, r3; addcc r0, #7\n"
            "tst r0, #4; it eq; bxeq lr\n"
            "str r2, [r1]; sel r2, r2, r3; adc r0, r2; b 1f; nop; 1: vmov r2, s0\n"
            "eor r0, r0, r2, ror #5; bx lr");
}

void run(void) {
    const uint32_t period = receive_byte();
    if (period) start_systick(period);
    uint32_t state = 1;
    for (int i = 0; i < 20000; i++) {
        state = stir(state * 69069 + 1, (uint32_t *)0x20000000 + (state >> 18));
    }
    SYST_CSR = 0;
    send_word(state);
    send_word(ticks);
    send_word(cycles());
}
"""


def churn(rig, elf, period, slices=(10**8,)):
    board = rig.boot(elf)
    board.send(bytes([period]))
    while board.run(random.Random(board.cycles).choice(slices)) is Stop.BUDGET:
        pass
    assert board.fault is None
    return board.words()


def test_interrupts_change_nothing_but_the_time(rig):
    elf = rig.build(CHURN)
    undisturbed, _, base_cycles = churn(rig, elf, 0)
    tick_costs = []
    for period in (101, 163, 255):
        state, ticks, cycles = churn(rig, elf, period)
        assert state == undisturbed
        assert ticks == pytest.approx(cycles / period, abs=3)
        tick_costs.append((cycles - base_cycles) / ticks)
    assert 22 < min(tick_costs) <= max(tick_costs) < min(tick_costs) + 1


def test_counts_repeat_however_the_time_is_sliced(rig):
    elf = rig.build(CHURN)
    assert churn(rig, elf, 199, (1, 17, 1000, 9973)) == churn(rig, elf, 199)


def test_a_miss_in_an_it_block_does_not_leak_its_condition(rig):
    board = rig.start(r"""void run(void) {
        uint32_t count = 0;
        for (uint32_t page = 0x20000000; page < 0x20010000; page += 1024) {
            __asm__ volatile("cmp r0, r0; it eq; ldreq r2, [%1]; cmp %1, #0; b 1f; nop\n"
                             "1: add %0, #1" : "+r"(count) : "r"(page) : "r2", "cc");
        }
        send_word(count);
    }""")
    board.run(10**6)
    assert board.words() == [64]


def test_no_kind_of_access_in_an_it_block_leaks_its_condition(rig):
    """Unicorn leaves the IT state behind whenever it pauses in an access to call out."""
    board = rig.start(r"""
        #define TRY(access, address) do { \
            uint32_t count = 0; \
            for (int i = 0; i < 3; i++) { \
                __asm__ volatile("cmp r0, r0; it eq;" access " r2, [%1]; cmp %1, #0; b 1f; nop\n" \
                                 "1: add %0, #1" : "+r"(count) : "r"(address) : "r2", "cc"); \
            } \
            send_word(count); \
        } while (0)
        void run(void) {
            const uint32_t ram_bit = 0x22100000, rcc = 0x40023870, core = 0xE000E014;
            TRY("ldreq", 0x08000000); TRY("ldreq", ram_bit); TRY("ldreq", rcc); TRY("ldreq", core);
            TRY("streq", 0x20008001); TRY("streq", ram_bit); TRY("streq", rcc); TRY("streq", core);
        }""")
    board.run(10**6)
    assert board.words() == [3] * 8


def test_systick_extended_by_its_interrupt_agrees_with_the_dwt(rig):
    board = rig.start("""
        static volatile uint32_t wraps;
        void on_systick(void) { wraps++; }
        void run(void) {
            start_systick(1000);
            int32_t least = INT32_MAX, most = INT32_MIN;
            for (int i = 0; i < 20000; i++) {
                uint32_t before, time, now;
                do { before = wraps; now = cycles(); time = before * 1000 + 999 - SYST_CVR; }
                while (before != wraps);
                const int32_t gap = now - time;
                least = gap < least ? gap : least;
                most = gap > most ? gap : most;
            }
            SYST_CSR = 0;
            send_word(most - least);
        }
    """)
    assert board.run(10**7) is Stop.HALTED
    assert board.words()[0] < 20


def test_masking_priorities_and_the_process_stack(rig):
    board = rig.start(r"""
        void on_systick(void) { SYST_CSR = 0; send_byte('t'); }
        void on_pended_call(void) { send_byte('p'); }
        void on_supervisor_call(void) {
            WORD_AT(0xE000ED04) = 1 << 28;
            send_byte((uint32_t)__builtin_return_address(0) == 0xFFFFFFFD ? 's' : '?');
        }
        __attribute__((noinline)) void as_thread(void) {
            __asm__ volatile("cpsid i");
            start_systick(50);
            while (!(SYST_CSR & 1 << 16)) {}
            send_byte('m');
            __asm__ volatile("cpsie i; isb; svc #0; isb");
            uint32_t sp;
            __asm__ volatile("mov %0, sp" : "=r"(sp));
            send_byte(sp >> 12 == 0x20003 ? 'e' : '?');
            for (;;) {}
        }
        void run(void) {
            WORD_AT(0xE000ED20) = 0x00F00000;
            __asm__ volatile("msr psp, %0; msr control, %1; isb" :: "r"(0x20004000), "r"(2));
            as_thread();
        }
    """)
    assert board.run(10**6) is Stop.HALTED
    assert (board.receive(), board.fault) == (b"mtspe", None)


@pytest.mark.parametrize(
    "loop",
    ["1: adds r0, #1; b 1b", "1: cmp r0, r0; it eq; beq 1b", "1: wfe; b 1b", "1: yield; b 1b"],
)
def test_the_budget_ends_an_endless_loop(rig, loop):
    board = rig.start(f'void run(void) {{ __asm__("{loop}"); }}')
    assert board.run(100_000) is Stop.BUDGET
    assert 100_000 <= board.cycles < 100_010
    assert board.fault is None


def test_a_loop_that_unicorn_never_checks_can_be_reset(rig):
    board = rig.start("""void run(void) {
        send_byte(1);
        __asm__("cmp r0, r0; it ne; bxne lr; 1: it eq; beq 1b");
    }""")
    for _ in range(2):
        assert (board.run(10_000), board.receive()) == (Stop.BUDGET, b"\1")
        board.reset()


@pytest.mark.parametrize("ending", ["b .", "wfi"])
def test_a_program_with_nothing_to_come_has_halted(rig, ending):
    board = rig.start(f'void run(void) {{ __asm__("{ending}"); send_byte(1); }}')
    assert [board.run(10**15), board.run(10**15)] == [Stop.HALTED] * 2
    assert (board.receive(), board.fault) == (b"", None)
    assert board.cycles < 1000


def test_sleep_skips_to_the_next_tick(rig):
    board = rig.start("""void run(void) {
        start_systick(1 << 24);
        for (int i = 0; i < 300; i++) __asm__ volatile("wfi");
        send_word(cycles());
        SYST_CSR = 0;
    }""")
    assert board.run(10**10) is Stop.HALTED
    assert board.cycles == pytest.approx(300 << 24, abs=1000)
    assert board.words()[0] == pytest.approx((300 << 24) % 2**32, abs=1000)


def test_spinning_beside_a_silent_timer_is_a_halt(rig):
    assert rig.start("void run(void) { start_systick(1000); }").run(10**9) is Stop.HALTED


def test_a_requested_reset_keeps_ram_and_clears_peripherals(rig):
    board = rig.start("""void run(void) {
        send_word(WORD_AT(0x20000000) == 42);
        send_word(SYST_RVR);
        if (WORD_AT(0x20000000) == 42) return;
        WORD_AT(0x20000000) = 42;
        SYST_RVR = 7;
        WORD_AT(0xE000ED0C) = 0x05FA0004;
    }""")
    assert board.run(10**6) is Stop.HALTED
    assert board.words() == [0, 0, 1, 0]


def test_code_in_ram_may_change(rig):
    board = rig.start("""void run(void) {
        WORD_AT(0x20000100) = 0;
        for (uint32_t i = 1; i <= 3; i++) {
            WORD_AT(0x20000100) = 0x47702000 | i; /* movs r0, #i; bx lr */
            __asm__ volatile("dsb; isb");
            send_word(((uint32_t (*)(void))0x20000101)());
        }
    }""")
    board.run(10**6)
    assert board.words() == [1, 2, 3]


@pytest.mark.parametrize("count", [60, pytest.param(1000, marks=pytest.mark.full)])
def test_arbitrary_bytes_as_code_never_break_the_emulator(rig, count):
    board = rig.boot(rig.build("void run(void) {}"))
    places = [0x20001000, 0x20008000, 0x40023800, 0x40004400, 0xE000E010, 0xE000ED04, 0xE000ED94]
    for seed in range(count):
        chance = random.Random(seed)
        # Handlers skip the faulting instruction, so that much of the junk is reached.
        skip = bytes.fromhex("0698 0230 0690 7047")
        vectors = [0x20010000, 0x08000051, *[0x08000041] * 14]
        # r0 to r3 start out pointing at memory and at registers.
        prologue = b"".join(bytes([4, 0x48 + n]) + b"\0\xbf" for n in range(4)) + b"\x08\xe0\0\xbf"
        flash = b"".join(word.to_bytes(4, "little") for word in vectors) + skip.ljust(16, b"\0")
        flash += prologue + b"".join(chance.choice(places).to_bytes(4, "little") for _ in range(4))
        board.flash(Image(flash + chance.randbytes(2000)))
        stop = board.run(20_000)
        assert stop is not Stop.BUDGET or 20_000 <= board.cycles < 30_000
