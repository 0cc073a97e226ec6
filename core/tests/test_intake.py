import io
import subprocess
import tarfile
import zipfile

import pytest

from mpcbench.errors import InputError, MpcbenchError
from mpcbench.intake.engines import take_in
from mpcbench.intake.git import checked_url, redact
from mpcbench.intake.origins import open_origin

FILES = {"toy/ref/api.h": "sizes", "toy/ref/sign.c": "code", "other/hash.c": "hash"}


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content)
    return folder


def tar(path, files, links=(), kind=tarfile.SYMTYPE):
    with tarfile.open(path, "w:gz") as archive:
        for name, target in dict(links).items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            archive.addfile(member)
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content.encode()))
    return str(path)


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", *identity, "-C", folder, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit_all(folder):
    git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message=Add the files")
    return git(folder, "rev-parse", "HEAD")


def contents(origin):
    return {path: file.content.decode() for path, file in origin.read("").files.items()}


def test_a_folder_an_archive_and_a_commit_give_the_same_tree(tmp_path):
    tree = write(tmp_path / "tree", FILES)
    (tree / "toy/ref/hash.c").symlink_to("../../other/hash.c")
    commit = commit_all(tree)
    wrapped = {f"release-1/{path}": content for path, content in FILES.items()}
    wrapped["release-1/toy/.git/config"] = "a remote's password"
    archive = tar(tmp_path / "a.tgz", wrapped, {"release-1/toy/ref/hash.c": "../../other/hash.c"})
    origins = [
        open_origin(str(tree / "toy"), root=tree),
        open_origin(archive, "toy"),
        open_origin(f"file://{tree}", "toy", "main"),
        open_origin(str(tree), "toy", commit),
    ]
    for origin in origins:
        assert origin.name == "toy"
        assert contents(origin) == {
            "ref/api.h": "sizes",
            "ref/hash.c": "hash",
            "ref/sign.c": "code",
        }
    assert origins[2].commit == commit


def test_a_zip_from_windows_or_macos_reads_like_a_clean_one(tmp_path):
    with zipfile.ZipFile(tmp_path / "toy.zip", "w") as archive:
        archive.writestr("toy\\ref\\api.h", "sizes")
        archive.writestr("__MACOSX/toy/ref/._sign.c", "litter")
    assert contents(open_origin(str(tmp_path / "toy.zip"))) == {"ref/api.h": "sizes"}


@pytest.mark.parametrize(
    ("files", "links", "kind", "complaint"),
    [
        ({"../escape": "x"}, {}, tarfile.SYMTYPE, "outside"),
        ({"/absolute": "x"}, {}, tarfile.SYMTYPE, "outside"),
        ({}, {"leak": "../private"}, tarfile.SYMTYPE, "outside"),
        ({}, {"leak": "/private"}, tarfile.SYMTYPE, "outside"),
        ({}, {"leak": "../private"}, tarfile.LNKTYPE, "outside"),
        ({}, {"z/here": ".", "leak": "z/here/../../private"}, tarfile.SYMTYPE, "outside"),
        ({"up/escape": "x"}, {"up": ".."}, tarfile.SYMTYPE, "both a folder and"),
        ({}, {"a": "b", "b": "a"}, tarfile.SYMTYPE, "circle"),
        ({}, {"a/loop": ".."}, tarfile.SYMTYPE, "leads back"),
        ({}, {"gone": "missing"}, tarfile.SYMTYPE, "nowhere"),
        ({}, {"pipe": ""}, tarfile.FIFOTYPE, "device or a pipe"),
    ],
)
def test_an_archive_can_neither_read_nor_write_outside(tmp_path, files, links, kind, complaint):
    (tmp_path / "private").write_text("secret")
    (tmp_path / "in").mkdir()
    archive = tar(tmp_path / "in/a.tgz", {"api.h": "", **files}, links, kind)
    with pytest.raises(InputError, match=complaint):
        open_origin(archive).read("")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.tgz", "in", "private"]


def test_a_link_out_of_a_folder_needs_a_stated_root(tmp_path):
    write(tmp_path, FILES)
    (tmp_path / "toy/ref/hash.c").symlink_to(tmp_path / "other/hash.c")
    with pytest.raises(InputError, match="--root"):
        open_origin(str(tmp_path / "toy")).read("")


def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("mpcbench.sets.sources.MAX_UNPACKED_BYTES", 1000)
    copies = {f"copy{number}": "big" for number in range(3)}
    for archive in (
        tar(tmp_path / "a", {"big": "x" * 1001}),
        tar(tmp_path / "b", {"big": "x" * 400}, copies),
    ):
        with pytest.raises(InputError, match="larger than"):
            open_origin(archive).read("")


@pytest.mark.parametrize(
    "url",
    ["--upload-pack=x", "ext::sh", "http://example.invalid/a", "ssh://-oProxyCommand=x/a", "/a"],
)
def test_only_https_ssh_and_allowed_local_urls_reach_git(tmp_path, url):
    with pytest.raises(InputError):
        checked_url(url, tmp_path / "allowed")


