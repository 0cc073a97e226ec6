"""Engines that keep something between calls, or whose cost varies, on a board."""

import shutil
from pathlib import Path

import pytest

from mpcbench.design.describe import describe_set
from mpcbench.results.document import UNSEEDED_KEYS, Result, make_result
from mpcbench.results.leakage import LeakageOptions
from mpcbench.results.measurement import Status
from mpcbench.results.options import RunOptions
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.engines import Engine
from mpcbench_runner.leakage.assess import assess
from mpcbench_runner.measure import measure

CASES = Path(__file__).parents[1] / "cases"
FIGURES = ("stack_bytes", "heap_bytes", "leaked_bytes", "ram_bytes", "mean")


@pytest.fixture
def case(tmp_path):
    """After replacing pieces of its source."""

    def edited(name, edits):
        folder = shutil.copytree(CASES / name, tmp_path / name, dirs_exist_ok=True)
        for old, new in (edits or {}).items():
            text = (folder / "sign.c").read_text()
            assert old in text
            (folder / "sign.c").write_text(text.replace(old, new))
        return Catalogue([Engine.from_folder(folder)]).resolve(name)

    return edited


@pytest.fixture
def run(case):
    def result_of(name, edits=None, **given):
        parameter_set = case(name, edits)
        options = RunOptions(**{"target": "emu-stm32f407", "samples": 2} | given)
        found = measure(parameter_set, options, allow_unsandboxed=True)
        return make_result(describe_set(parameter_set), "0" * 64, options, found)

    return result_of


def figure(result, name):
    assert result.status is Status.OK, result.detail
    return [getattr(operation, name) for operation in result.operations.values()]


def test_the_stack_of_a_first_call_counts_but_its_time_does_not(run):
    result = run("lazystack")
    keygen, sign, verify = figure(result, "stack_bytes")
    assert keygen < 200
    assert [sign, verify] == pytest.approx([80_000] * 2, abs=200)
    assert max(figure(result, "mean")) < 5000


def test_a_table_that_an_earlier_call_obtained_counts_and_is_no_leak(run):
    result = run("lazyheap")
    assert figure(result, "heap_bytes") == [60_000] * 3
    assert figure(result, "leaked_bytes") == [0] * 3
    assert "leak" not in [warning.id for warning in result.warnings]
    buffers = 16 + 16 + 8 + 59
    assert figure(result, "ram_bytes") == [
        stack + 60_000 + 4 + buffers for stack in figure(result, "stack_bytes")
    ]


def test_a_stored_result_without_ram_gets_it_unless_a_part_is_unknown(run):
    result = run("lazyheap")
    stored = result.model_dump(exclude={"operations": {"__all__": {"ram_bytes"}}})
    assert Result(**stored).operations == result.operations
    assert figure(Result(**stored | {"static_bytes": None}), "ram_bytes") == [None] * 3


def test_a_table_that_only_key_generation_obtains_counts(run):
    result = run(
        "lazyheap", {"    init();\n    tag": "    tag", "tag ^= table[": "*table = table["}
    )
    assert figure(result, "heap_bytes") == [60_000] * 3
    assert "fails unless another has run before it" in result.conditions.notes[-1]


def test_what_a_constructor_needs_counts(run):
    early = {"static __attribute__((noinline))": "static __attribute__((noinline, constructor))"}
    assert min(figure(run("lazystack", early), "stack_bytes")) > 80_000


def test_a_leak_is_named_and_no_figure_depends_on_the_samples(run):
    few, many = run("leak", samples=1), run("leak", samples=12)
    assert [figure(few, name) for name in FIGURES] == [figure(many, name) for name in FIGURES]
    assert figure(many, "leaked_bytes") == figure(many, "heap_bytes") == [0, 20_000, 0]
    (warning,) = (warning for warning in many.warnings if warning.id == "leak")
    assert "20,000 bytes in sign" in warning.text


def test_a_leak_that_does_not_fit_is_named_too(run):
    few, many = (run("leak", {"20000": "70000"}, samples=count) for count in (1, 4))
    assert (few.status, few.detail) == (Status.DOES_NOT_FIT, many.detail)
    assert "leaks 70,000 bytes" in few.detail


def test_a_timed_call_expands_its_key(run):
    expected = [1_000_000, 1_010_000, 1_010_000]
    assert figure(run("keycache"), "min") == pytest.approx(expected, rel=0.005)


def test_a_cache_of_many_keys_helps_no_more(run):
    many = {"last[16]": "last[256][16]", "(last, k": "(last[*k], k"}
    assert min(figure(run("keycache", many), "min")) > 1_000_000


def test_a_generator_of_its_own_gives_each_sample_another_key(run):
    own = """static unsigned char pool[16], calls;
    if (!calls++) randombytes(pool, 16);
    memcpy(sk, pool, 16);
    sk[1] += calls;
    for (volatile int spin = 0; spin < sk[0]; spin++) {}"""
    result = run("leak", {"randombytes(sk, 16);": own}, samples=4)
    assert figure(result, "min")[0] < figure(result, "max")[0]


