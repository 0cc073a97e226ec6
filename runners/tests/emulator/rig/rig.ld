/* The test defines stack_top. Programs have no initialised data. */
ENTRY(on_reset)
SECTIONS
{
    .text 0x08000000 : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) }
    .bss 0x20010000 (NOLOAD) : {
        bss_start = .;
        *(.bss .bss.*)
        . = ALIGN(4);
        bss_end = .;
    }
}
