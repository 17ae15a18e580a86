"""Format 4: suites, and a study's place in one, its note and whether it is archived."""

import hashlib
import json

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"


def upgrade() -> None:
    op.add_column("studies", sa.Column("origin", sa.JSON, nullable=False, server_default="{}"))
    op.add_column("studies", sa.Column("note", sa.String, nullable=False, server_default=""))
    op.add_column("studies", sa.Column("archived", sa.Boolean, nullable=False, server_default="0"))
    op.create_table(
        "suites",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("owner", sa.String),
        sa.Column("collection", sa.String, nullable=False),
        sa.Column("studies", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_suites"),
        sqlite_autoincrement=True,
    )
    _rename_reproductions(op.get_bind())


def _rename_reproductions(connection: sa.Connection) -> None:
    """Give the SFGE paper's studies the names that its suite gives them, so that they are still found."""
    query = "SELECT id, name, definition FROM studies WHERE collection IN ('sfge', 'sfge quick')"
    for study_id, name, stored in connection.exec_driver_sql(query).all():
        definition = json.loads(stored) | {"name": name.replace(", data set ", ", simulated data set ")}
        digest = hashlib.sha256(json.dumps(definition, sort_keys=True).encode()).hexdigest()
        connection.exec_driver_sql(
            "UPDATE studies SET name = ?, definition = ?, digest = ? WHERE id = ?",
            (definition["name"], json.dumps(definition), digest, study_id),
        )
