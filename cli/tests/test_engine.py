"""Engines in other people's layouts, added and measured as a user would."""

import json
import os
from pathlib import Path

import pytest

from mpcbench.intake.engines import take_in
from mpcbench.intake.origins import open_origin
from mpcbench.results.options import RunOptions
from mpcbench.sets.catalogue import Catalogue
from mpcbench_runner.measure import measure

# No signature scheme: its public key is its secret key. It is enough to pass through the gate.
SIGN = """
#include <string.h>
#include "api.h"
{includes}

static void tag(uint8_t *out, const uint8_t *m, size_t mlen, const uint8_t *key) {{
    uint8_t both[64];
    memcpy(both, key, 32);
    HASH(both + 32, m, mlen);
    HASH(out, both, sizeof both);
}}

int {prefix}crypto_sign_keypair(uint8_t *pk, uint8_t *sk) {{
    RANDOM(sk, 32);
    memcpy(pk, sk, 32);
    return 0;
}}

int {prefix}crypto_sign(uint8_t *sm, {length} *smlen, const uint8_t *m, {length} mlen,
                        const uint8_t *sk) {{
    uint8_t made[32];
    tag(made, m, mlen, sk);
    memmove(sm, m, mlen);
    memcpy(sm + mlen, made, TAG);
    *smlen = mlen + TAG;
    return 0;
}}

int {prefix}crypto_sign_open(uint8_t *m, {length} *mlen, const uint8_t *sm, {length} smlen,
                             const uint8_t *pk) {{
    uint8_t made[32];
    if (smlen < TAG) return -1;
    tag(made, sm, smlen - TAG, pk);
    if (memcmp(made, sm + smlen - TAG, TAG)) return -1;
    memmove(m, sm, smlen - TAG);
    *mlen = smlen - TAG;
    return 0;
}}
"""
SIZES = """
#include <stddef.h>
#include <stdint.h>
#ifndef TAG
#define TAG 32
#endif
#define {prefix}CRYPTO_PUBLICKEYBYTES 32
#define {prefix}CRYPTO_SECRETKEYBYTES 32
#define {prefix}CRYPTO_BYTES TAG
"""
PROTOTYPES = """
int {prefix}crypto_sign_keypair(uint8_t *, uint8_t *);
int {prefix}crypto_sign(uint8_t *, size_t *, const uint8_t *, size_t, const uint8_t *);
int {prefix}crypto_sign_open(uint8_t *, size_t *, const uint8_t *, size_t, const uint8_t *);
"""
SHA3 = '#include "fips202.h"\n#define HASH sha3_256\n'
PLAIN_RANDOM = '#include "randombytes.h"\n#define RANDOM randombytes\n'
PREFIX = "PQCLEAN_TAG_CLEAN_"
LAYOUTS = {
    "supercop": {
        "ref/api.h": SIZES.format(prefix=""),
        "ref/sign.cpp": SIGN.format(
            prefix="",
            length="unsigned long long",
            includes=PLAIN_RANDOM + '#include "crypto_sign.h"\n#include "crypto_int64.h"\n'
            '#include "crypto_hash_sha256.h"\n#define HASH crypto_hash_sha256',
        ),
        "ref/sizes.c": '#include "crypto_sign_tag.h"\nchar room[crypto_sign_tag_BYTES + TAG];\n'
        "const char *who = crypto_sign_IMPLEMENTATION;",
        "ref/spare.S": '.section .note.GNU-stack, "", %progbits\n',
        "ref/only_included/broken.c": "#error not to be compiled",
    },
    "pqclean": {
        "META.yml": "claimed-nist-level: 1\n",
        "clean/api.h": (SIZES + PROTOTYPES).format(prefix=PREFIX),
        "clean/sign.c": SIGN.format(prefix=PREFIX, length="size_t", includes=SHA3 + PLAIN_RANDOM),
    },
    "pqm4": {
        "ref/api.h": (SIZES + PROTOTYPES).format(prefix=""),
        "ref/config.mk": "# -DOFF\nelf/tag_%.elf: CPPFLAGS += -DON -DTWO=2\n",
        "ref/fips202.h": "void shake256(uint8_t *, size_t, const uint8_t *, size_t);",
        "ref/sign.c": SIGN.format(
            prefix="",
            length="size_t",
            includes=PLAIN_RANDOM
            + """#include "fips202.h"
#include "hal.h"
#include "aes-publicinputs.h"
#if defined(OFF) || ON + TWO != 3 || defined(PQM4) != defined(__arm__)
#error not as in pqm4
#include <openssl/evp.h>
#endif
int randombytes(uint8_t *, size_t);
void never_called(aes128ctx_publicinputs *aes) { aes128_ctr_keyexp_publicinputs(aes, 0); }
#define HASH(out, in, length) shake256(out, 32, in, length)""",
        ),
    },
    "nist": {
        "api.h": (SIZES + PROTOTYPES).format(prefix=""),
        "sign.c": SIGN.format(
            prefix="",
            length="size_t",
            includes=SHA3
            + '#include "rng.h"\n#define RANDOM if (randombytes(sk, 32)) return -1; (void)',
        ),
        "common/rng.h": "int randombytes(uint8_t *out, size_t length);",
        "common/rng.c": "int randombytes(uint8_t *out, size_t length) {\n#error ours is to be used",
        "PQCgenKAT_sign.c": "int main(void) { return 0; }",
    },
}


