"""Leakage assessments, and the unmasked counterpart of a masked series."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("series", sa.Column("unmasked_implementation", sa.Text()))
    op.add_column("jobs", sa.Column("leakage", sa.JSON()))
    op.create_index("jobs_leakage_idx", "jobs", ["id"], postgresql_where="leakage IS NOT NULL")
    op.create_table(
        "assessments",
        sa.Column("job_id", sa.BigInteger(), sa.ForeignKey("jobs.id"), primary_key=True),
        sa.Column("lease_id", sa.Uuid(), sa.ForeignKey("leases.id"), nullable=False),
        sa.Column("outcome", sa.JSON(), nullable=False),
        sa.Column("report", sa.JSON(), nullable=False),
        sa.Column("retraction_id", sa.BigInteger(), sa.ForeignKey("retractions.id")),
    )
    op.create_table(
        "retracted_assessments",
        sa.Column(
            "assessment_id", sa.BigInteger(), sa.ForeignKey("assessments.job_id"), primary_key=True
        ),
        sa.Column(
            "retraction_id", sa.BigInteger(), sa.ForeignKey("retractions.id"), primary_key=True
        ),
        sa.Column("restoration_id", sa.BigInteger(), sa.ForeignKey("retractions.id")),
    )
