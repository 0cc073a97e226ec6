"""Each check that the formats demand, aimed at its field, under ASan and UBSan."""

import json

import pytest

from .builds import on_small_sets
from .changes import MESSAGE, SEED, flipped, is_refusal, replaced
from .driver import OK, Tampering
from .picnic_layout import LENGTH_BYTES, Layout, u16

SIGNATURE_START = LENGTH_BYTES + len(MESSAGE)
# The two verdicts that a Picnic signer makes public before it goes on.
KEY_IS_CONSISTENT = Tampering(length=4, fill=1)
SIMULATIONS_END_WELL = Tampering(length=8, fill=0)


def with_each_padding_bit(content, end, bits):
    """Of a Picnic field that ends at `end`."""
    assert bits % 8, "the small sets leave padding in every field"
    assert content[end - 1] % 2 ** (-bits % 8) == 0
    return [flipped(content, end - 1, 1 << bit) for bit in range(-bits % 8)]


def with_padding_in_fields(layout, challenge, content):
    padded = [field for field in layout.fields(challenge) if field.bits % 8]
    expected = {"transcript", "key share"}
    if layout.scheme != "picnic1":
        expected = {"aux", "masked key", "broadcast"}
    assert {field.name for field in padded} == expected
    for field in padded:
        yield from with_each_padding_bit(content, field.within(content).stop, field.bits)


def framed(signature, length=None):
    stated = len(signature) if length is None else length
    return stated.to_bytes(LENGTH_BYTES, "little") + MESSAGE + signature


@on_small_sets("picnic")
def test_picnic_refuses_keys_with_another_id_or_with_padding(sanitized):
    pk, sk, signed = sanitized.answer(SEED, MESSAGE)
    block = len(sk) - len(pk)

    def spoilt(key):
        yield from (bytes([official]) + key[1:] for official in range(1, 13))
        for end in range(1 + block, len(key) + 1, block):
            yield from with_each_padding_bit(key, end, sanitized.values["n"])

    assert all(is_refusal(sanitized.open(signed, key)) for key in spoilt(pk))
    assert all(is_refusal(sanitized.sign(MESSAGE, key)) for key in spoilt(sk))


@on_small_sets("picnic")
def test_picnic_refuses_every_length_but_the_one_that_the_challenge_implies(sanitized):
    pk, _, signed = sanitized.answer(SEED, MESSAGE)
    signature = signed[SIGNATURE_START:]
    past_the_end = [len(signed) - 3, len(signed), 2**31, *range(2**32 - 5, 2**32)]
    changes = [framed(signature, length) for length in past_the_end]
    changes += [framed(signature[:length]) for length in range(len(signature))]
    changes += [framed(signature + bytes(length)) for length in range(1, 100)]

    assert framed(signature) == signed
    assert all(is_refusal(sanitized.open(changed, pk)) for changed in changes)


@on_small_sets("picnic")
def test_picnic_refuses_padding_in_any_field(sanitized):
    keys, layout = sanitized.answer(SEED, MESSAGE), Layout(sanitized.values)
    challenge, _ = layout.read_challenge(keys.signed_message[SIGNATURE_START:])
    for changed in with_padding_in_fields(layout, challenge, keys.signed_message):
        assert is_refusal(sanitized.open(changed, keys.public_key))

    exchange = sanitized.identify(keys, b"", bytes(range(32)))
    challenge = layout.expand(exchange.challenge)
    for changed in with_padding_in_fields(layout, challenge, exchange.response):
        assert is_refusal(sanitized.verify(exchange._replace(response=changed)))


