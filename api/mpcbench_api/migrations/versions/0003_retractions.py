"""Retracted results and imports, and the audit log."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _entry(name: str, *, primary_key: bool = False) -> sa.Column[int]:
    entry = sa.ForeignKey("retractions.id")
    return sa.Column(name, sa.BigInteger(), entry, primary_key=primary_key)


def upgrade() -> None:
    op.create_table(
        "retractions",
        sa.Column("id", sa.BigInteger(), sa.Identity(), primary_key=True),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("token_id", sa.BigInteger(), sa.ForeignKey("tokens.id"), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("selection", sa.JSON(), nullable=False),
        sa.Column("result_count", sa.BigInteger(), nullable=False),
        sa.Column("assessment_count", sa.BigInteger(), nullable=False),
        sa.Column("import_count", sa.BigInteger(), nullable=False),
        sa.Column(
            "created_at", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False
        ),
    )
    op.create_table(
        "retracted_results",
        sa.Column("result_id", sa.BigInteger(), sa.ForeignKey("results.id"), primary_key=True),
        _entry("retraction_id", primary_key=True),
        _entry("restoration_id"),
    )
    op.add_column("results", _entry("retraction_id"))
    op.add_column("imports", _entry("retraction_id"))
    retracted = sa.text("retraction_id IS NOT NULL")
    op.create_index("results_retracted_idx", "results", ["series_id"], postgresql_where=retracted)
