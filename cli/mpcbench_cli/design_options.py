"""Options that `check` and `explore` share."""

import click

from mpcbench.calculator.figures import DEFAULT_IDENTIFICATION_BITS, MAX_IDENTIFICATION_BITS

identification_bits_option = click.option(
    "--identification-bits",
    type=click.IntRange(1, MAX_IDENTIFICATION_BITS),
    default=DEFAULT_IDENTIFICATION_BITS,
    show_default=True,
    help="The soundness that an interactive set must reach.",
)
