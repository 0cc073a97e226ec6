"""Folders whose names and text mislead, and what trial builds make of them."""

import signal

import pytest

from mpcbench.errors import InputError
from mpcbench.intake.engines import take_in
from mpcbench.intake.origins import open_origin
from mpcbench.results.options import RunOptions
from mpcbench.sets.catalogue import Catalogue
from mpcbench_runner.build.survey.folders import survey
from mpcbench_runner.build.survey.trials import Trials
from mpcbench_runner.build.toolchains import find_tool
from mpcbench_runner.job import open_job
from mpcbench_runner.measure import measure_job
from mpcbench_runner.system.failures import raise_if_killed
from mpcbench_runner.system.machine import architecture
from mpcbench_runner.system.watch import Watch

pytestmark = pytest.mark.skipif(architecture() != "x86_64", reason="the stand-ins are x86 code")

API = """#define CRYPTO_PUBLICKEYBYTES 32
#define CRYPTO_SECRETKEYBYTES 32
#define CRYPTO_BYTES sizeof(char[{}])
"""
VECTORS = "typedef {} v __attribute__((vector_size({})));\nv f(v x) {{ return {}; }}\n"
AVX2 = VECTORS.format("char", 32, "__builtin_ia32_pshufb256(x, x)")
SHA = VECTORS.format("int", 16, "__builtin_ia32_sha256msg1(x, x)")
AVX512_ASSEMBLY = "f: vpxorq %zmm0, %zmm1, %zmm2\nret\n"
ANYWHERE = "host cortex-m4"


def surveyed(tmp_path, files):
    for path, content in files.items():
        (tmp_path / "toy" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "toy" / path).write_text(content)
    engines = take_in(
        open_origin(str(tmp_path / "toy")),
        surveyor=lambda engine, folders: survey(engine, folders, lambda *_: None),
    )
    return {engine.manifest.name: engine.manifest for engine in engines}


@pytest.mark.parametrize(
    ("name", "files", "runs_on"),
    [
        ("fast", {"a.c": "#ifdef __AVX512F__\nint _mm512_add_epi8;\n#endif"}, ANYWHERE),
        ("ref", {"a.c": AVX2}, "host x86_64 avx2 bmi2 aes pclmulqdq"),
        ("fast", {"a.c": SHA}, "host x86_64 sha_ni"),
        ("avx2", {"a.s": AVX512_ASSEMBLY}, "host x86_64 avx512f avx512vl aes pclmulqdq"),
        ("fast", {"a.s": f"cpuid\n{AVX512_ASSEMBLY}"}, "host x86_64"),
        ("fast", {"a.s": f"ret\ntable: .byte 6\n{AVX512_ASSEMBLY[3:]}"}, "host x86_64"),
        ("fast", {"a.s": "umaal r0, r1, r2, r3\n"}, "cortex-m4"),
        ("armadillo", {"a.s": "mov %rax, %rbx\n"}, "host x86_64"),
        ("fast", {"a.c": "unsigned __int128 wide;"}, "host"),
    ],
    ids=[
        "dead-intrinsics",
        "plain-name",
        "extension",
        "assembly",
        "dispatch",
        "table-in-code",
        "board",
        "false-name",
        "any-host",
    ],
)
def test_code_runs_where_it_compiles(tmp_path, name, files, runs_on):
    files = {f"{name}/{path}": text for path, text in (files | {"api.h": API.format(1)}).items()}
    found = surveyed(tmp_path, files)["toy"].implementations[name]
    assert " ".join([*found.platforms, *found.architectures, *found.cpu_features]) == runs_on


def opened_as_the_service_read_it(tmp_path, **options):
    """Of the files that `surveyed` wrote."""
    [guessed] = Catalogue(take_in(open_origin(str(tmp_path / "toy")))).named_sets
    job = open_job(guessed, RunOptions(**options), Watch(), allow_unsandboxed=False)
    assert job.parameter_set.fingerprint == guessed.fingerprint
    return job


def test_a_job_surveys_what_was_drafted_without_a_compiler(tmp_path):
    files = {"api.h": API.format(1), "a.c": AVX2}
    local = surveyed(tmp_path, files)["toy"]
    assert "avx2" in local.implementations["default"].cpu_features
    assert opened_as_the_service_read_it(tmp_path).parameter_set.manifest == local
    on_a_board = measure_job(opened_as_the_service_read_it(tmp_path, target="emu-stm32f407"))
    assert on_a_board.status == "build-failed"
    assert "default is not for emu-stm32f407" in on_a_board.detail


