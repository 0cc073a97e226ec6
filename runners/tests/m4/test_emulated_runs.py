"""What a run on an emulated board reports of engines whose behaviour is known."""

import json
import re
import threading

import pytest

from mpcbench.results.measurement import Counter, Status
from mpcbench.results.options import RunOptions
from mpcbench_runner.emulator import MODEL_VERSION
from mpcbench_runner.measure import measure
from mpcbench_runner.system.watch import CancelledError, Watch

F407, L4R5 = "emu-stm32f407", "emu-nucleo-l4r5zi"
F407_RAM = 128 * 1024
HELD = 64 * 1024
# The firmware's own RAM, the canaries, and the stack of NIST's generator.
HARNESS_BYTES = 3000


def outcomes(measurement):
    return {check.name: check.outcome for check in measurement.gate.checks}


@pytest.mark.parametrize("target", [F407, L4R5])
def test_a_run_is_labelled_and_repeats_exactly(measure_gadget, target):
    first, again = (measure_gadget("gadget", target, samples=None) for _ in range(2))
    assert first.status is Status.OK, first.detail
    assert (first.testbed.name, first.counter) == (target, Counter.MODELLED_CYCLES)
    assert first.counter_version == str(MODEL_VERSION)
    assert first.gate.name == "board"
    assert outcomes(first) == dict.fromkeys(
        ["round-trip", "randomness", "known-answer", "another-key", "rejection", "canaries"],
        "passed",
    )
    assert first.conditions.notes[0].startswith("memory layout: stack down from 0x200")
    assert [len(entry.samples) for entry in first.operations.values()] == [10, 10, 10]
    assert [entry.random_bytes for entry in first.operations.values()] == [24, 0, 0]
    assert first.operations == again.operations


def test_one_seed_gives_a_board_and_the_host_the_same_signatures(measure_gadget, gadget):
    options = {"samples": 12, "seed": 5, "message_bytes": 7}
    on_host = measure(gadget("gadget"), RunOptions(**options), allow_unsandboxed=True)
    on_board = measure_gadget("gadget", **options)
    assert on_board.signature_bytes == on_host.signature_bytes
    assert on_board.buffer_bytes == on_host.buffer_bytes
    assert on_board.signature_bytes != measure_gadget("gadget", samples=12).signature_bytes


def test_counts_go_beyond_32_bits(measure_gadget):
    def cycles(blocks):
        return measure_gadget(f"gadget:divisions={blocks}").operations["sign"].samples[0]

    few, more, many = cycles(1_000_001), cycles(1_000_003), cycles(6_000_001)
    assert many > 2**32
    assert many == few + (more - few) * 2_500_000


@pytest.mark.parametrize("place", ["stack", "heap", "static", "table"])
def test_held_memory_shows_where_it_is(measure_gadget, place):
    found = measure_gadget(f"gadget:{place}={HELD}")
    sign, verify = found.operations["sign"], found.operations["verify"]
    figures = {"stack": sign.stack_bytes, "heap": sign.heap_bytes}
    figures |= {"static": found.static_bytes, "table": found.table_bytes}
    assert HELD <= figures.pop(place) < HELD + 200
    assert max(*figures.values(), verify.stack_bytes, verify.heap_bytes) < 200


@pytest.mark.parametrize(
    "place", ["stack", "heap", "padding", pytest.param("static", marks=pytest.mark.full)]
)
def test_what_is_too_large_is_told_the_bytes_that_it_needs(measure_gadget, place):
    found = measure_gadget(f"gadget:{place}=200000")
    assert (found.status, found.operations) == (Status.DOES_NOT_FIT, {})
    assert 200_000 < found.needed_bytes < 200_000 + HARNESS_BYTES
    assert f"needs {found.needed_bytes:,} bytes of RAM" in found.detail


def test_the_larger_board_holds_a_signature_of_210_kb(measure_gadget):
    found = measure_gadget("gadget:padding=210000,stack=300000", L4R5)
    assert found.status is Status.OK, found.detail
    assert found.signature_bytes[0] > 210_000


def test_the_bytes_needed_are_exact(measure_gadget):
    excess = measure_gadget("gadget:stack=100000,heap=40000").needed_bytes - F407_RAM
    assert measure_gadget(f"gadget:stack={100_000 - excess},heap=40000").status is Status.OK
    over = measure_gadget(f"gadget:stack={100_008 - excess},heap=40000")
    assert (over.status, over.needed_bytes) == (Status.DOES_NOT_FIT, F407_RAM + 8)


def test_too_much_code_does_not_fit_the_flash(measure_gadget):
    found = measure_gadget("gadget:table=1500000")
    assert found.status is Status.DOES_NOT_FIT
    assert "flash" in found.detail
    assert 1_500_000 < found.needed_bytes < 1_510_000


@pytest.mark.parametrize(
    ("spec", "message_bytes", "sharing"),
    [
        ("gadget", 0, "separate buffers"),
        ("gadget:padding=120000", 59, "opens in place"),
        ("gadget", 100_000, "one buffer"),
        ("gadget:padding=50000,fault=no-overlap", 59, "separate buffers"),
    ],
)
def test_buffers_are_shared_only_where_they_must_be(measure_gadget, spec, message_bytes, sharing):
    found = measure_gadget(spec, message_bytes=message_bytes)
    assert found.status is Status.OK, found.detail
    assert found.conditions.notes[0].endswith(sharing)


