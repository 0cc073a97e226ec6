"""Alert rules on the lab's health. Finding regressions is the service's own job."""

from grafana_foundation_sdk.builders import alerting, expr
from grafana_foundation_sdk.models.alerting import RelativeTimeRange

from .lab_health import (
    LAB_FAULT,
    LONG_WAIT_SECONDS,
    LONGEST_WAIT,
    OPEN_REGRESSION,
    SILENT,
    SILENT_MINUTES,
)
from .queries import SOURCE_UID, Sql

_EXPRESSIONS = "__expr__"
_KEYS_OF_THE_HTTP_API = ("folderUID", "orgID", "ruleGroup")


def _rule(uid: str, title: str, summary: str, sql: str, pending: str = "0s") -> dict[str, object]:
    """It fires for each row of `sql`, whose text columns label it and whose `value` is above 0."""
    rows = Sql(f"SELECT now() AS time, * FROM (\n{sql}) found", "time_series")
    last = expr.TypeReduce().ref_id("B").expression("A").reducer("last")
    positive = expr.ExprTypeThresholdConditionsEvaluator().type("gt").params([0])
    firing = expr.TypeThreshold().ref_id("C").expression("B")
    firing.conditions([expr.ExprTypeThresholdConditions().evaluator(positive)])
    steps = [
        alerting.Query("A").datasource_uid(SOURCE_UID).model(rows),
        alerting.Query("B").datasource_uid(_EXPRESSIONS).model(last),
        alerting.Query("C").datasource_uid(_EXPRESSIONS).model(firing),
    ]
    rule = (
        alerting.Rule(title)
        .uid(f"mpcbench-{uid}")
        .queries([step.relative_time_range(RelativeTimeRange(600, 0)) for step in steps])
        .condition("C")
        .for_val(pending)
        .no_data_state("OK")
        .exec_err_state("Error")
        .annotations({"summary": summary})
        .labels({"service": "mpcbench"})
    )
    written = rule.build().to_json()
    return {key: value for key, value in written.items() if key not in _KEYS_OF_THE_HTTP_API}


def build() -> dict[str, object]:
    rules = [
        _rule(
            "testbed-silent",
            "A testbed is silent",
            f"No agent of this testbed has been heard from for {SILENT_MINUTES} minutes. Start "
            "one, or revoke its token if the testbed is gone for good.",
            f"""SELECT testbed, count(*) AS value FROM reporting_v1.agents
            GROUP BY 1 HAVING bool_and({SILENT})""",
            "5m",
        ),
        _rule(
            "testbed-quarantined",
            "A testbed is quarantined",
            "Its agent has taken it out of service. The Lab health dashboard gives the reason.",
            f"""SELECT testbed, count(*) AS value FROM reporting_v1.agents
            WHERE quarantine IS NOT NULL AND NOT {SILENT} GROUP BY 1""",
            "5m",
        ),
        _rule(
            "faults",
            "A testbed keeps failing",
            "Three or more attempts of the last hour met a fault of the lab.",
            f"""SELECT testbed, count(*) AS value FROM reporting_v1.attempts
            WHERE started_at > now() - interval '1 hour' AND {LAB_FAULT}
            GROUP BY 1 HAVING count(*) >= 3""",
        ),
        _rule(
            "long-wait",
            "A job has waited long",
            f"A job for this target has been queued for over {LONG_WAIT_SECONDS // 3600} hours. "
            "Its page says why.",
            f"""SELECT target, lane, {LONGEST_WAIT} AS value FROM reporting_v1.jobs
            WHERE state = 'queued' GROUP BY 1, 2 HAVING {LONGEST_WAIT} > {LONG_WAIT_SECONDS}""",
            "5m",
        ),
        _rule(
            "run-incomplete",
            "A nightly run is incomplete",
            "The schedule's last run failed, or the lab could not measure part of it.",
            """SELECT DISTINCT schedule, 1 AS value FROM (
            SELECT DISTINCT ON (schedule_id) * FROM reporting_v1.runs
            WHERE finished_at > now() - interval '2 days' ORDER BY schedule_id, run_id DESC) r
            WHERE state = 'failed' OR EXISTS (SELECT FROM reporting_v1.run_cells c
            WHERE c.run_id = r.run_id AND outcome = 'not-run')""",
        ),
        _rule(
            "regression",
            "A regression is open",
            "The schedule has alerts that no one has acknowledged: see mpcbench alerts.",
            f"""SELECT schedule, count(*) AS value FROM reporting_v1.alerts
            WHERE {OPEN_REGRESSION} GROUP BY 1""",
        ),
    ]
    group = {"orgId": 1, "name": "Lab", "folder": "mpcbench", "interval": "1m", "rules": rules}
    return {"apiVersion": 1, "groups": [group]}
