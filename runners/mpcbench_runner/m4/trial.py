"""Takes an engine on a board through its operations, and checks what every call did."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mpcbench.results.measurement import (
    IDENTIFICATION_OPERATIONS,
    SIGNATURE_OPERATIONS,
    OperationName,
    Status,
)
from mpcbench_runner.host.harness import EngineError
from mpcbench_runner.host.known_answers import Answer
from mpcbench_runner.m4.firmware import CallProfile, Firmware, Operation, Outcome
from mpcbench_runner.m4.layout import CANARY_BYTES, Buffer, Layout, Needs

_CANARY = bytes((0xA7 + 29 * index) % 256 for index in range(CANARY_BYTES))
# A sample's random streams are numbered as on a host, so one seed gives both the same bytes.
_KEYGEN_STREAM, _PROVE_STREAM, _VERIFY_STREAM, _MESSAGE_STREAM = _STREAMS = range(4)


@dataclass(frozen=True)
class Reading:
    """The calls that make up one operation: two for a prover, otherwise one."""

    outcomes: Sequence[Outcome]
    profiles: Sequence[CallProfile]
    heap_held_before: int

    @property
    def cycles(self) -> int:
        return sum(call.cycles for call in self.outcomes)


@dataclass(frozen=True)
class Sample:
    readings: dict[OperationName, Reading]
    proof_bytes: int


@dataclass(frozen=True)
class EngineState:
    """All that an engine has kept from its calls so far."""

    static_data: bytes = b""
    heap: bytes = b""
    heap_held: int = 0
    allocator_data: bytes = field(default=b"", compare=False)


class Trial:
    def __init__(self, firmware: Firmware, layout: Layout, deadline_cycles: int) -> None:
        self.layout = layout
        self.image = firmware.image
        self.sizes = firmware.image.sizes
        self.needs = Needs(0, 0)
        self.key_random_bytes = 0
        self._firmware = firmware
        self._deadline_cycles = deadline_cycles
        self._guarded: dict[str, Buffer] = {}
        self._profiles: list[CallProfile] | None = None
        self._message = b""
        self._proof_length = self._heap_held = self._heap_covered = 0
        self.overhead_cycles = firmware.call(Operation.NOTHING, [], layout, deadline_cycles).cycles
        self.construction = self._call(Operation.CONSTRUCTORS)
        self.initial_state = self.save_state()

    @property
    def seconds(self) -> float:
        return self._firmware.seconds

    def save_state(self) -> EngineState:
        if not self.image.can_remember:
            return EngineState()
        data, books = self.image.engine_data, self.image.allocator_data
        return EngineState(
            self._firmware.read(data.start, len(data)),
            self._firmware.read(self.layout.heap.address, self._heap_covered),
            self._heap_held,
            self._firmware.read(books.start, len(books)),
        )

    def restore_state(self, state: EngineState) -> None:
        self._firmware.write(
            self.image.allocator_data.start, state.allocator_data + state.static_data
        )
        self._firmware.write(self.layout.heap.address, state.heap)
        self._heap_held, self._heap_covered = state.heap_held, len(state.heap)

    def answer(self, seed: bytes, message: bytes) -> Answer:
        """Makes keys and signs as NIST's generator of response files does, and opens again."""
        self._guard(len(message), interactive=False)
        self._message = message
        self._firmware.write(self._at("message"), message)
        self._firmware.seed_nist(seed)
        self._generate_keys()
        self._sign()
        answer = Answer(
            self._read("public key", self.sizes.public_key),
            self._read("secret key", self.sizes.secret_key),
            self._read("proof", self._proof_length),
        )
        self._open_honest()
        return answer

    def use_another_key(self, seed: bytes) -> bytes:
        """Gives its public key. Only an engine that can remember needs to sign and open with it."""
        if self.image.can_remember:
            return self.answer(seed, self._message).public_key
        self._firmware.seed_nist(seed)
        return self.next_key()

    def next_key(self, start: EngineState | None = None) -> bytes:
        """The public key that the engine makes from `start`, or else as the last call left it."""
        if start is not None:
            self.restore_state(start)
        self._generate_keys()
        return self._read("public key", self.sizes.public_key)

    def opened(self, signed: bytes, public_key: bytes) -> bytes | None:
        """What a signed message opens to, or None if it is refused."""
        self._firmware.write(self._at("public key"), public_key)
        self._firmware.write(self._at("proof"), signed)
        outcome = self._open(len(signed))
        if outcome.returned:
            return None
        return self._read("opened message", min(outcome.length, len(signed)))

    def accepts_changed_commitment(self) -> bool:
        """In the last sample of an identification scheme."""
        first = self._read("commitment", 1)[0]
        self._firmware.write(self._at("commitment"), bytes([first ^ 1]))
        return self._verify().returned == 0

    def sample(
        self,
        seed: int,
        index: int,
        message_bytes: int,
        start: EngineState | None = None,
        *,
        profile: bool = False,
    ) -> Sample:
        """Each operation finds the engine as in `start`, or else as the last call left it."""
        interactive = self.sizes.interactive
        first_stream = index * len(_STREAMS)
        self._guard(message_bytes, interactive=interactive)
        self._firmware.seed(seed, first_stream + _MESSAGE_STREAM)
        self._call(Operation.DRAW, self._at("message"), message_bytes)
        if interactive:
            self._call(Operation.DRAW, self._at("challenge"), self.sizes.challenge)
        self._message = self._read("message", message_bytes)

        names = IDENTIFICATION_OPERATIONS if interactive else SIGNATURE_OPERATIONS
        steps = {
            _KEYGEN_STREAM: self._generate_keys,
            _PROVE_STREAM: self._prove if interactive else self._sign,
            _VERIFY_STREAM: self._verify_honest if interactive else self._open_honest,
        }
        readings = {}
        for name, (stream, step) in zip(names, steps.items(), strict=True):
            self._firmware.seed(seed, first_stream + stream)
            if start is not None:
                self.restore_state(start)
            self._profiles, held = [] if profile else None, self._heap_held
            readings[name] = Reading(step(), self._profiles or (), held)
        self._profiles = None
        other = self.sizes.commit + self.sizes.challenge if interactive else -message_bytes
        return Sample(readings, self._proof_length + other)

    def _generate_keys(self) -> list[Outcome]:
        outcome = self._call(Operation.KEYPAIR, self._at("public key"), self._at("secret key"))
        _require(outcome.returned == 0, f"key generation returned {outcome.returned}")
        self.key_random_bytes = outcome.coin_bytes
        return [outcome]

    def _sign(self) -> list[Outcome]:
        length = len(self._message)
        outcome = self._call(
            Operation.SIGN, self._at("proof"), self._at("message"), length, self._at("secret key")
        )
        self._take_proof("signing", outcome, length)
        return [outcome]

    def _open(self, length: int) -> Outcome:
        opened, signed = self._at("opened message"), self._at("proof")
        return self._call(Operation.OPEN, opened, signed, length, self._at("public key"))

    def _open_honest(self) -> list[Outcome]:
        outcome = self._open(self._proof_length)
        _require(
            outcome.returned == 0, f"verification refused an honest proof with {outcome.returned}"
        )
        _require(
            outcome.length == len(self._message)
            and self._read("opened message", outcome.length) == self._message,
            "verification did not return the message that was signed",
        )
        return [outcome]

    def _prove(self) -> list[Outcome]:
        state, context = self._at("state"), (self._at("message"), len(self._message))
        commit = self._call(
            Operation.COMMIT, self._at("commitment"), state, *context, self._at("secret key")
        )
        _require(commit.returned == 0, f"the prover returned {commit.returned}")
        respond = self._call(Operation.RESPOND, self._at("proof"), state, self._at("challenge"))
        self._take_proof("the prover", respond, 0)
        return [commit, respond]

    def _verify(self) -> Outcome:
        moves = self._at("commitment"), self._at("challenge"), self._at("proof"), self._proof_length
        context = self._at("message"), len(self._message)
        return self._call(Operation.VERIFY, *moves, *context, self._at("public key"))

    def _verify_honest(self) -> list[Outcome]:
        outcome = self._verify()
        _require(
            outcome.returned == 0, f"the verifier refused an honest proof with {outcome.returned}"
        )
        return [outcome]

    def _take_proof(self, call: str, outcome: Outcome, least: int) -> None:
        most = self._guarded["proof"].length
        _require(outcome.returned == 0, f"{call} returned {outcome.returned}")
        _require(
            least <= outcome.length <= most,
            f"{call} gave a length of {outcome.length}, outside {least} to {most}",
        )
        self._proof_length = outcome.length

    def _call(self, operation: Operation, *arguments: int) -> Outcome:
        outcome = self._firmware.call(operation, [*arguments], self.layout, self._deadline_cycles)
        self.needs = self.needs.at_least(Needs(outcome.stack_bytes, outcome.heap_most_covered))
        self._heap_held, self._heap_covered = outcome.heap_held, outcome.heap_covered
        if self._profiles is not None:
            self._profiles.append(self._firmware.profile())
        if operation is not Operation.DRAW:
            self._check_canaries(operation.name.lower())
        return replace(outcome, cycles=max(0, outcome.cycles - self.overhead_cycles))

    def _guard(self, message_bytes: int, *, interactive: bool) -> None:
        """The layout has room for the longest message; a canary follows what this one may use."""
        signed = self.sizes.signature + message_bytes
        lengths = {"message": message_bytes, "opened message": signed}
        lengths["proof"] = self.sizes.response if interactive else signed
        guarded = {
            name: Buffer(buffer.address, lengths.get(name, buffer.length))
            for name, buffer in self.layout.buffers.items()
        }
        if guarded == self._guarded:
            return
        self._guarded = guarded
        for buffer in guarded.values():
            self._firmware.write(buffer.address - CANARY_BYTES, _CANARY)
            self._firmware.write(buffer.end, _CANARY)

    def _check_canaries(self, call: str) -> None:
        places = {}
        for name, buffer in self._guarded.items():
            places[buffer.address - CANARY_BYTES] = f"before the start of the {name}"
            places[buffer.end] = f"past the {buffer.length} bytes of the {name}"
        found = self._firmware.gather([(address, CANARY_BYTES) for address in places])
        for index, place in enumerate(places.values()):
            if not found.startswith(_CANARY, index * CANARY_BYTES):
                raise EngineError(Status.INCORRECT, f"{call} wrote {place}", check="canaries")

    def _at(self, name: str) -> int:
        return self.layout[name].address

    def _read(self, name: str, length: int) -> bytes:
        return self._firmware.read(self._at(name), length)


def _require(condition: bool, failure: str) -> None:
    if not condition:
        raise EngineError(Status.INCORRECT, failure, check="round-trip")
