"""Studies, their uploads, their runs and the runs' results."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "studies",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("template", sa.String, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("owner", sa.String),
        sa.Column("collection", sa.String),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("definition", sa.JSON, nullable=False),
        sa.Column("summary", sa.JSON, nullable=False),
        sa.Column("warnings", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_studies"),
        sqlite_autoincrement=True,
    )
    for column in ("owner", "collection", "digest"):
        op.create_index(f"ix_studies_{column}", "studies", [column])

    op.create_table(
        "uploads",
        sa.Column("study_id", sa.Integer, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("study_id", "name", name="pk_uploads"),
        sa.ForeignKeyConstraint(["study_id"], ["studies.id"], name="fk_uploads_study_id", ondelete="CASCADE"),
    )

    op.create_table(
        "runs",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("study_id", sa.Integer, nullable=False),
        sa.Column("refit_of", sa.Integer),
        sa.Column("label", sa.String, nullable=False),
        sa.Column("method", sa.String, nullable=False),
        sa.Column("predictor", sa.String),
        sa.Column("seed", sa.Integer, nullable=False),
        sa.Column("setting", sa.JSON, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("lane", sa.Integer, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("claims", sa.Integer, nullable=False),
        sa.Column("error", sa.String),
        sa.Column("started", sa.DateTime),
        sa.Column("ended", sa.DateTime),
        sa.Column("stage", sa.String, nullable=False),
        sa.Column("progress", sa.Double, nullable=False),
        sa.Column("diagnostics", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_runs"),
        sa.ForeignKeyConstraint(["study_id"], ["studies.id"], name="fk_runs_study_id", ondelete="CASCADE"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_runs_status_lane", "runs", ["status", "lane"])
    op.create_index("ix_runs_study_id_refit_of_status", "runs", ["study_id", "refit_of", "status"])

    op.create_table(
        "results",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("scenarios", sa.Integer),
        sa.Column("metrics", sa.JSON, nullable=False),
        sa.Column("details", sa.JSON, nullable=False),
        sa.Column("outcomes", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "position", name="pk_results"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_results_run_id", ondelete="CASCADE"),
    )