@on_small_sets("picnic1")
def test_picnic1_refuses_a_challenge_of_3_or_with_padding(sanitized):
    pk, _, signed = sanitized.answer(SEED, MESSAGE)
    count = sanitized.values["T"]
    changes = with_each_padding_bit(signed, SIGNATURE_START + -(-count // 4), 2 * count)
    for repetition in range(count):
        index = SIGNATURE_START + repetition // 4
        three = bytes([signed[index] | 0xC0 >> 2 * (repetition % 4)])
        changes.append(replaced(signed, index, three))

    assert all(is_refusal(sanitized.open(changed, pk)) for changed in changes)


@on_small_sets("picnic2")
def test_picnic2_refuses_lists_out_of_range_repeated_or_reordered(sanitized):
    pk, _, signed = sanitized.answer(SEED, MESSAGE)
    challenge, size = Layout(sanitized.values).read_challenge(signed[SIGNATURE_START:])
    instances, parties = sanitized.values["M"], sanitized.values["N"]
    lists = [challenge[::-1]]
    for index, (instance, party) in enumerate(challenge):
        entries = [(bad, party) for bad in (instances, instance + 16, instance + 256, 65535)]
        entries += [(instance, bad) for bad in (parties, party + 8, party + 256, 65535)]
        entries.append((challenge[index - 1][0], party))
        lists += [[*challenge[:index], entry, *challenge[index + 1 :]] for entry in entries]

    for pairs in lists:
        stored = b"".join(u16(*column) for column in zip(*pairs, strict=True))
        body = signed[SIGNATURE_START + size :]
        # Other lists imply other lengths, and a wrong length would be refused for itself.
        for length in range(len(body) - 128, len(body) + 129, 4):
            assert is_refusal(sanitized.open(framed(stored + (2 * body)[:length]), pk))


@on_small_sets("picnic")
def test_picnic_neither_makes_nor_accepts_a_proof_that_misses_the_ciphertext(sanitized):
    pk, sk, _ = sanitized.answer(SEED, MESSAGE)
    wrong_key, both = flipped(sk, 1, 0x80), [KEY_IS_CONSISTENT, SIMULATIONS_END_WELL]

    assert is_refusal(sanitized.sign(MESSAGE, wrong_key, tamperings=[SIMULATIONS_END_WELL]))
    assert sanitized.sign(MESSAGE, wrong_key, tamperings=[KEY_IS_CONSISTENT]).status != OK
    assert is_refusal(
        sanitized.open(sanitized.sign(MESSAGE, wrong_key, tamperings=both).written, pk)
    )
    assert sanitized.open(sanitized.sign(MESSAGE, sk, tamperings=both).written, pk).status == OK


def non_canonical(values, content, start, count):
    """The same elements, packed from `start` on, with padding or with q added to one of them."""
    width, q = (values["q"] - 1).bit_length(), values["q"]
    size = -(-width * count // 8)
    number = int.from_bytes(content[start : start + size], "little")
    others = [number | 1 << bit for bit in range(width * count, 8 * size)]
    for shift in range(0, width * count, width):
        if (number >> shift) % 2**width + q < 2**width:
            others.append(number + (q << shift))
    return [replaced(content, start, other.to_bytes(size, "little")) for other in others]


@on_small_sets("biscuit")
def test_biscuit_refuses_padding_and_unreduced_elements(sanitized):
    values, tried = sanitized.values, [0, 0, 0]
    size, n, m, tau = values["lambda"] // 8, values["n"], values["m"], values["tau"]
    elements_start = size * (6 + tau * ((values["N"] - 1).bit_length() + 2))
    # In GF(251) only one element in fifty has a second encoding.
    for seed in range(40):
        pk, sk, signed = sanitized.answer(bytes([seed]) * 48, MESSAGE)
        signatures = non_canonical(values, signed, elements_start, tau * (n + 2 * m))
        replies = [
            [sanitized.open(changed, pk) for changed in signatures],
            [sanitized.open(signed, key) for key in non_canonical(values, pk, size, m)],
            [sanitized.sign(MESSAGE, key) for key in non_canonical(values, sk, size, n + 3 * m)],
        ]
        assert all(is_refusal(reply) for kind in replies for reply in kind)
        tried = [count + len(kind) for count, kind in zip(tried, replies, strict=True)]
    assert all(tried[:2])


@on_small_sets("biscuit-gf16")
@pytest.mark.parametrize("turn", [1, 2], ids=["h1", "h2"])
def test_biscuit_compares_both_hashes_to_their_last_byte(sanitized, turn):
    pk, sk, _ = sanitized.answer(SEED, MESSAGE)
    for start in (16, 31):
        cheat = Tampering(length=32, turn=turn, start=start, fill=0xFF)
        signed = sanitized.sign(MESSAGE, sk, tamperings=[cheat]).written

        assert set(signed[32 * turn + start : 32 * turn + 32]) == {0xFF}
        assert is_refusal(sanitized.open(signed, pk))


@on_small_sets("biscuit")
def test_biscuit_judges_what_the_designers_verifier_accepts(sanitized, shared):
    vectors = json.loads(shared("vectors/biscuit/intermediate-values.json").read_text())
    verdicts = [
        (
            sanitized.open(bytes.fromhex(entry["sm"]), bytes.fromhex(entry["pk"])).status == OK,
            wanted,
        )
        for kind, wanted in (("must_reject", False), ("must_accept", True))
        for entry in vectors[kind]
        if entry["params"] == sanitized.values
    ]

    assert len(verdicts) >= 3
    assert all(found == wanted for found, wanted in verdicts), verdicts
