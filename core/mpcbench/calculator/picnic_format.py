"""The lengths of a Picnic set's fields, and from them the sizes of its keys and signatures."""

import math
from collections import Counter
from dataclasses import dataclass

from mpcbench.calculator import trees
from mpcbench.calculator.counting import Sponge, whole_bytes
from mpcbench.calculator.figures import (
    ATTEMPTS_BY_LEVEL,
    PredictedSizes,
    SignatureSize,
    size_parts,
)
from mpcbench.parameter_sets import Values

SALT = 32
_LENGTH_PREFIX = 4


@dataclass(frozen=True)
class Picnic:
    """Lengths are in bytes unless their name says otherwise."""

    scheme: str
    goal: int
    bits: int
    sboxes: int
    rounds: int
    repetitions: int
    unruh: bool
    parties: int
    instances: int
    opened: int
    separated: bool
    hash: str
    hedged: bool
    interactive: bool

    @classmethod
    def of(cls, values: Values) -> "Picnic":
        return cls(
            scheme=str(values["scheme"]),
            goal=ATTEMPTS_BY_LEVEL[int(values["level"])],
            bits=int(values["n"]),
            sboxes=int(values["s"]),
            rounds=int(values["r"]),
            repetitions=int(values.get("T", 0)),
            unruh=values.get("transform") == "ur",
            parties=int(values.get("N", 3)),
            instances=int(values.get("M", 0)),
            opened=int(values.get("tau", 0)),
            separated=bool(values.get("separated")),
            hash=str(values["hash"]),
            hedged=bool(values["hedged"]),
            interactive=bool(values["interactive"]),
        )

    @property
    def seed(self) -> int:
        return self.goal // 8

    @property
    def digest(self) -> int:
        return self.goal // 4

    @property
    def block(self) -> int:
        return whole_bytes(self.bits)

    @property
    def gates(self) -> int:
        return 3 * self.sboxes * self.rounds

    @property
    def _product_bits(self) -> int:
        """Picnic3's first round also corrects the bits outside the S-boxes."""
        return self.gates + (self.bits - 3 * self.sboxes if self.scheme == "picnic3" else 0)

    @property
    def aux(self) -> int:
        return whole_bytes(self._product_bits)

    @property
    def broadcast(self) -> int:
        """One party's messages, which ZKB++ calls its view."""
        return whole_bytes(self._product_bits + (self.bits if self.scheme == "picnic2" else 0))

    @property
    def kkw_tape(self) -> int:
        return whole_bytes(2 * self._product_bits + (self.bits if self.scheme == "picnic2" else 0))

    @property
    def sponge(self) -> Sponge:
        return Sponge(32 if self.hash == "haraka" else 168 if self.goal == 128 else 136)


def mean_parts(picnic: Picnic) -> dict[str, float]:
    """As in Tables 11 and 12 of Kales and Zaverucha (2020)."""
    if picnic.interactive:
        head = {"first move": picnic.digest, "challenge": picnic.digest}
    elif picnic.scheme == "picnic1":
        head = {"challenge": whole_bytes(2 * picnic.repetitions)}
    else:
        head = {"challenge": 4 * picnic.opened if picnic.scheme == "picnic2" else picnic.digest}
    body = _zkb_parts(picnic) if picnic.scheme == "picnic1" else _kkw_parts(picnic)
    return {**head, "salt": SALT, **body}


def _zkb_parts(picnic: Picnic) -> dict[str, float]:
    each = {
        "commitments": picnic.digest,
        "seeds": 2 * picnic.seed,
        "views": picnic.broadcast,
        "MPC inputs": 2 * picnic.block / 3,
    }
    if picnic.unruh:
        each["Unruh values"] = picnic.seed + picnic.broadcast + picnic.block / 3
    return {name: picnic.repetitions * size for name, size in each.items()}


def _kkw_parts(picnic: Picnic) -> dict[str, float]:
    nodes = trees.mean_opening(picnic.instances, picnic.opened)
    path = sum(length * count for length, count in trees.path_lengths(picnic.parties).items())
    each = {
        "per-party seeds": picnic.seed * path / picnic.parties,
        "aux tapes": picnic.aux * (picnic.parties - 1) / picnic.parties,
        "MPC inputs": picnic.block,
        "broadcast messages": picnic.broadcast,
        "commitments": picnic.digest,
    }
    openings = {"initial seeds": nodes * picnic.seed, "Merkle opening": nodes * picnic.digest}
    return openings | {name: picnic.opened * size for name, size in each.items()}


def _variation(picnic: Picnic) -> tuple[float, float, float]:
    """The signature's variance, and how far its least and greatest size are from its mean."""
    if picnic.scheme == "picnic1":
        # The third key share is sent for two challenges in three; Unruh's value takes its place.
        step = 0 if picnic.unruh else picnic.block
        return _sum_of_draws(picnic.repetitions, Counter({0: 1, step: 2} if step else {0: 1}))
    paths = trees.path_lengths(picnic.parties).items()
    records = Counter({picnic.seed * length + picnic.aux: count for length, count in paths})
    last_path = picnic.seed * trees.last_path_length(picnic.parties)
    records = records - Counter([last_path + picnic.aux]) + Counter([last_path])
    variance, below, above = _sum_of_draws(picnic.opened, records)
    nodes = trees.mean_opening(picnic.instances, picnic.opened)
    spread = trees.opening_spread(picnic.instances, picnic.opened)
    node = picnic.seed + picnic.digest
    return (
        variance + node**2 * spread.variance,
        below + node * (spread.min - nodes),
        above + node * (spread.max - nodes),
    )


def _sum_of_draws(draws: int, outcomes: Counter[int]) -> tuple[float, float, float]:
    mean = sum(size * count for size, count in outcomes.items()) / outcomes.total()
    squares = sum((size - mean) ** 2 * count for size, count in outcomes.items())
    variance = squares / outcomes.total()
    return draws * variance, draws * (min(outcomes) - mean), draws * (max(outcomes) - mean)


def sizes(picnic: Picnic) -> PredictedSizes:
    parts = mean_parts(picnic)
    mean = sum(parts.values())
    variance, below, above = _variation(picnic)
    return PredictedSizes(
        public_key=1 + 2 * picnic.block,
        secret_key=1 + 3 * picnic.block,
        signature=SignatureSize(
            mean=round(mean, 4),
            stddev=round(math.sqrt(variance), 4),
            min=round(mean + below),
            max=round(mean + above),
            parts=size_parts(parts),
        ),
        framing_bytes=0 if picnic.interactive else _LENGTH_PREFIX,
        interactive=picnic.interactive,
    )
