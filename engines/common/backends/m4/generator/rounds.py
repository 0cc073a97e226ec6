"""One round of Keccak-p[1600] (FIPS 202, section 3) on 32-bit words.

A lane is two words, its even bits and its odd bits, so that a rotation of the lane is a rotation
of each word. No rotation is ever carried out on its own: a word remembers by how much it lags,
and catches up in the barrel shifter of the instruction that next uses it.

A round is ten rows, each one half of a plane. A row loads five words, applies theta, rho, pi and
chi, and adds its results to the column parities of the next round before it stores them. So each
word is loaded once and stored once.
"""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from itertools import product

from allocation import Code, Value

Position = tuple[int, int, int]
"""x, y and half: 0 for a lane's even bits, 1 for its odd bits."""
Column = tuple[int, int]
"""x and half."""

POSITIONS: list[Position] = [(x, y, half) for y, x, half in product(range(5), range(5), range(2))]

# As (y, half). One half comes after the other, so that only five parities are open at a time.
# A search of such orders found none that parks and fetches fewer values than this.
ROWS = [(y, 0) for y in (1, 0, 2, 4, 3)] + [(y, 1) for y in (1, 2, 4, 3, 0)]
# The last round needs no parities, and finishes the planes in order so that it can stop early.
LAST_ROWS = [(y, half) for y in range(5) for half in range(2)]


