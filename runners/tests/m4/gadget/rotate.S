    .syntax unified
    .thumb
    .text
    .global rotate_by_eight
    .thumb_func
rotate_by_eight:
    ror r0, r0, #8
    bx lr
