"""How quickly the service answers as its database grows tenfold."""

import json
import random
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from deployment import Connection, Deployment, deployed
from simulation import SET_COUNT, Ledger, Model, SimulatedAgent, queue_jobs
from sqlalchemy import Table, text

from mpcbench.errors import MpcbenchError
from mpcbench_api.tables import Row

_FIRST_NIGHTS = 100
_WARM_UP = 3
# Their memory counts, but they are no pages for people.
_LARGEST_REQUESTS = (
    "/comparison?limit=10000",
    "/comparison/overview?limit=10000",
    "/comparison/export?format=csv",
)


@dataclass(frozen=True)
class Latency:
    results: int
    series: int
    milliseconds: dict[str, float]
    """The 95th percentile, by request."""
    peak_megabytes: float


def run_latency(folder: Path, model: Model, results: int, requests: int) -> list[Latency]:
    """With a tenth of `results`, then with five times the series and twice the nights."""
    testbeds = max(1, results // (10 * _FIRST_NIGHTS * SET_COUNT))
    with deployed(folder, 1) as deployment:
        queue_jobs(deployment, SET_COUNT)
        agent = SimulatedAgent(deployment, model, Ledger(), 0)
        while agent.take_job():
            pass
        found = []
        for more_testbeds, nights in ((testbeds, _FIRST_NIGHTS), (5 * testbeds, 2 * _FIRST_NIGHTS)):
            _grow(deployment, more_testbeds, nights)
            found.append(_time_requests(deployment, requests))
        return found


def _copying(name: str, source: str, /, **changes: str) -> str:
    """An INSERT of copies of the rows called `original`, with some columns changed."""
    table: Table = Row.metadata.tables[name]
    columns = [f'"{column.name}"' for column in table.columns]
    values = [changes.get(column.name, f'original."{column.name}"') for column in table.columns]
    return f"INSERT INTO {name} ({', '.join(columns)}) SELECT {', '.join(values)} FROM {source}"


def _grow(deployment: Deployment, testbeds: int, nights: int) -> None:
    """Copies the first testbed's real rows, night by night as a lab would have written them."""
    renamed = "replace({0}::text, 'simulated-000', 'simulated-' || to_char(number, 'FM000'))"
    more = f"generate_series((SELECT count(*) FROM testbeds), {testbeds - 1}) number"
    steps = [
        # The rows are consistent by construction, and checking each key would triple the time.
        "SET LOCAL session_replication_role = replica",
        "SET LOCAL work_mem = '256MB'",
        _copying(
            "series",
            f"series original, {more} WHERE original.id <= {SET_COUNT}",
            id=f"original.id + number * {SET_COUNT}",
            fingerprint="original.fingerprint || number",
            testbed=renamed.format("original.testbed"),
        ),
        _copying(
            "testbeds",
            f"testbeds original, {more} WHERE original.name = 'simulated-000'",
            name=renamed.format("original.name"),
        ),
        f"""CREATE TEMPORARY TABLE patterns ON COMMIT DROP AS
            SELECT series.id AS series_id, testbed, results.id AS result_id, job_id, lease_id,
                replace(document::text, 'simulated-000', series.testbed)::json AS document,
                (SELECT count(*) FROM results WHERE series_id = series.id) AS nights
            FROM series JOIN results ON results.series_id = (series.id - 1) % {SET_COUNT} + 1
            WHERE results.id <= {SET_COUNT}""",
        f"""CREATE TEMPORARY TABLE points ON COMMIT DROP AS
            SELECT (SELECT max(id) FROM results) + row_number() OVER (ORDER BY night, series_id)
                AS id, series_id, gen_random_uuid() AS lease_id
            FROM patterns, generate_series(nights + 1, {nights}) night""",
        "ANALYZE patterns, points",
    ]
    each = "points JOIN patterns USING (series_id) JOIN {} original ON original.id = patterns.{}"
    steps += [
        _copying(
            "jobs",
            each.format("jobs", "job_id"),
            id="points.id",
            result_id="points.id",
            testbed_name="patterns.testbed",
        ),
        _copying(
            "leases", each.format("leases", "lease_id"), id="points.lease_id", job_id="points.id"
        ),
        _copying(
            "results",
            each.format("results", "result_id"),
            id="points.id",
            job_id="points.id",
            series_id="points.series_id",
            lease_id="points.lease_id",
            document="patterns.document",
        ),
        "UPDATE series SET latest_result_id = "
        "(SELECT max(id) FROM results WHERE series_id = series.id)",
    ]
    with deployment.database.begin() as connection:
        for step in steps:
            connection.execute(text(step))
    with deployment.database.connect() as connection:
        settled = connection.execution_options(isolation_level="AUTOCOMMIT")
        # Otherwise autovacuum would catch up with the filling while requests are timed.
        settled.execute(text("VACUUM ANALYZE"))
        settled.execute(text("CHECKPOINT"))


def _time_requests(deployment: Deployment, requests: int) -> Latency:
    with deployment.database.connect() as database:
        results, series = database.execute(
            text("SELECT (SELECT max(id) FROM results), (SELECT count(*) FROM series)")
        ).one()
    [api] = deployment.apis
    connection, chance = Connection(api.port), random.Random(0)

    def fetch(path: str) -> bytes:
        status, content = connection.send("GET", path)
        if status != HTTPStatus.OK:
            raise MpcbenchError(f"{path} answered {status}: {content[:300]!r}")
        return content

    def percentile(path: Callable[[], str], least_total: int) -> float:
        if (total := json.loads(fetch(path()))["total"]) < least_total:
            raise MpcbenchError(f"{path()} has {total} items, not {least_total}")
        times = []
        for _ in range(_WARM_UP + requests):
            started = time.perf_counter()
            fetch(path())
            times.append(1000 * (time.perf_counter() - started))
        return statistics.quantiles(times[_WARM_UP:], n=20, method="inclusive")[-1]

    milliseconds = {
        "comparison": percentile(lambda: "/comparison", series),
        "history": percentile(
            lambda: f"/series/{chance.randint(1, series)}/history", _FIRST_NIGHTS
        ),
        "job list": percentile(lambda: "/jobs", min(results, 10_000)),
    }
    for path in _LARGEST_REQUESTS:
        fetch(path)
    return Latency(results, series, milliseconds, api.peak_megabytes)
