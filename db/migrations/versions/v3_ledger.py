"""A plan keeps the earlier versions of its lists."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    _keep_superseded_lists()
    op.add_column("plans", sa.Column("objection", sa.String))


def _keep_superseded_lists() -> None:
    op.create_table(
        "superseded_records",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("plan_id", sa.Integer, nullable=False),
        sa.Column("key", sa.String, nullable=False),
        sa.Column("line", sa.JSON, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_superseded_records"),
        sa.ForeignKeyConstraint(
            ["plan_id"], ["plans.id"], name="fk_superseded_records_plan_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_superseded_records_plan_id", "superseded_records", ["plan_id"])