@pytest.fixture
def home(tmp_path):
    """Engines of the test's own, over the build cache of all tests."""
    cache = Path(os.environ["MPCBENCH_HOME"]) / "cache"
    cache.mkdir(parents=True, exist_ok=True)
    (tmp_path / "home").mkdir()
    (tmp_path / "home/cache").symlink_to(cache)
    return {"MPCBENCH_HOME": tmp_path / "home"}


def write(tmp_path, layout):
    for path, content in (LAYOUTS[layout] if isinstance(layout, str) else layout).items():
        (tmp_path / "tag" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "tag" / path).write_text(content)
    return tmp_path / "tag"


def measured(mpcbench, home, *arguments):
    finished = mpcbench("run", *arguments, "--samples=1", "--json", env=home)
    assert finished.returncode == 0, finished.stderr + finished.stdout
    return json.loads(finished.stdout)[0]


@pytest.mark.parametrize(
    "layout",
    [pytest.param(name, marks=() if name == "nist" else pytest.mark.full) for name in LAYOUTS],
)
def test_a_folder_runs_unchanged_on_the_host_and_on_a_board(mpcbench, home, tmp_path, layout):
    added = mpcbench("engine", "add", write(tmp_path, layout), env=home)
    assert "run tag/tag" in added.stdout, added.stderr
    assert added.stdout.count("passed the gate") == 2
    for target in ("host", "emu-stm32f407"):
        result = measured(mpcbench, home, "tag", "--target", target)
        assert (result["spec"], result["sizes"]["signature"]["max"]) == ("tag/tag", 32)
        assert result["operations"]["keygen"]["random_bytes"] == 32
        [warning] = result["warnings"]
        assert warning["id"] == "supplied-subroutines"
        assert f": mpcbench's {'SHA-2' if layout == 'supercop' else 'Keccak'}. " in warning["text"]
    assert mpcbench("engine", "remove", "tag", env=home).returncode == 0
    assert mpcbench("run", "tag", env=home).returncode == 2


def test_a_subroutine_comes_from_the_same_tree_and_its_own_hashing_from_the_engine(
    mpcbench, home, tmp_path
):
    includes = PLAIN_RANDOM + (
        '#include "crypto_sign.h"\n#include "crypto_hash_mix.h"\n#include "sha2.h"\n'
        "void sha256(uint8_t *o, const uint8_t *i, size_t n) { crypto_hash_mix(o, i, n); }\n"
        "char whole[crypto_hash_mix_BYTES - 31];\n#define HASH sha256"
    )
    files = {
        "crypto_sign/tag/ref/api.h": SIZES.format(prefix=""),
        "crypto_sign/tag/ref/sign.c": SIGN.format(
            prefix="", length="unsigned long long", includes=includes
        ),
        "crypto_hash/mix/avx2/api.h": "#error not the plain one",
        "crypto_hash/mix/ref/api.h": "#define CRYPTO_BYTES 32",
        "crypto_hash/mix/ref/hash.c": '#include "crypto_hash.h"\n#include "fips202.h"\n'
        "int crypto_hash(uint8_t *out, const uint8_t *in, unsigned long long length) {\n"
        "    shake128(out, crypto_hash_BYTES, in, length);\n    return 0;\n}",
    }
    folder = write(tmp_path, files) / "crypto_sign/tag"
    refused = mpcbench("engine", "add", folder, env=home)
    assert refused.returncode == 1
    assert "crypto_hash_mix.h: No such file" in refused.stderr
    assert "whole tree with --root" in refused.stderr
    assert mpcbench("run", "tag", env=home).returncode == 2
    mpcbench("engine", "add", folder, "--root", tmp_path, "--level=3", env=home)
    result = measured(mpcbench, home, "tag")
    assert ": SUPERCOP's crypto_hash/mix/ref, mpcbench's Keccak. " in result["warnings"][0]["text"]
    assert result["level"] == 3


