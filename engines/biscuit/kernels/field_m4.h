/* The portable kernel, with the Cortex-M4's byte instructions for GF(256). field.h describes the
 * interface. */
#ifndef BISCUIT_FIELD_M4_H
#define BISCUIT_FIELD_M4_H

#include "words_scalar.h"

#if defined(__ARM_ARCH_7EM__) && BISCUIT_Q == 256
#define KERNEL_SHIFTS_ELEMENTS /* field_binary.c describes these two */

ALWAYS_INLINE field_word shift_and_add(field_word *word, field_word sum, field_word term) {
    field_word result;
    __asm__("uadd8 %[word], %[word], %[word]\n\t"
            "eor %[result], %[sum], %[term]\n\t"
            "sel %[result], %[result], %[sum]"
            : [word] "+&r"(*word), [result] "=&r"(result)
            : [sum] "r"(sum), [term] "r"(term)
            : "cc");
    return result;
}

ALWAYS_INLINE field_word times_x(field_word word) {
    field_word reduced;
    __asm__("uadd8 %[word], %[word], %[word]\n\t"
            "eor %[reduced], %[word], #0x1D1D1D1D\n\t"
            "sel %[word], %[reduced], %[word]"
            : [word] "+r"(word), [reduced] "=r"(reduced)
            :
            : "cc");
    return word;
}
#endif

#endif
