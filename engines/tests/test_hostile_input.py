"""What every verifier must bear, under ASan and UBSan, in buffers of exactly the right size."""

import hashlib
import random

from .builds import on_small_sets
from .changes import MESSAGE, SEED, is_refusal, with_each_bit_flipped, with_each_byte_changed
from .driver import OK

CHALLENGE = bytes(range(32))


def accepted(replies):
    return [index for index, reply in enumerate(replies) if not is_refusal(reply)]


def uncheckable_bytes(values, signed):
    size, depth = values["lambda"] // 8, (values["N"] - 1).bit_length()
    stream = iter(hashlib.shake_256(signed[4 * size : 6 * size]).digest(1000))
    parties = (party for byte in stream if (party := byte % 2**depth) < values["N"])
    return [
        size * (6 + repetition * (depth + 2) + level) + index
        for repetition, party in zip(range(values["tau"]), parties, strict=False)
        for level, height in enumerate(reversed(range(depth)))
        if (party >> height ^ 1) << height >= values["N"]
        for index in range(size)
    ]


@on_small_sets()
def test_a_change_to_any_byte_of_a_signed_message_is_refused(sanitized):
    pk, _, signed = sanitized.answer(SEED, MESSAGE)

    replies = (sanitized.open(changed, pk) for changed in with_each_byte_changed(signed))

    assert accepted(replies) == []


@on_small_sets("biscuit-gf251")
def test_biscuit_is_malleable_only_in_siblings_with_no_party_beneath_them(sanitized):
    answers = (sanitized.answer(bytes([seed]) * 48, MESSAGE) for seed in range(40))
    pk, _, signed = next(a for a in answers if uncheckable_bytes(sanitized.values, a[2]))

    replies = (sanitized.open(changed, pk) for changed in with_each_byte_changed(signed))

    assert accepted(replies) == uncheckable_bytes(sanitized.values, signed)


@on_small_sets()
def test_a_change_to_any_bit_of_a_public_key_is_refused(sanitized):
    pk, _, signed = sanitized.answer(SEED, MESSAGE)

    assert accepted(sanitized.open(signed, changed) for changed in with_each_bit_flipped(pk)) == []


@on_small_sets()
def test_every_truncation_and_extension_is_refused(sanitized):
    pk, _, signed = sanitized.answer(SEED, MESSAGE)
    changes = [signed[:length] for length in range(len(signed))]
    for extra in (bytes(1), bytes(16), signed):
        changes += [signed + extra, extra + signed]

    assert accepted(sanitized.open(changed, pk) for changed in changes) == []


@on_small_sets()
def test_a_changed_secret_key_is_refused_or_its_signature_is(sanitized):
    pk, sk, _ = sanitized.answer(SEED, MESSAGE)

    signed = [sanitized.sign(MESSAGE, changed) for changed in with_each_bit_flipped(sk)]

    made = [reply.written for reply in signed if not is_refusal(reply)]
    if "scheme" in sanitized.values:
        assert made == []
    else:
        # Biscuit signs with a wrong witness, and three repetitions let one in about 40 pass.
        assert len(accepted(sanitized.open(each, pk) for each in made)) < len(made) / 20


@on_small_sets()
def test_messages_from_empty_to_10_mb_count_to_their_last_byte(sanitized):
    around_the_rates = [*range(4), *range(60, 170, 7), 135, 136, 167, 168]
    for length in (*around_the_rates, 2**16, 10 * 2**20):
        message = random.Random(length).randbytes(length)
        pk, _, signed = sanitized.answer(SEED, message)
        if length > 3:
            changed = signed.replace(message, message[:-1] + bytes([message[-1] ^ 1]))
            assert is_refusal(sanitized.open(changed, pk))


@on_small_sets()
def test_buffers_may_start_at_any_address(sanitized):
    pk, sk, signed = sanitized.answer(SEED, MESSAGE)
    for misalignment in (1, 2, 4, 7):
        sanitized.seed(SEED)
        assert sanitized.keypair(misalignment=misalignment).outputs == [pk, sk]
        assert sanitized.sign(MESSAGE, sk, misalignment=misalignment).written == signed
        assert sanitized.open(signed, pk, misalignment=misalignment).written == MESSAGE


@on_small_sets("picnic")
def test_identification_refuses_any_change_to_an_exchange(sanitized):
    exchange = sanitized.identify(sanitized.answer(SEED, b""), MESSAGE, CHALLENGE, misalignment=1)
    response, context = exchange.response, exchange.context
    spoilt = {
        "commit": with_each_bit_flipped(exchange.commit),
        "challenge": [bytes([byte]) * len(CHALLENGE) for byte in range(256)],
        "response": [
            *with_each_byte_changed(response),
            *(response[:length] for length in range(len(response))),
            response + bytes(1),
        ],
        "context": [*with_each_bit_flipped(context), b"", context + bytes(1)],
        "public_key": with_each_bit_flipped(exchange.public_key),
    }

    assert sanitized.verify(exchange, misalignment=1).status == OK
    for name, changes in spoilt.items():
        replies = (sanitized.verify(exchange._replace(**{name: each})) for each in changes)
        assert accepted(replies) == [], name


@on_small_sets("picnic")
def test_a_prover_answers_one_challenge_for_each_good_commit(sanitized):
    keys = sanitized.answer(SEED, b"")
    assert is_refusal(sanitized.respond(CHALLENGE))

    first = sanitized.identify(keys, b"", CHALLENGE)
    assert is_refusal(sanitized.respond(CHALLENGE[::-1]))

    assert sanitized.commit(b"", keys.secret_key).outputs != [first.commit]
    assert is_refusal(sanitized.commit(b"", keys.secret_key[::-1]))
    assert is_refusal(sanitized.respond(CHALLENGE))