@pytest.mark.parametrize("secret", ["me:p@ss", "token", "me:a/b", ":x"])
def test_credentials_are_redacted(secret):
    assert redact(f"at https://{secret}@example.invalid/a") == "at https://***@example.invalid/a"
    assert redact("ssh://example.invalid:22/a@b") == "ssh://example.invalid:22/a@b"


def test_git_leaves_alone_the_repository_that_its_environment_names(tmp_path, monkeypatch):
    tree = write(tmp_path / "tree", FILES)
    commit_all(tree)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    for name in ("GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"):
        monkeypatch.setenv(name, str(elsewhere))
    assert contents(open_origin(str(tree), "other", "main")) == {"hash.c": "hash"}
    assert list(elsewhere.iterdir()) == []


def test_a_small_commit_that_names_countless_files_is_refused(tmp_path):
    tree = write(tmp_path / "tree", FILES)
    inner = commit_all(tree) and git(tree, "rev-parse", "HEAD^{tree}")
    for _ in range(6):
        entries = "".join(f"040000 tree {inner}\t{index:0200}\n" for index in range(10))
        making = ["git", "-C", tree, "mktree"]
        inner = subprocess.check_output(making, input=entries, text=True).strip()
    git(tree, "branch", "countless", git(tree, "commit-tree", "-m", "Multiply", inner))
    with pytest.raises(MpcbenchError, match="the limit is 32 MB"):
        open_origin(str(tree), ref="countless")


