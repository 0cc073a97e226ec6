"""`mpcbench device` and `mpcbench certify`, the latter against the system's own `openssl`."""

import csv
import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from asn1crypto import pem

from mpcbench import locations
from mpcbench.results.device import DeviceReport, device_command

GADGET = Path(__file__).parents[2] / "runners" / "tests" / "m4" / "gadget"
STREAMING = "gadget:stream=sound,padding=200000"


@pytest.fixture
def command(mpcbench, tmp_path):
    cache = locations.home() / "cache"
    cache.mkdir(parents=True, exist_ok=True)
    (tmp_path / "cache").symlink_to(cache)
    shutil.copytree(GADGET, tmp_path / "engines" / "gadget")
    return lambda *words: mpcbench(*words, "--allow-unsandboxed", env={"MPCBENCH_HOME": tmp_path})


def openssl(*words):
    return subprocess.run(["openssl", *map(str, words)], capture_output=True, text=True)


@pytest.fixture
def request_file(tmp_path):
    key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes")
    wishes = ("subjectAltName=DNS:www.example.test", "basicConstraints=CA:TRUE")
    made = openssl(
        *("req", "-new", *key, "-keyout", tmp_path / "key.pem", "-subj", "/CN=Zoë", "-utf8"),
        *(word for wish in wishes for word in ("-addext", wish)),
        *("-out", tmp_path / "request.pem"),
    )
    assert made.returncode == 0, made.stderr
    return tmp_path / "request.pem"


def test_the_table_splits_each_round_trip_and_marks_what_is_streamed(command):
    finished = command("device", STREAMING, "--samples=1", "--message-bytes=100")

    assert finished.returncode == 0, finished.stderr
    heading, _, columns, _, _, signing, *notes = finished.stdout.splitlines()
    assert "(m4, streamed) on emu-stm32f407" in heading
    assert "Computing  Transfer" in columns
    assert "RAM in all, streamed" in columns
    # 200 KB and 49 frames at 11,520 bytes a second.
    assert signing.split()[:5] == ["Sign", "100", "B", "17.4", "s"]
    assert any(line.startswith("The board is emulated") for line in notes)


@pytest.mark.full
def test_masked_code_on_an_emulated_device_says_what_its_times_leave_out(command):
    spec = "picnic3-L1-sep:N=4,M=4,tau=2,hedged=true"
    finished = command("device", spec, "--impl=masked-none", "--samples=1", "--message-bytes=100")

    assert finished.returncode == 0, finished.stderr
    assert "leave out waiting for the chip's random number generator" in finished.stdout


@pytest.mark.full
def test_a_failure_still_gives_its_document_with_the_command_that_repeats_it(command):
    options = ("--message-bytes", "100", "--no-streaming")
    finished = command("device", STREAMING, *options, "--json")

    (report,) = map(DeviceReport.model_validate, json.loads(finished.stdout))
    assert (finished.returncode, report.status) == (1, "does-not-fit")
    assert shlex.split(device_command(report.spec, report.options))[3:] == [
        "--impl",
        "m4",
        *options,
    ]


@pytest.mark.parametrize(
    ("option", "complaint"),
    [("--target=host", "a device is a board"), ("--message-bytes=32769", "32768")],
)
def test_bad_options_are_refused(command, option, complaint):
    finished = command("device", "gadget", option)

    assert finished.returncode == 2
    assert complaint in finished.stderr


@pytest.mark.parametrize(
    "spec", ["gadget", pytest.param("picnic-L1-full:T=64", marks=pytest.mark.full)]
)
def test_openssl_accepts_a_devices_certificate_and_no_changed_one(
    command, request_file, tmp_path, spec
):
    out = tmp_path / "my ca"
    finished = command("certify", spec, request_file, "--out", out)

    assert finished.returncode == 0, finished.stderr
    _, *verify, leaf = shlex.split(finished.stdout.splitlines()[-1])
    assert openssl(*verify, "-x509_strict", leaf).stdout == f"{leaf}: OK\n"
    shown = openssl("x509", "-in", leaf, "-noout", "-text", "-nameopt", "utf8").stdout
    assert all(part in shown for part in ("CN=Zoë", "DNS:www.example.test", "CA:FALSE"))
    asked = openssl("req", "-in", request_file, "-noout", "-pubkey").stdout
    assert openssl("x509", "-in", leaf, "-noout", "-pubkey").stdout == asked
    der = pem.unarmor(Path(leaf).read_bytes())[2]
    Path(leaf).write_bytes(pem.armor("CERTIFICATE", der.replace(b"www.", b"xxx.")))
    assert "certificate signature failure" in openssl(*verify, leaf).stderr


