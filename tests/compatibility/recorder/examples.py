"""The requests, commands and files that are recorded. Add to them when the product gains one."""

import json
import shutil
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import UUID

from mpcbench.results.device import DeviceOptions
from mpcbench.results.leakage import LeakageOptions
from mpcbench.results.options import RunOptions
from mpcbench.results.tls import TlsOptions
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.engines import Engine, built_in_engines
from mpcbench.sets.manifest import MANIFEST_FILE
from mpcbench.sets.parameter_sets import ParameterSet
from mpcbench_runner.agent.spool import Report, Spool
from mpcbench_runner.agent.testbeds import find_testbeds
from mpcbench_runner.device.round_trips import time_device
from mpcbench_runner.job import Job, open_job
from mpcbench_runner.leakage.assess import assess
from mpcbench_runner.measure import measure
from mpcbench_runner.system.watch import Watch
from mpcbench_runner.tls.measure import measure_handshakes

from . import ROOT
from .comparing import Json
from .lab import BOARD, DEVICE, LEAKAGE, TLS, UNSERVED_BOARD
from .playing import Example

_ENGINES = {"toy": ROOT / "runners/tests/toy", "sieve": ROOT / "runners/tests/leakage/sieve"}
_LASTING = """
    /alerts /alerts/1 /bisections /leakage-assessments /leakage-assessments/{assessment}
    /leakage-assessments/{assessment}/log /engines /sets?engine=toy /sets/resolve?spec=toy:rounds=9
    /comparison /comparison?id=1 /rows?engine=toy /comparison/export?format=csv
    /comparison/export?format=json&spec=sieve /comparison/export?format=pqm4&spec=sieve
    /comparison/export?format=supercop&spec=sieve /imports /imports/{imported}/figures
    /quotations?import_id={imported} /quotations?import_id={paper}&limit=2 /jobs /jobs/1
    /ref-comparisons/1 /results?limit=2 /results?submission_id=2 /results?retraction_id=1
    /results/1 /results/1/samples /results/{failed}/log /retractions
    /leakage-assessments?retraction_id=1
    /runs /runs/3 /schedules /schedules/1 /schedules/1/grid /series /series/1
    /series/{nightly}/history /series/{nightly}/markers /session /snapshots /snapshots/{snapshot}
    /submissions /submissions/1 /tokens /webhooks /webhooks/1/deliveries
    /tls-jobs /tls-jobs/{tls} /tls-jobs/{tls}/log /handshakes /device-jobs /device-jobs/{device}
    /device-jobs/{device}/log /results/1/histograms /rows/ratios?baseline=1&id=1&id=2
    /results/999 /sets/resolve?spec=toy:rounds=0"""
_FRESH = "/agents /targets /health /ready /metrics /comparison/export?format=markdown"
_IDS = {
    "assessment": "SELECT id FROM jobs WHERE kind = 'leakage'",
    "tls": "SELECT id FROM jobs WHERE kind = 'tls'",
    "device": "SELECT id FROM jobs WHERE kind = 'device'",
    "imported": "SELECT id FROM imports WHERE origin = 'imported'",
    "paper": "SELECT id FROM imports WHERE origin = 'published'",
    "failed": "SELECT id FROM results WHERE status = 'build-failed' ORDER BY id",
    "nightly": "SELECT id FROM series WHERE tracked_ref IS NOT NULL ORDER BY id",
    "snapshot": "SELECT digest FROM snapshots WHERE engine = 'sieve'",
}


def write_files(folder: Path) -> None:
    shutil.copytree(Path(__file__).with_name("files"), folder)
    for name, source in _ENGINES.items():
        (folder / f"{name}.tar.gz").write_bytes(Engine.from_folder(source).sources.pack())
    for engine in built_in_engines():
        manifest = engine.sources.files[MANIFEST_FILE].content
        (folder / f"{engine.manifest.name}.engine.toml").write_bytes(manifest)


def reads(service: Any) -> Iterator[Example]:
    """Each is asked without a token, unless it needs one."""
    ids = {name: service.sql(query)[0][0] for name, query in _IDS.items()}
    for paths in (_LASTING, _FRESH):
        for path in paths.format_map(ids).split():
            caller = "admin" if service.anyone.get(path).status_code == 401 else None
            yield Example(action=f"GET {path}", caller=caller, exact=paths is _LASTING)


def _ask(caller: str | None, action: str, body: Json = None, **more: Any) -> Example:
    return Example(action=action, caller=caller, body=body, **more)