@pytest.mark.parametrize("compiler", ["gcc", "arm-none-eabi-gcc"])
def test_a_killed_trial_build_leaves_no_guess_as_a_finding(tmp_path, monkeypatch, compiler):
    usual = Trials.compile

    def killed(trials, *what):
        raise_if_killed("compiling", signal.SIGKILL if trials.toolchain.cc == compiler else 0)
        return usual(trials, *what)

    monkeypatch.setattr(Trials, "compile", killed)
    assert surveyed(tmp_path, {"api.h": API.format(1), "a.c": "int a;"})["toy"].unsurveyed


def test_without_its_cross_compiler_a_folder_stays_where_its_name_puts_it(tmp_path, monkeypatch):
    monkeypatch.setattr(Trials, "compile", lambda *_: find_tool("absent-gcc"))
    found = surveyed(tmp_path, {"m4/api.h": API.format(1), "m4/a.c": "int a;"})["toy"]
    assert [each.platforms for each in found.implementations.values()] == [["cortex-m4"]]
    assert found.unsurveyed is None


def test_only_a_live_include_links_a_library(tmp_path):
    code = "#if 0\n#include <NTL/GF2X.h>\n#endif\n#include <openssl/opensslv.h>\n"
    found = surveyed(tmp_path, {"api.h": API.format(1), "a.c": code})["toy"]
    flags = found.implementations["default"].flags
    assert [flag for flag in flags if flag.startswith("-l")] == ["-lcrypto"]


def test_computed_sizes_part_the_sets_and_an_internal_header_is_none(tmp_path):
    sizes = {"ref/small": 1, "opt/small": 1, "ref/large": 2}
    files = {f"{folder}/api.h": API.format(size) for folder, size in sizes.items()}
    found = surveyed(tmp_path, files | {"opt/small/native/api.h": "void kernel(void);"})
    assert {name: set(manifest.implementations) for name, manifest in found.items()} == {
        "toy-small": {"ref", "opt"},
        "toy-large": {"ref"},
    }
    merged = measure_job(opened_as_the_service_read_it(tmp_path, implementation="ref-small"))
    assert (merged.status, merged.operations) == ("build-failed", {})
    assert "different parameter sets, such as opt/small/ and ref/large/" in merged.detail


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("void kernel(void);", "does not give CRYPTO_PUBLICKEYBYTES"),
        (
            "".join(
                API.format(1).replace("CRYPTO", f"{prefix}_CRYPTO")
                + f"int {prefix}_crypto_sign_keypair(void *, void *);\n"
                for prefix in ("TOY1", "TOY3")
            ),
            "several sets, such as TOY1_CRYPTO and TOY3_CRYPTO",
        ),
    ],
)
def test_an_api_header_that_is_no_interface_is_refused(tmp_path, header, cause):
    with pytest.raises(InputError, match=cause):
        surveyed(tmp_path, {"api.h": header})


@pytest.mark.full
def test_a_submission_is_built_as_its_makefiles_say(tmp_path):
    folder = {
        "api.h": API.format("LEVEL"),
        "architectures": "amd64\n",
        "sign.c": '#include "kernel.h"\n#if 0\nint randombytes(char *x, int n) {\n#endif\n'
        "int crypto_sign_keypair(void) { return KERNEL; }",
        "kat/PQCgenKAT_sign.c": "int main(void) {}",
        "hash/Makefile": "lib.a: $(KERNEL)/kernel.o\nCFLAGS = -I $(KERNEL)\n",
        "hash/neon/kernel.c": "#include <arm_neon.h>",
        "hash/neon/kernel.h": "#error another platform's",
        "hash/wide/kernel.c": AVX2,
        "hash/wide/kernel.h": "#define KERNEL 0",
        "hash/narrow/kernel.c": "",
        "hash/narrow/kernel.h": "#define KERNEL 0",
    }
    files = {}
    for top, kernel in (("Reference", "narrow"), ("Optimized", "wide")):
        for level in (1, 3):
            makefile = f"kat:\n\tKERNEL={kernel} make -C hash\n\tgcc -DLEVEL={level} -Ihash/neon "
            makefile += "-march=native -mgfni sign.c kat/PQCgenKAT_sign.c -o $@\n"
            for path, text in (folder | {"Makefile": makefile}).items():
                files[f"{top}_Implementation/Variant/toy{level}/{path}"] = text
    found = surveyed(tmp_path, files)
    assert list(found) == ["toy1", "toy3"]
    ref, opt = (found["toy3"].implementations[name] for name in ("ref", "opt"))
    assert [path.partition("toy3/")[2] for path in opt.sources] == ["hash/wide/kernel.c", "sign.c"]
    assert (ref.cpu_features, opt.cpu_features[0], opt.defines["LEVEL"]) == ([], "avx2", "3")
    assert "gfni" not in opt.cpu_features
