"""Every kernel and memory strategy against the format as docs/reference/biscuit.md defines it.

The model is slow and literal. It is the only oracle for the fields that the designers' code lacks.
"""

import functools
import hashlib
import itertools
import platform
import subprocess
from pathlib import Path

import pytest

from mpcbench.sets.catalogue import Catalogue
from mpcbench_runner.build import variants
from mpcbench_runner.build.builder import build_engine
from mpcbench_runner.build.linker import link_program

MESSAGE = b"abc"


def u16(*numbers):
    return b"".join(number.to_bytes(2, "little") for number in numbers)


class Stream:
    def __init__(self, *parts):
        self.sponge, self.output, self.used = hashlib.shake_256(b"".join(parts)), b"", 0

    def read(self, length):
        self.used += length
        if self.used > len(self.output):
            self.output = self.sponge.digest(2 * self.used)
        return self.output[self.used - length : self.used]

    def below(self, bound):
        bits = (bound - 1).bit_length()
        while (value := int.from_bytes(self.read(-(-bits // 8)), "little") % 2**bits) >= bound:
            pass
        return value


def powers_of_x(q):
    """Modulo the smallest polynomial for which they are all the non-zero elements."""
    for modulus in itertools.count(q + 1, 2):
        powers = [1]
        while (following := min(2 * powers[-1], 2 * powers[-1] ^ modulus)) != 1:
            powers.append(following)
        if len(powers) == q - 1:
            return powers
    raise AssertionError


class Field:
    def __init__(self, q):
        self.q, self.bits, self.binary = q, (q - 1).bit_length(), q & (q - 1) == 0
        self.powers = powers_of_x(q) if self.binary else []
        self.logarithm = {power: k for k, power in enumerate(self.powers)}

    def total(self, terms):
        return functools.reduce(int.__xor__, terms) if self.binary else sum(terms) % self.q

    def product(self, a, b):
        if self.binary and a and b:
            return self.powers[(self.logarithm[a] + self.logarithm[b]) % (self.q - 1)]
        return a * b % self.q

    def add(self, *vectors):
        return [self.total(terms) for terms in zip(*vectors, strict=True)]

    def negate(self, vector):
        return vector if self.binary else [-entry % self.q for entry in vector]

    def multiply(self, left, right):
        return list(itertools.starmap(self.product, zip(left, right, strict=True)))

    def apply(self, matrix, vector):
        return [self.total(self.multiply(row, vector)) for row in matrix]

    def pack(self, *vectors):
        entries = list(itertools.chain(*vectors))
        number = sum(entry << self.bits * k for k, entry in enumerate(entries))
        return number.to_bytes(-(-self.bits * len(entries) // 8), "little")

    def draw(self, stream, count):
        if not self.binary:
            return [stream.below(self.q) for _ in range(count)]
        number = int.from_bytes(stream.read(-(-self.bits * count // 8)), "little")
        return [number >> self.bits * k & self.q - 1 for k in range(count)]


class Model:
    def __init__(self, values, seeds):
        self.n, self.m, self.parties, self.tau = (values[name] for name in ("n", "m", "N", "tau"))
        self.hypercube, self.seed_bytes = values["hypercube"], values["lambda"] // 8
        self.depth = (self.parties - 1).bit_length()
        self.field = f = Field(values["q"])
        seed_f, seed_s = seeds[: self.seed_bytes], seeds[self.seed_bytes :]
        stream = Stream(seed_f)
        self.x0, self.X = self.draw_form(stream, 0)
        self.y0, self.Y = self.draw_form(stream, 0)
        self.u0, self.U = self.draw_form(stream, self.n if values["canonical"] else 0)
        self.s = f.draw(Stream(seed_s), self.n)
        self.x = f.add(f.apply(self.X, self.s), self.x0)
        self.y = f.add(f.apply(self.Y, self.s), self.y0)
        self.t = f.add(f.multiply(self.x, self.y), f.apply(self.U, self.s), self.u0)
        self.pk = seed_f + f.pack(self.t)
        stored = f.pack(self.s, self.t, self.x if self.hypercube else [], self.y)
        self.sk = seed_f + (seed_s if values["compact_sk"] else stored)

    def draw_form(self, stream, unit_rows):
        constant = self.field.draw(stream, self.m)
        return constant, [
            [int(k == row) for k in range(self.n)]
            if row < unit_rows
            else self.field.draw(stream, self.n)
            for row in range(self.m)
        ]

    def digest(self, domain, *parts):
        return Stream(bytes([domain]), self.salt, *parts).read(2 * self.seed_bytes)

    def grow_tree(self, e, root):
        levels = [[root]]
        for d in range(self.depth):
            pairs = [self.digest(3, u16(e, d, j), node) for j, node in enumerate(levels[d])]
            half = self.seed_bytes
            levels.append([node for pair in pairs for node in (pair[:half], pair[half:])])
        return levels

    def share_out(self, e, leaves):
        """The parties' (s, a, c) with party 0 corrected, and the corrections."""
        f = self.field
        tapes = [Stream(b"\4", self.salt, u16(e, i), leaves[i]) for i in range(self.parties)]
        shares = [[f.draw(tape, count) for count in (self.n, self.m, self.m)] for tape in tapes]
        s, a, c = self.sum_of(shares, range(self.parties))
        ds, dc = f.add(self.s, f.negate(s)), f.add(f.multiply(a, self.y), f.negate(c))
        shares[0] = [f.add(shares[0][0], ds), shares[0][1], f.add(shares[0][2], dc)]
        return shares, (ds, dc)

    def sum_of(self, shares, group):
        return [self.field.add(*(shares[i][part] for i in group)) for part in range(3)]

    def check(self, shares, group, epsilon, alpha):
        f = self.field
        s, a, c = self.sum_of(shares, group)
        x, y, u = (f.apply(matrix, s) for matrix in (self.X, self.Y, self.U))
        if 0 in group:
            x, y, u = f.add(x, self.x0), f.add(y, self.y0), f.add(u, self.u0, f.negate(self.t))
        v = f.add(f.multiply(y, alpha), f.multiply(u, epsilon), f.negate(c))
        return f.add(f.multiply(x, epsilon), a), v

    def broadcasts(self, shares, epsilon):
        f, everyone = self.field, range(self.parties)
        alpha = f.add(f.multiply(self.x, epsilon), self.sum_of(shares, everyone)[1])
        groups = [[i] for i in everyone]
        if self.hypercube:
            groups = [[i for i in everyone if not i >> j & 1] for j in range(self.depth)]
        checks = [self.check(shares, group, epsilon, alpha) for group in groups]
        for a, _ in checks:
            yield f.pack(a) + (f.pack(f.add(alpha, f.negate(a))) if self.hypercube else b"")
        yield from (f.pack(v) for _, v in checks)

    def sign(self, fresh, message):
        f, each = self.field, range(self.tau)
        coins = Stream(fresh, self.sk, message)
        self.salt = coins.read(2 * self.seed_bytes)
        trees = [self.grow_tree(e, coins.read(self.seed_bytes)) for e in each]
        commitments = [
            [self.digest(0, u16(e, i), trees[e][-1][i]) for i in range(self.parties)] for e in each
        ]
        shares, corrections = zip(*(self.share_out(e, trees[e][-1]) for e in each), strict=True)
        committed = (b"".join([*commitments[e], *map(f.pack, corrections[e])]) for e in each)
        h1 = self.digest(1, message, *committed)
        stream = Stream(h1)
        epsilons = [f.draw(stream, self.m) for _ in each]
        h2 = self.digest(2, h1, *(b"".join(self.broadcasts(shares[e], epsilons[e])) for e in each))
        stream = Stream(h2)
        parts, vectors = [self.salt, h1, h2], list(itertools.chain(*corrections))
        for e in each:
            hidden = stream.below(self.parties)
            parts += [trees[e][d][hidden >> self.depth - d ^ 1] for d in range(1, self.depth + 1)]
            parts.append(commitments[e][hidden])
            vectors.append(self.check(shares[e], [hidden], epsilons[e], [0] * self.m)[0])
        return b"".join(parts) + f.pack(*vectors) + message


# Each corner is tried with every implementation; by default, only with the one it names.
CORNERS = {
    "gfni-gf4": ("q=4,n=67,m=70,N=9,tau=9,canonical=false", "avx512"),
    "shuffles-gf128": ("lambda=72,q=128,n=35,m=33,N=70,tau=5", "avx2"),
    "prime-of-nine-bits": ("q=257,n=19,m=37,N=5,tau=6,hypercube=false,compact_sk=true", "avx2"),
    "tables-gf8192": ("lambda=8,q=8192,n=7,m=10,N=33,tau=3", "m4-small"),
    "smallest": ("lambda=8,q=2,n=1,m=1,N=2,tau=1", None),
    "smallest-prime": ("lambda=512,q=3,n=1,m=1,N=3,tau=11", None),
    "largest-prime": ("q=65521,n=300,m=5,N=4,tau=2", None),
    "most-rejections": ("q=32771,n=70,m=71,N=3,tau=2", None),
    "tapes-that-run-short": ("lambda=8,q=257,n=25,m=9,N=999,tau=2", None),
    "sums-in-the-signature": ("q=32,n=3,m=13,N=2,tau=23", None),
    "prime-in-two-passes": ("q=251,n=600,m=3,N=6,tau=2,canonical=false", None),
    "largest-lambda": ("lambda=512,n=64,m=64,N=17,tau=9,hypercube=false", None),
    "most-parties": ("lambda=16,q=16,n=1,m=2,N=65536,tau=1", None),
    "most-repetitions": ("lambda=8,q=2,n=1,m=1,N=2,tau=65535", None),
    **{f"gf2^{w}": (f"q={2**w},n=13,m=21,N=6,tau=3", None) for w in range(1, 17)},
}
CASES = [
    pytest.param(
        overrides, name, id=f"{why}-{name}", marks=() if name == usual else pytest.mark.full
    )
    for why, (overrides, usual) in CORNERS.items()
    for name in ("portable", "avx2", "avx512", "m4-small")
]


@functools.cache
def expected_transcript(spec):
    values = Catalogue.local().resolve(spec).values
    randomness = bytes(k % 256 for k in range(values["lambda"] // 2))
    model = Model(values, randomness[: len(randomness) // 2])
    signed = model.sign(randomness[len(randomness) // 2 :], MESSAGE).hex()
    stored_bits = model.field.bits * (model.n + (2 + model.hypercube) * model.m)
    ones_are_a_key = values["compact_sk"] or (model.field.binary and stored_bits % 8 == 0)
    return {
        "pk": model.pk.hex(),
        "sk": model.sk.hex(),
        "sm": signed,
        "signed_over_message_and_key": signed,
        "opened_in_place": MESSAGE.hex(),
        "status_with_a_key_of_ones": "0" if ones_are_a_key else "-1",
    }


@pytest.mark.parametrize(("overrides", "implementation"), CASES)
def test_the_engine_agrees_with_the_model(overrides, implementation):
    spec, checked = f"biscuit128f:{overrides}", [variants.SANITIZERS, variants.WARNINGS]
    if implementation.startswith("avx"):
        if platform.machine() != "x86_64":
            pytest.skip("needs an x86-64 compiler")
        needed = " avx2" if implementation == "avx2" else " avx512_vbmi2"
        if needed not in Path("/proc/cpuinfo").read_text():
            checked.append(variants.EMULATED_SIMD)
    build = build_engine(Catalogue.local().resolve(spec), implementation, variants=checked)
    program = link_program(build, engine_sources=[Path(__file__).with_name("transcript.c")])

    finished = subprocess.run([program.path], capture_output=True, text=True, check=False)

    assert finished.returncode == 0, finished.stderr
    assert dict(line.split("=") for line in finished.stdout.split()) == expected_transcript(spec)
