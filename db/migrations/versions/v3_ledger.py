"""A plan keeps the earlier versions of its lists."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    _keep_superseded_lists()
    _keep_what_problems_meant()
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


def _keep_what_problems_meant() -> None:
    """Orders without a `step` were any amount, and `group_limits` held for `cohort_size` rows, not `population`."""
    studies = sa.table("studies", sa.column("id"), sa.column("definition", sa.JSON))
    connection = op.get_bind()
    for study_id, definition in connection.execute(sa.select(studies)).all():
        problem, data = definition["problem"], definition["data"]
        if data.get("history") is not None:  # its totals, returns and closures counted as they stood
            data["history"]["clean"] = False
            _keep_periods(data["history"])
        if problem["template"] == "newsvendor":
            problem.setdefault("step", 0)
        if problem.get("group_limits") and data.get("population") != data.get("cohort_size"):
            growth, is_count = data["population"] / data["cohort_size"], problem["template"] != "newsvendor"
            limits = problem["group_limits"].items()
            problem["group_limits"] = {
                name: growth * (most // 1 if is_count else most) for name, most in limits
            }
        connection.execute(studies.update().where(studies.c.id == study_id).values(definition=definition))


def _keep_periods(history: dict[str, object]) -> None:
    """An unfinished period counted as whole, and a week's date was its first day. Stored results rest on both."""
    if history.get("repeats", "refuse") != "refuse" or history.get("period") in ("week", "month"):
        history["partial"] = "keep"
    if history.get("country") and history.get("period") == "week":
        history["dates_mark"] = "start"
