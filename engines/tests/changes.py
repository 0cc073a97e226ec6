"""Ways to spoil a byte string, and what a refusal must look like."""

import random

from .driver import REJECTED, UNWRITTEN

MESSAGE = b"spoil me"
SEED = bytes(range(48))
"""With these, Biscuit's five parties never hide the last, which would make it malleable."""


def replaced(content, start, replacement):
    return content[:start] + replacement + content[start + len(replacement) :]


def flipped(content, index, mask):
    return replaced(content, index, bytes([content[index] ^ mask]))


def with_each_bit_flipped(content):
    return [flipped(content, index, 1 << bit) for index in range(len(content)) for bit in range(8)]


def with_each_byte_changed(content):
    """In one bit, which a seeded generator picks."""
    generator = random.Random(0)
    return [flipped(content, index, 1 << generator.randrange(8)) for index in range(len(content))]


def is_refusal(reply):
    """An error code, no length, and nothing written."""
    untouched = not any(output.strip(UNWRITTEN) for output in reply.outputs)
    return reply.status == REJECTED and reply.length == 0 and untouched