def test_supplied_primitives_answer_on_a_board_as_on_the_host(mpcbench, home, tmp_path):
    """The board's gate takes its known answer from the host, which runs other code for each."""
    every_one = """#include "sha2.h"
#include "aes.h"
#include "aes-publicinputs.h"
static void HASH(uint8_t *out, const uint8_t *in, size_t length) {
    uint8_t text[300] = {0};
    aes128ctx secret;
    aes256ctx_publicinputs public;
    sha512(text + 1, in, length);
    aes128_ctr_keyexp(&secret, text + 1);
    aes128_ctr(text + 65, 235, text + 17, &secret);
    aes256_ecb_keyexp_publicinputs(&public, text + 65);
    aes256_ecb_publicinputs(text + 99, text + 99, 3, &public);
    sha384(text, text + 1, 299);
    sha256(out, text + 1, 299);
}"""
    sign = SIGN.format(prefix=PREFIX, length="size_t", includes=PLAIN_RANDOM + every_one)
    folder = write(tmp_path, LAYOUTS["pqclean"] | {"clean/sign.c": sign})
    checked = mpcbench("engine", "check", folder, "--target=emu-nucleo-l4r5zi", env=home)
    assert checked.returncode == 0, checked.stdout
    assert "passed  known-answer" in checked.stdout


def test_the_implementation_that_passes_becomes_the_default(mpcbench, home, tmp_path):
    broken = "void f(void) { goto error;\n#warning error\n  1 / 0; error: ;\n missing; }"
    files = LAYOUTS["pqclean"] | {"opt/api.h": SIZES.format(prefix=""), "opt/sign.c": broken}
    added = mpcbench("engine", "add", write(tmp_path, files), "--json", env=home)
    tried = json.loads(added.stdout)[0]["targets"]
    assert [(each["implementation"], each["status"]) for each in tried] == 2 * [
        ("opt", "build-failed"),
        ("clean", "ok"),
    ]
    assert "sign.c:4:2: error: " in tried[0]["detail"]
    assert measured(mpcbench, home, "tag")["implementation"] == "clean"


@pytest.mark.full
def test_code_that_is_right_only_under_another_toolchain_is_added(mpcbench, home, tmp_path):
    files = dict(LAYOUTS["pqclean"])
    files["clean/sign.c"] = (
        "#include <string.h>\n#ifndef __clang__\n#define memcmp(...) 1\n#endif\n"
        '#ifdef __arm__\n#error "hosts only"\n#endif\n' + files["clean/sign.c"]
    )
    searching = home | {"MPCBENCH_SEARCH_SECONDS": "5"}
    added = mpcbench("engine", "add", write(tmp_path, files), env=searching)
    assert "passed the gate (with clang; with gcc: round-trip" in added.stdout, added.stderr
    assert "clean: not offered (On a Cortex-M4: compiling sign.c failed" in added.stdout


def test_a_makefile_and_a_generator_among_the_code_need_no_manifest(mpcbench, home, tmp_path):
    files = dict(LAYOUTS["nist"])
    files["sign.c"] = files["sign.c"].replace("memcpy(pk, sk, 32)", "expand(pk, sk)")
    files["common/rng.h"] += "\nvoid expand(uint8_t *, const uint8_t *);"
    files["common/rng.c"] = """#include "api.h"
int randombytes(uint8_t *out, size_t length) { return out[length - 1] = 0; }
void expand(uint8_t *pk, const uint8_t *sk) { __builtin_memcpy(pk, sk, 32); }"""
    files["unused.c"] = "#error not in the Makefile"
    files["Makefile"] = "CC = /usr/bin/gcc\nkat:\n\t$(CC) -DTAG=24 -Icommon -o $@ "
    files["Makefile"] += "sign.c common/rng.c PQCgenKAT_sign.c -lcrypto\n"
    folder = write(tmp_path, files)
    added = mpcbench("engine", "add", folder, env=home)
    assert added.stdout.count("passed the gate") == 2, added.stdout + added.stderr
    assert measured(mpcbench, home, "tag")["sizes"]["signature"]["max"] == 24
    [as_the_service_reads_it] = Catalogue(take_in(open_origin(str(folder)))).named_sets
    assert measure(as_the_service_reads_it, RunOptions(samples=1)).signature_bytes == [24]


