"""Work that is spread over the cores gives what a loop would, and leaves nothing running."""

import threading

import pytest

from mpcbench.results.targets import TARGETS
from mpcbench.sets.sources import SourceFile, SourceTree
from mpcbench_runner.build import cache
from mpcbench_runner.build.builder import BuildError, build_engine
from mpcbench_runner.build.compiler import Unit
from mpcbench_runner.system import parallel, quiet
from mpcbench_runner.system.sandbox import Sandbox
from mpcbench_runner.system.watch import CancelledError, Watch

needs_two_cores = pytest.mark.skipif(parallel.CORES < 2, reason="one core runs one task")


def test_only_an_emulated_board_takes_several_jobs():
    counts = {target.kind: parallel.jobs_at_once(target) for target in TARGETS.values()}
    assert counts == {"host": 1, "board": 1, "emulated": parallel.CORES}


@needs_two_cores
def test_the_failure_is_that_of_the_first_item_even_if_a_later_one_fails_sooner():
    second_failed = threading.Event()

    def fail(item):
        if item == "first":
            second_failed.wait()
        second_failed.set()
        raise ValueError(item)

    with pytest.raises(ValueError, match="first"):
        parallel.each(fail, ["first", "second"], Watch())


def test_leaving_a_pool_ends_its_processes_and_those_of_pools_within():
    begun = threading.Event()

    def endless(_):
        command = ["sh", "-c", 'echo begun >"/dev/fd/$MPCBENCH_REPORT_FD"; sleep 900']
        Sandbox("none").run(command, on_report=lambda _: begun.set())

    with parallel.Pool() as pool:
        task = pool.start(parallel.each, endless, [0], Watch())
        begun.wait()
    assert isinstance(task.exception(), CancelledError)


def test_the_parts_of_a_job_do_not_wait_for_its_own_hold_on_the_machine():
    def part(item):
        with quiet.busy():
            return item

    with quiet.alone():
        assert parallel.each(part, range(5), Watch()) == [0, 1, 2, 3, 4]


def test_threads_that_want_one_entry_make_it_once(tmp_path, monkeypatch):
    monkeypatch.setenv("MPCBENCH_HOME", str(tmp_path))
    made, all_waiting, holding = [], threading.Barrier(4), parallel.holding

    def make():
        made.append(1)
        return SourceTree({"file": SourceFile(b"")})

    def holding_once_all_have_missed(lock, watch):
        all_waiting.wait()
        return holding(lock, watch)

    monkeypatch.setattr(parallel, "holding", holding_once_all_have_missed)
    with parallel.Pool(4) as pool:
        tasks = [pool.start(cache.cached_once, "tests", "key", make, Watch()) for _ in range(4)]
        assert len({task.result() for task in tasks}) == len(made) == 1


def test_files_compiled_together_get_the_objects_that_they_get_alone(toy):
    odd = {f"{name}.c": f"int odd{n} = {n};\n" for n, name in enumerate(["-o", "a  b", "$(*)\\n'"])}
    compiler = build_engine(toy(files=odd), "portable").compiler
    units = [Unit(compiler.readable["source"], name) for name in (*odd, "mix.c")]
    together = compiler.compile_all(units)
    assert together == [compiler.compile(*unit) for unit in units]
    assert len(set(together)) == len(units)


def test_sets_share_the_objects_that_no_parameter_reaches_and_no_others(toy):
    files = {"fixed.c": "int fixed = 1;\n", "varies.c": "const char *varies = NAME(FAULT);\n"}
    files["varies.c"] = "#define TEXT(x) #x\n#define NAME(x) TEXT(x)\n" + files["varies.c"]

    def objects(overrides):
        compiler = build_engine(toy(overrides, files=files), "portable").compiler
        return compiler.compile_all([Unit(compiler.readable["source"], name) for name in files])

    (fixed, varies), (fixed_again, varied) = objects(""), objects("fault=crash")
    assert fixed == fixed_again
    assert varies.read_bytes() != varied.read_bytes()


def test_a_file_that_cannot_be_preprocessed_is_named(toy):
    with pytest.raises(BuildError, match=r"compiling lacking\.c failed: .*absent\.h"):
        build_engine(toy(files={"lacking.c": '#include "absent.h"\n'}), "portable")
