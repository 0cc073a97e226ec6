"""A repository that describes itself in liboqs's META files, with no manifest."""

from pathlib import Path

import pytest

from mpcbench.errors import InputError
from mpcbench.intake.engines import take_in, with_framing
from mpcbench.intake.origins import Origin
from mpcbench.results.options import RunOptions
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.sources import SourceFile, SourceTree
from mpcbench_cli.terminal.admission_report import admit, print_outcomes, what_to_run
from mpcbench_runner.build.builder import build_engine
from mpcbench_runner.build.recipe import Recipe
from mpcbench_runner.host.gate import GateError, run_gate
from mpcbench_runner.host.known_answers import answer_on_host, nist_requests, record_digest
from mpcbench_runner.measure import measure

MAC = Path(__file__).parent / "mac"
COMMON = """\
commons:
  - name: shared
    folder_name: src
    sources: mac.c
      ../include/mac.h
"""
SET = """\
name: {name}
type: signature
spec-version: Round 2
claimed-nist-level: {level}
length-public-key: 16
length-secret-key: 16
length-signature: 24
nistkat-sha256: {digest}
type: signature
implementations:
  - name: ref
    folder_name: .
    compile_opts: -DDOMAIN="{name}" -DUNUSED -fno-strict-aliasing
    signature_keypair: mac_keypair
    signature_signature: mac_sign_in_context
    signature_verify: mac_verify_in_context
    sources: tags
    common_dep: shared
    supported-platforms: all
    no-secret-dependent-branching-claimed: true
"""
VECTORS = """\
  - name: avx2
    signature_keypair: mac_keypair
    signature_signature: mac_sign
    signature_verify: mac_verify
    api-with-context-string: false
    sources: ../tags/tag.c
    common_dep: shared
    supported_platforms:
      - architecture: x86_64
        operating_systems: [Darwin, Linux]
        required_flags: [avx2, bmi1, sse4_1]
      - architecture: arm_8
        operating_systems: [Darwin]
"""
TAG = """\
#include <oqs/oqs.h>
#include "fips202.h"
#include "mac.h"
size_t mac_tag(uint8_t *tag, const uint8_t *m, size_t mlen, const uint8_t *key) {
    shake128incctx state;
    shake128_inc_init(&state);
    shake128_inc_absorb(&state, (const uint8_t *)DOMAIN, sizeof DOMAIN);
    shake128_inc_absorb(&state, key, MAC_KEY_BYTES);
    shake128_inc_absorb(&state, m, mlen);
    shake128_inc_finalize(&state);
    shake128_inc_squeeze(tag, MAC_MOST_BYTES, &state);
    return MAC_MOST_BYTES;
}
"""
NO_DIGEST = "0" * 64


def repository(digest=NO_DIGEST, tag=TAG, **replaced):
    texts = {
        "src/mac.c": (MAC / "mac.c").read_text(),
        "src/randombytes.h": "#error liboqs would not have copied this",
        "include/mac.h": (MAC / "mac.h").read_text(),
        "tags/tag.c": tag,
        "integration/META_Common.yml": COMMON,
        "integration/META_a.yml": SET.format(name="Mac-5", level=5, digest=NO_DIGEST) + VECTORS,
        "integration/META_b.yml": SET.format(name="Mac-1", level=1, digest=digest),
    }
    texts |= {f"integration/{name}.yml": text for name, text in replaced.items()}
    tree = SourceTree({path: SourceFile(text.encode()) for path, text in texts.items()})
    (engine,) = take_in(Origin("macs", lambda _: tree))
    return Catalogue([engine]).named_sets


def published_digest():
    """Its authors put the message first."""
    (answer,) = answer_on_host(build_engine(repository()[0], "ref"), nist_requests(1))
    signed = answer.signed_message
    return record_digest(answer._replace(signed_message=signed[24:] + signed[:24]))


def test_the_files_give_sets_implementations_and_platforms():
    low, high = repository()
    assert [(s.spec, s.level, s.version) for s in (low, high)] == [
        ("macs/Mac-1", 1, "Round-2"),
        ("macs/Mac-5", 5, "Round-2"),
    ]
    assert (list(low.implementations), list(high.implementations)) == (["ref"], ["ref", "avx2"])
    plain, vectors = Recipe(high, "ref"), Recipe(high, "avx2")
    assert plain.defines == {"DOMAIN": '"Mac-5"', "UNUSED": "1"}
    assert (plain.flags, plain.implementation.claims) == (
        ["-fno-strict-aliasing"],
        ["constant-branch"],
    )
    assert (plain.detached.context, vectors.detached.context) == (True, False)
    assert vectors.files == plain.files == ["src/mac.c", "tags/tag.c"]
    assert vectors.flags == ["-mavx2", "-mbmi", "-msse4.1"]
    assert vectors.implementation.platforms == ["host"]
    assert vectors.implementation.architectures == ["x86_64"]
    assert vectors.implementation.cpu_features == ["avx2", "bmi1", "sse4_1"]


def test_a_set_is_held_to_its_known_answer():
    right, wrong = (build_engine(s, "ref") for s in repository(published_digest()))
    assert run_gate(right).checks[0].outcome == "passed"
    assert right.subroutines == ["mpcbench's Keccak"]
    with pytest.raises(GateError, match="known-answer"):
        run_gate(wrong)


@pytest.mark.full
def test_adding_frames_signatures_that_vary_and_says_which_sets_it_tried(capsys):
    varying = TAG.replace("return MAC_MOST_BYTES", "return MAC_MOST_BYTES - mlen % 2")

    def offered(digest):
        second = SET.format(name="Mac-3", level=3, digest=digest)
        return repository(tag=varying, META_c=second)[0].engine

    # Its authors' length field is narrower than ours.
    theirs = Catalogue([with_framing(offered(NO_DIGEST), 2)]).resolve("Mac-3")
    (answer,) = answer_on_host(build_engine(theirs, "ref"), nist_requests(1))

    engine, outcomes = admit(offered(record_digest(answer)))

    assert [(each.spec, each.status) for each in outcomes] == [
        *2 * [("macs/Mac-1", "incorrect")],
        *2 * [("macs/Mac-3", "ok")],
    ]
    assert what_to_run(engine, outcomes) == "macs/Mac-3"
    print_outcomes(engine, outcomes)
    assert "Not yet built or gated: 1 of its 3 sets" in capsys.readouterr().out


@pytest.mark.full
def test_portable_code_runs_on_a_board():
    options = RunOptions(target="emu-stm32f407", samples=1)
    measurement = measure(repository(published_digest())[0], options)
    assert measurement.status == "ok", measurement.detail


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (
            "sources: tags",
            "sources: gone.c",
            r"META_b\.yml lists gone\.c, which is not",
        ),
        ("sources: tags", "sources: ../../etc/passwd", "which is not in the tree"),
        ("common_dep: shared", "common_dep: other", "depends on other"),
        ("length-signature: 24\n", "", r"META_b\.yml: length.signature"),
        ("mac_keypair", "f();", "signature.keypair"),
        ("Mac-1", "Mac-5", "two META files describe Mac-5"),
        ("Round 2", "[", r"META_b\.yml is not YAML"),
        ("Round 2", "&a x\nwebsite: *a", "aliases"),
        pytest.param("Round 2", "x" * 2**18, "larger than 256 kB", id="large"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(old, new, complaint):
    text = SET.format(name="Mac-1", level=1, digest=NO_DIGEST).replace(old, new)
    with pytest.raises(InputError, match=complaint):
        repository(META_b=text)
