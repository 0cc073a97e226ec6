"""Imported and published figures."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _import_id(*, primary_key: bool) -> sa.Column[int]:
    owner = sa.ForeignKey("imports.id", ondelete="CASCADE")
    return sa.Column("import_id", sa.BigInteger(), owner, primary_key=primary_key, nullable=False)


def upgrade() -> None:
    op.create_table(
        "imports",
        sa.Column("id", sa.BigInteger(), sa.Identity(), primary_key=True),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("token_id", sa.BigInteger(), sa.ForeignKey("tokens.id")),
        sa.Column("content_key", sa.Text(), unique=True),
        sa.Column("summary", sa.JSON()),
        sa.Column("paper", sa.JSON()),
        sa.Column(
            "created_at", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False
        ),
    )
    op.create_table(
        "figures",
        _import_id(primary_key=True),
        sa.Column("position", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("content_hash", sa.BigInteger(), nullable=False),
        sa.Column("set_name", sa.Text(), nullable=False),
        sa.Column("set_fingerprint", sa.Text()),
        sa.Column("message_bytes", sa.BigInteger()),
        sa.Column("document", sa.JSON(), nullable=False),
    )
    op.create_table(
        "quotations",
        sa.Column("id", sa.BigInteger(), sa.Identity(), primary_key=True),
        _import_id(primary_key=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("set_fingerprint", sa.Text()),
        sa.Column("document", sa.JSON(), nullable=False),
        sa.Column("revised", sa.Boolean(), server_default=sa.false(), nullable=False),
    )
    op.create_index("quotations_import_id_idx", "quotations", ["import_id"])
    op.create_index("quotations_set_fingerprint_idx", "quotations", ["set_fingerprint"])
