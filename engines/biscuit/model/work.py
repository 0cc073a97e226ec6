"""What a Biscuit set costs with each hash computed once, and what little RAM adds to that."""

from mpcbench.design.figures import OperationWork, Work
from mpcbench.design.mathematics import trees
from mpcbench.design.mathematics.counting import Draws, Sponge, ceil_log2, whole_bytes

from .sizes import Biscuit, mean_parts

_SHAKE256 = Sponge(136)
_INDEX = 2
# About what a signer holds beside the system and the sums: sponges and tables, and the vectors for
# each row of the system.
_SCRATCH_BYTES = 8000
_SCRATCH_BYTES_A_ROW = 20


def _sampling(absorbed: int, count: int, bound: int) -> float:
    """Permutations to draw numbers below a bound, one or two bytes a try."""
    bits = ceil_log2(bound)
    draws = Draws.accepting(count, bound / 2**bits)
    return absorbed // _SHAKE256.rate + draws.blocks(_SHAKE256.rate / whole_bytes(bits))


def _drawing(biscuit: Biscuit, absorbed: int, *vectors: tuple[int, int]) -> float:
    """Permutations to draw vectors, given as how many there are of each length."""
    if biscuit.field.bit_count() == 1:
        return _SHAKE256(absorbed, sum(count * biscuit.packed(size) for count, size in vectors))
    return _sampling(absorbed, sum(count * size for count, size in vectors), biscuit.field)


def _serial(biscuit: Biscuit, message_bytes: int) -> tuple[float, float, float]:
    """The permutations of the long sponges, in key generation, signing and verification."""
    seed, digest, repetitions = biscuit.seed, biscuit.digest, biscuit.repetitions
    unknowns, equations, parties = biscuit.unknowns, biscuit.equations, biscuit.parties
    secret = _drawing(biscuit, seed, (1, unknowns))
    system = _drawing(biscuit, seed, (3, equations), (biscuit.drawn_rows, unknowns))
    committed = parties * digest + biscuit.packed(unknowns) + biscuit.packed(equations)
    announced = (3 * biscuit.depth if biscuit.hypercube else 2 * parties) * biscuit.packed(
        equations
    )
    both = (
        system
        + _SHAKE256(1 + digest + message_bytes + repetitions * committed, digest)
        + _drawing(biscuit, digest, (repetitions, equations))
        + _SHAKE256(1 + 2 * digest + repetitions * announced, digest)
        + _sampling(digest, repetitions, parties)
    )
    coins = _SHAKE256(digest + biscuit.secret_key + message_bytes, digest + repetitions * seed)
    return secret + system, both + coins + secret * biscuit.compact_sk, both


def _leaf_hashes(biscuit: Biscuit) -> tuple[float, float, float]:
    """The permutations of a tree's node, and of a party's tape and its commitment."""
    tagged_leaf = 1 + biscuit.digest + 2 * _INDEX + biscuit.seed
    return (
        _SHAKE256(tagged_leaf + _INDEX, biscuit.digest),
        _drawing(biscuit, tagged_leaf, (1, biscuit.unknowns), (2, biscuit.equations)),
        _SHAKE256(tagged_leaf, biscuit.digest),
    )


def _batched(biscuit: Biscuit) -> tuple[float, float, float]:
    """Those of the trees, commitments and tapes."""
    node, tape, commitment = _leaf_hashes(biscuit)
    party = tape + commitment
    repetition = trees.inner_nodes(biscuit.parties) * node + biscuit.parties * party
    hidden = biscuit.depth * node + party
    return 0, biscuit.repetitions * repetition, biscuit.repetitions * (repetition - hidden)


def _operation(serial: float, batched: float, field_operations: int) -> OperationWork:
    return OperationWork(
        permutations=round(serial + batched, 2),
        serial_permutations=round(serial, 2),
        field_operations=field_operations,
    )


def work(biscuit: Biscuit, message_bytes: int) -> Work:
    system = biscuit.drawn_rows * biscuit.unknowns
    check = system + 3 * biscuit.equations
    # The verifier also needs the sum over all open parties; the signer has it in the key.
    signer, verifier = (
        (biscuit.depth, biscuit.depth + 1)
        if biscuit.hypercube
        else (biscuit.parties, biscuit.parties - 1)
    )
    element = whole_bytes(ceil_log2(biscuit.field))
    shares = (biscuit.unknowns + 2 * biscuit.equations) * element
    kept = biscuit.parties * 2 * biscuit.digest + (signer + 1) * shares
    buffers = round(sum(mean_parts(biscuit).values())) + 2 * message_bytes
    products = system, *(biscuit.repetitions * groups * check for groups in (signer, verifier))
    hashing = _serial(biscuit, message_bytes), _batched(biscuit)
    keygen, sign, verify = map(_operation, *hashing, products)
    return Work(
        keygen=keygen,
        sign=sign,
        verify=verify,
        memory_bytes=system * element + biscuit.repetitions * kept + buffers,
        table_bytes=0,
    )


def repeated(biscuit: Biscuit, budget: int) -> OperationWork:
    """By a signer with BISCUIT_RAM_BUDGET. It derives the parties again of each repetition whose
    sums it has no room for, and walks to each hidden party again."""
    share = biscuit.packed(biscuit.unknowns) + 2 * biscuit.packed(biscuit.equations)
    sums = share * (1 + (biscuit.depth if biscuit.hypercube else biscuit.parties))
    system = biscuit.packed(biscuit.drawn_rows * biscuit.unknowns)
    scratch = _SCRATCH_BYTES + _SCRATCH_BYTES_A_ROW * biscuit.drawn_rows
    parts = mean_parts(biscuit)
    spare = max(0, budget - scratch - system - sums - sum(parts.values()))
    # The signature lends the parts that are written last.
    rooms = spare, parts["per-party seeds"] + parts["commitments"], parts["broadcast messages"]
    dropped = max(0, biscuit.repetitions - sum(room // sums for room in rooms))
    node, tape, commitment = _leaf_hashes(biscuit)
    batched = dropped * (trees.inner_nodes(biscuit.parties) * node + biscuit.parties * tape)
    batched += biscuit.repetitions * (biscuit.depth * node + tape + commitment)
    epsilons = _drawing(biscuit, biscuit.digest, (biscuit.repetitions, biscuit.equations))
    return _operation(epsilons, batched, 0)
