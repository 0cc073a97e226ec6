/* Rounds of Keccak-p[1600] (FIPS 202, section 3) on one state, with BMI1 and BMI2. Compilers spill
 * and copy so much of it that they take a third more instructions.
 *
 * Rounds go from the caller's state to a copy on the stack, and back. Five registers hold theta's
 * effects and five a row. Three more gather the next parities, and the other two parities are
 * summed from memory at the end of a round. */
#if defined(__x86_64__) && defined(__ELF__)
#include <cet.h>

#include "mpcbench_config.h"

#include "../../keccak_constants.h"

#define STATE %rdi
#define COPY %rsp
#define CONSTANT 200(%rsp)
#define CONSTANTS_END 208(%rsp)
#define FRAME_BYTES 216

#define EFFECTS %r8, %r9, %r10, %r11, %r12
#define B0 %rax
#define B1 %rbx
#define B2 %rcx
#define B3 %rdx
#define B4 %rsi
#define SPARE %rbp
#define PARITY0 %r13
#define PARITY1 %r14
#define PARITY2 %r15
/* A row leaves its last two words in these, and the last row so starts two parities. */
#define PARITY3 SPARE
#define PARITY4 B0

/* Adds the first four words of a column to its last, which `parity` holds. */
.macro add_column parity, words, x
    .irp y, 0, 1, 2, 3
        xor 8 * (5 * \y + \x)(\words), \parity
    .endr
.endm

.macro effect result, left, right
    rorx $63, \right, \result
    xor \left, \result
.endm

.macro theta effect0, effect1, effect2, effect3, effect4
    effect \effect0, PARITY4, PARITY1
    effect \effect2, PARITY1, PARITY3
    effect \effect4, PARITY3, PARITY0
    effect \effect1, PARITY0, PARITY2
    effect \effect3, PARITY2, PARITY4
.endm

/* Word i of `in`, after theta and rho. */
.macro fetch result, in, i, rotation
    mov 8 * \i(\in), \result
    .set .Lcolumn, 0
    .irp effect, EFFECTS
        .if \i % 5 == .Lcolumn
            xor \effect, \result
        .endif
        .set .Lcolumn, .Lcolumn + 1
    .endr
    .if \rotation
        rorx $(64 - \rotation), \result, \result
    .endif
.endm

.macro chi result, out, x, y, own, next, after
    andn \after, \next, \result
    xor \own, \result
    .if \x == 0 && \y == 0
        mov CONSTANT, SPARE
        xor .Lconstant_offset(SPARE), \result
    .endif
    mov \result, 8 * (5 * \y + \x)(\out)
.endm

.macro chi_and_parity parity, out, x, y, own, next, after
    .if \y == 0
        chi \parity, \out, \x, \y, \own, \next, \after
    .else
        chi SPARE, \out, \x, \y, \own, \next, \after
        xor SPARE, \parity
    .endif
.endm

.macro row out, in, y, i0, r0, i1, r1, i2, r2, i3, r3, i4, r4
    fetch B0, \in, \i0, \r0
    fetch B1, \in, \i1, \r1
    fetch B2, \in, \i2, \r2
    fetch B3, \in, \i3, \r3
    fetch B4, \in, \i4, \r4
    chi_and_parity PARITY0, \out, 0, \y, B0, B1, B2
    chi_and_parity PARITY1, \out, 1, \y, B1, B2, B3
    chi_and_parity PARITY2, \out, 2, \y, B2, B3, B4
    chi PARITY3, \out, 3, \y, B3, B4, B0
    chi PARITY4, \out, 4, \y, B4, B0, B1
.endm

#define ROW(y, i0, r0, i1, r1, i2, r2, i3, r3, i4, r4) \
    row \out, \in, y, i0, r0, i1, r1, i2, r2, i3, r3, i4, r4
.macro round out, in, index
    .set .Lconstant_offset, 8 * \index
    add_column PARITY3, \in, 3
    add_column PARITY4, \in, 4
    theta EFFECTS
    KECCAK_ROWS(ROW)
.endm

#define FUNCTION CRYPTO_NAMESPACE(keccak_bmi_rounds)
    .section .text.keccak_bmi_rounds, "ax", @progbits
    .balign 64
    .global FUNCTION
    .type FUNCTION, @function
FUNCTION:
    _CET_ENDBR
    .irp register, %rbx, %rbp, %r12, %r13, %r14, %r15
        push \register
    .endr
    sub $(FRAME_BYTES), %rsp
    mov %rsi, CONSTANT
    mov %rdx, CONSTANTS_END
    mov 8 * 20(STATE), PARITY0
    mov 8 * 21(STATE), PARITY1
    mov 8 * 22(STATE), PARITY2
    mov 8 * 23(STATE), PARITY3
    mov 8 * 24(STATE), PARITY4
    add_column PARITY0, STATE, 0
    add_column PARITY1, STATE, 1
    add_column PARITY2, STATE, 2
.Ltwo_rounds:
    round COPY, STATE, 0
    round STATE, COPY, 1
    mov CONSTANT, B1
    add $16, B1
    mov B1, CONSTANT
    cmp CONSTANTS_END, B1
    jne .Ltwo_rounds
    add $(FRAME_BYTES), %rsp
    .irp register, %r15, %r14, %r13, %r12, %rbp, %rbx
        pop \register
    .endr
    ret
    .size FUNCTION, . - FUNCTION
#endif

#ifdef __ELF__
    .section .note.GNU-stack, "", %progbits
#endif
