"""Format 3: plans keep the earlier versions of their lists, and all stored data is rewritten in one shape."""

from pathlib import Path

import sqlalchemy as sa
from alembic import op

from db.migrations.format3 import policies, records, results, studies

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("studies", sa.Column("pinned", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("plans", sa.Column("objection", sa.String))
    op.drop_index("ix_records_plan_id_key", "records")
    op.add_column("records", sa.Column("version", sa.Integer, nullable=False, server_default="1"))
    op.create_index("ix_records_plan_id_key_version", "records", ["plan_id", "key", "version"], unique=True)

    connection = op.get_bind()
    studies.upgrade(connection)
    results.upgrade(connection)
    records.upgrade(connection)
    policies.upgrade(connection, Path(str(connection.engine.url.database)).parent)
