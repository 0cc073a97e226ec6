"""Engines whose memory or time is easily missed. Each is a keyed checksum with one trait."""

from pathlib import Path

import pytest

from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.engines import Engine
from mpcbench.sets.sources import SourceFile, SourceTree

CASES = Path(__file__).parents[1] / "cases"
HELD = 50_000
HEADERS = "#define _GNU_SOURCE\n" + "".join(
    f"#include <{name}.h>\n" for name in ("pthread", "threads", "unistd", "sys/mman", "stdlib")
)
DEEP = f"""static void *deep(void *kept) {{
    volatile char block[{HELD}];
    for (int i = 0; i < {HELD}; i++) block[i] = 1;
    return kept;
}}"""


def case(name, change=lambda source: source):
    files = dict(Engine.from_folder(CASES / name).sources.files)
    files["sign.c"] = SourceFile(change(files["sign.c"].content.decode()).encode())
    # Under that demand no thread can start.
    manifest = b'waived_checks = ["no-files"]\n' + files["engine.toml"].content
    files["engine.toml"] = SourceFile(manifest)
    (only,) = Catalogue([Engine.from_sources(SourceTree(files), built_in=False)]).named_sets
    return only


def signing_with(statement, before="", in_keygen=""):
    """The leaking engine with something else in place of its leak."""

    def change(source):
        source = source.replace("forgotten = malloc(20000);", f"forgotten = sm; {statement}")
        source = source.replace("memcpy(pk, sk, 16);", f"memcpy(pk, sk, 16); {in_keygen}")
        return f"{HEADERS}{before}\n{source}"

    return case("leak", change)


def test_keys_that_owe_nothing_to_randombytes_are_refused_as_such(measured):
    own = "static unsigned char calls; memset(sk, ++calls, 16);"
    found = measured(case("leak", lambda source: source.replace("randombytes(sk, 16);", own)))
    assert found.status == "incorrect"
    assert "takes no bytes from randombytes" in found.detail


def test_the_stack_of_a_first_call_counts(measured):
    assert 80_000 <= measured(case("lazystack")).operations["sign"].stack_bytes < 81_000


def test_a_table_that_is_kept_counts_in_every_operation_and_is_no_leak(measured):
    operations = measured(case("lazyheap")).operations.values()
    assert [(each.heap_bytes, each.leaked_bytes) for each in operations] == [(60_000, 0)] * 3


@pytest.mark.parametrize("samples", [1, 10])
def test_a_leak_is_named_and_does_not_add_up(measured, samples):
    operations = measured(case("leak"), samples=samples).operations.values()
    found = [(each.heap_bytes, each.leaked_bytes) for each in operations]
    assert found == [(0, 0), (20_000, 20_000), (0, 0)]


@pytest.mark.parametrize(
    "parts",
    [
        ("kept[1] = 1;", "static char *volatile kept;", f"if (!kept) kept = malloc({HELD});"),
        (
            "",
            f"void *kept; __attribute__((constructor)) void f(void) {{ kept = malloc({HELD}); }}",
        ),
        (f"static void *end; if (!end) end = sbrk({HELD});",),
        (
            "void *p = mmap(0, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);"
            f"munmap(mremap(p, 1, {HELD}, MREMAP_MAYMOVE), {HELD});",
        ),
    ],
    ids=["in an earlier call", "before main", "sbrk", "mremap"],
)
def test_heap_counts_whenever_and_however_it_was_obtained(measured, parts):
    assert measured(signing_with(*parts)).operations["sign"].heap_bytes == HELD


@pytest.mark.parametrize(
    "parts",
    [
        ("", DEEP + "__attribute__((constructor)) static void early(void) { deep(0); }"),
        (
            "for (int i = 0; i < 3; i++) { pthread_t t; pthread_create(&t, 0, deep, 0);"
            "pthread_join(t, 0); }",
            DEEP,
        ),
    ],
    ids=["before main", "on threads, one after another"],
)
def test_stack_counts_wherever_it_was_used(measured, parts):
    engine = signing_with(*parts)
    assert 0.95 * HELD <= measured(engine).operations["sign"].stack_bytes < 1.3 * HELD


def test_a_thread_that_cannot_be_counted_is_refused(measured):
    statement = "thrd_t t; thrd_create(&t, (thrd_start_t)deep, 0); thrd_join(t, 0);"
    measurement = measured(signing_with(statement, DEEP))
    assert measurement.status == "unsupported"
    assert "cannot be counted" in measurement.detail


@pytest.mark.parametrize("samples", [1, 5])
def test_no_timed_call_finds_its_key_remembered(measured, samples):
    """It remembers every key. A million steps cannot take under 0.1 ms, however quick the CPU."""
    remembering = """static unsigned char seen[99999][16]; static int count;
        static int is_new(const unsigned char *key) {
            for (int i = 0; i < count; i++) if (!__builtin_memcmp(seen[i], key, 16)) return 0;
            if (count < 99999) __builtin_memcpy(seen[count++], key, 16);
            return 1;
        }"""
    engine = signing_with(
        "if (is_new(sk)) for (volatile int i = 0; i < 1000000; i++);", remembering, "is_new(sk);"
    )
    operations = measured(engine, samples=samples).operations
    assert min(operations["sign"].nanoseconds) > 100_000


def signing_by_the_last_key_made(source):
    source = source.replace("mix(1, seeded,", "mix(1, pk,").replace("memcmp(seeded, pk, 16)", "0")
    source = source.replace("memcpy(seeded, sk, 16);\n    memmove", "memmove")
    return source.replace("mix(1, sk,", "mix(1, seeded,")


@pytest.mark.parametrize(
    ("change", "call"), [(str, "verification"), (signing_by_the_last_key_made, "signing")]
)
def test_an_engine_that_goes_by_its_last_key_is_incorrect(measured, change, call):
    measurement = measured(case("globalstate", change), samples=1)
    assert f"{call} seems to go by a key that it has kept" in measurement.detail
    assert (measurement.status, measurement.gate.checks[-1].name) == ("incorrect", "another-key")