def test_git_runs_no_filter_takes_no_option_and_keeps_its_limits(tmp_path, monkeypatch):
    tree = write(tmp_path / "tree", FILES | {".gitattributes": "* filter=mark export-ignore"})
    commit_all(tree)
    (tmp_path / "config").write_text(f'[filter "mark"]\nsmudge = touch {tmp_path}/ran\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    assert contents(open_origin(str(tree), "other", "main")) == {"hash.c": "hash"}
    assert not (tmp_path / "ran").exists()
    with pytest.raises(InputError, match="not a branch"):
        open_origin(str(tree), ref="--upload-pack=x")
    with pytest.raises(MpcbenchError, match="remote ref"):
        open_origin(str(tree), ref="missing")
    monkeypatch.setenv("MPCBENCH_GIT_MAX_SECONDS", "0")
    with pytest.raises(MpcbenchError, match="took over"):
        open_origin(str(tree), ref="main")


def drafted(tmp_path, files, name="toy"):
    return take_in(open_origin(str(write(tmp_path / name, files))))


def test_a_supercop_folder_gives_every_implementation_with_its_claims(tmp_path):
    folders = ("ref", "ct/avx2", "neon", "asm")
    files = {f"{folder}/{name}": "" for folder in folders for name in ("api.h", "a.c", "sub/b.c")}
    files |= {"checksumsmall": "ab" * 32 + "\n", "ct/avx2/goal-constbranch": ""}
    files |= {"asm/architectures": "amd64\nx86\n", "asm/f.S": "movq %rax, %rbx"}
    [engine] = drafted(tmp_path, files)
    found = engine.manifest.implementations
    assert {name: (i.architectures, i.platforms, i.claims) for name, i in found.items()} == {
        "asm": (["x86_64", "i686"], ["host"], []),
        "ct-avx2": (["x86_64"], ["host"], ["constant-branch"]),
        "neon": (["aarch64"], ["host"], []),
        "ref": ([], ["host", "cortex-m4"], []),
    }
    assert found["asm"].sources == ["asm/a.c", "asm/f.S"]
    assert engine.manifest.sets["toy"].checksum_small == "ab" * 32


def test_a_whole_nist_submission_gives_an_engine_for_each_set(tmp_path):
    folder = {
        "api.h": "",
        "sign.c": "",
        "common/hash.c": "",
        "common/rng.c": "int\nrandombytes(unsigned char *x, unsigned long long n)\n{",
        "common/cpucycles.h": "%rax",
        "PQCgenKAT_sign.c": "int\nmain()",
    }
    tops = ("Reference_Implementation", "Additional_Implementation/small")
    files = {f"{t}/{s}/{p}": c for t in tops for s in ("toy1", "toy3") for p, c in folder.items()}
    first, second = drafted(tmp_path, files, "package")
    assert (first.manifest.name, second.manifest.name) == ("toy1", "toy3")
    small = first.manifest.implementations["small"]
    assert [path.partition("toy1/")[2] for path in small.sources] == ["common/hash.c", "sign.c"]
    assert small.platforms == ["host", "cortex-m4"]
    assert not any("toy3" in path for path in first.sources.files)


@pytest.mark.parametrize(
    "path",
    [
        "{top}_Implementation/{set}/{kind}",
        "{top}_Implementation/{kind}/{set}",
        "{top}_Implementation/crypto_sign/{set}/{kind}",
    ],
)
def test_a_nist_submissions_sets_are_found_above_or_below_its_implementations(tmp_path, path):
    files = {
        f"{path.format(top=top, kind=kind, set=name)}/{file}": ""
        for top, kind in (("Reference", "c"), ("Optimized", "AVX2"))
        for name in ("toy1", "toy3")
        for file in ("api.h", "sign.c", "rng.c")
    }
    found = {
        engine.manifest.name: {n: i.preference for n, i in engine.manifest.implementations.items()}
        for engine in drafted(tmp_path, files, "package")
    }
    assert found == {name: {"ref-c": 0, "opt-AVX2": 20} for name in ("toy1", "toy3")}


def test_only_a_word_of_a_folders_name_says_where_it_runs(tmp_path):
    expected = dict.fromkeys(("compressed", "assembly", "warm", "norm4"), "host cortex-m4")
    expected |= dict.fromkeys(("m4f", "cortex-m4", "ARM_M4"), "cortex-m4")
    expected |= dict.fromkeys(("AVX2", "optavx2", "ssse3", "opt_sse2"), "host x86_64")
    expected |= dict.fromkeys(("armv8", "opt-neon"), "host aarch64")
    [engine] = drafted(tmp_path, {f"{name}/api.h": "" for name in expected})
    found = engine.manifest.implementations.items()
    assert {name: " ".join(i.platforms + i.architectures) for name, i in found} == expected


def test_the_text_of_code_ties_it_to_no_architecture(tmp_path):
    [engine] = drafted(tmp_path, {"api.h": "", "a.c": "_mm256_add_epi8"})
    assert engine.manifest.implementations["default"].architectures == []
    assert engine.manifest.unsurveyed.folders == {"default": "."}


def test_plain_code_runs_anywhere_and_saving_memory_ranks_lower(tmp_path):
    names = ("ref_default", "plain32_memopt", "mem_opt", "m4f", "m4fstack")
    files = {f"{name}/api.h": "" for name in names}
    files |= {f"{name}/a.c": "#ifdef __AVX512F__\n_mm512_add_epi8\n#endif" for name in names[:2]}
    [engine] = drafted(tmp_path, files)
    found = [engine.manifest.implementations[name] for name in names]
    assert [entry.preference for entry in found] == [0, -1, -1, 20, 19]
    assert all("cortex-m4" in entry.platforms for entry in found)


@pytest.mark.parametrize(
    ("mark", "declared", "types", "narrow"),
    [
        ("META.yml", "", ("int", "unsigned long long"), False),
        ("META.yml", "int\nrandombytes(uint8_t *x,\n size_t n);", ("int", "size_t"), True),
        ("META.yml", "void randombytes(uint8_t *, unsigned int);", ("void", "unsigned int"), True),
        ("META.yml", "void randombytes(uint8_t *, uint64_t n);", ("void", "uint64_t"), False),
        (
            "goal-constindex",
            "void randombytes(u8 *, unsigned long long); int randombytes(u8 *, size_t);",
            (None, None),
            False,
        ),
    ],
)
def test_randombytes_is_declared_as_the_code_does(tmp_path, mark, declared, types, narrow):
    [engine] = drafted(tmp_path, {mark: "", "api.h": declared})
    defines = engine.manifest.implementations["default"].defines
    assert tuple(defines.get(f"MPCBENCH_RANDOMBYTES_{k}") for k in ("RESULT", "LENGTH")) == types
    assert ("randombytes" in defines) == narrow


@pytest.mark.parametrize(
    ("code", "layout"),
    [
        ('#include "crypto_sign.h"\n', "supercop"),
        ('#ifdef SUPERCOP\n#endif\n#include "crypto_sign.h"\n', "supercop"),
        ('#ifdef SUPERCOP\n#include "crypto_sign.h"\n#else\n#endif\n', "pqm4"),
        ('#if defined(_SUPERCOP_)\r\n\r\n#include "crypto_sign.h"\r\n#endif', "pqm4"),
    ],
)
def test_an_include_that_only_supercop_would_see_marks_no_layout(tmp_path, code, layout):
    [engine] = drafted(tmp_path, {"api.h": "", "sign.c": code})
    assert f"the {layout} layout" in engine.manifest.description


def two_schemes(mark, first="", second=""):
    headers = {"a/ref/api.h": "", "b/ref/api.h": ""}
    return headers | {f"a/{mark}": first, f"b/{mark}": second}


@pytest.mark.parametrize(
    ("name", "files", "complaint"),
    [
        ("all", two_schemes("checksumsmall"), "different parameter sets, such as a/ and b/"),
        ("all", two_schemes("META.yml"), "different parameter sets"),
        (
            "all",
            two_schemes("ref/api.h", "#define CRYPTO_BYTES 10", "#define B_CRYPTO_BYTES 20"),
            "such as a/ref/ and b/ref/",
        ),
        ("toy", {"a/b/api.h": "", "a-b/api.h": ""}, "both be called a-b"),
        ("toy", {"README": ""}, "engine init"),
        ("Biscuit", {"api.h": ""}, "--name"),
        ("toy", {"engine.toml": "name = "}, "not valid TOML"),
        ("toy", {"api.h": "", "checksumbig": "short"}, "checksum_big"),
    ],
)
def test_what_is_no_engine_is_refused_with_the_cause(tmp_path, name, files, complaint):
    with pytest.raises(InputError, match=complaint):
        drafted(tmp_path, files, name)