UNSEEDED = {
    "randombytes(sk, 16);": """static unsigned char calls;
    memset(sk, ++calls, 16);
    for (volatile int spin = 0; spin < calls; spin++) {}"""
}


def test_a_generator_that_nothing_seeds_runs_on_and_is_named(run):
    result = run("leak", UNSEEDED, samples=3)
    least, mean, most = (figure(result, name)[0] for name in ("min", "mean", "max"))
    assert least < mean == (least + most) / 2
    assert figure(result, "heap_bytes") == [0, 20_000, 0]
    assert UNSEEDED_KEYS in result.warnings
    assert UNSEEDED_KEYS not in run("leak").warnings


@pytest.mark.full
def test_unseeded_keys_are_only_timed(case):
    found = assess(case("leak", UNSEEDED), LeakageOptions(), allow_unsandboxed=True)
    assert found.status == "incorrect"
    assert found.detail.endswith("took no bytes from randombytes")


@pytest.mark.parametrize(
    ("edits", "status", "detail"),
    [
        ({"mix(1, sk, 16)": "1", "mix(1, pk, 16)": "1"}, "incorrect", "under another public key"),
        ({"++calls": "*(volatile unsigned *)0xE0001004"}, "incorrect", "cannot be repeated"),
        ({"memcpy(pk,": "forgotten = malloc(8); memcpy(pk,"}, "unsupported", "generation leaks"),
    ],
    ids=["ignores-the-key", "keys-from-the-clock", "leaks-with-each-key"],
)
def test_unseeded_keys_excuse_nothing_else(run, edits, status, detail):
    result = run("leak", UNSEEDED | edits)
    assert result.status == status
    assert detail in result.detail


def test_a_physical_board_gives_the_same_figures(run, lab):
    lab.add("left")
    assert run("keycache", target="stm32f407").operations == run("keycache").operations


@pytest.mark.parametrize("setter", ["keypair", "sign"])
def test_a_verifier_that_relies_on_the_last_key_is_incorrect(run, setter):
    only_signing = {"    memcpy(seeded, sk, 16);\n    return": "    return"}
    result = run("globalstate", only_signing if setter == "sign" else None, samples=1)
    assert result.status is Status.INCORRECT
    assert [check.name for check in result.gate.checks] == ["another-key"]


def test_an_engine_that_stays_with_its_first_key_is_incorrect(run):
    stale = {
        "if (memcmp(last, k, 16) != 0)": "if (!*last)",
        "uint64_t tag = mix(mix(1, sk,": "expand(sk); uint64_t tag = mix(mix(1, last,",
        "uint64_t tag = mix(mix(1, pk,": "expand(pk); uint64_t tag = mix(mix(1, last,",
    }
    result = run("keycache", stale)
    assert (result.status, "another public key" in result.detail) == (Status.INCORRECT, True)


def test_a_constant_cost_stops_early_with_an_interval(run):
    sign = run("tiny", samples=None).operations["sign"]
    assert (sign.sample_count, sign.stddev) == (10, 0)
    assert sign.ci_low == sign.mean_ci_low == sign.mean == sign.mean_ci_high


def test_a_varying_cost_is_sampled_until_its_mean_is_precise(run):
    result = run("reject", {"work(20000);": "work(h == tag ? 20000 : 500);"}, samples=None)
    sign = result.operations["sign"]
    assert 0.015 < sign.mean_ci_high / sign.mean - 1 <= 0.02
    assert sign.mean == pytest.approx(200_000 + 4 * 5000, rel=0.04)
    assert len(result.conditions.notes) == 1


@pytest.mark.parametrize("seed", [0, 3])
def test_the_budget_ends_sampling_and_the_result_says_so(run, monkeypatch, seed):
    monkeypatch.setenv("MPCBENCH_SAMPLING_SECONDS", "15")
    result = run("reject", samples=None, seed=seed)
    sign = result.operations["sign"]
    error = sign.stddev / sign.sample_count**0.5
    assert sign.mean_ci_high - sign.mean == pytest.approx(1.96 * error, rel=0.01)
    # A 95% interval misses for one seed in twenty, as it does for the second here.
    assert abs(sign.mean - 1_000_000) < 3 * error
    assert sign.mean_ci_high < 1.2 * sign.mean
    assert sign.stddev == pytest.approx(900_000, rel=0.25)
    assert "budget of 15 s, with the mean of sign known to ±" in result.conditions.notes[-1]


def test_no_budget_leaves_too_few_samples_for_an_interval(run, monkeypatch):
    monkeypatch.setenv("MPCBENCH_SAMPLING_SECONDS", "0.001")
    assert figure(run("reject", samples=None), "sample_count") == [6] * 3
    assert figure(run("reject", samples=7), "sample_count") == [7] * 3
