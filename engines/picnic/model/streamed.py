"""What a signer in streamed/ computes again, because it keeps only what its RAM allows."""

from collections.abc import Mapping

from mpcbench.design.figures import OperationWork
from mpcbench.design.mathematics import trees
from mpcbench.design.mathematics.counting import ceil_log2

from .kkw_plan import KkwPlan
from .sizes import SALT, Picnic
from .work import KkwHashes, ZkbHashes, applied_entries

# The two forms of STREAMED_KEEP_BYTES in engine.toml.
_RESPONSE_AND_KEPT_BYTES = 98304
_SMALL_KEPT_BYTES = 8192
# What one state of a sliced run costs on the Cortex-M4, in single runs.
_SLICED_STATE_COST = 0.47


def repeated(
    picnic: Picnic, implementation: str, defines: Mapping[str, object]
) -> OperationWork | None:
    tape_bytes = defines.get("STREAMED_TAPE_BYTES")
    if not isinstance(tape_bytes, int):
        return None
    if implementation == "m4-small":
        room = 0 if picnic.scheme == "picnic1" else _SMALL_KEPT_BYTES
    else:
        room = max(0, _RESPONSE_AND_KEPT_BYTES - _response_bound(picnic))
    if picnic.scheme == "picnic1":
        return _zkb(picnic, room)
    spare_bytes = defines.get("STREAMED_SPARE_BYTES")
    most_spare = spare_bytes if isinstance(spare_bytes, int) else room
    masked = "PICNIC_MASKED" in defines
    return _kkw(picnic, KkwPlan.of(picnic, room, tape_bytes, most_spare=most_spare, masked=masked))


def _response_bound(picnic: Picnic) -> int:
    """RESPONSE_MAX_BYTES in params.h."""
    seed, digest = picnic.seed, picnic.digest
    shared = digest + picnic.broadcast + picnic.block
    if picnic.scheme == "picnic1":
        unruh = picnic.unruh * (seed + picnic.broadcast)
        return SALT + picnic.repetitions * (shared + 2 * seed + unruh)
    cover = ceil_log2(-(-picnic.instances // picnic.opened)) * (seed + digest)
    return SALT + picnic.opened * (cover + shared + ceil_log2(picnic.parties) * seed + picnic.aux)


def _zkb(picnic: Picnic, room: int) -> OperationWork:
    """A repetition that is not kept runs again for its commitments and for the response. With
    Unruh's transform each one runs again for those values and for the response."""
    hashes, repetitions = ZkbHashes.of(picnic), picnic.repetitions
    item = 3 * picnic.digest + 2 * picnic.broadcast + picnic.block
    dropped = max(0, repetitions - room // item)
    answered = repetitions if picnic.unruh else dropped
    runs = dropped + answered + picnic.unruh * repetitions
    # The seeds are drawn again in every pass that simulates, and for the response.
    draws = 2 + (dropped > 0) + picnic.unruh
    coins = draws * (3 * repetitions * picnic.seed // picnic.sponge.rate)
    shown = hashes.commitment + (2 * hashes.early_unruh + hashes.last_unruh) / 3
    tapes = 2 * hashes.early_tape + hashes.last_tape
    return OperationWork(
        permutations=runs * tapes + answered * shown + coins,
        serial_permutations=coins,
        gates=3 * runs * picnic.gates,
        field_operations=3 * runs * applied_entries(picnic),
    )


def _kkw(picnic: Picnic, plan: KkwPlan) -> OperationWork:
    """The opened instances run again, and so do the others whose Merkle leaves were not kept.
    What slicing saves is taken off."""
    hashes = KkwHashes.of(picnic)
    parties, instances, opened = picnic.parties, picnic.instances, picnic.opened
    unkept = 1 - plan.leaves / instances
    dropped = unkept * (instances - opened)
    tapes = trees.inner_nodes(parties) * hashes.expansion + parties * hashes.tape
    from_sum = opened * plan.sums / instances

    hot = trees.mean_hot_inner_nodes(instances, opened)
    cold = trees.inner_nodes(instances) - hot
    count = (dropped + opened - from_sum) * tapes + from_sum * hashes.tape + dropped * hashes.online
    count += (0 if plan.keeps_tapes else instances + dropped) * tapes + cold * hashes.merkle
    count += 0 if plan.keeps_seed_tree else (2 * hot + unkept * cold) * hashes.expansion
    count += opened * (hashes.early_commitment + ceil_log2(parties) * hashes.expansion)

    # Of an opened instance only the hidden party's broadcast is needed.
    broadcasts = dropped * parties + opened
    if plan.sliced_states:
        broadcasts -= (instances + dropped) * (parties - plan.sliced_states * _SLICED_STATE_COST)
    layers = 2 * (dropped + opened) + broadcasts * (picnic.scheme == "picnic2")
    return OperationWork(
        permutations=count,
        serial_permutations=0,
        gates=(dropped + opened + broadcasts) * picnic.gates,
        field_operations=layers * applied_entries(picnic),
    )
