"""What the timed code leaves in memory, and what it does when memory is short."""

import random
from functools import partial

import pytest

from .builds import build, case, fastest, on_native_builds
from .changes import MESSAGE, SEED
from .driver import OK, OUT_OF_MEMORY, UNWRITTEN, Driver

each_build = on_native_builds("picnic3-L5", "picnic-L5-FS", "biscuit256f-r1")


@pytest.fixture
def driver(spec, implementation, compiler):
    with Driver(build(spec, implementation, compiler)) as running:
        yield running


def secret_operations(driver, seed, **how):
    """The reply of each call that handles secrets, and all that those calls published."""
    how["random"] = random.Random(seed).randbytes(256)
    how["mask_seed"] = int.from_bytes(how["random"][:8])
    replies = {"keypair": driver.keypair(**how)}
    pk, sk = replies["keypair"].outputs
    how["random"] = how["random"][::-1]
    replies["sign"] = driver.sign(MESSAGE, sk, **how)
    published = [pk, replies["sign"].written]
    if driver.commit_bytes:
        replies["commit"] = driver.commit(MESSAGE, sk, **how)
        replies["respond"] = driver.respond(bytes(driver.commit_bytes), **how)
        published += [*replies["commit"].outputs, replies["respond"].written]
    return replies, b"".join([*published, *(each.declassified for each in replies.values())])


def residue(stack, other_stack, published):
    """The depths of the words that change with the key, and are no address, count or output."""
    found = []
    for depth in range(8, min(len(stack), len(other_stack)), 8):
        word, other = (each[-depth - 8 : -depth] for each in (stack, other_stack))
        changed = sum(a != b for a, b in zip(word, other, strict=True))
        if changed >= 6 and any(word[6:]) and len(set(word)) >= 5 and word not in published:
            found.append(depth)
    return found


@each_build
def test_no_secret_stays_on_the_heap_the_stack_or_in_a_used_state(driver):
    replies, published = secret_operations(driver, 1, own_stack=True)
    others, _ = secret_operations(driver, 2, own_stack=True)

    for name, reply in replies.items():
        assert reply.unwiped_bytes == 0, name
        assert residue(reply.stack, others[name].stack, published) == [], name
    if driver.commit_bytes:
        assert any(replies["commit"].state)
        assert not any(replies["respond"].state)


@each_build
def test_a_failed_allocation_is_an_error_code_and_writes_nothing(driver):
    pk, sk, signed = keys = driver.answer(SEED, MESSAGE)
    calls = [driver.keypair, partial(driver.sign, MESSAGE, sk), partial(driver.open, signed, pk)]
    if driver.commit_bytes:
        exchange = driver.identify(keys, MESSAGE, bytes(driver.commit_bytes))

        def respond(**how):
            driver.commit(MESSAGE, sk)
            return driver.respond(exchange.challenge, **how)

        calls += [partial(driver.commit, MESSAGE, sk), respond, partial(driver.verify, exchange)]

    points = [(call, point + 1) for call in calls for point in range(call().allocations)]
    for call, point in points:
        reply = call(failing_allocation=point)
        assert (reply.status, reply.length, reply.unwiped_bytes) == (OUT_OF_MEMORY, 0, 0)
        assert not any(output.strip(UNWRITTEN) for output in reply.outputs)
        assert not any(reply.state)
    assert points or "WORKSPACE_ON_STACK" in driver.program.build.recipe.defines
    assert driver.answer(SEED, MESSAGE) == keys


LARGE = [
    "picnic3-L1:N=4096,M=3,tau=2",
    "picnic3-L1:n=9,s=3,r=1,N=2,M=65536,tau=500",
    "picnic2-L5-FS:n=1024,s=341,r=8,N=3,M=5,tau=2",
    "picnic-L5-UR:n=96,s=32,r=1024,T=9",
    "biscuit128f:n=4096,m=4096,N=2,tau=1",
    "biscuit128f:q=65521,n=4096,m=9,N=3,tau=2",
    "biscuit128f:lambda=512,n=1,m=2,N=65536,tau=1,hypercube=false",
]


@pytest.mark.parametrize(
    ("spec", "implementation"),
    [
        case(spec, name, usual=spec == LARGE[0] and name != "m4-small")
        for spec in LARGE
        for name in (fastest(spec), "m4-small")
    ],
)
def test_a_large_set_fits_the_stack_of_a_small_thread(spec, implementation):
    with Driver(build(spec, implementation)) as driver:
        replies, _ = secret_operations(driver, 1, own_stack=True)
        pk, signed = replies["keypair"].outputs[0], replies["sign"].written
        replies["open"] = driver.open(signed, pk, own_stack=True)

    assert replies["open"].status == OK
    # m4-small keeps a workspace of up to 256 KB on the stack.
    limit = 2**19 if implementation == "m4-small" else 2**16
    assert {
        name: len(each.stack) for name, each in replies.items() if len(each.stack) > limit
    } == {}
