"""The board's gate: a known answer, a change of key and a rejection. The full one is too slow."""

from dataclasses import dataclass

from mpcbench.design.schemes import soundness_bits
from mpcbench.results.document import UNSEEDED_KEYS
from mpcbench.results.measurement import Check, Status
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench_runner.build.builder import BuildError, build_engine
from mpcbench_runner.host.gate import LEAST_SOUNDNESS_BITS, REFERENCE_NAMES
from mpcbench_runner.host.harness import EngineError
from mpcbench_runner.host.known_answers import (
    Answer,
    answer_on_host,
    nist_requests,
    record_digest,
    record_digests,
)
from mpcbench_runner.m4.trial import Trial
from mpcbench_runner.system import machine
from mpcbench_runner.system.sandbox import Sandbox


@dataclass(frozen=True)
class KnownAnswer:
    digest: str | None
    origin: str
    """Where the digest comes from, or why there is none."""


def find_known_answer(parameter_set: ParameterSet, sandbox: Sandbox) -> KnownAnswer:
    """The manifest's, or else what the plainest implementation answers on this machine."""
    if parameter_set.named and parameter_set.named.known_answer:
        return KnownAnswer(parameter_set.named.known_answer, "the manifest")
    ranked = sorted(
        (name not in REFERENCE_NAMES, entry.preference, name)
        for name, entry in parameter_set.implementations.items()
        if "host" in entry.platforms and not machine.lacks(entry)
    )
    if not ranked:
        return KnownAnswer(None, "the manifest has none, and no implementation runs on the host")
    name = ranked[0][-1]
    origin = f"{name} on the host"
    try:
        build = build_engine(parameter_set, name, sandbox=sandbox)
        (answer,) = answer_on_host(build, nist_requests(1))
    except (BuildError, EngineError) as error:
        return KnownAnswer(None, f"the manifest has none, and {origin} gave none: {error}"[:1000])
    return KnownAnswer(record_digest(answer), origin)


def pass_gate(
    trial: Trial, parameter_set: ParameterSet, known: KnownAnswer, *, only_to_time: bool = False
) -> list[Check]:
    """Raises EngineError, naming the check, at the first failure. Keys that no seed reaches will
    do `only_to_time` an engine, but not for a device's identity or an assessment of leakage."""
    request = nist_requests(1)[0]
    answer = trial.answer(*request)
    randomness = _check_randomness(trial, answer.public_key, only_to_time=only_to_time)
    if known.digest not in (None, *record_digests(parameter_set, answer)):
        raise _failure("known-answer", f"record 0 differs from that of {known.origin}")
    checks = [
        Check(name="round-trip", outcome="passed"),
        randomness,
        Check(
            name="known-answer",
            outcome="passed" if known.digest else "skipped",
            detail=f"against {known.origin}" if known.digest else known.origin,
        ),
    ]
    other_key = trial.use_another_key(request.seed[::-1])
    if trial.opened(answer.signed_message, answer.public_key) != request.message:
        detail = "verification refused an honest proof once another key had been used"
        raise _failure("another-key", detail)
    checks.append(Check(name="another-key", outcome="passed"))
    bits = soundness_bits(parameter_set)
    if bits is not None and bits < LEAST_SOUNDNESS_BITS:
        detail = f"with {bits:.1f} bits of soundness, a changed proof could pass by chance"
        checks.append(Check(name="rejection", outcome="skipped", detail=detail))
    else:
        # A cache that misses the change of key would sign and verify quickly, under the old one.
        suspect = trial.image.can_remember and other_key != answer.public_key
        ignores_key = suspect and trial.opened(answer.signed_message, other_key) == request.message
        _check_rejection(trial, request.message, answer)
        if ignores_key:
            raise _failure("rejection", "verification accepted a proof under another public key")
        checks.append(Check(name="rejection", outcome="passed"))
    return [*checks, Check(name="canaries", outcome="passed")]


def _check_randomness(trial: Trial, public_key: bytes, *, only_to_time: bool) -> Check:
    """Some code that pqm4 measures has a generator that nothing seeds. Its keys must differ, or no
    wrong key could be tried, and recur after a reset, or no run could be repeated."""
    if trial.key_random_bytes:
        return Check(name="randomness", outcome="passed")
    fault = "key generation took no bytes from randombytes"
    if not only_to_time:
        raise _failure("randomness", fault)
    if trial.next_key(trial.initial_state) != public_key:
        raise _failure("randomness", f"{fault}, and its keys cannot be repeated")
    if trial.next_key() == public_key:
        raise _failure("randomness", f"{fault}, and makes the same key every time")
    return Check(name="randomness", outcome="skipped", detail=UNSEEDED_KEYS.text)


def _check_rejection(trial: Trial, message: bytes, answer: Answer) -> None:
    signed = answer.signed_message
    if trial.sizes.interactive:
        trial.sample(0, 0, len(message))
        if trial.accepts_changed_commitment():
            raise _failure("rejection", "the verifier accepted a changed commitment")
        return
    # A scheme that does not carry the message in the clear may have bytes that nothing checks.
    in_the_clear = message in signed
    changed = bytearray(signed)
    changed[signed.find(message) if in_the_clear else len(signed) // 2] ^= 1
    opened = trial.opened(bytes(changed), answer.public_key)
    if opened is not None and (in_the_clear or opened != message):
        raise _failure("rejection", "verification accepted a changed message")


def _failure(check: str, detail: str) -> EngineError:
    return EngineError(Status.INCORRECT, detail, check=check)