def _rho_offsets() -> dict[tuple[int, int], int]:
    offsets, x, y = {(0, 0): 0}, 1, 0
    for step in range(24):
        offsets[x, y] = (step + 1) * (step + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return offsets


RHO = _rho_offsets()


def round_constants() -> list[tuple[int, int]]:
    """The even and odd bits of each."""
    constants, register = [], 1
    for _ in range(24):
        halves = [0, 0]
        for power in range(7):
            index, half = divmod(2**power - 1, 2)
            halves[half] |= (register & 1) << index
            register = register << 1 ^ (0x171 if register & 0x80 else 0)
        constants.append((halves[0], halves[1]))
    return constants


@dataclass(frozen=True)
class Word:
    value: Value
    lag: int = 0
    """The true word is the register rotated right by this."""

    def rotated_left(self, bits: int) -> "Word":
        return Word(self.value, (self.lag - bits) % 32)


@dataclass(frozen=True)
class Buffer:
    offsets: Mapping[Position, int]
    pointer: Value | None = None
    """None for the stack."""
    zeros: Container[Position] = ()
    """Words that are known to be zero, and so are never loaded."""

    def address(self, position: Position) -> tuple[str, tuple[Value, ...]]:
        base, operands = ("{}", (self.pointer,)) if self.pointer else ("sp", ())
        return f"[{base}, #{self.offsets[position]}]", operands


@dataclass(frozen=True)
class State:
    buffer: Buffer
    lags: Mapping[Position, int]
    effects: Mapping[Column, Word]
    """What theta adds to each column."""


def _half_before(offset: int, half: int) -> tuple[int, int]:
    """For a lane rotated left: the half that a half comes from, and how far that word turns."""
    return (half + offset) % 2, (offset + 1 - half) // 2


def sources(y: int, half: int) -> list[tuple[Position, int]]:
    """The words that rho and pi bring to a row, each with its rotation."""
    found = []
    for x in range(5):
        column = (x + 3 * y) % 5
        source_half, turn = _half_before(RHO[column, x], half)
        found.append(((column, x, source_half), turn))
    return found


class Round(Code):
    def combine(self, mnemonic: str, first: Word, second: Word) -> Word:
        """The result lags as `first` does."""
        turn = (second.lag - first.lag) % 32
        template = f"{mnemonic}.w {{}}, {{}}, {{}}" + (f", ror #{turn}" if turn else "")
        return Word(self.compute(template, first.value, second.value), first.lag)

    def with_lag(self, word: Word, lag: int) -> Word:
        if word.lag == lag:
            return word
        return Word(self.compute(f"ror.w {{}}, {{}}, #{(word.lag - lag) % 32}", word.value), lag)

    def load(self, buffer: Buffer, position: Position, lag: int) -> Word:
        address, base = buffer.address(position)
        return Word(self.compute(f"ldr.w {{}}, {address}", *base), lag)

    def store(self, buffer: Buffer, position: Position, word: Word) -> None:
        address, base = buffer.address(position)
        self.act(f"str.w {{}}, {address}", word.value, *base)

    def theta_effects(self, parities: Mapping[Column, Word]) -> dict[Column, Word]:
        """In an order that finishes with each parity soon after it was first needed."""
        effects, x, half = {}, 0, 0
        for _ in range(10):
            right_half, turn = _half_before(1, half)
            right = parities[(x + 1) % 5, right_half].rotated_left(turn)
            effects[x, half] = self.combine("eor", parities[(x - 1) % 5, half], right)
            x, half = (x + 2) % 5, right_half
        return effects

    def start(self, buffer: Buffer) -> State:
        """For the caller's state, whose parities no earlier round has left."""
        parities = {}
        for half, x in product(range(2), range(5)):
            column = ((x, y, half) for y in range(5))
            parity, *others = [self.load(buffer, at, 0) for at in column if at not in buffer.zeros]
            for word in others:
                parity = self.combine("eor", parity, word)
            parities[x, half] = parity
        return State(buffer, dict.fromkeys(POSITIONS, 0), self.theta_effects(parities))

    def run(
        self,
        state: State,
        output: Buffer,
        constant: Mapping[int, Value],
        stops: Mapping[int, str] | None = None,
    ) -> State:
        """`constant` has iota's halves. Only the last round has `stops`, the branches that follow
        its planes. It leaves no lags and no parities."""
        is_last = stops is not None
        lags: dict[Position, int] = {}
        parities: dict[Column, Word] = {}
        held: tuple[Position, Word] | None = None
        for y, half in LAST_ROWS if is_last else ROWS:
            loaded = {
                at: self.load(state.buffer, at, state.lags[at])
                for at, _ in sources(y, half)
                if at not in state.buffer.zeros
            }
            if held:
                self.store(output, *held)  # a store straight after a load takes no time
            row = self._theta_and_rho(state, loaded, y, half)
            if is_last:
                row[:3] = [self.with_lag(word, 0) for word in row[:3]]
            for x in range(5):
                word = self._chi(row, x, takes_lag_of_own_word=not is_last or x < 3)
                if (x, y) == (0, 0) and half in constant:
                    word = self.combine("eor", word, Word(constant[half]))
                lags[x, y, half] = word.lag
                if x < 4:
                    self.store(output, (x, y, half), word)
                held = (x, y, half), word
                if not is_last:
                    parities[x, half] = self._add_to_parity(parities.get((x, half)), word, x, y)
            if stops and half == 1 and y in stops:
                self.store(output, (4, y, half), word)
                self.act(stops[y])
                held = None
        assert held
        self.store(output, *held)
        return State(output, lags, {} if is_last else self.theta_effects(parities))

    def _theta_and_rho(
        self, state: State, loaded: Mapping[Position, Word], y: int, half: int
    ) -> list[Word]:
        row = []
        for at, turn in sources(y, half):
            column, plane, source_half = at
            word = state.effects[column, source_half]
            if at in loaded:
                pair = (loaded[at], word) if (column, plane) == (0, 0) else (word, loaded[at])
                word = self.combine("eor", *pair)
            row.append(word.rotated_left(turn))
        return row

    def _chi(self, row: list[Word], x: int, takes_lag_of_own_word: bool) -> Word:
        term = self.combine("bic", row[(x + 2) % 5], row[(x + 1) % 5])
        pair = (row[x], term) if takes_lag_of_own_word else (term, row[x])
        return self.combine("eor", *pair)

    def _add_to_parity(self, parity: Word | None, word: Word, x: int, y: int) -> Word:
        """Lags must be the same after every round, or rounds could not share their code.

        Lane (0, 0) never lags. Column 0's parity takes its lag from there, column 1's effect from
        that parity, and every other parity from its one word that came out of column 1.
        """
        if parity is None:
            return word
        is_anchor = y == 0 if x == 0 else (x + 3 * y) % 5 == 1
        return self.combine("eor", *((word, parity) if is_anchor else (parity, word)))
