"""The named sets against the answers that others have published."""

import hashlib
import re

import pytest

from mpcbench_runner import variants
from mpcbench_runner.builder import build_engine
from mpcbench_runner.host import supercop
from mpcbench_runner.known_answers import (
    answer_on_host,
    format_record,
    nist_requests,
    record_digest,
)
from mpcbench_runner.toolchains import AARCH64

from .builds import CATALOGUE, build, case, fastest, host_implementations, resolve

KNOWN = {each.spec: each.named for each in CATALOGUE.named_sets if each.named.known_answer}
WITH_CHECKSUMS = [spec for spec, named in KNOWN.items() if named.checksum_small]
PUBLISHED = [spec for spec in KNOWN if not resolve(spec).superseded]
# Beside every published set in its fastest implementation, with GCC.
USUAL = {
    ("picnic3-L1", "portable", "clang"),
    ("picnic3-L1", "avx512", "gcc"),
    ("picnic3-L1", "m4-small", "gcc"),
    ("picnic-L1-FS", "avx512", "clang"),
    ("picnic-L1-UR", "portable", "gcc"),
    ("picnic2-L1-FS", "avx2", "clang"),
    ("biscuit128f", "portable", "gcc"),
    ("biscuit128f", "avx512", "gcc"),
    ("biscuit128f-r1", "avx2", "clang"),
    ("biscuit192f", "m4-small", "clang"),
}


@pytest.mark.parametrize(
    ("spec", "implementation", "compiler"),
    [
        case(*way, usual=way in USUAL or (spec in PUBLISHED and way[1:] == (fastest(spec), "gcc")))
        for spec in KNOWN
        for name in host_implementations(spec)
        for way in ((spec, name, "gcc"), (spec, name, "clang"))
    ],
)
def test_a_named_set_builds_without_warnings_and_gives_its_answer(spec, implementation, compiler):
    built = build(spec, implementation, compiler)

    (answer,) = answer_on_host(built, nist_requests(1))

    assert record_digest(answer) == KNOWN[spec].known_answer
    assert "warning" not in built.log


@pytest.mark.parametrize(
    "spec",
    [
        case(spec, usual=spec in ("picnic3-L1", "biscuit128f"))
        for spec in KNOWN
        if resolve(spec).level == 1 or spec in ("picnic3-L5", "picnic-L3-FS", "biscuit256f")
    ],
)
def test_portable_gives_its_answer_on_aarch64(spec):
    built = build_engine(resolve(spec), "portable", AARCH64, [variants.WARNINGS])

    (answer,) = answer_on_host(built, nist_requests(1))

    assert record_digest(answer) == KNOWN[spec].known_answer


def published_records(shared, spec):
    name = f"biscuit/{spec}.rsp"
    if spec.startswith("picnic"):
        name = f"picnic/kat_{spec.removeprefix('picnic-').lower().replace('-', '_')}.txt"
    text = shared(f"vectors/{name}").read_text()
    return re.findall(r"^count = .*?^sm = \w+\n", text + "\n", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("spec", PUBLISHED)
def test_a_committed_digest_is_that_of_the_published_record(shared, spec):
    first = published_records(shared, spec)[0]

    assert hashlib.sha256(first.encode()).hexdigest() == KNOWN[spec].known_answer


@pytest.mark.parametrize("spec", [spec for spec in PUBLISHED if spec.startswith("biscuit")])
def test_biscuit_gives_both_published_records(shared, spec):
    expected, requests = published_records(shared, spec), nist_requests(2)

    answers = answer_on_host(build(spec, fastest(spec)), requests)

    assert list(map(format_record, range(2), requests, answers)) == expected


def test_no_published_set_has_lost_its_answers():
    assert (len(PUBLISHED), len(WITH_CHECKSUMS)) == (15 + 6, 4)


@pytest.mark.parametrize(
    ("spec", "implementation"),
    [
        case(spec, name, usual=name == fastest(spec))
        for spec in WITH_CHECKSUMS
        for name in dict.fromkeys([fastest(spec), "portable"])
    ],
)
def test_picnic_gives_supercops_checksums(spec, implementation):
    built = build(spec, implementation)

    small = supercop.checksum(built, "small", [*supercop.DEMANDS, supercop.CORRUPTION])
    big = supercop.checksum(built, "big")

    assert (small, big) == (KNOWN[spec].checksum_small, KNOWN[spec].checksum_big)
