"""The reporting views. They are a public interface: a later migration may only append columns.

They hold nothing that needs a token in an API whose results are public.
"""

from alembic import op

revision = "0006"
down_revision = "0005"

_SERIES_COLUMNS = """
    s.series_id, s.series_label, s.ranking_id, s.ranking_label, s.spec, s.engine, s.scheme,
    s.version, s.level, s.meets_level, s.implementation, s.toolchain, s.tracked_ref, s.target,
    s.testbed, s.counter, s.counter_version, s.message_bytes, s.kind, s.origin"""
_STANDING_RESULTS = """
    reporting_v1.series s JOIN results r
    ON r.series_id = s.series_id AND r.in_series AND r.retraction_id IS NULL"""

# One expression for each key: a query then pays for parsing only where it asks for the column.
_VIEWS = {
    # Not a join: past eight tables in a query, PostgreSQL reads a joined view whole.
    "series": """
        SELECT s.id AS series_id,
            concat_ws(' · ', s.spec, s.implementation, s.toolchain, s.tracked_ref) AS series_label,
            md5(concat_ws(' ', s.target, s.testbed, s.counter, s.message_bytes, s.kind,
                s.counter_version)) AS ranking_id,
            concat_ws(' · ', s.testbed, s.counter || coalesce(' ' || s.counter_version, ''),
                s.message_bytes || '-byte messages', s.kind) AS ranking_label,
            s.spec, s.engine, s.scheme, s.version, s.level, s.meets_level, s.implementation,
            s.toolchain, s.tracked_ref, s.target, s.testbed, s.counter, s.counter_version,
            s.message_bytes, s.kind, text 'measured' AS origin, s.latest_result_id
        FROM (SELECT *, (SELECT kind FROM results WHERE id = latest_result_id) FROM series) s
        WHERE s.latest_result_id IS NOT NULL""",
    "results": f"""
        SELECT r.id AS result_id, {_SERIES_COLUMNS}, r.received_at,
            (r.document->>'measured_at')::timestamptz AS measured_at,
            r.commit, r.snapshot_digest AS snapshot, r.document->>'compiler' AS compiler,
            r.status, nullif(r.document->>'detail', '') AS detail, r.cost,
            (r.document->>'superseded')::boolean AS superseded,
            ARRAY(SELECT json_array_elements(r.document->'warnings')->>'id') AS warnings,
            r.document#>>'{{conditions,disturbances,0}}' IS NOT NULL AS disturbed,
            r.document#>>'{{constant_time,verdict}}' AS constant_time,
            (r.document#>>'{{sizes,public_key}}')::bigint AS public_key_bytes,
            (r.document#>>'{{sizes,secret_key}}')::bigint AS secret_key_bytes,
            (r.document#>>'{{sizes,signature,mean}}')::float8 AS signature_mean_bytes,
            (r.document#>>'{{sizes,signature,max}}')::bigint AS signature_max_bytes,
            (r.document#>>'{{sizes,exchanged,mean}}')::float8 AS exchanged_mean_bytes,
            (r.document#>>'{{sizes,framing_bytes}}')::bigint AS framing_bytes,
            (r.document->>'code_bytes')::bigint AS code_bytes,
            (r.document->>'table_bytes')::bigint AS table_bytes,
            (r.document->>'hashing_code_bytes')::bigint AS hashing_code_bytes,
            (r.document->>'static_bytes')::bigint AS static_bytes,
            (r.document->>'buffer_bytes')::bigint AS buffer_bytes,
            (r.document->>'needed_bytes')::bigint AS needed_bytes
        FROM {_STANDING_RESULTS}""",
    "operations": f"""
        SELECT r.id AS result_id, {_SERIES_COLUMNS}, r.received_at, o.key AS operation,
            (o.value->>'median')::float8 AS median,
            (o.value->>'q1')::float8 AS q1,
            (o.value->>'q3')::float8 AS q3,
            (o.value->>'ci_low')::float8 AS ci_low,
            (o.value->>'ci_high')::float8 AS ci_high,
            (o.value->>'sample_count')::bigint AS sample_count,
            (o.value->>'median_nanoseconds')::float8 AS median_nanoseconds,
            (o.value->>'instructions')::bigint AS instructions,
            (o.value->>'stack_bytes')::bigint AS stack_bytes,
            (o.value->>'heap_bytes')::bigint AS heap_bytes,
            (o.value->>'random_bytes')::bigint AS random_bytes,
            (o.value->>'mask_bytes')::bigint AS mask_bytes,
            (o.value#>>'{{profile,hashing_share}}')::float8 AS hashing_share
        FROM {_STANDING_RESULTS}, json_each(r.document->'operations') o""",
    "ranks": """
        SELECT result_id, series_id, ranking_id,
            CASE WHEN cost IS NOT NULL THEN rank() OVER (PARTITION BY ranking_id ORDER BY cost) END
                AS rank
        FROM (
            SELECT r.id AS result_id, s.series_id, s.ranking_id,
                CASE WHEN s.meets_level IS NOT FALSE THEN r.cost END AS cost
            FROM reporting_v1.series s JOIN results r ON r.id = s.latest_result_id) latest""",
    "runs": """
        SELECT r.id AS run_id, r.schedule_id, s.name AS schedule, r.ref, m.tracked_ref, r.trigger,
            r.state, r.due_at, r.finished_at, r.commit, r.commit_subject
        FROM runs r JOIN schedules s ON s.id = r.schedule_id
        LEFT JOIN submissions m ON m.id = r.submission_id""",
    "run_cells": """
        SELECT id AS cell_id, run_id, spec, implementation, target, testbed, outcome, detail,
            result_id
        FROM cells""",
    "alerts": """
        SELECT a.id AS alert_id, a.schedule_id, s.name AS schedule, a.run_id, a.created_at,
            a.state, a.direction, a.title, a.change, a.cause, a.cause_detail, a.confirming,
            coalesce(a.muted_until > now(), false) AS muted, a.good_commit, a.bad_commit,
            a.culprit_commit, a.culprit_subject
        FROM alerts a JOIN schedules s ON s.id = a.schedule_id""",
    "agents": """
        SELECT a.id AS agent_id, a.name AS agent, a.version, b.target, b.name AS testbed,
            b.description AS testbed_description, a.last_seen_at, a.quarantine
        FROM agents a JOIN testbeds b ON b.name = a.testbed_name
        JOIN tokens t ON t.id = a.token_id AND t.revoked_at IS NULL""",
    "jobs": """
        SELECT j.id AS job_id, j.submission_id, m.lane,
            CASE WHEN j.leakage IS NULL THEN 'measurement' ELSE 'leakage' END AS kind,
            j.subject->>'spec' AS spec, q.target,
            coalesce(j.testbed_name, q.needs->>'testbed') AS testbed, j.state, j.attempt_count,
            j.fault, j.created_at, j.finished_at
        FROM jobs j LEFT JOIN submissions m ON m.id = j.submission_id
        LEFT JOIN queues q ON q.name = j.queue_name""",
    # Never a lease's id, with which a job is reported.
    "attempts": """
        SELECT l.job_id, l.agent_id, a.name AS agent, a.testbed_name AS testbed, l.started_at,
            l.ended_at, l.outcome, l.detail
        FROM leases l JOIN agents a ON a.id = l.agent_id""",
}


def upgrade() -> None:
    op.execute("CREATE SCHEMA reporting_v1")
    for name, query in _VIEWS.items():
        op.execute(f"CREATE VIEW reporting_v1.{name} AS {query}")
