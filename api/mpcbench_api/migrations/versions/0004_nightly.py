"""Schedules, runs, alerts, bisections, comparisons of refs and webhooks."""

from datetime import datetime

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _key() -> sa.Column[int]:
    return sa.Column("id", sa.BigInteger(), sa.Identity(), primary_key=True)


def _now(name: str) -> sa.Column[datetime]:
    return sa.Column(name, sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False)


def upgrade() -> None:
    op.add_column("jobs", sa.Column("commit", sa.Text()))
    op.create_table(
        "schedules",
        _key(),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("document", sa.JSON(), nullable=False),
        sa.Column("next_run_at", sa.DateTime(timezone=True)),
        _now("created_at"),
        sa.Column("removed_at", sa.DateTime(timezone=True)),
    )
    op.create_index(
        "schedules_name_idx",
        "schedules",
        ["name"],
        unique=True,
        postgresql_where="removed_at IS NULL",
    )
    op.create_table(
        "runs",
        _key(),
        sa.Column("schedule_id", sa.BigInteger(), nullable=False),
        sa.Column("trigger", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("attempts", sa.BigInteger(), nullable=False),
        _now("not_before"),
        sa.Column("ref", sa.Text(), nullable=False),
        sa.Column("commit", sa.Text()),
        sa.Column("commit_subject", sa.Text()),
        sa.Column("submission_id", sa.BigInteger()),
        sa.Column("problem", sa.Text()),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(["schedule_id"], ["schedules.id"]),
        sa.ForeignKeyConstraint(["submission_id"], ["submissions.id"]),
        sa.UniqueConstraint("schedule_id", "due_at"),
    )
    op.create_index("runs_state_idx", "runs", ["state"])
    op.create_table(
        "cells",
        _key(),
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("entry", sa.Text(), nullable=False),
        sa.Column("spec", sa.Text(), nullable=False),
        sa.Column("implementation", sa.Text()),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("testbed", sa.Text()),
        sa.Column("job_id", sa.BigInteger()),
        sa.Column("result_id", sa.BigInteger()),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text()),
        sa.Column("moved", sa.Text()),
        sa.Column("timings", sa.ARRAY(sa.Double())),
        sa.Column("anchors", sa.JSON()),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"]),
        sa.ForeignKeyConstraint(["result_id"], ["results.id"]),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"]),
    )
    op.create_index("cells_key_id_idx", "cells", ["key", "id"])
    op.create_index("cells_result_id_idx", "cells", ["result_id"])
    op.create_index("cells_run_id_idx", "cells", ["run_id"])
    op.create_table(
        "alerts",
        _key(),
        sa.Column("schedule_id", sa.BigInteger(), nullable=False),
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("direction", sa.Text(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("cause_detail", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("change", sa.Double()),
        sa.Column("confirming", sa.Boolean(), nullable=False),
        sa.Column("good_commit", sa.Text()),
        sa.Column("bad_commit", sa.Text()),
        sa.Column("culprit_commit", sa.Text()),
        sa.Column("culprit_subject", sa.Text()),
        sa.Column("muted_until", sa.DateTime(timezone=True)),
        _now("created_at"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"]),
        sa.ForeignKeyConstraint(["schedule_id"], ["schedules.id"]),
    )
    op.create_index("alerts_schedule_id_idx", "alerts", ["schedule_id"])
    op.create_index("alerts_state_idx", "alerts", ["state"])
    op.create_table(
        "alert_events",
        _key(),
        sa.Column("alert_id", sa.BigInteger(), nullable=False),
        _now("created_at"),
        sa.Column("admin", sa.Text()),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["alert_id"], ["alerts.id"]),
    )
    op.create_index("alert_events_alert_id_idx", "alert_events", ["alert_id"])
    op.create_table(
        "findings",
        _key(),
        sa.Column("alert_id", sa.BigInteger(), nullable=False),
        sa.Column("cell_id", sa.BigInteger(), nullable=False),
        sa.Column("before_cell_id", sa.BigInteger(), nullable=False),
        sa.Column("after_cell_id", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("figure", sa.Text(), nullable=False),
        sa.Column("direction", sa.Text(), nullable=False),
        sa.Column("document", sa.JSON(), nullable=False),
        sa.Column("confirmation", sa.Text()),
        sa.Column("confirmed_change", sa.Double()),
        sa.Column("trial", sa.JSON()),
        sa.Column("recovered", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["after_cell_id"], ["cells.id"]),
        sa.ForeignKeyConstraint(["alert_id"], ["alerts.id"]),
        sa.ForeignKeyConstraint(["before_cell_id"], ["cells.id"]),
        sa.ForeignKeyConstraint(["cell_id"], ["cells.id"]),
    )
    op.create_index("findings_after_cell_id_idx", "findings", ["after_cell_id"])
    op.create_index("findings_alert_id_idx", "findings", ["alert_id"])
    op.create_index("findings_cell_id_idx", "findings", ["cell_id"])
    op.create_index(
        "findings_confirmation_idx",
        "findings",
        ["confirmation"],
        postgresql_where="confirmation = 'pending'",
    )
    op.create_index("findings_key_idx", "findings", ["key"])
    op.create_table(
        "bisections",
        _key(),
        sa.Column("alert_id", sa.BigInteger(), nullable=False),
        sa.Column("finding_id", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text()),
        sa.Column("culprit_change", sa.Double()),
        sa.Column("search", sa.JSON()),
        _now("created_at"),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(["alert_id"], ["alerts.id"]),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"]),
    )
    op.create_index("bisections_alert_id_idx", "bisections", ["alert_id"])
    op.create_index("bisections_state_idx", "bisections", ["state"])
    op.create_table(
        "ref_comparisons",
        _key(),
        sa.Column("schedule_id", sa.BigInteger(), nullable=False),
        sa.Column("token_id", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("request", sa.JSON(), nullable=False),
        sa.Column("base_commit", sa.Text()),
        sa.Column("head_commit", sa.Text()),
        sa.Column("submission_id", sa.BigInteger()),
        sa.Column("problem", sa.Text()),
        sa.Column("progress", sa.JSON()),
        _now("created_at"),
        sa.ForeignKeyConstraint(["schedule_id"], ["schedules.id"]),
        sa.ForeignKeyConstraint(["submission_id"], ["submissions.id"]),
        sa.ForeignKeyConstraint(["token_id"], ["tokens.id"]),
    )
    op.create_index("ref_comparisons_state_idx", "ref_comparisons", ["state"])
    op.create_table(
        "webhooks",
        _key(),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("topics", sa.ARRAY(sa.Text()), nullable=False),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "deliveries",
        _key(),
        sa.Column("webhook_id", sa.BigInteger(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.BigInteger(), nullable=False),
        _now("not_before"),
        sa.Column("problem", sa.Text()),
        _now("created_at"),
        sa.ForeignKeyConstraint(["webhook_id"], ["webhooks.id"], ondelete="CASCADE"),
    )
    op.create_index("deliveries_state_idx", "deliveries", ["state"])
    op.create_index("deliveries_webhook_id_idx", "deliveries", ["webhook_id"])