def _job(parameter_set: ParameterSet, options: RunOptions) -> Job:
    return open_job(parameter_set, options, Watch(), allow_unsandboxed=False)


def agent_requests(files: Path) -> Iterator[Example]:
    """An agent of this release finishes the backup's waiting job, then one of each kind."""
    sieve = Catalogue([Engine.from_folder(_ENGINES["sieve"])]).resolve("sieve")
    measurement = measure(sieve, RunOptions(target=UNSERVED_BOARD, samples=3))
    report = Report(
        lease=UUID(int=1),
        job_id=1,
        spec="sieve",
        measurement=measurement.model_dump(mode="json"),
        log="",
    )
    Spool(files / "spool").keep(report)
    leakage = LEAKAGE | {"target": UNSERVED_BOARD}
    assessment = assess(sieve, LeakageOptions.model_validate(leakage))
    device = DeviceOptions.model_validate(DEVICE | {"target": UNSERVED_BOARD})
    round_trips = time_device(_job(sieve, device.run_options()), device)
    tls = TlsOptions.model_validate(TLS | {"rtt_ms": [2]})
    toy = Catalogue([Engine.from_folder(_ENGINES["toy"])]).resolve("toy")
    handshakes = measure_handshakes(_job(toy, tls.run_options()), tls)
    testbeds = find_testbeds([UNSERVED_BOARD, "host"], [])
    stations = [testbed.announced.model_dump(mode="json") for testbed in testbeds]

    enrolment = {"name": "example", "version": "1", "stations": stations}
    claim = _ask("agent", "POST /agents/{agents[0][id]}/claim", name="claim")
    lease = "/leases/{claim[assignment][lease]}"
    yield _ask("agent", "POST /agents", enrolment, name="agents")
    yield _ask("agent", "PUT /agents/{agents[0][id]}/health", {"quarantine": None})
    yield claim
    yield _ask("agent", f"POST {lease}/heartbeat", {"stage": "building"})
    yield _ask("agent", f"PUT {lease}/log", file="build.log")
    yield _ask("agent", f"PUT {lease}/result", json.loads(measurement.model_dump_json()))
    yield _ask("submitter", "POST /leakage-assessments", {"spec": "sieve", "options": leakage})
    yield claim
    yield _ask("agent", f"PUT {lease}/assessment", json.loads(assessment.model_dump_json()))
    request = {"specs": ["sieve"], "options": device.model_dump(mode="json")}
    yield _ask("submitter", "POST /device-jobs", request)
    yield claim
    yield _ask("agent", f"PUT {lease}/device", json.loads(round_trips.model_dump_json()))
    again = {"specs": ["sieve"], "options": {"target": UNSERVED_BOARD}, "again": True}
    yield _ask("submitter", "POST /submissions", again)
    yield claim
    yield _ask("agent", f"POST {lease}/fault", {"detail": "The board is silent", "counts": True})
    yield _ask("agent", "POST /agents/{agents[0][id]}/stop")

    yield _ask("agent", "PUT /agents/{agents[1][id]}/capabilities", stations[1]["capabilities"])
    request = {"specs": ["toy"], "options": tls.model_dump(mode="json")}
    yield _ask("submitter", "POST /tls-jobs", request)
    yield _ask("agent", "POST /agents/{agents[1][id]}/claim", name="claim")
    yield _ask("agent", f"PUT {lease}/tls", json.loads(handshakes.model_dump_json()))