@pytest.mark.parametrize(
    ("fault", "status", "detail"),
    [
        ("syntax", Status.BUILD_FAILED, "this engine does not compile"),
        ("crash", Status.CRASHED, r"hard fault in \w+: .*30000000.* r7=00000077 .* pc=0800"),
        ("quit", Status.CRASHED, "sign called exit"),
        ("assertion", Status.CRASHED, "sign failed the assertion FAULT != ASSERTION"),
        ("chatter", Status.CRASHED, "disturbed the firmware"),
        ("loop", Status.TIMED_OUT, "sign did not end within 24,000,000 cycles"),
        ("hog", Status.DOES_NOT_FIT, r"at least .*\(heap"),
        ("recursion", Status.DOES_NOT_FIT, r"at least .*\(stack"),
        ("overrun", Status.INCORRECT, "sign wrote past the 41 bytes"),
        ("accept-all", Status.INCORRECT, "accepted a changed message"),
        ("accept-all,interactive=true", Status.INCORRECT, "accepted a changed commitment"),
        ("fixed-key", Status.INCORRECT, "no bytes from randombytes, and makes the same key"),
        ("wrong-on-board", Status.INCORRECT, "differs from that of portable on the host"),
        ("wrong-when-timed", Status.INCORRECT, "refused an honest proof"),
    ],
)
def test_a_faulty_engine_gets_its_status(measure_gadget, monkeypatch, fault, status, detail):
    if fault == "loop":
        monkeypatch.setenv("MPCBENCH_FLAT_DEADLINE_SECONDS", "1")
    found = measure_gadget(f"gadget:fault={fault}")
    assert (found.status, found.operations) == (status, {}), found.detail
    assert re.search(detail, found.detail), found.detail
    assert re.search(detail, found.log)


def test_the_manifests_known_answer_is_checked(measure_gadget):
    found = measure_gadget("misdeclared")
    assert (found.status, outcomes(found)) == (Status.INCORRECT, {"known-answer": "failed"})


def test_cxx_assembly_and_the_allocator_work(measure_gadget):
    found = measure_gadget("gadget", implementation="mixed")
    assert found.status is Status.OK, found.detail
    assert 0 < found.operations["sign"].heap_bytes < 25 * 500


def test_identification_reports_a_prover_and_a_verifier(measure_gadget):
    found = measure_gadget("gadget:interactive=true", profile=True)
    assert list(found.operations) == ["keygen", "prover", "verifier"]
    assert found.signature_bytes == [8 + 5 + 4]
    prover, verifier = found.operations["prover"], found.operations["verifier"]
    assert (prover.random_bytes, prover.profile.permutations) == (8, 6)
    assert prover.samples[0] == pytest.approx(verifier.samples[0], rel=0.01)


def test_the_profile_comes_from_a_build_of_its_own(measure_gadget):
    plain, profiled = measure_gadget("gadget"), measure_gadget("gadget", profile=True)
    assert plain.operations["sign"].profile is None
    assert profiled.operations["sign"].samples == plain.operations["sign"].samples
    profile = profiled.operations["sign"].profile
    assert profile.permutations == 4
    assert profile.hashing_share > 0.99
    assert profile.phases == pytest.approx({"key": 0.25, "message": 0.75, "other": 0}, abs=0.04)
    assert profiled.operations["keygen"].profile.hashing_share == 0


def test_what_an_engine_has_no_hooks_for_is_unknown(measure_gadget):
    profile = measure_gadget("gadget:hooks=phases", profile=True).operations["sign"].profile
    assert list(profile.phases) == ["key", "message", "other"]
    assert (profile.hashing_share, profile.permutations) == (None, None)
    bare = measure_gadget("gadget:hooks=none", profile=True)
    assert bare.operations["sign"].profile is None
    assert "no profiling hooks" in bare.conditions.notes[-1]


def test_an_endless_run_can_be_cancelled(measure_gadget):
    cancel = threading.Event()

    def cancel_soon(progress):
        if progress.stage == "checking":
            threading.Timer(0.1, cancel.set).start()

    with pytest.raises(CancelledError):
        measure_gadget("gadget:fault=loop", watch=Watch(cancel_soon, cancel))


@pytest.mark.usefixtures("home")
def test_the_commands_take_an_emulated_target(mpcbench):
    finished = mpcbench("run", "gadget", "--target", F407, "--json")
    (result,) = json.loads(finished.stdout)
    labels = [result[key] for key in ("status", "implementation", "testbed", "counter")]
    assert (finished.returncode, labels) == (0, ["ok", "m4", F407, "modelled-cycles"])
    on_board, on_host = (
        mpcbench("kat", "gadget", "--count", 3, "--target", t) for t in (L4R5, "host")
    )
    assert "count = 2" in on_host.stdout
    assert on_board.stdout == on_host.stdout
