"""How a streamed signer of Picnic2 or Picnic3 shares out its room, as in streamed_kkw_size.h."""

from typing import NamedTuple

from mpcbench.design.mathematics.counting import ceil_log2

from .sizes import Picnic

_SLICED_STATES = 32
_FEWEST_SLICED = 16


class KkwPlan(NamedTuple):
    leaves: int
    """How many instances keep their Merkle leaf."""
    sums: int
    """How many keep the sum of their tapes."""
    keeps_tapes: bool
    """Singly or sliced."""
    keeps_seed_tree: bool
    sliced_states: int
    """The parties, rounded up to whole squares, or 0 if they run singly."""

    @classmethod
    def of(
        cls, picnic: Picnic, room: int, tape_room: int, *, most_spare: int, masked: bool
    ) -> "KkwPlan":
        shares, instances, parties = 1 + masked, picnic.instances, picnic.parties
        tape = 8 * _ceiling(picnic.kkw_tape, 8)
        sliced_tapes = _SLICED_STATES * _ceiling(parties, _SLICED_STATES)
        sliced_run = 1024 * (_ceiling(picnic.bits, 64) + 1) + (sliced_tapes - parties) * tape
        slices_parties = (
            picnic.scheme == "picnic2"
            and parties >= _FEWEST_SLICED
            and sliced_run <= room
            and sliced_tapes * (tape + 8) <= tape_room
        )
        room -= sliced_run * slices_parties
        spare = max(0, room - _instance_work(picnic, shares, tape_room) - instances * picnic.digest)
        spare = min(spare, most_spare)
        depth, pair = ceil_log2(instances), 8 + 2 * shares * picnic.seed
        inner_nodes = 2**depth // 2 - 1 + _ceiling(instances, 2)
        keeps_seed_tree = inner_nodes * pair <= spare
        spare -= (inner_nodes if keeps_seed_tree else depth) * pair
        return cls(
            leaves=min(instances, room // picnic.digest),
            sums=min(instances, max(0, spare) // (shares * tape)),
            keeps_tapes=shares * parties * (tape + 8) <= tape_room,
            keeps_seed_tree=keeps_seed_tree,
            sliced_states=sliced_tapes * slices_parties,
        )


def _ceiling(count: int, unit: int) -> int:
    return -(-count // unit)


def _instance_work(picnic: Picnic, shares: int, tape_room: int) -> int:
    tape = 8 * shares * _ceiling(picnic.kkw_tape, 8)
    cover = picnic.opened * ceil_log2(_ceiling(picnic.instances, picnic.opened))
    run = 4 * _ceiling(picnic.bits, 64) + picnic.rounds * _ceiling(3 * picnic.sboxes, 64)
    tapes = min(picnic.parties * (tape + 16), tape_room) + 4 * tape
    return 4096 + 8 * (cover + picnic.opened) + tapes + 32 * shares * run