def people_requests(files: Path) -> Iterator[Example]:
    yield _ask(None, "GET /check?spec=picnic3-L1:N=32,M=258,tau=32")
    yield _ask(None, "POST /explore", {"spec": "biscuit128f", "points": 2})
    for sets in sorted(files.glob("sets.*")):
        listing = {"file": {"name": sets.name, "content": b64encode(sets.read_bytes()).decode()}}
        yield _ask("submitter", "POST /submissions/preview", listing)
    options = {"implementation": "portable", "toolchain": "gcc", "message_bytes": 32, "seed": 7}
    sweep = {"name": "A sweep", "specs": ["toy:rounds=1..3"], "options": options}
    yield _ask("submitter", "POST /submissions", sweep, name="sweep")
    yield _ask(None, "GET /jobs?submission_id={sweep[id]}", name="jobs")
    for path in ("/jobs/{jobs[items][0][id]}", "/submissions/{sweep[id]}"):
        yield _ask("submitter", f"POST {path}/cancel")
        yield _ask("submitter", f"POST {path}/retry")
    yield _ask("admin", "POST /snapshots?current=true", file="toy.tar.gz")
    yield _ask("admin", "POST /snapshots/from-archive?file_name=sieve.tar.gz", file="sieve.tar.gz")

    yield _ask(
        "submitter", "POST /imports?source=f.csv&licence=MIT", file="figures.csv", name="new"
    )
    yield _ask("admin", "DELETE /imports/{new[import_id]}")
    yield _ask("submitter", "POST /staged-imports", name="staged")
    yield _ask("submitter", "PUT /staged-imports/{staged[id]}/figures?start=0", file="figure.jsonl")
    summary = {"format": "csv", "source": "f.csv", "figure_count": 1, "omissions": []}
    yield _ask("submitter", "POST /staged-imports/{staged[id]}/commit", summary)
    yield _ask("admin", "POST /retractions", {"reason": "Wrong", "agents": ["bench"]}, name="gone")
    yield _ask("admin", "POST /restorations", {"reason": "Right", "agents": ["bench"]})
    yield _ask(None, "POST /rows/export", {"format": "csv", "rows": ["1"]})

    yield _ask("admin", "POST /alerts/1/triage", {"state": "open", "mute_days": 1, "note": "Later"})
    yield _ask("admin", "POST /alerts/1/bisect")
    yield _ask("ci", "POST /ref-comparisons", {"base": "v1", "head": "main", "fail_above": 0.02})
    suite = {"specs": ["sieve"], "targets": [BOARD], "samples": 3}
    schedule = {"name": "new", "url": "https://example.invalid/engine.git", "suite": suite}
    yield _ask("admin", "POST /schedules", schedule, name="schedule")
    changes = {"cron": "30 3 * * 1", "time_zone": "Europe/London", "threshold": 0.02}
    yield _ask("admin", "PUT /schedules/{schedule[id]}", schedule | changes)
    yield _ask("admin", "POST /schedules/{schedule[id]}/runs")
    yield _ask("admin", "DELETE /schedules/{schedule[id]}")
    yield _ask("admin", "POST /tokens", {"name": "new", "role": "submitter"}, name="token")
    yield _ask("admin", "DELETE /tokens/{token[id]}")
    yield _ask(None, "POST /session", {"token": "mpcb_example-submitter"})
    yield _ask(None, "DELETE /session")
    yield _ask("admin", "DELETE /webhooks/1")


def _commands(lines: str, *, exact: bool = False) -> list[Example]:
    return [Example(action=f"mpcbench {n.strip()}", exact=exact) for n in lines.strip().split("\n")]


COMMANDS = _commands(
    """
    check picnic3-L1 --json
    check biscuit128f --json
    import figures.csv --dry-run --json
    compare toy sieve --json
    alerts --all --json
    alerts show 1 --json
    alerts webhook list --json
    schedule list --json
    schedule runs toy --json
    schedule report toy --json
    retract --log --json
    token list --json
    """,
    exact=True,
) + _commands("""
    list --json
    check no-such-set
    compare toy:rounds=5 --json
    explore biscuit128f --local --points 2 --json
    submit --file sets.csv --dry-run --json
    submit --status 1 --wait --json
    submit toy:rounds=7 --json
    import figures.csv --platform Other --keep-both --json
    retract --result 1 --reason Wrong --json
    restore --result 1 --reason Right --json
    schedule add new https://example.invalid/engine.git sieve --paused --json
    schedule edit new --threshold 2% --json
    schedule run toy --json
    token create new --role agent --json
    backup
    backup list --json
    """)
BUILDS = [
    *_commands("engine add toy.tar.gz --json\nengine add sieve.tar.gz"),
    *_commands("kat toy --impl portable --count 1", exact=True),
    *_commands(f"""
        run toy toy:interactive=true --impl portable --samples 3 --profile --json
        run toy:fault=syntax --impl portable --json
        run sieve --target {BOARD} --json
        leakage sieve --impl m4 --traces 200 --json
        device sieve --impl m4 --message-bytes 100 --samples 1 --json
        tls toy --impl portable --rtt 1 --samples 1 --no-baselines --json
        """),
]
FAILING = {
    "GET /results/999",
    "GET /sets/resolve?spec=toy:rounds=0",
    "mpcbench check no-such-set",
    "mpcbench compare toy:rounds=5 --json",
    "mpcbench run toy:fault=syntax --impl portable --json",
}
