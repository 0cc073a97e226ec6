"""`mpcbench emulate`, and the reading of images."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mpcbench.errors import InputError
from mpcbench_runner.emulator import MODEL_VERSION, Image, load_image

SHOUT = "void run(void) { send_byte('>'); for (;;) send_byte(receive_byte() & ~32); }"


@pytest.fixture(scope="module")
def shout(rig):
    return rig.build(SHOUT)


def test_serial_output_and_input(rig, mpcbench):
    target = rig.L4R5
    elf = rig.build(SHOUT, target)
    finished = mpcbench("emulate", elf, "--target", target.name, "--input", "-", input="abc")
    assert (finished.returncode, finished.stdout) == (0, ">ABC")
    assert finished.stderr.startswith("waiting for input after")
    assert f"estimates from model {MODEL_VERSION}" in finished.stderr


def test_returning_from_the_reset_handler_is_a_clean_end(rig):
    board = rig.boot(rig.build("void run(void) {}"))
    board.flash(Image(bytes.fromhex("00000220 09000008 7047")))
    assert (board.run(1000).name, board.fault) == ("HALTED", None)


def test_a_fault_gives_its_place_and_registers(rig, mpcbench):
    elf = rig.build("void run(void) { WORD_AT(0x30000000); }")
    finished = mpcbench("emulate", elf, "--target", "emu-stm32f407", encoding="latin-1")
    assert finished.returncode == 1
    assert finished.stderr.startswith("mpcbench: the image faulted in run: an access")
    assert finished.stderr.count("\n") == 1
    assert " pc=0800" in finished.stderr


def test_a_spent_budget_comes_with_its_cause_and_profile(rig, mpcbench):
    elf = rig.build(SHOUT, omitted="UART_CLOCK")
    finished = mpcbench("emulate", elf, "--target=emu-stm32f407", "--max-cycles=90000", "--profile")
    warning, _, busiest, *_, ending = finished.stderr.splitlines()
    assert finished.returncode == 1
    assert warning == "warning: USART2 was used while its clock was off"
    assert busiest.endswith("%  send_byte")
    assert ending.startswith("mpcbench: still running after 90,0")


@pytest.mark.parametrize(
    ("path", "name", "reason"),
    [(None, "stm32f407", "did you mean emu-stm32f407"), (__file__, "emu-stm32f407", "not an ELF")],
)
def test_bad_input_gets_one_line(mpcbench, shout, path, name, reason):
    finished = mpcbench("emulate", path or shout, "--target", name)
    assert (finished.returncode, finished.stdout, finished.stderr.count("\n")) == (2, "", 1)
    assert reason in finished.stderr


def test_unsuitable_files_are_named_for_what_they_are(rig, shout, tmp_path):
    def objcopy(name, *options):
        subprocess.run(["arm-none-eabi-objcopy", *options, shout, tmp_path / name], check=True)
        return tmp_path / name

    (tmp_path / "empty").touch()
    (tmp_path / "cut").write_bytes(shout.read_bytes()[:4200])
    reasons = {
        tmp_path / "missing": "No such file",
        tmp_path: "Is a directory",
        tmp_path / "empty": "is empty",
        tmp_path / "cut": "damaged or incomplete",
        "/bin/true": "not little-endian 32-bit Arm",
        rig.start_up(rig.F407, "NOTHING"): "object file",
        objcopy("raw", "-Obinary"): "not a .bin or .hex",
        objcopy("low", "--change-addresses=-0x08000000"): "at 0x00000000, but flash is",
        objcopy("high", "--change-addresses=0x100000"): "flash is the 1,024 KB",
        objcopy("late", "--change-addresses=0x8000"): "no vector table",
        rig.build(SHOUT, rig.L4R5): "linked for another board",
    }
    for path, reason in reasons.items():
        with pytest.raises(InputError, match=reason):
            load_image(path, rig.F407)


def test_the_image_is_what_objcopy_would_flash_with_or_without_symbols(rig, shout, tmp_path):
    subprocess.run(["arm-none-eabi-objcopy", "-Obinary", shout, tmp_path / "raw"], check=True)
    subprocess.run(["arm-none-eabi-strip", shout, "-o", tmp_path / "stripped"], check=True)
    raw = (tmp_path / "raw").read_bytes()
    assert load_image(shout, rig.F407).flash == raw
    assert load_image(tmp_path / "stripped", rig.F407) == Image(raw)


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(-1200, 115), st.integers(0, 255)), min_size=1, max_size=6))
def test_damaged_headers_and_tables_are_read_or_refused(rig, shout, changes):
    content = bytearray(shout.read_bytes())
    for offset, byte in changes:
        content[offset] = byte
    damaged = shout.with_name("damaged.elf")
    damaged.write_bytes(content)
    try:
        outcome = len(load_image(damaged, rig.F407).flash) <= rig.F407.flash_bytes
    except InputError as error:
        outcome = str(damaged) in str(error) and "\n" not in str(error)
    assert outcome