@pytest.mark.full
def test_what_is_no_sound_request_gets_no_certificate(command, request_file, tmp_path):
    der = pem.unarmor(request_file.read_bytes())[2]
    for content, complaint in [
        (der.replace(b"www.", b"xxx."), "cannot verify the request's own signature"),
        (der[:-1], "is no certificate request"),
        ((tmp_path / "key.pem").read_bytes(), "is no certificate request"),
    ]:
        request_file.write_bytes(content)

        finished = command("certify", "gadget", request_file, "--out", tmp_path / "ca")

        assert finished.returncode == 2
        assert complaint in finished.stderr
    assert not (tmp_path / "ca").exists()


def test_a_set_whose_signature_gives_its_key_away_is_refused(command, request_file, tmp_path):
    finished = command("certify", "picnic3-L1", request_file, "--out", tmp_path / "ca")

    assert finished.returncode == 2
    assert "picnic3-L1-sep" in finished.stderr


def device_figures(compared):
    """Of the only row, from `compare --format csv`."""
    assert compared.returncode == 0, compared.stderr
    [row] = csv.DictReader(compared.stdout.splitlines())
    return {k: float(v) for k, v in row.items() if k.startswith(("device_", "streamed_")) and v}


@pytest.mark.full
def test_an_agents_figures_join_the_row_with_streamed_ones_apart(mpcbench, service, spawn):
    def run(*words):
        return mpcbench(*words, env=service.environment)

    spec = "picnic-L1-full:T=64"
    token = {"MPCBENCH_TOKEN": service.token("agent")["secret"]}
    spawn("agent", "--target", "emu-stm32f407", env=service.environment | token)
    assert run("submit", spec, "--target=emu-stm32f407", "--samples=1", "--wait").returncode == 0
    asked = ("device", spec, "--samples=1", "--submit", "--json")
    [job] = json.loads(run(*asked, "--no-streaming").stdout)
    waited = run("submit", "--status", job["submission_id"], "--wait")
    [report] = json.loads(run(*asked, "--wait").stdout)

    assert "(m4) on emu-stm32f407" in waited.stdout, waited.stderr
    shown = device_figures(run("compare", spec, "--format=csv"))
    kilobyte = report["findings"]["signing"][1]
    assert len(shown) == 12
    assert shown["streamed_ram_bytes"] == kilobyte["ram_bytes"] < shown["device_ram_bytes"]
    assert shown["streamed_1kb_nanoseconds"] == pytest.approx(1e9 * kilobyte["round_trip_seconds"])


@pytest.mark.full
def test_what_fits_only_when_streamed_has_those_figures_and_no_place(command, mpcbench, tmp_path):
    def compare(*words):
        return mpcbench("compare", "--local", *words, env={"MPCBENCH_HOME": tmp_path})

    command("run", STREAMING, "--target=emu-stm32f407", "--samples=1")
    asked = ("--samples=1", "--message-bytes=1024", "--json")
    [report] = json.loads(command("device", STREAMING, *asked).stdout)

    ram = report["findings"]["signing"][0]["ram_bytes"]
    shown = device_figures(compare("--format=csv"))
    assert shown["streamed_ram_bytes"] == ram
    assert all(key.startswith("streamed_") for key in shown)
    table = compare("--columns=sign,streamed-ram").stdout
    assert all(part in table for part in ("Streamed RAM", f"{ram:,}", "does-not-fit"))
    [document] = json.loads(compare("--json").stdout)
    assert (document["status"], document["rank"]) == ("does-not-fit", None)


@pytest.mark.full
def test_local_figures_join_the_local_row(command, mpcbench, tmp_path):
    assert command("run", "gadget", "--target=emu-stm32f407", "--samples=1").returncode == 0
    [report] = json.loads(command("device", "gadget", "--samples=1", "--json").stdout)

    compared = mpcbench("compare", "--local", "--format=csv", env={"MPCBENCH_HOME": tmp_path})

    small, kilobyte, large = report["findings"]["signing"]
    assert device_figures(compared) == pytest.approx(
        {
            "device_100b_nanoseconds": 1e9 * small["round_trip_seconds"],
            "device_1kb_nanoseconds": 1e9 * kilobyte["round_trip_seconds"],
            "device_10kb_nanoseconds": 1e9 * large["round_trip_seconds"],
            "device_computing_nanoseconds": 1e9 * kilobyte["computing_seconds"],
            "device_transfer_nanoseconds": 1e9 * kilobyte["transfer_seconds"],
            "device_ram_bytes": kilobyte["ram_bytes"],
        }
    )