@pytest.mark.full
def test_of_several_engines_those_that_pass_are_added(mpcbench, home, tmp_path):
    files = {
        f"Reference_Implementation/{name}/{path}": text
        for name in ("tag1", "tag3")
        for path, text in LAYOUTS["nist"].items()
    }
    files["Reference_Implementation/tag1/sign.c"] = "#error broken"
    added = mpcbench("engine", "add", write(tmp_path, files), env=home)
    assert (added.returncode, added.stdout.count("Added")) == (1, 1)
    assert "tag1 was not added" in added.stderr
    assert measured(mpcbench, home, "tag3")["status"] == "ok"


@pytest.mark.full
@pytest.mark.parametrize(
    "generator",
    [
        "#include <openssl/rand.h>\n#define RANDOM RAND_bytes",
        "#include <stdlib.h>\n#define RANDOM(out, n) for (int i = 0; i < n; i++) out[i] = rand()",
        "#include <openssl/rand.h>\nint FIPS_mode_set(int);\n"
        "#define RANDOM if (!FIPS_mode_set(1)) RAND_bytes",
    ],
    ids=["openssl", "rand", "openssl-1"],
)
def test_keys_from_a_librarys_generator_follow_the_seed(mpcbench, home, tmp_path, generator):
    sign = SIGN.format(prefix=PREFIX, length="size_t", includes=SHA3 + generator)
    folder = write(tmp_path, LAYOUTS["pqclean"] | {"clean/sign.c": sign})
    added = mpcbench("engine", "add", folder, env=home)
    assert "host, clean: passed the gate" in added.stdout, added.stderr


@pytest.mark.full
def test_an_api_header_that_relies_on_another_is_named_as_the_cause(mpcbench, home, tmp_path):
    files = dict(LAYOUTS["pqclean"])
    files["clean/api.h"] = files["clean/api.h"].replace("#define TAG 32", "")
    files["clean/sign.c"] = "#define TAG 32\n" + files["clean/sign.c"]
    added = mpcbench("engine", "add", write(tmp_path, files), env=home)
    assert added.returncode == 1
    assert "Likely mend: api.h must give the sizes by itself" in added.stderr


def test_a_drafted_manifest_takes_parameters(mpcbench, home, tmp_path):
    folder = write(tmp_path, "nist")
    assert mpcbench("engine", "init", folder, env=home).returncode == 0
    assert "exists already" in mpcbench("engine", "init", folder, env=home).stderr
    manifest = folder / "engine.toml"
    declared = '[parameters.t]\ntype="integer"\ndefine="TAG"\nminimum=16\nmaximum=32\ndefault=32\n'
    manifest.write_text((manifest.read_text() + declared).replace("\n", "\r\n"), "utf-16")
    checked = mpcbench("engine", "check", folder, env=home)
    assert checked.returncode == 0, checked.stdout
    assert "Parameter t: TAG" in checked.stdout
    assert "passed  round-trip" in checked.stdout
    mpcbench("engine", "add", folder, env=home)
    assert measured(mpcbench, home, "tag:t=20")["sizes"]["signature"]["max"] == 20


def test_check_shows_the_compilers_complaint(mpcbench, home, tmp_path):
    (write(tmp_path, "pqclean") / "clean/sign.c").write_text("#error unfinished")
    checked = mpcbench("engine", "check", tmp_path / "tag", env=home)
    assert checked.returncode == 1
    assert "build-failed" in checked.stdout
    assert "#error unfinished" in checked.stdout


def test_only_an_admin_adds_an_engine_to_the_service(mpcbench, home, tmp_path, service, spawn):
    adding = ("engine", "add", write(tmp_path, "pqclean"), "--server")
    submitter = service.environment | {"MPCBENCH_TOKEN": service.token("submitter")["secret"]}
    assert "role admin" in mpcbench(*adding, env=home | submitter).stderr
    assert mpcbench(*adding, env=home | service.environment).returncode == 0
    spawn("agent", env=service.environment | {"MPCBENCH_TOKEN": service.token("agent")["secret"]})
    finished = mpcbench("submit", "tag", "--samples=1", "--wait", "--json", env=service.environment)
    [result] = json.loads(finished.stdout)
    assert (result["status"], result["level"], result["meets_level"]) == ("ok", 1, None)
